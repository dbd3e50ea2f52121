"""A scale from numbers along a bar, which vouch for each other."""

from collections.abc import Sequence
from itertools import combinations, product, zip_longest

import numpy as np
from numpy.typing import NDArray

from thermovolt.colourbar.bar import Bar
from thermovolt.colourbar.labels import ScaleError, agreed_label, parse_label, possible_values
from thermovolt.colourbar.ocr import Text
from thermovolt.colourbar.page import Page
from thermovolt.messages import message

MIN_TICKS = 3

_MAX_TICKS = 12
_MAX_SIDE_GAP = 3.0
_TOLERANCE = 0.015
_MIN_AGREEMENT = 0.7
_MIN_REACH = 0.35
_MIN_STEADY_SHARE = 0.8
_MAX_UNEVENNESS = 1.3
_ROUND_STEPS = (0.5, 1, 2, 2.5, 5, 10, 20, 25, 50, 100)


def find_ticks(bar: Bar, texts: Sequence[Text]) -> list[Text]:
    """The longest row of numbers along the bar or on it, from its bottom or left."""
    axis = 0 if bar.upright else 1
    near = [
        text
        for text in texts
        if parse_label(text, least=0)
        and bar.box.gaps(text.box)[axis] < _MAX_SIDE_GAP * text.box.height
        and bar.box.gaps(text.box)[1 - axis] < -0.1 * text.box.height
    ]
    rows = [[other for other in near if text.box.gaps(other.box)[axis] < 0] for text in near]
    longest: list[Text] = max(rows, key=len, default=[])
    row = sorted(longest, key=lambda text: bar.position_of(*text.box.centre))
    return row[:: len(row) // (_MAX_TICKS + 1) + 1]


def read_ticks(page: Page, bar: Bar, ticks: Sequence[Text]) -> tuple[list[float], list[float]]:
    """Positions along the bar, from 0 to 1, and the values there."""
    positions = np.array([bar.position_of(*tick.box.centre) for tick in ticks])
    # One careful reading guards against a slip that skimming makes in every tick, such as a missed point.
    middle = [ticks[len(ticks) // 2]]
    confirmed = abs(_values(middle)) == abs(_values(page.read_with_care(middle)))
    ends = _line_through(positions, _values(ticks)) if confirmed.all() else None
    if ends := ends or _line_through(positions, _values(ticks := page.read_with_care(ticks))):
        return [0.0, 1.0], ends
    spacing = np.diff(positions)
    if len(ticks) > MIN_TICKS and spacing.max() < _MAX_UNEVENNESS * spacing.min():
        # An equalised picture can have evenly spaced ticks with uneven values, from one end of the bar to the other.
        if max(positions[0], 1 - positions[-1]) < spacing.min() / 4:
            agreed = [agreed_label(page.rgb, tick, bar).value for tick in ticks]
            if (np.diff(agreed) > 0).all():
                return [0.0, *positions[1:-1].tolist(), 1.0], agreed
        elif series := _round_series([possible_values(page.rgb, tick, bar) for tick in ticks]):
            return [0.0, 1.0], _ends(positions, np.array(series))
    raise ScaleError(message("its ticks do not agree with each other"))


def _values(ticks: Sequence[Text]) -> NDArray[np.float64]:
    return np.array([label.value if (label := parse_label(tick)) else np.nan for tick in ticks])


def _line_through(positions: NDArray[np.float64], values: NDArray[np.float64]) -> list[float] | None:
    """The values at the bar's ends, by the line that most ticks lie on.

    A tick mark reads as a minus, and a minus can be missed, so only sizes are fitted and the line gives the signs.
    """
    sizes = np.abs(values)
    lines = {}
    for (i, j), (near, far) in product(combinations(range(len(values)), 2), product((1, -1), repeat=2)):
        slope = (far * sizes[j] - near * sizes[i]) / max(positions[j] - positions[i], _TOLERANCE)
        expected = near * sizes[i] + slope * (positions - positions[i])
        agree = np.abs(np.abs(expected) - sizes) < _TOLERANCE * abs(slope)
        negative = agree & (expected < 0) & (sizes > 0)
        if 2 * (values[negative] < 0).sum() >= negative.sum():
            lines[int(agree.sum()), bool(slope > 0)] = positions[agree], np.copysign(sizes, expected)[agree]
    if not lines or max(lines)[0] < max(MIN_TICKS, _MIN_AGREEMENT * len(values)):
        return None
    places, signed = lines[max(lines)]
    return _ends(places, signed) if np.ptp(places) >= _MIN_REACH else None


def _round_series(readings: Sequence[Sequence[float]]) -> list[float] | None:
    """For blurred ticks: the one rising series of round numbers that each was read as, to within a character.

    It must pass through a tick that reads the same in nearly every view.
    """
    fits = {}
    steady = [
        (index, value)
        for index, values in enumerate(readings)
        for value in set(values)
        if values.count(value) >= max(_MIN_STEADY_SHARE * len(values), MIN_TICKS)
    ]
    for step, (index, value) in product(_ROUND_STEPS, steady):
        if value % step == 0:
            series = tuple(value + step * (other - index) for other in range(len(readings)))
            slips = [
                min((_slips(expected, value) for value in seen), default=2)
                for expected, seen in zip(series, readings, strict=True)
            ]
            if max(slips) <= 1 and 2 * sum(slips) <= len(slips):
                fits[series] = sum(slips)
    best = [series for series, slips in fits.items() if slips == min(fits.values())]
    return list(best[0]) if len(best) == 1 else None


def _slips(expected: float, read: float) -> int:
    return sum(a != b for a, b in zip_longest(f"{expected:g}", f"{read:g}"))


def _ends(positions: NDArray[np.float64], values: NDArray[np.float64]) -> list[float]:
    slope, first = np.polyfit(positions, values, 1)
    return [float(first), float(first + slope)]
