"""An image's insulating columns, each cut out as a patch, with its profile and the pixels of its insulation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from thermovolt.heating.columns.patches import Patch, PatchShape, cut_patch, middle_value, pattern_of_twins
from thermovolt.heating.shapes import Unit, within
from thermovolt.records.base import FloatArray
from thermovolt.records.equipment import Profile

_PROFILE_STEPS = 32
_SLICES = 12
_SHORTEST_PX, _THINNEST_PX = 14, 4


@dataclass(frozen=True, eq=False)
class Column:
    unit: Unit
    patch: Patch
    image_c: FloatArray

    @cached_property
    def unevenness_k(self) -> float:
        """How much the insulation varies across its width, from sheds, sun, noise and background."""
        offsets_k = np.abs(self.patch.celsius - self.patch.rows_c[:, None])[self.patch.mask]
        return middle_value(np.nan_to_num(offsets_k))

    def profile(self, uncertainty_k: float) -> Profile:
        steps_c = self.patch.rows_c.reshape(_PROFILE_STEPS, -1).mean(axis=1).tolist()
        (start_x, start_y), (end_x, end_y) = self.patch.axis.point(0), self.patch.axis.point(1)
        return Profile(
            start=(round(start_x, 1), round(start_y, 1)),
            end=(round(end_x, 1), round(end_y, 1)),
            celsius=tuple(None if math.isnan(value) else round(value, 2) for value in steps_c),
            unevenness_k=round(self.unevenness_k, 3),
            uncertainty_k=round(uncertainty_k, 3),
        )

    @cached_property
    def pixels(self) -> tuple[NDArray[np.intp], FloatArray, NDArray[np.float64]]:
        """The measured pixels well inside the insulation: each one's x, y, its temperature and its place along."""
        region = self.patch.region
        rows, columns = np.nonzero(region.core & np.isfinite(self.image_c[region.window]))
        points = np.column_stack([columns + region.window[1].start, rows + region.window[0].start])
        along = self.patch.axis.along(points)
        kept = within(self.unit.insulation, along)
        return points[kept], self.image_c[points[kept, 1], points[kept, 0]], along[kept]

    @cached_property
    def slice_tops(self) -> NDArray[np.intp]:
        """The warmest of `pixels` in each of some slices along the insulation, as a thermographer's box reads it."""
        _, celsius, along = self.pixels
        slices = ((along - along.min()) / (np.ptp(along) + 1e-6) * _SLICES).astype(np.int8)
        inside = slices == np.arange(_SLICES + 1, dtype=np.int8)[:, None]
        return np.asarray(np.where(inside, celsius, -np.inf).argmax(axis=1)[inside.any(axis=1)], np.intp)

    def twins_k(self, columns: Sequence["Column"]) -> FloatArray:
        twins = [other.patch for other in columns if other is not self and self.unit.is_like(other.unit)]
        return pattern_of_twins(self.patch, twins)


def cut_columns(celsius: FloatArray, units: Sequence[Unit], shape: PatchShape) -> list[Column]:
    """The columns that show enough measured insulation to be examined."""
    columns = []
    for unit in units:
        is_large = unit.axis.length_px >= _SHORTEST_PX and unit.axis.width_px >= _THINNEST_PX
        if unit.equipment.family == "column" and is_large:
            patch = cut_patch(celsius, unit.points, shape, unit.insulation)
            if patch and (column := Column(unit, patch, celsius)).pixels[1].size:
                columns.append(column)
    return columns
