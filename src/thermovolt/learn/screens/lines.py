"""The small network that skims lines of text, its loss, and strips of rendered lines to learn from."""

from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import IterableDataset

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.layers import with_margins
from thermovolt.colourbar.skimming import CHARACTERS, HEIGHT_PX, OTHER, STEP_PX, strip_of
from thermovolt.learn.chance import sample_generator
from thermovolt.learn.screens.network import convolution
from thermovolt.learn.training import Objective
from thermovolt.records.base import FloatArray
from thermovolt.simulate.screens.layouts import Materials, render_screen

Strip = tuple[FloatArray, NDArray[np.int64]]

_STRIP_PX = 176
_SCREENS_IN_POOL = 112
_VIEWS_PER_LINE = 6
_JITTER = (0.14, 0.07, 0.14, 0.07)
"""Of a line's left, top, right and bottom, in heights of its capitals."""
_CODES = {character: code for code, character in enumerate(CHARACTERS)}


class LineNetwork(nn.Module):
    """Strips, (strips, 3, 24, columns), to the log odds of each character, (strips, characters, columns / 4)."""

    def __init__(self, widths: tuple[int, int, int, int] = (16, 32, 48, 96)) -> None:
        super().__init__()
        self.shapes = nn.Sequential(
            convolution(3, widths[0], 4, 2),
            convolution(widths[0], widths[1], stride=2),
            convolution(widths[1], widths[1]),
            convolution(widths[1], widths[2], stride=(2, 1)),
            _along(widths[2], widths[3], HEIGHT_PX // 8),
        )
        self.context = nn.Sequential(_along(widths[3], widths[3], 1), _along(widths[3], widths[3], 1))
        self.head = nn.Conv2d(widths[3], len(CHARACTERS), 1)

    def forward(self, strip: Tensor) -> Tensor:
        features = self.shapes(strip)
        log_odds: Tensor = self.head(features + self.context(features))[:, :, 0]
        return log_odds


def _along(inputs: int, outputs: int, rows: int) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, (rows, 3), padding=(0, 1), bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class LineObjective(Objective):
    """For a CPU only: the loss depends on the lengths of the lines, so it cannot be recorded."""

    def __init__(self, network: LineNetwork) -> None:
        super().__init__()
        self.network = network

    def losses(self, batch: tuple[Tensor, Tensor]) -> dict[str, Tensor]:
        strips, codes = batch
        log_chances = self.network(strips).float().permute(2, 0, 1).log_softmax(2)
        steps = torch.full((len(strips),), len(log_chances))
        return {"characters": functional.ctc_loss(log_chances, codes, steps, (codes > 0).sum(1), zero_infinity=True)}


class Strips(IterableDataset[Strip]):
    """Lines cut loosely from rendered screens and set end to end, with the codes of their characters."""

    def __init__(self, materials: Materials, count: int) -> None:
        self.materials, self.count = materials, count

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Strip]:
        random, left = sample_generator(), self.count
        while left > 0:
            seeds = random.integers(2**62, size=min(_SCREENS_IN_POOL, left))
            lines = [line for seed in seeds for line in self._lines(int(seed), random)]
            strips = list(_packed([lines[index] for index in random.permutation(len(lines))]))
            yield from (strips[index] for index in random.permutation(len(strips))[:left])
            left -= len(strips)

    def _lines(self, seed: int, random: np.random.Generator) -> Iterator[tuple[FloatArray, str]]:
        screen = render_screen(self.materials, seed)
        for box, string in screen.lines * _VIEWS_PER_LINE:
            loose = np.add(with_margins(box), random.normal(0, _JITTER) * box.height)
            view = Box(*loose.round().astype(int).tolist()).within(screen.rgb.shape)
            if min(view.width, view.height) > 2 and (strip := strip_of(screen.rgb, view)).shape[2] <= _STRIP_PX:
                yield strip * (1 if random.random() < 0.8 else -1), string


def _packed(lines: list[tuple[FloatArray, str]]) -> Iterator[Strip]:
    """Each line goes into the first of the last few strips that has room for it."""
    groups: list[list[tuple[FloatArray, str]]] = []
    for line in lines:
        room = (group for group in groups[-12:] if sum(each[0].shape[2] for each in (*group, line)) <= _STRIP_PX)
        if group := next(room, None):
            group.append(line)
        else:
            groups.append([line])
    for group in groups:
        pixels = np.concatenate([strip for strip, _ in group], axis=2)
        string = "".join(string for _, string in group).upper().replace("℃", "°C")[: _STRIP_PX // STEP_PX]
        codes = np.zeros(_STRIP_PX // STEP_PX, np.int64)
        codes[: len(string)] = [_CODES.get(character, _CODES[OTHER]) for character in string]
        yield np.pad(pixels, ((0, 0), (0, 0), (0, _STRIP_PX - pixels.shape[2]))), codes
