"""A thermal picture with its scale and the evidence drawn on it, and the photo beside it."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from PIL import Image

from thermovolt.languages import Language
from thermovolt.messages import message
from thermovolt.palettes import palette
from thermovolt.records.base import Point
from thermovolt.records.thermogram import Mark
from thermovolt.report.drawing import svg
from thermovolt.report.pictures import display_of, display_range_c
from thermovolt.report.theme import INK, MUTED, RULE

PICTURE_WIDTH, HEIGHT = 540, 405
SCALED_WIDTH = PICTURE_WIDTH + 72

Role = Literal["suspect", "reference", "other"]
_COLOURS: dict[Role, str] = {"suspect": "#ffffff", "reference": "#5ff0d8", "other": "#c9d1dc"}
_BAR_LEFT, _BAR_WIDTH, _BAR_TOP, _BAR_STOPS = PICTURE_WIDTH + 8, 14, 28, 32
_LABEL_SIZE, _LABEL_HEIGHT, _LABEL_REACH = 16, 26, 34
_LABEL_DIRECTIONS = ((1, -1), (-1, -1), (1, 1), (-1, 1), (1, 0), (-1, 0), (0, -2), (0, 2))
_RING_RADIUS = 13
_LEAST_OUTLINED = 50
"""A smaller part is shown by its ring alone, since an outline would hide it."""
_CLOSE_UP_ZOOM = (2.0, 4.0)
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Pin:
    at: Point
    text: str
    role: Role


@dataclass(frozen=True)
class Annotations:
    """All on the thermogram's grid."""

    grid: tuple[int, int]
    """Width and height."""
    pins: Sequence[Pin]
    outlines: Sequence[tuple[Sequence[Point], Role]] = ()
    marks: Sequence[Mark] = ()
    """Labelled M1, M2 and so on."""


@dataclass(frozen=True)
class _View:
    """Where a picture lies in the frame."""

    left: float
    top: float
    scale: float

    @classmethod
    def fitting(cls, size: tuple[int, int], zoom: float = 1.0, on: Point = (0, 0)) -> "_View":
        scale = zoom * min(PICTURE_WIDTH / size[0], HEIGHT / size[1])

        def start(frame: float, length: float, middle: float) -> float:
            spare = frame - length * scale
            return spare / 2 if spare >= 0 else min(0, max(spare, frame / 2 - middle * scale))

        return cls(start(PICTURE_WIDTH, size[0], on[0]), start(HEIGHT, size[1], on[1]), scale)

    def place(self, point: Point) -> Point:
        return self.left + (point[0] + 0.5) * self.scale, self.top + (point[1] + 0.5) * self.scale

    def shows(self, point: Point) -> bool:
        x, y = self.place(point)
        return 0 <= x <= PICTURE_WIDTH and 0 <= y <= HEIGHT

    def framed(self, picture: bytes, size: tuple[int, int], *overlays: str) -> str:
        image = svg.jpeg(picture, self.left, self.top, size[0] * self.scale, size[1] * self.scale)
        backing = svg.element("rect", width=PICTURE_WIDTH, height=HEIGHT, fill=INK)
        return svg.element("clipPath", backing, id="frame") + svg.element(
            "g", backing, image, *overlays, clip_path="url(#frame)"
        )


def draw_thermogram(picture: bytes, annotations: Annotations, language: Language) -> str:
    display = display_of(picture)
    view = _View.fitting(annotations.grid, display.zoom, display.centre or (0, 0))
    # No close-up may hide the evidence.
    if not all(view.shows(pin.at) for pin in annotations.pins if pin.role != "other"):
        view = _View.fitting(annotations.grid)
    pins = [pin for pin in annotations.pins if view.shows(pin.at)]
    overlays = [
        _stroke(svg.path(map(view.place, points), closed=True), role)
        for points, role in annotations.outlines
        if view.scale * max(max(axis) - min(axis) for axis in zip(*points, strict=True)) > _LEAST_OUTLINED
    ]
    overlays += [
        _mark(mark, f"M{index}", view)
        for index, mark in enumerate(annotations.marks, 1)
        if any(map(view.shows, mark.points)) or display.zoom == 1
    ]
    framed = view.framed(picture, annotations.grid, *overlays, *_pins(pins, view))
    return svg.drawing(SCALED_WIDTH, HEIGHT, framed, _scale(display_range_c(picture), display.palette, language))


def draw_close_up(picture: bytes, grid: tuple[int, int], at: Point, outline: Sequence[Point]) -> str:
    """The surroundings of a point, enlarged as far as its equipment allows, with nothing drawn over them."""
    reach = max((math.dist(at, corner) for corner in outline), default=0)
    zoom = min(max(min(grid) / (2 * reach + 1), _CLOSE_UP_ZOOM[0]), _CLOSE_UP_ZOOM[1])
    return svg.drawing(PICTURE_WIDTH, HEIGHT, _View.fitting(grid, zoom, at).framed(picture, grid))


def draw_photo(photo: bytes) -> str:
    with Image.open(io.BytesIO(photo)) as opened:
        size = opened.size
    return svg.drawing(PICTURE_WIDTH, HEIGHT, _View.fitting(size).framed(photo, size))


def _stroke(data: str, role: Role, width: float = 1.1) -> str:
    """A light line on a dark one, which shows on any colour of the palette."""
    return "".join(
        svg.element(
            "path", d=data, fill="none", stroke_linejoin="round", stroke=colour, stroke_width=wide, stroke_opacity=seen
        )
        for colour, wide, seen in (("#000", width + 1.6, 0.4), (_COLOURS[role], width, 0.95))
    )


def _oval(x: float, y: float, across: float, down: float) -> str:
    arc = f"a{across:.1f} {down:.1f} 0 1 0"
    return f"M{x - across:.1f} {y:.1f}{arc} {2 * across:.1f} 0{arc} {-2 * across:.1f} 0"


def _mark(mark: Mark, name: str, view: _View) -> str:
    (x, y), (far_x, far_y) = view.place(mark.points[0]), view.place(mark.points[-1])
    data = {
        "spot": svg.path([(x - 7, y), (x + 7, y)]) + svg.path([(x, y - 7), (x, y + 7)]),
        "line": svg.path(map(view.place, mark.points)),
        "box": svg.path([(x, y), (far_x, y), (far_x, far_y), (x, far_y)], closed=True),
        "ellipse": _oval((x + far_x) / 2, (y + far_y) / 2, abs(far_x - x) / 2, abs(far_y - y) / 2),
    }[mark.shape]
    left, middle = min(max(x, 0) + 3, PICTURE_WIDTH - 30), max(y - 11, 10)
    backing = svg.element("rect", x=left, y=middle - 8, width=8 * len(name) + 8, height=16, rx=3, fill_opacity=0.6)
    return _stroke(data, "other") + backing + svg.text(name, left + 3, middle, 12, _COLOURS["other"])


def _pins(pins: Sequence[Pin], view: _View) -> list[str]:
    """A ring on each point, with its label where it hides no other point or label. The first lies on top."""
    points = [view.place(pin.at) for pin in pins]
    taken: list[Box] = [(x - 18, y - 18, x + 18, y + 18) for x, y in points]
    drawn: list[str] = []
    for pin, (x, y) in zip(pins, points, strict=True):
        width = svg.text_width(pin.text, _LABEL_SIZE) + 14
        left, top, right, bottom = box = min(_label_places(x, y, width), key=lambda place: _overlap(place, taken))
        taken.append(box)
        nearest = min(max(x, left), right), min(max(y, top), bottom)
        share = _RING_RADIUS / max(math.dist((x, y), nearest), _RING_RADIUS)
        leader = svg.path([(x + share * (nearest[0] - x), y + share * (nearest[1] - y)), nearest])
        drawn[:0] = [
            _stroke(_oval(x, y, _RING_RADIUS, _RING_RADIUS) + leader, pin.role, width=1.8),
            svg.element("rect", x=left, y=top, width=width, height=_LABEL_HEIGHT, rx=4, fill=INK, fill_opacity=0.88),
            svg.text(
                pin.text,
                (left + right) / 2,
                (top + bottom) / 2,
                _LABEL_SIZE,
                _COLOURS[pin.role],
                text_anchor="middle",
                font_weight=700,
            ),
        ]
    return drawn


def _label_places(x: float, y: float, width: float) -> list[Box]:
    places = []
    for across, down in _LABEL_DIRECTIONS:
        left = min(max(x + across * (_LABEL_REACH + width / 2) - width / 2, 4), PICTURE_WIDTH - width - 4)
        top = min(max(y + down * _LABEL_REACH - _LABEL_HEIGHT / 2, 4), HEIGHT - _LABEL_HEIGHT - 4)
        places.append((left, top, left + width, top + _LABEL_HEIGHT))
    return places


def _overlap(box: Box, others: Sequence[Box]) -> float:
    return sum(
        (min(box[2], right) - max(box[0], left)) * (min(box[3], bottom) - max(box[1], top))
        for left, top, right, bottom in others
        if left < box[2] and box[0] < right and top < box[3] and box[1] < bottom
    )


@cache
def _gradient(name: str) -> str:
    colours = palette(name)
    stops = (
        svg.element("stop", offset=f"{share:.3f}", stop_color=f"#{colours[round(255 * share)].tobytes().hex()}")
        for share in (step / _BAR_STOPS for step in range(_BAR_STOPS + 1))
    )
    return svg.element("linearGradient", *stops, id=f"palette-{name}", x1=0, y1=1, x2=0, y2=0)


def _scale(range_c: tuple[float, float] | None, name: str, language: Language) -> str:
    length, right = HEIGHT - _BAR_TOP - 8, _BAR_LEFT + _BAR_WIDTH
    drawn = [
        _gradient(name),
        svg.element(
            "rect", x=_BAR_LEFT, y=_BAR_TOP, width=_BAR_WIDTH, height=length, fill=f"url(#palette-{name})", stroke=RULE
        ),
    ]
    if range_c is None:
        ends = ((message("warm"), _BAR_LEFT, 12), (message("cold"), right + 5, HEIGHT - 14))
        return "".join(drawn + [svg.text(language.say(word), x, y, 15, MUTED) for word, x, y in ends])
    low, high = map(language.from_celsius, range_c)
    drawn.append(svg.text(language.temperature_symbol, _BAR_LEFT, 9, 16, font_weight=700))
    for value in svg.ticks(low, high, most_steps=9):
        y = _BAR_TOP + length * (high - value) / (high - low)
        drawn.append(svg.element("path", d=svg.path([(right, y), (right + 4, y)]), stroke=MUTED))
        drawn.append(svg.text(language.number(value, "zg"), right + 7, y, 15))
    return "".join(drawn)
