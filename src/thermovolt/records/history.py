"""An asset's condition from survey to survey."""

from datetime import datetime
from typing import Literal

from thermovolt.records.base import Record
from thermovolt.records.inspection import Change, Fate, Followed, Severity, Verdict
from thermovolt.records.measurement import Heating, Part


class Fault(Record):
    """A finding, in brief."""

    id: str | None = None
    heating: Heating
    part: Part
    severity: Severity
    difference_k: float | None
    change: Change | None = None


class Observation(Record):
    """One asset, or one phase of it, in one survey. The figures are those of its worst image."""

    survey: str
    """The name of the survey's output folder."""
    survey_id: str
    bay: str | None = None
    asset: str
    phase: str | None
    taken: datetime | None
    file: str
    verdict: Verdict
    severity: Severity | None
    max_c: float | None
    rise_k: float | None
    ambient_c: float | None
    load_a: float | None
    load_pct: float | None
    faults: tuple[Fault, ...] = ()
    followed: tuple[Followed, ...] = ()
    """What became of the faults of earlier surveys."""


class AssetHistory(Record):
    bay: str | None = None
    asset: str
    phase: str | None
    change: Change | Literal["repaired", "not_judged", "not_inspected"] | None
    """This survey against the last one that judged the asset; None if there was none."""
    reason: Fate | Literal["not_comparable"] | None = None
    """Why it is `not_judged`, where that is about one of its faults."""
    observations: tuple[Observation, ...]
    """Oldest first; the last is this survey's, unless the asset was not inspected."""
