"""The options that every `train` command shares."""

from pathlib import Path
from typing import Annotated

import typer

ModelOut = Annotated[
    Path, typer.Option("--out", file_okay=False, help="The model folder to write. The same command resumes a run.")
]
Split = Annotated[str, typer.Option(help="Which images to use where they are divided, such as train, val or all.")]
Simulated = Annotated[float, typer.Option(min=0, max=10, help="Simulated examples to draw for each real one drawn.")]
Epochs = Annotated[int, typer.Option(min=1, help="Passes over the images.")]
BatchSize = Annotated[int, typer.Option(min=2, help="Images in each step.")]
LearningRate = Annotated[float, typer.Option(min=0, help="The highest rate of the schedule.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same model.")]
Gpus = Annotated[int, typer.Option(min=0, help="How many GPUs to train on; 0 uses the CPU.")]
