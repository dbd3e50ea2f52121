"""Examining the columns of one image for voltage heating."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from thermovolt.equipment.segmenter import DEFAULT_MIN_SCORE
from thermovolt.heating.columns import limits
from thermovolt.heating.columns.column import Column
from thermovolt.heating.columns.fault_maps import map_faults
from thermovolt.heating.columns.patches import Axis, cut_patch
from thermovolt.heating.columns.settings import HeatingSettings, read_settings
from thermovolt.heating.columns.suspects import Case
from thermovolt.heating.twins import group_twins
from thermovolt.networks import NETWORK_FILE, Device, Network, shipped_folder
from thermovolt.records.base import FloatArray
from thermovolt.records.equipment import Equipment
from thermovolt.records.measurement import Doubt, Suspect
from thermovolt.records.thermogram import Thermogram


@dataclass(frozen=True)
class ColumnFindings:
    equipment: tuple[Equipment, ...]
    """All that was given, with each judged column's profile and smallest visible fault."""
    suspects: tuple[Suspect, ...] = ()
    doubts: tuple[Doubt, ...] = ()


class ColumnExaminer:
    """Finds voltage heating with the heating network in a model folder, and by comparing like units."""

    def __init__(self, folder: Path | None = None, device: Device = "cpu") -> None:
        self.folder = folder or shipped_folder("heating")
        self.network = Network(self.folder / NETWORK_FILE, device)

    @cached_property
    def settings(self) -> HeatingSettings:
        return read_settings(self.folder)

    def load(self) -> None:
        """Load now, so that a damaged model is reported before any work starts."""
        _ = self.settings
        self.network.load()

    def examine(
        self, thermogram: Thermogram, equipment: Sequence[Equipment], current_suspects: Sequence[Suspect] = ()
    ) -> ColumnFindings:
        """`current_suspects` are the image's hot spots, whose heat may be conducted into a column."""
        cases, obstacles = self.cases(thermogram, equipment, current_suspects)
        updates = {
            case.column.equipment.id: {
                "profile": case.column.profile,
                "smallest_visible_fault_k": limits.smallest_visible_fault_k(case),
            }
            for case in cases
        }
        examined = tuple(item.model_copy(update=updates[item.id]) if item.id in updates else item for item in equipment)
        suspects = tuple(filter(None, (case.suspect(self.settings.threshold) for case in cases)))
        return ColumnFindings(examined, suspects, limits.column_doubts(_trusted(examined), obstacles))

    def heating_map(self, thermogram: Thermogram, equipment: Sequence[Equipment]) -> FloatArray:
        """The network's probability of abnormal heating at each pixel; 0 outside the columns that it can judge."""
        heating = np.zeros(thermogram.warmth.shape, np.float32)
        for case in self.cases(thermogram, equipment)[0]:
            patch = case.column.patch
            window = heating[patch.region.window]
            np.maximum(window, patch.paste(case.fault_map.probability), out=window)
        return heating

    def cases(
        self, thermogram: Thermogram, equipment: Sequence[Equipment], hot_spots: Sequence[Suspect] = ()
    ) -> tuple[list[Case], dict[int, Doubt]]:
        """The columns that can be judged, and by id what stands in the way of the others."""
        if thermogram.celsius is None:
            return [], {}
        found = {
            item.id: self._cut(item, thermogram, thermogram.celsius)
            for item in _trusted(equipment)
            if item.family == "column"
        }
        columns = {number: column for number, column in found.items() if isinstance(column, Column)}
        twins = {
            item.id: [columns[twin.id] for twin in group if twin is not item]
            for group in group_twins([column.equipment for column in columns.values()])
            for item in group
        }
        fault_maps = map_faults(self.network, [column.patch for column in columns.values()])
        cases = [
            Case(column, fault_map, twins.get(number, ()), hot_spots)
            for (number, column), fault_map in zip(columns.items(), fault_maps, strict=True)
        ]
        return cases, {number: doubt for number, doubt in found.items() if isinstance(doubt, Doubt)}

    def _cut(self, item: Equipment, thermogram: Thermogram, celsius: FloatArray) -> Column | Doubt:
        if obstacle := limits.shape_obstacle(Axis.of(item.outline)):
            return obstacle
        patch = cut_patch(celsius, item.outline, self.settings.architecture.patch_shape)
        if patch is None:
            return limits.UNMEASURED
        column = Column(item, patch, thermogram, celsius)
        return limits.SATURATED if column.clipped_share > limits.MOST_CLIPPED_SHARE else column


def _trusted(equipment: Sequence[Equipment]) -> list[Equipment]:
    return [item for item in equipment if item.score >= DEFAULT_MIN_SCORE and item.outline]
