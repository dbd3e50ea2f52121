"""One outlined piece of equipment."""

import math
from itertools import accumulate
from typing import Literal

from thermovolt.records.base import Point, Record

Family = Literal["column", "connection", "body"]
Stretch = tuple[Point, Point]

UNKNOWN_KIND = "unknown"
SURE_PROBABILITY = 0.8
"""A kind at least this likely is stated outright."""
FAMILY_OF_KIND: dict[str, Family] = {
    "arrester": "column",
    "current_transformer": "column",
    "voltage_transformer": "column",
    "breaker": "column",
    "bushing": "column",
    "post_insulator": "column",
    "insulator_string": "column",
    "cable_termination": "column",
    "joint": "connection",
    "disconnector": "connection",
    "fuse": "connection",
    "transformer_tank": "body",
    "conservator": "body",
    "capacitor": "body",
    "reactor": "body",
}


def family_of(kind: str) -> str:
    """A class of the user's own is a family by itself."""
    return FAMILY_OF_KIND.get(kind, kind)


def kind_named(name: str) -> str:
    """One of our kinds however it is typed, as "Current transformer" is; any other name as it stands."""
    spelled = "_".join(name.lower().replace("-", " ").split())
    return spelled if spelled in FAMILY_OF_KIND or spelled == UNKNOWN_KIND else name


class Profile(Record):
    """Temperatures along a column's axis, one for each of the even steps from `start`, its upper end, to `end`."""

    start: Point
    end: Point
    celsius: tuple[float | None, ...]
    unevenness_k: float = 0.0
    """How much the temperature varies within a step, from sheds, sun, noise and background."""
    uncertainty_k: float = 0.0
    """Of the temperatures themselves, as where they were recovered from a picture's colours."""

    @property
    def length_px(self) -> float:
        return math.dist(self.start, self.end)

    def point(self, along: float) -> Point:
        """The point on the axis that lies a share `along` of the way from start to end."""
        (start_x, start_y), (end_x, end_y) = self.start, self.end
        return start_x + along * (end_x - start_x), start_y + along * (end_y - start_y)


class Candidate(Record):
    """A kind that an outline may be of."""

    kind: str
    probability: float


class Equipment(Record):
    id: int
    kind: str
    """The likeliest kind."""
    score: float
    outline: tuple[Point, ...]
    kind_sure: bool = True
    """False where no kind is likely enough to be stated, so that the equipment is shown by its family."""
    candidates: tuple[Candidate, ...] = ()
    """The network's kinds with their calibrated probabilities, likeliest first; empty where a person named it."""
    insulation: tuple[Stretch, ...] | None = None
    """For a column: the stretches of its axis that are sheds in plain view. None where that is not known."""
    name: str | None = None
    """This and the next three are of a part that a site was taught."""
    taught_part: int | None = None
    """Its id in the site."""
    phase: str | None = None
    twins: tuple[int, ...] | None = None
    """The ids of its like parts, where they were taught."""
    max_c: float | None = None
    min_c: float | None = None
    mean_c: float | None = None
    hottest: tuple[int, int] | None = None
    """x, y of the warmest pixel."""
    profile: Profile | None = None
    smallest_visible_fault_k: float | None = None
    """For a column: a fault smaller than this could not have been seen in this image."""

    @property
    def family(self) -> Family | None:
        return FAMILY_OF_KIND.get(self.kind)

    @property
    def likely_kinds(self) -> tuple[str, ...]:
        """The kind if it is sure; otherwise the likeliest few, which together are as likely as a sure one."""
        if self.kind_sure:
            return (self.kind,)
        before = accumulate((candidate.probability for candidate in self.candidates), initial=0.0)
        likely = (each.kind for each, total in zip(self.candidates, before, strict=False) if total < SURE_PROBABILITY)
        return tuple(dict.fromkeys([self.kind, *likely]))

    @property
    def shown_kind(self) -> str:
        return self.kind if self.kind_sure else family_of(self.kind)
