"""A small UNet that labels a picture's cells, and its losses."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from thermovolt.colourbar.layers import LAYERS
from thermovolt.learn.training import Objective

_RARE_LOG_ODDS = -3.0
_HOT_DETAIL_WEIGHT = 12.0
_OUTSIDE_WEIGHT = 0.5
"""A small crop often cannot show whether plain black or white is scene or margin, so this loss is noisy."""


def convolution(
    inputs: int, outputs: int, size: int = 3, stride: int | tuple[int, int] = 1, dilation: int = 1
) -> nn.Sequential:
    padding = dilation * (size - 1) // 2
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class ScreenNetwork(nn.Module):
    """RGB from -1 to 1, (pictures, 3, rows, columns), to log odds, (pictures, layers, rows / 2, columns / 2)."""

    def __init__(self, widths: tuple[int, ...] = (16, 24, 40, 64)) -> None:
        super().__init__()
        self.stem = nn.Sequential(convolution(3, widths[0], 4, 2), convolution(widths[0], widths[0]))
        self.down = nn.ModuleList(
            nn.Sequential(convolution(fine, coarse, stride=2), convolution(coarse, coarse))
            for fine, coarse in pairwise(widths)
        )
        self.context = convolution(widths[-1], widths[-1], dilation=2)
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairwise(widths))
        self.up = nn.ModuleList(convolution(width, width) for width in widths[:-1])
        self.head = nn.Conv2d(widths[0], len(LAYERS), 1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias, _RARE_LOG_ODDS)

    def forward(self, rgb: Tensor) -> Tensor:
        skips = [self.stem(rgb)]
        for down in self.down:
            skips.append(down(skips[-1]))
        features = skips.pop()
        features = features + self.context(features)
        for level in reversed(range(len(skips))):
            coarse = functional.interpolate(self.narrow[level](features), scale_factor=2.0)
            features = self.up[level](skips[level] + coarse)
        log_odds: Tensor = self.head(features)
        return log_odds


class ScreenObjective(Objective):
    def __init__(self, network: ScreenNetwork) -> None:
        super().__init__()
        self.network = network

    def losses(self, batch: tuple[Tensor, Tensor, Tensor]) -> dict[str, Tensor]:
        """Cross-entropy and Dice for each layer. Taking a small hot spot for ink costs most: it would hide a fault."""
        rgb, layers, hot_details = batch
        log_odds = self.network(rgb.permute(0, 3, 1, 2) / 127.5 - 1).float().contiguous()
        losses = {}
        for name, guess, truth in zip(LAYERS, log_odds.unbind(1), (layers / 255).unbind(1), strict=True):
            weight = 1 + _HOT_DETAIL_WEIGHT / 255 * hot_details * (1 - truth) if name == "ink" else None
            chance = torch.sigmoid(guess)
            dice = (chance - truth).square().sum() / (chance.square().sum() + truth.square().sum() + 1)
            entropy = functional.binary_cross_entropy_with_logits(guess, truth, weight)
            losses[name] = (2 * entropy + dice / 2) * (_OUTSIDE_WEIGHT if name == "outside" else 1)
        return losses
