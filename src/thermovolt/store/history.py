"""Following assets from one survey to the next."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from thermovolt.names import asset_key, sort_key
from thermovolt.records.history import AssetHistory, Fault, Observation
from thermovolt.records.inspection import SEVERITY_RANK, Change, Finding, Inspection

# Load and weather move a fault's temperature, so within one grade only a clear change counts.
_CLEAR_CHANGE_SHARE = 0.25
_CLEAR_CHANGE_K = {"current": 3.0, "voltage": 0.5}
_WORST_FIRST: tuple[Change, ...] = ("new", "worse", "unchanged", "better")
# One healthy view of an asset does not clear a part that another view could not judge.
_VERDICT_RANK = {"healthy": 0, "not_judged": 1, "findings": 2}


def observe(inspections: Iterable[Inspection], survey: str, survey_id: str) -> list[Observation]:
    """Sum up the images of each asset."""
    views = defaultdict(list)
    for inspection in inspections:
        if asset := inspection.context.asset:
            views[asset_key(asset, inspection.context.phase)].append(_view(inspection, asset, survey, survey_id))
    return [_worst_view(group) for group in views.values()]


def oldest_first(observations: Iterable[Observation]) -> list[Observation]:
    """Drop repeats and sort by date; where any date is unknown, the order given stands."""
    unique = list({(seen.survey_id, asset_key(seen.asset, seen.phase)): seen for seen in observations}.values())
    if all(seen.taken for seen in unique):
        unique.sort(key=lambda seen: (seen.taken or datetime.min).replace(tzinfo=None))
    return unique


def change_since(earlier: Sequence[Observation], fault: Fault | Finding) -> Change | None:
    """How a fault compares with the last survey that judged its asset; None if none did."""
    last = last_judged(earlier)
    if last is None:
        return None
    before = next((old for old in last.faults if (old.heating, old.part) == (fault.heating, fault.part)), None)
    if before is None:
        return "new"
    if fault.severity != before.severity and "undetermined" not in (fault.severity, before.severity):
        return "worse" if SEVERITY_RANK[fault.severity] > SEVERITY_RANK[before.severity] else "better"
    if fault.difference_k is None or before.difference_k is None:
        return "unchanged"
    growth_k = abs(fault.difference_k) - abs(before.difference_k)
    if abs(growth_k) < max(_CLEAR_CHANGE_K[fault.heating], _CLEAR_CHANGE_SHARE * abs(before.difference_k)):
        return "unchanged"
    return "worse" if growth_k > 0 else "better"


def trace(earlier: Iterable[Observation], now: Iterable[Observation]) -> tuple[AssetHistory, ...]:
    """The history of every asset that any survey saw."""
    past = defaultdict(list)
    for seen in earlier:
        past[asset_key(seen.asset, seen.phase)].append(seen)
    present = {asset_key(seen.asset, seen.phase): seen for seen in now}
    return tuple(_history(past[key], present.get(key)) for key in sorted(past.keys() | present.keys(), key=sort_key))


def _history(earlier: list[Observation], now: Observation | None) -> AssetHistory:
    observations = (*earlier, now) if now else tuple(earlier)
    history = AssetHistory(
        asset=observations[-1].asset, phase=observations[-1].phase, change=None, observations=observations
    )
    last = last_judged(earlier)
    if now is None:
        change = "not_inspected"
    elif now.verdict == "not_judged":
        change = "not_judged"
    elif last is None:
        return history
    elif now.faults:
        changes = {change_since(earlier, fault) for fault in now.faults}
        change = next(change for change in _WORST_FIRST if change in changes)
    else:
        change = "repaired" if last.faults else "unchanged"
    return history.model_copy(update={"change": change})


def last_judged(earlier: Sequence[Observation]) -> Observation | None:
    return next((seen for seen in reversed(earlier) if seen.verdict != "not_judged"), None)


def _view(inspection: Inspection, asset: str, survey: str, survey_id: str) -> Observation:
    worst = inspection.findings[0] if inspection.findings else None
    max_c = worst.max_c if worst else inspection.equipment_max_c
    ambient_c = inspection.ambient.celsius if inspection.ambient else None
    load_share = inspection.context.load_share
    return Observation(
        survey=survey,
        survey_id=survey_id,
        asset=asset,
        phase=inspection.context.phase,
        taken=inspection.capture.taken if inspection.capture else None,
        file=inspection.file,
        verdict=inspection.verdict,
        severity=worst.severity if worst else None,
        max_c=max_c,
        rise_k=None if max_c is None or ambient_c is None else round(max_c - ambient_c, 2),
        ambient_c=ambient_c,
        load_a=inspection.context.load_a,
        load_pct=None if load_share is None else round(100 * load_share, 1),
        faults=tuple(Fault(**found.model_dump(include=set(Fault.model_fields))) for found in inspection.findings),
    )


def _worst_view(views: list[Observation]) -> Observation:
    def badness(view: Observation) -> tuple[int, int, float]:
        return _VERDICT_RANK[view.verdict], SEVERITY_RANK[view.severity] if view.severity else 0, view.rise_k or 0

    faults = sorted(
        (fault for view in views for fault in view.faults),
        key=lambda fault: (SEVERITY_RANK[fault.severity], abs(fault.difference_k or 0)),
    )
    worst_of_part = {(fault.heating, fault.part): fault for fault in faults}
    return max(views, key=badness).model_copy(update={"faults": tuple(worst_of_part.values())})
