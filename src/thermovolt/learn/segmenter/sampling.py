"""Reading feature maps at the points of contours."""

import torch
from torch import Tensor
from torch.nn import functional


class FeatureMap:
    """A batch of maps laid out as one table of cells, so that any number of contours can sample any image.

    Gathering whole rows is several times quicker to train than `grid_sample`, which an exported network uses.
    """

    def __init__(self, maps: Tensor, stride: int) -> None:
        self.maps = maps
        self.cells = maps.permute(0, 2, 3, 1).flatten(0, 2).float()
        self.stride, self.channels = stride, int(maps.shape[1])
        self.height, self.width = maps.shape[2], maps.shape[3]

    def sample(self, points: Tensor, images: Tensor) -> Tensor:
        """Bilinear features (k, n, channels) at points (k, n, 2), in pixels, of the images numbered (k,)."""
        if torch.jit.is_tracing():  # type: ignore[attr-defined,no-untyped-call]
            return self._sample_one_image(points)
        position = (points / self.stride - 0.5).clamp(min=0)
        corner = position.floor()
        across, down = (position - corner).unsqueeze(-1).unbind(2)
        left, top = corner.long().unbind(2)
        columns = [column.clamp(max=self.width - 1) for column in (left, left + 1)]
        rows = [(row.clamp(max=self.height - 1) + images[:, None] * self.height) * self.width for row in (top, top + 1)]
        cells = [row + column for row in rows for column in columns]
        up, back = 1 - down, 1 - across
        weights = [up * back, up * across, down * back, down * across]
        index, shares = torch.stack(cells, dim=-1).flatten(0, 1), torch.cat(weights, dim=-1).flatten(0, 1)
        sums = functional.embedding_bag(index, self.cells, per_sample_weights=shares, mode="sum")
        return sums.reshape(-1, points.shape[1], self.channels)

    def _sample_one_image(self, points: Tensor) -> Tensor:
        """ONNX Runtime is ten times slower with border padding, so the points are clamped instead."""
        size = torch.stack([torch.as_tensor(self.width), torch.as_tensor(self.height)]).float()
        # As long as a contour's coordinates, because broadcasting pair by pair is slow.
        half_cell = (1 / size).repeat(int(points.shape[1]))
        grid = points.flatten(1) * (half_cell * (2 / self.stride)) - 1
        grid = torch.minimum(torch.maximum(grid, half_cell - 1), 1 - half_cell).reshape(1, -1, int(points.shape[1]), 2)
        return functional.grid_sample(self.maps, grid, align_corners=False).squeeze(0).permute(1, 2, 0)
