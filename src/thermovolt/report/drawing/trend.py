"""A part's rise and its difference from its twins over time."""

from collections.abc import Sequence
from datetime import timedelta

from thermovolt.languages import Language
from thermovolt.messages import message
from thermovolt.records.base import Point
from thermovolt.records.visits import PartReading
from thermovolt.report.drawing import svg
from thermovolt.report.theme import ACCENT, MUTED, RULE, TONES

HEIGHT = 240
_LEFT, _RIGHT_MARGIN, _TOP, _BOTTOM = 52, 16, 44, HEIGHT - 30
_LEAST_SPAN_K = 4.0
_MOST_DOTS = 40
_KEY_SAMPLES = 78
"""The width of the key without its words."""
_LINES = (("rise_k", message("Over ambient"), ACCENT), ("difference_k", message("Over a like part"), "#1a9c8c"))


def draw_trend(readings: Sequence[tuple[PartReading, bool]], language: Language, width: int) -> str:
    """Oldest first, each with whether it is at the load of the last. One that is not is drawn hollow."""
    first, last = readings[0][0].time, readings[-1][0].time
    values_k = [
        value for reading, _ in readings for name, *_ in _LINES if (value := getattr(reading, name)) is not None
    ]
    low = language.from_kelvin(min([0.0, *values_k]))
    high = 1.08 * language.from_kelvin(max([_LEAST_SPAN_K, *values_k]))
    right = width - _RIGHT_MARGIN

    def place(index: int, value_k: float) -> Point:
        share = (readings[index][0].time - first) / (last - first) if last > first else index / (len(readings) - 1)
        return _LEFT + 12 + (right - _LEFT - 24) * share, height(language.from_kelvin(value_k))

    def height(value: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * (value - low) / (high - low)

    drawn = [svg.element("rect", width=width, height=HEIGHT, fill="#fff")]
    for value in svg.ticks(low, high, most_steps=5):
        drawn.append(svg.element("path", d=svg.path([(_LEFT, height(value)), (right, height(value))]), stroke=RULE))
        drawn.append(svg.text(language.number(value, "zg"), _LEFT - 8, height(value), 15, MUTED, text_anchor="end"))
    drawn.append(svg.text(language.difference_symbol, _LEFT - 8, 16, 15, MUTED, text_anchor="end"))
    is_long = last - first > timedelta(days=2)
    begun, ended = (language.moment(end.date() if is_long else end.replace(tzinfo=None)) for end in (first, last))
    drawn.append(svg.text(begun, _LEFT, HEIGHT - 12, 15, MUTED))
    drawn.append(svg.text(ended, right, HEIGHT - 12, 15, MUTED, text_anchor="end"))
    key_width = sum(svg.text_width(language.say(title), 15) for _, title, _ in _LINES)
    key_x, key_size = _LEFT, min(15, int(15 * (right - _LEFT - _KEY_SAMPLES) / key_width))
    for name, title, colour in _LINES:
        values = {
            index: value for index, (each, _) in enumerate(readings) if (value := getattr(each, name)) is not None
        }
        if not values:
            continue
        line = svg.path(place(*entry) for entry in values.items()) + svg.path([(key_x, 16), (key_x + 22, 16)])
        drawn.append(svg.element("path", d=line, fill="none", stroke=colour, stroke_width=2.2))
        drawn.append(svg.text(language.say(title), key_x + 28, 16, key_size))
        key_x += 50 + round(svg.text_width(language.say(title), key_size))
        for index, value in values.items():
            (reading, is_at_load), (x, y) = readings[index], place(index, value)
            if reading.severity or len(readings) <= _MOST_DOTS:
                tone = TONES[reading.severity] if reading.severity else colour
                fill = tone if is_at_load else "#fff"
                drawn.append(svg.element("circle", cx=x, cy=y, r=4.5, fill=fill, stroke=tone, stroke_width=2))
    return svg.drawing(width, HEIGHT, *drawn)
