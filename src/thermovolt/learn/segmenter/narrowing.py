"""Making a trained segmenter quicker by taking the least useful hidden units out of its backbone.

Units go one at a time, and those that stay are refitted by least squares to do their work (Hassibi and Stork's
optimal brain surgeon, 1993). Each block is fitted to what the whole network gave there, so errors do not pile up.
"""

import copy
from collections.abc import Sequence

import torch
from timm.models.convnext import ConvNeXtBlock, ConvNeXtStage
from torch import Tensor, nn
from torch.nn import functional

from thermovolt.learn.segmenter.backbones import set_hidden_units
from thermovolt.learn.segmenter.network import ContourNetwork
from thermovolt.records.base import FloatArray
from thermovolt.records.errors import InputError

_UNIT_MULTIPLE = 16
"""What the 8-bit kernels work on at once."""
_RIDGE_SHARE = 1e-3


@torch.no_grad()
def narrowed(network: ContourNetwork, images: Sequence[FloatArray], lost_share: float) -> ContourNetwork:
    """A copy in which each block loses at most `lost_share` of its output's variance on images (H, W, 3)."""
    if "convnext" not in network.settings.backbone or network.encoder.photo:
        raise InputError("only a segmenter with a ConvNeXt backbone and no fusion can be narrowed")
    narrow = copy.deepcopy(network).eval().to(memory_format=torch.channels_last)
    given = [torch.from_numpy(image)[None].permute(0, 3, 1, 2) for image in images]
    wanted, widths = given, []
    for layer in _layers(narrow.encoder.thermal.backbone):
        wanted = [layer(batch) for batch in wanted]
        if isinstance(layer, ConvNeXtBlock):
            widths.append(_narrow_block(layer, given, wanted, lost_share))
        given = [layer(batch) for batch in given]
    narrow.settings = network.settings.model_copy(update={"hidden_units": tuple(widths)})
    return narrow


def _layers(backbone: nn.Module) -> list[nn.Module]:
    return [
        layer
        for child in backbone.children()
        for layer in ((child.downsample, *child.blocks) if isinstance(child, ConvNeXtStage) else (child,))
    ]


def _narrow_block(block: ConvNeXtBlock, given: Sequence[Tensor], wanted: Sequence[Tensor], lost_share: float) -> int:
    """Change the block in place. Returns how many units it keeps."""
    units = len(block.mlp.fc1.weight)
    means, covariance = _moments(block, given, wanted)
    hidden, cross = covariance[:units, :units], covariance[:units, units:]
    hidden = hidden + _RIDGE_SHARE * hidden.diagonal().mean() * torch.eye(units)
    spread = torch.stack([batch.var(dim=(0, 2, 3)) for batch in wanted]).mean(0).sqrt()
    kept = _kept_units(hidden, cross / spread, lost_share * len(spread))
    weights = torch.linalg.solve(hidden[kept][:, kept], cross[kept])

    first = block.mlp.fc1.state_dict()
    set_hidden_units(block, len(kept))
    block.mlp.fc1.load_state_dict({name: value[kept] for name, value in first.items()})
    bias = means[units:] - means[kept] @ weights
    block.mlp.fc2.load_state_dict({"weight": weights.t().reshape_as(block.mlp.fc2.weight), "bias": bias})
    if block.gamma is not None:
        block.gamma.fill_(1)
    return len(kept)


def _moments(block: ConvNeXtBlock, given: Sequence[Tensor], wanted: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """The means and covariance, over all cells, of the hidden units followed by what the block should add."""
    norm, first = block.norm, block.mlp.fc1
    sums, products, count = torch.zeros(()).double(), torch.zeros(()).double(), 0
    for start, end in zip(given, wanted, strict=True):
        cells = functional.layer_norm(
            _cells(block.conv_dw(start)), norm.normalized_shape, norm.weight, norm.bias, norm.eps
        )
        active = block.mlp.act(functional.linear(cells, first.weight.flatten(1), first.bias))
        both = torch.cat([active, _cells(end - start)], dim=1)
        sums, products, count = sums + both.sum(0).double(), products + (both.t() @ both).double(), count + len(both)
    return sums / count, products / count - torch.outer(sums, sums) / count**2


def _cells(maps: Tensor) -> Tensor:
    return maps.permute(0, 2, 3, 1).flatten(0, 2)


def _kept_units(hidden: Tensor, cross: Tensor, allowed_loss: float) -> Tensor:
    inverse = torch.linalg.inv(hidden)
    weights = inverse @ cross
    gone, lost = torch.zeros(len(hidden), dtype=torch.bool), 0.0
    kept = ~gone
    for left in range(len(hidden) - 1, _UNIT_MULTIPLE - 1, -1):
        loss, unit = (weights.square().sum(1) / inverse.diagonal()).masked_fill(gone, torch.inf).min(0)
        if (lost := lost + float(loss)) > allowed_loss:
            break
        shares = inverse[:, unit] / inverse[unit, unit]
        weights.addr_(shares, weights[unit].clone(), alpha=-1)
        inverse.addr_(shares, inverse[unit].clone(), alpha=-1)
        gone[unit] = True
        if left % _UNIT_MULTIPLE == 0:
            kept = ~gone
    return kept.nonzero()[:, 0]
