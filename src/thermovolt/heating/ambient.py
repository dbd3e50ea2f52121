"""The ambient temperature, read from the things in view that carry no current."""

from collections.abc import Sequence

import numpy as np

from thermovolt.heating.layout import Layout
from thermovolt.heating.peaks import Peak, heated_by
from thermovolt.heating.scene import MIN_STRUCTURE_CELLS, WARMEST_AIR_C, WARMEST_CLEAR_SKY_C, Scene, quantiles
from thermovolt.records.measurement import Ambient
from thermovolt.records.thermogram import Capture

_CAMERA_DEFAULTS_C = (0.0, 20.0, 21.0, 22.0, 23.0, 25.0)
_DEFAULT_TOLERANCE_K = 0.05
_COLDEST_AIR_C = -50.0
_ONLY_WIRES = 0.3
_CONDUCTION_REACH = 1.5
"""In widths of a hot spot."""


def estimate_ambient(scene: Scene, layout: Layout, hot_spots: Sequence[Peak], capture: Capture) -> Ambient | None:
    """From unpowered structure; else from an air temperature that was set in the camera; else from a wall behind."""
    if not scene.has_temperatures:
        return None
    conducting = [peak for peak in hot_spots if peak.part != "insulation"]
    heated = layout.cover("connection", "body") | heated_by(conducting, scene, _CONDUCTION_REACH)
    structure = scene.structure(~heated)
    if np.count_nonzero(structure) >= MIN_STRUCTURE_CELLS and scene.thinness(structure) < _ONLY_WIRES:
        (celsius,) = quantiles(scene.sample[structure], (0.5,))
        if _could_be_air(celsius):
            return Ambient(celsius=round(celsius, 1), origin="scene", why="the unpowered structure in view")
    air_c = capture.scene.air_c
    if air_c is not None and _could_be_air(air_c) and not _is_default(air_c):
        return Ambient(celsius=round(air_c, 1), origin="camera", why="the air temperature set in the camera")
    background_c = scene.levels.background
    if background_c >= WARMEST_CLEAR_SKY_C and _could_be_air(background_c) and scene.levels.thinness < _ONLY_WIRES:
        why = "the background, since no unpowered structure is in view"
        return Ambient(celsius=round(background_c, 1), origin="scene", why=why)
    return None


def _could_be_air(celsius: float) -> bool:
    return _COLDEST_AIR_C <= celsius <= WARMEST_AIR_C


def _is_default(air_c: float) -> bool:
    return any(abs(air_c - default_c) <= _DEFAULT_TOLERANCE_K for default_c in _CAMERA_DEFAULTS_C)
