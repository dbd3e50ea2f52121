"""From a pseudo-colour picture to a thermogram."""

from dataclasses import replace

import cv2
import numpy as np
from threadpoolctl import ThreadpoolController

from thermovolt.colourbar.colours import COLD_END_LEVELS, ColourKey, local_range
from thermovolt.colourbar.curve import POSITIONS, Curve, Table, rough_curve
from thermovolt.colourbar.grey import to_grey
from thermovolt.colourbar.labels import ScaleError
from thermovolt.colourbar.legend import Legend, read_legend
from thermovolt.colourbar.overlays import Shown, find_shown
from thermovolt.colourbar.page import Page
from thermovolt.colourbar.reconciling import reconciled_curve
from thermovolt.formats.temperatures import with_note
from thermovolt.messages import message, words_of
from thermovolt.palettes import LEVELS
from thermovolt.records.base import ByteArray, FloatArray, Mask
from thermovolt.records.errors import ReadError
from thermovolt.records.read_options import GreyMethod, PictureOptions
from thermovolt.records.thermogram import Capture, Thermogram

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
    shown = find_shown(page, legend)
    if not shown.measured.any():
        raise ReadError(message("no part of the picture has the colours of its bar or palette"))
    try:
        curve = reconciled_curve(page, legend, shown, capture) if legend.scale else None
    except ScaleError as doubt:
        if options.scale_c:  # The user's scale stands, but the error bar must not hide the contradiction.
            curve = rough_curve(
                *options.scale_c, message("The given scale is in doubt, because {doubt}.", doubt=words_of(doubt))
            )
        else:
            curve, legend = None, legend.without_scale(doubt)
    if curve:
        thermogram = _with_temperatures(legend, curve, shown, with_note(capture, *legend.notes, *curve.notes))
        return _from_grey(thermogram, legend, rgb, options.grey_method) if options.grey_method else thermogram
    warmth = _painted(_middles(legend.key), shown.levels, shown.measured)
    return Thermogram(None, warmth, "relative", capture=with_note(capture, *legend.notes))


def _with_temperatures(legend: Legend, curve: Curve, shown: Shown, capture: Capture) -> Thermogram:
    assert legend.scale
    levels, measured = shown.levels, shown.measured
    key, low_c, high_c = legend.key, legend.scale.values[0], legend.scale.values[-1]
    span_k = high_c - low_c
    first, last = key.alike
    clipping = key.clipping
    celsius = np.interp(_middles(key), POSITIONS, curve.celsius)
    doubt_k = curve.doubt_k + (curve.celsius[last] - curve.celsius[first]) / 2 + legend.slack * span_k
    # What lies below the scale is mostly sky, which may be any amount colder.
    doubt_k[clipping < 0] = max(_COLD_CLIPPED_DOUBT * span_k, low_c - _COLDEST_SKY_C)
    uncertainty_k = cv2.LUT(levels, doubt_k.astype(np.float32))
    # Colours blend at an edge. The error bar is a number even where nothing was measured.
    cv2.addWeighted(
        uncertainty_k, 1, local_range(levels, 3), _EDGE_DOUBT * span_k / LEVELS, 0, uncertainty_k, cv2.CV_32F
    )
    temperatures = _painted(celsius, levels, measured)
    clipped = np.asarray(cv2.LUT(levels, clipping) * measured, np.int8)
    return Thermogram(
        celsius=temperatures,
        warmth=temperatures,
        source="colour_bar",
        scale_c=(low_c, high_c),
        uncertainty_k=np.asarray(uncertainty_k, np.float32),
        clipping=clipped if clipped.any() else None,
        capture=capture,
    )


def _from_grey(thermogram: Thermogram, legend: Legend, rgb: ByteArray, method: GreyMethod) -> Thermogram:
    """The published conversion. Its error bar takes in how far it strays from the conversion by colour."""
    assert thermogram.celsius is not None
    celsius = _painted(legend.grey_table().lookup(method), to_grey(rgb), np.isfinite(thermogram.celsius))
    uncertainty_k = thermogram.uncertainty_k + np.nan_to_num(np.abs(celsius - thermogram.celsius))
    return replace(thermogram, celsius=celsius, warmth=celsius, uncertainty_k=uncertainty_k)


def _middles(key: ColourKey) -> Table:
    """The position that each level stands for: the middle of its look-alikes, or the end where they just reach one."""
    first, last = key.alike
    middles = (first + last) / (2 * (LEVELS - 1))
    middles[(first == 0) & (last <= COLD_END_LEVELS)] = 0
    middles[(last == LEVELS - 1) & (first >= LEVELS - 1 - COLD_END_LEVELS)] = 1
    return np.maximum.accumulate(middles)


def _painted(table: Table | FloatArray, levels: ByteArray, measured: Mask) -> FloatArray:
    values = np.asarray(cv2.LUT(levels, table.astype(np.float32)), np.float32)
    values[~measured] = np.nan
    return values
