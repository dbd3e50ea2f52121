"""`thermovolt train segmenter` and `thermovolt evaluate segmenter`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from thermovolt.cli.app import evaluate, train
from thermovolt.cli.training_options import BatchSize, Epochs, Gpus, LearningRate, ModelOut, Seed, Split

if TYPE_CHECKING:
    from thermovolt.learn.segmenter.evaluation import Evaluation

Labels = Annotated[
    Path, typer.Argument(exists=True, help="A COCO file, a folder of LabelMe files, or a YOLO-seg data.yaml.")
]

_SIMULATED_SCENES = 240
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
    simulated: Annotated[
        float, typer.Option(min=0, max=10, help="Simulated scenes to draw for each labelled image drawn.")
    ] = 0.0,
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
    from thermovolt.equipment.segmenter import read_settings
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
    images = read_labels(labels, split)
    frames = data.labelled_frames(images, settings)
    extras = [(data.simulated_frames(_SIMULATED_SCENES, settings), simulated)] if simulated else []
    if teacher and (others := data.unlabelled_frames(images, unlabelled, settings)):
        extras.append((others, _UNLABELLED_SHARE))
    typer.echo(f"Training on {sum(len(frame.outlines) for frame in frames)} outlines in {len(frames)} images")
    train_segmenter(
        frames,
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
    """Box and mask AP, parameters, FLOPs and time."""
    import dataclasses
    import json

    from PIL import Image

    from thermovolt.equipment.segmenter import Segmenter
    from thermovolt.files import replacing
    from thermovolt.learn.labels import read_labels
    from thermovolt.learn.segmenter.drawing import draw_stages
    from thermovolt.learn.segmenter.evaluation import evaluate_segmenter
    from thermovolt.learn.segmenter.model_folder import load_network

    segmenter, images = Segmenter(model), read_labels(labels, split)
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
    typer.echo(
        f"{evaluation.parameters / 1e6:.2f} M parameters, {evaluation.flops / 1e9:.1f} GFLOPs at most, "
        f"{evaluation.median_ms:.0f} ms an image on one core"
    )
