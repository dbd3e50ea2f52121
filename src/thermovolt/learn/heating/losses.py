"""SSIM for the reconstruction; focal loss and cross-entropy for the fault map."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from thermovolt.learn.heating.network import HeatingNetwork
from thermovolt.learn.heating.samples import Samples
from thermovolt.learn.training import Objective

_SSIM_SIGMA = 1.5
_SSIM_CONSTANTS = (0.01**2, 0.03**2)
_ENCODED_SPAN = 6.0
"""Encoded patches lie within half of this either side of 0; SSIM expects values from 0 to 1."""
_FOCAL_GAMMA = 2
_VERDICT_WEIGHT = 0.2
_FALSE_ALARM_COST = 2.0
_BACKGROUND_WEIGHT = 0.2
"""Cells beside the column are taught too, so that the map holds up to the very edge of the outline."""


def _gaussian_windows(size: int, device: torch.device) -> Tensor:
    positions = torch.arange(size, device=device)
    return (-((positions[:, None] - positions) ** 2) / (2 * _SSIM_SIGMA**2)).softmax(dim=1)


def structural_similarity(first: Tensor, second: Tensor) -> Tensor:
    """The SSIM around each cell of two batches of (rows, columns) images with values from 0 to 1."""
    down, across = (_gaussian_windows(size, first.device) for size in first.shape[-2:])
    products = torch.stack([first, second, first * first + second * second, first * second])
    mean_first, mean_second, squares, cross = down @ products @ across.T
    mean_squares, mean_cross = mean_first**2 + mean_second**2, mean_first * mean_second
    for_level, for_contrast = _SSIM_CONSTANTS
    level = (2 * mean_cross + for_level) / (mean_squares + for_level)
    similarity: Tensor = level * (2 * (cross - mean_cross) + for_contrast) / (squares - mean_squares + for_contrast)
    return similarity


class HeatingObjective(Objective):
    def __init__(self, network: HeatingNetwork, samples: Samples) -> None:
        super().__init__()
        self.network, self.samples = network, samples

    def advance(self, progress: float) -> None:
        self.samples.progress = max(self.samples.progress, progress)

    def losses(self, batch: Sequence[Tensor]) -> dict[str, Tensor]:
        patches, healthy, fault = batch
        redrawn, logits = (out.float() for out in self.network(patches.contiguous(memory_format=torch.channels_last)))
        mask = patches[:, 1]
        weights = mask.clamp(min=_BACKGROUND_WEIGHT) / mask.sum()
        # Variances are small differences of large numbers, which half precision would lose.
        with torch.autocast(patches.device.type, enabled=False):
            similarity = structural_similarity(redrawn / _ENCODED_SPAN + 0.5, healthy / _ENCODED_SPAN + 0.5)
        cross_entropy = functional.binary_cross_entropy_with_logits(logits, fault, reduction="none")
        return {
            "ssim": ((1 - similarity) * mask).sum() / mask.sum(),
            # SSIM barely notices a shift in level, and the level is what the rise is measured from.
            "level": (redrawn - healthy).abs().sum() / mask.sum(),
            "focal": ((logits.sigmoid() - fault) ** _FOCAL_GAMMA * cross_entropy * weights).sum(),
            "cross_entropy": (cross_entropy * weights).sum(),
            "verdict": _VERDICT_WEIGHT * _verdict_loss(logits, mask, fault),
        }


def _verdict_loss(logits: Tensor, mask: Tensor, fault: Tensor) -> Tensor:
    """Cross-entropy of each patch's strongest evidence, which decides a finding however small the fault is."""
    is_faulty = (fault * mask).amax(dim=(1, 2))
    counted = mask * torch.where(is_faulty[:, None, None] > 0, fault, 1)
    evidence = functional.avg_pool2d(logits, 3, stride=1, padding=1, count_include_pad=False)
    strongest = evidence.masked_fill(counted == 0, -torch.inf).amax(dim=(1, 2))
    weights = torch.where(is_faulty > 0, 1, _FALSE_ALARM_COST)
    return functional.binary_cross_entropy_with_logits(strongest, is_faulty, weights)
