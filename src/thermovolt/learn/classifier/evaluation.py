"""How often a classifier is right, and what it confuses."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from matplotlib import rc_context
from matplotlib.figure import Figure

from thermovolt.archive.classifier import Classifier
from thermovolt.files import replacing
from thermovolt.learn.classifier.network import build_network
from thermovolt.learn.classifier.samples import Sample
from thermovolt.learn.export import count_multiply_adds, count_parameters
from thermovolt.records.base import Record
from thermovolt.records.equipment import UNKNOWN_KIND
from thermovolt.records.errors import InputError

_THRESHOLDS = (0.0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)


class Threshold(Record):
    """What another `unknown_below` would give."""

    unknown_below: float
    named: float
    """The share of the images that are given a class."""
    right_when_named: float | None


class Evaluation(Record):
    format: Literal[1] = 1
    images: int
    accuracy: float
    """`unknown` counts as wrong, unless that is the label."""
    recall: dict[str, float]
    confusion: dict[str, dict[str, int]]
    """Counts by label, then by answer."""
    thresholds: tuple[Threshold, ...]
    parameters: int
    multiply_adds: int


def evaluate_classifier(classifier: Classifier, samples: Sequence[Sample]) -> Evaluation:
    if not samples:
        raise InputError("there is nothing to evaluate: no outline is large enough and of a sure class")
    guesses = [classifier.best(sample.pixels, sample.window) for sample in samples]
    confusion: dict[str, Counter[str]] = {kind: Counter() for kind in sorted({sample.kind for sample in samples})}
    for sample, (kind, score) in zip(samples, guesses, strict=True):
        confusion[sample.kind][classifier.answer(kind, score)] += 1
    scores = np.array([score for _, score in guesses])
    right = np.array([sample.kind == kind for sample, (kind, _) in zip(samples, guesses, strict=True)])
    named = {threshold: scores >= threshold for threshold in _THRESHOLDS}
    network = build_network(classifier.settings, len(classifier.classes), pretrained=False)
    return Evaluation(
        images=len(samples),
        accuracy=sum(answers[kind] for kind, answers in confusion.items()) / len(samples),
        recall={kind: answers[kind] / answers.total() for kind, answers in confusion.items()},
        confusion={kind: dict(answers) for kind, answers in confusion.items()},
        thresholds=tuple(
            Threshold(unknown_below=at, named=kept.mean(), right_when_named=right[kept].mean() if kept.any() else None)
            for at, kept in named.items()
        ),
        parameters=count_parameters(network),
        multiply_adds=count_multiply_adds(network, torch.zeros(1, *classifier.settings.input_shape)),
    )


def summary(evaluation: Evaluation) -> Iterator[str]:
    """The figures as lines of text."""
    yield f"Accuracy {evaluation.accuracy:.3f} on {evaluation.images} images"
    yield f"{evaluation.parameters / 1e6:.2f} M parameters, {evaluation.multiply_adds / 1e6:.0f} M multiply-adds"
    yield "\nrecall  images  class"
    for kind, recall in evaluation.recall.items():
        yield f"{recall:6.2f}  {sum(evaluation.confusion[kind].values()):6}  {kind}"
    yield "\nunknown below  named  right when named"
    for row in evaluation.thresholds:
        if row.right_when_named is not None:
            yield f"{row.unknown_below:13.1f}  {row.named:5.2f}  {row.right_when_named:16.2f}"


def _confusion_matrix(evaluation: Evaluation) -> Figure:
    """Each cell gives its count, and is shaded by its share of the row."""
    labels = list(evaluation.confusion)
    others = {kind for row in evaluation.confusion.values() for kind in row} | {UNKNOWN_KIND}
    answers = labels + sorted(others - set(labels))
    counts = np.array([[row.get(kind, 0) for kind in answers] for row in evaluation.confusion.values()])
    shares = counts / counts.sum(axis=1, keepdims=True)
    figure = Figure(figsize=(3 + 0.4 * len(answers), 2.5 + 0.4 * len(labels)), layout="constrained")
    axes = figure.add_subplot(xlabel="answer", ylabel="label", title=f"accuracy {evaluation.accuracy:.3f}")
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(answers)), answers, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(labels)), labels)
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", color=colour)
    return figure


def write_evaluation(evaluation: Evaluation, folder: Path) -> None:
    with replacing(folder / "evaluation.json") as path:
        path.write_text(evaluation.model_dump_json(indent=1) + "\n", encoding="utf-8")
    # The text is set by the viewer and is never a formula, so users' names in any script can be read.
    plain_text = rc_context({"svg.fonttype": "none", "text.parse_math": False})
    with replacing(folder / "confusion.svg") as path, plain_text, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        _confusion_matrix(evaluation).savefig(path)
