"""Cutting a column out of an image as an upright patch of fixed size. Training and inference share this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from thermovolt.equipment.regions import Region, window_of
from thermovolt.records.base import FloatArray, Mask, Point

PatchShape = tuple[int, int]
"""Cells along the axis, and across it."""

LINEAR_RANGE_K = 3.0
"""The network sees differences up to about this in proportion, and larger ones compressed."""
_COLDEST_K = 10.0
"""Sky between the sheds is cut off this far below the column, so that a few pixels of it cannot swamp a cell."""
_SMALLEST_COVER = 0.5


@dataclass(frozen=True, eq=False)
class Axis:
    """The rectangle around a column. `along` runs from 0 at its upper end to 1, and `across` from 0 to 1."""

    to_image: NDArray[np.float64]
    """(2, 3): takes across, along, 1 to x, y."""

    @classmethod
    def of(cls, outline: Sequence[Point] | FloatArray) -> "Axis":
        points = np.asarray(outline, dtype=np.float32)
        moments = cv2.moments(points)
        angle = math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2 % math.pi
        directions = np.array([[math.sin(angle), math.cos(angle)], [-math.cos(angle), math.sin(angle)]])
        projected = directions.T @ points.T
        low = projected.min(axis=1)
        extent = np.maximum(projected.max(axis=1) - low, 1)
        return cls(np.column_stack([directions * extent, directions @ low]))

    @cached_property
    def width_px(self) -> float:
        return math.hypot(*self.to_image[:, 0])

    @cached_property
    def length_px(self) -> float:
        return math.hypot(*self.to_image[:, 1])

    def point(self, along: float, across: float = 0.5) -> Point:
        x, y = (row[0] * across + row[1] * along + row[2] for row in self.to_image.tolist())
        return x, y

    def corners(self) -> list[Point]:
        return [self.point(along, across) for along, across in ((0, 0), (0, 1), (1, 1), (1, 0))]

    def part(self, along: tuple[float, float], across: tuple[float, float]) -> "Axis":
        """The rectangle between two places along and two across, which may lie outside this one."""
        extents = across[1] - across[0], along[1] - along[0]
        return Axis(np.column_stack([self.to_image[:, :2] * extents, self.point(along[0], across[0])]))

    def cells_to_window(self, shape: PatchShape, window: tuple[slice, slice]) -> NDArray[np.float64]:
        """The affine map from a patch's cells to the pixels of a window of the image."""
        steps = self.to_image[:, :2] / shape[::-1]
        origin = self.to_image[:, 2] + steps.sum(axis=1) / 2 - (window[1].start, window[0].start)
        return np.column_stack([steps, origin])

    def resample(self, pixels: FloatArray, window: tuple[slice, slice], shape: PatchShape) -> FloatArray:
        """Average a window's pixels into a patch's cells, so that sheds finer than a cell do not alias."""
        fine = math.ceil(self.length_px / shape[0]) * shape[0], math.ceil(self.width_px / shape[1]) * shape[1]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        upright = cv2.warpAffine(pixels, self.cells_to_window(fine, window), fine[::-1], flags=flags)
        return np.asarray(cv2.resize(upright, shape[::-1], interpolation=cv2.INTER_AREA), dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Patch:
    """A column's temperatures with the background removed. Rows run along its axis."""

    celsius: FloatArray
    """Meaningless outside `mask`."""
    mask: Mask
    flanks_c: FloatArray
    """What lies to the left of each row, then what lies to its right. A wire or girder that crosses shows here too."""
    axis: Axis
    region: Region

    @cached_property
    def level_c(self) -> float:
        return middle_value(self.celsius[self.mask])

    def paste(self, cells: FloatArray) -> FloatArray:
        """Carry values from the patch's cells back to the pixels of `region.window`, with 0 outside the column."""
        to_window = self.axis.cells_to_window(self.mask.shape, self.region.window)
        pixels = cv2.warpAffine(cells, to_window, self.region.mask.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(pixels * self.region.mask, dtype=np.float32)


def middle_value(values: FloatArray) -> float:
    """The upper median, which takes a fraction of the time of `np.median` on small arrays."""
    return float(np.partition(values, values.size // 2)[values.size // 2])


def cut_patch(celsius: FloatArray, outline: Sequence[Point] | FloatArray, shape: PatchShape) -> Patch | None:
    """The patch of an outlined column, or None if next to none of it was measured."""
    region = Region.inside(outline, celsius.shape)
    pixels_c = celsius[region.window]
    measured = region.core & np.isfinite(pixels_c)
    if not measured.any():
        return None
    level_c = middle_value(pixels_c[measured])
    pixels_k = np.where(measured, np.maximum(pixels_c - level_c, -_COLDEST_K), 0)
    axis = Axis.of(outline)
    cover = axis.resample(measured.astype(np.float32), region.window, shape)
    mask = cover >= _SMALLEST_COVER
    if not mask.any():
        return None
    cells_k = axis.resample(pixels_k, region.window, shape) / np.maximum(cover, _SMALLEST_COVER)
    flanks_c = _cut_flanks(celsius, axis, shape, level_c - _COLDEST_K)
    return Patch(np.asarray(cells_k + level_c, dtype=np.float32), mask, flanks_c, axis, region)


def _cut_flanks(celsius: FloatArray, axis: Axis, shape: PatchShape, sky_c: float) -> FloatArray:
    """Half a width on either side. What is unmeasured or beyond the image counts as sky."""
    wide = axis.part((0, 1), (-0.5, 1.5))
    window = window_of(wide.corners(), celsius.shape)
    cells_k = wide.resample(np.fmax(celsius[window] - sky_c, 0), window, (shape[0], 2 * shape[1]))
    return np.hstack([cells_k[:, : shape[1] // 2], cells_k[:, -shape[1] // 2 :]]) + sky_c


def encode(celsius: FloatArray, mask: Mask, flanks_c: FloatArray, level_c: float) -> FloatArray:
    """The network's input, (3, along, across): the column, its mask and its flanks, on one scale in every image."""
    column, flanks = (np.arcsinh((cells_c - level_c) / LINEAR_RANGE_K) for cells_c in (celsius, flanks_c))
    return np.array([column * mask, mask, flanks], dtype=np.float32)


def decode(encoded: FloatArray, level_c: float) -> FloatArray:
    """Temperatures from the first channel of `encode`, or from the network's reconstruction of it."""
    return np.asarray(np.sinh(encoded) * LINEAR_RANGE_K + level_c, dtype=np.float32)
