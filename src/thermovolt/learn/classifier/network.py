"""The classifier's network: MobileNetV1 (Howard and others 2017), or any timm model."""

from collections import OrderedDict
from pathlib import Path
from typing import Any

import timm
import torch
from torch import Tensor, nn

from thermovolt.archive.inputs import MOBILENET, ClassifierSettings
from thermovolt.learn.export import load_weights
from thermovolt.records.errors import InputError

_FIRST_WIDTH = 32
_WIDTHS_AND_STRIDES = (
    (64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2), *[(512, 1)] * 5, (1024, 2), (1024, 1),
)  # fmt: skip
_IMAGENET_MEAN, _IMAGENET_SPREAD = 0.45, 0.225
_LEAST_INHERITED_SHARE = 0.5


def _convolution(inputs: int, outputs: int, kernel: int, stride: int = 1, groups: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU6(inplace=True))


def mobilenet_v1(channels: int, classes: int, width: float = 1.0, first_width: int | None = None) -> nn.Sequential:
    """One plain convolution and 13 depthwise separable ones, each with `width` times the usual channels."""
    inputs = first_width or int(_FIRST_WIDTH * width)
    layers = [_convolution(channels, inputs, 3, stride=2)]
    for full_width, stride in _WIDTHS_AND_STRIDES:
        outputs = int(full_width * width)
        layers += [_convolution(inputs, inputs, 3, stride, groups=inputs), _convolution(inputs, outputs, 1)]
        inputs = outputs
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(inputs, classes))


class _Standardise(nn.Module):
    """Brings the input to the level and spread that ImageNet weights expect."""

    def __init__(self, low: float) -> None:
        super().__init__()
        self.mean, self.spread = low + (1 - low) * _IMAGENET_MEAN, (1 - low) * _IMAGENET_SPREAD

    def forward(self, images: Tensor) -> Tensor:
        return (images - self.mean) / self.spread


def build_network(settings: ClassifierSettings, classes: int, *, pretrained: bool) -> nn.Module:
    """A network from (images, channels, rows, columns) to (images, classes) logits. MobileNet is never pretrained."""
    channels = settings.input_shape[0]
    if settings.backbone == MOBILENET:
        return nn.Sequential(
            OrderedDict(backbone=mobilenet_v1(channels, classes, settings.width, settings.first_width))
        )
    if settings.width != 1 or settings.first_width:
        raise InputError(f"only {MOBILENET} has a width to set, not {settings.backbone}")
    if not timm.is_model(settings.backbone):
        raise InputError(f"timm has no model '{settings.backbone}'; name one that it has, or {MOBILENET}")
    options: dict[str, Any] = {"act_layer": nn.ReLU} if settings.relu else {}
    try:
        backbone = timm.create_model(settings.backbone, pretrained, in_chans=channels, num_classes=classes, **options)
    except (OSError, RuntimeError) as error:
        raise InputError(f"cannot load {settings.backbone} (--no-pretrained needs no download): {error}") from error
    low = -1 if settings.value_range == "-1..1" else 0
    scaling = nn.Identity() if settings.channels == "warmth" else _Standardise(low)
    network = nn.Sequential(OrderedDict(scaling=scaling, backbone=backbone))
    try:
        with torch.no_grad():
            network.eval()(torch.zeros(1, *settings.input_shape))
    except (AssertionError, RuntimeError) as error:
        raise InputError(f"{settings.backbone} does not take images of {settings.size_px} pixels: {error}") from error
    return network


def _backbone_weights(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """By their names inside the backbone. In a feature extractor, timm spells `stages.0` as `stages_0`."""
    return {
        name.partition("backbone.")[2].replace(".", "_"): value
        for name, value in weights.items()
        if "backbone." in name and ".photo." not in name
    }


def inherit_backbone(network: nn.Module, parent: Path) -> None:
    """Copy every weight that fits from the backbone of a classifier's or a segmenter's folder."""
    own, theirs = _backbone_weights(network.state_dict()), _backbone_weights(load_weights(parent))
    fitting = [name for name in own.keys() & theirs.keys() if own[name].shape == theirs[name].shape]
    if sum(own[name].numel() for name in fitting) < _LEAST_INHERITED_SHARE * sum(map(Tensor.numel, own.values())):
        raise InputError(f"the model in {parent} has another backbone; give the same --backbone and --width")
    for name in fitting:
        own[name].copy_(theirs[name])
