"""The healthy point that a hot spot is compared with: on a twin, else on the same unit, else beside it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thermovolt.heating.layout import Layout, Placed
from thermovolt.heating.peaks import BELOW_STRUCTURE_K, Peak, heated_by
from thermovolt.heating.scene import Scene
from thermovolt.records.base import Mask
from thermovolt.records.measurement import Ambient, Basis, Reference

_BALANCED_SHARE = 0.35
"""Twins that differ by less than this share of the rise are alike: the lowest δ that DL/T 664 calls a defect."""
_MILD_RISE_K = 6.0
_MATCH_REACH_SHARE = 0.2
"""Of a long twin's length: how far from the matching place its reading may be taken."""
_CONDUCTED_SHARE = 0.25
"""Of the rise. What lies near a hot spot and is warmer than this is taken to be heated by it."""
_UNEVEN_K = 3.0
_FEWEST_CELLS = 12
_NEAREST_CELLS = 300
_NEAREST_PATCHES = 4


def choose_twin(readings: Mapping[Reference, float], hot: float, ambient: float) -> Reference | None:
    """The twin to compare with, or None if none can be trusted to be healthy.

    Of the clearly cooler twins it is the middle one. Three phases that agree are each other's reference, since
    that is what load looks like. Two that agree may both be faulty, unless they are only mildly warm.
    """
    tolerance_k = _tolerance_k(hot, ambient)
    # A twin far below the ambient is mirroring the sky, or is too thin to fill a pixel.
    usable = [twin for twin, reading in readings.items() if ambient - BELOW_STRUCTURE_K <= reading <= hot + tolerance_k]
    usable.sort(key=readings.__getitem__)
    cooler = [twin for twin in usable if is_clearly_cooler(readings[twin], hot, ambient)]
    if not cooler:
        return usable[0] if len(usable) >= (1 if hot - ambient < _MILD_RISE_K else 2) else None
    healthy = [twin for twin in cooler if readings[twin] <= readings[cooler[0]] + tolerance_k / 2]
    return healthy[len(healthy) // 2]


def is_clearly_cooler(reading: float, hot: float, ambient: float) -> bool:
    return reading < hot - _tolerance_k(hot, ambient)


def _tolerance_k(hot: float, ambient: float) -> float:
    return _BALANCED_SHARE * max(hot - ambient, 0)


@dataclass(frozen=True, eq=False)
class Referee:
    """Finds references among the parts of a scene that no hot spot heats."""

    scene: Scene
    layout: Layout
    hot_spots: Sequence[Peak]
    ambient: Ambient | None

    def reference(self, peak: Peak) -> Reference:
        return self._on_twin(peak) or self._on_same_unit(peak) or self._beside(peak)

    def _on_twin(self, peak: Peak) -> Reference | None:
        if peak.host is None or (peak.family == "column" and peak.part == "insulation"):
            return None
        readings = {}
        for twin in self.layout.twins_of(peak.host):
            point = twin.equipment.hottest if twin.is_one_fitting else self._matching_point(peak, peak.host, twin)
            # A twin that the hot spot's own heat reaches is another outline of the same fault.
            if point and not peak.patch.mask[self.scene.cell_of(*point)]:
                reference = self._at(point, "twin", "the same point on a like unit", twin.equipment.id)
                readings[reference] = self.scene.value_at(*point)
        return choose_twin(readings, peak.value, self._unheated_level)

    def _matching_point(self, peak: Peak, host: Placed, twin: Placed) -> tuple[int, int] | None:
        """The warmest pixel near the place on a twin that matches the peak's on its host."""
        share = (np.array([peak.column, peak.row]) - host.box[:2]) / host.box[2:]
        column, row = twin.box[:2] + share * twin.box[2:]
        rows, columns = np.nonzero(twin.mask & self.scene.usable)
        close = np.hypot(columns - column, rows - row) <= _MATCH_REACH_SHARE * math.hypot(*twin.box[2:])
        if not close.any():
            return None
        warmest = np.where(close, self.scene.peak[rows, columns], -np.inf).argmax()
        return self.scene.warmest_pixel(int(columns[warmest]), int(rows[warmest]))

    def _on_same_unit(self, peak: Peak) -> Reference | None:
        if peak.host is None or peak.family is None or peak.host.is_one_fitting:
            return None
        # A tank or an insulator may be warm all over, but a warm stretch of a conductor is heated by the fault.
        may_be_warm = peak.family == "body" or peak.part == "insulation"
        cells = peak.host.mask & self._solid & (self._unheated if may_be_warm else self._cool_beside(peak))
        if np.count_nonzero(cells) < max(_FEWEST_CELLS, peak.patch.area):
            return None
        why = "the unheated part of the same unit"
        return self._at(self._typical(cells, peak), "same_unit", why, peak.host.equipment.id)

    def _beside(self, peak: Peak) -> Reference:
        for cells, why in (
            (self._cool_beside(peak) & self._solid, "the nearest unheated structure, as no healthy twin is in view"),
            (self._unheated, "the background, as nothing else is in view"),
        ):
            if np.count_nonzero(cells) >= _FEWEST_CELLS:
                return self._at(self._typical(cells, peak), "surroundings", why)
        measured = np.where(self.scene.measured, self.scene.pixels, np.inf)
        y, x = divmod(int(measured.argmin()), measured.shape[1])
        return self._at((x, y), "surroundings", "the coolest point in view")

    @property
    def _unheated_level(self) -> float:
        """What a part without current reads in this image, whatever the camera was told."""
        return self.ambient.celsius if self.ambient and self.ambient.origin == "scene" else self.scene.levels.cool

    @cached_property
    def _solid(self) -> Mask:
        return self.scene.peak >= self._unheated_level - BELOW_STRUCTURE_K / 2

    @cached_property
    def _unheated(self) -> Mask:
        return self.scene.usable & ~heated_by(self.hot_spots, self.scene)

    def _cool_beside(self, peak: Peak) -> Mask:
        rise_k = peak.value - self._unheated_level
        return self._unheated & (self.scene.peak <= self._unheated_level + max(_CONDUCTED_SHARE * rise_k, _UNEVEN_K))

    def _typical(self, cells: Mask, peak: Peak) -> tuple[int, int]:
        """Of the cells nearest to a peak, the pixel of middle warmth."""
        rows, columns = np.divmod(np.flatnonzero(cells), cells.shape[1])
        distances = (columns - peak.column) ** 2 + (rows - peak.row) ** 2
        count = min(max(_NEAREST_CELLS, _NEAREST_PATCHES * peak.patch.area), distances.size)
        nearest = np.argpartition(distances, count - 1)[:count]
        middle = nearest[np.argpartition(self.scene.peak[rows[nearest], columns[nearest]], count // 2)[count // 2]]
        return self.scene.warmest_pixel(int(columns[middle]), int(rows[middle]))

    def _at(self, point: tuple[int, int], basis: Basis, why: str, equipment: int | None = None) -> Reference:
        x, y = point
        return Reference(celsius=self.scene.celsius_at(x, y), x=x, y=y, basis=basis, why=why, equipment=equipment)
