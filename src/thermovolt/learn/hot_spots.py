"""Fit the hot-spot ranker to frames in which hot spots are boxed.

    python -m thermovolt.learn.hot_spots LABELS.json RANKER.json

The labels are COCO images with `split`, `taken` and `hot_spots_xyxy`. Only the `train` split is used.
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from thermovolt.equipment.segmenter import Segmenter
from thermovolt.files import replacing
from thermovolt.heating.hot_spots import could_be_fault
from thermovolt.heating.layout import Layout
from thermovolt.heating.peaks import find_peaks
from thermovolt.heating.ranker import Ranker, Weights
from thermovolt.heating.scene import Scene
from thermovolt.heating.signs import AGAINST, Signs, signs_of
from thermovolt.reading import read
from thermovolt.records.base import Mask
from thermovolt.records.equipment import Equipment
from thermovolt.records.thermogram import Thermogram

Table = NDArray[np.float64]

FLAGGED_SHARE = 0.08
"""Of unboxed frames, which sets the threshold. Many of those flagged hold a hot spot that nobody boxed."""
_BOX_SLACK_PX = 3
_WRONG_LABEL_SHARE = 0.01
_RIDGE = 3.0
_LEAST_SPREAD = 0.1
"""Keeps a sign that is rarely seen from getting a huge weight."""
_SHARPNESS = 2.0
"""Of the soft maximum that turns the peaks' log odds into their frame's."""
_STEPS = 400
_LEARNING_RATE = 0.5
_MOMENTUM = 0.9


@dataclass(frozen=True)
class BoxedFrame:
    path: Path
    split: str
    day: str
    boxes: Sequence[Sequence[float]]

    def holds(self, x: float, y: float) -> bool:
        slack = _BOX_SLACK_PX
        return any(x0 - slack <= x <= x1 + slack and y0 - slack <= y <= y1 + slack for x0, y0, x1, y1 in self.boxes)


@dataclass(frozen=True, eq=False)
class Bag:
    """The signs of some peaks of one frame: if it is hot, those in a box, of which at least one is the fault."""

    signs: Table
    hot: bool


@dataclass(frozen=True, eq=False)
class Example:
    with_kinds: Bag | None
    """None if no equipment was recognised."""
    without_kinds: Bag

    @classmethod
    def of(cls, frame: BoxedFrame, thermogram: Thermogram, equipment: Sequence[Equipment]) -> "Example":
        scene = Scene.of(thermogram)
        layout = Layout.of(scene, equipment)
        return cls(_bag(frame, scene, layout) if layout.has_kinds else None, _bag(frame, scene, Layout.of(scene, ())))


def read_boxed_frames(labels: Path) -> list[BoxedFrame]:
    return [
        BoxedFrame(labels.parent / image["file_name"], image["split"], image["taken"][:10], image["hot_spots_xyxy"])
        for image in json.loads(labels.read_bytes())["images"]
    ]


def fit_ranker(examples: Sequence[Example]) -> Ranker:
    return Ranker(
        with_kinds=fit_weights([example.with_kinds for example in examples if example.with_kinds]),
        without_kinds=fit_weights([example.without_kinds for example in examples]),
    )


def fit_weights(bags: Sequence[Bag]) -> Weights:
    """Multiple-instance logistic regression, with each weight held to its sign's physical direction."""
    filled = [bag for bag in bags if bag.signs.size]
    signs = np.concatenate([bag.signs for bag in filled])
    sizes = np.array([len(bag.signs) for bag in filled])
    warmest = signs[sizes.cumsum() - sizes]
    directions = np.array([-1.0 if name in AGAINST else 1.0 for name in Signs._fields])
    scales = directions / np.maximum(warmest.std(axis=0), _LEAST_SPREAD)
    hot = np.array([bag.hot for bag in filled])
    weights = _descend((signs - warmest.mean(axis=0)) * scales, sizes, hot) * scales
    alarms = [(bag.signs @ weights).max(initial=-np.inf) for bag in bags if not bag.hot]
    threshold = np.quantile(alarms, 1 - FLAGGED_SHARE, method="higher")
    by_sign = {name: round(float(weight), 4) for name, weight in zip(Signs._fields, weights, strict=True) if weight}
    return Weights(by_sign=by_sign, offset=round(-float(threshold), 4))


def _descend(signs: Table, sizes: NDArray[np.intp], hot: Mask) -> Table:
    """Projected gradient descent to weights that are not negative."""
    starts = sizes.cumsum() - sizes
    weights, velocity, offset = np.zeros(signs.shape[1]), np.zeros(signs.shape[1]), 0.0
    for _ in range(_STEPS):
        log_odds = _SHARPNESS * (signs @ weights + offset)
        pooled = np.logaddexp.reduceat(log_odds, starts)
        belief = (1 + np.tanh(pooled / _SHARPNESS / 2)) / 2
        labelled_hot = _WRONG_LABEL_SHARE + (1 - 2 * _WRONG_LABEL_SHARE) * belief
        by_frame = belief * (1 - belief) / np.where(hot, -labelled_hot, 1 - labelled_hot)
        by_peak = by_frame.repeat(sizes) * np.exp(log_odds - pooled.repeat(sizes))
        velocity = _MOMENTUM * velocity + (by_peak @ signs + _RIDGE * weights) / hot.size
        weights = np.maximum(weights - _LEARNING_RATE * velocity, 0)
        offset -= _LEARNING_RATE / (1 - _MOMENTUM) * by_frame.mean()
    return weights


def _bag(frame: BoxedFrame, scene: Scene, layout: Layout) -> Bag:
    peaks = find_peaks(scene, layout)
    rows = [
        signs_of(peak, peaks, scene, layout)
        for peak in peaks
        if could_be_fault(peak, scene, layout) and (not frame.boxes or frame.holds(peak.x, peak.y))
    ]
    return Bag(np.array(rows).reshape(-1, len(Signs._fields)), bool(frame.boxes))


def main(labels: Path, out: Path) -> None:
    segmenter = Segmenter()
    examples = []
    for frame in read_boxed_frames(labels):
        if frame.split == "train":
            thermogram = read(frame.path)
            examples.append(Example.of(frame, thermogram, segmenter.outline(thermogram)))
    with replacing(out) as scratch:
        scratch.write_text(fit_ranker(examples).model_dump_json(indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
