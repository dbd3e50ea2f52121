"""Reading a column's insulation with what the heating network saw on it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thermovolt.heating.columns.column import Column
from thermovolt.heating.columns.fault_maps import NO_EVIDENCE, FaultMap, Sighting
from thermovolt.heating.columns.patches import middle_value
from thermovolt.heating.model import squashed
from thermovolt.heating.scene import Pixel
from thermovolt.heating.shapes import Unit
from thermovolt.records.base import FloatArray
from thermovolt.records.measurement import Pattern

PLAIN_UNEVENNESS_K = 0.5
"""What is taken for a unit that has no profile."""
_OIL_FILLED = frozenset({"bushing", "current_transformer", "voltage_transformer"})
_WHOLE_UNIT_SHARE = 0.6
_SPOT_WIDTH_SHARE = 0.75
_SKIRT = 0.05
"""Of the length: how far beyond a fault's edge its heat still shows."""
_QUIET_K = 0.2
"""Sun and wind leave a column more scattered than this, and then they make bands too."""
_RESOLVED_PX = 60
"""A shorter column is smooth only because it is blurred, and its flanges pass for bands. Twice this is ample."""
_LEAST_SCATTER_K = 0.05
_OIL_STEP_SHARE = 0.75
"""Of the difference, which must fall away within a skirt either side of the oil's surface."""


def conditions_of(unit: Unit, unevenness_k: float) -> dict[str, float]:
    """What makes a fault harder or easier to see on a unit."""
    return {"unevenness": math.log(unevenness_k + 0.1), "length": math.log(min(unit.axis.length_px, 200))}


@dataclass(frozen=True, eq=False)
class Insulation:
    column: Column
    fault_map: FaultMap

    @cached_property
    def warm(self) -> Sighting:
        return self.fault_map.sighting(warm=True)

    @cached_property
    def cold(self) -> Sighting:
        return self.fault_map.sighting(warm=False)

    @cached_property
    def conditions(self) -> dict[str, float]:
        return conditions_of(self.column.unit, self.column.unevenness_k)

    @cached_property
    def _rows_k(self) -> FloatArray:
        """The insulation's profile from its level, with the sheds evened out and the fittings bridged."""
        patch = self.column.patch
        rows = np.flatnonzero(patch.has_insulation & np.isfinite(patch.rows_c))
        if not rows.size:
            return np.zeros(len(patch.mask), np.float32)
        bridged_k = np.interp(np.arange(-2, len(patch.mask) + 2), rows, patch.rows_k[rows])
        return np.convolve(bridged_k, np.full(5, 0.2), "valid").astype(np.float32)

    @cached_property
    def _scatter_k(self) -> float:
        """How much most of the insulation varies, across and along, which a band does not change."""
        along_k = middle_value(np.abs(self._rows_k[self.column.patch.has_insulation]))
        return math.hypot(self.column.unevenness_k, along_k, _LEAST_SCATTER_K)

    @cached_property
    def warmest(self) -> Pixel | None:
        """The warmest pixel of the network's warm sighting."""
        return self._warmest_between(*self.warm.extent) if self.warm.evidence > NO_EVIDENCE else None

    def coldest(self) -> Pixel | None:
        """The warmest pixel of the cold sighting's middle, since the very coldest are sky between the sheds."""
        middle, one_pixel = self.cold.along, 1 / self.column.patch.axis.length_px
        is_seen = self.cold.evidence > NO_EVIDENCE
        return self._warmest_between(middle - one_pixel, middle + one_pixel) if is_seen else None

    def _warmest_between(self, start: float, end: float) -> Pixel | None:
        _, celsius, along = self.column.pixels
        inside = np.flatnonzero((start <= along) & (along <= end))
        return self.column.pixel(inside[celsius[inside].argmax()]) if inside.size else None

    @cached_property
    def level(self) -> Pixel:
        """A pixel that reads what the unit as a whole does, which a sunlit side or a spot does not move."""
        patch, (_, celsius, along) = self.column.patch, self.column.pixels
        rows = np.flatnonzero(patch.has_insulation)
        warm = rows[patch.rows_k[rows].argsort()[len(rows) * 3 // 4]]
        misfit = np.abs(celsius - (patch.level_c + patch.rows_k[warm])) + 0.1 * np.abs(along - warm / len(patch.mask))
        return self.column.pixel(misfit.argmin())

    @cached_property
    def _slice_places(self) -> dict[Pixel, float]:
        return {top: self._along(top) for top in self.column.slice_tops}

    def healthy(self, pixel: Pixel, *, warm: bool) -> Pixel:
        """The usual slice among those that are clear of a point and of the sighting that holds it."""
        sighting, place = self._holding(pixel, warm=warm), self._along(pixel)
        start, end = sighting.extent if sighting else (place, place)
        clear = [top for top, along in self._slice_places.items() if not start - _SKIRT <= along <= end + _SKIRT]
        tops, share = (clear, 0.5) if len(clear) > 1 else (self.column.slice_tops, 0.1 if warm else 0.9)
        return tops[round(share * (len(tops) - 1))]

    def signs(self, pixel: Pixel, healthy: Pixel, *, warm: bool) -> dict[str, float]:
        sighting, unit, place = self._holding(pixel, warm=warm), self.column.unit, self._along(pixel)
        x, y = healthy
        size_k = float(self.column.image_c[pixel[1], pixel[0]] - self.column.image_c[y, x]) * (1 if warm else -1)
        evidence = sighting.evidence if sighting else NO_EVIDENCE
        inside = max(min(place - start, end - place) for start, end in unit.insulation)
        height, width = self.column.image_c.shape
        to_edge_px = min(*pixel, width - 1 - pixel[0], height - 1 - pixel[1])
        rows_k = (self._rows_k if warm else -self._rows_k).tolist()
        row = min(max(int(place * len(rows_k)), 0), len(rows_k) - 1)
        # Sun, and heat from a fitting or a tank, fall away to one side only.
        band_k = rows_k[row] - max(min(rows_k[: row + 1]), min(rows_k[row:]))
        return self.conditions | {
            "network": min(evidence, -NO_EVIDENCE),
            "network_sure": min(max(evidence, 0), -NO_EVIDENCE),
            "network_mass": math.sqrt(sighting.mass) if sighting else 0.0,
            "size_in_unevenness": squashed(size_k / (self.column.unevenness_k + 0.2)),
            "across_its_width": squashed(rows_k[row]),
            "falls_to_both_sides": squashed(band_k),
            "band_on_quiet_sheds": self._out_of_the_quiet(band_k),
            "clear_of_fittings": min(inside, 0.15),
            "fittings_unknown": float(unit.equipment.insulation is None) * self.conditions["length"],
            "cut_by_the_edge": math.exp(-to_edge_px / unit.axis.width_px),
            "sure_outline": unit.sureness,
        }

    def _out_of_the_quiet(self, band_k: float) -> float:
        """How far a band stands out of the column's own scatter, counted only on a quiet, well resolved column."""
        in_scatters = min(max(band_k / self._scatter_k - 2, 0), 4)
        resolved = min(max(self.column.unit.axis.length_px / _RESOLVED_PX - 1, 0), 1)
        return in_scatters * resolved / (1 + (self._scatter_k / _QUIET_K) ** 4)

    def pattern(self, pixel: Pixel) -> Pattern:
        sighting = self._holding(pixel, warm=True)
        if sighting is None or sighting.width_share < _SPOT_WIDTH_SHARE:
            return "local_spot"
        first, last = min(self.column.unit.insulation)[0], max(self.column.unit.insulation)[1]
        top, bottom = sighting.extent
        if self.column.unit.kinds & _OIL_FILLED and bottom >= last - _SKIRT and self._is_step(top):
            return "oil_level"
        return "whole_unit" if bottom - top >= _WHOLE_UNIT_SHARE * (last - first) else "local_band"

    def _is_step(self, along: float) -> bool:
        """Oil carries heat up as far as it reaches, so the column is warm from its foot to a sharp step."""
        rows_c = np.where(self.column.patch.has_insulation, self.column.patch.rows_c, np.nan)
        above, below = (round((along + side * _SKIRT) * len(rows_c)) for side in (-1, 1))
        if above < 1 or below >= len(rows_c) or np.isnan(rows_c[[above, below]]).any():
            return False
        whole_k = np.nanmedian(rows_c[below:]) - np.nanmedian(rows_c[: above + 1])
        return bool(rows_c[below] - rows_c[above] >= _OIL_STEP_SHARE * whole_k > 0)

    def _holding(self, pixel: Pixel, *, warm: bool) -> Sighting | None:
        sighting = self.warm if warm else self.cold
        start, end = sighting.extent
        return sighting if start - _SKIRT <= self._along(pixel) <= end + _SKIRT else None

    def _along(self, pixel: Pixel) -> float:
        return self.column.patch.axis.place(pixel)
