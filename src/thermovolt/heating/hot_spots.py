"""Which peaks are hot spots: those that the ranker believes, and those that are too plain to need it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from thermovolt.heating.layout import Layout
from thermovolt.heating.peaks import Peak
from thermovolt.heating.ranker import Ranker
from thermovolt.heating.scene import Scene, quantiles
from thermovolt.heating.signs import signs_of, twin_maxima_c
from thermovolt.records.measurement import Part

MIN_RISE_K = 1.5
"""Below this, differences of emissivity and of exposure to the sky are as likely a cause as current."""
_PLAIN_ON_CONNECTION_K = 10.0
_PLAIN_OVER_TWINS_K = 10.0
_PLAIN_ANYWHERE_K = 15.0
_LOCAL_AREA_CELLS = 800
"""An unnamed warm thing larger than this may be a whole tank or cabinet."""
_TANK_PATCH_K = 10.0
_LOWEST_LIMIT_C: dict[Part, float] = {"fuse": 55, "bushing_head": 55, "ct_connection": 55, "breaker_contact": 55}
_USUAL_LIMIT_C = 80.0
"""With `_LOWEST_LIMIT_C`, the temperatures at which DL/T 664 calls a part serious whatever its twins read."""
_SUN_C = 80.0
_SUN_RADIUS_CELLS = 8
_SUN_SKY_K = 8.0
_WARMEST_CLEAR_SKY_C = 15.0
_SUN_ROUNDNESS = 0.6
_LOG_ODDS_PER_SCORE = 4.0


@dataclass(frozen=True, eq=False)
class HotSpot:
    peak: Peak
    margin: float
    """Log odds above what is just enough to report."""


def score_of(margin: float) -> float:
    return round((1 + math.tanh(margin / _LOG_ODDS_PER_SCORE)) / 2, 4)


def weigh(peaks: Sequence[Peak], scene: Scene, layout: Layout, ranker: Ranker) -> list[HotSpot]:
    """Every peak that could be a fault, with its margin."""
    weights = ranker.with_kinds if layout.has_kinds else ranker.without_kinds
    return [
        HotSpot(peak, max(weights.margin(signs_of(peak, peaks, scene, layout)), _plain_margin(peak, scene, layout)))
        for peak in peaks
        if could_be_fault(peak, scene)
    ]


def one_for_each_fault(spots: Sequence[HotSpot]) -> list[HotSpot]:
    """The hottest point of each fault that is worth reporting, with the best margin of any of its peaks."""
    faults: list[HotSpot] = []
    for spot in sorted((spot for spot in spots if spot.margin >= 0), key=lambda spot: -spot.peak.value):
        index = next((index for index, fault in enumerate(faults) if _is_warmed_by(spot.peak, fault.peak)), None)
        if index is None:
            faults.append(spot)
        else:
            faults[index] = HotSpot(faults[index].peak, max(faults[index].margin, spot.margin))
    return faults


def could_be_fault(peak: Peak, scene: Scene) -> bool:
    stands_out_k = peak.value - min(float(peak.ring_highs.min()), scene.levels.cool)
    if stands_out_k < max(MIN_RISE_K, scene.least_contrast_k) or is_sun(peak, scene):
        return False
    if peak.host is not None and peak.family == "body" and not is_past_limit(peak, scene):
        # A tank or a can is meant to run warm, and warmest at the top.
        (usual,) = quantiles(scene.peak[peak.host.mask], (0.75,))
        return peak.value - usual >= _TANK_PATCH_K
    return True


def is_sun(peak: Peak, scene: Scene) -> bool:
    """A small, round and very hot disc in open sky, with nothing to hold it up."""
    _, _, width, height = peak.patch.box
    if peak.value < _SUN_C or peak.family is not None or max(width, height) > 2 * _SUN_RADIUS_CELLS:
        return False
    sky = float(peak.ring_tops.min())
    is_round = peak.patch.area >= _SUN_ROUNDNESS * max(width, height) ** 2
    return is_round and sky < min(scene.levels.usual - _SUN_SKY_K, _WARMEST_CLEAR_SKY_C)


def _plain_margin(peak: Peak, scene: Scene, layout: Layout) -> float:
    """Not negative where the figures alone prove a fault; it grows by one as they double."""
    if not scene.has_temperatures:
        return -math.inf
    rise_k = peak.value - scene.levels.usual
    # Unlike `enclosed_k`, this overlooks a conductor that carries the heat away.
    local_k = peak.value - float(peak.ring_highs.min())
    proofs = [0.0]
    if is_past_limit(peak, scene):
        proofs.append(local_k / _PLAIN_ON_CONNECTION_K if peak.family else local_k / (2 * _PLAIN_ANYWHERE_K))
    if peak.family == "connection":
        proofs.append(min(rise_k, local_k) / _PLAIN_ON_CONNECTION_K)
        twins_c = twin_maxima_c(peak, layout)
        over_twins_k = peak.value - max(min(twins_c, default=peak.value), _floor_for_twins(peak, scene))
        proofs.append(min(over_twins_k, 2 * local_k) / _PLAIN_OVER_TWINS_K)
    if peak.patch.area <= _LOCAL_AREA_CELLS and not peak.patch.mask[-1].any():
        proofs.append(min(rise_k, peak.enclosed_k) / _PLAIN_ANYWHERE_K)
    return math.log2(max(proofs)) if max(proofs) >= 1 else -math.inf


def _floor_for_twins(peak: Peak, scene: Scene) -> float:
    """A twin that reads below the structure is showing the sky, unless the structure is the hot part itself."""
    return scene.levels.cool if peak.patch.area < np.count_nonzero(scene.peak >= scene.levels.cool) / 2 else -math.inf


def is_past_limit(peak: Peak, scene: Scene) -> bool:
    return scene.has_temperatures and peak.value >= _LOWEST_LIMIT_C.get(peak.part, _USUAL_LIMIT_C)


def _is_warmed_by(peak: Peak, hotter: Peak) -> bool:
    on_one_fitting = peak.host is not None and peak.host is hotter.host and peak.host.equipment.kind == "joint"
    return on_one_fitting or bool(peak.patch.mask[hotter.row, hotter.column])
