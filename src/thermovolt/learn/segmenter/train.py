"""Training a segmenter on labelled images."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from torch.utils.data import DataLoader

from thermovolt.equipment.settings import SegmenterSettings
from thermovolt.learn.export import claim_folder
from thermovolt.learn.segmenter.augment import Frame
from thermovolt.learn.segmenter.backbones import freeze_first_stage
from thermovolt.learn.segmenter.data import Crops, balanced
from thermovolt.learn.segmenter.model_folder import description_of, inherit, load_network, save_network
from thermovolt.learn.segmenter.network import ContourNetwork
from thermovolt.learn.segmenter.objective import SegmenterObjective
from thermovolt.learn.segmenter.targets import collate
from thermovolt.learn.training import Schedule, fit, freeze_large_kernels

_BLENDED_SHARE = 0.15
_SPARE_PLACES = 4


def train_segmenter(
    labelled: Sequence[Sequence[Frame]],
    folder: Path,
    settings: SegmenterSettings,
    schedule: Schedule,
    *,
    extras: Sequence[tuple[Sequence[Frame], float]] = (),
    parent: Path | None = None,
    teacher: Path | None = None,
    batch_size: int = 8,
    crops_per_frame: int = 2,
) -> None:
    """Train into the model folder `folder`, carrying on if it holds an unfinished run.

    An epoch draws `crops_per_frame` crops for each frame of the `labelled` sets. `extras` are further sets, such as
    simulated ones, each with how often it is drawn beside those. With `parent`, that model is fine-tuned and keeps
    its classes. With `teacher`, the network also learns to imitate that model.
    """
    torch.manual_seed(schedule.seed)
    sets = [*balanced(labelled), *extras]
    every_frame = [frame for members, _ in sets for frame in members]
    shares = [share / len(members) for members, share in sets for _ in members]
    start = load_network(parent) if parent else None
    outlines = [outline for frame in every_frame for outline in frame.outlines]
    if any(outline.insulation is not None for outline in outlines):
        settings = settings.model_copy(update={"insulation": True})
    kinds = sorted({outline.kind for outline in outlines})
    classes = tuple(dict.fromkeys([*(start.classes if start else ()), *kinds]))
    needs_backbone = start is None or start.settings.backbone != settings.backbone
    network = ContourNetwork(settings, classes, pretrained=needs_backbone)
    if start:
        inherit(network, start)
    if not schedule.gpus:
        freeze_large_kernels(network)
        if not needs_backbone:
            freeze_first_stage(network)
    objective = SegmenterObjective(network, load_network(teacher) if teacher else None)
    claim_folder(folder, description_of(network))
    crops = math.ceil(crops_per_frame * sum(map(len, labelled)) / batch_size) * batch_size
    places = max(len(frame.outlines) for frame in every_frame) + _SPARE_PLACES
    batches = DataLoader(
        Crops(every_frame, shares, settings, crops, _BLENDED_SHARE if teacher else 0),
        batch_size,
        collate_fn=partial(collate, classes=classes, points=settings.contour_points, places=places),
        num_workers=schedule.loader_processes,
    )
    if fit(objective.to(memory_format=torch.channels_last), batches, schedule, folder):
        save_network(network, folder)
