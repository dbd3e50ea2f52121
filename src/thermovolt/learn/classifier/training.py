"""Training a classifier and saving it as a model folder."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset, WeightedRandomSampler

from thermovolt.archive.inputs import MOBILENET, ClassifierSettings, framed, network_input
from thermovolt.learn.chance import sample_generator
from thermovolt.learn.classifier.augmentation import Augmentation, flip_zoom_crop, reframe, retone
from thermovolt.learn.classifier.network import build_network, inherit_backbone
from thermovolt.learn.classifier.samples import Sample
from thermovolt.learn.export import claim_folder, save_onnx, save_weights
from thermovolt.learn.training import Objective, Schedule, fit, freeze_large_kernels
from thermovolt.networks import NETWORK_FILE, ModelDescription
from thermovolt.records.equipment import UNKNOWN_KIND
from thermovolt.records.errors import InputError

_LABEL_SMOOTHING = 0.1
_RARITY_POWER = 0.3


class _Augmented(Dataset[tuple[Tensor, Tensor]]):
    def __init__(
        self, samples: Sequence[Sample], classes: Sequence[str], settings: ClassifierSettings, how: Augmentation
    ) -> None:
        self.samples, self.settings, self.how = samples, settings, how
        # A sample of no equipment asks for equal scores, which is what makes the answer `unknown`.
        self.targets = dict(zip(classes, torch.eye(len(classes)), strict=True))
        self.targets[UNKNOWN_KIND] = torch.full([len(classes)], 1 / len(classes))

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, index: int) -> tuple[Tensor, Tensor]:
        sample, random = self.samples[index], sample_generator()
        if self.how == "thermal" and sample.outline is not None:
            pixels = framed(*reframe(sample.pixels, sample.outline, self.settings.context_share, random), self.settings)
        else:
            pixels = flip_zoom_crop(framed(sample.pixels, sample.window, self.settings), random)
        if self.how == "thermal" and self.settings.channels == "warmth":
            pixels = retone(pixels, random)
        return torch.from_numpy(network_input(pixels, self.settings)), self.targets[sample.kind]


class _CrossEntropy(Objective):
    def __init__(self, network: nn.Module, *, full_precision: bool) -> None:
        super().__init__()
        self.full_precision = full_precision
        self.network = network.to(memory_format=torch.channels_last)

    def losses(self, batch: tuple[Tensor, Tensor]) -> dict[str, Tensor]:
        images, targets = batch
        with torch.autocast("cpu", enabled=False) if self.full_precision else nullcontext():
            logits = self.network(images.contiguous(memory_format=torch.channels_last))
        return {"cross_entropy": nn.functional.cross_entropy(logits, targets, label_smoothing=_LABEL_SMOOTHING)}


def _sampler(samples: Sequence[Sample], batch_size: int) -> WeightedRandomSampler:
    """Draws rare kinds somewhat more often than their share, and always whole batches."""
    totals: defaultdict[str, float] = defaultdict(float)
    for sample in samples:
        totals[sample.kind] += sample.weight
    weights = [sample.weight / totals[sample.kind] ** _RARITY_POWER for sample in samples]
    return WeightedRandomSampler(weights, batch_size * math.ceil(sum(totals.values()) / batch_size))


def train_classifier(
    samples: Sequence[Sample],
    settings: ClassifierSettings,
    schedule: Schedule,
    folder: Path,
    *,
    augmentation: Augmentation = "thermal",
    parent: Path | None = None,
    pretrained: bool = True,
    batch_size: int = 32,
) -> None:
    """Train, carrying on from a checkpoint in `folder` if there is one, and leave the model there.

    The backbone starts from that of the model folder `parent`, or else from ImageNet weights if `pretrained`.
    """
    classes = tuple(sorted({sample.kind for sample in samples} - {UNKNOWN_KIND}))
    if len(classes) < 2:
        raise InputError(f"a classifier needs at least two classes, but the images have {len(classes)}")
    torch.manual_seed(schedule.seed)
    network = build_network(settings, len(classes), pretrained=pretrained and not parent)
    if parent:
        inherit_backbone(network, parent)
    if (parent or pretrained) and not schedule.gpus:
        freeze_large_kernels(network)
    claim_folder(folder, ModelDescription(task="classifier", classes=classes, settings=settings.model_dump()))
    batches = DataLoader(
        _Augmented(samples, classes, settings, augmentation),
        batch_size,
        sampler=_sampler(samples, batch_size),
        num_workers=schedule.loader_processes,
    )
    # On a CPU, MobileNet's thin depthwise layers are slower in bfloat16.
    objective = _CrossEntropy(network, full_precision=settings.backbone == MOBILENET)
    if not fit(objective, batches, schedule, folder):
        return
    example = {"images": torch.zeros(1, *settings.input_shape)}
    scorer = nn.Sequential(network, nn.Softmax(dim=1))
    save_onnx(scorer, example, ["scores"], folder / NETWORK_FILE, {"images": {0: "count"}})
    save_weights(network, folder)
