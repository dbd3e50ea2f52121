"""All that is measured from one image. Grading needs only this, the context and the rules."""

from typing import Literal

from thermovolt.messages import Words
from thermovolt.records.base import Record
from thermovolt.records.equipment import Equipment
from thermovolt.records.thermogram import Capture, Source
from thermovolt.records.views import Recognition

Heating = Literal["current", "voltage"]
Pattern = Literal["hot_spot", "whole_unit", "local_band", "local_spot", "cold_disc", "oil_level"]
Checked = Literal["connections", "insulation"]
Basis = Literal["twin", "same_unit", "surroundings", "reviewer", "own_past", "own_limit"]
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
Aspect = Literal["hot_spot", "peak_on_sheds", "warm_sheds", "cold_sheds", "whole_unit"]
"""What a reading looks for: heat from a contact; on insulation a peak, or the warm or cold place that the heating
network saw; or a unit that is warm all over."""


class Ambient(Record):
    celsius: float
    origin: Literal["user", "camera", "scene"]
    why: Words


class Reference(Record):
    """The healthy point that a suspect is compared with."""

    celsius: float | None
    x: int
    y: int
    basis: Basis
    why: Words
    equipment: int | None = None
    file: str | None = None
    """Set, with `frame`, when the reference lies in another image."""
    frame: int | None = None


class Reading(Record):
    """One point of a part, or a peak with no outline, before it is compared with its like parts."""

    aspect: Aspect
    pattern: Pattern
    equipment: int | None
    holder: int | None = None
    """For a joint: the equipment whose terminal it is."""
    x: int
    y: int
    value: float
    """Celsius, or nominal degrees in a relative image."""
    log_odds: float
    """Of a fault, from all but the comparison with like parts."""
    beside: Reference | None = None
    """The same conductor or unit, clear of the heat."""
    warmed_by: int | None = None
    """The index of a hotter reading whose heat reaches this one."""
    reads_true: bool = True
    """False if it is beyond the scale or shows mostly sky, and so can be no reference."""
    uncertainty_k: float = 0.0
    clipped: bool = False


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
    """The probability that the heating is a fault, and not load, sun or a reflection. It ranks across images."""
    uncertainty_k: float = 0.0
    """Of `max_c`, and of its difference from the reference."""
    clipped: bool = False
    """The point lies beyond the scale, so the fault is at least as large as stated."""
    twins: tuple[int, ...] = ()
    """Like units in the same image."""
    holder: int | None = None
    """For a joint: the equipment whose terminal it is."""


class Check(Record):
    """What an image was examined for, and how closely."""

    what: Checked
    parts: int
    smallest_fault_k: float
    """A fault of this size is found about three times in four: on the main subject, or else on the usual part."""


class Doubt(Record):
    """Something that limited the judgement."""

    reason: Words
    retake: Words | None = None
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
    structure_c: float | None = None
    """What the unpowered structure reads, even if no air could be that warm."""
    equipment: tuple[Equipment, ...] = ()
    readings: tuple[Reading, ...] = ()
    suspects: tuple[Suspect, ...] = ()
    """Those that need no comparing: a reviewer's, and all that a survey stored before there were readings."""
    checked: tuple[Check, ...] = ()
    daylight: bool = False
    """The time and place, or the photo, show that the sun was up."""
    doubts: tuple[Doubt, ...] = ()
    recognition: Recognition | None = None
    """None if it was measured without a site."""
