"""Found equipment beside the labelled outline of the same object."""

from collections.abc import Iterator, Sequence

import numpy as np

from thermovolt.equipment.overlap import outline_overlap
from thermovolt.learn.labels import Outline
from thermovolt.records.base import FloatArray
from thermovolt.records.equipment import Equipment

_SAME_OBJECT_OVERLAP = 0.5
_AXIS_STEPS = 500


def matches(equipment: Sequence[Equipment], outlines: Sequence[Outline]) -> Iterator[tuple[int, Outline]]:
    """Places in `equipment`, best first, with the label that each covers. A label of any kind matches once."""
    free = list(outlines)
    for index, item in enumerate(equipment):
        overlaps = [outline_overlap(np.array(item.outline, np.float32), outline.points) for outline in free]
        if max(overlaps, default=0) >= _SAME_OBJECT_OVERLAP:
            yield index, free.pop(int(np.argmax(overlaps)))


def insulation_overlap(found: FloatArray, true: FloatArray) -> float:
    """Intersection over union of two sets of stretches (n, 2, 2), along the axis of the true ones."""
    if not len(found) or not len(true):
        return float(len(found) == len(true))
    direction = max(true[:, 1] - true[:, 0], key=lambda step: float(step @ step))
    spans = [np.sort(stretches @ direction) for stretches in (found, true)]
    places = np.linspace(min(span.min() for span in spans), max(span.max() for span in spans), _AXIS_STEPS)
    first, second = (((span[:, :1] <= places) & (places <= span[:, 1:])).any(axis=0) for span in spans)
    return float((first & second).sum() / (first | second).sum())
