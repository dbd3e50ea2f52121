"""Examine one image: its readings, its ambient, what was checked and what limited the judgement."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

import numpy as np

from thermovolt.equipment.segmenter import trusted
from thermovolt.heating.columns.column import cut_columns
from thermovolt.heating.columns.fault_maps import HeatingModel
from thermovolt.heating.columns.insulation import Insulation
from thermovolt.heating.doubts import column_doubts, image_doubts, spot_doubts
from thermovolt.heating.like_parts import HEALTHY_EXCESS_K
from thermovolt.heating.model import DiagnosisModel, Signs, shipped_model
from thermovolt.heating.readings import Reader
from thermovolt.heating.scene import Scene
from thermovolt.heating.shapes import Unit, main_subject
from thermovolt.records.base import FloatArray
from thermovolt.records.equipment import Equipment
from thermovolt.records.measurement import Check, Measurement, Reading
from thermovolt.records.thermogram import Thermogram


def examine(thermogram: Thermogram, equipment: Sequence[Equipment], heating: HeatingModel) -> Measurement:
    """Measure all that grading needs. `file` is left for the caller to fill."""
    return Examination(thermogram, equipment, heating, shipped_model()).measurement()


def heating_map(thermogram: Thermogram, equipment: Sequence[Equipment], heating: HeatingModel) -> FloatArray:
    """The network's probability of abnormal heating at each pixel; 0 outside the insulation that it examined."""
    probability = np.zeros(thermogram.warmth.shape, np.float32)
    for sheds in Examination(thermogram, equipment, heating, shipped_model()).insulation.values():
        patch = sheds.column.patch
        window = probability[patch.region.window]
        np.maximum(window, patch.paste(sheds.fault_map.probability), out=window)
    return probability


@dataclass(frozen=True, eq=False)
class Examination:
    thermogram: Thermogram
    equipment: Sequence[Equipment]
    heating: HeatingModel
    model: DiagnosisModel

    @cached_property
    def scene(self) -> Scene:
        """Outlines that the segmenter doubts are left out, so that asking to see them changes no finding."""
        return Scene.of(self.thermogram, [Unit(item) for item in trusted(self.equipment)])

    @cached_property
    def insulation(self) -> dict[Unit, Insulation]:
        if self.thermogram.celsius is None:
            return {}
        columns = cut_columns(self.thermogram.celsius, self.scene.units, self.heating.settings.architecture.patch_shape)
        maps = self.heating.map_faults([cut.patch for cut in columns], [cut.twins_k(columns) for cut in columns])
        return {cut.unit: Insulation(cut, fault_map) for cut, fault_map in zip(columns, maps, strict=True)}

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self.scene, self.insulation, self.model, self.heating.settings.threshold)

    @cached_property
    def readings(self) -> list[tuple[Reading, Signs]]:
        return self._reader.read()

    @cached_property
    def conditions(self) -> Signs:
        """What makes a hot connection harder to see in this image."""
        return {"spread": math.log(self.scene.structure.warm - self.scene.structure.cool + 1)}

    def measurement(self) -> Measurement:
        thermogram, scene = self.thermogram, self.scene
        profiled = {unit.equipment.id: self._profiled(sheds) for unit, sheds in self.insulation.items()}
        readings = tuple(reading for reading, _ in self.readings)
        return Measurement(
            frame=thermogram.frame,
            source=thermogram.source,
            width=thermogram.warmth.shape[1],
            height=thermogram.warmth.shape[0],
            capture=thermogram.capture,
            scale_c=thermogram.scale_c,
            ambient=scene.ambient,
            structure_c=round(scene.structure.usual, 1) if scene.has_temperatures else None,
            equipment=tuple(profiled.get(item.id, item) for item in self.equipment),
            readings=readings,
            checked=tuple(self._checks(readings, profiled)) if scene.has_temperatures else (),
            daylight=bool(profiled) and scene.daylight,
            doubts=(
                *image_doubts(scene, readings),
                *spot_doubts(scene, self._reader.stuck, is_sun_in_view=bool(self._reader.sun)),
                *column_doubts(scene, profiled),
            ),
        )

    def _profiled(self, sheds: Insulation) -> Equipment:
        uncertainty_k = self.scene.uncertainty_at(sheds.level)
        smallest_k = max(self.model.smallest_fault_k("insulation", sheds.conditions), uncertainty_k)
        update = {"profile": sheds.column.profile(uncertainty_k), "smallest_visible_fault_k": round(smallest_k, 1)}
        return sheds.column.unit.equipment.model_copy(update=update)

    def _checks(self, readings: Sequence[Reading], profiled: dict[int, Equipment]) -> Iterator[Check]:
        live = {unit.equipment.id for unit in self.scene.units if unit.equipment.family not in ("column", "body")}
        uncertainties_k = {
            reading.equipment: reading.uncertainty_k for reading in readings if reading.equipment in live
        }
        if uncertainties_k:
            smallest_k = self.model.smallest_fault_k("connections", self.conditions)
            smallest_k = max(
                smallest_k, median(uncertainties_k.values()), self.scene.least_contrast_k, HEALTHY_EXCESS_K
            )
            yield Check(what="connections", parts=len(uncertainties_k), smallest_fault_k=round(smallest_k, 1))
        if sizes_k := {number: item.smallest_visible_fault_k or 0.0 for number, item in profiled.items()}:
            subject = main_subject(self.scene.units)
            smallest_k = (subject and sizes_k.get(subject.equipment.id)) or median(sizes_k.values())
            yield Check(what="insulation", parts=len(sizes_k), smallest_fault_k=round(smallest_k, 1))
