"""From an outline to its pixels and their temperatures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from thermovolt.records.base import FloatArray, Mask, Point
from thermovolt.records.equipment import Equipment
from thermovolt.records.thermogram import Mark, Thermogram, summarise

_SUBPIXEL_BITS = 4
_ELLIPSE_CORNERS = 32
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def window_of(points: Sequence[Point] | FloatArray, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """The rows and columns of an image that hold some points; at least one of each, however far outside they lie."""
    xs, ys = np.asarray(points, dtype=np.float32).T.tolist()
    return _span(ys, shape[0]), _span(xs, shape[1])


def _span(places: list[float], count: int) -> slice:
    return slice(min(max(math.floor(min(places)), 0), count - 1), min(max(math.ceil(max(places)), 0), count - 1) + 1)


@dataclass(frozen=True, eq=False)
class Region:
    """Some pixels of an image: `image[region.window][region.mask]`."""

    window: tuple[slice, slice]
    mask: Mask

    @classmethod
    def inside(cls, outline: Sequence[Point] | FloatArray, shape: tuple[int, ...]) -> "Region":
        """The pixels of an image of `shape` that an outline covers or passes through."""
        points = np.asarray(outline, dtype=np.float32)
        rows, columns = window = window_of(points, shape)
        mask = np.zeros((rows.stop - rows.start, columns.stop - columns.start), np.uint8)
        fixed_point = np.rint(points * 2**_SUBPIXEL_BITS).astype(np.int32)
        offset = -columns.start << _SUBPIXEL_BITS, -rows.start << _SUBPIXEL_BITS
        cv2.fillPoly(mask, [fixed_point], (1,), shift=_SUBPIXEL_BITS, offset=offset)
        return cls(window, mask.view(np.bool_))

    @classmethod
    def under(cls, mark: Mark, shape: tuple[int, ...]) -> "Region":
        return cls.inside(_outline_of(mark), shape)

    def of(self, image: NDArray[Any]) -> NDArray[Any]:
        """Its pixels' values."""
        return image[self.window][self.mask]

    def pixel(self, index: int) -> tuple[int, int]:
        """x, y in the image of a flat index into the window."""
        row, column = divmod(index, self.mask.shape[1])
        return column + self.window[1].start, row + self.window[0].start

    @cached_property
    def core(self) -> Mask:
        """The mask less its edge pixels, which mix equipment with background; all of it if it is too thin."""
        eroded = cv2.erode(self.mask.view(np.uint8), _CROSS, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
        return eroded.view(np.bool_) if cv2.countNonZero(eroded) else self.mask


def measure_equipment(
    thermogram: Thermogram, number: int, kind: str, score: float, outline: Sequence[Point] | FloatArray, **known: Any
) -> Equipment:
    """Record an outline with the maximum, minimum and mean of the pixels well inside it, and other `known` fields."""
    region = Region.inside(outline, thermogram.warmth.shape)
    warmth = thermogram.warmth[region.window]
    measured = Region(region.window, region.core & np.isfinite(warmth))
    points = np.asarray(outline, dtype=np.float64).round(1).tolist()
    features: dict[str, Any] = {}
    if measured.mask.any():
        features["hottest"] = measured.pixel(int(np.where(measured.mask, warmth, -np.inf).argmax()))
        if thermogram.celsius is not None:
            features |= summarise(measured.of(thermogram.celsius))
    return Equipment(id=number, kind=kind, score=round(score, 4), outline=points, **features, **known)


def _outline_of(mark: Mark) -> FloatArray:
    start, end = np.round(mark.points[0]), np.round(mark.points[-1])
    if mark.shape == "box":
        return np.array([start, (end[0], start[1]), end, (start[0], end[1])], np.float32)
    if mark.shape == "ellipse":
        angles = np.linspace(0, 2 * np.pi, _ELLIPSE_CORNERS, endpoint=False)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        return np.asarray((start + end + circle * (end - start)) / 2, np.float32)
    return np.array([start, end], np.float32)
