"""The healthy point that a hot spot is compared with: on a twin, else on the same unit, else beside it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thermovolt.heating.layout import Layout, Placed
from thermovolt.heating.peaks import Peak, heated_by
from thermovolt.heating.scene import Scene
from thermovolt.records.base import Mask
from thermovolt.records.measurement import Ambient, Basis, Reference

_BALANCED_SHARE = 0.35
"""Twins that differ by less than this share of the rise are alike: the lowest δ that DL/T 664 calls a defect."""
_SKY_BELOW_AMBIENT_K = 2.0
"""A part that reads further below the ambient is mirroring the sky, or too thin to fill a pixel."""
_MATCH_REACH_SHARE = 0.2
"""Of a long twin's length: how far from the matching place its reading may be taken."""
_WHOLE_KINDS = ("joint", "fuse")
_HEAT_REACH_CELLS = 4
_FEWEST_CELLS = 12
_NEAREST_CELLS = 300


def choose_twin(references: Sequence[Reference], hot_c: float, ambient_c: float) -> Reference | None:
    """The twin to compare with, or None if none can be trusted to be healthy.

    Of the clearly cooler twins it is the middle one. Three phases that agree are each other's reference, since
    that is what load looks like; two that agree may both be faulty.
    """
    tolerance_k = _tolerance_k(hot_c, ambient_c)
    readings = {
        found: found.celsius
        for found in references
        if found.celsius is not None and ambient_c - _SKY_BELOW_AMBIENT_K <= found.celsius <= hot_c + tolerance_k
    }
    coolest_first = sorted(readings, key=readings.__getitem__)
    cooler = [found for found in coolest_first if is_clearly_cooler(found, hot_c, ambient_c)]
    if not cooler:
        return coolest_first[0] if len(coolest_first) > 1 else None
    healthy = [found for found in cooler if readings[found] <= readings[cooler[0]] + tolerance_k / 2]
    return healthy[len(healthy) // 2]


def is_clearly_cooler(twin: Reference, hot_c: float, ambient_c: float) -> bool:
    return twin.celsius is not None and twin.celsius < hot_c - _tolerance_k(hot_c, ambient_c)


def _tolerance_k(hot_c: float, ambient_c: float) -> float:
    return _BALANCED_SHARE * max(hot_c - ambient_c, 0)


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
        if peak.host is None or peak.part == "insulation":
            return None
        matches = (self._matching_point(peak, peak.host, twin) for twin in self.layout.twins_of(peak.host))
        # A twin that the hot spot's own heat reaches is another outline of the same fault.
        apart = [cell for cell in matches if cell and not peak.patch.mask[cell[1], cell[0]]]
        why = "the same point on a like unit"
        references = [self._at(column, row, "twin", why, twin) for column, row, twin in apart]
        return choose_twin(references, peak.value, self._unheated_level)

    def _matching_point(self, peak: Peak, host: Placed, twin: Placed) -> tuple[int, int, int] | None:
        """The warmest cell near the place on a twin that matches the peak's on its host, and the twin's id."""
        rows, columns = np.nonzero(twin.mask & self.scene.usable)
        if host.equipment.kind not in _WHOLE_KINDS:
            share = (np.array([peak.column, peak.row]) - host.box[:2]) / host.box[2:]
            column, row = twin.box[:2] + share * twin.box[2:]
            close = np.hypot(columns - column, rows - row) <= _MATCH_REACH_SHARE * math.hypot(*twin.box[2:])
            rows, columns = rows[close], columns[close]
        if not rows.size:
            return None
        warmest = self.scene.peak[rows, columns].argmax()
        return int(columns[warmest]), int(rows[warmest]), twin.equipment.id

    def _on_same_unit(self, peak: Peak) -> Reference | None:
        if peak.host is None or peak.family is None or peak.host.equipment.kind in _WHOLE_KINDS:
            return None
        cells = peak.host.mask & self._solid & self._unheated
        if np.count_nonzero(cells) < max(_FEWEST_CELLS, peak.patch.area):
            return None
        column, row = self._typical(cells, peak)
        return self._at(column, row, "same_unit", "the unheated part of the same unit", peak.host.equipment.id)

    def _beside(self, peak: Peak) -> Reference:
        unheated, usable = self._unheated, self.scene.usable
        for cells, why in (
            (unheated & self._solid, "the unheated structure nearest to it, as no healthy twin is in view"),
            (unheated, "the background, as nothing else is in view"),
        ):
            if np.count_nonzero(cells) >= _FEWEST_CELLS:
                return self._at(*self._typical(cells, peak), "surroundings", why)
        row, column = np.unravel_index(np.where(usable, self.scene.peak, peak.value).argmin(), usable.shape)
        return self._at(int(column), int(row), "surroundings", "the coolest point in view")

    @property
    def _unheated_level(self) -> float:
        """What a part without current reads in this image, whatever the camera was told."""
        from_scene = self.ambient is not None and self.ambient.origin == "scene"
        return self.ambient.celsius if self.ambient and from_scene else self.scene.levels.cool

    @cached_property
    def _solid(self) -> Mask:
        return self.scene.peak >= self._unheated_level - _SKY_BELOW_AMBIENT_K / 2

    @cached_property
    def _unheated(self) -> Mask:
        return self.scene.usable & ~heated_by(self.hot_spots, self.scene, _HEAT_REACH_CELLS)

    def _typical(self, cells: Mask, peak: Peak) -> tuple[int, int]:
        """Of the cells nearest to a peak, the one of middle warmth."""
        rows, columns = np.nonzero(cells)
        distances = (columns - peak.column) ** 2 + (rows - peak.row) ** 2
        count = min(max(_NEAREST_CELLS, 4 * peak.patch.area), distances.size)
        nearest = np.argpartition(distances, count - 1)[:count]
        middle = nearest[np.argpartition(self.scene.peak[rows[nearest], columns[nearest]], count // 2)[count // 2]]
        return int(columns[middle]), int(rows[middle])

    def _at(self, column: int, row: int, basis: Basis, why: str, equipment: int | None = None) -> Reference:
        x, y = self.scene.warmest_pixel(column, row)
        return Reference(celsius=self.scene.celsius_at(x, y), x=x, y=y, basis=basis, why=why, equipment=equipment)
