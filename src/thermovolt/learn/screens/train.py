"""Training the two networks that read screens, on rendered ones, with no labels."""

from pathlib import Path
from typing import Literal

import torch
from torch import nn
from torch.utils.data import DataLoader

from thermovolt.colourbar.layers import LAYERS, STRIDE_PX
from thermovolt.colourbar.skimming import CHARACTERS, HEIGHT_PX
from thermovolt.learn import export
from thermovolt.learn.screens.lines import LineNetwork, LineObjective, Strips
from thermovolt.learn.screens.network import ScreenNetwork, ScreenObjective
from thermovolt.learn.screens.samples import Crops
from thermovolt.learn.training import Schedule, fit
from thermovolt.networks import NETWORK_FILE, ModelDescription, describe
from thermovolt.simulate.screens.layouts import Materials


def train_screens(
    task: Literal["screens", "lines"],
    materials: Materials,
    folder: Path,
    start: Path | None,
    schedule: Schedule,
    *,
    steps: int,
    batch_size: int,
) -> None:
    """Train into the model folder `folder`, from another model or from nothing, with `steps` batches an epoch."""
    torch.manual_seed(schedule.seed)
    of_lines = task == "lines"
    objective = LineObjective(LineNetwork()) if of_lines else ScreenObjective(ScreenNetwork())
    if start:
        describe(start, task)
        objective.network.load_state_dict(export.load_weights(start))
    export.claim_folder(folder, ModelDescription(task=task, classes=CHARACTERS if of_lines else LAYERS, settings={}))
    samples = (Strips if of_lines else Crops)(materials, steps * batch_size)
    batches = DataLoader(samples, batch_size, num_workers=schedule.loader_processes, drop_last=True)
    if fit(objective.to(memory_format=torch.channels_last), batches, schedule, folder):
        _save(objective.network, folder)


def _save(network: ScreenNetwork | LineNetwork, folder: Path) -> None:
    export.save_weights(network, folder)
    last: nn.Module
    if isinstance(network, LineNetwork):
        name, rows, last = "strip", HEIGHT_PX, nn.Softmax(1)
        free_axes = {name: {3: "columns"}, "chances": {2: "steps"}}
    else:
        name, rows, last = "rgb", 4 * STRIDE_PX, nn.Sigmoid()
        free_axes = {name: {2: "rows", 3: "columns"}, "chances": {2: "cell_rows", 3: "cell_columns"}}
    example = {name: torch.zeros(1, 3, rows, 4 * STRIDE_PX)}
    export.save_onnx(nn.Sequential(network, last), example, ["chances"], folder / NETWORK_FILE, free_axes)
