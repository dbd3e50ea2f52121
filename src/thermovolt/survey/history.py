"""Following assets from one survey to the next."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

from thermovolt.names import Assets, folded, name_key, printable, sort_key
from thermovolt.records.context import Context
from thermovolt.records.history import AssetHistory, Fault, Observation
from thermovolt.records.inspection import SEVERITY_RANK, Change, Finding, Inspection
from thermovolt.store.store import Store

# Load and weather move a fault's temperature, so within one grade only a clear change counts.
_CLEAR_CHANGE_SHARE = 0.25
_CLEAR_CHANGE_K = {"current": 3.0, "voltage": 0.5}
_WORST_FIRST: tuple[Change, ...] = ("new", "worse", "unchanged", "better")
# One healthy view of an asset does not clear a part that another view could not judge.
_VERDICT_RANK = {"healthy": 0, "not_judged": 1, "findings": 2}


def read_history(folders: Sequence[Path]) -> list[Observation]:
    """What these surveys saw, and what they knew of those before them."""
    observations = []
    for folder in folders:
        with Store(folder, snapshot=True) as survey:
            observations += [*survey.settings.earlier(), *observations_of(survey)]
    return observations


def observations_of(store: Store, like: Context | None = None) -> list[Observation]:
    """The state of each named asset in a survey, or of those with one name and phase."""
    images = store.named_images()
    if like:
        images = [image for image in images if name_key(image.asset, image.phase) == name_key(like.asset, like.phase)]
    name = printable(store.folder.resolve().name)
    return observe((store.inspection(image.id) for image in images), name, store.settings.survey_id)


def history_of(store: Store) -> tuple[AssetHistory, ...]:
    earlier = store.settings.earlier()
    return trace(earlier, observations_of(store)) if earlier else ()


def asset_history(store: Store, context: Context) -> AssetHistory | None:
    """None if no earlier survey saw the asset."""
    if not (earlier := earlier_of(store, context)):
        return None
    histories = trace(store.settings.earlier(context.asset, context.phase), observations_of(store, context))
    return next((history for history in histories if earlier[0] in history.observations), None)


def earlier_of(store: Store, context: Context) -> list[Observation]:
    """What earlier surveys saw of an image's asset, oldest first."""
    namesakes = store.settings.earlier(context.asset, context.phase) if context.asset else []
    if all(folded(seen.bay or "") == folded(context.bay or "") for seen in namesakes):
        return namesakes
    assets = Assets([context, *namesakes, *store.named_images()])
    return [seen for seen in namesakes if assets.key(seen) == assets.key(context)]


def observe(inspections: Iterable[Inspection], survey: str, survey_id: str) -> list[Observation]:
    """Sum up the images of each asset."""
    views = [_view(image, asset, survey, survey_id) for image in inspections if (asset := image.context.asset)]
    return [_worst_view(group) for group in _by_asset(views, Assets(views)).values()]


def oldest_first(observations: Iterable[Observation]) -> list[Observation]:
    """Drop repeats and sort by date; where any date is unknown, the order given stands."""
    unique = list({(seen.survey_id, seen.bay, seen.asset, seen.phase): seen for seen in observations}.values())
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


def trace(earlier: Sequence[Observation], now: Sequence[Observation]) -> tuple[AssetHistory, ...]:
    """The history of every asset that any survey saw."""
    assets = Assets([*earlier, *now])
    past, present = _by_asset(earlier, assets), {assets.key(seen): seen for seen in now}
    return tuple(_history(past[key], present.get(key)) for key in sorted(past.keys() | present.keys(), key=sort_key))


def _by_asset(observations: Iterable[Observation], assets: Assets) -> defaultdict[str, list[Observation]]:
    groups = defaultdict(list)
    for seen in observations:
        groups[assets.key(seen)].append(seen)
    return groups


def _history(earlier: list[Observation], now: Observation | None) -> AssetHistory:
    observations = (*earlier, now) if now else tuple(earlier)
    latest, bay = observations[-1], next((seen.bay for seen in reversed(observations) if seen.bay), None)
    history = AssetHistory(bay=bay, asset=latest.asset, phase=latest.phase, change=None, observations=observations)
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
        bay=inspection.context.bay,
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
    bay = next((view.bay for view in views if view.bay), None)
    return max(views, key=badness).model_copy(update={"bay": bay, "faults": tuple(worst_of_part.values())})
