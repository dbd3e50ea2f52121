"""Reading feature maps at the points of contours."""

import torch
from torch import Tensor
from torch.nn import functional


class FeatureMap:
    """A batch of maps laid out as one table of cells, so that any number of contours can sample any image.

    Gathering whole rows is several times quicker than `grid_sample` on a CPU, in PyTorch and in ONNX Runtime.
    """

    def __init__(self, maps: Tensor, stride: int) -> None:
        self.cells = maps.permute(0, 2, 3, 1).flatten(0, 2).float()
        self.stride, self.channels = stride, int(maps.shape[1])
        self.height, self.width = maps.shape[2], maps.shape[3]

    def sample(self, points: Tensor, images: Tensor) -> Tensor:
        """Bilinear features (k, n, channels) at points (k, n, 2), in pixels, of the images numbered (k,)."""
        x, y = (points / self.stride - 0.5).unbind(2)
        (left, right), (top, bottom) = _either_side(x, self.width), _either_side(y, self.height)
        rows = [((row + images[:, None] * self.height) * self.width, share) for row, share in (top, bottom)]
        cells = [row + column for row, _ in rows for column, _ in (left, right)]
        weights = [down * across for _, down in rows for _, across in (left, right)]
        if torch.jit.is_tracing():  # type: ignore[attr-defined,no-untyped-call]
            terms = [self.cells[cell] * weight[..., None] for cell, weight in zip(cells, weights, strict=True)]
            return (terms[0] + terms[1]) + (terms[2] + terms[3])
        # The same sum in one kernel, which ONNX lacks.
        index, shares = (torch.stack(parts, dim=-1).flatten(0, 1) for parts in (cells, weights))
        sums = functional.embedding_bag(index, self.cells, per_sample_weights=shares, mode="sum")
        return sums.reshape(-1, points.shape[1], self.channels)


def _either_side(position: Tensor, count: int) -> tuple[tuple[Tensor, Tensor], tuple[Tensor, Tensor]]:
    """The cell before each position and the one after, each with its share."""
    position = position.clamp(min=0)
    whole = position.floor()
    before, share = whole.long(), position - whole
    return (before.clamp(max=count - 1), 1 - share), ((before + 1).clamp(max=count - 1), share)
