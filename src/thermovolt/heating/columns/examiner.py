"""Examining the columns of one image for voltage heating."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from thermovolt.equipment.segmenter import trusted
from thermovolt.heating.columns import limits
from thermovolt.heating.columns.fault_maps import map_faults
from thermovolt.heating.columns.lineup import Lineup, line_up
from thermovolt.heating.columns.settings import HeatingSettings, read_settings
from thermovolt.heating.columns.suspects import Case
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
        lineup = line_up(thermogram, equipment, self.settings.architecture.patch_shape)
        updates = {
            member.column.equipment.id: {
                "profile": member.column.profile,
                "smallest_visible_fault_k": limits.smallest_visible_fault_k(member.column.profile, member.comparison),
            }
            for member in lineup.members
        }
        examined = tuple(item.model_copy(update=updates[item.id]) if item.id in updates else item for item in equipment)
        suspects = (case.suspect(self.settings.threshold) for case in self._cases(lineup, current_suspects))
        doubts = limits.column_doubts(trusted(examined), lineup.obstacles)
        return ColumnFindings(examined, tuple(filter(None, suspects)), doubts)

    def heating_map(self, thermogram: Thermogram, equipment: Sequence[Equipment]) -> FloatArray:
        """The network's probability of abnormal heating at each pixel; 0 outside the columns that it can judge."""
        heating = np.zeros(thermogram.warmth.shape, np.float32)
        for case in self.cases(thermogram, equipment):
            patch = case.column.patch
            window = heating[patch.region.window]
            np.maximum(window, patch.paste(case.fault_map.probability), out=window)
        return heating

    def cases(self, thermogram: Thermogram, equipment: Sequence[Equipment]) -> list[Case]:
        """The evidence on each column that can be judged, before any threshold is applied."""
        return self._cases(line_up(thermogram, equipment, self.settings.architecture.patch_shape), ())

    def _cases(self, lineup: Lineup, hot_spots: Sequence[Suspect]) -> list[Case]:
        fault_maps = map_faults(self.network, [member.column.patch for member in lineup.members])
        return [
            Case(member.column, member.twins, member.comparison, fault_map, hot_spots)
            for member, fault_map in zip(lineup.members, fault_maps, strict=True)
        ]
