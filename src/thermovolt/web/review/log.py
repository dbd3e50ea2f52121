"""The steps of the review, in words."""

from collections.abc import Iterator
from datetime import datetime

from thermovolt.languages import Language
from thermovolt.messages import listed_words, message, plural
from thermovolt.records import corrections, terms
from thermovolt.records.base import Record
from thermovolt.records.corrections import AddFinding, Correction, FindingCorrection, Step
from thermovolt.records.problems import name_and_unit
from thermovolt.report import wording
from thermovolt.survey.correcting import describe
from thermovolt.web.review.catalogue import SHAPES

_PLAIN_DEEDS = {
    "add_finding": message("Added a finding"),
    "confirm_outlines": message("Confirmed the outlines"),
    "remove_region": message("Removed a region"),
    "lend_reference": message("Took a reference here for a finding in another image"),
}


class LogEntry(Record):
    id: int
    made: datetime
    words: str
    images: tuple[int, ...]
    """The one that it was made in comes first."""
    findings: list[tuple[int, str]]
    """Those that it touched, each after its image."""
    undone: bool


def log_entry(step: Step, language: Language) -> LogEntry:
    changes = step.each_change()
    return LogEntry(
        id=step.id,
        made=step.made,
        words=in_words(step.correction, language, len(changes)),
        images=tuple(dict.fromkeys(image for image, _ in changes)),
        findings=[(image, finding) for image, correction in changes if (finding := _finding_of(correction))],
        undone=step.undone,
    )


def _finding_of(correction: Correction) -> str | None:
    return correction.finding if isinstance(correction, FindingCorrection | AddFinding) else None


def in_words(correction: Correction, language: Language, count: int = 1) -> str:
    """`count` is how many like it were made at once."""
    said = [language.say(words).rstrip(".。") for words in _deeds(correction, count, language)]
    return wording.plain(wording.listed(*said, getattr(correction, "note", None)))


def _deeds(correction: Correction, count: int, language: Language) -> Iterator[str]:
    match correction:
        case corrections.Decide():
            yield _decision(correction, count)
        case corrections.WriteNote(note=note):
            yield message("Wrote a note") if note else message("Removed a note")
        case corrections.AssignContext(context=context, cleared=cleared):
            figures = context.model_dump(exclude_none=True, exclude={"asset", "bay", "phase"})
            conditions = language.say(message("conditions")) if figures else None
            if given := wording.listed(wording.place(context, language), conditions):
                yield message("Assigned {what}", what=given)
            if cleared:
                yield message("Cleared {what}", what=listed_words(name_and_unit(field)[0] for field in cleared))
        case corrections.EditEquipment(kind=str(kind)) if count > 1:
            yield message("Named {number:,} outlines as {kind}", number=count, kind=terms.kind_in_words(kind))
        case corrections.AddMark(mark=mark):
            yield message("Added a mark ({shape})", shape=SHAPES[mark.shape])
        case corrections.MoveMark(mark=mark):
            yield message("Moved a mark ({shape})", shape=SHAPES[mark.shape])
        case corrections.RemoveMark(mark=mark):
            yield message("Removed a mark ({shape})", shape=SHAPES[mark.shape])
        case corrections.SetDisplay(display=display):
            yield message("Kept this view for the reports") if display else message("Went back to the automatic view")
        case _:
            yield _PLAIN_DEEDS.get(correction.type) or describe(correction) or ""


def _decision(decided: corrections.Decide, count: int) -> str:
    if decided.severity:
        severity = terms.SEVERITIES[decided.severity]
        return plural(
            "Regraded a finding as {severity}", "Regraded {count:,} findings as {severity}", count, severity=severity
        )
    if decided.decision == "accepted":
        return plural("Accepted a finding", "Accepted {count:,} findings", count)
    return plural("Dismissed a finding", "Dismissed {count:,} findings", count)
