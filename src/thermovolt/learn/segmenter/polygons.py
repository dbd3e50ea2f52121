"""True outlines in the forms that the contour losses need."""

from collections.abc import Sequence

import cv2
import numpy as np

from thermovolt.records.base import ByteArray, FloatArray

_DIRECTIONS = np.array([[0, 1], [-1, 0], [0, -1], [1, 0]], np.float32)
_CORNER_TOLERANCE_PX = 1.0


def extent(points: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The lowest and the highest x, y. NumPy reduces rows many times faster than columns."""
    rows = np.ascontiguousarray(points.T)
    return rows.min(axis=1), rows.max(axis=1)


def filled(shapes: Sequence[FloatArray], size: tuple[int, ...]) -> ByteArray:
    mask = np.zeros(size, np.uint8)
    for shape in shapes:
        cv2.fillPoly(mask, [(shape * 16).astype(np.int32)], (1,), shift=4)
    return mask


def clipped(polygon: FloatArray, box: tuple[float, float, float, float]) -> FloatArray:
    """The part of a polygon inside left, top, right, bottom (Sutherland and Hodgman); it may have no points."""
    low, high = (corner.tolist() for corner in extent(polygon))
    if low[0] > box[2] or low[1] > box[3] or high[0] < box[0] or high[1] < box[1]:
        return polygon[:0]
    for side, limit in enumerate(box):
        depth = (polygon[:, side % 2] - limit) * (1 if side < 2 else -1)
        inside = depth >= 0
        if inside.all():
            continue
        following, next_depth = (np.concatenate([values[1:], values[:1]]) for values in (polygon, depth))
        crosses = inside != (next_depth >= 0)
        share = depth / np.where(crosses, depth - next_depth, 1)
        candidates = np.stack([polygon, polygon + (following - polygon) * share[:, None]], axis=1)
        polygon = candidates[np.stack([inside, crosses], axis=1)]
    return polygon


def evenly_spaced(polygon: FloatArray, count: int) -> FloatArray:
    """`count` points at equal steps round a polygon, clockwise on the screen."""
    if cv2.contourArea(polygon, oriented=True) < 0:
        polygon = polygon[::-1]
    closed = np.concatenate([polygon, polygon[:1]]).view(np.complex64)[:, 0]
    distance = np.concatenate([[0], np.abs(closed[1:] - closed[:-1]).cumsum()])
    points = np.interp(np.arange(count) * (distance[-1] / count), distance, closed)
    return np.asarray(points, np.complex64).view(np.float32).reshape(-1, 2)


def direction_aligned(dense: FloatArray, count: int) -> FloatArray:
    """`count` of an even outline's points, each quarter starting below, left of, above or right of the box's centre.

    This multi-direction alignment gives every vertex of the start contour a steady meaning.
    """
    spokes = dense - np.add(*extent(dense)) / 2
    anchors = (spokes @ _DIRECTIONS.T / (np.hypot(*spokes.T)[:, None] + 1e-3)).argmax(axis=0)
    offsets = (anchors - anchors[0]) % len(dense)
    if (offsets[1:] <= offsets[:-1]).any():  # The centre lies outside the shape.
        offsets = np.arange(4) * len(dense) // 4
    steps = np.interp(np.arange(count) * 4 / count, range(5), [*offsets, len(dense)])
    return np.asarray(dense[(anchors[0] + steps.astype(np.intp)) % len(dense)], np.float32)


def corners(dense: FloatArray, count: int) -> FloatArray:
    """`count` points that repeat or thin out the outline's Douglas-Peucker corners."""
    found = cv2.approxPolyDP(dense, _CORNER_TOLERANCE_PX, closed=True)[:, 0]
    return np.asarray(found[np.arange(count) * len(found) // count], np.float32)
