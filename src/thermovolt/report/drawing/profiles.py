"""Temperatures along a line, or along a column's axis over those of its twins, on one scale."""

import math
from collections.abc import Sequence
from itertools import cycle, groupby

from thermovolt.languages import Language
from thermovolt.messages import message
from thermovolt.records.base import Point
from thermovolt.records.equipment import Profile
from thermovolt.report.drawing import svg
from thermovolt.report.theme import ACCENT, MUTED, RULE, TONES

WIDTH, HEIGHT = 1160, 210
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, WIDTH - 220, 14, HEIGHT - 30
_LEAST_SPAN_K = 1.5
_MARGIN_SHARE = 0.1
_TWIN_LINES = ((ACCENT, "none"), ("#1a9c8c", "7 4"), (MUTED, "2 4"))
MOST_TWINS = len(_TWIN_LINES)
Series = Sequence[float | None]


def draw_profiles(own: Profile, at: Point, twins: Sequence[tuple[str, Profile]], language: Language) -> str:
    """`at` is the finding's point, and each twin comes with its name. `own` must hold some temperature."""
    lines = [(message("This unit"), own.celsius), *((name, profile.celsius) for name, profile in twins)]
    return _chart(lines, (message("upper end"), message("lower end")), _share_along(own, at), language)


def draw_line(name: str, celsius: Series, language: Language) -> str:
    return _chart([(name, celsius)], (message("start"), message("end")), None, language)


def _chart(lines: Sequence[tuple[str, Series]], ends: tuple[str, str], marker: float | None, language: Language) -> str:
    """The first line is the subject. `marker` is how far along it T1 lies."""
    values_c = [value for _, celsius in lines for value in celsius if value is not None]
    middle_c = (min(values_c) + max(values_c)) / 2
    half_span_k = (0.5 + _MARGIN_SHARE) * max(max(values_c) - min(values_c), _LEAST_SPAN_K)
    low, high = language.from_celsius(middle_c - half_span_k), language.from_celsius(middle_c + half_span_k)

    def height(value: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * (value - low) / (high - low)

    drawn = []
    for value in svg.ticks(low, high, most_steps=6):
        drawn.append(svg.element("path", d=svg.path([(_LEFT, height(value)), (_RIGHT, height(value))]), stroke=RULE))
        drawn.append(svg.text(language.number(value, "z.1f"), _LEFT - 8, height(value), 15, MUTED, text_anchor="end"))
    drawn.append(svg.text(language.say(ends[0]), _LEFT, HEIGHT - 12, 15, MUTED))
    drawn.append(svg.text(language.say(ends[1]), _RIGHT, HEIGHT - 12, 15, MUTED, text_anchor="end"))
    if marker is not None:
        x = _across(marker)
        drawn.append(svg.element("path", d=svg.path([(x, _TOP), (x, _BOTTOM)]), stroke=MUTED, stroke_dasharray="3 3"))
        drawn.append(svg.text("T1", x + 5, _TOP, 15, MUTED))

    styled = [(lines[0], (TONES["critical"], "none")), *zip(lines[1:], cycle(_TWIN_LINES))]
    for index, ((name, celsius), (colour, dashes)) in reversed(list(enumerate(styled))):
        steps = len(celsius)
        points = [
            None if value is None else (_across((step + 0.5) / steps), height(language.from_celsius(value)))
            for step, value in enumerate(celsius)
        ]
        runs = "".join(svg.path(filter(None, run)) for known, run in groupby(points, key=bool) if known)
        key_y = _TOP + 12 + 26 * index
        key = svg.path([(_RIGHT + 18, key_y), (_RIGHT + 46, key_y)])
        width = 2.0 if index else 3.0
        drawn.append(
            svg.element("path", d=runs + key, fill="none", stroke=colour, stroke_width=width, stroke_dasharray=dashes)
        )
        drawn.append(svg.text(language.say(name), _RIGHT + 54, key_y, 15))
    return svg.drawing(WIDTH, HEIGHT, *drawn)


def _across(share: float) -> float:
    return _LEFT + (_RIGHT - _LEFT) * share


def _share_along(profile: Profile, point: Point) -> float:
    (start_x, start_y), (end_x, end_y) = profile.start, profile.end
    projected = (point[0] - start_x) * (end_x - start_x) + (point[1] - start_y) * (end_y - start_y)
    return min(max(projected / max(math.dist(profile.start, profile.end) ** 2, 1), 0), 1)
