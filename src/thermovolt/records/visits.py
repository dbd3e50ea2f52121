"""What is remembered of an image, so that a later one of the same place can be compared with it."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field

from thermovolt.messages import Words
from thermovolt.records.base import Point, Record
from thermovolt.records.history import Observation
from thermovolt.records.inspection import Severity
from thermovolt.records.measurement import Basis, Heating, Part
from thermovolt.records.views import Name, Placement

DefectState = Literal["open", "work_ordered", "repaired", "verified"]


class Figures(Record):
    """How warm something was, and under what load."""

    max_c: float | None = None
    rise_k: float | None = None
    difference_k: float | None = None
    load_a: float | None = None
    load_pct: float | None = None


class Peak(Record):
    """A warm point, on the grid of a view."""

    at: Point
    max_c: float
    rise_k: float | None


class Spot(Figures):
    """A finding, with its points on the grid of a view."""

    fault: str
    """The id of its `Fault`."""
    finding: str
    heating: Heating
    part: Part
    kind: str | None
    severity: Severity
    basis: Basis
    at: Point
    reference_at: Point | None
    """None if that is in another image."""
    extent: tuple[Point, ...] = ()
    """For voltage heating, whose warmest point may be anywhere on its unit: the corners of the unit."""
    taught_part: int | None = None
    kind_sure: bool = True
    clipped: bool = False
    estimated: bool = False
    """Its figures come from a picture's colours."""


class Visit(Record):
    image: int
    """Its id in its survey."""
    observation: Observation
    """Its asset is "" if it has none."""
    placement: Placement
    """Of the view in the image."""
    spots: tuple[Spot, ...] = ()


class PartReading(Figures):
    """A taught part in one image. Its difference is over its coolest twin."""

    time: datetime
    """When it was taken, or else inspected."""
    survey: str
    backdrop_c: float | None = None
    """Where the ambient was only estimated, partly from this very part."""
    severity: Severity | None = None


class Deadlines(Record):
    """Days from a fault's image to its due date. The standards leave these to each utility."""

    critical: int = Field(default=1, ge=0, le=3650)
    serious: int = Field(default=7, ge=0, le=3650)
    undetermined: int = Field(default=30, ge=0, le=3650)
    minor: int = Field(default=90, ge=0, le=3650)


class Handling(Record):
    """What people have done about a defect. Each step notes the moment of the latest evidence at the time."""

    work_order: Name | None = None
    ordered_after: str = ""
    repaired_after: str | None = None


class Defect(Record):
    """One fault, however many images show it."""

    number: int
    state: DefectState
    severity: Severity
    """The worst since it was last seen to be sound."""
    view: str
    bay: str | None
    asset: str | None
    phase: str | None
    part: Words
    """Its taught name, or else what it is."""
    heating: Heating
    first_seen: date
    last_seen: date
    due: date
    is_overdue: bool
    verified: date | None
    work_order: str | None
    images: int
    file: str
    """The latest that shows it, which the figures are of."""
    max_c: float | None
    difference_k: float | None
    clipped: bool
    estimated: bool
