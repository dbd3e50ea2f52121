"""Reading feature maps at the points of contours."""

import torch
from torch import Tensor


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
        position = (points / self.stride - 0.5).clamp(min=0)
        corner = position.floor()
        across, down = (position - corner).unsqueeze(-1).unbind(2)
        left, top = corner.long().unbind(2)
        columns = [column.clamp(max=self.width - 1) for column in (left, left + 1)]
        rows = [(row.clamp(max=self.height - 1) + images[:, None] * self.height) * self.width for row in (top, top + 1)]
        cells = [row + column for row in rows for column in columns]
        up, back = 1 - down, 1 - across
        weights = [up * back, up * across, down * back, down * across]
        if torch.jit.is_tracing():  # type: ignore[attr-defined,no-untyped-call]
            terms = [self.cells[cell] * weight for cell, weight in zip(cells, weights, strict=True)]
            return (terms[0] + terms[1]) + (terms[2] + terms[3])
        # The same sum in one kernel, which ONNX lacks.
        index, shares = torch.stack(cells, dim=-1).flatten(0, 1), torch.cat(weights, dim=-1).flatten(0, 1)
        sums = torch.nn.functional.embedding_bag(index, self.cells, per_sample_weights=shares, mode="sum")
        return sums.reshape(-1, points.shape[1], self.channels)
