"""`thermovolt train classifier` and `thermovolt evaluate classifier`."""

import math
from pathlib import Path
from typing import Annotated, Literal

import typer

from thermovolt.cli.app import evaluate, train
from thermovolt.cli.training_options import BatchSize, Epochs, Gpus, ModelOut, Seed, Simulated, Split
from thermovolt.records.errors import InputError

Sources = Annotated[
    list[Path], typer.Argument(exists=True, help="Folders of class folders, or COCO, LabelMe or YOLO-seg outlines.")
]

_FINE_TUNING_RATE, _FRESH_RATE = 5e-4, 5e-3


@train.command("classifier")
def train_classifier(
    sources: Sources,
    out: ModelOut,
    backbone: Annotated[str, typer.Option(help="mobilenet_v1, or a timm model's name.")] = "convnext_atto.d2_in1k",
    start: Annotated[
        Path | None, typer.Option("--from", help="Start from the backbone of this classifier or segmenter.")
    ] = None,
    pretrained: Annotated[bool, typer.Option(help="Download a timm model's ImageNet weights.")] = True,
    width: Annotated[float, typer.Option(min=0.05, max=4, help="MobileNet's width multiplier.")] = 1.0,
    first_width: Annotated[
        int | None, typer.Option(min=1, max=256, help="Channels of MobileNet's first layer.")
    ] = None,
    size: Annotated[int, typer.Option(min=32, max=1024, help="The side of the network's input, in pixels.")] = 128,
    channels: Annotated[
        Literal["warmth", "grey", "colour"], typer.Option(help="Warmth is the same in any palette and scale.")
    ] = "warmth",
    fit: Annotated[Literal["crop", "pad", "rescale"], typer.Option(help="How an image is made square.")] = "rescale",
    context: Annotated[
        float, typer.Option(min=0, max=4, help="How far round an outline to look, as a share of its length.")
    ] = 0.0,
    value_range: Annotated[Literal["0..1", "-1..1"], typer.Option("--range", help="Of grey or colour.")] = "0..1",
    augmentation: Annotated[
        Literal["basic", "thermal"], typer.Option(help="Basic flips, zooms and crops; thermal adds tilt and tone.")
    ] = "thermal",
    unknown_below: Annotated[float, typer.Option(min=0, max=1, help="Lower scores are answered `unknown`.")] = 0.2,
    simulated: Simulated = 0.0,
    split: Split = "train",
    epochs: Epochs = 30,
    batch_size: BatchSize = 32,
    learning_rate: Annotated[
        float | None, typer.Option(min=0, help="The highest rate.  [default: 0.0005; from scratch, 0.005]")
    ] = None,
    seed: Seed = 0,
    gpus: Gpus = 0,
) -> None:
    """Train a model for `identify` on your own classes."""
    from thermovolt.archive.inputs import MOBILENET, ClassifierSettings
    from thermovolt.learn.classifier.samples import holds_outlines, read_samples, simulated_samples
    from thermovolt.learn.classifier.training import train_classifier
    from thermovolt.learn.training import Schedule
    from thermovolt.networks import describe

    if channels == "warmth" and value_range != "0..1":
        raise InputError("--range is for --channels grey or colour; warmth has its own scaling")
    outlined = any(map(holds_outlines, sources))
    if context and not outlined:
        raise InputError("--context needs outlines; the images of class folders are seen whole")
    settings = ClassifierSettings(
        backbone=backbone,
        relu=bool(start and describe(start).settings.get("relu")),
        width=width,
        first_width=first_width,
        size_px=size,
        channels=channels,
        fit=fit,
        value_range=value_range,
        trained_on="crops" if outlined else "images",
        context_share=context,
        unknown_below=unknown_below,
    )
    if learning_rate is None:
        learning_rate = _FINE_TUNING_RATE if start or (pretrained and backbone != MOBILENET) else _FRESH_RATE
    samples = [sample for source in sources for sample in read_samples(source, split, settings, background=True)]
    if weight := simulated * sum(sample.weight for sample in samples):
        samples += simulated_samples(math.ceil(weight * epochs), settings, weight)
    typer.echo(f"Training on {len(samples)} {settings.trained_on}")
    schedule = Schedule(epochs, learning_rate, seed=seed, gpus=gpus)
    train_classifier(
        samples,
        settings,
        schedule,
        out,
        augmentation=augmentation,
        parent=start,
        pretrained=pretrained,
        batch_size=batch_size,
    )
    typer.echo(f"Wrote {out}; use it with `thermovolt identify --model`")


@evaluate.command("classifier")
def evaluate_classifier(
    sources: Sources,
    model: Annotated[Path | None, typer.Option(help="A classifier's folder.  [default: the shipped model]")] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help="For evaluation.json and confusion.svg.")
    ] = Path("evaluation"),
    split: Split = "val",
    min_area: Annotated[int, typer.Option(min=0, metavar="PIXELS", help="Leave out smaller outlines.")] = 400,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Measure a classifier on images sorted by class.

    Gives accuracy, recall by class, what other thresholds would give, size, and a confusion matrix.
    """
    from thermovolt.archive.classifier import Classifier
    from thermovolt.learn.classifier.evaluation import evaluate_classifier, summary, write_evaluation
    from thermovolt.learn.classifier.samples import read_samples

    classifier = Classifier(model)
    samples = [sample for source in sources for sample in read_samples(source, split, classifier.settings, min_area)]
    evaluation = evaluate_classifier(classifier, samples)
    write_evaluation(evaluation, out)
    typer.echo(evaluation.model_dump_json(indent=1, ensure_ascii=True) if as_json else "\n".join(summary(evaluation)))
