"""The graded result for one image: an element of `images` in `results.json`."""

from datetime import datetime
from typing import Literal

from thermovolt.messages import Words
from thermovolt.records.base import Record
from thermovolt.records.context import Context
from thermovolt.records.equipment import Equipment
from thermovolt.records.measurement import Ambient, Check, Reference, Suspect
from thermovolt.records.thermogram import Capture, Mark, Source
from thermovolt.records.views import Affine

Severity = Literal["minor", "serious", "critical", "undetermined"]
Level = Literal["none", "minor", "serious", "critical"]
"""What a rule gives for exact figures; `none` is no fault."""
Verdict = Literal["healthy", "findings", "not_judged"]
Change = Literal["new", "worse", "unchanged", "better"]
Fate = Literal["found", "still_warm", "repaired", "low_load", "not_judged", "not_seen"]
"""What became of an earlier fault. Where images disagree, the first of these holds."""

SEVERITY_RANK: dict[Severity, int] = {"minor": 1, "undetermined": 2, "serious": 3, "critical": 4}


class Grade(Record):
    """One standard's own verdict on a finding, at the measured figures."""

    standard: Words
    """Name and edition."""
    grade: Words
    """In the standard's own words; "none" if it sees no fault."""
    level: Level
    rule: Words
    action: Words
    source: Words
    trust: Words


class Diagnosis(Record):
    """The usual cause of this pattern on this part."""

    cause: Words
    follow_up: Words
    source: Words
    trust: Words


class Projection(Record):
    """An estimate of a finding under other conditions, each figure from lowest to highest. It never sets the grade."""

    condition: Words
    rise_k: tuple[float, float]
    max_c: tuple[float, float]
    levels: tuple[Level, Level]
    basis: Words


class Review(Record):
    """What the reviewer decided about a finding."""

    decision: Literal["accepted", "dismissed", "regraded", "added"]
    software_severity: Severity | None
    """What the software said; None if it had not found this."""
    note: str = ""


class Comparison(Record):
    """A reference, and the grade that it gave; None if that was no fault."""

    reference: Reference
    severity: Severity | None


class Finding(Suspect):
    """A suspect with its grade and the evidence for it."""

    id: str
    """Unique within the image, and the same after a regrade."""
    kind: str | None = None
    """The kind of `equipment`; where that is not sure, the likely one that gives the gravest grade."""
    likely_kinds: tuple[str, ...] = ()
    """Empty where the kind is sure."""
    severity: Severity
    severity_range: tuple[Level, Level] | None = None
    """The lowest and highest grade that the uncertainty allows, where they differ."""
    action: Words = ""
    """What to do, for `severity`."""
    notes: tuple[Words, ...] = ()
    """Why the grade is a range or undetermined, and other limits on it."""
    retake: Words | None = None
    """What would settle the grade."""
    question: Words | None = None
    """Where the grade depends on a kind that is not sure: what to answer, in the review or the context sheet."""
    reference_c: float | None
    difference_k: float | None = None
    """Over the reference; negative for a cold fault."""
    rise_k: float | None = None
    """Over ambient."""
    delta_pct: float | None = None
    """The relative difference δ: the difference as a share of the rise."""
    grades: tuple[Grade, ...] = ()
    """The first gives `severity`; the others stand beside it. Empty in an image without temperatures."""
    diagnosis: Diagnosis | None = None
    projections: tuple[Projection, ...] = ()
    change: Change | None = None
    """Since this place was last judged, at equal load; None if it never was, or the two cannot be compared."""
    change_note: Words | None = None
    """How it was compared, or why it could not be."""
    review: Review | None = None
    undecided_note: str = ""
    """The reviewer's note, until there is a `review` to hold it."""
    before_move: Comparison | None = None
    """The software's own comparison, where the reviewer has moved the reference."""

    @property
    def note(self) -> str:
        return self.review.note if self.review else self.undecided_note

    @property
    def urgency(self) -> tuple[int, float]:
        """Sorts the worst finding last."""
        return SEVERITY_RANK[self.severity], self.score


class MarkReading(Mark):
    """A mark with the temperatures under it."""

    origin: Literal["camera", "reviewer"]
    max_c: float | None = None
    min_c: float | None = None
    mean_c: float | None = None
    along_c: tuple[float | None, ...] = ()
    """For a line: at even steps from its start to its end."""


class Followed(Record):
    fault: str
    """The `id` of a fault in the history."""
    fate: Fate


class LastVisit(Record):
    """The latest image of the same place in an earlier survey."""

    survey: str
    survey_id: str
    image: int
    file: str
    taken: datetime | None
    size: tuple[int, int]
    matrix: Affine
    """From that image to this."""


class Inspection(Record):
    """One image, or one frame of a sequence."""

    file: str = ""
    frame: int = 0
    status: Literal["ok", "failed"] = "ok"
    error: Words | None = None
    source: Source | None = None
    verdict: Verdict
    conclusive: bool = False
    """Nothing barred a verdict of healthy, so whatever has no finding is sound."""
    checked: tuple[Check, ...] = ()
    """What the verdict is about. Nothing is claimed of what is not listed."""
    doubts: tuple[Words, ...] = ()
    """What limited the judgement, survey conditions included."""
    retake: tuple[Words, ...] = ()
    width: int | None = None
    height: int | None = None
    scale_c: tuple[float, float] | None = None
    capture: Capture | None = None
    context: Context = Context()
    view: str | None = None
    """The site's view that it shows."""
    possible_views: tuple[str, ...] = ()
    """Where that is in doubt: those that it may show, for a person to confirm."""
    last_visit: LastVisit | None = None
    followed: tuple[Followed, ...] = ()
    ambient: Ambient | None = None
    equipment: tuple[Equipment, ...] = ()
    findings: tuple[Finding, ...] = ()
    """Worst first."""
    dismissed: tuple[Finding, ...] = ()
    """Findings that the reviewer overruled."""
    within_limits: tuple[Suspect, ...] = ()
    """Heating that was noticed, but in which the standard sees no fault."""
    marks: tuple[MarkReading, ...] = ()
    corrections: tuple[Words, ...] = ()
    """What the reviewer changed in the measurement, in words."""

    @property
    def equipment_max_c(self) -> float | None:
        return max((item.max_c for item in self.equipment if item.max_c is not None), default=None)

    @property
    def smallest_visible_fault_k(self) -> float | None:
        """On the column that shows least."""
        return max((item.smallest_visible_fault_k or 0 for item in self.equipment), default=0) or None

    @classmethod
    def failure(cls, file: str, error: str, frame: int = 0) -> "Inspection":
        return cls(file=file, frame=frame, status="failed", error=error, verdict="not_judged")
