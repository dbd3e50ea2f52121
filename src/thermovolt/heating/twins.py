"""Which pieces of equipment in one image are like units, such as the three phases of one apparatus."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from thermovolt.records.equipment import UNKNOWN_KIND, Equipment

# Three phases seen down a row shrink with distance, but keep their proportions and stay parallel.
_MAX_SIZE_RATIO = 2.0
_MAX_SLENDERNESS_RATIO = 1.7
_MAX_TILT_DEG = 35.0
_SLENDER = 2.0
"""Length over width from which a shape has a direction."""


@dataclass(frozen=True)
class _Shape:
    equipment: Equipment
    centre: tuple[float, float]
    length: float
    width: float
    direction_deg: float

    @classmethod
    def of(cls, equipment: Equipment) -> "_Shape":
        (x, y), (first, second), angle_deg = cv2.minAreaRect(np.array(equipment.outline, np.float32))
        direction_deg = angle_deg if first >= second else angle_deg + 90
        return cls(equipment, (x, y), max(first, second) + 1, min(first, second) + 1, direction_deg)

    @property
    def slenderness(self) -> float:
        return self.length / self.width


def group_twins(equipment: Sequence[Equipment]) -> list[tuple[Equipment, ...]]:
    """Groups of two or more like units, each ordered left to right. Every member is like every other."""
    shapes = [_Shape.of(item) for item in equipment if item.kind != UNKNOWN_KIND and item.outline]
    groups: list[list[_Shape]] = []
    for shape in sorted(shapes, key=lambda shape: -shape.length):
        fitting = [group for group in groups if all(_alike(shape, member) for member in group)]
        if fitting:
            min(fitting, key=lambda group: _ratio(group[-1].slenderness, shape.slenderness)).append(shape)
        else:
            groups.append([shape])
    return [
        tuple(shape.equipment for shape in sorted(group, key=lambda shape: shape.centre))
        for group in groups
        if len(group) > 1
    ]


def _alike(first: _Shape, second: _Shape) -> bool:
    return (
        first.equipment.kind == second.equipment.kind
        and _ratio(first.length, second.length) <= _MAX_SIZE_RATIO
        and _ratio(first.slenderness, second.slenderness) <= _MAX_SLENDERNESS_RATIO
        and _parallel(first, second)
        # Two outlines of one object are not twins.
        and math.dist(first.centre, second.centre) > max(first.width, second.width) / 2
    )


def _parallel(first: _Shape, second: _Shape) -> bool:
    if min(first.slenderness, second.slenderness) < _SLENDER:
        return True
    return abs((first.direction_deg - second.direction_deg + 90) % 180 - 90) <= _MAX_TILT_DEG


def _ratio(first: float, second: float) -> float:
    return max(first, second) / min(first, second)
