"""Reconstruction-guided abnormal heating detection: an auto-encoder redraws the column healthy, a UNet compares."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from thermovolt.heating.columns.settings import Architecture

_FAULT_PRIOR_LOGIT = -2.5


def _normalised_convolution(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False), nn.BatchNorm2d(outputs))


def _convolution_unit(inputs: int, outputs: int, kernel: int = 3) -> nn.Sequential:
    return _normalised_convolution(inputs, outputs, kernel).append(nn.ReLU(inplace=True))


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")


class Res2Block(nn.Module):
    """A residual block whose 3 x 3 convolution is a cascade over groups of channels, each seeing further."""

    def __init__(self, inputs: int, outputs: int, scales: int) -> None:
        super().__init__()
        self.group = outputs // scales
        self.spread = _convolution_unit(inputs, self.group * scales, 1)
        self.cascade = nn.ModuleList(_convolution_unit(self.group, self.group) for _ in range(scales - 1))
        self.gather = _normalised_convolution(self.group * scales, outputs, 1)
        self.shortcut = nn.Conv2d(inputs, outputs, 1) if inputs != outputs else nn.Identity()

    def forward(self, features: Tensor) -> Tensor:
        first, *others = self.spread(features).split(self.group, dim=1)
        groups = [first]
        for convolution, group in zip(self.cascade, others, strict=True):
            groups.append(convolution(group if len(groups) == 1 else group + groups[-1]))
        return functional.relu(self.gather(torch.cat(groups, dim=1)) + self.shortcut(features))


class Reconstructor(nn.Module):
    """Five encoding and four decoding stages. It has no skip connections, through which a fault could pass."""

    def __init__(self, inputs: int, widths: Sequence[int], scales: int) -> None:
        super().__init__()
        self.encoder = nn.ModuleList(Res2Block(a, b, scales) for a, b in pairwise([inputs, *widths]))
        self.decoder = nn.ModuleList(Res2Block(a, b, scales) for a, b in pairwise(widths[::-1]))
        self.head = nn.Conv2d(widths[0], 1, 3, padding=1)

    def forward(self, patches: Tensor) -> Tensor:
        features = patches
        for number, stage in enumerate(self.encoder):
            features = stage(functional.avg_pool2d(features, 2) if number else features)
        for stage in self.decoder:
            features = _doubled(stage(features))
        healthy: Tensor = self.head(features)
        return healthy


class Discriminator(nn.Module):
    """A UNet with max-pooling on the way down and bilinear interpolation on the way up."""

    def __init__(self, inputs: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.encoder = nn.ModuleList(
            nn.Sequential(_convolution_unit(a, b), _convolution_unit(b, b)) for a, b in pairwise([inputs, *widths])
        )
        self.narrow = nn.ModuleList(_convolution_unit(a, b, 1) for a, b in pairwise(widths[::-1]))
        self.decoder = nn.ModuleList(_convolution_unit(width, width) for width in widths[-2::-1])
        self.head = nn.Conv2d(widths[0], 1, 1)
        self.head.bias = nn.Parameter(torch.tensor([_FAULT_PRIOR_LOGIT]))

    def forward(self, features: Tensor) -> Tensor:
        skips: list[Tensor] = []
        for stage in self.encoder:
            features = stage(functional.max_pool2d(features, 2) if skips else features)
            skips.append(features)
        for narrow, stage, skip in zip(self.narrow, self.decoder, skips[-2::-1], strict=True):
            features = stage(_doubled(narrow(features)) + skip)
        logits: Tensor = self.head(features)
        return logits


class HeatingNetwork(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        inputs = architecture.input_channels
        self.reconstructor = Reconstructor(inputs, architecture.reconstructor_widths, architecture.res2_scales)
        self.discriminator = Discriminator(inputs + 1, architecture.discriminator_widths)

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        """From (batch, channels, along, across), the healthy reconstruction and each cell's log odds of a fault."""
        healthy = self.reconstructor(patches) * patches[:, 1:2]
        logits = self.discriminator(torch.cat([patches, healthy], dim=1))
        return healthy[:, 0], logits[:, 0]
