"""A picture's curve, held against the readings that it prints."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.checks import check_against_scale, tie_readings
from thermovolt.colourbar.curve import Curve, Table, estimated_curve, ticked_curve
from thermovolt.colourbar.labels import ScaleError
from thermovolt.colourbar.legend import Legend
from thermovolt.colourbar.ocr import Text
from thermovolt.colourbar.overlays import Shown
from thermovolt.colourbar.page import Page
from thermovolt.colourbar.printed import Reading, is_unclear_reading, readings_in, shows_flir_logo
from thermovolt.colourbar.scale import Scale
from thermovolt.formats.temperatures import celsius_from
from thermovolt.messages import message
from thermovolt.palettes import grey_histogram
from thermovolt.records.thermogram import Capture

_MAX_UNCLEAR = 3
_MAX_READINGS = 12


def reconciled_curve(page: Page, legend: Legend, shown: Shown, capture: Capture) -> Curve:
    """Raises ScaleError if the readings contradict the scale.

    Skimmed readings may confirm a scale. Only those read with care may correct it, refuse it or be quoted.
    """
    assert legend.scale
    flir = shows_flir_logo(page.texts) or "flir" in (capture.maker or "").lower()
    curve_for = partial(_curve, page, legend, shown, grey_histogram(shown.levels, shown.measured), flir=flir)
    page.read_with_care(
        [text for text in _beside_labels(page, legend.scale) if is_unclear_reading(text)][:_MAX_UNCLEAR]
    )
    readings = _readings_c(page, legend)
    with suppress(ScaleError):
        if not (curve := curve_for(readings)).missed:
            if not (beyond := _above_scale(readings, legend.scale)):
                return curve
            readings = beyond
    page.read_with_care([reading.text for reading in readings[:_MAX_READINGS]])
    readings = _readings_c(page, legend)
    curve = curve_for(readings)
    above = (
        message(
            "The picture prints a reading of {reading_c:.1f} °C, which is above the top of its scale.",
            reading_c=each.value,
        )
        for each in _above_scale(readings, legend.scale)
    )
    return replace(curve, notes=(*curve.notes, *above))


def _beside_labels(page: Page, scale: Scale) -> list[Text]:
    sides = np.array([label.box for label in scale.labels] or [Box(0, 0, 0, 0)])
    # Ticks that were not needed for the scale stand in line with those that were.
    along = Box(*sides[:, :2].min(axis=0).tolist(), *sides[:, 2:].max(axis=0).tolist())
    labels = [along] if scale.from_ticks else [label.box for label in scale.labels]
    return [text for text in page.texts if not any(text.box.overlap(label) > 0.5 for label in labels)]


def _readings_c(page: Page, legend: Legend) -> list[Reading]:
    if not (legend.scale and legend.unit):
        return []
    need_decimals = not legend.scale.from_ticks and all(
        re.search("[.,]", label.string) for label in legend.scale.labels
    )
    texts = _beside_labels(page, legend.scale)
    readings = readings_in(texts, page.layers.crosshairs, page.rgb.shape, need_decimals=need_decimals)
    return [replace(reading, value=celsius_from(reading.value, legend.unit)) for reading in readings]


def _above_scale(readings: Sequence[Reading], scale: Scale) -> list[Reading]:
    """The hottest reading, if the scale falls short of it."""
    return sorted((each for each in readings if each.value > scale.values[-1]), key=lambda each: each.value)[-1:]


def _curve(page: Page, legend: Legend, shown: Shown, histogram: Table, readings: list[Reading], *, flir: bool) -> Curve:
    assert legend.scale
    scale, clipping = legend.scale, legend.key.clipping
    ends_c = scale.values[0], scale.values[-1]
    check_against_scale(readings, *ends_c, histogram)
    checks = list(tie_readings(readings, page, shown, histogram, ends_c))
    if scale.from_ticks:
        return ticked_curve(scale.positions, scale.values, checks)
    cold_share = histogram[clipping < 0].sum() / histogram.sum()
    return estimated_curve(*ends_c, histogram * (clipping == 0), cold_share, checks, flir=flir)
