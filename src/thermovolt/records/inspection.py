"""The graded result for one image: an element of `images` in `results.json`."""

from typing import Literal

from thermovolt.records.base import Record
from thermovolt.records.context import Context
from thermovolt.records.equipment import Equipment
from thermovolt.records.measurement import Ambient, Suspect
from thermovolt.records.thermogram import Capture, Source

Severity = Literal["minor", "serious", "critical", "undetermined"]
Verdict = Literal["healthy", "findings", "not_judged"]

SEVERITY_RANK: dict[Severity, int] = {"minor": 1, "undetermined": 2, "serious": 3, "critical": 4}


class Grade(Record):
    """One standard's own verdict on a finding."""

    standard: str
    """Name and edition."""
    grade: str
    rule: str
    action: str
    source: str
    trust: str


class Review(Record):
    """What the reviewer decided about a finding."""

    decision: Literal["accepted", "dismissed", "regraded", "added"]
    software_severity: Severity | None
    """What the software said; None if it had not found this."""
    note: str = ""


class Finding(Suspect):
    id: str
    """Unique within the image, and the same after a regrade."""
    severity: Severity
    reference_c: float | None
    difference_k: float | None = None
    rise_k: float | None = None
    delta_pct: float | None = None
    grades: tuple[Grade, ...] = ()
    """The first gives `severity`; the others stand beside it."""
    review: Review | None = None


class Inspection(Record):
    file: str = ""
    frame: int = 0
    status: Literal["ok", "failed"] = "ok"
    error: str | None = None
    source: Source | None = None
    verdict: Verdict
    doubts: tuple[str, ...] = ()
    retake: tuple[str, ...] = ()
    width: int | None = None
    height: int | None = None
    capture: Capture | None = None
    context: Context = Context()
    ambient: Ambient | None = None
    equipment: tuple[Equipment, ...] = ()
    findings: tuple[Finding, ...] = ()
    dismissed: tuple[Finding, ...] = ()
    """Findings that the reviewer overruled."""

    @classmethod
    def failure(cls, file: str, error: str, frame: int = 0) -> "Inspection":
        return cls(file=file, frame=frame, status="failed", error=error, verdict="not_judged")
