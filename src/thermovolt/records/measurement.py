"""All that is measured from one image. Grading needs only this, the context and the rules."""

from typing import Literal

from thermovolt.records.base import Record
from thermovolt.records.equipment import Equipment
from thermovolt.records.thermogram import Capture, Source

Heating = Literal["current", "voltage"]
Pattern = Literal["hot_spot", "whole_unit", "local_band", "local_spot", "cold_disc", "oil_level"]
Basis = Literal["twin", "same_unit", "surroundings", "reviewer"]
Part = Literal[
    "joint",
    "metal_joint",
    "conductor",
    "line_connector",
    "disconnector",
    "breaker_contact",
    "ct_connection",
    "bushing_head",
    "fuse",
    "tank",
    "insulation",
    "unknown",
]
"""What is heating, which picks the rule. Voltage heating is `insulation`, and its rule goes by the equipment's kind."""


class Ambient(Record):
    celsius: float
    origin: Literal["user", "camera", "scene"]
    why: str


class Reference(Record):
    """The healthy point that a suspect is compared with."""

    celsius: float | None
    x: int
    y: int
    basis: Basis
    why: str
    equipment: int | None = None
    file: str | None = None
    """Set, with `frame`, when the reference lies in another image."""
    frame: int | None = None


class Suspect(Record):
    """Abnormal heating, measured but not yet graded."""

    equipment: int | None
    heating: Heating
    part: Part
    pattern: Pattern
    x: int
    y: int
    max_c: float | None
    """The temperature at x, y: the hottest point, or the coldest of a cold fault. None in a relative image."""
    reference: Reference
    score: float
    """From 0 to 1; ranks suspects across images, and 0.5 is just enough to report."""
    uncertainty_k: float = 0.0
    """Of `max_c`, and of its difference from the reference."""
    clipped: bool = False
    """The point lies beyond the scale, so the fault is at least as large as stated."""
    twins: tuple[int, ...] = ()
    """Like units in the same image."""


class Doubt(Record):
    """Something that limited the judgement."""

    reason: str
    retake: str | None = None
    """How to take a better image, if that would help."""
    blocking: bool = False
    """The image cannot be called healthy."""
    equipment: int | None = None


class Measurement(Record):
    file: str = ""
    frame: int = 0
    source: Source
    width: int
    height: int
    capture: Capture = Capture()
    scale_c: tuple[float, float] | None = None
    ambient: Ambient | None = None
    """From the camera or the scene; the user's figure is applied in grading."""
    equipment: tuple[Equipment, ...] = ()
    suspects: tuple[Suspect, ...] = ()
    doubts: tuple[Doubt, ...] = ()
