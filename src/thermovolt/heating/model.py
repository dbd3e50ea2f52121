"""The one fitted model, which turns a reading's physical signs into the probability of a fault.

`thermovolt train diagnosis` fits it. Differences in kelvin enter as logarithms, so that no single one can outvote the
rest. No sign is an absolute temperature, which would tie the model to a climate, or a place in the picture.
"""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from thermovolt.records.base import Record
from thermovolt.records.measurement import Aspect, Checked

Signs = Mapping[str, float]

FALSE_ALARM_RATE = 0.035
"""The share of clean images that a model is fitted to flag."""
MODEL_FILE = Path(__file__).parent.parent / "weights" / "diagnosis" / "model.json"


class Weights(Record):
    by_sign: dict[str, float] = Field(default_factory=dict)
    offset: float = 0.0

    def of(self, signs: Signs) -> float:
        """What some signs add to the offset."""
        weights = self.by_sign
        return sum([weights[name] * value for name, value in signs.items() if name in weights])

    def total(self, signs: Signs) -> float:
        return self.offset + self.of(signs)


class DiagnosisModel(Record):
    format: Literal[1] = 1
    log_odds: dict[Aspect, Weights]
    reported_from: float
    """The score from which heating is believed, and goes to the rules."""
    doubted_from: float
    """The lower score from which an image is not called healthy."""
    log_smallest_fault_k: dict[Checked, Weights]

    def smallest_fault_k(self, what: Checked, conditions: Signs) -> float:
        return math.exp(self.log_smallest_fault_k[what].total(conditions))


@cache
def shipped_model() -> DiagnosisModel:
    return DiagnosisModel.model_validate_json(MODEL_FILE.read_bytes())


def score_of(log_odds: float) -> float:
    """The logistic function, written so that it cannot overflow."""
    return round((1 + math.tanh(log_odds / 2)) / 2, 4)


def log_odds_of(score: float) -> float:
    return math.log(max(score, 1e-5) / max(1 - score, 1e-5))


def squashed(difference: float) -> float:
    """In proportion up to about 2, and as the logarithm beyond."""
    return math.asinh(difference / 2)


def squashed_each(differences: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(np.arcsinh(np.asarray(differences, np.float64) / 2))
