"""From a pseudo-colour picture to a thermogram."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.checks import tie_readings
from thermovolt.colourbar.colours import ColourKey, Inversion, local_range
from thermovolt.colourbar.curve import POSITIONS, Curve, Table, estimated_curve, ticked_curve
from thermovolt.colourbar.labels import Scale
from thermovolt.colourbar.legend import Legend, read_legend
from thermovolt.colourbar.ocr import Text
from thermovolt.colourbar.overlays import Markers, among_foreign, cover, find_markers, find_scene, may_hold_text
from thermovolt.colourbar.palettes import LEVELS
from thermovolt.colourbar.printed import read_overview, readings_in, shows_flir_logo, to_celsius, written_areas
from thermovolt.records.base import ByteArray, FloatArray, Mask
from thermovolt.records.errors import ReadError
from thermovolt.records.read_options import GreyMethod, PictureOptions
from thermovolt.records.thermogram import Capture, Thermogram

# JPEG leaves a clipped area this many levels short of the bar's end.
_COLD_END_LEVELS = 7
_HOT_END_LEVELS = 3
_COLDEST_SKY_C = -50.0
_COLD_CLIPPED_DOUBT = 0.5
_EDGE_DOUBT = 0.2
_BAR_FRAME_FRACTION = 1 / 130


def read_picture(rgb: ByteArray, options: PictureOptions, capture: Capture) -> Thermogram:
    """Temperatures if the picture or the user gives a scale; else only warmer and colder.

    Raises NotAThermogramError for an ordinary photo.
    """
    legend = read_legend(rgb, options)
    inversion = legend.key.invert(rgb)
    texts = legend.texts if legend.texts is not None else read_overview(rgb) if may_hold_text(inversion) else []
    measured, markers = _measured(rgb, legend, inversion, texts)
    if not measured.any():
        raise ReadError("no part of the picture has the colours of its bar or palette")
    capture = _noted(capture, legend.notes)
    if legend.scale is None:
        warmth = _painted(_middles(legend.key), inversion.levels, measured)
        return Thermogram(None, warmth, "relative", capture=capture)
    flir = shows_flir_logo(texts) or "flir" in (capture.maker or "").lower()
    curve = _curve(legend, legend.scale, inversion.levels, measured, markers, flir=flir)
    thermogram = _with_temperatures(legend.key, legend.scale, curve, inversion.levels, measured, capture)
    return _from_grey(thermogram, legend, inversion, options.grey_method) if options.grey_method else thermogram


def _measured(rgb: ByteArray, legend: Legend, inversion: Inversion, texts: Sequence[Text]) -> tuple[Mask, Markers]:
    boxes = written_areas(texts, rgb.shape)
    if legend.bar:
        frame = 2 + _BAR_FRAME_FRACTION * max(rgb.shape)
        boxes += [
            legend.bar.box.grown(frame, frame),
            *(label.box for label in (legend.scale.labels if legend.scale else ())),
        ]
    written = cover(rgb.shape, boxes)
    scene = cover(rgb.shape, [find_scene(rgb, inversion, written, grey=legend.key.is_grey)])
    markers = find_markers(inversion, written | ~scene)
    return scene & ~(written | markers.mask | among_foreign(inversion)), markers


def _curve(legend: Legend, scale: Scale, levels: ByteArray, measured: Mask, markers: Markers, *, flir: bool) -> Curve:
    if scale.from_ticks:
        return ticked_curve(scale.positions, scale.values)
    histogram = cv2.calcHist([levels], [0], measured.view(np.uint8), [LEVELS], [0, LEVELS]).ravel().astype(np.float64)
    others = [text for text in legend.texts or () if not any(text.box.overlap(label.box) for label in scale.labels)]
    readings = [
        replace(reading, value=to_celsius(reading.value, legend.unit)) for reading in readings_in(others) if legend.unit
    ]
    checks = list(tie_readings(readings, levels, measured, markers, histogram))
    cold_share = histogram[_clipping(legend.key) < 0].sum() / histogram.sum()
    return estimated_curve(scale.values[0], scale.values[-1], histogram, cold_share, checks, flir=flir)


def _with_temperatures(
    key: ColourKey, scale: Scale, curve: Curve, levels: ByteArray, measured: Mask, capture: Capture
) -> Thermogram:
    low_c, high_c = scale.values[0], scale.values[-1]
    span_k = high_c - low_c
    first, last = key.alike
    clipping = _clipping(key)
    celsius = np.interp(_middles(key), POSITIONS, curve.celsius)
    doubt_k = curve.doubt_k + (curve.celsius[last] - curve.celsius[first]) / 2 + scale.slack * span_k
    # What lies below the scale is mostly sky, which may be any amount colder.
    doubt_k[clipping < 0] = max(_COLD_CLIPPED_DOUBT * span_k, low_c - _COLDEST_SKY_C)
    uncertainty_k = _painted(doubt_k, levels, measured)
    uncertainty_k += local_range(levels, 3) * np.float32(_EDGE_DOUBT * span_k / LEVELS)
    temperatures = _painted(celsius, levels, measured)
    clipped = cv2.LUT(levels, clipping) * measured
    return Thermogram(
        celsius=temperatures,
        warmth=temperatures,
        source="colour_bar",
        scale_c=(low_c, high_c),
        uncertainty_k=uncertainty_k,
        clipping=clipped if clipped.any() else None,
        capture=_noted(capture, curve.notes),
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
    values = np.asarray(cv2.LUT(levels, table.astype(np.float32)))
    values[~measured] = np.nan
    return values


def _noted(capture: Capture, notes: Sequence[str]) -> Capture:
    return capture.model_copy(update={"notes": (*capture.notes, *notes)})
