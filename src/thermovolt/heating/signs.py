"""The physical signs by which a hot spot differs from ordinary warmth, as numbers for the ranker.

Differences in kelvin enter as logarithms, so that no single one can outvote the rest. None is an absolute
temperature, which would tie the ranker to a climate.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from thermovolt.heating.layout import Layout
from thermovolt.heating.peaks import BELOW_STRUCTURE_K, RING_RADII, Peak
from thermovolt.heating.scene import Scene
from thermovolt.records.equipment import Family

_SOFTENING_K = 0.5
"""Added to a difference before dividing by it."""
_LOWEST_SHARE = -0.3
_OUTLINE_ERROR_CELLS = 3.0
_SAFE_MARGIN_CELLS = 20
_GROUND_FROM_SHARE = 0.6
_FAR_RING = RING_RADII.index(32)


class Signs(NamedTuple):
    enclosed: float
    """Above everything on the best ring round it."""
    rise: float
    """Above the usual structure."""
    rise_in_spreads: float
    """The same, over how much the structure itself varies."""
    above_warmest_tenth: float
    """Above nine tenths of the structure, as a share of the peak's height over its background."""
    above_other_peaks: float
    above_far: float
    """Above nine tenths of the far rings."""
    above_far_share: float
    area: float
    clear_of_border: float
    on_connection: float
    above_twins: float

    needle: float
    """Falls away within two cells, as a glint does."""
    structure_spread: float
    """Sun warms a structure unevenly."""
    only_wires: float
    """Beside wires that are too thin to read true, any clamp looks hot."""
    as_warm_elsewhere: float
    crowded: float
    """Amid walls or steelwork, not out where conductors run."""
    runs_out_of_view: float
    """As ground, roofs and a lens's vignetting do."""
    reaches_bottom: float
    low_in_view: float
    off_centre: float
    on_column: float
    on_body: float
    has_twins: float


AGAINST = frozenset(Signs._fields[Signs._fields.index("needle") :])
"""The signs that speak against a fault. Fitting holds each weight to its physical direction."""


def signs_of(peak: Peak, peaks: Sequence[Peak], scene: Scene, layout: Layout) -> Signs:
    """The signs of one of a scene's `peaks`."""
    levels, value, patch = scene.levels, peak.value, peak.patch
    height, width = scene.peak.shape
    spread_k = levels.warm - levels.cool + _SOFTENING_K
    relief_k = float(scene.relief_k[peak.row, peak.column]) + _SOFTENING_K
    far = float(peak.ring_highs[_FAR_RING:].mean())
    others = (other.value for other in peaks if not patch.mask[other.row, other.column])
    margin = min(peak.column, peak.row, width - 1 - peak.column, height - 1 - peak.row, _SAFE_MARGIN_CELLS)
    twins_c = twin_maxima_c(peak, layout) if peak.family == "connection" else []
    return Signs(
        enclosed=_squashed(peak.enclosed_k),
        rise=_squashed(value - levels.usual),
        rise_in_spreads=_squashed((value - levels.usual) / spread_k),
        above_warmest_tenth=_share(value - levels.warmest_tenth, relief_k),
        above_other_peaks=_squashed(value - max(others, default=levels.usual)),
        above_far=_squashed(value - max(far, levels.cool - BELOW_STRUCTURE_K)),
        above_far_share=_share(value - far, relief_k),
        area=math.log(patch.area),
        clear_of_border=math.log1p(margin),
        on_connection=_nearness(peak, "connection"),
        above_twins=_squashed(value - min(twins_c, default=value)),
        needle=_squashed(value - float(peak.ring_tops[0])),
        structure_spread=math.log(spread_k),
        only_wires=levels.thinness,
        as_warm_elsewhere=math.log(max(np.count_nonzero(scene.peak >= patch.floor) / patch.area, 1)),
        crowded=float(peak.ring_fills[_FAR_RING]),
        runs_out_of_view=math.log1p(patch.cells_on_border),
        reaches_bottom=float(patch.mask[-1].any()),
        low_in_view=max(peak.row / height - _GROUND_FROM_SHARE, 0),
        off_centre=math.hypot(peak.column / width - 0.5, peak.row / height - 0.5),
        on_column=_nearness(peak, "column"),
        on_body=_nearness(peak, "body"),
        has_twins=float(bool(twins_c)),
    )


def twin_maxima_c(peak: Peak, layout: Layout) -> list[float]:
    """The warmest reading of each twin of what a peak is on."""
    twins = layout.twins_of(peak.host) if peak.host else []
    return [twin.equipment.max_c for twin in twins if twin.equipment.max_c is not None]


def _nearness(peak: Peak, family: Family) -> float:
    gaps = (gap for item, gap in peak.near if item.equipment.family == family)
    return math.exp(-min(gaps, default=math.inf) / _OUTLINE_ERROR_CELLS)


def _squashed(difference: float) -> float:
    return math.copysign(math.log1p(abs(difference)), difference)


def _share(difference_k: float, relief_k: float) -> float:
    return min(max(difference_k / relief_k, _LOWEST_SHARE), 1.0)
