"""Which peaks are hot spots: those that the ranker believes, and those that are too plain to need it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from thermovolt.heating.layout import Layout
from thermovolt.heating.peaks import Peak
from thermovolt.heating.plain_faults import PLAIN_K, above_all_twins_k, is_past_limit, plain_margin
from thermovolt.heating.ranker import Ranker
from thermovolt.heating.scene import WARMEST_CLEAR_SKY_C, Scene
from thermovolt.heating.signs import signs_of

MIN_RISE_K = 1.5
"""Below this, differences of emissivity and of exposure to the sky are as likely a cause as current."""
_TANK_PATCH_K = 10.0
_STRAY_HEAT_SHARE = 0.15
"""Mild warmth below this share of the worst fault in view may be its heat, conducted or reflected."""
_SAME_FAULT_CELLS = 10
_SAME_CONTACT_SHARE = 0.3
"""Of a disconnector's length, whose jaw and pivot are separate faults."""
_SUN_C = 80.0
_SUN_RADIUS_CELLS = 8
_SUN_SKY_K = 8.0
_SUN_ROUNDNESS = 0.6
_FAINTEST_WIRE_K = 2.0


@dataclass(frozen=True, eq=False)
class HotSpot:
    peak: Peak
    margin: float
    """Log odds above what is just enough to report."""
    is_plain: bool
    """The figures alone prove it."""


def score_of(margin: float) -> float:
    """The logistic function, written so that it cannot overflow."""
    return round((1 + math.tanh(margin / 2)) / 2, 4)


def weigh(peaks: Sequence[Peak], scene: Scene, layout: Layout, ranker: Ranker) -> list[HotSpot]:
    """Every peak that could be a fault, with its margin."""
    weights = ranker.with_kinds if layout.has_kinds else ranker.without_kinds
    spots = []
    for peak in peaks:
        if could_be_fault(peak, scene, layout):
            learned, plain = weights.margin(signs_of(peak, peaks, scene, layout)), plain_margin(peak, scene, layout)
            spots.append(HotSpot(peak, max(learned, plain), is_plain=plain >= 0))
    return spots


def one_for_each_fault(spots: Sequence[HotSpot]) -> list[HotSpot]:
    """The hottest point of each fault that is worth reporting, with the best margin of any of its peaks."""
    faults: list[HotSpot] = []
    for spot in sorted((spot for spot in spots if spot.margin >= 0), key=lambda spot: -spot.peak.value):
        index = next((index for index, fault in enumerate(faults) if _is_warmed_by(spot.peak, fault.peak)), None)
        if index is not None:
            faults[index] = replace(faults[index], margin=max(faults[index].margin, spot.margin))
        elif spot.is_plain or not faults or spot.peak.excess_k >= _STRAY_HEAT_SHARE * faults[0].peak.excess_k:
            faults.append(spot)
    return faults


def could_be_fault(peak: Peak, scene: Scene, layout: Layout) -> bool:
    stands_out_k = max(peak.local_k, peak.value - scene.levels.cool)
    if stands_out_k < max(MIN_RISE_K, scene.least_contrast_k) or peak.is_one_pixel or is_sun(peak, scene):
        return False
    if peak.family == "body" and not is_past_limit(peak, scene):
        return peak.excess_k >= _TANK_PATCH_K or above_all_twins_k(peak, layout) >= PLAIN_K
    return True


def is_sun(peak: Peak, scene: Scene) -> bool:
    """A small, round and very hot disc in open sky, with nothing to hold it up."""
    _, _, width, height = peak.patch.box
    if peak.value < _SUN_C or peak.family is not None or max(width, height) > 2 * _SUN_RADIUS_CELLS:
        return False
    sky = float(peak.ring_tops.min())
    is_round = peak.patch.area >= _SUN_ROUNDNESS * max(width, height) ** 2
    wire_k = float(scene.relief_k[peak.row, peak.column]) - peak.enclosed_k
    return is_round and wire_k < _FAINTEST_WIRE_K and sky < min(scene.levels.usual - _SUN_SKY_K, WARMEST_CLEAR_SKY_C)


def _is_warmed_by(peak: Peak, hotter: Peak) -> bool:
    if peak.patch.mask[hotter.row, hotter.column]:
        return True
    apart = math.hypot(peak.column - hotter.column, peak.row - hotter.row)
    if peak.family == "connection" and peak.host is not None:
        if peak.host is hotter.host:
            return peak.host.is_one_fitting or apart <= _SAME_CONTACT_SHARE * math.hypot(*peak.host.box[2:])
        if hotter.family == "connection":
            return apart <= _SAME_FAULT_CELLS / 2
    return apart <= _SAME_FAULT_CELLS + math.sqrt(hotter.patch.area)
