"""The points of a scene that might be hot spots, each with what lies round it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from thermovolt.heating.layout import Layout, Placed, host_among, part_at
from thermovolt.heating.scene import Scene, quantiles, square
from thermovolt.records.base import FloatArray, Mask
from thermovolt.records.equipment import Family
from thermovolt.records.measurement import Part

Indices = NDArray[np.intp]

RING_RADII = (2, 4, 8, 16, 32, 56)
"""In cells."""
_RING_POINTS = 48
_ANGLES = np.linspace(0, 2 * np.pi, _RING_POINTS, endpoint=False)
_RING_X = np.rint(np.outer(RING_RADII, np.cos(_ANGLES))).astype(np.intp)
_RING_Y = np.rint(np.outer(RING_RADII, np.sin(_ANGLES))).astype(np.intp)
_RING_WIDTHS = (1, 1, 1, 3, 5, 7)
"""Wide enough that no wire slips between two points of a ring."""

_SPACING_CELLS = 3
_APART_CELLS = 8
_SHOULDER_CELLS = 21
_CONSIDERED_PER_ORDER = 80
_KEPT_PER_ORDER = 8
BELOW_STRUCTURE_K = 2.0
"""What reads further below the structure is sky."""
_MIN_PATCH_DEPTH_K = 1.0
_GLOW_CELLS = 4
_LONGEST_REACH_CELLS = 24
_STUCK_PIXEL_SHARE = 0.1
"""A lens spreads at least this share of a point's excess to the next pixel. A faulty detector element does not."""


@dataclass(frozen=True, eq=False)
class Patch:
    """The cells joined to a peak that are at least half as far above its base as it is."""

    mask: Mask
    area: int
    box: tuple[int, int, int, int]
    """Left, top, width and height."""
    floor: float

    @property
    def cells_on_border(self) -> int:
        return sum(int(np.count_nonzero(side)) for side in (*self.mask[[0, -1]], *self.mask[:, [0, -1]].T))


@dataclass(frozen=True, eq=False)
class Peak:
    column: int
    row: int
    x: int
    y: int
    value: float
    base: float
    """What it would read if healthy."""
    ring_tops: FloatArray
    """The warmest point on each of the rings round it."""
    ring_highs: FloatArray
    """What a tenth of each ring exceeds."""
    ring_fills: FloatArray
    """The share of each ring that is not background."""
    patch: Patch
    near: list[tuple[Placed, float]]
    is_one_pixel: bool

    @cached_property
    def host(self) -> Placed | None:
        return host_among(self.near)

    @property
    def equipment_id(self) -> int | None:
        return self.host.equipment.id if self.host else None

    @property
    def family(self) -> Family | None:
        return self.host.equipment.family if self.host else None

    @cached_property
    def part(self) -> Part:
        return part_at((self.column, self.row), self.near)

    @property
    def excess_k(self) -> float:
        return self.value - self.base

    @property
    def enclosed_k(self) -> float:
        """There is a closed ring round the peak that is cooler by this much everywhere."""
        return self.value - float(self.ring_tops.min())

    @property
    def local_k(self) -> float:
        """Like `enclosed_k`, but overlooking a conductor that carries the heat away."""
        return self.value - float(self.ring_highs.min())


def find_peaks(scene: Scene, layout: Layout) -> list[Peak]:
    """The warmest summits, the sharpest, and the warmest on connections; warmest first."""
    widened = {width: np.asarray(cv2.dilate(scene.peak, square(width)), np.float32) for width in set(_RING_WIDTHS)}
    rows, columns = _candidates(scene, layout, widened[2 * _SPACING_CELLS + 1])
    tops, highs, fills = _rings(scene, np.stack([widened[width] for width in _RING_WIDTHS]), rows, columns)
    peaks = []
    for index, (row, column) in enumerate(zip(rows.tolist(), columns.tolist(), strict=True)):
        x, y = scene.warmest_pixel(column, row)
        value, rings = float(scene.peak[row, column]), (tops[index], highs[index], fills[index])
        near = layout.near((column, row))
        base = _base(scene, host_among(near))
        patch = _patch(scene, column, row, base)
        peaks.append(Peak(column, row, x, y, value, base, *rings, patch, near, _is_one_pixel(scene, x, y, patch)))
    return peaks


def heated_by(peaks: Sequence[Peak], scene: Scene, reach: float = 0.0) -> Mask:
    """The patches of some peaks with the glow round them, and `reach` times their own width beyond."""
    heated = np.zeros(scene.peak.shape, np.bool_)
    for peak in peaks:
        cells = _GLOW_CELLS + min(round(reach * math.sqrt(peak.patch.area)), _LONGEST_REACH_CELLS)
        heated |= cv2.dilate(peak.patch.mask.view(np.uint8), square(2 * cells + 1)).astype(np.bool_)
    return heated


def _candidates(scene: Scene, layout: Layout, widened: FloatArray) -> tuple[Indices, Indices]:
    rows, columns = _summits(scene, widened)
    shoulders = cv2.morphologyEx(widened, cv2.MORPH_OPEN, square(_SHOULDER_CELLS))[rows, columns]
    sharpest = np.argsort(np.maximum(shoulders, scene.levels.usual) - scene.peak[rows, columns], kind="stable")
    connections = cv2.dilate(layout.cover("connection").view(np.uint8), square(3))
    orders = (np.arange(rows.size), sharpest, np.flatnonzero(connections[rows, columns]))
    kept = np.unique(np.concatenate([_best_apart(order, rows, columns) for order in orders]))
    return rows[kept], columns[kept]


def _summits(scene: Scene, widened: FloatArray) -> tuple[Indices, Indices]:
    """Rows and columns of the local maxima, warmest first."""
    grid = scene.peak
    summits = (grid >= widened) & (grid > scene.levels.cool - BELOW_STRUCTURE_K)
    summits &= scene.relief_k > scene.least_contrast_k
    # A flat or saturated top is one summit: it is stood for by its cell nearest the middle.
    _, labels, _, centres = cv2.connectedComponentsWithStats(summits.view(np.uint8))
    rows, columns = np.divmod(np.flatnonzero(summits), grid.shape[1])
    owners = np.asarray(labels[rows, columns], np.intp)
    by_offset = np.argsort(np.hypot(columns - centres[owners, 0], rows - centres[owners, 1]), kind="stable")
    middles = by_offset[np.unique(owners[by_offset], return_index=True)[1]]
    warmest_first = middles[np.argsort(-grid[rows[middles], columns[middles]], kind="stable")]
    return rows[warmest_first], columns[warmest_first]


def _best_apart(order: Indices, rows: Indices, columns: Indices) -> Indices:
    """The first few that lie well apart, so that the ripples on one hot part do not crowd out another."""
    order = order[:_CONSIDERED_PER_ORDER]
    close = np.hypot(rows[order, None] - rows[order], columns[order, None] - columns[order]) < _APART_CELLS
    best: Indices = order[~np.tril(close, -1).any(axis=1)][:_KEPT_PER_ORDER]
    return best


def _rings(
    scene: Scene, widened: FloatArray, rows: Indices, columns: Indices
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Tops, highs and fills, each (peaks, rings), of the parts of the rings that lie in the image."""
    height, width = scene.peak.shape
    ys, xs = rows[:, None, None] + _RING_Y, columns[:, None, None] + _RING_X
    inside = (ys >= 0) & (ys < height) & (xs >= 0) & (xs < width)
    sampled = widened[np.arange(len(RING_RADII))[:, None], ys.clip(0, height - 1), xs.clip(0, width - 1)]
    warmest_first = np.sort(np.where(inside, sampled, scene.levels.background), axis=2)[..., ::-1]
    counts = inside.sum(axis=2, keepdims=True)
    highs = np.take_along_axis(warmest_first, counts // 10, axis=2)[..., 0]
    filled = (inside & (sampled > scene.levels.cool - _MIN_PATCH_DEPTH_K)).sum(axis=2)
    return warmest_first[..., 0], highs, (filled / np.maximum(counts[..., 0], 1)).astype(np.float32)


def _base(scene: Scene, host: Placed | None) -> float:
    if host is None or host.equipment.family != "body" or not host.mask.any():
        return scene.levels.usual
    # A tank or a can is meant to run warm, and warmest at the top.
    return quantiles(scene.peak[host.mask], (0.75,))[0]


def _patch(scene: Scene, column: int, row: int, base: float) -> Patch:
    value = float(scene.peak[row, column])
    depth_k = max((value - base) / 2, _MIN_PATCH_DEPTH_K)
    framed = np.zeros((scene.peak.shape[0] + 2, scene.peak.shape[1] + 2), np.uint8)
    flags = 8 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY
    area, _, _, (left, top, width, height) = cv2.floodFill(
        scene.peak, framed, (column, row), (0,), (depth_k,), (np.inf,), flags
    )
    return Patch(framed[1:-1, 1:-1].astype(np.bool_), area, (left, top, width, height), value - depth_k)


def _is_one_pixel(scene: Scene, x: int, y: int, patch: Patch) -> bool:
    window = np.sort(scene.pixels[max(0, y - 1) : y + 2, max(0, x - 1) : x + 2], axis=None)
    if window.size < 2 or window[-2] >= patch.floor:
        return False
    usual = window[window.size // 2 - 1]
    return bool(window[-2] - usual < _STUCK_PIXEL_SHARE * (window[-1] - usual))
