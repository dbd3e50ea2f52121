"""The map of insulation: which cells of a column are sheds in plain view, and which way its axis runs there."""

from collections.abc import Sequence

import cv2
import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from thermovolt.equipment.insulation import CELL_PX
from thermovolt.learn.labels import Outline
from thermovolt.records.base import FloatArray

_WIDTH = 16


def insulation_head(channels: int) -> nn.Sequential:
    """From fine features to the logit of insulation, and the cosine and sine of twice the axis's angle."""
    layers: list[nn.Module] = []
    for inputs, dilation in ((channels, 1), (_WIDTH, 3)):
        convolution = nn.Conv2d(inputs, _WIDTH, 3, padding=dilation, dilation=dilation, bias=False)
        layers += [convolution, nn.BatchNorm2d(_WIDTH), nn.ReLU(True)]
    return nn.Sequential(*layers, nn.Conv2d(_WIDTH, 3, 1))


def insulation_targets(outlines: Sequence[Outline], owners: np.ndarray) -> FloatArray:
    """(4, rows, columns): the head's three maps, and 1 where they are known. `owners` is each cell's outline, or < 0.

    A column also speaks for the free cells beside it, which a thin one is read from.
    """
    targets = np.zeros((4, *owners.shape), np.float32)
    for number, outline in enumerate(outlines):
        if outline.insulation is None:
            continue
        own = owners == number
        beside = cv2.dilate(own.view(np.uint8), np.ones((3, 3))).view(np.bool_) & (owners < 0)
        rows, columns = np.nonzero(own | beside)
        centres = (columns + 1j * rows) * CELL_PX + (1 + 1j) * (CELL_PX - 1) / 2
        share, doubled = np.zeros(len(rows)), 0j
        for start, end in outline.insulation @ np.array([1, 1j]):
            length_px = abs(end - start) + 1e-6
            along_px = ((centres - start) * np.conj(end - start)).real / length_px
            share = np.maximum(share, np.minimum(along_px, length_px - along_px) / CELL_PX + 0.5)
            doubled += (end - start) ** 2
        doubled /= abs(doubled) or 1
        targets[0, rows, columns] = np.minimum(share, 1)
        targets[1:, rows, columns] = np.array([[doubled.real], [doubled.imag], [1]])
    return targets


def insulation_loss(maps: Tensor, targets: Tensor) -> Tensor:
    share, known = targets[:, 0], targets[:, 3]
    naming = functional.binary_cross_entropy_with_logits(maps[:, 0].float(), share, reduction="none")
    turning = (maps[:, 1:].float() - targets[:, 1:3]).square().sum(1)
    # By the root of an image's cells, so that one close-up does not outweigh the rest of the batch.
    weights = known / known.sum((1, 2), keepdim=True).clamp(min=1).sqrt()
    return ((naming + 0.25 * share * turning) * weights).sum() / weights.sum().clamp(min=1)
