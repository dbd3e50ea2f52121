"""From readings to suspects: one for each fault, with a reference that is no fault itself."""

from collections.abc import Callable, Sequence

from thermovolt.heating.like_parts import Place, Shot
from thermovolt.messages import message
from thermovolt.records.measurement import Reference, Suspect

_EVEN_ODDS = 0.5


def find_suspects(shot: Shot, beside: Sequence[Shot], is_past_limit: Callable[[Place], bool]) -> list[Suspect]:
    """The readings that the model believes, and those that pass an absolute limit, which needs no contrast.

    `beside` are other images of the bay, which lend their like parts to a part that has none in its own.
    """

    def is_healthy(place: Place) -> bool:
        """Fit to be a reference. Three phases that agree are each other's, since that is what load looks like."""
        is_fault = (each.is_believed and not each.agrees_with(each.twins) for each in (place, *place.sources))
        return is_measurable(place) and not any(is_fault)

    def is_measurable(place: Place) -> bool:
        return place.reading.reads_true and not any(map(is_past_limit, (place, *place.sources)))

    def in_other_images(place: Place) -> list[Place]:
        twins = [twin for other in beside for twin in other.like(place) if is_measurable(twin)]
        # Readings that agree may also be one fault taken three times, unless the phases are named.
        phases = {each.shot.phase for each in (place, *twins)}
        return (
            twins
            if None not in phases and len(phases) > 2 and place.agrees_with(twins)
            else list(filter(is_healthy, twins))
        )

    scores: dict[Place, float] = {}
    elsewhere: dict[Place, list[Place]] = {}
    for place in shot.places:
        score = max(place.score, _EVEN_ODDS if is_past_limit(place) else 0)
        if beside and shot.is_of_subject(place) and not any(map(is_healthy, place.twins)):
            elsewhere[place] = in_other_images(place)
            score = max(score, place.score_against(elsewhere[place]))
        if score >= shot.model.reported_from or is_past_limit(place):
            scores[place] = score
    suspects = []
    faults = _one_for_each_fault(scores)
    for place in faults:
        healthy = elsewhere[place] if place in elsewhere else list(filter(is_healthy, place.twins))
        on_twin = _on_twin(place, healthy)
        is_coolest_of_a_load = not (on_twin or is_past_limit(place)) and place.agrees_with(
            elsewhere.get(place) or place.twins
        )
        if (reference := on_twin or _on_conductor(place, faults)) and not is_coolest_of_a_load:
            suspects.append(_suspect(place, reference, scores[place]))
    return suspects


def _one_for_each_fault(scores: dict[Place, float]) -> list[Place]:
    """A fault is reported at its hottest point, and a column's insulation where the evidence is best."""
    own = [place for place in scores if scores.keys().isdisjoint(place.sources)]
    hot_spots = [place for place in own if place.reading.aspect == "hot_spot"]
    # Places come warmest first. A part that is past a limit all over is one fault.
    warmest = {place.host: place for place in reversed(hot_spots)}
    hot_spots = [place for place in hot_spots if place.is_believed or warmest[place.host] is place]
    heated = {unit for place in hot_spots for unit in (place.host, place.holder)}
    on_columns = {
        place.host: place
        for place in sorted(own, key=scores.__getitem__)
        if place.reading.aspect != "hot_spot" and not (place.reading.aspect == "whole_unit" and place.host in heated)
    }
    return [*hot_spots, *on_columns.values()]


def _on_twin(place: Place, healthy: Sequence[Place]) -> Reference | None:
    """The coolest, as DL/T 664-2025 asks in its clause 8.3."""
    twin = min(healthy, key=lambda twin: twin.reading.value, default=None)
    if twin is None or twin.reading.value > place.reading.value:
        return None
    elsewhere = twin.shot.measurement if twin.shot is not place.shot else None
    return Reference(
        celsius=twin.celsius,
        x=twin.reading.x,
        y=twin.reading.y,
        basis="twin",
        why=message("the same place on the coolest like part in another image of the bay")
        if elsewhere
        else message("the same place on the coolest like part"),
        equipment=twin.reading.equipment,
        file=elsewhere.file if elsewhere else None,
        frame=elsewhere.frame if elsewhere else None,
    )


def _on_conductor(place: Place, faults: Sequence[Place]) -> Reference | None:
    """Faulty like parts share the coolest of their conductors, so that the hotter fault is never the milder."""
    own, host = place.reading.beside, place.host
    if own is None or own.celsius is None or host is None or place.reading.aspect != "hot_spot":
        return own
    alike = (
        other for other in faults if other.host and other.reading.aspect == "hot_spot" and host.is_like(other.host)
    )
    coolest = min([own, *filter(None, (other.reading.beside for other in alike))], key=lambda each: each.celsius or 0)
    why = message("the conductor of a like part that is also faulty, where the heat has faded")
    return own if coolest is own else coolest.model_copy(update={"why": why})


def _suspect(place: Place, reference: Reference, score: float) -> Suspect:
    reading, units = place.reading, place.shot.units.values()
    twins = (unit for unit in units if place.host and unit is not place.host and place.host.is_like(unit))
    if reading.aspect == "hot_spot":
        twins = (twin.host for twin in place.twins if twin.host)
    return Suspect(
        equipment=reading.equipment,
        holder=reading.holder,
        heating=place.heating,
        part=place.part,
        pattern=reading.pattern,
        x=reading.x,
        y=reading.y,
        max_c=place.celsius,
        reference=reference,
        score=score,
        uncertainty_k=reading.uncertainty_k,
        clipped=reading.clipped,
        twins=tuple(unit.equipment.id for unit in twins),
    )
