"""Recognising a frame that came before, and a view that came before although the camera has drifted."""

import hashlib
from dataclasses import dataclass

import cv2
import numpy as np

from thermovolt.equipment.inputs import resized, unit_tone, without_gaps
from thermovolt.records.base import ByteArray, Point
from thermovolt.records.thermogram import Thermogram

_COLUMNS, _ROWS = 80, 60
_DRIFT_COLUMNS, _DRIFT_ROWS = 12, 9
_SAME_VIEW = 0.5
"""The least correlation of two sketches of one view. Those of different real views stayed below 0.35."""


@dataclass(frozen=True)
class Glance:
    digest: bytes
    """Of the pixels alone, since a frozen camera may still advance its clock."""
    sketch: bytes
    """The edges, coarsely. Unlike the temperatures, they look alike by day and night, with a fault and without."""

    @classmethod
    def at(cls, thermogram: Thermogram) -> "Glance":
        tone = np.clip(unit_tone(resized(without_gaps(thermogram.warmth), (2 * _COLUMNS, 2 * _ROWS))), 0, 1)
        steepness = cv2.magnitude(cv2.Sobel(tone, cv2.CV_32F, 1, 0), cv2.Sobel(tone, cv2.CV_32F, 0, 1))
        edges = resized(np.sqrt(steepness, dtype=np.float32), (_COLUMNS, _ROWS))
        # A region's general level, such as busy ground under a plain sky, is shared by most views.
        sketch = cv2.convertScaleAbs(np.clip(edges - cv2.blur(edges, (9, 9)) + 1, 0, 2), alpha=127)
        return cls(hashlib.sha256(thermogram.warmth.tobytes()).digest()[:16], sketch.tobytes())


def compare(earlier: bytes, later: bytes) -> tuple[float, Point] | None:
    """How alike two sketches are, and how far the view moved, in widths and heights; None for different views."""
    middle = _grid(earlier)[_DRIFT_ROWS:-_DRIFT_ROWS, _DRIFT_COLUMNS:-_DRIFT_COLUMNS]
    _, likeness, _, (left, top) = cv2.minMaxLoc(cv2.matchTemplate(_grid(later), middle, cv2.TM_CCOEFF_NORMED))
    if likeness < _SAME_VIEW:
        return None
    return likeness, ((left - _DRIFT_COLUMNS) / _COLUMNS, (top - _DRIFT_ROWS) / _ROWS)


def _grid(sketch: bytes) -> ByteArray:
    return np.frombuffer(sketch, np.uint8).reshape(_ROWS, _COLUMNS)
