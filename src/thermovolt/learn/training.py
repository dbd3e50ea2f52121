"""The one training loop: seeded, resumable, with progress and curves, on a CPU or GPUs through Lightning."""

import csv
import logging
import math
import os
import warnings
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from matplotlib.figure import Figure
from torch import Tensor, nn
from torch.utils.data import DataLoader

from thermovolt.files import replacing
from thermovolt.learn.replay import RecordedStep
from thermovolt.records.errors import InputError

CHECKPOINT_FILE = "checkpoint.ckpt"
_MOST_LOADERS_PER_GPU = 12
_WARM_UP_SHARE = 0.03
_FINAL_RATE_SHARE = 0.02


class Objective(nn.Module):
    """A network with its losses."""

    def losses(self, batch: Any) -> dict[str, Tensor]:
        """Named, weighted loss terms, which are summed.

        One GPU replays a recording of this. So every batch has the same shapes, and nothing here may depend on a
        tensor's values: no `item`, `nonzero` or boolean index.
        """
        raise NotImplementedError

    def advance(self, progress: float) -> None:
        """Called before each step. `progress` runs from 0 to 1 over the training."""

    def rate_share(self, parameter_name: str) -> float:
        """How fast a parameter learns beside the rest; pretrained ones do better slowly."""
        return 1.0


@dataclass(frozen=True)
class Schedule:
    """AdamW, with a short warm-up and a cosine decay."""

    epochs: int
    learning_rate: float = 1e-3
    weight_decay: float = 0.05
    seed: int = 0
    gpus: int = 0
    show_progress: bool = True

    @property
    def loader_processes(self) -> int:
        """Without a GPU the cores are busy training, so batches are made in the same process."""
        return min(_MOST_LOADERS_PER_GPU, (os.cpu_count() or 1) // self.gpus) if self.gpus else 0


class _Run(lightning.LightningModule):
    def __init__(self, objective: Objective, schedule: Schedule, folder: Path) -> None:
        super().__init__()
        self.objective, self.schedule, self.folder = objective, schedule, folder
        self.curves: list[dict[str, float]] = []
        self.loss_names: list[str] = []
        self.epoch_losses: list[Tensor] = []
        self.recording: RecordedStep | None = None
        self.loader_seeds = torch.Generator()

    def _epoch_seed(self) -> int:
        """Seeding by epoch makes a resumed run draw the same batches as an unbroken one."""
        return (self.schedule.seed * 1_000_003 + len(self.curves) * 1009 + self.global_rank) % 2**32

    def on_fit_start(self) -> None:
        # A run's first loader starts before its first epoch does.
        self.loader_seeds.manual_seed(self._epoch_seed())

    def on_train_epoch_start(self) -> None:
        self.loader_seeds.manual_seed(self._epoch_seed())
        lightning.seed_everything(self._epoch_seed(), verbose=False)

    def training_step(self, batch: Any) -> Tensor:
        self.objective.advance(self.global_step / self.trainer.estimated_stepping_batches)
        if self.schedule.gpus == 1 and not self.recording:
            self.recording = RecordedStep(self.objective, self.objective.losses, batch)
        losses = (self.recording or self.objective.losses)(batch)
        terms = torch.stack([value.float() for value in losses.values()])
        self.epoch_losses.append(terms.detach())
        self.loss_names = list(losses)
        self.log("loss", terms.detach().sum(), prog_bar=True, batch_size=1)
        return terms.sum()

    def optimizer_zero_grad(self, epoch: int, batch_idx: int, optimizer: torch.optim.Optimizer) -> None:
        if not self.recording:
            optimizer.zero_grad()

    def backward(self, loss: Tensor, *args: Any, **kwargs: Any) -> None:
        if not self.recording:
            super().backward(loss, *args, **kwargs)

    def on_train_epoch_end(self) -> None:
        self.curves.append(dict(zip(self.loss_names, torch.stack(self.epoch_losses).mean(0).tolist(), strict=True)))
        self.epoch_losses.clear()
        if self.trainer.is_global_zero:
            _write_curves(self.curves, self.folder)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["curves"] = self.curves

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        shapes = {name: value.shape for name, value in self.state_dict().items()}
        if shapes != {name: value.shape for name, value in checkpoint["state_dict"].items()}:
            raise InputError(f"{self.folder} holds a run of another network; train into a new folder")
        self.curves = checkpoint["curves"]

    def configure_optimizers(self) -> OptimizerLRScheduler:
        groups: defaultdict[tuple[float, float], list[nn.Parameter]] = defaultdict(list)
        for name, parameter in self.objective.named_parameters():
            if parameter.requires_grad:
                rate = self.schedule.learning_rate * self.objective.rate_share(name)
                groups[rate, self.schedule.weight_decay if parameter.ndim > 1 else 0.0].append(parameter)
        settings = [{"params": group, "lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()]
        optimiser = torch.optim.AdamW(settings, fused=True)
        steps = self.trainer.estimated_stepping_batches

        def rate_share(step: int) -> float:
            cosine = (1 + math.cos(math.pi * min(step / steps, 1))) / 2
            return min(1, (step + 1) / (_WARM_UP_SHARE * steps)) * max(cosine, _FINAL_RATE_SHARE)

        scheduler = torch.optim.lr_scheduler.LambdaLR(optimiser, rate_share)
        return {"optimizer": optimiser, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        nn.utils.clip_grad_norm_(self.parameters(), 10.0, foreach=True)


def _write_curves(curves: list[dict[str, float]], folder: Path) -> None:
    names = list(dict.fromkeys(name for epoch in curves for name in epoch))
    with replacing(folder / "curves.csv") as path, path.open("w", newline="") as table:
        writer = csv.DictWriter(table, ["epoch", *names])
        writer.writeheader()
        writer.writerows({"epoch": number, **epoch} for number, epoch in enumerate(curves, 1))


def _draw_curves(curves: list[dict[str, float]], folder: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.add_subplot(xlabel="epoch", ylabel="loss", yscale="log")
    for name in curves[-1]:
        axes.plot(range(1, len(curves) + 1), [epoch.get(name, math.nan) for epoch in curves], label=name)
    axes.legend()
    with replacing(folder / "curves.png") as path:
        figure.savefig(path)


def fit(objective: Objective, batches: DataLoader[Any], schedule: Schedule, folder: Path) -> bool:
    """Train in place, carrying on from the checkpoint in `folder` if there is one.

    Seed with `torch.manual_seed` before building the network, and draw augmentation from the global generators
    (for NumPy, through `sample_generator`). Returns whether this is the process that should save the result.
    """
    if schedule.gpus > torch.cuda.device_count():
        raise InputError(f"asked for {schedule.gpus} GPUs, but PyTorch sees {torch.cuda.device_count()}")
    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    fast_bfloat16 = torch.cuda.is_bf16_supported() if schedule.gpus else torch.cpu._is_avx512_bf16_supported()
    trainer = lightning.Trainer(
        accelerator="gpu" if schedule.gpus else "cpu",
        devices=schedule.gpus or 1,
        strategy="ddp_find_unused_parameters_true" if schedule.gpus > 1 else "auto",
        precision="bf16-mixed" if fast_bfloat16 else "32-true",
        max_epochs=schedule.epochs,
        callbacks=[ModelCheckpoint(folder, Path(CHECKPOINT_FILE).stem, enable_version_counter=False)],
        logger=False,
        enable_model_summary=False,
        enable_progress_bar=schedule.show_progress,
    )
    checkpoint = folder / CHECKPOINT_FILE
    run = _Run(objective.train(), schedule, folder)
    batches.generator, batches.pin_memory = run.loader_seeds, bool(schedule.gpus)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        trainer.fit(run, batches, ckpt_path=checkpoint if checkpoint.exists() else None, weights_only=True)
    objective.cpu().eval()
    if trainer.is_global_zero:
        _draw_curves(run.curves, folder)
    return trainer.is_global_zero


def freeze_large_kernels(network: nn.Module) -> None:
    """Trained 7 x 7 depthwise filters suit any image, and on a CPU their gradients take a third of a step."""
    for parameter in network.parameters():
        if parameter.shape[1:] == (1, 7, 7):
            parameter.requires_grad_(False)


def checkpoint_weights(folder: Path, attribute: str) -> dict[str, Tensor]:
    """The weights of one attribute of the objective in a run's checkpoint. Only tensors are loaded, never code."""
    state = torch.load(folder / CHECKPOINT_FILE, map_location="cpu", weights_only=True)["state_dict"]
    prefix = f"objective.{attribute}."
    return {name.removeprefix(prefix): value for name, value in state.items() if name.startswith(prefix)}
