"""Making, undoing and listing corrections."""

from datetime import datetime

from fastapi import APIRouter

from thermovolt.records.base import Record
from thermovolt.records.corrections import (
    AddFinding,
    AddMark,
    AssignContext,
    ConfirmOutlines,
    Correction,
    Decide,
    RemoveMark,
    Step,
)
from thermovolt.report import wording
from thermovolt.report.units import Units
from thermovolt.survey.correcting import describe
from thermovolt.web.review.requests import Id, Posted
from thermovolt.web.review.workspace import OpenStore, reviewer_of, units_of

router = APIRouter()

_LOG_LENGTH = 200


class Order(Posted):
    correction: Correction
    images: list[Id]


class Reversal(Posted):
    step: Id | None = None
    """By default, the latest."""


class LogEntry(Record):
    id: int
    made: datetime
    words: str
    images: tuple[int, ...]
    finding: str | None
    undone: bool


@router.post("/steps")
def correct(order: Order, store: OpenStore) -> LogEntry:
    return _entry(reviewer_of(store).apply(order.correction, order.images), units_of(store))


@router.post("/undo")
def undo(reversal: Reversal, store: OpenStore) -> LogEntry:
    return _entry(reviewer_of(store).undo(reversal.step), units_of(store))


@router.post("/redo")
def redo(reversal: Reversal, store: OpenStore) -> LogEntry:
    return _entry(reviewer_of(store).redo(reversal.step), units_of(store))


@router.get("/steps")
def log(store: OpenStore) -> list[LogEntry]:
    """The latest steps, newest first."""
    units = units_of(store)
    return [_entry(step, units) for step in store.log.steps(limit=_LOG_LENGTH)]


def _entry(step: Step, units: Units) -> LogEntry:
    return LogEntry(
        id=step.id,
        made=step.made,
        words=wording.plain(_in_words(step.correction, units)),
        images=step.images,
        finding=getattr(step.correction, "finding", None),
        undone=step.undone,
    )


def _in_words(correction: Correction, units: Units) -> str:
    match correction:
        case Decide(decision=decision, severity=severity, note=note):
            return wording.listed(f"{wording.label(decision)} a finding{f' as {severity}' if severity else ''}", note)
        case AssignContext(context=context):
            figures = context.model_dump(exclude_none=True, exclude={"asset", "bay", "phase"})
            return f"Assigned {wording.listed(wording.place(context), 'conditions' if figures else None)}"
        case ConfirmOutlines():
            return "Confirmed the outlines"
        case AddFinding(note=note):
            return wording.listed("Added a finding", note)
        case AddMark(mark=mark):
            return f"Added a mark ({mark.shape})"
        case RemoveMark(mark=mark):
            return f"Removed a mark ({mark.shape})"
    return units.prose(describe(correction) or "").removesuffix(".")
