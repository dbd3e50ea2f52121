"""Checking a correction against its image, and tying it to a place so that it outlives measuring again."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from thermovolt.grading.image import is_same_place
from thermovolt.messages import message
from thermovolt.palettes import palette
from thermovolt.records.base import Point
from thermovolt.records.corrections import (
    AddEquipment,
    AddFinding,
    AddMark,
    Correction,
    EditEquipment,
    FindingCorrection,
    LendReference,
    MoveMark,
    MoveReference,
    RemoveEquipment,
    RemoveMark,
    SetDisplay,
    SetScene,
)
from thermovolt.records.equipment import Equipment
from thermovolt.records.errors import InputError
from thermovolt.records.inspection import Finding, Inspection
from thermovolt.records.measurement import Measurement, Suspect

T = TypeVar("T", Finding, Equipment)


def check_points(points: Iterable[Point], inspection: Inspection) -> None:
    if inspection.width is None or inspection.height is None:
        raise InputError(message("{file} could not be read, so there is nothing to correct", file=inspection.file))
    # Outlines run round the outer edge of the border pixels.
    for x, y in points:
        if not (-0.5 <= x <= inspection.width - 0.5 and -0.5 <= y <= inspection.height - 0.5):
            raise InputError(
                message(
                    "the point {x:g}, {y:g} is outside the {width} x {height} image",
                    x=x,
                    y=y,
                    width=str(inspection.width),
                    height=str(inspection.height),
                )
            )


def anchored(correction: Correction, inspection: Inspection) -> Correction:
    check_points(_points(correction), inspection)
    if isinstance(correction, FindingCorrection):
        finding = _one_of((*inspection.findings, *inspection.dismissed), correction.finding, "finding")
        fields = {name: getattr(finding, name) for name in Suspect.model_fields}
        if finding.before_move:
            fields["reference"] = finding.before_move.reference
        return correction.model_copy(update={"anchor": Suspect(**fields)})
    if isinstance(correction, EditEquipment | RemoveEquipment):
        item = _one_of(inspection.equipment, correction.equipment, "equipment")
        update: dict[str, object] = {"anchor": item.outline}
        if isinstance(correction, EditEquipment):
            update |= {
                "kind": correction.kind or (item.kind if item.kind_sure else None),
                "outline": correction.outline or item.outline,
            }
        return correction.model_copy(update=update)
    if isinstance(correction, SetDisplay) and correction.display:
        palette(correction.display.palette)
    if isinstance(correction, AddMark | MoveMark) and len(_points(correction)) != 1 + (correction.mark.shape != "spot"):
        raise InputError(message("a spot has one point, and a box, ellipse or line has two"))
    if isinstance(correction, MoveMark | RemoveMark):
        own = [(mark.shape, mark.points, mark.label) for mark in inspection.marks if mark.origin == "reviewer"]
        if (correction.mark.shape, correction.mark.points, correction.mark.label) not in own:
            raise InputError(message("the reviewer has made no such mark in this image"))
    return correction


def check_is_free(added: AddFinding, inspection: Inspection, measurement: Measurement) -> None:
    for findings, refusal in (
        (inspection.findings, "there is already a finding at this point"),
        (inspection.dismissed, "a finding at this point was dismissed; accept or regrade it to bring it back"),
    ):
        if any(is_same_place(added.at, (finding.x, finding.y), measurement) for finding in findings):
            raise InputError(refusal)


def _one_of(items: Sequence[T], wanted: object, noun: str) -> T:
    for item in items:
        if item.id == wanted:
            return item
    raise InputError(f"the image has no {noun} {wanted}")


def _points(correction: Correction) -> Sequence[tuple[float, float]]:
    match correction:
        case AddFinding():
            return correction.at, correction.reference
        case MoveReference(image=None) | LendReference():
            return (correction.to,)
        case MoveMark():
            return correction.to
        case AddMark():
            return correction.mark.points
        case AddEquipment() | EditEquipment():
            return correction.outline or ()
        case SetScene():
            return correction.region or ()
    return ()
