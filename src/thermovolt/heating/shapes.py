"""The geometry of outlines: a unit's axis, where its insulation lies, and which units are alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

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
    """The rectangle around an outline. `along` runs from 0 at its upper end to 1, and `across` from 0 to 1."""

    to_image: NDArray[np.float64]
    """(2, 3): takes across, along, 1 to x, y."""

    @classmethod
    def of(cls, outline: Sequence[Point] | FloatArray) -> "Axis":
        return _axis_of(np.asarray(outline, dtype=np.float32).tobytes())

    @cached_property
    def width_px(self) -> float:
        return math.hypot(*self.to_image[:, 0])

    @cached_property
    def length_px(self) -> float:
        return math.hypot(*self.to_image[:, 1])

    @cached_property
    def direction(self) -> complex:
        return complex(*self.to_image[:, 1]) / self.length_px

    @cached_property
    def centre(self) -> Point:
        return self.point(0.5)

    def point(self, along: float, across: float = 0.5) -> Point:
        x, y = (row[0] * across + row[1] * along + row[2] for row in self.to_image.tolist())
        return x, y

    def along(self, points: ArrayLike) -> NDArray[np.float64]:
        """How far along some points (..., 2) lie."""
        return np.asarray((np.asarray(points) - self.to_image[:, 2]) @ self.to_image[:, 1] / self.length_px**2)

    def place(self, point: Point) -> float:
        """`along` for one point, at a tenth of the cost."""
        return ((complex(*point) - self._origin) / self.direction).real / self.length_px

    @cached_property
    def _origin(self) -> complex:
        return complex(*self.to_image[:, 2])

    def corners(self) -> list[Point]:
        return [self.point(along, across) for along, across in ((0, 0), (0, 1), (1, 1), (1, 0))]

    def part(self, along: tuple[float, float], across: tuple[float, float]) -> "Axis":
        """The rectangle between two places along and two across, which may lie outside this one."""
        extents = across[1] - across[0], along[1] - along[0]
        return Axis(np.column_stack([self.to_image[:, :2] * extents, self.point(along[0], across[0])]))

    def alignment(self, other: "Axis") -> float:
        """The cosine between two axes. Units that lie level may have been traced from opposite ends."""
        return (self.direction * other.direction.conjugate()).real


@lru_cache(maxsize=256)
def _axis_of(outline: bytes) -> Axis:
    """Measuring, cutting a patch and grading each ask for it."""
    points = np.frombuffer(outline, np.float32).reshape(-1, 2)
    moments = cv2.moments(points)
    angle = math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2 % math.pi
    directions = np.array([[math.sin(angle), math.cos(angle)], [-math.cos(angle), math.sin(angle)]])
    projected = directions.T @ points.T
    low = projected.min(axis=1)
    extent = np.maximum(projected.max(axis=1) - low, 1)
    return Axis(np.column_stack([directions * extent, directions @ low]))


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
        return np.array(self.equipment.outline, np.float32)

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
        if self.equipment.insulation is None:
            return _UNDER_A_HEAD if self.equipment.kind in _HEADED else ASSUMED_INSULATION
        ends = (self.axis.along(stretch).tolist() for stretch in self.equipment.insulation)
        return [(min(pair), max(pair)) for pair in ends]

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
