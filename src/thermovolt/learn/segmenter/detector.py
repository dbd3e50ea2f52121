"""The FCOS head: a class, a box and a quality at every location of every pyramid level."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from thermovolt.equipment.settings import SegmenterSettings

_QUALITY_PRIOR = 0.01
_LARGEST_LOG_REACH = 5.0
_START_REACH_STRIDES = 2.0


class Detections(NamedTuple):
    """Predictions at all n locations. Coordinates are in pixels from the image's corner."""

    locations: Tensor  # (n, 2)
    strides: Tensor  # (n,)
    class_logits: Tensor  # (batch, n, classes)
    quality_logits: Tensor  # (batch, n): centre-ness, or the expected overlap with an object
    boxes: Tensor  # (batch, n, 4) left, top, right, bottom
    features: Tensor  # (batch, n, channels), from which a contour starts


def quality_focal_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Focal loss (γ = 2) for targets anywhere from 0 to 1, unreduced."""
    entropy = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return entropy * (logits.sigmoid() - targets).square()


def box_loss(predicted: Tensor, true: Tensor) -> Tensor:
    """1 − generalised IoU of boxes (..., 4). torchvision's indexes by a mask, which cannot be recorded."""

    def area(low: Tensor, high: Tensor) -> Tensor:
        width, height = (high - low).clamp(min=0).unbind(-1)
        return width * height

    (low, high), (true_low, true_high) = predicted.chunk(2, -1), true.chunk(2, -1)
    common, hull = (
        area(low.maximum(true_low), high.minimum(true_high)),
        area(low.minimum(true_low), high.maximum(true_high)),
    )
    union = area(low, high) + area(true_low, true_high) - common + 1e-6
    return 2 - common / union - union / (hull + 1e-6)


class _Tower(nn.Module):
    """Convolutions shared by all levels. Each level has its own batch norms, which fold away on export."""

    def __init__(self, width: int, depth: int, levels: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(nn.Conv2d(width, width, 3, padding=1, bias=False) for _ in range(depth))
        self.norms = nn.ModuleList(nn.BatchNorm2d(width) for _ in range(depth * levels))

    def forward(self, features: Tensor, level: int) -> Tensor:
        for index, convolve in enumerate(self.convolutions, level * len(self.convolutions)):
            features = functional.relu(self.norms[index](convolve(features)), inplace=True)
        return features.permute(0, 2, 3, 1).flatten(1, 2)


class Detector(nn.Module):
    def __init__(self, settings: SegmenterSettings, classes: int) -> None:
        super().__init__()
        width, self.strides = settings.pyramid_channels, settings.detection_strides
        self.class_tower, self.box_tower = (_Tower(width, settings.tower_depth, len(self.strides)) for _ in range(2))
        self.classes = nn.Linear(width, classes)
        self.quality = nn.Linear(2 * width, 1)
        self.reach = nn.Linear(width, 4)
        nn.init.constant_(self.quality.bias, math.log(_QUALITY_PRIOR / (1 - _QUALITY_PRIOR)))
        nn.init.normal_(self.reach.weight, std=0.01)

    def forward(self, levels: dict[int, Tensor]) -> Detections:
        maps = [levels[stride] for stride in self.strides]
        class_features = torch.cat([self.class_tower(level, index) for index, level in enumerate(maps)], dim=1)
        box_features = torch.cat([self.box_tower(level, index) for index, level in enumerate(maps)], dim=1)
        grid = torch.cat([_grid(level, stride) for level, stride in zip(maps, self.strides, strict=True)])
        locations, strides = grid[:, :2], grid[:, 2]
        log_reach = self.reach(box_features).float().clamp(max=_LARGEST_LOG_REACH)
        reach = log_reach.exp() * strides[:, None] * _START_REACH_STRIDES
        boxes = torch.cat([locations - reach[..., :2], locations + reach[..., 2:]], dim=-1)
        features = torch.cat([class_features, box_features], dim=-1)
        class_logits, quality_logits = self.classes(class_features).float(), self.quality(features)[..., 0].float()
        return Detections(locations, strides, class_logits, quality_logits, boxes, features)


def _grid(level: Tensor, stride: int) -> Tensor:
    """x, y and stride of each cell of a level."""
    ones = torch.ones_like(level[0, 0], dtype=torch.float32)
    return torch.stack([ones.cumsum(1) - 0.5, ones.cumsum(0) - 0.5, ones], dim=-1).flatten(0, 1) * stride
