"""From what the network and the twins show on a column to at most one suspect, with its reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thermovolt.heating.columns.column import Column, Reading
from thermovolt.heating.columns.fault_maps import FaultMap
from thermovolt.heating.columns.like_units import Comparison
from thermovolt.heating.columns.patterns import SMALLEST_FAULT_K, Sighting, name_pattern
from thermovolt.heating.columns.profiles import ALONG, CAP_SHARE, INSULATION, step_at, temperatures
from thermovolt.records.measurement import Reference, Suspect

_FITTING_REACH = (0.15, 0.5)
"""Half the box at a column's end that holds whatever it is fixed to, as shares of its length and width."""
_NEAR_END_SHARE = 2 * CAP_SHARE
_SHARED_PATTERN_SHARE = 0.5
_TWIN_OFFSET_SHARE = 0.25
_CLEARANCE_SHARE = 0.08
"""Of the length: the skirts of a fault, which are no place for a reference."""


@dataclass(frozen=True, eq=False)
class Case:
    """A column with all that bears on it."""

    column: Column
    fault_map: FaultMap
    twins: Sequence[Column]
    hot_spots: Sequence[Suspect]

    @cached_property
    def comparison(self) -> Comparison | None:
        return Comparison(self.column.profile, [twin.profile for twin in self.twins]) if self.twins else None

    def suspect(self, threshold: float) -> Suspect | None:
        """The stronger of the network's and the twins' sightings that is not explained otherwise."""
        by_network = self.fault_map.sighting(threshold)
        by_twins = self.comparison.sighting() if self.comparison else None
        suspects = []
        if by_network and by_network.margin >= 0 and not self.is_explained(by_network):
            suspects.append(self._measured(by_network, against_twin=self._twin_agrees(by_network)))
        if by_twins and by_twins.margin >= 0 and not self._is_conducted(by_twins):
            suspects.append(self._measured(by_twins, against_twin=True))
        return max(filter(None, suspects), key=lambda suspect: suspect.score, default=None)

    def is_explained(self, sighting: Sighting) -> bool:
        """Whether a sighting of the network is a sunlit side, conducted heat, or just how such units are built."""
        is_sunlit = sighting.is_one_sided and sighting.covers_unit
        return is_sunlit or self._is_conducted(sighting) or self._twins_share(sighting)

    def _is_conducted(self, sighting: Sighting) -> bool:
        """Heat flows from warm to cool: it came from outside if the column's end leads to something warmer."""
        profile_c = temperatures(self.column.profile)
        fault_c = np.fmax.reduce(
            profile_c[INSULATION & (sighting.extent[0] < ALONG) & (sighting.extent[1] > ALONG)], initial=-np.inf
        )
        for end, gap in ((0, sighting.extent[0]), (1, 1 - sighting.extent[1])):
            if sighting.is_warm and gap <= _NEAR_END_SHARE and abs(sighting.along - end) < 0.5:
                fitting = self.column.box(end, 0.5, _FITTING_REACH)
                rows, columns = fitting.window
                if any(
                    rows.start <= spot.y < rows.stop and columns.start <= spot.x < columns.stop
                    for spot in self.hot_spots
                ):
                    return True
                pixels_c = self.column.celsius[fitting.window][fitting.mask]
                if np.mean(pixels_c > fault_c + sighting.difference_k / 2) > 0.1:
                    return True
        return False

    def _twins_share(self, sighting: Sighting) -> bool:
        if self.comparison is None or sighting.is_one_sided:
            return False
        step = step_at(sighting.along)
        gaps_k = self.comparison.own_c[step] - self.comparison.twins_c[:, step]
        gaps_k -= [self.comparison.offset_k(index, sighting.extent) for index in range(len(self.twins))]
        shares = gaps_k[np.isfinite(gaps_k)] / sighting.difference_k
        return bool(shares.size and np.median(shares) < _SHARED_PATTERN_SHARE)

    def _twin_agrees(self, sighting: Sighting) -> bool:
        """A twin makes a fair reference if the two are equally warm away from the fault."""
        index = self.comparison.closest_twin(sighting.along) if self.comparison else None
        if self.comparison is None or index is None:
            return False
        return abs(self.comparison.offset_k(index, sighting.extent)) <= _TWIN_OFFSET_SHARE * abs(sighting.difference_k)

    def _measured(self, sighting: Sighting, against_twin: bool) -> Suspect | None:
        point = self.column.read(sighting.along, sighting.across, sighting.is_warm)
        found = (self._on_twin(sighting) if against_twin else None) or self._on_same_unit(sighting)
        if point is None or found is None:
            return None
        healthy, reference = found
        if (point.celsius - healthy.celsius) * np.sign(sighting.difference_k) < SMALLEST_FAULT_K:
            return None
        return Suspect(
            equipment=self.column.equipment.id,
            heating="voltage",
            part="insulation",
            pattern=name_pattern(sighting, self.column.equipment.kind, temperatures(self.column.profile)),
            x=point.x,
            y=point.y,
            max_c=point.celsius,
            reference=reference,
            score=sighting.score,
            uncertainty_k=max(point.uncertainty_k, healthy.uncertainty_k),
            clipped=point.clipped,
            twins=tuple(twin.equipment.id for twin in self.twins),
        )

    def _on_twin(self, sighting: Sighting) -> tuple[Reading, Reference] | None:
        if self.comparison is None or (index := self.comparison.closest_twin(sighting.along)) is None:
            return None
        along, across = (self.comparison.along_twin(index, place) for place in (sighting.along, sighting.across))
        return self._reference(self.twins[index], along, across, sighting)

    def _on_same_unit(self, sighting: Sighting) -> tuple[Reading, Reference] | None:
        """The place clear of the fault that is as warm as the network expects the faulty place to be."""
        patch, (top, bottom) = self.column.patch, sighting.extent
        row = int(sighting.along * len(patch.mask))
        expected_c = (
            np.median(self.fault_map.healthy_c[row][patch.mask[row]]) if patch.mask[row].any() else patch.level_c
        )
        clear = INSULATION & ((top - _CLEARANCE_SHARE > ALONG) | (bottom + _CLEARANCE_SHARE < ALONG))
        if not clear.any():
            clear = INSULATION
        misfit_k = np.where(clear, np.abs(temperatures(self.column.profile) - expected_c), np.nan)
        if np.isnan(misfit_k).all():
            return None
        return self._reference(self.column, float(ALONG[np.nanargmin(misfit_k)]), sighting.across, sighting)

    def _reference(
        self, column: Column, along: float, across: float, sighting: Sighting
    ) -> tuple[Reading, Reference] | None:
        reading = column.read(along, across, sighting.is_warm)
        if reading is None:
            return None
        is_own = column is self.column
        return reading, Reference(
            celsius=reading.celsius,
            x=reading.x,
            y=reading.y,
            basis="same_unit" if is_own else "twin",
            why="a healthy part of the same unit" if is_own else "the same place on a like unit",
            equipment=column.equipment.id,
        )
