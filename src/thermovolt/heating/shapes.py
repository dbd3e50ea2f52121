"""The geometry of outlines: a unit's axis, where its insulation lies, and which units are alike."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from thermovolt.records.base import FloatArray, Mask, Point
from thermovolt.records.equipment import UNKNOWN_KIND, Equipment

Spans = Sequence[tuple[float, float]]
"""Stretches of an axis, each from and to as shares of its length."""

ASSUMED_INSULATION: Spans = ((0.08, 0.92),)
"""Where nothing says which stretches of a column are sheds: all but its caps."""
_UNDER_A_HEAD: Spans = ((0.2, 0.92),)
_HEADED = ("bushing", "current_transformer", "voltage_transformer", "breaker")
_CARRYING_LOAD = frozenset({"bushing", "current_transformer", "breaker"})
_LONGEST_FITTING = 0.25
"""Of a column's length. Up to this, a fitting seen at a slant covers as much of the axis as the column is wide."""
_SURE_SCORE = 0.6
"""The segmenter gives weaker outlines to all sorts of things."""
# Three phases seen down a row shrink with distance, but keep their proportions and stay parallel.
_MAX_SIZE_RATIO = 2.5
_MAX_SLENDERNESS_RATIO = 1.8
_MAX_TILT_DEG = 35.0
_SLENDER = 2.0
"""Length over width from which a shape has a direction."""


@dataclass(frozen=True, eq=False)
class Axis:
    """The rectangle around an outline. `along` runs from 0 at its upper end to 1, and `across` from 0 to 1.

    Its vectors are x + iy, since arithmetic on so few numbers is several times as fast without NumPy.
    """

    corner: complex
    width: complex
    length: complex

    @classmethod
    def of(cls, outline: Sequence[Point] | FloatArray) -> "Axis":
        return _axis_of(np.asarray(outline, dtype=np.float32).tobytes())

    @property
    def width_px(self) -> float:
        return abs(self.width)

    @property
    def length_px(self) -> float:
        return abs(self.length)

    @cached_property
    def direction(self) -> complex:
        return self.length / self.length_px

    @cached_property
    def centre(self) -> Point:
        return self.point(0.5)

    def point(self, along: float, across: float = 0.5) -> Point:
        point = self.corner + across * self.width + along * self.length
        return point.real, point.imag

    def place(self, point: Point) -> float:
        """How far along a point lies."""
        return ((complex(*point) - self.corner) / self.length).real

    def places(self, xs: NDArray[np.number], ys: NDArray[np.number]) -> NDArray[np.float64]:
        """The same for a grid of points, as (ys, xs)."""
        step = 1 / self.length
        return np.asarray((xs - self.corner.real) * step.real - (ys[:, None] - self.corner.imag) * step.imag)

    def corners(self) -> list[Point]:
        return [self.point(along, across) for along, across in ((0, 0), (0, 1), (1, 1), (1, 0))]

    def widened(self, times: float) -> "Axis":
        return Axis(self.corner - (times - 1) / 2 * self.width, times * self.width, self.length)

    def alignment(self, other: "Axis") -> float:
        """The cosine between two axes. Units that lie level may have been traced from opposite ends."""
        return (self.direction * other.direction.conjugate()).real


@lru_cache(maxsize=256)
def _axis_of(outline: bytes) -> Axis:
    """Measuring, cutting a patch and grading each ask for it."""
    points = np.frombuffer(outline, np.float32).reshape(-1, 2)
    moments = cv2.moments(points)
    down = cmath.rect(1, math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2 % math.pi)
    across = -1j * down
    xs, ys = (np.array([[across.real, across.imag], [down.real, down.imag]]) @ points.T).tolist()
    left, top = min(xs), min(ys)
    return Axis(left * across + top * down, max(max(xs) - left, 1) * across, max(max(ys) - top, 1) * down)


def within(spans: Spans, along: ArrayLike, margin: float = 0.0) -> Mask:
    places = np.asarray(along)
    inside = np.zeros(places.shape, np.bool_)
    for start, end in spans:
        inside |= (start - margin <= places) & (places <= end + margin)
    return inside


@dataclass(frozen=True, eq=False)
class Unit:
    """A piece of equipment with its geometry."""

    equipment: Equipment

    @cached_property
    def points(self) -> FloatArray:
        return np.fromiter(chain.from_iterable(self.equipment.outline), np.float32).reshape(-1, 2)

    @cached_property
    def axis(self) -> Axis:
        return Axis.of(self.points)

    @cached_property
    def area_px(self) -> float:
        return cv2.contourArea(self.points)

    @cached_property
    def kinds(self) -> frozenset[str]:
        return frozenset(self.equipment.likely_kinds) - {UNKNOWN_KIND}

    @cached_property
    def insulation(self) -> Spans:
        """Where heat is the insulation's own. Load warms both ends of a column that it flows through."""
        if self.equipment.insulation is None:
            return _UNDER_A_HEAD if self.equipment.kind in _HEADED else ASSUMED_INSULATION
        is_loaded = bool(self.kinds) and self.kinds <= _CARRYING_LOAD
        fitting = min(self.axis.width_px / self.axis.length_px, _LONGEST_FITTING) if is_loaded else -math.inf
        ends = (sorted(map(self.axis.place, stretch)) for stretch in self.equipment.insulation)
        spans = ((max(start, fitting), min(end, 1 - fitting)) for start, end in ends)
        return [(start, end) for start, end in spans if start < end]

    @property
    def sureness(self) -> float:
        """Up to 1. Beyond a sure score, a higher one says only that the camera is like those trained on."""
        return min(self.equipment.score / _SURE_SCORE, 1)

    @cached_property
    def is_long(self) -> bool:
        """Whether its two ends are different places, as a joint's and a tank's are not."""
        return self.equipment.family in ("column", "connection") and self.equipment.kind != "joint"

    @cached_property
    def _box(self) -> tuple[int, ...]:
        return tuple(cv2.boundingRect(self.points))

    def depth_px(self, point: Point, reach_px: float = math.inf) -> float:
        """How far a point lies inside the outline; negative outside, and maybe infinitely so beyond `reach_px`."""
        left, top, width, height = self._box
        if not (-reach_px <= point[0] - left <= width + reach_px and -reach_px <= point[1] - top <= height + reach_px):
            return -math.inf
        return cv2.pointPolygonTest(self.points, point, measureDist=True)

    def is_like(self, other: "Unit", *, same_view: bool = True) -> bool:
        """Whether two outlines may be two phases of one apparatus. Size says nothing from one image to another."""
        if same_view and (self.equipment.twins is not None or other.equipment.twins is not None):
            return other.equipment.id in (self.equipment.twins or ())
        if self.kinds.isdisjoint(other.kinds):
            return False
        first, second = self.axis, other.axis
        if same_view and _ratio(first.length_px, second.length_px) > _MAX_SIZE_RATIO:
            return False
        if self.equipment.kind == "joint":  # A clamp has another shape from every side.
            return True
        slenderness = first.length_px / first.width_px, second.length_px / second.width_px
        is_parallel = abs(first.alignment(second)) >= math.cos(math.radians(_MAX_TILT_DEG))
        # Two outlines of one object are not twins.
        is_apart = not same_view or math.dist(first.centre, second.centre) > first.width_px / 2
        return (
            is_apart and _ratio(*slenderness) <= _MAX_SLENDERNESS_RATIO and (is_parallel or min(slenderness) < _SLENDER)
        )


def main_subject(units: Sequence[Unit]) -> Unit | None:
    """What the image was taken of: the largest thing that is surely equipment."""
    return max(units, key=lambda unit: unit.area_px * unit.equipment.score, default=None)


def _ratio(first: float, second: float) -> float:
    return max(first, second) / min(first, second)
