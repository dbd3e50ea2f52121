"""Fitting the one number that turns a segmenter's class scores into probabilities."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from thermovolt.equipment.kinds import calibrated
from thermovolt.equipment.segmenter import DEFAULT_MIN_SCORE, Segmenter
from thermovolt.learn.export import save_description
from thermovolt.learn.labels import LabelledImage
from thermovolt.learn.segmenter.matching import matches
from thermovolt.networks import describe
from thermovolt.records.base import FloatArray
from thermovolt.records.errors import InputError

_TEMPERATURES = np.geomspace(0.4, 4, 81).round(2).tolist()
_FEWEST_OUTLINES = 20


def calibrate_kinds(folder: Path, sets: Sequence[Sequence[LabelledImage]]) -> float:
    """Store in the model the temperature under which the labelled kinds are likeliest. Each set counts alike."""
    segmenter = Segmenter(folder)
    cases = [found for images in sets if (found := _cases(segmenter, images))]
    if (count := sum(map(len, cases))) < _FEWEST_OUTLINES:
        raise InputError(f"calibrating needs {_FEWEST_OUTLINES} found outlines of a sure kind, but there are {count}")

    def surprise(temperature: float) -> float:
        return sum(-np.mean([np.log(calibrated(scores, temperature)[kind]) for scores, kind in each]) for each in cases)

    best: float = min(_TEMPERATURES, key=surprise)
    description = describe(folder)
    settings = description.settings | {"kind_temperature": best}
    save_description(description.model_copy(update={"settings": settings}), folder)
    return best


def _cases(segmenter: Segmenter, images: Sequence[LabelledImage]) -> list[tuple[FloatArray, int]]:
    """The class scores of each found outline, with the place of its true kind."""
    cases = []
    for image in images:
        found = list(segmenter.outline_with_scores(image.thermogram(), DEFAULT_MIN_SCORE))
        cases += [
            (found[index][1], segmenter.classes.index(outline.kind))
            for index, outline in matches([item for item, _ in found], image.outlines)
            if outline.class_sure and outline.kind in segmenter.classes
        ]
    return cases
