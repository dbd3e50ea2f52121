"""From what the network and the twins show on a column to at most one suspect, with its reference."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thermovolt.heating.columns.column import Column, Reading
from thermovolt.heating.columns.fault_maps import FaultMap
from thermovolt.heating.columns.like_units import Comparison
from thermovolt.heating.columns.patterns import SMALLEST_FAULT_K, Sighting, name_pattern, score_of
from thermovolt.heating.columns.profiles import ALONG, INSULATION, step_at, steps_within
from thermovolt.records.measurement import Reference, Suspect

_LEAST_EVIDENCE = -1.2
"""Log odds below which the network has seen nothing, however favourable the circumstances."""
_SUPPORTING_EVIDENCE = 0.0
_SHARED_PATTERN_SHARE = 0.5
_TWIN_AGREEMENT_SHARE = 0.25
_CLEARANCE_SHARE = 0.08
"""Of the length: the skirts of a fault, which are no place for a reference."""


@dataclass(frozen=True)
class _Circumstance:
    """Something that the network cannot see in its patch, or that makes a fault matter more."""

    log_odds_per_doubling: float
    usual: float
    limits: tuple[float, float]

    def log_odds(self, value: float) -> float:
        return self.log_odds_per_doubling * math.log2(min(max(value, self.limits[0]), self.limits[1]) / self.usual)


# Rounded from a logistic regression on segmented training frames with simulated faults.
_LENGTH_PX = _Circumstance(0.7, 64, (28, 200))
_DIFFERENCE_K = _Circumstance(0.4, 2, (0.5, 4))
_UNEVENNESS_K = _Circumstance(-0.2, 0.3, (0.1, 3))


@dataclass(frozen=True)
class _Measured:
    """A sighting with its readings."""

    sighting: Sighting
    point: Reading
    healthy: Reading
    healthy_unit: Column

    @property
    def size_k(self) -> float:
        """The difference, negative if the readings contradict the sighting."""
        return (self.point.celsius - self.healthy.celsius) * (1 if self.sighting.is_warm else -1)


@dataclass(frozen=True, eq=False)
class Case:
    """A column with all that bears on it."""

    column: Column
    twins: Sequence[Column]
    comparison: Comparison | None
    fault_map: FaultMap
    hot_spots: Sequence[Suspect]

    def suspect(self, threshold: float) -> Suspect | None:
        """What the twins or the network show, if either is enough to report."""
        by_network = self._by_network if self.evidence >= threshold else None
        by_twins = self._by_twins
        margin = max(self.evidence - threshold if by_network else 0, by_twins.sighting.evidence if by_twins else 0)
        # The twins alone see that a whole unit is warm; the network places a local fault better.
        measured = by_twins if by_twins and by_twins.sighting.covers_unit else by_network or by_twins
        return self._recorded(measured, margin) if measured else None

    def _is_bare_metal(self, sighting: Sighting) -> bool:
        """A breaker pole has no discs to puncture, but a housing half-way up that mirrors the cold sky."""
        return not sighting.is_warm and self.column.equipment.kind == "breaker"

    @property
    def evidence(self) -> float:
        """The network's log odds of a fault, weighed by the circumstances; minus infinity if it has none to show."""
        if self._by_network is None:
            return -math.inf
        return (
            self._by_network.sighting.evidence
            + _LENGTH_PX.log_odds(self.column.patch.axis.length_px)
            + _DIFFERENCE_K.log_odds(self._by_network.size_k)
            + _UNEVENNESS_K.log_odds(self.column.profile.unevenness_k)
        )

    @cached_property
    def _by_network(self) -> _Measured | None:
        sighting = self.fault_map.sighting(_LEAST_EVIDENCE)
        if sighting is None or sighting.is_sunlit_side or self.column.is_conducted(sighting, self.hot_spots):
            return None
        if self._is_bare_metal(sighting) or self._twins_share(sighting):
            return None
        on_itself = self._measure(sighting, self._on_same_unit(sighting))
        on_twin = self._measure(sighting, self._on_twin(sighting))
        # A twin is the better reference, unless a shiny fitting or another load sets it apart.
        if on_itself and on_twin and abs(on_twin.size_k / on_itself.size_k - 1) <= _TWIN_AGREEMENT_SHARE:
            return on_twin
        return on_itself

    @cached_property
    def _by_twins(self) -> _Measured | None:
        if self.comparison is None or (sighting := self.comparison.sighting()) is None or sighting.evidence < 0:
            return None
        # A wire in front or a slipped outline also makes a difference, and the network knows those.
        is_supported = self.fault_map.evidence_at(sighting.along) >= _SUPPORTING_EVIDENCE
        if not (is_supported or self.comparison.suffices_for(sighting)):
            return None
        if self.column.is_conducted(sighting, self.hot_spots):
            return None
        return self._measure(sighting, self._on_twin(sighting))

    def _twins_share(self, sighting: Sighting) -> bool:
        """What most like units show at the same place is how they are built."""
        if self.comparison is None or sighting.is_one_sided:
            return False
        step = step_at(sighting.along)
        gaps_k = self.comparison.own_c[step] - self.comparison.twins_c[:, step]
        gaps_k -= [self.comparison.offset_k(index, sighting.extent) for index in range(len(self.twins))]
        gaps_k = gaps_k[np.isfinite(gaps_k)] * np.sign(sighting.difference_k)
        return bool(gaps_k.size and np.median(gaps_k) < _SHARED_PATTERN_SHARE * abs(sighting.difference_k))

    def _on_twin(self, sighting: Sighting) -> tuple[Column, float, float] | None:
        if self.comparison is None or (index := self.comparison.closest_twin(sighting.along)) is None:
            return None
        along, across = (self.comparison.along_twin(index, place) for place in (sighting.along, sighting.across))
        return self.twins[index], along, across

    def _on_same_unit(self, sighting: Sighting) -> tuple[Column, float, float] | None:
        """The place clear of the fault that is as warm as the network expects the faulty place to be."""
        clear = INSULATION & ~steps_within(sighting.extent, _CLEARANCE_SHARE)
        expected_c = self.fault_map.expected_c(sighting.along)
        misfit_k = np.where(clear if clear.any() else INSULATION, np.abs(self.column.profile_c - expected_c), np.nan)
        if np.isnan(misfit_k).all():
            return None
        return self.column, float(ALONG[np.nanargmin(misfit_k)]), sighting.across

    def _measure(self, sighting: Sighting, healthy_place: tuple[Column, float, float] | None) -> _Measured | None:
        if healthy_place is None:
            return None
        unit, along, across = healthy_place
        point = self.column.read(sighting.along, sighting.across, sighting.is_warm)
        healthy = unit.read(along, across, sighting.is_warm)
        measured = _Measured(sighting, point, healthy, unit) if point and healthy else None
        return measured if measured and measured.size_k >= SMALLEST_FAULT_K else None

    def _recorded(self, measured: _Measured, margin: float) -> Suspect:
        point, healthy, is_own = measured.point, measured.healthy, measured.healthy_unit is self.column
        return Suspect(
            equipment=self.column.equipment.id,
            heating="voltage",
            part="insulation",
            pattern=name_pattern(measured.sighting, self.column.equipment.kind, self.column.profile_c),
            x=point.x,
            y=point.y,
            max_c=point.celsius,
            reference=Reference(
                celsius=healthy.celsius,
                x=healthy.x,
                y=healthy.y,
                basis="same_unit" if is_own else "twin",
                why="a healthy part of the same unit" if is_own else "the same place on a like unit",
                equipment=measured.healthy_unit.equipment.id,
            ),
            score=score_of(margin),
            uncertainty_k=max(point.uncertainty_k, healthy.uncertainty_k),
            clipped=point.clipped,
            twins=tuple(twin.equipment.id for twin in self.twins),
        )
