"""From label files to a fitted diagnosis model and its figures."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from thermovolt.equipment.segmenter import Segmenter
from thermovolt.grading.image import grade_shot
from thermovolt.heating.columns.fault_maps import HeatingModel
from thermovolt.learn.diagnosis.examples import Example, examples_of, simulated_example
from thermovolt.learn.diagnosis.fitting import Fit
from thermovolt.learn.diagnosis.truth import read_truth, score_findings
from thermovolt.learn.heating.images import labelled_images
from thermovolt.learn.labels import read_labels

_FRAMES_PER_SIMULATED = 4


def gather_examples(sources: Sequence[Path], segmenter: Segmenter, heating: HeatingModel) -> dict[Path, list[Example]]:
    """By label file. Simulated scenes go with the first."""
    examples = {source: list(_examples_in(source, segmenter, heating)) for source in sources}
    frames = sum(not example.trials for some in examples.values() for example in some)
    examples[sources[0]] += [simulated_example(seed, heating) for seed in range(frames // _FRAMES_PER_SIMULATED)]
    return examples


def figures_on_unseen_days(fit: Fit, examples: Mapping[Path, Sequence[Example]]) -> tuple[list[str], list[list[str]]]:
    """A table's headings and rows: each label file as a whole, and its `val` split, which no network has seen."""
    graded = {example: grade_shot(shot) for example, shot in fit.unseen}
    columns = {
        f"{source.parent.name}, {split}": score_findings(
            (each.truth, graded[each]) for each in some if each in graded and split in ("all", each.truth.split)
        )
        for source, some in examples.items()
        for split in ("all", "val")
    }
    names = sorted({name for figures in columns.values() for name in figures})
    return ["Figure", *columns], [
        [
            name.replace("_", " "),
            *("{:.3f} of {}".format(*own[name]) if name in own else "" for own in columns.values()),
        ]
        for name in names
    ]


def _examples_in(source: Path, segmenter: Segmenter, heating: HeatingModel) -> Iterator[Example]:
    truth = read_truth(source)
    labels = [image for image in read_labels(source) if image.path in truth]
    for seed, (label, load) in enumerate(zip(labels, labelled_images(labels), strict=True)):
        image, random = load(), np.random.default_rng(seed)
        found = segmenter.outline(image.thermogram)
        yield from examples_of(random, truth[label.path], image.thermogram, image.equipment, found, heating)
