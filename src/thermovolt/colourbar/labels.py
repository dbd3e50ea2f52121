"""Reading one number beside a bar, and doubting it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from thermovolt.colourbar.bar import Bar
from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.glyphs import Glyphs, isolate_glyphs
from thermovolt.colourbar.ocr import Text, read_line
from thermovolt.colourbar.printed import NUMBER, UNIT, value_of
from thermovolt.messages import message
from thermovolt.records.base import ByteArray

CLEAR_LINE_PX = 15
"""In a lower line a decimal point is a single faint pixel."""

# A padlock or an arrow may stand before the number, and is read as a stray letter. A tick mark may follow it.
_LABEL = re.compile(rf"(?:[^\d\s.,-]{{1,2}}\s|[<>~+*])?{NUMBER}{UNIT}\s?[-|\]]?")
# A leading zero is something else read as a digit. A 9 just before the unit may well be its degree sign.
_MISREAD = re.compile(r"(?<![\d.,])0\d|\d9[CFc]")
_AFTER_ICON = re.compile(r"[^\d\s.,-]\s(-?\d.+)")
_MIN_VOTES = 1.5
_MAJORITY = 0.75
_MAX_RIVAL_VOTES = 1.15
_SURE_MINUS = 0.6
_SURE = 0.85
_LIKELY = 0.5
_ISOLATED_STRETCHES = (1.0, 1.35)
_SECOND_STRETCH = 1.25
_MARK_ODDS = 6.0


class _View(NamedTuple):
    """A way to look at a label. The margins, in line heights, take in a minus that the detector left out."""

    left_margin: float
    right_margin: float
    stretch: float
    grey: bool


_SECOND_VIEW = _View(0.55, 0.1, 0.8, grey=False)
_FURTHER_VIEWS = (
    _View(0.55, 0.1, 1.0, grey=True),
    _View(0.3, 0.2, 1.6, grey=True),
    _View(0.8, 0.3, 1.1, grey=False),
    _View(0.15, 0.0, 1.4, grey=False),
)


class ScaleError(ValueError):
    """The labels do not give a scale that can be trusted. The message says why."""


@dataclass(frozen=True)
class Label:
    text: Text
    value: float
    digits: str
    decimals: int
    certainty: float


def parse_label(text: Text, least: float = _LIKELY) -> Label | None:
    """The number in a text that holds nothing else, if each of its digits is at least so certain."""
    match = _LABEL.fullmatch(text.string)
    if not match or _MISREAD.search(text.string):
        return None
    whole, _, decimals = match["digits"].replace(",", ".").partition(".")
    certainty = min(text.certainties[slice(*match.span("digits"))])
    return Label(text, value_of(match), whole + decimals, len(decimals), certainty) if certainty >= least else None


def agreed_label(rgb: ByteArray, text: Text, bar: Bar, *, thorough: bool = False) -> Label:
    """Read a label in further ways, and accept only what they agree on."""
    glyphs = isolate_glyphs(rgb, text.box)
    minus_seen = bool(glyphs and glyphs.has_minus)
    readings = [text, *_views(rgb, text, bar, [_SECOND_VIEW])]
    first, second = parse_label(text), parse_label(readings[1], _SURE)
    if text.box.height >= CLEAR_LINE_PX and not (first and second and first.value == second.value):
        readings.append(read_line(rgb, text.box, stretch=_SECOND_STRETCH, mark_odds=_MARK_ODDS))
        first, second = (parse_label(reading, _SURE) for reading in readings[1:])
    if not thorough and first and second and first.value == second.value and (first.value < 0 or not minus_seen):
        return replace(second, text=replace(second.text, box=text.box))
    readings += [*_views(rgb, text, bar, _FURTHER_VIEWS), *_isolated_views(glyphs)]
    labels = [label for reading in _without_icon(readings) if (label := parse_label(reading))]
    if winner := _elected(labels, minus_seen=minus_seen):
        return replace(winner, text=replace(winner.text, box=text.box))
    seen = ", ".join(sorted({reading.string for reading in readings}))
    raise ScaleError(message("a label could not be read with certainty ({seen})", seen=seen))


def _elected(labels: Sequence[Label], *, minus_seen: bool) -> Label | None:
    """A point or a minus is easily missed and seldom imagined. One point is believed; one minus is a doubt."""
    votes: defaultdict[str, float] = defaultdict(float)
    for label in labels:
        votes[label.digits] += label.certainty**2
    digits = max(votes, key=lambda digits: votes[digits], default="")
    alike = [label for label in labels if label.digits == digits]
    minuses = sum(label.value < 0 and _minus_certainty(label.text) > _SURE_MINUS for label in alike) + minus_seen
    sign_in_doubt = minuses == 1 or (not minus_seen and 0 < minuses < len(alike) / 2)
    rivals = [label for label in labels if label.digits != digits and len(label.digits) == len(digits)]
    pointed = {label.decimals for label in alike} - {0}
    if votes[digits] < max(_MIN_VOTES, _MAJORITY * sum(votes.values())) or sign_in_doubt or len(pointed) > 1:
        return None
    if sum(rival.certainty for rival in rivals) > _MAX_RIVAL_VOTES:
        return None
    best = max(alike, key=lambda label: (label.decimals, label.certainty))
    return replace(best, value=-abs(best.value) if minuses else abs(best.value))


def _minus_certainty(text: Text) -> float:
    return text.certainties[text.string.index("-")]


def _without_icon(readings: Sequence[Text]) -> list[Text]:
    """A padlock before the number shows in some readings as a letter set apart, and in others as an 8 or a dash."""
    rests = [match[1] for reading in readings if (match := _AFTER_ICON.fullmatch(reading.string))]
    return [
        Text(reading.box, rest, reading.certainties[-len(rest) :])
        if (rest := reading.string[1:].lstrip()) in rests
        else reading
        for reading in readings
    ]


def possible_values(rgb: ByteArray, text: Text, bar: Bar) -> list[float]:
    """Everything that a label is read as, for when its neighbours will decide."""
    readings = (
        text,
        *_views(rgb, text, bar, (_SECOND_VIEW, *_FURTHER_VIEWS)),
        *_isolated_views(isolate_glyphs(rgb, text.box)),
    )
    return [label.value for reading in readings if (label := parse_label(reading, least=0))]


def _isolated_views(glyphs: Glyphs | None) -> Iterator[Text]:
    if glyphs:
        whole = Box(0, 0, glyphs.picture.shape[1], glyphs.picture.shape[0])
        for stretch in _ISOLATED_STRETCHES:
            yield read_line(glyphs.picture, whole, stretch=stretch, mark_odds=_MARK_ODDS)


def _views(rgb: ByteArray, text: Text, bar: Bar, views: Sequence[_View]) -> Iterator[Text]:
    box = text.box
    for left, right, stretch, grey in views:
        wider = box._replace(left=box.left - round(left * box.height), right=box.right + round(right * box.height))
        if wider.overlap(bar.box) > 0.1 > box.overlap(bar.box):
            wider = box
        yield read_line(rgb, wider.within(rgb.shape), stretch=stretch, grey=grey, mark_odds=_MARK_ODDS)
