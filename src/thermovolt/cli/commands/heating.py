"""`thermovolt train heating` and `thermovolt evaluate heating`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from thermovolt.cli.app import evaluate, train
from thermovolt.cli.training_options import BatchSize, Gpus, ModelOut, Seed, Split

if TYPE_CHECKING:
    from thermovolt.learn.heating.images import ImageLoader

SegmenterFolder = Annotated[
    Path | None, typer.Option("--segmenter", help="The model that outlines the columns.  [default: the shipped model]")
]

_FINE_TUNING_RATE, _FRESH_RATE = 3e-4, 3e-3


@train.command("heating")
def train_heating(
    sources: Annotated[
        list[Path],
        typer.Argument(
            exists=True, metavar="FOLDER...", help="Images of healthy equipment, or COCO or YOLO label files."
        ),
    ],
    out: ModelOut = Path("heating-model"),
    false_alarms: Annotated[
        float, typer.Option(min=0.0001, max=0.5, help="The share of healthy images that may get a voltage finding.")
    ] = 0.05,
    start: Annotated[
        Path | None, typer.Option("--from", help="The model folder to fine-tune.  [default: the shipped model]")
    ] = None,
    preset: Annotated[Literal["small", "paper"] | None, typer.Option(help="Train a new network.")] = None,
    segmenter: SegmenterFolder = None,
    split: Split = "train",
    epochs: Annotated[int, typer.Option(min=0, help="Passes over the columns; 0 only sets the threshold.")] = 20,
    batch_size: BatchSize = 32,
    learning_rate: Annotated[
        float | None, typer.Option(min=0, help="The highest rate.  [default: 0.0003; for a new network, 0.003]")
    ] = None,
    seed: Seed = 0,
    gpus: Gpus = 0,
) -> None:
    """Learn how your site's healthy columns look.

    No labels are needed. It is made as sensitive as the rate of false alarms that you state allows.
    """
    from thermovolt.learn.heating.threshold import images_needed
    from thermovolt.learn.heating.train import PRESETS, train_heating
    from thermovolt.learn.training import Schedule
    from thermovolt.networks import shipped_folder

    if preset and start:
        raise typer.BadParameter("give --preset for a new network or --from to fine-tune one, not both")
    if preset and not epochs:
        raise typer.BadParameter("a new network needs at least one epoch")
    if learning_rate is None:
        learning_rate = _FRESH_RATE if preset else _FINE_TUNING_RATE
    calibration = train_heating(
        [image for source in sources for image in _images(source, split, segmenter)],
        out,
        PRESETS[preset] if preset else start or shipped_folder("heating"),
        Schedule(epochs, learning_rate, seed=seed, gpus=gpus),
        false_alarm_rate=false_alarms,
        batch_size=batch_size,
    )
    if calibration is None:
        return
    typer.echo(
        f"Threshold {calibration.threshold:g} flags {calibration.flagged} of {calibration.images} healthy images that "
        f"this run did not train on. Expect voltage findings on at most {calibration.expected_rate:.1%} of others."
    )
    if calibration.images < images_needed(false_alarms):
        typer.echo(f"Showing a rate of {false_alarms:g} takes {images_needed(false_alarms)} such images; add more.")
    typer.echo(f"Wrote {out}; use it with `thermovolt inspect --model`")


@evaluate.command("heating")
def evaluate_heating(
    source: Annotated[
        Path, typer.Argument(exists=True, help="A .npz of trials, a COCO or YOLO label file, or a folder of images.")
    ],
    model: Annotated[Path | None, typer.Option(help="A model folder.  [default: the shipped model]")] = None,
    labels: Annotated[Path | None, typer.Option(exists=True, help="Labels that name the kinds in a .npz.")] = None,
    segmenter: SegmenterFolder = None,
    split: Split = "val",
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Image and pixel AUROC and AP, by kind.

    Images with no `heating_fault` outlines get simulated faults.
    """
    import dataclasses
    import json
    from functools import partial

    from rich.console import Console
    from rich.table import Table

    from thermovolt.heating.columns.fault_maps import HeatingModel
    from thermovolt.learn.heating.evaluation import evaluate_maps, network_map
    from thermovolt.learn.heating.images import with_temperatures
    from thermovolt.learn.heating.trials import labelled_trials, read_trials, with_kinds, with_simulated_faults
    from thermovolt.learn.labels import read_labels

    heating = HeatingModel(model)
    shape = heating.settings.architecture.patch_shape
    if source.suffix.lower() == ".npz":
        trials = with_kinds(read_trials(source), read_labels(labels) if labels else [])
    else:
        trials = list(labelled_trials(with_temperatures(_images(source, split, segmenter)), shape))
        if not any(trial.is_faulty for trial in trials):
            typer.echo("No faults are labelled, so these figures are for simulated ones.", err=True)
            trials = list(with_simulated_faults(trials, shape))
    groups = evaluate_maps(trials, partial(network_map, heating))
    if as_json:
        typer.echo(json.dumps({name: dataclasses.asdict(figures) for name, figures in groups.items()}, indent=1))
        return
    table = Table("", "healthy", "faulty", "image\nAUROC", "image\nAP", "pixel\nAUROC", "pixel\nAP")
    for name, figures in groups.items():
        healthy, faulty, *areas = dataclasses.astuple(figures)
        table.add_row(name, str(healthy), str(faulty), *(f"{area:.3f}" for area in areas))
    Console(markup=False).print(table)


def _images(source: Path, split: str, segmenter: Path | None) -> "list[ImageLoader]":
    from thermovolt.equipment.segmenter import Segmenter
    from thermovolt.learn.diagnosis.truth import read_truth
    from thermovolt.learn.heating.images import labelled_images, segmented_images
    from thermovolt.learn.labels import read_labels

    if source.is_dir():
        return segmented_images(source, Segmenter(segmenter))
    return labelled_images(read_labels(source, split), read_truth(source) if source.suffix.lower() == ".json" else None)
