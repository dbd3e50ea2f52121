"""How each finding of an image has changed, and what became of the faults that earlier images had."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from thermovolt.messages import message, sentences_of
from thermovolt.records.history import Fault, Observation
from thermovolt.records.inspection import Change, Finding, Followed, Inspection
from thermovolt.records.views import Placement
from thermovolt.records.visits import Spot, Visit
from thermovolt.site.following import Look, compare

_Verdict = tuple[Change | None, str | None]


@dataclass(frozen=True, eq=False)
class Earlier:
    """An earlier image of the same place."""

    visit: Visit
    look: Look
    """Today's image, with the visit's view placed in it."""

    @cached_property
    def spots(self) -> tuple[Spot, ...]:
        """Today's."""
        return self.look.spots("", 0)

    @cached_property
    def pairs(self) -> dict[int, int]:
        return self.look.pair(self.visit.spots, self.spots)

    def followed(self) -> list[Followed]:
        return [
            Followed(fault=spot.fault, fate="found" if index in self.pairs.values() else self.look.fate(spot))
            for index, spot in enumerate(self.visit.spots)
        ]


def with_changes(
    inspection: Inspection, earlier: Sequence[Earlier], of_asset: Sequence[tuple[Observation, Fault]] | None
) -> Inspection:
    """`earlier` is latest first. `of_asset` are its asset's open faults, or None if no earlier survey judged that."""
    followed = [each for image in earlier for each in image.followed()]
    placed = {each.fault for each in followed}
    unplaced = [(seen, fault) for seen, fault in of_asset or () if fault.id not in placed]
    findings = []
    for index, finding in enumerate(inspection.findings):
        verdict = _by_place(index, earlier)
        if verdict is None and of_asset is not None:
            alike = [(seen, fault) for seen, fault in unplaced if fault.heating == finding.heating]
            rivals = sum(other.heating == finding.heating for other in inspection.findings)
            if len(alike) == rivals == 1 and alike[0][1].part == finding.part:
                verdict = _by_name(inspection, index, *alike[0])
                followed.append(Followed(fault=alike[0][1].id or "", fate="found"))
            elif alike:
                verdict = None, message("The asset had such a fault before, but no earlier image shows this place.")
            else:
                verdict = "new", message("No earlier image shows this place, and the asset had no such fault.")
        findings.append(_changed(finding, verdict))
    return inspection.model_copy(update={"findings": tuple(findings), "followed": tuple(dict.fromkeys(followed))})


def _changed(finding: Finding, verdict: _Verdict | None) -> Finding:
    return finding.model_copy(update={"change": verdict[0], "change_note": verdict[1]}) if verdict else finding


def _by_place(index: int, earlier: Sequence[Earlier]) -> _Verdict | None:
    """Against the latest survey that had this fault, or that judged its place."""
    for survey in dict.fromkeys(image.visit.observation.survey_id for image in earlier):
        images = [image for image in earlier if image.visit.observation.survey_id == survey]
        if paired := [image for image in images if index in image.pairs]:
            best = max(paired, key=lambda image: image.look.placement.likeness)
            return compare(best.visit.spots[best.pairs[index]], best.spots[index])
        for image in images:
            if image.visit.observation.verdict != "not_judged" and image.visit.placement.frames(image.spots[index].at):
                return "new", None
    return None


def _by_name(inspection: Inspection, index: int, seen: Observation, fault: Fault) -> _Verdict:
    """The only such fault of the asset, then and now. It may still be another, so it is never called better."""
    now = Look(inspection, Placement.of_itself((1, 1))).spots("", 0)[index]
    figures = {"difference_k": fault.difference_k, "rise_k": None, "load_a": seen.load_a, "load_pct": seen.load_pct}
    change, note = compare(now.model_copy(update=figures), now)
    by_name = message("No earlier image shows this place, so it is matched by its asset and part alone.")
    return None if change == "better" else change, sentences_of([by_name, note])
