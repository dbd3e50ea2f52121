"""Training the heating network on healthy images, with no labels."""

import math
import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch.utils.data import DataLoader

from thermovolt.equipment.segmenter import trusted
from thermovolt.grading.image import suspects_of
from thermovolt.heating.columns.column import cut_columns
from thermovolt.heating.columns.fault_maps import HeatingModel
from thermovolt.heating.columns.patches import PatchShape
from thermovolt.heating.columns.settings import Architecture, HeatingSettings, read_settings
from thermovolt.heating.examine import examine
from thermovolt.heating.like_parts import Shot
from thermovolt.heating.shapes import Unit
from thermovolt.learn import export
from thermovolt.learn.heating.images import ImageLoader, OutlinedImage, with_temperatures
from thermovolt.learn.heating.losses import HeatingObjective
from thermovolt.learn.heating.network import HeatingNetwork
from thermovolt.learn.heating.samples import HealthyColumn, Samples
from thermovolt.learn.heating.threshold import Calibration, calibrate_on, images_needed
from thermovolt.learn.training import Schedule, fit
from thermovolt.networks import DESCRIPTION_FILE, NETWORK_FILE, ModelDescription
from thermovolt.records.errors import InputError

PRESETS = {
    "small": Architecture(
        patch_shape=(64, 16),
        reconstructor_widths=(16, 16, 32, 32, 64),
        res2_scales=2,
        discriminator_widths=(16, 32, 64, 64),
        input_channels=4,
    ),
    # The paper gives no sizes; these are DRAEM's, which it builds on, with Res2Net's four scales.
    "paper": Architecture(
        patch_shape=(256, 256),
        reconstructor_widths=(128, 256, 512, 1024, 1024),
        res2_scales=4,
        discriminator_widths=(64, 128, 256, 512, 512),
        input_channels=4,
    ),
}

_DRAWS_PER_COLUMN = 8
_HELD_OUT_SHARE = 0.15
_SHORTEST_PX = 24
_OUTLINE_ERROR_PX = 4


def train_heating(
    images: Sequence[ImageLoader],
    folder: Path,
    start: Path | Architecture,
    schedule: Schedule,
    *,
    false_alarm_rate: float,
    batch_size: int = 32,
) -> Calibration | None:
    """Train into the model folder `folder`, from another model or from nothing, and set its threshold.

    The threshold comes from images that are held out of the training; with no epochs, from them all.
    Returns None in all but the first of several GPUs' processes.
    """
    torch.manual_seed(schedule.seed)
    settings = read_settings(start) if isinstance(start, Path) else HeatingSettings(architecture=start)
    settings = settings.model_copy(
        update={"architecture": settings.architecture.model_copy(update={"input_channels": 4})}
    )
    network = HeatingNetwork(settings.architecture)
    if isinstance(start, Path):
        _load_weights(network, start)
    shape = settings.architecture.patch_shape
    learned, held_out = _divide(images, false_alarm_rate, schedule.seed) if schedule.epochs else (images, images)
    # Even with nothing to learn, images without columns are refused before anything is written.
    columns = healthy_columns(learned, shape)
    _claim(folder, settings)
    if schedule.epochs:
        draws = math.ceil(_DRAWS_PER_COLUMN * len(columns) / batch_size) * batch_size
        # A trained network is past needing large faults.
        samples = Samples(columns, shape, draws, progress=1.0 if isinstance(start, Path) else 0.0)
        batches = DataLoader(samples, batch_size, num_workers=schedule.loader_processes)
        objective = HeatingObjective(network, samples).to(memory_format=torch.channels_last)
        if not fit(objective, batches, schedule, folder):
            return None
    save_network(network, settings, folder)
    calibration = calibrate_on(HeatingModel(folder), with_temperatures(held_out), false_alarm_rate)
    save_threshold(calibration, folder)
    return calibration


def _divide(
    images: Sequence[ImageLoader], false_alarm_rate: float, seed: int
) -> tuple[Sequence[ImageLoader], Sequence[ImageLoader]]:
    """The images to learn from, and those held out for the threshold."""
    shuffled = random.Random(seed).sample(images, len(images))
    count = min(max(round(_HELD_OUT_SHARE * len(images)), images_needed(false_alarm_rate)), len(images) // 2)
    return shuffled[count:], shuffled[:count]


def healthy_columns(images: Sequence[ImageLoader], shape: PatchShape) -> list[HealthyColumn]:
    shipped = HeatingModel()
    columns = [column for image in with_temperatures(images) for column in _healthy_in(image, shape, shipped)]
    if not columns:
        raise InputError(
            "found no column to learn from: the images must give temperatures, and show arresters, bushings, "
            "insulators or instrument transformers from the side"
        )
    return columns


def _healthy_in(image: OutlinedImage, shape: PatchShape, heating: HeatingModel) -> list[HealthyColumn]:
    """Images thought healthy hold a few real faults, labelled or plain to see, which must not be learnt as normal."""
    celsius = image.thermogram.celsius
    if celsius is None:
        return []
    suspects = suspects_of(Shot(examine(image.thermogram, image.equipment, heating)))
    faults = [*image.faults, *((suspect.x, suspect.y) for suspect in suspects if suspect.heating == "voltage")]
    units = [unit for unit in map(Unit, trusted(image.equipment)) if unit.axis.length_px >= _SHORTEST_PX]
    healthy = [unit for unit in units if all(unit.depth_px(fault) < -_OUTLINE_ERROR_PX for fault in faults)]
    columns = cut_columns(celsius, healthy, shape)
    return [HealthyColumn.cut(celsius, column.unit, column.twins_k(columns)) for column in columns]


def _load_weights(network: HeatingNetwork, folder: Path) -> None:
    """A network that had no input for twins gets one, which starts with no effect."""
    weights = export.load_weights(folder)
    for name, wanted in network.state_dict().items():
        if (stored := weights[name]).shape != wanted.shape:
            weights[name] = torch.cat([stored[:, :3], torch.zeros_like(stored[:, :1]), stored[:, 3:]], dim=1)
    network.load_state_dict(weights)


def save_network(network: HeatingNetwork, settings: HeatingSettings, folder: Path) -> None:
    export.save_weights(network, folder)
    example = {"patches": torch.zeros(1, settings.architecture.input_channels, *settings.architecture.patch_shape)}
    outputs = ["healthy", "log_odds"]
    free_axes = {name: {0: "columns"} for name in [*example, *outputs]}
    export.save_onnx(network, example, outputs, folder / NETWORK_FILE, free_axes)
    export.save_description(_description(settings), folder)


def save_threshold(calibration: Calibration, folder: Path) -> None:
    update = {"threshold": calibration.threshold, "false_alarm_rate": round(calibration.expected_rate, 4)}
    export.save_description(_description(read_settings(folder).model_copy(update=update)), folder)


def _claim(folder: Path, settings: HeatingSettings) -> None:
    """A finished run differs from its start in its threshold, and may still be trained further."""
    if (folder / DESCRIPTION_FILE).exists():
        settings = read_settings(folder).model_copy(update={"architecture": settings.architecture})
    export.claim_folder(folder, _description(settings))


def _description(settings: HeatingSettings) -> ModelDescription:
    return ModelDescription(task="heating", settings=settings.model_dump(mode="json"))
