"""A part's past: last time's picture beside today's, and its trend."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from thermovolt.languages import Language
from thermovolt.messages import message
from thermovolt.records import terms
from thermovolt.records.base import FloatArray
from thermovolt.records.equipment import Equipment
from thermovolt.records.inspection import Finding, Inspection
from thermovolt.report import wording
from thermovolt.report.content.blocks import Figure, Figures
from thermovolt.report.drawing import annotated, profiles, trend
from thermovolt.report.drawing.annotated import Annotations, Pin
from thermovolt.report.pictures import render_sketch
from thermovolt.site.matching.edges import as_matrix, regridding, size_of
from thermovolt.site.matching.sketch import Sketch
from thermovolt.site.trends import at_load_of, carries_current
from thermovolt.store.site import ImageKey, SiteStore
from thermovolt.store.store import Store
from thermovolt.survey.recognition import open_site

_MOST_POINTS = 200
_HOLLOW = message("Hollow points are as measured, since their load is unknown or too far off.")
_BELOW_EQUIPMENT_K, _MOST_ABOVE_EQUIPMENT_K = 8, 45


def past_of(store: Store, image_id: int, image: Inspection, finding: Finding, language: Language) -> Iterator[Figures]:
    if not (image.last_visit or image.view):
        return
    item = next((item for item in image.equipment if item.id == finding.equipment), None)
    with open_site(store) as site:
        rows = [then_and_now(store, site, image_id, image, finding, language)]
        if site and item and (chart := trend_of(store, site, image_id, item, language, profiles.WIDTH)):
            rows.append([chart])
    yield from (Figures(row) for row in rows if row)


def then_and_now(
    store: Store, site: SiteStore | None, image_id: int, image: Inspection, finding: Finding | None, language: Language
) -> list[Figure]:
    """On one scale, and with the earlier picture laid over today's grid. Empty if either has no temperatures."""
    last, size = image.last_visit, (image.width or 1, image.height or 1)
    if last is None:
        return []
    key = ImageKey(last.survey_id, last.image)
    before = _celsius((site and site.visits.sketch(key)) or store.recalling.earlier_sketch(*key), last.size)
    now = _celsius(store.sketch(image_id), size)
    if before is None or now is None:
        return []
    matrix = regridding(size, size_of(now)) @ as_matrix(last.matrix) @ regridding(size_of(before), last.size)
    laid = np.asarray(cv2.warpAffine(before, matrix[:2], size_of(now), borderValue=(math.nan,)), np.float32)
    usual_c = min(float(np.percentile(each, 85)) for each in (before, now))
    usual_c = min(usual_c, image.ambient.celsius) if image.ambient else usual_c
    highest_c = min(max(float(before.max()), float(now.max())), usual_c + _MOST_ABOVE_EQUIPMENT_K)
    range_c = math.floor(usual_c - _BELOW_EQUIPMENT_K), math.ceil(highest_c)
    annotations = Annotations(size, [Pin((finding.x, finding.y), "T1", "suspect")] if finding else [])
    occasion = wording.listed(wording.moment(last.taken, language), last.survey)
    captions = map(
        language.say, (message("Last time: {occasion}.", occasion=occasion), message("Today, on the same scale."))
    )
    drawn = (annotated.draw_thermogram(render_sketch(each, range_c), annotations, language) for each in (laid, now))
    return [
        Figure(svg, annotated.SCALED_WIDTH, annotated.HEIGHT, text) for svg, text in zip(drawn, captions, strict=True)
    ]


def trend_of(
    store: Store, site: SiteStore, image_id: int, item: Equipment, language: Language, width: int
) -> Figure | None:
    """Up to this image; None until the part has two readings."""
    recalled = store.recalling.get(image_id)
    readings = (
        site.readings.trend(item.taught_part, _MOST_POINTS, recalled.moment) if item.taught_part and recalled else []
    )
    if len(readings) < 2:
        return None
    latest, part = readings[-1], item.name or terms.kind_in_words(item.shown_kind)
    load = wording.load(latest.load_a, latest.load_pct, language) if carries_current(item.kind) else ""
    corrected = [at_load_of(reading, latest) if load else reading for reading in readings]
    caption = wording.sentences(
        message("Trend ({part}), estimated at today’s load of {load}.", part=part, load=load)
        if load
        else message("Trend ({part}), as measured.", part=part),
        _HOLLOW if None in corrected else None,
        language=language,
    )
    points = [(own or reading, own is not None) for own, reading in zip(corrected, readings, strict=True)]
    return Figure(trend.draw_trend(points, language, width), width, trend.HEIGHT, wording.plain(caption))


def _celsius(jpeg: bytes | None, size: tuple[int, int]) -> FloatArray | None:
    return Sketch.from_jpeg(jpeg, size).celsius() if jpeg else None
