"""Examine one image: its ambient, its suspects of both kinds of heating, and what limited the judgement."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np

from thermovolt.heating.scene import Scene, quantiles
from thermovolt.records.equipment import Equipment
from thermovolt.records.measurement import Ambient, Doubt, Measurement, Reference, Suspect
from thermovolt.records.thermogram import Thermogram

if TYPE_CHECKING:
    from thermovolt.heating.columns.examiner import ColumnExaminer

_REPORTED_RISE_K = 8.0


def examine(thermogram: Thermogram, equipment: Sequence[Equipment], columns: "ColumnExaminer") -> Measurement:
    """Measure all that grading needs. `file` is left for the caller to fill."""
    scene = Scene.of(thermogram)
    cells = scene.structure if scene.structure.any() else np.ones_like(scene.structure)
    (level,) = quantiles(scene.peak[cells], (0.5,))
    current = _hottest_point(scene, level)
    found = columns.examine(thermogram, tuple(equipment), current)
    doubts = () if equipment else (Doubt(reason="No equipment was found in the image.", blocking=True),)
    return Measurement(
        frame=thermogram.frame,
        source=thermogram.source,
        width=thermogram.warmth.shape[1],
        height=thermogram.warmth.shape[0],
        capture=thermogram.capture,
        scale_c=thermogram.scale_c,
        ambient=Ambient(celsius=level, origin="scene", why="unpowered structure") if scene.has_temperatures else None,
        equipment=found.equipment,
        suspects=(*current, *found.suspects),
        doubts=(*doubts, *found.doubts),
    )


def _hottest_point(scene: Scene, level: float) -> tuple[Suspect, ...]:
    _, hottest, _, (x, y) = cv2.minMaxLoc(scene.pixels)
    if hottest - level < _REPORTED_RISE_K:
        return ()
    row, column = divmod(int(np.abs(scene.peak - level).argmin()), scene.peak.shape[1])
    at_x, at_y = scene.warmest_pixel(column, row)
    celsius = level if scene.has_temperatures else None
    suspect = Suspect(
        equipment=None,
        heating="current",
        part="unknown",
        pattern="hot_spot",
        x=x,
        y=y,
        max_c=hottest if scene.has_temperatures else None,
        reference=Reference(celsius=celsius, x=at_x, y=at_y, basis="surroundings", why="the structure in view"),
        score=(hottest - level) / (hottest - level + _REPORTED_RISE_K),
    )
    return (suspect,)
