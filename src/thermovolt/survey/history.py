"""Following assets from one survey to the next."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import get_args

from thermovolt.names import Assets, folded, name_key, printable, sort_key
from thermovolt.records.context import Context
from thermovolt.records.history import AssetHistory, Fault, Observation
from thermovolt.records.inspection import SEVERITY_RANK, Fate, Inspection
from thermovolt.records.views import Placement
from thermovolt.records.visits import Visit
from thermovolt.site.following import Look, fault_id
from thermovolt.site.matching.fitting import Pattern
from thermovolt.site.matching.search import features_of
from thermovolt.site.matching.sketch import Sketch
from thermovolt.store.recalling import EarlierImage
from thermovolt.store.store import Store
from thermovolt.survey.recognition import open_site

MOST_EARLIER_SURVEYS, MOST_EARLIER_IMAGES = 4, 5000
"""Whose images are kept to compare with: of the latest surveys, and the latest of each."""
# One healthy view of an asset does not clear a part that another view could not judge.
_VERDICT_RANK = {"healthy": 0, "not_judged": 1, "findings": 2}
_FATES: tuple[Fate, ...] = get_args(Fate)
_SETTLED = ("found", "repaired")


@dataclass(frozen=True)
class History:
    """What some surveys saw, and what they knew of those before them."""

    observations: Sequence[Observation]
    images: Sequence[EarlierImage]

    def keep(self, store: Store) -> None:
        """In place of the history that the survey has."""
        own = store.settings.survey_id
        by_survey: dict[str, dict[int, EarlierImage]] = defaultdict(dict)
        for image in self.images:
            by_survey[image.visit.observation.survey_id][image.visit.image] = image
        firsts = (next(iter(images.values())).visit.observation for images in by_survey.values())
        surveys = [seen.survey_id for seen in oldest_first(firsts) if seen.survey_id != own][-MOST_EARLIER_SURVEYS:]
        store.settings.replace_earlier(oldest_first(seen for seen in self.observations if seen.survey_id != own))
        store.recalling.replace_earlier(image for survey in surveys for image in by_survey[survey].values())


def read_history(folders: Sequence[Path]) -> History:
    observations, images = [], []
    for folder in folders:
        with Store(folder, snapshot=True) as survey:
            observations += [*survey.settings.earlier(), *observations_of(survey)]
            images += [*survey.recalling.all_earlier(), *_as_earlier(survey)]
    return History(observations, images)


def _as_earlier(store: Store) -> Iterator[EarlierImage]:
    for image in sorted(row.id for row in store.images() if not row.error)[-MOST_EARLIER_IMAGES:]:
        inspection, jpeg = store.inspection(image), store.sketch(image)
        if jpeg and inspection.width and inspection.height:
            size = inspection.width, inspection.height
            visit = visit_of(store, image, Look(inspection, Placement.of_itself(size)))
            yield EarlierImage(visit, features_of(Pattern(Sketch.from_jpeg(jpeg, size))), jpeg)


def visit_of(store: Store, image: int, look: Look) -> Visit:
    seen = _observation(image, look.inspection, name_of(store), store.settings.survey_id)
    return Visit(image=image, observation=seen, placement=look.placement, spots=look.spots(seen.survey_id, image))


def name_of(store: Store) -> str:
    return printable(store.folder.resolve().name)


def observations_of(store: Store, like: Context | None = None) -> list[Observation]:
    """The state of each named asset in a survey, or of those with one name and phase."""
    images = store.named_images()
    if like:
        images = [image for image in images if name_key(image.asset, image.phase) == name_key(like.asset, like.phase)]
    name, survey_id = name_of(store), store.settings.survey_id
    return _summed_up([_observation(image.id, store.inspection(image.id), name, survey_id) for image in images])


def _earlier(store: Store, like: Context | None = None) -> list[Observation]:
    """From `--previous` and from the site, oldest first: of all assets, or of those with one name and phase."""
    given = store.settings.earlier(like.asset, like.phase) if like else store.settings.earlier()
    with open_site(store) as site:
        visits = list(site.visits.before_survey(store.settings.survey_id, like)) if site else []
    named = [visit.observation for _, visit in sorted(visits, key=lambda pair: pair[0]) if visit.observation.asset]
    if like:
        named = [seen for seen in named if name_key(seen.asset, seen.phase) == name_key(like.asset, like.phase)]
    order = {seen.survey_id: index for index, seen in enumerate(named)}
    surveys = groupby(sorted(named, key=lambda seen: order[seen.survey_id]), lambda seen: seen.survey_id)
    of_site = [seen for _, images in surveys for seen in _summed_up(list(images))]
    return oldest_first([*given, *of_site]) if of_site else given


def history_of(store: Store) -> tuple[AssetHistory, ...]:
    earlier = _earlier(store)
    return trace(earlier, observations_of(store)) if earlier else ()


def asset_history(store: Store, context: Context) -> AssetHistory | None:
    """None if no earlier survey saw the asset."""
    if not (earlier := earlier_of(store, context)):
        return None
    histories = trace(_earlier(store, context), observations_of(store, context))
    return next((history for history in histories if earlier[0] in history.observations), None)


def earlier_of(store: Store, context: Context) -> list[Observation]:
    """What earlier surveys saw of an image's asset, oldest first."""
    namesakes = _earlier(store, context) if context.asset else []
    if all(folded(seen.bay or "") == folded(context.bay or "") for seen in namesakes):
        return namesakes
    assets = Assets([context, *namesakes, *store.named_images()])
    return [seen for seen in namesakes if assets.key(seen) == assets.key(context)]


def _summed_up(images: Sequence[Observation]) -> list[Observation]:
    """One for each asset, from those of one survey's images."""
    return [_worst_view(group) for group in _by_asset(images, Assets(images)).values()]


def oldest_first(observations: Iterable[Observation]) -> list[Observation]:
    """Drop repeats and sort by date; where any date is unknown, the order given stands."""
    unique = list({(seen.survey_id, seen.bay, seen.asset, seen.phase): seen for seen in observations}.values())
    if all(seen.taken for seen in unique):
        unique.sort(key=lambda seen: (seen.taken or datetime.min).replace(tzinfo=None))
    return unique


def open_faults(earlier: Sequence[Observation]) -> list[tuple[Observation, Fault]]:
    """Those that no later survey has found again or seen repaired. One with no id cannot be followed that far."""
    settled = {each.fault for seen in earlier for each in seen.followed if each.fate in _SETTLED}
    last = last_judged(earlier)
    recent = (seen for seen in earlier if seen is last or seen in earlier[-MOST_EARLIER_SURVEYS:])
    faults = ((seen, fault) for seen in recent for fault in seen.faults)
    return [(seen, fault) for seen, fault in faults if (fault.id not in settled if fault.id else seen is last)]


def trace(earlier: Sequence[Observation], now: Sequence[Observation]) -> tuple[AssetHistory, ...]:
    """The history of every asset that any survey saw."""
    assets = Assets([*earlier, *now])
    past, present = _by_asset(earlier, assets), {assets.key(seen): seen for seen in now}
    # Format 1 kept no bays, so it cannot say which of several namesakes it saw, nor that one was left out now.
    past = defaultdict(
        list, {key: seen for key, seen in past.items() if key in present or not assets.is_ambiguous(seen[-1])}
    )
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
    if now is None:
        return history.model_copy(update={"change": "not_inspected"})
    if now.verdict != "not_judged" and last_judged(earlier) is None:
        return history
    change, reason = _change(earlier, now)
    return history.model_copy(update={"change": change, "reason": reason})


def _change(earlier: list[Observation], now: Observation) -> tuple[str, str | None]:
    """Good news needs every fault accounted for; bad news does not."""
    changes = {fault.change for fault in now.faults}
    told = {each.fault: each.fate for each in sorted(now.followed, key=lambda each: -_FATES.index(each.fate))}
    fates = [told.get(fault.id or "", "not_seen") for _, fault in open_faults(earlier)]
    unsettled = min((fate for fate in fates if fate not in _SETTLED), key=_FATES.index, default=None)
    if worst := next((change for change in ("new", "worse") if change in changes), None):
        return worst, None
    if unsettled or now.verdict == "not_judged":
        return "not_judged", unsettled
    if None in changes:
        return "not_judged", "not_comparable"
    if changes:
        return "unchanged" if "unchanged" in changes else "better", None
    return "repaired" if fates else "unchanged", None


def last_judged(earlier: Sequence[Observation]) -> Observation | None:
    return next((seen for seen in reversed(earlier) if seen.verdict != "not_judged"), None)


def _observation(image: int, inspection: Inspection, survey: str, survey_id: str) -> Observation:
    worst = inspection.findings[0] if inspection.findings else None
    max_c = worst.max_c if worst else inspection.equipment_max_c
    ambient_c = inspection.ambient.celsius if inspection.ambient else None
    load_share = inspection.context.load_share
    return Observation(
        survey=survey,
        survey_id=survey_id,
        bay=inspection.context.bay,
        asset=inspection.context.asset or "",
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
        faults=tuple(
            Fault(**found.model_dump(include=set(Fault.model_fields) - {"id"}), id=fault_id(survey_id, image, found))
            for found in inspection.findings
        ),
        followed=inspection.followed,
    )


def _worst_view(views: list[Observation]) -> Observation:
    def badness(view: Observation) -> tuple[int, int, float]:
        return _VERDICT_RANK[view.verdict], SEVERITY_RANK[view.severity] if view.severity else 0, view.rise_k or 0

    faults = tuple(fault for view in views for fault in view.faults)
    followed = tuple(dict.fromkeys(each for view in views for each in view.followed))
    bay = next((view.bay for view in views if view.bay), None)
    return max(views, key=badness).model_copy(update={"bay": bay, "faults": faults, "followed": followed})
