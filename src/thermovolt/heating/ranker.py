"""Weighing a peak's signs. `learn.hot_spots` fits the weights."""

from functools import cache
from importlib.resources import files
from typing import Literal

from thermovolt.heating.signs import Signs
from thermovolt.records.base import Record

RANKER_FILE = files("thermovolt") / "weights" / "hot_spots" / "ranker.json"


class Weights(Record):
    by_sign: dict[str, float]
    offset: float

    def margin(self, signs: Signs) -> float:
        """Log odds of a fault above those that are just enough to report."""
        return self.offset + sum(weight * float(getattr(signs, name)) for name, weight in self.by_sign.items())


class Ranker(Record):
    format: Literal[1] = 1
    with_kinds: Weights
    without_kinds: Weights
    """For an image with no equipment of a known kind."""


@cache
def shipped_ranker() -> Ranker:
    return Ranker.model_validate_json(RANKER_FILE.read_bytes())
