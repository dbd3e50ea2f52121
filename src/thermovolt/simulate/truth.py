"""The exact labels of a finished canvas."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from thermovolt.records.base import FloatArray
from thermovolt.records.equipment import Stretch
from thermovolt.simulate.canvas import SUPERSAMPLING, Canvas, Material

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
    """0, 1 or 2 from left to right; None for what the phases share."""
    insulation: tuple[Stretch, ...] | None = None
    """The stretches of a column's axis that are sheds in plain view; None for what is no column."""


def trace_outlines(canvas: Canvas) -> tuple[Outline, ...]:
    unit_at = np.array([coat.unit for coat in canvas.coats], np.uint8).take(canvas.surface_at)
    outlines = []
    for number, unit in enumerate(canvas.units, 1):
        pieces, _ = cv2.findContours((unit_at == number).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        largest = max(pieces, key=cv2.contourArea, default=None)
        if largest is None or cv2.contourArea(largest) < _LEAST_AREA_PX * SUPERSAMPLING**2:
            continue
        corners = cv2.approxPolyDP(largest, _OUTLINE_TOLERANCE_PX * SUPERSAMPLING, closed=True)[:, 0]
        phase = unit.phase if unit.phase >= 0 else None
        points = _on_detector(corners).astype(np.float32)
        outlines.append(Outline(number, unit.kind, points, phase, _insulation(canvas, number, largest)))
    return tuple(outlines)


def _insulation(canvas: Canvas, number: int, contour: cv2.typing.MatLike) -> tuple[Stretch, ...] | None:
    axis = canvas.units[number - 1].axis
    if axis is None:
        return None
    foot, head = np.array(axis) * canvas.pixels_per_unit
    steps = np.rint(np.linspace(foot, head, math.ceil(math.dist(foot, head)) + 1)).astype(int)
    steps = steps[((steps >= 0) & (steps < canvas.surface_at.shape[::-1])).all(axis=1)]
    is_shed = np.array([coat.unit == number and coat.material == Material.INSULATION for coat in canvas.coats])
    in_view = is_shed[canvas.surface_at[steps[:, 1], steps[:, 0]]]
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
