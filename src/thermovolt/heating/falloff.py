"""How the temperature falls away from a point, along the warmest way out.

Heat made at a bad contact fades along its conductor. Load, sun and a tank's oil do not fade: they warm all of it.
So from each point the warmest connected path is followed outwards, ring by ring, for all points at once.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from thermovolt.heating.scene import Pixel, Scene, square
from thermovolt.records.base import FloatArray

_RADII = np.geomspace(1.5, 160, 28)
"""In cells."""
_NEAR_RINGS = int(np.searchsorted(_RADII, 20))
_BETWEEN_RINGS = np.sqrt(_RADII[1:] * _RADII[:-1])
_SAME_TOP_SHARE = 0.02
"""Of a point's rise. What is no hotter than this is its own top, flat or saturated."""
_SPOKES = 48
_ANGLES = np.linspace(0, 2 * np.pi, _SPOKES, endpoint=False)
_OFFSETS = np.rint(_RADII[:, None, None] * np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)).astype(np.int32)
_REACHES = np.array([0, 1, 2, 4, 7])[np.digitize(_RADII, (6, 20, 45, 100))].tolist()
"""Each sample is the warmest cell this far round it, so that no wire slips between two spokes."""
_WAYS_IN = (np.arange(_SPOKES) + np.array([[-1], [0], [1]])) % _SPOKES
"""The spokes of the ring before from which each can be reached."""
_NOTHING, _OUT_OF_VIEW = np.float32(-1e4), np.float32(-2e4)
"""What stands for a cell that was not measured, and for one beyond the edge."""


@dataclass(frozen=True, eq=False)
class Falloff:
    """Arrays have the points along their first axis."""

    scene: Scene
    cells: NDArray[np.int32]
    values: FloatArray
    samples: FloatArray
    """(points, rings, spokes)."""
    reached: FloatArray
    """The same: the coolest point on the warmest path from the middle to each sample."""

    @classmethod
    def of(cls, scene: Scene, pixels: list[Pixel]) -> "Falloff":
        rows, columns = scene.grid.shape
        cells = np.rint(scene.to_cells(np.reshape(pixels, (-1, 2)))).astype(np.int32).clip(0, (columns - 1, rows - 1))
        values = np.array([scene.value_at(pixel) for pixel in pixels], np.float32)
        grid = scene.grid if scene.measured.all() else np.where(scene.measured, scene.grid, _NOTHING)
        samples = _sampled(grid, cells) if pixels else np.empty((len(_RADII), _SPOKES, 0), np.float32)
        reached = np.minimum(samples, values)
        for inner, outer in pairwise(reached):
            np.minimum(outer, inner.take(_WAYS_IN, axis=0).max(axis=0), out=outer)
        # So far the points have run along the last axis, so that each ring is one block of memory.
        samples, reached = (np.ascontiguousarray(each.transpose(2, 0, 1)) for each in (samples, reached))
        return cls(scene, cells, values, samples, reached)

    @cached_property
    def levels(self) -> FloatArray:
        """(points, rings): how warm the best way out to each ring is, or to the last one that is in view."""
        levels = self.reached.max(axis=2)
        in_view = np.minimum.accumulate(np.where(levels > _NOTHING, levels, self.values[:, None]), axis=1)
        return np.asarray(in_view, np.float32)

    def level_at(self, radius_cells: ArrayLike) -> FloatArray:
        """One radius for all points, or one for each."""
        return self.levels[np.arange(len(self.levels)), _ring(radius_cells)]

    def radius_of(self, levels: FloatArray) -> NDArray[np.float64]:
        """How far out each point's heat has faded to a level."""
        return np.asarray(_RADII[np.minimum((self.levels >= levels[:, None]).sum(axis=1), len(_RADII) - 1)])

    def around(self, radius_cells: float, share: float) -> FloatArray:
        """A quantile of the ring round each point, whether or not heat could flow there."""
        ring = np.sort(self.samples[:, _ring(radius_cells)], axis=1)
        unseen = (ring <= _NOTHING).sum(axis=1)
        picked = ring[np.arange(len(ring)), (unseen + share * (_SPOKES - 1 - unseen)).astype(np.intp)]
        return np.where(picked > _NOTHING, picked, self.values)

    @cached_property
    def pass_to_hotter(self) -> FloatArray:
        """How warm the best way to anything hotter is. Little below the point itself, on the skirt of something."""
        hotter = self.values + _SAME_TOP_SHARE * np.abs(self.values - self.scene.structure.usual)
        return np.asarray(np.where(self.samples > hotter[:, None, None], self.reached, _NOTHING).max(axis=(1, 2)))

    @cached_property
    def pass_out_of_view(self) -> FloatArray:
        way_out = np.where(self.samples[:, 1:] == _OUT_OF_VIEW, self.reached[:, :-1], _NOTHING)
        return np.asarray(way_out.max(axis=(1, 2)))

    @cached_property
    def _offsets(self) -> NDArray[np.complex128]:
        return np.asarray((self.cells[None] - self.cells[:, None]) @ np.array([1, 1j]))

    @cached_property
    def distances(self) -> NDArray[np.float64]:
        """(points, points)."""
        return np.abs(self._offsets)

    @cached_property
    def passes(self) -> FloatArray:
        """(points, points): how warm the best way from one to another is."""
        spokes = np.rint(np.angle(self._offsets) / _ANGLES[1]).astype(np.intp) % _SPOKES
        passes = self.reached[np.arange(len(spokes))[:, None], _ring(self.distances), spokes]
        return np.where(self.distances <= _RADII[-1], passes, _NOTHING)

    def pixels_at_levels(self, points: list[int], levels: FloatArray) -> Iterator[Pixel]:
        """For some points, the pixel on or beside the ways out that reads most nearly the level given for each."""
        samples, levels = self.samples[points], levels[:, None, None]
        misfit = np.abs(samples - levels) + 0.1 * np.abs(self.reached[points] - levels).clip(0, 10)
        misfit[:, :_NEAR_RINGS] += 1  # There it may be the blurred rim of the hot part itself.
        misfit[samples > self.values[points, None, None]] = -_NOTHING
        rings, spokes = np.divmod(misfit.reshape(-1, len(_RADII) * _SPOKES).argmin(axis=1), _SPOKES)
        cells = (self.cells[points] + _OFFSETS[rings, spokes]).clip(0, np.subtract(self.scene.grid.shape[::-1], 1))
        for (column, row), ring in zip(cells.tolist(), rings.tolist(), strict=True):
            yield self.scene.warmest_pixel(column, row, _REACHES[ring])


def _sampled(grid: FloatArray, cells: NDArray[np.int32]) -> FloatArray:
    """(rings, spokes, points)."""
    places = np.tile(_OFFSETS.reshape(-1, 2), len(cells)).astype(np.int16) + cells.astype(np.int16).ravel()
    parts, widened = [], grid
    for before, reach in pairwise([0, *sorted(set(_REACHES))]):
        widened = np.asarray(cv2.dilate(widened, square(2 * (reach - before) + 1))) if reach else widened
        rings = places[_SPOKES * bisect_left(_REACHES, reach) : _SPOKES * bisect_right(_REACHES, reach)]
        points = rings.reshape(len(rings), -1, 2)
        parts.append(cv2.remap(widened, points, np.empty(0), cv2.INTER_NEAREST, borderValue=(float(_OUT_OF_VIEW),)))
    return np.concatenate(parts, dtype=np.float32).reshape(len(_RADII), _SPOKES, -1)


def _ring(radius_cells: ArrayLike) -> NDArray[np.intp]:
    return _BETWEEN_RINGS.searchsorted(np.asarray(radius_cells, np.float64), side="right")
