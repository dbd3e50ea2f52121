"""The exact labels of a finished canvas."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from thermovolt.records.base import FloatArray
from thermovolt.records.equipment import Stretch
from thermovolt.simulate.canvas import SUBPIXEL_BITS, SUPERSAMPLING, Canvas, Material

_LEAST_AREA_PX = 12
_OUTLINE_TOLERANCE_PX = 0.4
_LEAST_STRETCH_PX = 3


@dataclass(frozen=True, eq=False)
class Outline:
    id: int
    kind: str
    points: FloatArray
    """(n, 2): x, y around the visible part."""
    phase: int | None
    """0, 1 or 2 from left to right; None for what the phases share, and where a scene is no row of three."""
    insulation: tuple[Stretch, ...] | None = None
    """The stretches of a column's axis that are sheds in plain view; None for what is no column."""


def trace_outlines(canvas: Canvas, holes: NDArray[np.bool_] | None = None) -> tuple[Outline, ...]:
    """An outline runs on through `holes` in the picture, as a labeller's does; insulation stops at them."""
    unit_at = np.array([coat.unit for coat in canvas.coats], np.uint8).take(canvas.surface_at)
    shown = np.ones(unit_at.shape, bool) if holes is None else ~holes.repeat(SUPERSAMPLING, 0).repeat(SUPERSAMPLING, 1)
    outlines = []
    for number, unit in enumerate(canvas.units, 1):
        contour = _contour(unit_at, shown, number, canvas.shapes_of_unit[number])
        if contour is None:
            continue
        corners = cv2.approxPolyDP(contour, _OUTLINE_TOLERANCE_PX * SUPERSAMPLING, closed=True)[:, 0]
        phase = unit.phase if unit.phase >= 0 else None
        points = _on_detector(corners).astype(np.float32)
        outlines.append(Outline(number, unit.kind, points, phase, _insulation(canvas, shown, number, contour)))
    return tuple(outlines)


def _contour(
    unit_at: NDArray[np.uint8], shown: NDArray[np.bool_], number: int, shapes: list[NDArray[np.int32]]
) -> cv2.typing.MatLike | None:
    """Round the visible part of a unit, and across whatever cuts that into pieces."""
    corners = np.vstack(shapes) >> SUBPIXEL_BITS
    (left, top), (right, bottom) = np.maximum([corners.min(axis=0) - 1, corners.max(axis=0) + 3], 0).tolist()
    visible = unit_at[top:bottom, left:right] == number
    least_area = _LEAST_AREA_PX * SUPERSAMPLING**2
    if np.count_nonzero(visible & shown[top:bottom, left:right]) < least_area:
        return None

    def pieces_of(mask: NDArray[np.uint8]) -> list[cv2.typing.MatLike]:
        pieces, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        return [piece for piece in pieces if cv2.contourArea(piece) >= least_area]

    pieces = pieces_of(visible.view(np.uint8))
    if len(pieces) > 1:
        whole, between = np.zeros((2, *visible.shape), np.uint8)
        for shape in shapes:
            cv2.fillPoly(whole, [shape - (np.array([left, top], np.int32) << SUBPIXEL_BITS)], (1,), shift=SUBPIXEL_BITS)
        cv2.fillConvexPoly(between, cv2.convexHull(np.vstack(pieces)), (1,))
        pieces = pieces_of(whole & between | visible)
    return max(pieces, key=cv2.contourArea) + np.array([left, top], np.int32) if pieces else None


def _insulation(
    canvas: Canvas, shown: NDArray[np.bool_], number: int, contour: cv2.typing.MatLike
) -> tuple[Stretch, ...] | None:
    axis = canvas.units[number - 1].axis
    if axis is None:
        return None
    foot, head = np.array(axis) * canvas.pixels_per_unit
    steps = np.rint(np.linspace(foot, head, math.ceil(math.dist(foot, head)) + 1)).astype(int)
    steps = steps[((steps >= 0) & (steps < canvas.surface_at.shape[::-1])).all(axis=1)]
    is_shed = np.array([coat.unit == number and coat.material == Material.INSULATION for coat in canvas.coats])
    in_view = is_shed[canvas.surface_at[steps[:, 1], steps[:, 0]]] & shown[steps[:, 1], steps[:, 0]]
    runs = np.flatnonzero(np.diff(in_view, prepend=False, append=False)).reshape(-1, 2)
    ends = [
        _on_detector(steps[[first, past - 1]]).tolist()
        for first, past in runs
        if past - first >= _LEAST_STRETCH_PX * SUPERSAMPLING
        and cv2.pointPolygonTest(contour, steps[(first + past) // 2].tolist(), measureDist=False) >= 0
    ]
    return tuple((tuple(start), tuple(end)) for start, end in ends)


def _on_detector(fine: cv2.typing.MatLike) -> NDArray[np.float64]:
    return (np.asarray(fine, dtype=np.float64) + 0.5) / SUPERSAMPLING - 0.5
