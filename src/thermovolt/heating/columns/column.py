"""An image's insulating columns, each cut out as a patch, with its profile and the pixels of its insulation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from thermovolt.heating.columns.patches import Patch, PatchShape, cut_patch, middle_value, pattern_of_twins
from thermovolt.heating.scene import Pixel
from thermovolt.heating.shapes import Unit, within
from thermovolt.records.base import FloatArray
from thermovolt.records.equipment import Profile

_PROFILE_STEPS = 32
_SLICES = 12
_SHORTEST_PX, _THINNEST_PX = 14, 4


class Pixels(NamedTuple):
    indices: NDArray[np.intp]
    """Flat, into the window of the column's region."""
    celsius: FloatArray
    along: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Column:
    unit: Unit
    patch: Patch
    image_c: FloatArray

    @cached_property
    def unevenness_k(self) -> float:
        """How much the insulation varies across its width, from sheds, sun, noise and background."""
        offsets_k = np.abs(self.patch.celsius - self.patch.rows_c[:, None])[self.patch.mask]
        return middle_value(np.fmax(offsets_k, 0))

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
    def pixels(self) -> Pixels:
        """The measured ones well inside the insulation."""
        region = self.patch.region
        window_c = self.image_c[region.window]
        indices = np.flatnonzero(region.core & np.isfinite(window_c))
        ys, xs = (np.arange(side.start, side.stop) for side in region.window)
        along = self.patch.axis.places(xs, ys).take(indices)
        kept = within(self.unit.insulation, along)
        indices = indices[kept]
        return Pixels(indices, window_c.take(indices), along[kept])

    def pixel(self, number: int | np.intp) -> Pixel:
        """x, y of one of `pixels`."""
        return self.patch.region.pixel(self.pixels.indices.item(number))

    @cached_property
    def slice_tops(self) -> list[Pixel]:
        """The warmest pixel of each slice of the insulation, as a thermographer's box reads it; coolest first."""
        _, celsius, along = self.pixels
        offsets = along - along.min()
        slices = (offsets * (_SLICES / (offsets.max() + 1e-6))).astype(np.intp)
        tops_c = np.full(_SLICES, -np.inf, celsius.dtype)
        np.maximum.at(tops_c, slices, celsius)
        on_top = np.flatnonzero(celsius == tops_c.take(slices))
        tops = on_top[np.unique(slices[on_top], return_index=True)[1]]
        return list(map(self.pixel, tops[celsius[tops].argsort(kind="stable")].tolist()))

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
            if patch and (column := Column(unit, patch, celsius)).pixels.indices.size:
                columns.append(column)
    return columns
