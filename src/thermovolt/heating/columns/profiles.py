"""A column's temperature along its axis."""

import math

import numpy as np

from thermovolt.heating.columns.patches import Patch, middle_value
from thermovolt.records.base import FloatArray, Mask
from thermovolt.records.equipment import Profile

STEPS = 32
ALONG = (np.arange(STEPS) + 0.5) / STEPS
CAP_SHARE = 0.1
"""Of a column's length at each end: its metal fittings, which say nothing of the insulation."""
INSULATION = np.abs(ALONG - 0.5) < 0.5 - CAP_SHARE
_NEIGHBOURS = (np.arange(STEPS) + np.array([[-1], [0], [1]])).clip(0, STEPS - 1)


def profile_of(patch: Patch, uncertainty_k: float = 0.0) -> Profile:
    """The median of each step, over the middle half of the column's width, where it faces the camera."""
    margin = patch.mask.shape[1] // 4
    cells = np.where(patch.mask, patch.celsius, np.nan)[:, margin:-margin].reshape(STEPS, -1)
    lower, below, above, upper = _row_quantiles(cells, (0.15, 0.4, 0.6, 0.85))
    median = (below + above) / 2
    spread = (upper - lower)[INSULATION & np.isfinite(median)]
    (start_x, start_y), (end_x, end_y) = patch.axis.point(0), patch.axis.point(1)
    return Profile(
        start=(round(start_x, 1), round(start_y, 1)),
        end=(round(end_x, 1), round(end_y, 1)),
        celsius=tuple(None if math.isnan(value) else round(value, 2) for value in median.tolist()),
        unevenness_k=round(middle_value(spread) / 2, 3) if spread.size else 0.0,
        uncertainty_k=round(uncertainty_k, 3),
    )


def _row_quantiles(rows: FloatArray, shares: tuple[float, ...]) -> FloatArray:
    """(shares, rows), passing over NaN. `np.nanquantile` would cost more than the network does."""
    last = np.isfinite(rows).sum(axis=1) - 1
    picks = np.rint(np.outer(shares, last)).astype(int)
    quantiles: FloatArray = np.sort(rows, axis=1)[np.arange(len(rows)), picks]
    return quantiles


def temperatures(profile: Profile) -> FloatArray:
    """A stored profile as `STEPS` values, NaN where nothing was measured."""
    values = np.array(profile.celsius, dtype=np.float32)
    return values.take((ALONG * len(values)).astype(np.intp))


def neighbourhoods(profiles: FloatArray) -> FloatArray:
    """From (..., steps) to (..., 3, steps): the value before each step, its own, and the one after."""
    return profiles[..., _NEIGHBOURS]


def step_at(along: float) -> int:
    return min(max(int(along * STEPS), 0), STEPS - 1)


def steps_within(extent: tuple[float, float], margin: float = 0.0) -> Mask:
    """The steps of insulation between two places, or within `margin` of them."""
    within: Mask = INSULATION & (extent[0] - margin < ALONG) & (extent[1] + margin > ALONG)
    return within


def run_around(selected: Mask, index: int) -> tuple[float, float]:
    """From and to, as shares of the length, of the unbroken run of selected steps that holds `index`."""
    breaks = np.flatnonzero(~selected)
    first, stop = breaks[breaks < index].max(initial=-1) + 1, breaks[breaks > index].min(initial=len(selected))
    return int(first) / len(selected), int(stop) / len(selected)
