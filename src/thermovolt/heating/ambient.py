"""The ambient temperature, read from the things in view that carry no current."""

from collections.abc import Sequence

import numpy as np

from thermovolt.heating.layout import Layout
from thermovolt.heating.peaks import Peak, heated_by
from thermovolt.heating.scene import MIN_STRUCTURE_CELLS, Scene, quantiles
from thermovolt.records.measurement import Ambient
from thermovolt.records.thermogram import Capture

_CAMERA_DEFAULTS_C = (0.0, 20.0, 21.0, 22.0, 23.0, 25.0)
_DEFAULT_TOLERANCE_K = 0.05
_AIR_RANGE_C = (-50.0, 55.0)
_SHADED_SHARE = 0.4
"""The quantile of the structure that is taken: below the middle, because sun and load only ever add heat."""
_COOLEST_WALL_C = 15.0
_HEAT_REACH_CELLS = 5


def estimate_ambient(scene: Scene, layout: Layout, hot_spots: Sequence[Peak], capture: Capture) -> Ambient | None:
    """From unpowered structure; else from an air temperature that was set in the camera; else from a wall behind."""
    if not scene.has_temperatures:
        return None
    heated = layout.cover("connection", "body") | heated_by(hot_spots, scene, _HEAT_REACH_CELLS)
    structure = scene.structure(~heated)
    if np.count_nonzero(structure) >= MIN_STRUCTURE_CELLS:
        (celsius,) = quantiles(scene.sample[structure], (_SHADED_SHARE,))
        if _could_be_air(celsius):
            return Ambient(celsius=round(celsius, 1), origin="scene", why="the unpowered structure in view")
    air_c = capture.scene.air_c
    if air_c is not None and _could_be_air(air_c) and not _is_default(air_c):
        return Ambient(celsius=round(air_c, 1), origin="camera", why="the air temperature set in the camera")
    background_c = scene.levels.background
    if background_c >= _COOLEST_WALL_C and _could_be_air(background_c):
        why = "the background, since no unpowered structure is in view"
        return Ambient(celsius=round(background_c, 1), origin="scene", why=why)
    return None


def _could_be_air(celsius: float) -> bool:
    return _AIR_RANGE_C[0] <= celsius <= _AIR_RANGE_C[1]


def _is_default(air_c: float) -> bool:
    return any(abs(air_c - default_c) <= _DEFAULT_TOLERANCE_K for default_c in _CAMERA_DEFAULTS_C)
