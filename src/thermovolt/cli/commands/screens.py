"""`thermovolt train screens`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from thermovolt.cli.app import train
from thermovolt.cli.training_options import BatchSize, Gpus, LearningRate, ModelOut, Seed


@train.command("screens")
def train_screens(
    folders: Annotated[
        list[Path],
        typer.Argument(exists=True, file_okay=False, help="Measured thermograms, some with photos; drawn on equally."),
    ],
    out: ModelOut = Path("screens-model"),
    network: Annotated[
        Literal["screens", "lines"], typer.Option(help="The one that labels pixels, or the one that skims text.")
    ] = "screens",
    fonts: Annotated[
        list[Path] | None, typer.Option(exists=True, file_okay=False, help="A folder of further fonts to print with.")
    ] = None,
    start: Annotated[Path | None, typer.Option("--from", help="A model folder to fine-tune.")] = None,
    epochs: Annotated[int, typer.Option(min=1, help="Rounds of steps; each ends with a checkpoint.")] = 50,
    steps: Annotated[int, typer.Option(min=1, help="Steps in each epoch.")] = 256,
    batch_size: BatchSize = 16,
    learning_rate: LearningRate = 6e-3,
    seed: Seed = 0,
    gpus: Gpus = 0,
) -> None:
    """Learn to find the bar, text, markers and scene of a picture.

    No labels are needed: screens are rendered over your thermograms.
    """
    from thermovolt.learn.screens.samples import gather_materials
    from thermovolt.learn.screens.train import train_screens
    from thermovolt.learn.training import Schedule

    if gpus and network == "lines":
        raise typer.BadParameter("the network for lines trains on the CPU only")
    materials, schedule = gather_materials(folders, fonts or []), Schedule(epochs, learning_rate, seed=seed, gpus=gpus)
    train_screens(network, materials, out, start, schedule, steps=steps, batch_size=batch_size)
    typer.echo(f"Wrote {out}")
