"""One column of an image, and readings taken on it as a thermographer takes them: the extreme of a small box."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thermovolt.equipment.regions import Region
from thermovolt.heating.columns.patches import Patch, middle_value
from thermovolt.heating.columns.patterns import Sighting
from thermovolt.heating.columns.profiles import CAP_SHARE, profile_of, steps_within, temperatures
from thermovolt.records.base import FloatArray
from thermovolt.records.equipment import Equipment, Profile
from thermovolt.records.measurement import Suspect
from thermovolt.records.thermogram import Thermogram

_WARM_REACH, _COLD_REACH = (0.05, 0.2), (0.025, 0.2)
"""Half a reading's box, as shares of the column's length and width."""
_COLD_QUANTILE = 0.25
"""The very coldest pixels of a box are sky between the sheds, or shiny metal."""
_FITTING_REACH = (0.15, 0.7)
"""Half the box at a column's end that holds its cap and whatever is fixed to it."""
_WARMER_FITTING_SHARE = 0.05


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
        region = self.patch.region
        return profile_of(self.patch, middle_value(self._uncertainty_k[region.window][region.core]))

    @cached_property
    def profile_c(self) -> FloatArray:
        return temperatures(self.profile)

    @property
    def clipped_share(self) -> float:
        clipping, region = self.thermogram.clipping, self.patch.region
        return 0.0 if clipping is None else float(np.mean(clipping[region.window][region.core] != 0))

    def read(self, along: float, across: float, warmest: bool) -> Reading | None:
        """The column's warmest pixel in a small box, or one of its coldest; None if none was measured there."""
        own = self.patch.region
        corner = own.window[1].start, own.window[0].start
        box = Region.inside(self._box(along, across, _WARM_REACH if warmest else _COLD_REACH) - corner, own.mask.shape)
        pixels_c = np.where(box.mask & own.core[box.window], self.celsius[own.window][box.window], np.nan)
        count = int(np.isfinite(pixels_c).sum())
        if not count:
            return None
        rank = count - 1 if warmest else int(_COLD_QUANTILE * count)
        row, column = divmod(int(np.argpartition(pixels_c.ravel(), rank)[rank]), pixels_c.shape[1])
        x, y = corner[0] + box.window[1].start + column, corner[1] + box.window[0].start + row
        clipped = self.thermogram.clipping is not None and self.thermogram.clipping[y, x] != 0
        uncertainty_k = float(self._uncertainty_k[y, x])
        return Reading(x, y, round(float(self.celsius[y, x]), 2), round(uncertainty_k, 2), bool(clipped))

    def is_conducted(self, sighting: Sighting, hot_spots: Sequence[Suspect] = ()) -> bool:
        """Whether warmth came in at an end: it fades from a cap that bears a hot spot or something warmer."""
        end = round(sighting.along)
        if not sighting.is_warm or sighting.covers_unit or abs(sighting.extent[end] - end) > CAP_SHARE:
            return False
        fitting = Region.inside(self._box(end, 0.5, _FITTING_REACH), self.celsius.shape)
        rows, columns = fitting.window
        if any(rows.start <= spot.y < rows.stop and columns.start <= spot.x < columns.stop for spot in hot_spots):
            return True
        fault_c = np.fmax.reduce(self.profile_c[steps_within(sighting.extent)], initial=-np.inf)
        warmer = self.celsius[fitting.window][fitting.mask] > fault_c + sighting.difference_k / 4
        return bool(warmer.sum() > _WARMER_FITTING_SHARE * warmer.size)

    def _box(self, along: float, across: float, reach: tuple[float, float]) -> FloatArray:
        box = self.patch.axis.part((along - reach[0], along + reach[0]), (across - reach[1], across + reach[1]))
        return np.array(box.corners(), np.float32)

    @cached_property
    def _uncertainty_k(self) -> FloatArray:
        return np.broadcast_to(np.asarray(self.thermogram.uncertainty_k, np.float32), self.celsius.shape)
