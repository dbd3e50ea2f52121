"""From an outline to its pixels and their temperatures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from thermovolt.records.base import FloatArray, Mask, Point
from thermovolt.records.equipment import Equipment
from thermovolt.records.thermogram import Thermogram

_SUBPIXEL_BITS = 4
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True, eq=False)
class Region:
    """Some pixels of an image: `image[region.window][region.mask]`."""

    window: tuple[slice, slice]
    mask: Mask

    @classmethod
    def inside(cls, outline: Sequence[Point] | FloatArray, shape: tuple[int, ...]) -> "Region":
        """The pixels of an image of `shape` that an outline covers or passes through."""
        points = np.asarray(outline, dtype=np.float32)
        last = np.array([shape[1] - 1, shape[0] - 1])
        left, top = np.clip(np.floor(points.min(axis=0)), 0, last).astype(int).tolist()
        right, bottom = np.clip(np.ceil(points.max(axis=0)), 0, last).astype(int).tolist()
        mask = np.zeros((bottom - top + 1, right - left + 1), np.uint8)
        fixed_point = np.round((points - (left, top)) * 2**_SUBPIXEL_BITS).astype(np.int32)
        cv2.fillPoly(mask, [fixed_point], (1,), shift=_SUBPIXEL_BITS)
        return cls((slice(top, bottom + 1), slice(left, right + 1)), mask.view(np.bool_))

    @cached_property
    def core(self) -> Mask:
        """The mask less its edge pixels, which mix equipment with background; all of it if it is too thin."""
        eroded = cv2.erode(self.mask.view(np.uint8), _CROSS, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
        return eroded.astype(np.bool_) if eroded.any() else self.mask


def measure_equipment(
    thermogram: Thermogram, number: int, kind: str, score: float, outline: Sequence[Point] | FloatArray
) -> Equipment:
    """Record an outline with the maximum, minimum and mean of the pixels well inside it."""
    region = Region.inside(outline, thermogram.warmth.shape)
    warmth = thermogram.warmth[region.window]
    rows, columns = np.nonzero(region.core & np.isfinite(warmth))
    points = np.asarray(outline, dtype=np.float64).round(1).tolist()
    equipment = Equipment(id=number, kind=kind, score=round(score, 4), outline=points)
    if not rows.size:
        return equipment
    warmest = warmth[rows, columns].argmax()
    features: dict[str, object] = {
        "hottest": (int(columns[warmest] + region.window[1].start), int(rows[warmest] + region.window[0].start))
    }
    if thermogram.celsius is not None:
        values = thermogram.celsius[region.window][rows, columns]
        values = values[np.isfinite(values)]
        if values.size:
            extremes = {"max_c": values.max(), "min_c": values.min(), "mean_c": values.mean(dtype=np.float64)}
            features |= {name: round(float(value), 2) for name, value in extremes.items()}
    return equipment.model_copy(update=features)
