"""From a pseudo-colour picture to a thermogram."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from thermovolt.colourbar.checks import tie_readings
from thermovolt.colourbar.colours import ColourKey, Inversion, local_range
from thermovolt.colourbar.curve import POSITIONS, Check, Curve, Table, estimated_curve, ticked_curve
from thermovolt.colourbar.legend import Legend, read_legend
from thermovolt.colourbar.ocr import Text
from thermovolt.colourbar.overlays import find_measured
from thermovolt.colourbar.page import Page
from thermovolt.colourbar.printed import Reading, readings_in, shows_flir_logo
from thermovolt.colourbar.scale import Scale
from thermovolt.formats.temperatures import celsius_from, with_note
from thermovolt.palettes import LEVELS, grey_histogram
from thermovolt.records.base import ByteArray, FloatArray, Mask
from thermovolt.records.errors import ReadError
from thermovolt.records.read_options import GreyMethod, PictureOptions, Unit
from thermovolt.records.thermogram import Capture, Thermogram

# JPEG leaves a clipped area this many levels short of the bar's end.
_COLD_END_LEVELS = 7
_HOT_END_LEVELS = 3
_COLDEST_SKY_C = -50.0
_COLD_CLIPPED_DOUBT = 0.5
_EDGE_DOUBT = 0.12
_THREAD_POOLS = ThreadpoolController()


def read_picture(rgb: ByteArray, options: PictureOptions, capture: Capture) -> Thermogram:
    """Temperatures if the picture or the user gives a scale; else only warmer and colder.

    Raises NotAThermogramError for an ordinary photo.
    """
    # The matrix products are many and small. On a busy computer, waking threads for each costs several times the work.
    with _THREAD_POOLS.limit(limits=1, user_api="blas"):
        return _read(rgb, options, capture)


def _read(rgb: ByteArray, options: PictureOptions, capture: Capture) -> Thermogram:
    page = Page(rgb)
    legend = read_legend(page, options)
    inversion = legend.key.invert(rgb)
    measured, markers = find_measured(page, legend, inversion)
    if not measured.any():
        raise ReadError("no part of the picture has the colours of its bar or palette")
    capture = with_note(capture, *legend.notes)
    if legend.scale is None:
        warmth = _painted(_middles(legend.key), inversion.levels, measured)
        return Thermogram(None, warmth, "relative", capture=capture)
    texts = page.texts if legend.bar else ()
    flir = shows_flir_logo(texts) or "flir" in (capture.maker or "").lower()
    readings = _readings_c(texts, legend.scale, legend.unit)
    histogram = grey_histogram(inversion.levels, measured)
    checks = list(tie_readings(readings, inversion.levels, measured, markers, histogram))
    curve = _curve(legend.key, legend.scale, histogram, checks, flir=flir)
    capture = with_note(capture, *curve.notes, *_beyond_scale(readings, legend.scale))
    thermogram = _with_temperatures(legend, curve, inversion.levels, measured, capture)
    return _from_grey(thermogram, legend, inversion, options.grey_method) if options.grey_method else thermogram


def _readings_c(texts: Sequence[Text], scale: Scale, unit: Unit | None) -> list[Reading]:
    others = [text for text in texts if not any(text.box.overlap(label.box) > 0.5 for label in scale.labels)]
    need_decimals = all("." in label.string.replace(",", ".") for label in scale.labels)
    readings = readings_in(others, need_decimals=need_decimals)
    return [replace(reading, value=celsius_from(reading.value, unit)) for reading in readings if unit]


def _beyond_scale(readings: Sequence[Reading], scale: Scale) -> Iterator[str]:
    hottest_c = max((reading.value for reading in readings), default=scale.values[-1])
    if hottest_c > scale.values[-1]:
        yield f"The picture prints a reading of {hottest_c:.1f} °C, which is above the top of its scale."


def _curve(key: ColourKey, scale: Scale, histogram: Table, checks: Sequence[Check], *, flir: bool) -> Curve:
    if scale.from_ticks:
        return ticked_curve(scale.positions, scale.values)
    clipping = _clipping(key)
    cold_share = histogram[clipping < 0].sum() / histogram.sum()
    return estimated_curve(
        scale.values[0], scale.values[-1], histogram * (clipping == 0), cold_share, checks, flir=flir
    )


def _with_temperatures(legend: Legend, curve: Curve, levels: ByteArray, measured: Mask, capture: Capture) -> Thermogram:
    assert legend.scale
    key, low_c, high_c = legend.key, legend.scale.values[0], legend.scale.values[-1]
    span_k = high_c - low_c
    first, last = key.alike
    clipping = _clipping(key)
    celsius = np.interp(_middles(key), POSITIONS, curve.celsius)
    doubt_k = curve.doubt_k + (curve.celsius[last] - curve.celsius[first]) / 2 + legend.slack * span_k
    # What lies below the scale is mostly sky, which may be any amount colder.
    doubt_k[clipping < 0] = max(_COLD_CLIPPED_DOUBT * span_k, low_c - _COLDEST_SKY_C)
    uncertainty_k = _painted(doubt_k, levels, measured)
    uncertainty_k += local_range(levels, 3) * np.float32(_EDGE_DOUBT * span_k / LEVELS)
    temperatures = _painted(celsius, levels, measured)
    clipped = np.asarray(cv2.LUT(levels, clipping) * measured, np.int8)
    return Thermogram(
        celsius=temperatures,
        warmth=temperatures,
        source="colour_bar",
        scale_c=(low_c, high_c),
        uncertainty_k=uncertainty_k,
        clipping=clipped if clipped.any() else None,
        capture=capture,
    )


def _from_grey(thermogram: Thermogram, legend: Legend, inversion: Inversion, method: GreyMethod) -> Thermogram:
    """The published conversion. Its error bar takes in how far it strays from the conversion by colour."""
    assert thermogram.celsius is not None
    celsius = _painted(legend.grey_table().lookup(method), inversion.luma, np.isfinite(thermogram.celsius))
    uncertainty_k = thermogram.uncertainty_k + np.abs(celsius - thermogram.celsius)
    return replace(thermogram, celsius=celsius, warmth=celsius, uncertainty_k=uncertainty_k)


def _middles(key: ColourKey) -> Table:
    """The position that each level stands for: the middle of its look-alikes, or the end where they just reach one."""
    first, last = key.alike
    middles = (first + last) / (2 * (LEVELS - 1))
    middles[(first == 0) & (last <= _COLD_END_LEVELS)] = 0
    middles[(last == LEVELS - 1) & (first >= LEVELS - 1 - _COLD_END_LEVELS)] = 1
    return np.maximum.accumulate(middles)


def _clipping(key: ColourKey) -> NDArray[np.int8]:
    first, last = key.alike
    return (last >= LEVELS - _HOT_END_LEVELS).astype(np.int8) - (first < _COLD_END_LEVELS)


def _painted(table: Table | FloatArray, levels: ByteArray, measured: Mask) -> FloatArray:
    values = np.asarray(cv2.LUT(levels, table.astype(np.float32)), np.float32)
    values[~measured] = np.nan
    return values
