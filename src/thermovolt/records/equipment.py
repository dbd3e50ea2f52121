"""One outlined piece of equipment."""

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


class Profile(Record):
    """Temperatures at even steps along a column's axis."""

    start: Point
    end: Point
    celsius: tuple[float | None, ...]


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
