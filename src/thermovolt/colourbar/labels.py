"""Reading a bar's scale from the numbers at its ends or along it, and refusing when they are in doubt."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from thermovolt.colourbar.bar import Bar
from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.ocr import Text, read_line
from thermovolt.colourbar.printed import NUMBER, UNIT, value_of
from thermovolt.records.base import ByteArray

# A padlock or an arrow may stand before the number, and is read as a stray letter.
_LABEL = re.compile(rf"(?:[^\d\s.,-]{{1,2}}\s?|[<>~+*]\s?)?{NUMBER}{UNIT}\s?[-|\]]?")
_SURE = 0.85
_PLAUSIBLE = 0.5
# Each view is a margin to left and right in line heights, a stretch, and whether hue is dropped.
# The wide margins are there to take in a minus sign that the detector left out.
_FIRST_VIEWS = ((0.55, 0.1, 1.3, False),)
_FURTHER_VIEWS = ((0.55, 0.1, 1.0, True), (0.3, 0.2, 1.6, True), (0.8, 0.3, 1.1, False), (0.25, 0.0, 1.0, False))
_MAX_END_GAP = 2.5
_MAX_SIDE_GAP = 3.0
_MIN_TICKS = 3
_MAX_TICKS = 14
_TICK_TOLERANCE = 0.015
_MAX_UNEVEN_GAPS = 0.8


class ScaleError(ValueError):
    """The labels do not give a scale that can be trusted. The message says why."""


@dataclass(frozen=True)
class Scale:
    """Printed values at positions along a bar, from 0 at its bottom or left to 1, both ends included."""

    positions: tuple[float, ...]
    values: tuple[float, ...]
    labels: tuple[Text, ...] = ()
    from_ticks: bool = False
    slack: float = 0.0
    """By how much of the bar's length its ends may be misplaced."""

    @property
    def rises(self) -> bool:
        return self.values[-1] > self.values[0]

    @property
    def reversed(self) -> "Scale":
        positions = tuple(1 - position for position in self.positions[::-1])
        return Scale(positions, self.values[::-1], self.labels, self.from_ticks, self.slack)


@dataclass(frozen=True)
class _Label:
    text: Text
    value: float
    decimals: int


def read_scale(rgb: ByteArray, bar: Bar, texts: Sequence[Text], colours_rise: bool | None) -> Scale:
    """The scale that the text round a bar gives. `colours_rise` is what its palette suggests, if anything."""
    ticks = _ticks(bar, texts)
    ends = [_end_text(bar, texts, end) for end in (0, 1)]
    if len(ticks) >= _MIN_TICKS:
        scale = _scale_of_ticks(rgb, bar, ticks)
    elif ends[0] and ends[1]:
        scale = _scale_of_ends(rgb, bar, ends[0], ends[1])
    else:
        raise ScaleError("it has no readable number at each end")
    if not scale.rises and colours_rise is not False:
        raise ScaleError(f"its labels, read as {scale.values[0]:g} and {scale.values[-1]:g}, run against its colours")
    return scale


def label_areas(bar: Bar, shape: tuple[int, ...]) -> list[Box]:
    """Where to look closer for labels: round each end, then all along the bar."""
    reach = 0.13 * max(shape[:2])
    ends = [Box(x, y, x, y).grown(reach, 0.7 * reach) for x, y in map(bar.end, (0, 1))]
    return [*ends, bar.box.grown(*((0.7 * reach, reach / 4) if bar.upright else (reach / 2, reach / 2)))]


def _parsed(text: Text, least: float) -> _Label | None:
    match = _LABEL.fullmatch(text.string)
    if not match or min(text.certainties[slice(*match.span("digits"))]) < least:
        return None
    digits = match["digits"].replace(",", ".")
    # No camera prints a leading zero, so it is a sign that something else was read as a digit.
    return None if re.match(r"0\d", digits) else _Label(text, value_of(match), len(digits.partition(".")[2]))


def _end_text(bar: Bar, texts: Sequence[Text], end: int) -> Text | None:
    """The nearest text with a digit that stands beyond one end of the bar, or level with that end."""
    x, y = bar.end(end)
    tip = Box(x, y, x, y).grown(*((bar.box.width / 2, 0) if bar.upright else (0, bar.box.height / 2)))
    near = []
    for text in texts:
        across, along = tip.gaps(text.box)[:: 1 if bar.upright else -1]
        height = text.box.height
        outward = (bar.position_of(*text.box.centre) - end) * (2 * end - 1) * bar.length
        in_line = across < 0 and along < _MAX_END_GAP * height and outward > 0
        beside = across < _MAX_SIDE_GAP * height / 2 and along < height / 2
        if (in_line or beside) and re.search(r"\d", text.string) and len(text.string) <= 10:
            near.append((max(along, 0) + 2 * max(across, 0), text))
    return min(near, key=lambda pair: pair[0])[1] if near else None


def _scale_of_ends(rgb: ByteArray, bar: Bar, *texts: Text) -> Scale:
    first, last = (_agreed(rgb, text, bar) for text in texts)
    if first.value == last.value:
        raise ScaleError("both of its labels read the same")
    coarse, fine = sorted((first, last), key=lambda label: label.decimals)
    # Cameras keep three figures, as in 14.0 and 139, and plots drop a ".0". A lost point makes a value ten times too large.
    if coarse.decimals < fine.decimals and abs(coarse.value) >= 100 and 0 < coarse.value / 10 - fine.value < 60:
        coarse = _agreed(rgb, coarse.text, bar, thorough=True)
        if coarse.value not in (first.value, last.value):
            raise ScaleError("a decimal point is in doubt")
    if max(text.box.height for text in texts) > 2 * min(text.box.height for text in texts):
        raise ScaleError("the numbers at its ends are not a pair")
    return Scale((0.0, 1.0), (first.value, last.value), (first.text, last.text), slack=_slack(bar, texts))


def _slack(bar: Bar, texts: Sequence[Text]) -> float:
    """End labels stand equally far from an upright bar, so unequal gaps show that one of its ends was not seen well."""
    beyond = [abs(bar.position_of(*text.box.centre) - 0.5) - 0.5 for text in texts]
    tolerance = _MAX_UNEVEN_GAPS * texts[0].box.height / bar.length
    return max(abs(beyond[0] - beyond[1]) - tolerance, 0.0) if bar.upright else 0.0


def _views(rgb: ByteArray, text: Text, bar: Bar, views: Sequence[tuple[float, float, float, bool]]) -> Iterator[Text]:
    box = text.box
    for left, right, stretch, grey in views:
        wider = box._replace(left=box.left - round(left * box.height), right=box.right + round(right * box.height))
        if wider.overlap(bar.box) > 0.1 > box.overlap(bar.box):
            wider = box
        yield read_line(rgb, wider.within(rgb.shape), stretch=stretch, grey=grey)


def _agreed(rgb: ByteArray, text: Text, bar: Bar, *, thorough: bool = False) -> _Label:
    """Read a label in several ways, and accept only what they agree on."""
    readings = [text, *_views(rgb, text, bar, _FIRST_VIEWS)]
    sure = [_parsed(reading, _SURE) for reading in readings]
    if not thorough and sure[0] and all(label and label.value == sure[0].value for label in sure):
        return sure[0]
    readings += _views(rgb, text, bar, _FURTHER_VIEWS)
    labels = [label for reading in readings if (label := _parsed(reading, _PLAUSIBLE))]
    votes = Counter(label.value for label in labels)
    for value, count in votes.most_common(1):
        against = len(labels) - count
        # A minus is easily missed and seldom imagined, so even one sighting of it is a doubt.
        if count >= 2 + against * 2 - (value < 0 and -value in votes) * 2 and not (value > 0 and -value in votes):
            label = next(label for label in labels if label.value == value)
            return _Label(Text(text.box, label.text.string, label.text.certainties), value, label.decimals)
    raise ScaleError(f"a label could not be read with certainty ({', '.join(sorted({r.string for r in readings}))})")


def _ticks(bar: Bar, texts: Sequence[Text]) -> list[_Label]:
    """The longest row of numbers along the bar or on it, in order."""
    axis = 0 if bar.upright else 1
    near = [
        label
        for text in texts
        if (label := _parsed(text, _PLAUSIBLE))
        and bar.box.gaps(text.box)[axis] < _MAX_SIDE_GAP * text.box.height
        and bar.box.gaps(text.box)[1 - axis] < -0.1 * text.box.height
    ]
    rows = [[other for other in near if label.text.box.gaps(other.text.box)[axis] < 0] for label in near]
    return sorted(max(rows, key=len, default=[]), key=lambda label: bar.position_of(*label.text.box.centre))


def _scale_of_ticks(rgb: ByteArray, bar: Bar, ticks: Sequence[_Label]) -> Scale:
    ticks = ticks[:: len(ticks) // _MAX_TICKS + 1]
    positions = np.array([bar.position_of(*tick.text.box.centre) for tick in ticks])
    values = np.array([tick.value for tick in ticks])
    texts = tuple(tick.text for tick in ticks)
    for direction in (1, -1):
        if line := _line_through(positions, values, direction):
            return Scale((0.0, 1.0), line, texts, from_ticks=True)
    # An equalised picture can have evenly spaced ticks with uneven values, which no line can vouch for.
    values = np.array([_agreed(rgb, text, bar).value for text in texts])
    spacing = np.diff(positions)
    if len(ticks) <= _MIN_TICKS or (np.diff(values) <= 0).any() or spacing.max() > 1.3 * spacing.min():
        raise ScaleError("its ticks do not agree with each other")
    if positions[0] > spacing[0] / 2 or positions[-1] < 1 - spacing[0] / 2:
        raise ScaleError("its ticks are uneven and do not reach its ends")
    return Scale((0.0, *positions[1:-1], 1.0), tuple(values.tolist()), texts, from_ticks=True)


def _line_through(positions: np.ndarray, values: np.ndarray, direction: int) -> tuple[float, float] | None:
    """The values at the bar's ends by the line that most ticks lie on.

    A tick mark reads as a minus, and a minus can be missed, so only the sizes are fitted and the line gives the signs.
    """
    sizes = np.abs(values)
    best = np.zeros(len(values), np.bool_)
    signed = values
    for i, j in combinations(range(len(values)), 2):
        for start, stop in ((sizes[i], sizes[j]), (-sizes[i], sizes[j]), (sizes[i], -sizes[j]), (-sizes[i], -sizes[j])):
            slope = (stop - start) / max(positions[j] - positions[i], 1e-6)
            expected = start + slope * (positions - positions[i])
            agree = np.abs(np.abs(expected) - sizes) < _TICK_TOLERANCE * slope * direction
            negative = agree & (expected < 0) & (sizes > 0)
            if agree.sum() > best.sum() and 2 * (values[negative] < 0).sum() >= negative.sum():
                best, signed = agree, np.copysign(sizes, expected)
    if best.sum() < max(_MIN_TICKS, 0.7 * len(values)) or np.ptp(positions[best]) < 0.35:
        return None
    slope, first = np.polyfit(positions[best], signed[best], 1)
    return float(first), float(first + slope)
