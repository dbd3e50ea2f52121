"""One column of an image, and readings taken on it as a thermographer takes them: the extreme of a small box."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thermovolt.equipment.regions import Region
from thermovolt.heating.columns.patches import Patch, middle_value
from thermovolt.heating.columns.profiles import profile_of
from thermovolt.records.base import FloatArray
from thermovolt.records.equipment import Equipment, Profile
from thermovolt.records.thermogram import Thermogram

_BOX_CORNERS = np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)])
_BOX_REACH = (0.05, 0.2)
"""Half a reading's box, as shares of the column's length and width."""


@dataclass(frozen=True)
class Reading:
    x: int
    y: int
    celsius: float
    uncertainty_k: float
    clipped: bool


@dataclass(frozen=True, eq=False)
class Column:
    equipment: Equipment
    patch: Patch
    thermogram: Thermogram
    celsius: FloatArray

    @cached_property
    def profile(self) -> Profile:
        return profile_of(
            self.patch, middle_value(self._uncertainty_k[self.patch.region.window][self.patch.region.core])
        )

    @property
    def clipped_share(self) -> float:
        clipping, region = self.thermogram.clipping, self.patch.region
        return 0.0 if clipping is None else float(np.mean(clipping[region.window][region.core] != 0))

    def read(self, along: float, across: float, warmest: bool) -> Reading | None:
        """The warmest or coldest pixel of the column in a small box, or None if none was measured there."""
        own, box = self.patch.region, self.box(along, across, _BOX_REACH)
        inside = np.zeros(self.celsius.shape, np.bool_)
        inside[own.window] = own.core
        pixels_c = np.where(inside[box.window] & box.mask, self.celsius[box.window], np.nan)
        if np.isnan(pixels_c).all():
            return None
        row, column = divmod(int(np.nanargmax(pixels_c if warmest else -pixels_c)), pixels_c.shape[1])
        y, x = row + box.window[0].start, column + box.window[1].start
        clipped = self.thermogram.clipping is not None and self.thermogram.clipping[y, x] != 0
        uncertainty_k = float(self._uncertainty_k[y, x])
        return Reading(x, y, round(float(self.celsius[y, x]), 2), round(uncertainty_k, 2), bool(clipped))

    def box(self, along: float, across: float, reach: tuple[float, float]) -> Region:
        """The image's pixels within `reach` (along, across) of a place, which may lie beyond the column's ends."""
        corners = [self.patch.axis.point(*corner) for corner in _BOX_CORNERS * reach + (along, across)]
        return Region.inside(corners, self.celsius.shape)

    @cached_property
    def _uncertainty_k(self) -> FloatArray:
        return np.broadcast_to(np.asarray(self.thermogram.uncertainty_k, np.float32), self.celsius.shape)
