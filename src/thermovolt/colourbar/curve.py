"""From a position on the bar to a temperature, with an honest error bar.

Cameras draw a straight bar even when they equalise the picture, and this, not the matching of colours, is where most
of the error comes from. Equalising gives more colours to the temperatures that the scene has much of, so the picture's
own histogram shows which way the curve would bend, though not how far. Printed readings say how far. Without one, a
FLIR picture that looks equalised gets half of the bend.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from thermovolt.colourbar.labels import ScaleError
from thermovolt.colourbar.printed import Reading
from thermovolt.formats.temperatures import ZERO_C_IN_K
from thermovolt.messages import listed_words, message
from thermovolt.palettes import LEVELS

Table = NDArray[np.float64]
"""One value for each level of the palette."""

POSITIONS = np.linspace(0, 1, LEVELS)
_MIDDLE = (4 * POSITIONS * (1 - POSITIONS)) ** 0.3
"""The labels pin the curve at the ends, so doubt about its shape tapers there."""
_PLANCK_B_K = 1440.0
"""The second radiation constant over 10 µm, the middle of a long-wave camera's band."""

# Shares of the span. They were set on real and on simulated equalised pictures; see benchmarks/colour_bar.py.
_BASE_DOUBT = 0.03
_TICK_DOUBT = 0.02
_UNKNOWN_MAKER_DOUBT = 0.05
_HIDDEN_RANGE_DOUBT = (0.0, 0.95, 1.0), (0.42, 0.25, 0.0)
_BEND_DOUBT = 0.92
_DOUBT_BY_FLATNESS = (0.6, 0.7, 0.76, 0.88), (0.0, 0.07, 0.25, 0.5)
_LIKELIHOOD_BY_PEAK = (5.5, 7.5), (1.0, 0.4)
_LIKELIHOOD_BY_COLD_SHARE = (0.05, 0.12), (1.0, 0.4)
_FLIR_SHAPE_DOUBT = 0.7
_FLIR_BEND = 0.5
_BEND_BY_PEAK = (4.0, 6.0), (1.0, 0.0)
_BEND_BY_COLD_SHARE = (0.04, 0.06), (1.0, 0.0)
_READING_REACH = 0.25
_READING_TOLERANCE = 0.03
_MAX_MISS = 0.45
_MAX_UNEXPLAINED_MISS = 0.3
_MAX_LEEWAY = 0.2
_CLIPPED_SHARE = 0.02
_END_SHARE = 0.1
_PLATEAU_DENSITY = 0.8
_FULL_EQUALISATION = 0.8
_MAX_BEND = 1.3
_HISTOGRAM_BLUR_LEVELS = 6
_MIN_END_DENSITY = 4e-4
_HIDDEN_RANGE_SHARE = 0.3
_READING_NAMES = {
    "spot": message("spot"),
    "mean": message("mean"),
    "maximum": message("maximum"),
}


@dataclass(frozen=True)
class Check:
    """A printed reading, and how to work out the same quantity from a table of temperatures."""

    name: str
    reading: Reading
    estimate: Callable[[Table], float]
    position: float
    """The part of the bar that the reading tests."""
    leeway: float = 0.0
    """A share of the span by which the two may differ although the curve is right."""


@dataclass(frozen=True, eq=False)
class Curve:
    celsius: Table
    doubt_k: Table
    notes: tuple[str, ...] = ()
    missed: bool = False
    """Whether it was corrected to meet the readings."""


def ticked_curve(positions: Sequence[float], values_c: Sequence[float], checks: Sequence[Check]) -> Curve:
    """Ticks state the curve themselves. Raises ScaleError if a reading contradicts them."""
    celsius = np.interp(POSITIONS, positions, values_c)
    _refuse_contradictions(checks, celsius, celsius)
    return Curve(celsius, np.full(LEVELS, _TICK_DOUBT * np.ptp(celsius)))


def rough_curve(low_c: float, high_c: float, note: str) -> Curve:
    return Curve(_in_temperature(POSITIONS, low_c, high_c), np.full(LEVELS, _MAX_MISS * (high_c - low_c)), (note,))


def estimated_curve(
    low_c: float, high_c: float, histogram: Table, cold_share: float, checks: Sequence[Check], *, flir: bool
) -> Curve:
    """The curve of a bar that is labelled only at its ends. Raises ScaleError if a reading contradicts it."""
    span_k = high_c - low_c
    spread = _in_radiance if flir else _in_temperature
    straight = spread(POSITIONS, low_c, high_c)
    density = _density(histogram)
    bend = spread(_unequalised(density), low_c, high_c) - straight
    doubt_k = _equalisation_doubt(density, bend / span_k, cold_share, flir=flir) * span_k
    if not flir:
        doubt_k += _UNKNOWN_MAKER_DOUBT * span_k * _MIDDLE
        # Some cameras label the bar with the scene's extremes, yet spend its colours on a narrower range.
        if cold_share > _HIDDEN_RANGE_SHARE:
            doubt_k = np.maximum(doubt_k, span_k * np.interp(POSITIONS, *_HIDDEN_RANGE_DOUBT))
    _refuse_contradictions(checks, straight, straight + _MAX_BEND * bend)
    curve = Curve(straight, doubt_k)
    if exact := [check for check in checks if _pins_curve(check, straight)]:
        curve = _checked(curve, bend, exact)
    elif flir:
        likelihood = np.interp(density.max(), *_BEND_BY_PEAK) * np.interp(cold_share, *_BEND_BY_COLD_SHARE)
        curve = Curve(straight + _FLIR_BEND * likelihood * bend, doubt_k)
    notes = curve.notes or (message("No printed reading confirms how the camera spread its colours over the scale."),)
    return Curve(curve.celsius, curve.doubt_k + _BASE_DOUBT * span_k, notes, curve.missed)


def _refuse_contradictions(checks: Sequence[Check], straight: Table, bent: Table) -> None:
    """A reading wins over the colours: where no equalising could bring the two together, the scale is not used."""
    span_k = straight[-1] - straight[0]
    for check in checks:
        miss_k = _miss_k(check, straight)
        # Strong equalising moves a mean further than the bend that the histogram shows.
        unexplained_k = 0 if check.name == "mean" else abs(np.median([0, miss_k, _miss_k(check, bent)]))
        # A reading that is exact enough to correct the curve, but too far off to do so, must not go unheeded.
        most_miss = _MAX_MISS + (check.leeway if check.leeway >= _MAX_LEEWAY else 0)
        far = unexplained_k / span_k > _MAX_UNEXPLAINED_MISS + check.leeway or abs(miss_k) / span_k >= most_miss
        clipped = check.position > 1 - _END_SHARE if miss_k > 0 else check.position < _END_SHARE
        # A marker that follows the hottest point, which sets the top of the scale, may hide all of it.
        hidden = check.name == "spot" and abs(check.reading.value - straight[-1]) < _END_SHARE * span_k
        # The extent of a maximum's area is a guess, so its hottest point may have been missed.
        if far and not (clipped or (miss_k > 0 and (hidden or check.name == "maximum"))):
            raise ScaleError(
                message(
                    "the picture prints a {name} reading of {reading_c:.1f} °C where its colours give "
                    "{estimate_c:.0f} °C",
                    name=_READING_NAMES[check.name],
                    reading_c=check.reading.value,
                    estimate_c=check.estimate(straight),
                )
            )


def _pins_curve(check: Check, straight: Table) -> bool:
    unclipped = _CLIPPED_SHARE < check.position < 1 - _CLIPPED_SHARE
    return (
        unclipped and check.leeway < _MAX_LEEWAY and abs(_miss_k(check, straight)) < _MAX_MISS * float(np.ptp(straight))
    )


def _equalisation_doubt(density: Table, bend: Table, cold_share: float, *, flir: bool) -> Table:
    """Equalising flattens the histogram. Tall peaks speak against it, as does a scale set by hand that clips the cold.

    A histogram that is nearly level no longer shows the bend, which may then be of any shape.
    """
    likelihood = np.interp(density.max(), *_LIKELIHOOD_BY_PEAK) * np.interp(cold_share, *_LIKELIHOOD_BY_COLD_SHARE)
    unseen = np.interp(np.minimum(density, 1).mean(), *_DOUBT_BY_FLATNESS)
    if flir:  # The histogram shows the size of its bend better than the place where the bend changes sides.
        unseen = max(unseen, _FLIR_SHAPE_DOUBT * np.abs(bend).max())
    return np.asarray(likelihood * np.maximum(_BEND_DOUBT * np.abs(bend), unseen * _MIDDLE))


def _checked(curve: Curve, bend: Table, checks: Sequence[Check]) -> Curve:
    """Bend the curve as far as the readings ask, then pull it through those that it still misses."""
    span_k = curve.celsius[-1] - curve.celsius[0]
    checks = sorted(checks, key=lambda check: check.position)
    positions = np.array([check.position for check in checks])
    tolerances_k = span_k * np.array([_READING_TOLERANCE + check.leeway for check in checks])
    misses_k = np.array([_miss_k(check, curve.celsius) for check in checks])
    # A reading vouches for its own part of the bar only.
    remoteness = np.abs(POSITIONS[:, None] - positions).min(axis=1) / _READING_REACH
    doubt_k = np.minimum(curve.doubt_k, tolerances_k.max() / 2 + curve.doubt_k * remoteness)
    names = listed_words(dict.fromkeys(_READING_NAMES[check.name] for check in checks))
    if (np.abs(misses_k) <= tolerances_k).all():
        return Curve(curve.celsius, doubt_k, (message("The colours agree with the printed {names}.", names=names),))
    leverage = np.array([check.estimate(curve.celsius + bend) - check.estimate(curve.celsius) for check in checks])
    leverage /= tolerances_k
    bent = (
        curve.celsius + np.clip(leverage @ (misses_k / tolerances_k) / (1 + leverage @ leverage), 0, _MAX_BEND) * bend
    )
    left_k = np.array([_miss_k(check, bent) for check in checks])
    left_k -= np.clip(left_k, -tolerances_k / 2, tolerances_k / 2)
    pull = np.interp(POSITIONS, [0, *positions, 1], [0, *left_k, 0])
    celsius = np.clip(np.maximum.accumulate(bent + pull), curve.celsius[0], curve.celsius[-1])
    worst_k = np.abs(misses_k).max()
    shaken_k = worst_k * np.clip(remoteness, 0.3, 1) * np.minimum(10 * np.minimum(POSITIONS, 1 - POSITIONS), 1)
    if len(checks) == 1:
        # A lone reading may be the one at fault, so the error bar keeps hold of the uncorrected curve.
        shaken_k = np.maximum(shaken_k, np.abs(celsius - curve.celsius))
    note = message(
        "The colours missed the printed {names} by {worst_k:.1f} K, and were corrected.", names=names, worst_k=worst_k
    )
    return Curve(celsius, np.maximum(doubt_k, shaken_k), (note,), missed=True)


def _miss_k(check: Check, celsius: Table) -> float:
    return check.reading.value - check.estimate(celsius)


def _density(histogram: Table) -> Table:
    """A smoothed histogram with a mean of 1."""
    smooth = cv2.GaussianBlur(histogram[None] + 1e-6, (0, 0), _HISTOGRAM_BLUR_LEVELS, borderType=cv2.BORDER_REFLECT)[0]
    return np.asarray(smooth / smooth.mean())


def _unequalised(density: Table) -> Table:
    """Where each level would lie on an even scale, had the camera equalised the picture up to a plateau."""
    if min(density[: LEVELS // 4].mean(), density[-LEVELS // 4 :].mean()) < _MIN_END_DENSITY:
        return POSITIONS  # An equalised picture uses its whole palette.
    widths = 1 - _FULL_EQUALISATION * np.minimum(density / _PLATEAU_DENSITY, 1)
    edges = np.concatenate([[0], widths[:-1] + widths[1:]]).cumsum()
    return np.asarray(edges / edges[-1])


def _in_temperature(shares: Table, low_c: float, high_c: float) -> Table:
    return low_c + shares * (high_c - low_c)


def _in_radiance(shares: Table, low_c: float, high_c: float) -> Table:
    """FLIR cameras spread their colours evenly over the detector's signal, which follows Planck's law."""
    low, high = 1 / np.expm1(_PLANCK_B_K / (np.array([low_c, high_c]) + ZERO_C_IN_K))
    return np.asarray(_PLANCK_B_K / np.log1p(1 / (low + shares * (high - low))) - ZERO_C_IN_K)
