"""The steps of the review, in words."""

from datetime import datetime

from thermovolt.records import corrections
from thermovolt.records.base import Record
from thermovolt.records.corrections import AddFinding, Correction, FindingCorrection, Step
from thermovolt.records.problems import name_and_unit
from thermovolt.report import wording
from thermovolt.report.units import Units
from thermovolt.survey.correcting import describe


class LogEntry(Record):
    id: int
    made: datetime
    words: str
    images: tuple[int, ...]
    """The one that it was made in comes first."""
    findings: list[tuple[int, str]]
    """Those that it touched, each after its image."""
    undone: bool


def log_entry(step: Step, units: Units) -> LogEntry:
    changes = step.each_change()
    return LogEntry(
        id=step.id,
        made=step.made,
        words=wording.plain(_in_words(step.correction, len(changes), units)),
        images=tuple(dict.fromkeys(image for image, _ in changes)),
        findings=[(image, finding) for image, correction in changes if (finding := _finding_of(correction))],
        undone=step.undone,
    )


def _finding_of(correction: Correction) -> str | None:
    return correction.finding if isinstance(correction, FindingCorrection | AddFinding) else None


def _in_words(correction: Correction, count: int, units: Units) -> str:
    match correction:
        case corrections.Decide(decision=decision, severity=severity, note=note):
            findings = "a finding" if count == 1 else wording.counted(count, "finding")
            return wording.listed(f"{wording.label(decision)} {findings}{f' as {severity}' if severity else ''}", note)
        case corrections.WriteNote(note=note):
            return wording.listed("Wrote a note", note) if note else "Removed a note"
        case corrections.AssignContext(context=context, cleared=cleared):
            figures = context.model_dump(exclude_none=True, exclude={"asset", "bay", "phase"})
            given = wording.listed(wording.place(context), "conditions" if figures else None)
            names = ", ".join(name_and_unit(field)[0] for field in cleared)
            return wording.listed(given and f"Assigned {given}", names and f"Cleared {names}")
        case corrections.EditEquipment(kind=str(kind)) if count > 1:
            return f"Named {count:,} outlines as {kind.replace('_', ' ')}"
        case corrections.AddFinding(note=note):
            return wording.listed("Added a finding", note)
        case corrections.AddMark() | corrections.MoveMark() | corrections.RemoveMark():
            verb = {"add_mark": "Added", "move_mark": "Moved", "remove_mark": "Removed"}[correction.type]
            return f"{verb} a mark ({correction.mark.shape})"
        case corrections.SetDisplay(display=display):
            return "Kept this view for the reports" if display else "Went back to the automatic view"
    plain = {"confirm_outlines": "Confirmed the outlines", "remove_region": "Removed a region"}
    return plain.get(correction.type) or units.prose(describe(correction) or "").removesuffix(".")
