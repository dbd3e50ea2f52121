"""Frequency features of the thermogram (paper 1, section 3.1.2)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from thermovolt.learn.segmenter.attention import Attention

_BLOCK = 8
_BANDS = _BLOCK * _BLOCK
_GRID = 16
FREQUENCY_CHANNELS = 3 * _BANDS


def dct_kernels() -> Tensor:
    """The orthonormal 8 × 8 DCT-II basis as (64, 1, 8, 8), in zigzag order from the lowest frequency."""
    index = torch.arange(_BLOCK)
    basis = torch.cos((2 * index + 1) * index[:, None] * math.pi / (2 * _BLOCK)) * math.sqrt(2 / _BLOCK)
    basis[0] /= math.sqrt(2)
    pairs = [(row, column) for row in range(_BLOCK) for column in range(_BLOCK)]
    pairs.sort(key=lambda pair: (sum(pair), pair[0] if sum(pair) % 2 else pair[1]))
    return torch.stack([basis[row, :, None] * basis[column] for row, column in pairs])[:, None]


class FrequencyFeatures(nn.Module):
    """Block DCT, then attention within the low and the high bands, across all bands, and across patches."""

    kernels: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("kernels", dct_kernels().repeat(3, 1, 1, 1), persistent=False)
        self.balance = nn.BatchNorm2d(FREQUENCY_CHANNELS)
        self.low, self.high, self.bands = (Attention(_GRID * _GRID) for _ in range(3))
        self.patches = Attention(FREQUENCY_CHANNELS)

    def forward(self, thermal: Tensor) -> Tensor:
        """(batch, 3, H, W) to (batch, 192, H / 8, W / 8)."""
        spectrum = self.balance(functional.conv2d(thermal, self.kernels, stride=_BLOCK, groups=3))
        # A band's embedding is its map, so the maps are brought to one size whatever the image's.
        maps = functional.interpolate(spectrum, (_GRID, _GRID), mode="bilinear").reshape(-1, 3, _BANDS, _GRID * _GRID)
        low, high = (half.flatten(1, 2) for half in maps.chunk(2, dim=2))
        bands = self.bands(torch.cat([self.low(low), self.high(high)], dim=1))
        enhanced = self.patches(bands.transpose(1, 2)).transpose(1, 2).reshape(-1, FREQUENCY_CHANNELS, _GRID, _GRID)
        return functional.interpolate(enhanced, spectrum.shape[2:], mode="bilinear")
