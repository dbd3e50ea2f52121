"""Defects: one for each fault, with a state that follows from the images and from what people have done."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from thermovolt.records.errors import InputError
from thermovolt.records.inspection import SEVERITY_RANK
from thermovolt.records.problems import plainly
from thermovolt.records.terms import part_in_words
from thermovolt.records.visits import Defect, DefectState, Handling, Spot
from thermovolt.site.following import Look
from thermovolt.store.site import Evidence, ImageKey, SiteStore, time_of


def note_evidence(site: SiteStore, image: ImageKey, view: int, look: Look, moment: str, occasion: str) -> None:
    """What one image says: each finding is of a known defect or a new one, and a known place may be sound."""
    spots = look.spots(*image)
    places = site.defects.places(view, [spot.taught_part for spot in spots if spot.taught_part])
    here = [place for place in places if place.view == view]
    pairs = look.pair([place.spot for place in here], spots)
    shown = {place.defect for place in here}

    def add(defect: int, spot: Spot | None) -> None:
        site.defects.add_evidence(image, Evidence(defect, moment, occasion, view, look.inspection.file, spot))

    for index, spot in enumerate(spots):
        if index in pairs:
            place, defect = here[pairs[index]].id, here[pairs[index]].defect
        else:
            same = (
                each.defect
                for each in places
                if (each.spot.taught_part, each.spot.heating) == (spot.taught_part, spot.heating)
            )
            place, defect = None, next((each for each in same if each not in shown), None) or site.defects.new()
        shown.add(defect)
        site.defects.set_place(place, defect, view, spot)
        add(defect, spot)
    for index, known in enumerate(here):
        if index not in pairs.values() and look.fate(known.spot) == "repaired":
            before = [each for each in site.defects.evidence(known.defect) if each.moment < moment]
            if before and (before[-1].spot or before[-1].occasion in {each.occasion for each in before if each.spot}):
                add(known.defect, None)


def list_defects(site: SiteStore, today: date | None = None) -> list[Defect]:
    """Those that are not verified first, and of them the soonest due."""
    defects = (_defect(site, *entry, today or date.today()) for entry in site.defects.handlings().items())
    return sorted(filter(None, defects), key=lambda defect: (defect.state == "verified", defect.due, defect.number))


def defect_numbered(site: SiteStore, number: int) -> Defect:
    handling = site.defects.handlings(number).get(number)
    if not (defect := handling and _defect(site, number, handling, date.today())):
        raise InputError(f"the site has no defect {number}")
    return defect


def handle(site: SiteStore, number: int, *, work_order: str | None = None, repaired: bool | None = None) -> Defect:
    """Note a work order, or "" for none; or a repair, which the next image of the place verifies or undoes."""
    with site.transaction():
        defect_numbered(site, number)
        fields, latest = dict(site.defects.handlings(number)[number]), site.defects.evidence(number)[-1].moment
        if work_order is not None:
            fields |= {"work_order": work_order.strip() or None, "ordered_after": latest}
        if repaired is not None:
            fields["repaired_after"] = latest if repaired else None
        with plainly():
            site.defects.set_handling(number, Handling(**fields))
        return defect_numbered(site, number)


def merge(site: SiteStore, number: int, into: int) -> Defect:
    """For one fault that was photographed from two sides."""
    with site.transaction():
        merged, kept = defect_numbered(site, number), defect_numbered(site, into)
        site.defects.merge(number, into)
        return handle(site, into, work_order=None if kept.work_order else merged.work_order)


@dataclass(frozen=True)
class _Episode:
    """A fault since its place was last seen to be sound."""

    sightings: list[tuple[Evidence, Spot]]
    verified: Evidence | None = None
    sound_at: str = ""
    """The moment before it at which it was seen to be sound, if it has come back."""

    @classmethod
    def latest(cls, evidence: Sequence[Evidence]) -> "_Episode":
        faulty_on = {each.occasion for each in evidence if each.spot}
        episode = cls([])
        for each in evidence:
            if each.spot:
                episode = cls([], sound_at=episode.verified.moment) if episode.verified else episode
                episode.sightings.append((each, each.spot))
            elif each.occasion not in faulty_on:
                episode = replace(episode, verified=episode.verified or each)
        return episode


def _defect(site: SiteStore, number: int, handling: Handling, today: date) -> Defect | None:
    """None if no image shows it any more, as when its finding was dismissed."""
    episode, deadlines = _Episode.latest(site.defects.evidence(number)), site.defects.deadlines
    if not episode.sightings:
        return None
    (first, _), (last, spot) = episode.sightings[0], episode.sightings[-1]
    # A fault that comes back after its repair was verified needs a new work order.
    work_order = handling.work_order if handling.ordered_after > episode.sound_at else None
    state: DefectState = "work_ordered" if work_order else "open"
    if episode.verified or (handling.repaired_after or "") >= last.moment:
        state = "verified" if episode.verified else "repaired"
    due = min(
        time_of(each.moment).date() + timedelta(getattr(deadlines, seen.severity)) for each, seen in episode.sightings
    )
    view = site.views.get(last.view)
    part = view.part(spot.taught_part)
    return Defect(
        number=number,
        state=state,
        severity=max((seen.severity for _, seen in episode.sightings), key=SEVERITY_RANK.__getitem__),
        view=view.name,
        bay=view.bay,
        asset=view.asset,
        phase=(part and part.phase) or view.phase,
        part=(part and part.name) or part_in_words(spot.part, spot.kind, spot.kind_sure),
        heating=spot.heating,
        first_seen=time_of(first.moment).date(),
        last_seen=time_of(last.moment).date(),
        due=due,
        is_overdue=state in ("open", "work_ordered") and due < today,
        verified=time_of(episode.verified.moment).date() if episode.verified else None,
        work_order=work_order,
        images=len(episode.sightings),
        file=last.file,
        max_c=spot.max_c,
        difference_k=spot.difference_k,
        clipped=spot.clipped,
        estimated=spot.estimated,
    )
