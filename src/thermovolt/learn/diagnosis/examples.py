"""Labelled frames as the examination reads them: once as they are, and once with planted faults."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from thermovolt.heating.columns.fault_maps import HeatingModel
from thermovolt.heating.examine import Examination
from thermovolt.heating.like_parts import Place, Shot
from thermovolt.heating.model import DiagnosisModel, Signs, shipped_model
from thermovolt.heating.shapes import Unit
from thermovolt.learn.chance import log_uniform
from thermovolt.learn.diagnosis.planting import Planted, plant_faults
from thermovolt.learn.diagnosis.truth import LabelledFault, Truth
from thermovolt.records.equipment import FAMILY_OF_KIND, Equipment
from thermovolt.records.measurement import Aspect, Measurement, Pattern
from thermovolt.records.thermogram import Thermogram
from thermovolt.simulate.scenes import SCENE_KINDS, Fault, render_scene
from thermovolt.simulate.weather import Weather

_MISSED_SHARE, _NO_OUTLINES_SHARE, _FITTINGS_UNKNOWN_SHARE = 0.15, 0.08, 0.15
"""The segmenter has seen the training frames, and does worse on others. So beside planted faults it is made to."""
_FAULT_MISSED_SHARE, _MISSED_REACH_PX = 0.3, 40
"""Of the planted hot spots: those with no outline anywhere near, as on equipment of a make that it has not seen."""
_DOUBTFUL = 0.7
"""The probability that is taught for a fault that is labelled as doubtful."""
_LARGEST_PLANTED_PIXELS = 10**6
_FIRST_SEED = 1_000_000
"""Far from the seeds that tests and benchmarks score."""
_COLUMN_SCENES = tuple(kind for kind in SCENE_KINDS if FAMILY_OF_KIND[kind] == "column")
_SIMULATED_FAULTS: tuple[tuple[Aspect, Pattern, Sequence[str], tuple[float, float]], ...] = (
    ("hot_spot", "hot_spot", SCENE_KINDS, (4, 15)),
    ("whole_unit", "whole_unit", _COLUMN_SCENES, (0.5, 2)),
    ("warm_sheds", "local_band", _COLUMN_SCENES, (1, 3)),
    ("hot_spot", "hot_spot", SCENE_KINDS, (4, 15)),
    ("whole_unit", "whole_unit", ("arrester",), (0.4, 1.5)),
    ("warm_sheds", "local_spot", _COLUMN_SCENES, (1, 3)),
    ("cold_sheds", "cold_disc", ("insulator_string",), (1, 3)),
    ("warm_sheds", "local_band", ("arrester",), (0.5, 1.5)),
)


@dataclass(frozen=True)
class Trial:
    """A planted fault, and the readings that would find it."""

    aspect: Aspect
    size_k: float
    conditions: Signs
    readings: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Example:
    truth: Truth
    measurement: Measurement
    own_signs: Sequence[Signs]
    twin_signs: Sequence[Signs | None]
    is_fault: Sequence[float | None]
    """For each reading, from 0 to 1; None where it counts neither way."""
    trials: Sequence[Trial]
    """Empty in a real frame as it was taken."""
    is_altered: bool = False
    """It is a real frame with planted faults."""

    def weight(self, aspect: Aspect) -> float:
        """Labels miss faint faults on insulation more often than hot spots, so planted ones count for more there."""
        return 1.0 if not self.is_altered else 0.2 if aspect == "hot_spot" else 0.5

    def measured_by(self, model: DiagnosisModel) -> Shot:
        """The image as another model would have measured it."""
        readings = tuple(
            reading.model_copy(update={"log_odds": model.log_odds[reading.aspect].total(signs)})
            for reading, signs in zip(self.measurement.readings, self.own_signs, strict=True)
        )
        return Shot(self.measurement.model_copy(update={"readings": readings}), model=model)


def examples_of(
    random: Generator,
    truth: Truth,
    thermogram: Thermogram,
    labelled: Sequence[Equipment],
    found: Sequence[Equipment],
    heating: HeatingModel,
) -> Iterator[Example]:
    """`labelled` are the true outlines, on which faults are planted; `found` are the segmenter's, which are read."""
    examination = Examination(thermogram, found, heating, shipped_model())
    yield _example(truth, examination, ())
    if thermogram.celsius is None or thermogram.celsius.size > _LARGEST_PLANTED_PIXELS:
        return
    healthy = [
        unit
        for unit in map(Unit, labelled)
        if all(unit.depth_px((fault.x, fault.y)) < -2 * truth.reach_px for fault in truth.faults)
    ]
    if planted := plant_faults(random, examination.scene, healthy):
        celsius = thermogram.celsius + np.sum([fault.added_k for fault in planted], axis=0)
        heated = replace(thermogram, celsius=celsius, warmth=celsius)
        example = _example(
            truth, Examination(heated, _degraded(random, found, planted[0]), heating, shipped_model()), planted
        )
        yield replace(example, is_altered=True)


def simulated_example(seed: int, heating: HeatingModel) -> Example:
    """Three phases, often on a night more even than any that the labelled frames show, with a fault to match."""
    random = np.random.default_rng(seed)
    aspect, pattern, kinds, sizes_k = _SIMULATED_FAULTS[seed % len(_SIMULATED_FAULTS)]
    weather: Weather = "even_night" if random.random() < 0.5 else "night" if random.random() < 0.5 else "day"
    size_k = log_uniform(random, *sizes_k) * (1 if weather == "even_night" or aspect == "hot_spot" else 2.5)
    fault = Fault(pattern, size_k, phase=int(random.integers(3)), position=random.uniform(0.15, 0.85))
    scene = render_scene(_FIRST_SEED + seed, kind=str(random.choice(kinds)), weather=weather, faults=[fault])
    height, width = scene.thermogram.warmth.shape
    truth = Truth(file_name=f"{seed}", width=width, height=height, group=f"simulated {seed % 6}")
    equipment = [item.model_copy(update={"score": random.uniform(0.6, 0.9)}) for item in scene.equipment]
    examination = Examination(scene.thermogram, equipment, heating, shipped_model())
    return _example(truth, examination, [Planted(aspect, size_k, scene.faults[0].added_k)])


def _degraded(random: Generator, equipment: Sequence[Equipment], fault: Planted) -> list[Equipment]:
    if random.random() < _NO_OUTLINES_SHARE:
        return []
    if fault.aspect == "hot_spot" and random.random() < _FAULT_MISSED_SHARE:
        equipment = [item for item in equipment if Unit(item).depth_px(fault.peak) < -_MISSED_REACH_PX]
    update = {"insulation": None} if random.random() < _FITTINGS_UNKNOWN_SHARE else {}
    return [item.model_copy(update=update) for item in equipment if random.random() >= _MISSED_SHARE]


def _finding(aspect: Aspect) -> tuple[Aspect, ...]:
    """The aspects that can find a fault of one."""
    return (aspect, "peak_on_sheds") if aspect == "warm_sheds" else (aspect,)


def _example(truth: Truth, examination: Examination, planted: Sequence[Planted]) -> Example:
    measurement = examination.measurement()
    places, trials = Shot(measurement).places, []
    is_fault: dict[Place, float | None] = {
        place: None if truth.excuses(place.reading.x, place.reading.y) else 0.0 for place in places
    }

    def mark(is_on_fault: Callable[[Place], bool], sureness: float = 1.0) -> list[Place]:
        """The hottest reading on a fault stands for it. The others on it, and those that it warms, are passed over."""
        on_fault = list(filter(is_on_fault, places))
        is_fault.update(
            (place, None) for place in places if set(on_fault) & {place, *place.sources} and not is_fault[place]
        )
        for aspects in (("hot_spot", "peak_on_sheds"), ("warm_sheds",), ("cold_sheds",), ("whole_unit",)):
            if rivals := [place for place in on_fault if place.reading.aspect in aspects]:
                hottest = max(rivals, key=lambda place: place.reading.value)
                is_fault[hottest] = max(is_fault[hottest] or 0, sureness)
        return on_fault

    def on_labelled(fault: LabelledFault) -> Callable[[Place], bool]:
        aspects = ("hot_spot", *_finding("warm_sheds")) if fault.heating == "voltage" else ("hot_spot", "peak_on_sheds")
        return lambda place: (
            place.reading.aspect in aspects and fault.distance_px(place.reading.x, place.reading.y) <= truth.reach_px
        )

    def on_planted(fault: Planted) -> Callable[[Place], bool]:
        core = fault.core
        return lambda place: place.reading.aspect in _finding(fault.aspect) and core[place.reading.y, place.reading.x]

    for labelled in truth.faults:
        mark(on_labelled(labelled), 1.0 if labelled.sure else _DOUBTFUL)
    for fault in planted:
        touched = [place for place in places if abs(fault.added_k[place.reading.y, place.reading.x]) > 0.3]
        is_fault.update((place, None) for place in touched if not is_fault[place])
        on_fault = mark(on_planted(fault))
        holding = (sheds.conditions for unit, sheds in examination.insulation.items() if unit.depth_px(fault.peak) >= 0)
        conditions = examination.conditions if fault.aspect == "hot_spot" else next(holding, {})
        trials.append(Trial(fault.aspect, fault.size_k, conditions, tuple(map(places.index, on_fault))))
    own_signs = [signs for _, signs in examination.readings]
    twin_signs = [place.signs_against(place.twins) for place in places]
    return Example(truth, measurement, own_signs, twin_signs, list(is_fault.values()), trials)
