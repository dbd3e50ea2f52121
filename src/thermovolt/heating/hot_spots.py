"""Which peaks are hot spots: those that the ranker believes, and those that are too plain to need it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from thermovolt.heating.layout import Layout
from thermovolt.heating.peaks import RING_RADII, Peak
from thermovolt.heating.ranker import Ranker
from thermovolt.heating.scene import WARMEST_CLEAR_SKY_C, Scene
from thermovolt.heating.signs import signs_of, twin_maxima_c
from thermovolt.records.measurement import Part

MIN_RISE_K = 1.5
"""Below this, differences of emissivity and of exposure to the sky are as likely a cause as current."""
_PLAIN_ON_CONNECTION_K = 10.0
_PLAIN_ANYWHERE_K = 15.0
_LOCAL_AREA_CELLS = 800
"""An unnamed warm thing larger than this may be a whole tank or cabinet."""
_OWN_GLOW = 3
"""A patch more than this many times the size of a connection is the warmth of something else."""
_DISTINCT_K = 5.0
_TANK_PATCH_K = 10.0
_SEPARATELY_LOADED = ("transformer_tank", "conservator")
_LOWEST_LIMIT_C: dict[Part, float] = {"fuse": 55, "bushing_head": 55, "ct_connection": 55, "breaker_contact": 55}
_USUAL_LIMIT_C = 80.0
"""With `_LOWEST_LIMIT_C`, the temperatures at which DL/T 664 calls a part serious whatever its twins read."""
_NEAR_RINGS = slice(RING_RADII.index(8) + 1)
_SAME_FAULT_CELLS = 10
_SAME_CONTACT_SHARE = 0.3
"""Of a disconnector's length, whose jaw and pivot are separate faults."""
_SUN_C = 80.0
_SUN_RADIUS_CELLS = 8
_SUN_SKY_K = 8.0
_SUN_ROUNDNESS = 0.6
_LOG_ODDS_PER_SCORE = 4.0


@dataclass(frozen=True, eq=False)
class HotSpot:
    peak: Peak
    margin: float
    """Log odds above what is just enough to report."""
    is_plain: bool
    """The figures alone prove it."""


def score_of(margin: float) -> float:
    return round((1 + math.tanh(margin / _LOG_ODDS_PER_SCORE)) / 2, 4)


def weigh(peaks: Sequence[Peak], scene: Scene, layout: Layout, ranker: Ranker) -> list[HotSpot]:
    """Every peak that could be a fault, with its margin."""
    weights = ranker.with_kinds if layout.has_kinds else ranker.without_kinds
    spots = []
    for peak in peaks:
        if could_be_fault(peak, scene, layout):
            learned, plain = weights.margin(signs_of(peak, peaks, scene, layout)), _plain_margin(peak, scene, layout)
            spots.append(HotSpot(peak, max(learned, plain), is_plain=plain >= 0))
    return spots


def one_for_each_fault(spots: Sequence[HotSpot]) -> list[HotSpot]:
    """The hottest point of each fault that is worth reporting, with the best margin of any of its peaks."""
    faults: list[HotSpot] = []
    for spot in sorted((spot for spot in spots if spot.margin >= 0), key=lambda spot: -spot.peak.value):
        index = next((index for index, fault in enumerate(faults) if _is_warmed_by(spot.peak, fault.peak)), None)
        if index is None:
            faults.append(spot)
        else:
            faults[index] = replace(faults[index], margin=max(faults[index].margin, spot.margin))
    return faults


def could_be_fault(peak: Peak, scene: Scene, layout: Layout) -> bool:
    stands_out_k = peak.value - min(float(peak.ring_highs.min()), scene.levels.cool)
    if stands_out_k < max(MIN_RISE_K, scene.least_contrast_k) or peak.is_one_pixel or is_sun(peak, scene):
        return False
    if peak.family == "body" and not is_past_limit(peak, scene):
        return peak.value - peak.base >= _TANK_PATCH_K or _above_all_twins_k(peak, layout) >= _PLAIN_ANYWHERE_K
    return True


def is_sun(peak: Peak, scene: Scene) -> bool:
    """A small, round and very hot disc in open sky, with nothing to hold it up."""
    _, _, width, height = peak.patch.box
    if peak.value < _SUN_C or peak.family is not None or max(width, height) > 2 * _SUN_RADIUS_CELLS:
        return False
    sky = float(peak.ring_tops.min())
    is_round = peak.patch.area >= _SUN_ROUNDNESS * max(width, height) ** 2
    return is_round and sky < min(scene.levels.usual - _SUN_SKY_K, WARMEST_CLEAR_SKY_C)


def _plain_margin(peak: Peak, scene: Scene, layout: Layout) -> float:
    """Not negative where the figures alone prove a fault; it grows by one as they double."""
    strength = max(_proofs(peak, scene, layout), default=0.0) if scene.has_temperatures else 0.0
    return math.log2(strength) if strength >= 1 else -math.inf


def _proofs(peak: Peak, scene: Scene, layout: Layout) -> Iterator[float]:
    """Each of the figures that could prove a fault, as a multiple of what is enough."""
    rise_k = (peak.value - scene.levels.usual) * (1 - scene.levels.thinness)
    # Unlike `enclosed_k`, these overlook a conductor that carries the heat away.
    local_k = peak.value - float(peak.ring_highs.min())
    abrupt_k = peak.value - float(peak.ring_highs[_NEAR_RINGS].min())
    in_view = not peak.patch.cells_on_border
    if peak.host is not None and peak.family == "connection":
        if peak.patch.area <= max(_LOCAL_AREA_CELLS, _OWN_GLOW * peak.host.box[2] * peak.host.box[3]):
            yield min(rise_k, local_k) / _PLAIN_ON_CONNECTION_K
        # A twin that reads far below the structure is showing the sky.
        twin_c = max(min(twin_maxima_c(peak, layout), default=peak.value), scene.levels.cool)
        yield min((peak.value - twin_c) / _PLAIN_ANYWHERE_K, local_k / _DISTINCT_K)
    elif peak.family:
        yield min(_above_all_twins_k(peak, layout), rise_k, local_k) / _PLAIN_ANYWHERE_K
    if peak.patch.area <= _LOCAL_AREA_CELLS and not peak.patch.mask[-1].any():
        yield (
            min(rise_k, peak.enclosed_k if in_view else peak.value - float(peak.ring_tops[_NEAR_RINGS].min()))
            / _PLAIN_ANYWHERE_K
        )
    if is_past_limit(peak, scene):
        # Vignetting and ground run out of view and fade slowly.
        yield min(rise_k, local_k if in_view or peak.family == "connection" else abrupt_k) / _PLAIN_ANYWHERE_K
        if peak.family == "connection" and peak.value >= _USUAL_LIMIT_C:
            # In a close-up the hot part is all the structure there is.
            yield local_k / (2 * _PLAIN_ANYWHERE_K)


def _above_all_twins_k(peak: Peak, layout: Layout) -> float:
    """0 for the tank of a transformer, whose neighbour may carry quite another load."""
    if peak.host is None or peak.host.equipment.kind in _SEPARATELY_LOADED:
        return 0.0
    return peak.value - max(twin_maxima_c(peak, layout), default=peak.value)


def is_past_limit(peak: Peak, scene: Scene) -> bool:
    return scene.has_temperatures and peak.value >= _LOWEST_LIMIT_C.get(peak.part, _USUAL_LIMIT_C)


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
