"""Where the equipment lies on the scene's grid, and which part of it a point is on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from thermovolt.equipment.regions import Region
from thermovolt.equipment.segmenter import trusted
from thermovolt.heating.scene import Scene
from thermovolt.heating.twins import group_twins
from thermovolt.records.base import FloatArray, Mask, Point
from thermovolt.records.equipment import Equipment, Family
from thermovolt.records.measurement import Part

_REACH_CELLS = 2.0
"""An outline may miss its part by this much."""
_HOST_ORDER: tuple[Family | None, ...] = ("connection", "column", "body", None)
_FAR_CELLS = 30.0
_END_SHARE, _END_WIDTHS = 0.2, 1.5
"""The most that is metal at either end of a column (caps, flanges, terminals), by its length and by its width."""

PART_OF_KIND: dict[str, Part] = {
    "joint": "joint",
    "disconnector": "disconnector",
    "fuse": "fuse",
    "transformer_tank": "tank",
    "conservator": "tank",
    "reactor": "tank",
    "capacitor": "insulation",
}
_PART_AT_COLUMN_END: dict[str, Part] = {
    "bushing": "bushing_head",
    "current_transformer": "ct_connection",
    "breaker": "breaker_contact",
    "insulator_string": "line_connector",
}
_PART_OF_JOINT_ON: dict[str, Part] = {"bushing": "bushing_head", "insulator_string": "line_connector"}


@dataclass(frozen=True, eq=False)
class Placed:
    """One piece of equipment with its outline in cells."""

    equipment: Equipment
    outline: FloatArray
    grid_shape: tuple[int, ...]

    @cached_property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, width and height."""
        left, top, width, height = cv2.boundingRect(self.outline)
        return left, top, width, height

    @cached_property
    def mask(self) -> Mask:
        region = Region.inside(self.outline, self.grid_shape)
        mask = np.zeros(self.grid_shape, np.bool_)
        mask[region.window] = region.mask
        return mask

    @property
    def is_one_fitting(self) -> bool:
        """Small enough to have one temperature and at most one fault."""
        return self.equipment.kind in ("joint", "fuse")

    def gap(self, cell: Point) -> float:
        """How far a cell lies outside the outline; 0 inside."""
        return max(0.0, -cv2.pointPolygonTest(self.outline, cell, measureDist=True))

    def is_at_end(self, cell: Point) -> bool:
        centre, (first, second), angle_deg = cv2.minAreaRect(self.outline)
        angle = math.radians(angle_deg if first >= second else angle_deg + 90)
        along = (cell[0] - centre[0]) * math.cos(angle) + (cell[1] - centre[1]) * math.sin(angle)
        width, length = sorted((first, second))
        return length / 2 - abs(along) <= min(_END_SHARE * length, _END_WIDTHS * width)


@dataclass(frozen=True, eq=False)
class Layout:
    placed: tuple[Placed, ...]
    grid_shape: tuple[int, ...]

    @classmethod
    def of(cls, scene: Scene, equipment: Sequence[Equipment]) -> "Layout":
        """Outlines that the segmenter doubts are left out, so that asking to see them changes no finding."""
        kept = trusted(equipment)
        shape = scene.peak.shape
        return cls(tuple(Placed(item, scene.to_cells(item.outline), shape) for item in kept), shape)

    @property
    def has_kinds(self) -> bool:
        return any(item.equipment.family for item in self.placed)

    def cover(self, *families: Family) -> Mask:
        """The cells of all equipment of some families."""
        mask = np.zeros(self.grid_shape, np.uint8)
        for item in self.placed:
            if item.equipment.family in families:
                cv2.fillPoly(mask, [np.rint(item.outline).astype(np.int32)], (1,))
        return mask.view(np.bool_)

    def near(self, cell: Point) -> list[tuple[Placed, float]]:
        """The equipment round a cell, each with its gap."""
        x, y = cell
        return [
            (item, item.gap(cell))
            for item in self.placed
            if -_FAR_CELLS < x - item.box[0] < item.box[2] + _FAR_CELLS
            and -_FAR_CELLS < y - item.box[1] < item.box[3] + _FAR_CELLS
        ]

    def twins_of(self, host: Placed) -> list[Placed]:
        group = next((ids for ids in self._twin_ids if host.equipment.id in ids), set())
        return [item for item in self.placed if item.equipment.id in group and item is not host]

    @cached_property
    def _twin_ids(self) -> list[set[int]]:
        return [{item.id for item in group} for group in group_twins([item.equipment for item in self.placed])]


def host_among(near: Sequence[tuple[Placed, float]]) -> Placed | None:
    """What a point is on. Where outlines overlap, current heats a connection before what holds it."""
    touching = [(item, gap) for item, gap in near if gap <= _REACH_CELLS]
    if not touching:
        return None
    return min(touching, key=lambda pair: (_HOST_ORDER.index(pair[0].equipment.family), pair[1], pair[0].box[2]))[0]


def part_at(cell: Point, near: Sequence[tuple[Placed, float]]) -> Part:
    """The part that a point is on, which picks its grading rule."""
    host = host_among(near)
    if host is None:
        return "unknown"
    kind = host.equipment.kind
    if kind == "joint":
        holders = (item.equipment.kind for item, gap in near if gap <= _REACH_CELLS)
        return next((_PART_OF_JOINT_ON[holder] for holder in holders if holder in _PART_OF_JOINT_ON), "joint")
    if host.equipment.family == "column":
        return _PART_AT_COLUMN_END.get(kind, "joint") if host.is_at_end(cell) else "insulation"
    return PART_OF_KIND.get(kind, "unknown")
