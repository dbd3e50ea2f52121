"""`thermovolt train segmenter` and `thermovolt evaluate segmenter`."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from thermovolt.cli.app import evaluate, train
from thermovolt.cli.training_options import BatchSize, Epochs, Gpus, LearningRate, ModelOut, Seed, Simulated, Split

if TYPE_CHECKING:
    from thermovolt.learn.segmenter.evaluation import Evaluation

Labels = Annotated[
    list[Path], typer.Argument(exists=True, help="COCO files, folders of LabelMe files, or YOLO-seg data.yaml files.")
]

_EMPTY_SHARE = 0.06
_UNLABELLED_SHARE = 0.5


@train.command("segmenter")
def train_segmenter(
    labels: Labels,
    out: ModelOut,
    start: Annotated[
        Path | None, typer.Option("--from", help="The model folder to fine-tune.  [default: the shipped model]")
    ] = None,
    preset: Annotated[
        Literal["small", "teacher", "paper"] | None,
        typer.Option(help="Train a new network, from a pretrained backbone."),
    ] = None,
    fusion: Annotated[
        Literal["none", "tri", "concatenation", "addition"] | None,
        typer.Option(help="How the photo joins the thermogram; none is thermal only."),
    ] = None,
    deformation: Annotated[
        Literal["transformer", "circular"] | None, typer.Option(help="How a contour's points exchange information.")
    ] = None,
    backbone: Annotated[str | None, typer.Option(help="Another timm backbone, by name.")] = None,
    simulated: Simulated = 0.0,
    empty: Annotated[
        Path | None, typer.Option(exists=True, help="A folder of images that show no equipment at all.")
    ] = None,
    teacher: Annotated[Path | None, typer.Option(help="A larger model to imitate, trained on the same labels.")] = None,
    unlabelled: Annotated[
        Path | None, typer.Option(exists=True, help="A folder of further images on which to imitate the teacher.")
    ] = None,
    split: Split = "train",
    epochs: Epochs = 40,
    crops: Annotated[int, typer.Option(min=1, help="Crops of each image in an epoch; a GPU needs about 30.")] = 2,
    batch_size: BatchSize = 8,
    learning_rate: LearningRate = 1e-3,
    seed: Seed = 0,
    gpus: Gpus = 0,
) -> None:
    """Teach the segmenter your own equipment, cameras or classes."""
    from thermovolt.equipment.segmenter import Segmenter, read_settings
    from thermovolt.equipment.settings import PRESETS
    from thermovolt.learn.labels import read_labels
    from thermovolt.learn.segmenter import data
    from thermovolt.learn.segmenter.train import train_segmenter
    from thermovolt.learn.training import Schedule
    from thermovolt.networks import shipped_folder

    if preset and start:
        raise typer.BadParameter("give --preset for a new network or --from to fine-tune one, not both")
    if unlabelled and not teacher:
        raise typer.BadParameter("--unlabelled needs a --teacher")
    parent = start or shipped_folder("segmenter")
    changes = {"fusion": fusion, "deformation": deformation, "backbone": backbone}
    settings = PRESETS[preset] if preset else read_settings(parent)[0]
    if backbone not in (None, settings.backbone):
        settings = settings.model_copy(update={"relu": False})
    settings = settings.model_copy(update={name: value for name, value in changes.items() if value})
    sets = [read_labels(path, split) for path in labels]
    images = [image for members in sets for image in members]
    scenes = math.ceil(simulated * epochs * crops * len(images))
    extras = [(data.simulated_frames(scenes, settings), simulated)] if scenes else []
    if empty and (backgrounds := data.empty_frames(empty, settings)):
        extras.append((backgrounds, _EMPTY_SHARE))
    if teacher and (others := data.unlabelled_frames(images, unlabelled, settings)):
        extras.append((others, _UNLABELLED_SHARE))
    marks_insulation = any(outline.insulation is not None for image in images for outline in image.outlines)
    guide = Segmenter(parent) if settings.insulation and not marks_insulation else None
    typer.echo(f"Training on {sum(len(image.outlines) for image in images)} outlines in {len(images)} images")
    train_segmenter(
        [data.labelled_frames(members, settings, guide) for members in sets],
        out,
        settings,
        Schedule(epochs, learning_rate, seed=seed, gpus=gpus),
        extras=extras,
        parent=None if preset else parent,
        teacher=teacher,
        batch_size=batch_size,
        crops_per_frame=crops,
    )
    typer.echo(f"Wrote {out}; use it with `thermovolt inspect --model`")


@train.command("kinds")
def train_kinds(
    labels: Labels,
    model: Annotated[Path, typer.Option(exists=True, file_okay=False, help="The segmenter's folder, to be changed.")],
    split: Split = "val",
) -> None:
    """Calibrate the probabilities of a segmenter's kinds, on images that it was not trained on."""
    from thermovolt.learn.labels import read_labels
    from thermovolt.learn.segmenter.calibration import calibrate_kinds

    temperature = calibrate_kinds(model, [read_labels(path, split) for path in labels])
    typer.echo(f"Set kind_temperature to {temperature} in {model}")


@evaluate.command("segmenter")
def evaluate_segmenter(
    labels: Labels,
    model: Annotated[Path | None, typer.Option(help="A model folder.  [default: the shipped model]")] = None,
    split: Split = "val",
    draw: Annotated[
        Path | None, typer.Option(help="A folder for pictures of the fused features and each round's contours.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Box and mask AP, insulation, how honest the kinds are, parameters, FLOPs and time."""
    import dataclasses
    import json

    from PIL import Image

    from thermovolt.equipment.segmenter import Segmenter
    from thermovolt.files import replacing
    from thermovolt.learn.labels import read_labels
    from thermovolt.learn.segmenter.drawing import draw_stages
    from thermovolt.learn.segmenter.evaluation import evaluate_segmenter
    from thermovolt.learn.segmenter.model_folder import load_network

    segmenter, images = Segmenter(model), [image for path in labels for image in read_labels(path, split)]
    evaluation = evaluate_segmenter(segmenter, ((image, image.thermogram()) for image in images))
    if as_json:
        typer.echo(json.dumps(dataclasses.asdict(evaluation), indent=1))
    else:
        _print_evaluation(evaluation)
    if draw:
        network = load_network(segmenter.folder)
        for number, image in enumerate(images, 1):
            with replacing(draw / f"{number:04}-{image.path.stem}.jpg") as path:
                Image.fromarray(draw_stages(network, image.thermogram())).save(path, quality=90)


def _print_evaluation(evaluation: "Evaluation") -> None:
    from rich.console import Console
    from rich.table import Table

    from thermovolt.learn.segmenter.evaluation import AP_NAMES

    table = Table(f"{evaluation.images} images", *AP_NAMES)
    for name, figures in evaluation.precision.items():
        table.add_row(name, *("-" if value is None else f"{value:.3f}" for value in figures.values()))
    Console().print(table)
    if evaluation.insulation_iou is not None:
        typer.echo(f"Insulation overlaps the labelled stretches of the axis by {evaluation.insulation_iou:.3f}")
    if evaluation.stated_kinds_right is not None:
        typer.echo(
            f"{evaluation.kinds_stated:.0%} of the kinds are stated outright, "
            f"and {evaluation.stated_kinds_right:.0%} of those are right"
        )
    typer.echo(
        f"{evaluation.parameters / 1e6:.2f} M parameters, {evaluation.flops / 1e9:.1f} GFLOPs at most, "
        f"{evaluation.median_ms:.0f} ms an image on one core"
    )
