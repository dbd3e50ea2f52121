"""From the segmenter's class scores to a kind, with its rivals and how likely each is."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from thermovolt.records.base import FloatArray, Mask
from thermovolt.records.equipment import SURE_PROBABILITY, Candidate, family_of

_LEAST_CANDIDATE_PROBABILITY = 0.03


def kinships(classes: Sequence[str]) -> Mask:
    """(classes, classes): whether two are of one family. A user's own class is a family by itself."""
    families = [family_of(name) for name in classes]
    return np.array([[first == second for second in families] for first in families])


def kinds_and_scores(qualities: FloatArray, scores: FloatArray, kinship: Mask) -> tuple[np.ndarray, FloatArray]:
    """Each outline's class and score. The family is settled first, since rules and twins depend on it most."""
    of_family = scores @ kinship.astype(np.float32)
    kinds = (of_family + 0.01 * scores).argmax(axis=1)
    rows = np.arange(len(kinds))
    return kinds, qualities * of_family[rows, kinds] ** 0.5 * scores[rows, kinds] ** 0.15


def calibrated(scores: FloatArray, temperature: float) -> FloatArray:
    """Probabilities (..., classes), by temperature scaling (Guo and others, 2017)."""
    flattened = scores ** np.float32(1 / temperature)
    return np.asarray(flattened / flattened.sum(axis=-1, keepdims=True), np.float32)


def sureness(classes: Sequence[str], kind: int, probabilities: FloatArray) -> dict[str, Any]:
    """The fields of `Equipment` that say how sure its kind is."""
    ranked = sorted(zip(probabilities.tolist(), classes, strict=True), reverse=True)
    return {
        "kind_sure": bool(probabilities[kind] >= SURE_PROBABILITY),
        "candidates": tuple(
            Candidate(kind=name, probability=round(probability, 3))
            for probability, name in ranked
            if probability >= _LEAST_CANDIDATE_PROBABILITY
        ),
    }
