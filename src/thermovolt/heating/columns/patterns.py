"""Naming the pattern of a fault from where on its column it lies."""

import math
from dataclasses import dataclass

import numpy as np

from thermovolt.heating.columns.profiles import CAP_SHARE, STEPS, step_at
from thermovolt.records.base import FloatArray
from thermovolt.records.measurement import Pattern

SMALLEST_FAULT_K = 0.4
"""A little under the half kelvin at which an arrester is suspect. Grading applies each kind's own limit."""

_SCORE_SPAN = 8.0
_OIL_FILLED = frozenset({"bushing", "current_transformer", "voltage_transformer"})
_WHOLE_UNIT_SHARE = 0.55
_SPOT_WIDTH_SHARE = 0.75
_OIL_SURFACE_STEPS = 2
_OIL_STEP_SHARE = 0.75
"""Of the difference, which must fall away within `_OIL_SURFACE_STEPS` either side of the surface."""


@dataclass(frozen=True)
class Sighting:
    """Where a column departs from health. Places are shares of its length, from the upper end, and of its width."""

    difference_k: float
    """Negative for a cold fault."""
    along: float
    extent: tuple[float, float]
    evidence: float
    """In log odds."""
    across: float = 0.5
    width_share: float = 1.0

    @property
    def is_warm(self) -> bool:
        return self.difference_k > 0

    @property
    def length_share(self) -> float:
        return self.extent[1] - self.extent[0]

    @property
    def is_one_sided(self) -> bool:
        return self.width_share < _SPOT_WIDTH_SHARE

    @property
    def covers_unit(self) -> bool:
        return self.length_share >= _WHOLE_UNIT_SHARE

    @property
    def is_sunlit_side(self) -> bool:
        return self.is_one_sided and self.covers_unit


def score_of(margin: float) -> float:
    """A suspect's score, from how far its evidence lies above what is just enough to report."""
    return round((1 + math.tanh(margin / _SCORE_SPAN)) / 2, 4)


def name_pattern(sighting: Sighting, kind: str, profile_c: FloatArray) -> Pattern:
    if kind in _OIL_FILLED and _is_oil_surface(sighting, profile_c):
        return "oil_level"
    if not sighting.is_warm:
        return "cold_disc"
    if sighting.is_one_sided:
        return "local_spot"
    return "whole_unit" if sighting.covers_unit else "local_band"


def _is_oil_surface(sighting: Sighting, profile_c: FloatArray) -> bool:
    """Oil carries heat up as far as it reaches, so the column is warm from its foot to a sharp step."""
    top, bottom = sighting.extent
    to_its_end, surface = (1 - bottom, top) if sighting.is_warm else (top, bottom)
    step = step_at(surface)
    if to_its_end > CAP_SHARE or not _OIL_SURFACE_STEPS < step < STEPS - _OIL_SURFACE_STEPS:
        return False
    fall_k = profile_c[step + _OIL_SURFACE_STEPS] - profile_c[step - _OIL_SURFACE_STEPS - 1]
    return bool(np.isfinite(fall_k) and fall_k >= _OIL_STEP_SHARE * abs(sighting.difference_k))
