"""Faults that the figures alone prove. The ranker can add to these, but never take one away."""

import math
from collections.abc import Iterator

from thermovolt.heating.layout import Layout, Placed
from thermovolt.heating.peaks import RING_RADII, Peak
from thermovolt.heating.scene import Scene
from thermovolt.heating.signs import twin_maxima_c
from thermovolt.records.measurement import Part

PLAIN_K = 15.0
"""The difference from a like part that NETA calls a major defect."""
_PLAIN_ON_EQUIPMENT_K = 10.0
_PLAIN_IF_CUT_OFF_K = 25.0
_DISTINCT_K = 5.0
_LOCAL_AREA_CELLS = 800
"""An unnamed warm thing larger than this may be a whole tank or cabinet."""
_OWN_GLOW = 3
"""A patch more than this many times the size of a connection is the warmth of something else."""
_NEAR_RINGS = slice(RING_RADII.index(8) + 1)
_SEPARATELY_LOADED = ("transformer_tank", "conservator")
_LOWEST_LIMIT_C: dict[Part, float] = {"fuse": 55, "bushing_head": 55, "ct_connection": 55, "breaker_contact": 55}
_USUAL_LIMIT_C = 80.0
"""With `_LOWEST_LIMIT_C`, the temperatures at which DL/T 664 calls a part serious whatever its twins read."""


def plain_margin(peak: Peak, scene: Scene, layout: Layout) -> float:
    """Not negative for a plain fault, and one more for each doubling of its figures; minus infinity for the rest."""
    strength = max(_proofs(peak, scene, layout)) if scene.has_temperatures else 0.0
    return math.log2(strength) if strength >= 1 else -math.inf


def is_past_limit(peak: Peak, scene: Scene) -> bool:
    return scene.has_temperatures and peak.value >= _LOWEST_LIMIT_C.get(peak.part, _USUAL_LIMIT_C)


def above_all_twins_k(peak: Peak, layout: Layout) -> float:
    """0 for the tank of a transformer, whose neighbour may carry quite another load."""
    if peak.host is None or peak.host.equipment.kind in _SEPARATELY_LOADED:
        return 0.0
    return peak.value - max(twin_maxima_c(peak, layout), default=peak.value)


def _proofs(peak: Peak, scene: Scene, layout: Layout) -> Iterator[float]:
    """Each of the figures that could prove a fault, as a multiple of what is enough."""
    rise_k = (peak.value - scene.levels.usual) * (1 - scene.levels.thinness)
    # Ground, roofs and vignetting run out of view and fade slowly, so what runs out of view must be abrupt.
    in_view = not peak.patch.cells_on_border
    is_local = in_view and peak.patch.area <= _LOCAL_AREA_CELLS
    spot_k = min(rise_k, peak.enclosed_k if is_local else peak.value - float(peak.ring_tops[_NEAR_RINGS].min()))
    may_be_ground = peak.family is None and bool(peak.patch.mask[-1].any())
    yield spot_k / (_PLAIN_IF_CUT_OFF_K if may_be_ground else PLAIN_K)
    if is_past_limit(peak, scene):
        yield min(rise_k, peak.local_k if in_view else peak.value - float(peak.ring_highs[_NEAR_RINGS].min())) / PLAIN_K
    if peak.host is not None and peak.family == "connection":
        yield from _proofs_on_connection(peak, peak.host, rise_k, scene, layout)
    elif peak.family:
        yield spot_k / _PLAIN_ON_EQUIPMENT_K
        yield min(above_all_twins_k(peak, layout), rise_k, peak.local_k) / PLAIN_K


def _proofs_on_connection(peak: Peak, host: Placed, rise_k: float, scene: Scene, layout: Layout) -> Iterator[float]:
    _, _, width, height = host.box
    if peak.patch.area <= max(_LOCAL_AREA_CELLS, _OWN_GLOW * width * height) or is_past_limit(peak, scene):
        yield min(rise_k, peak.local_k) / _PLAIN_ON_EQUIPMENT_K
    # A twin that reads below the structure is showing the sky.
    twin_c = max(min(twin_maxima_c(peak, layout), default=peak.value), scene.levels.cool)
    yield min((peak.value - twin_c) / PLAIN_K, peak.local_k / _DISTINCT_K)
    if peak.value >= _USUAL_LIMIT_C:
        # In a close-up the hot part is all the structure there is, so its rise cannot be told.
        yield peak.local_k / _PLAIN_IF_CUT_OFF_K
