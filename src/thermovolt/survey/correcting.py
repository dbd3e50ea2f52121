"""Applying the corrections that need an image's pixels."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from thermovolt.equipment.overlap import outline_overlap
from thermovolt.equipment.regions import Region, measure_equipment
from thermovolt.grading.finding import finding_id
from thermovolt.heating.examine import examine
from thermovolt.messages import listed_words, message
from thermovolt.pipeline import Instruments, read_camera_marks, read_mark
from thermovolt.reading import read_frame
from thermovolt.records.corrections import (
    AddEquipment,
    AddFinding,
    AddMark,
    ChooseView,
    Correction,
    EditEquipment,
    EquipmentCorrection,
    FindingCorrection,
    LendReference,
    Measured,
    MoveMark,
    MoveReference,
    Outline,
    Pixel,
    RemoveEquipment,
    RemoveMark,
    RemoveRegion,
    SetDisplay,
    SetScene,
)
from thermovolt.records.display import Display
from thermovolt.records.equipment import FAMILY_OF_KIND, UNKNOWN_KIND, Equipment
from thermovolt.records.errors import ReadError
from thermovolt.records.measurement import Measurement, Reference, Suspect
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.terms import kind_in_words
from thermovolt.records.thermogram import Mark, SceneParameters, Thermogram

_SAME_OUTLINE_OVERLAP = 0.5
_CERTAIN = 1.0
_TAUGHT = ("name", "taught_part", "phase", "twins")
_SCENE_FIGURES: dict[str, Callable[[float], str]] = {
    "emissivity": lambda value: message("emissivity {value:g}", value=value),
    "distance_m": lambda value: message("distance {value:g} m", value=value),
    "reflected_c": lambda value: message("reflected temperature {value_c:.1f} °C", value_c=value),
    "air_c": lambda value: message("air temperature {value_c:.1f} °C", value_c=value),
    "humidity_pct": lambda value: message("humidity {value:g} %", value=value),
    "window_transmission": lambda value: message("window transmission {value:g}", value=value),
    "window_c": lambda value: message("window temperature {value_c:.1f} °C", value_c=value),
}


def standing(corrections: Sequence[Correction]) -> list[Correction]:
    """Without the regions that were removed again."""
    kept: list[Correction] = []
    for correction in corrections:
        if isinstance(correction, RemoveRegion):
            kept = [each for each in kept if not (isinstance(each, SetScene) and each.region == correction.region)]
        else:
            kept.append(correction)
    return kept


def scenes_of(corrections: Sequence[Correction]) -> list[SetScene]:
    return [correction for correction in standing(corrections) if isinstance(correction, SetScene)]


def read_corrected(path: Path, frame: int, options: ReadOptions, corrections: Sequence[Correction]) -> Thermogram:
    """Read a frame with the reviewer's scene parameters. Those of a region lie over those of the whole image."""
    scenes = scenes_of(corrections)
    for whole in (change for change in scenes if change.region is None):
        options = options.updated(**dict(whole.scene))
    thermogram = _read_frame(path, frame, options)
    for change in scenes:
        if change.region is not None:
            recomputed = _read_frame(path, frame, options.updated(**dict(change.scene)))
            thermogram = _patched(thermogram, recomputed, change.region)
    return thermogram


def apply_corrections(
    thermogram: Thermogram, original: Measurement, corrections: Sequence[Correction], instruments: Instruments
) -> Measured:
    """`thermogram` is the one that `read_corrected` gives. The segmenter's outlines are not drawn again."""
    measurement = original
    if scenes_of(corrections) or any(isinstance(correction, EquipmentCorrection) for correction in corrections):
        outlined = instruments.with_insulation(thermogram, _corrected_equipment(original.equipment, corrections))
        measurement = examine(thermogram, [_measured(thermogram, item) for item in outlined], instruments.heating)
        measurement = measurement.model_copy(update={"recognition": original.recognition})
    for added in corrections:
        if isinstance(added, AddFinding):
            measurement = _with_suspect(measurement, _added_suspect(thermogram, measurement, added))
    marks = _marks(corrections)
    displays = [correction.display for correction in corrections if isinstance(correction, SetDisplay)]
    chosen = [
        correction.to
        for correction in corrections
        if isinstance(correction, LendReference) or (isinstance(correction, MoveReference) and correction.image is None)
    ]
    anchors = [correction.anchor for correction in corrections if isinstance(correction, FindingCorrection)]
    return Measured(
        original=original,
        corrected=None if measurement is original else measurement,
        marks=(*read_camera_marks(thermogram), *(read_mark(thermogram, mark, "reviewer") for mark in marks)),
        references=tuple(_reference_at(thermogram, measurement, point) for point in chosen),
        upheld=tuple(_read_again(thermogram, measurement, anchor) for anchor in anchors if anchor),
        display=next(reversed(displays), None) or (Display() if marks else None),
    )


def _marks(corrections: Sequence[Correction]) -> list[Mark]:
    marks: list[Mark] = []
    for correction in corrections:
        if isinstance(correction, AddMark):
            marks.append(correction.mark)
        elif isinstance(correction, MoveMark) and correction.mark in marks:
            marks[marks.index(correction.mark)] = correction.moved
        elif isinstance(correction, RemoveMark) and correction.mark in marks:
            marks.remove(correction.mark)
    return marks


def describe(correction: Correction) -> str | None:
    """A change to the measurement in words, for the report; None for any other correction."""
    match correction:
        case AddEquipment(kind=kind):
            return message("Outlined equipment as {kind}.", kind=kind_in_words(kind))
        case EditEquipment(kind=str(kind)) if correction.outline in (None, correction.anchor):
            return message("Named equipment as {kind}.", kind=kind_in_words(kind))
        case EditEquipment(kind=kind):
            return (
                message("Redrew an outline ({kind}).", kind=kind_in_words(kind))
                if kind
                else message("Redrew an outline.")
            )
        case RemoveEquipment():
            return message("Removed an outline.")
        case ChooseView(view=view):
            return (
                message("Took the image for the view {view}.", view=view)
                if view
                else message("Took the image for none of the site’s views.")
            )
        case MoveReference(to=(x, y), image=None):
            return message("Moved a reference to {x}, {y}.", x=x, y=y)
        case MoveReference(to=(x, y)):
            return message("Moved a reference to {x}, {y} of another image.", x=x, y=y)
        case SetScene(scene=scene, region=None):
            return message("Set {settings} for the image.", settings=scene_in_words(scene))
        case SetScene(scene=scene):
            return message("Set {settings} for a region.", settings=scene_in_words(scene))
    return None


def scene_in_words(scene: SceneParameters) -> str:
    figures = [_SCENE_FIGURES[name](value) for name, value in scene if value is not None]
    return listed_words(figures) if figures else ""


def _read_frame(path: Path, frame: int, options: ReadOptions) -> Thermogram:
    thermogram = read_frame(path, frame, options)
    if thermogram is None:
        raise ReadError(message("{path} has no frame {frame}", path=str(path), frame=frame))
    return thermogram


def _patched(thermogram: Thermogram, recomputed: Thermogram, outline: Outline) -> Thermogram:
    if thermogram.celsius is None or recomputed.celsius is None:
        return thermogram
    region = Region.inside(outline, thermogram.warmth.shape)
    celsius, warmth = thermogram.celsius.copy(), thermogram.warmth.copy()
    for target, source in ((celsius, recomputed.celsius), (warmth, recomputed.warmth)):
        np.copyto(target[region.window], source[region.window], where=region.mask)
    return replace(thermogram, celsius=celsius, warmth=warmth)


def _corrected_equipment(found: Sequence[Equipment], corrections: Sequence[Correction]) -> list[Equipment]:
    equipment = {item.id: item for item in found}
    next_id = max(equipment, default=0) + 1
    for change in corrections:
        if not isinstance(change, EquipmentCorrection):
            continue
        if isinstance(change, AddEquipment):  # The site may have been taught this very outline since.
            target = same_outline(change.outline, [item for item in equipment.values() if item.taught_part])
        else:
            target = same_outline(change.anchor, list(equipment.values()), change.equipment)
        if isinstance(change, RemoveEquipment):
            if target:
                del equipment[target.id]
        elif target and change.outline and not change.kind:
            # Reshaping an outline does not settle its kind.
            equipment[target.id] = target.model_copy(update={"outline": change.outline, "insulation": None})
        elif change.outline:
            # The log holds both kind and outline, so an edit stands even if a new model misses its target.
            number, kind = target.id if target else next_id, change.kind or UNKNOWN_KIND
            is_same_column = target and target.outline == change.outline and FAMILY_OF_KIND.get(kind) == "column"
            insulation = target.insulation if target and is_same_column else None
            taught = target.model_dump(include=set(_TAUGHT)) if target else {}
            equipment[number] = Equipment(
                id=number, kind=kind, score=_CERTAIN, outline=change.outline, insulation=insulation, **taught
            )
            next_id = max(next_id, number + 1)
    return list(equipment.values())


def _measured(thermogram: Thermogram, item: Equipment) -> Equipment:
    known = {name: getattr(item, name) for name in ("kind_sure", "candidates", "insulation", *_TAUGHT)}
    return measure_equipment(thermogram, item.id, item.kind, item.score, item.outline, **known)


def same_outline(anchor: Outline | None, equipment: Sequence[Equipment], number: int | None = None) -> Equipment | None:
    def likeness(item: Equipment) -> tuple[float, bool]:
        overlap = outline_overlap(np.array(anchor, np.float32), np.array(item.outline, np.float32))
        return overlap, item.id == number

    best = max(equipment, key=likeness, default=None)
    return best if best and likeness(best)[0] >= _SAME_OUTLINE_OVERLAP else None


def _added_suspect(thermogram: Thermogram, measurement: Measurement, added: AddFinding) -> Suspect:
    reference = _reference_at(thermogram, measurement, added.reference)
    is_cold = _value_at(thermogram.warmth, added.at) < _value_at(thermogram.warmth, added.reference)
    is_current = added.heating == "current"
    suspect = Suspect(
        equipment=None,
        heating=added.heating,
        part=added.part or ("joint" if is_current else "insulation"),
        pattern="hot_spot" if is_current else "cold_disc" if is_cold else "local_spot",
        x=added.at[0],
        y=added.at[1],
        max_c=None,
        reference=reference,
        score=_CERTAIN,
    )
    return _placed_at(thermogram, measurement, suspect)


def _placed_at(thermogram: Thermogram, measurement: Measurement, suspect: Suspect) -> Suspect:
    """The suspect with what the image shows at its point."""
    point = suspect.x, suspect.y
    host = host_at(measurement, point)
    uncertainty_k = _value_at(np.broadcast_to(thermogram.uncertainty_k, thermogram.warmth.shape), point)
    return suspect.model_copy(
        update={
            "equipment": host.id if host else None,
            "holder": None,
            "twins": (),
            "max_c": _celsius_at(thermogram, point),
            "uncertainty_k": uncertainty_k if math.isfinite(uncertainty_k) else 0.0,
            "clipped": thermogram.clipping is not None and bool(_value_at(thermogram.clipping, point)),
        }
    )


def _read_again(thermogram: Thermogram, measurement: Measurement, suspect: Suspect) -> Suspect:
    reference = suspect.reference
    if not reference.file:
        celsius = _celsius_at(thermogram, (reference.x, reference.y))
        reference = reference.model_copy(update={"celsius": celsius, "equipment": None})
    return _placed_at(thermogram, measurement, suspect.model_copy(update={"reference": reference}))


def host_at(measurement: Measurement, point: Pixel) -> Equipment | None:
    hosts = (item for item in measurement.equipment if _covers(item, point, (measurement.height, measurement.width)))
    return max(hosts, key=lambda item: item.score, default=None)


def _covers(item: Equipment, point: Pixel, shape: tuple[int, ...]) -> bool:
    region = Region.inside(item.outline, shape)
    row, column = point[1] - region.window[0].start, point[0] - region.window[1].start
    return 0 <= row < region.mask.shape[0] and 0 <= column < region.mask.shape[1] and bool(region.mask[row, column])


def _with_suspect(measurement: Measurement, suspect: Suspect) -> Measurement:
    others = (other for other in measurement.suspects if finding_id(other) != finding_id(suspect))
    return measurement.model_copy(update={"suspects": (*others, suspect)})


def _reference_at(thermogram: Thermogram, measurement: Measurement, point: Pixel) -> Reference:
    host = host_at(measurement, point)
    return Reference(
        celsius=_celsius_at(thermogram, point),
        x=point[0],
        y=point[1],
        basis="reviewer",
        why=message("chosen by the reviewer") if host else message("chosen by the reviewer, on no outlined equipment"),
        equipment=host.id if host else None,
    )


def _celsius_at(thermogram: Thermogram, point: Pixel) -> float | None:
    celsius = math.nan if thermogram.celsius is None else _value_at(thermogram.celsius, point)
    return round(celsius, 2) if math.isfinite(celsius) else None


def _value_at(values: np.ndarray, point: Pixel) -> float:
    return float(values[point[1], point[0]])
