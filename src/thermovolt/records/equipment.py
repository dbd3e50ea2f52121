"""One outlined piece of equipment."""

import math
from typing import Literal

from thermovolt.records.base import Point, Record

Family = Literal["column", "connection", "body"]

UNKNOWN_KIND = "unknown"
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


class Equipment(Record):
    id: int
    kind: str
    score: float
    outline: tuple[Point, ...]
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
