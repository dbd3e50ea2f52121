"""Checking a correction against its image, and tying it to a place so that it outlives measuring again."""

from collections.abc import Sequence
from typing import TypeVar

from thermovolt.records.corrections import (
    AddEquipment,
    AddFinding,
    AddMark,
    Correction,
    Decide,
    EditEquipment,
    MoveReference,
    RemoveEquipment,
    RemoveMark,
    SetScene,
)
from thermovolt.records.equipment import Equipment
from thermovolt.records.errors import InputError
from thermovolt.records.inspection import Finding, Inspection
from thermovolt.records.measurement import Suspect

T = TypeVar("T", Finding, Equipment)


def anchored(correction: Correction, inspection: Inspection) -> Correction:
    if inspection.width is None or inspection.height is None:
        raise InputError(f"{inspection.file} could not be read, so there is nothing to correct")
    # Outlines run round the outer edge of the border pixels.
    for x, y in _points(correction):
        if not (-0.5 <= x <= inspection.width - 0.5 and -0.5 <= y <= inspection.height - 0.5):
            raise InputError(f"the point {x:g}, {y:g} is outside the {inspection.width} x {inspection.height} image")
    if isinstance(correction, Decide | MoveReference):
        finding = _one_of((*inspection.findings, *inspection.dismissed), correction.finding, "finding")
        anchor = Suspect(**{name: getattr(finding, name) for name in Suspect.model_fields})
        return correction.model_copy(update={"anchor": anchor})
    if isinstance(correction, EditEquipment | RemoveEquipment):
        item = _one_of(inspection.equipment, correction.equipment, "equipment")
        update: dict[str, object] = {"anchor": item.outline}
        if isinstance(correction, EditEquipment):
            update |= {
                "kind": correction.kind or (item.kind if item.kind_sure else None),
                "outline": correction.outline or item.outline,
            }
        return correction.model_copy(update=update)
    if isinstance(correction, AddMark) and len(correction.mark.points) != (1 if correction.mark.shape == "spot" else 2):
        raise InputError("a spot has one point, and a box, ellipse or line has two")
    if isinstance(correction, RemoveMark):
        own = [(mark.shape, mark.points, mark.label) for mark in inspection.marks if mark.origin == "reviewer"]
        if (correction.mark.shape, correction.mark.points, correction.mark.label) not in own:
            raise InputError("the reviewer has made no such mark in this image")
    return correction


def _one_of(items: Sequence[T], wanted: object, noun: str) -> T:
    for item in items:
        if item.id == wanted:
            return item
    raise InputError(f"the image has no {noun} {wanted}")


def _points(correction: Correction) -> Sequence[tuple[float, float]]:
    match correction:
        case AddFinding():
            return correction.at, correction.reference
        case MoveReference():
            return (correction.to,)
        case AddMark():
            return correction.mark.points
        case AddEquipment() | EditEquipment():
            return correction.outline or ()
        case SetScene():
            return correction.region or ()
    return ()
