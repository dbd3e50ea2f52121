"""Cutting a column out of an image as an upright patch of fixed size. Training and inference share this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from thermovolt.equipment.regions import Region, window_of
from thermovolt.heating.shapes import Axis, Spans, within
from thermovolt.records.base import FloatArray, Mask, Point

PatchShape = tuple[int, int]
"""Cells along the axis, and across it."""

LINEAR_RANGE_K = 3.0
"""The network sees differences up to about this in proportion, and larger ones compressed."""
_COLDEST_K = 10.0
"""Sky between the sheds is cut off this far below the column, so that a few pixels of it cannot swamp a cell."""
_SMALLEST_COVER = 0.5


def _cells_to_window(axis: Axis, shape: PatchShape, window: tuple[slice, slice]) -> NDArray[np.float64]:
    """The affine map from a patch's cells to the pixels of a window of the image."""
    across, along = axis.width / shape[1], axis.length / shape[0]
    origin = axis.corner + (across + along) / 2 - complex(window[1].start, window[0].start)
    return np.array([[across.real, along.real, origin.real], [across.imag, along.imag, origin.imag]])


def _resample(axis: Axis, pixels: FloatArray, window: tuple[slice, slice], shape: PatchShape) -> FloatArray:
    """Average a window's pixels into a patch's cells, so that sheds finer than a cell do not alias."""
    fine = math.ceil(axis.length_px / shape[0]) * shape[0], math.ceil(axis.width_px / shape[1]) * shape[1]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    upright = cv2.warpAffine(pixels, _cells_to_window(axis, fine, window), fine[::-1], flags=flags)
    return np.asarray(cv2.resize(upright, shape[::-1], interpolation=cv2.INTER_AREA), dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Patch:
    """A column's temperatures with the background removed. Rows run along its axis."""

    celsius: FloatArray
    """Meaningless outside `column`."""
    column: Mask
    mask: Mask
    """The cells of `column` that are insulation."""
    flanks_c: FloatArray
    """What lies to the left of each row, then what lies to its right. A wire or girder that crosses shows here too."""
    axis: Axis
    region: Region

    @cached_property
    def level_c(self) -> float:
        return middle_value(self.celsius[self.mask])

    @cached_property
    def rows_c(self) -> FloatArray:
        """The column's median in each row, over the middle half of its width, where it faces the camera; else NaN."""
        margin = self.mask.shape[1] // 4
        rows = np.sort(np.where(self.column, self.celsius, np.nan)[:, margin:-margin], axis=1)
        medians: FloatArray = rows[np.arange(len(rows)), np.isfinite(rows).sum(axis=1) // 2]
        return medians

    @cached_property
    def rows_k(self) -> FloatArray:
        """The same from its level, with 0 for NaN."""
        return np.where(np.isnan(self.rows_c), 0, self.rows_c - self.level_c)

    @cached_property
    def has_insulation(self) -> Mask:
        """For each row."""
        return np.asarray(self.mask.any(axis=1))

    def paste(self, cells: FloatArray) -> FloatArray:
        """Carry values from the patch's cells back to the pixels of `region.window`, with 0 outside the column."""
        to_window = _cells_to_window(self.axis, self.mask.shape, self.region.window)
        pixels = cv2.warpAffine(cells, to_window, self.region.mask.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(pixels * self.region.mask, dtype=np.float32)


def middle_value(values: FloatArray) -> float:
    """The upper median, which takes a fraction of the time of `np.median` on small arrays."""
    return float(np.partition(values, values.size // 2)[values.size // 2])


def cut_patch(
    celsius: FloatArray, outline: Sequence[Point] | FloatArray, shape: PatchShape, insulation: Spans = ((0, 1),)
) -> Patch | None:
    """The patch of an outlined column, or None if next to none of its insulation was measured."""
    region = Region.inside(outline, celsius.shape)
    pixels_c = celsius[region.window]
    measured = region.core & np.isfinite(pixels_c)
    if not measured.any():
        return None
    level_c = middle_value(pixels_c[measured])
    pixels_k = np.where(measured, np.maximum(pixels_c - level_c, -_COLDEST_K), 0)
    axis = Axis.of(outline)
    cover = _resample(axis, measured.astype(np.float32), region.window, shape)
    column = cover >= _SMALLEST_COVER
    mask = column & within(insulation, (np.arange(shape[0])[:, None] + 0.5) / shape[0])
    if not mask.any():
        return None
    cells_k = _resample(axis, pixels_k, region.window, shape) / np.maximum(cover, _SMALLEST_COVER)
    flanks_c = _cut_flanks(celsius, axis, shape, level_c - _COLDEST_K)
    return Patch(np.asarray(cells_k + level_c, dtype=np.float32), column, mask, flanks_c, axis, region)


def _cut_flanks(celsius: FloatArray, axis: Axis, shape: PatchShape, sky_c: float) -> FloatArray:
    """Half a width on either side. What is unmeasured or beyond the image counts as sky."""
    wide = axis.widened(2)
    window = window_of(wide.corners(), celsius.shape)
    cells_k = _resample(wide, np.fmax(celsius[window] - sky_c, 0), window, (shape[0], 2 * shape[1]))
    return np.hstack([cells_k[:, : shape[1] // 2], cells_k[:, -shape[1] // 2 :]]) + sky_c


def pattern_of_twins(patch: Patch, twins: Sequence[Patch]) -> FloatArray:
    """What like units show in each row of a patch, in kelvin from their own level; 0 where there are none."""
    total_k = np.zeros(len(patch.mask), np.float32)
    for twin in twins:
        total_k += twin.rows_k if patch.axis.alignment(twin.axis) >= 0 else twin.rows_k[::-1]
    return total_k / np.float32(len(twins) or 1)


def encode(celsius: FloatArray, mask: Mask, flanks_c: FloatArray, level_c: float, twins_k: FloatArray) -> FloatArray:
    """The network's input, (4, along, across), on one scale in every image: insulation, mask, flanks and twins."""
    column, flanks, twins = (
        np.arcsinh(cells_k / LINEAR_RANGE_K) for cells_k in (celsius - level_c, flanks_c - level_c, twins_k[:, None])
    )
    return np.array([column * mask, mask, flanks, twins * mask], dtype=np.float32)


def decode(encoded: FloatArray, level_c: float) -> FloatArray:
    """Temperatures from the first channel of `encode`, or from the network's reconstruction of it."""
    return np.asarray(np.sinh(encoded) * LINEAR_RANGE_K + level_c, dtype=np.float32)
