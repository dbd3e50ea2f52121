"""Sorting an image's columns into those that can be judged, with their twins, and those that cannot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thermovolt.equipment.segmenter import trusted
from thermovolt.heating.columns import limits
from thermovolt.heating.columns.column import Column
from thermovolt.heating.columns.like_units import Comparison
from thermovolt.heating.columns.patches import Axis, PatchShape, cut_patch
from thermovolt.heating.twins import group_twins
from thermovolt.records.base import FloatArray
from thermovolt.records.equipment import Equipment
from thermovolt.records.measurement import Doubt
from thermovolt.records.thermogram import Thermogram


@dataclass(frozen=True, eq=False)
class Member:
    """A column among its like units."""

    column: Column
    twins: Sequence[Column]

    @cached_property
    def comparison(self) -> Comparison | None:
        return Comparison(self.column.profile, [twin.profile for twin in self.twins]) if self.twins else None


@dataclass(frozen=True, eq=False)
class Lineup:
    members: list[Member]
    obstacles: dict[int, Doubt]
    """By id, what kept each of the other columns from being judged."""


def line_up(thermogram: Thermogram, equipment: Sequence[Equipment], shape: PatchShape) -> Lineup:
    if thermogram.celsius is None:
        return Lineup([], {})
    found = {
        item.id: _cut(item, thermogram, thermogram.celsius, shape)
        for item in trusted(equipment)
        if item.family == "column"
    }
    columns = {number: column for number, column in found.items() if isinstance(column, Column)}
    twins = {
        item.id: [columns[twin.id] for twin in group if twin is not item]
        for group in group_twins([column.equipment for column in columns.values()])
        for item in group
    }
    return Lineup(
        [Member(column, twins.get(number, ())) for number, column in columns.items()],
        {number: doubt for number, doubt in found.items() if isinstance(doubt, Doubt)},
    )


def _cut(item: Equipment, thermogram: Thermogram, celsius: FloatArray, shape: PatchShape) -> Column | Doubt:
    outline = np.array(item.outline, np.float32)
    if obstacle := limits.shape_obstacle(Axis.of(outline)):
        return obstacle
    patch = cut_patch(celsius, outline, shape)
    if patch is None or patch.mask.mean() < limits.LEAST_MEASURED_SHARE:
        return limits.UNMEASURED
    column = Column(item, patch, thermogram, celsius)
    return limits.SATURATED if column.clipped_share > limits.MOST_CLIPPED_SHARE else column
