"""How far contours lie from the true outlines."""

import torch
from torch import Tensor
from torch.nn import functional

from thermovolt.learn.segmenter.targets import Batch

_SMOOTH_WITHIN = 0.02
_OVERLAP_CELLS = 24


def _distance(predicted: Tensor, true: Tensor, sizes: Tensor) -> Tensor:
    """(k,) smooth L1 between paired points (k, n, 2), over each object's size so that small parts count as much."""
    error = (predicted - true) / sizes[:, None, None]
    return functional.smooth_l1_loss(error, torch.zeros_like(error), reduction="none", beta=_SMOOTH_WITHIN).mean((1, 2))


def _nearest(points: Tensor, among: Tensor) -> Tensor:
    """For points (k, n, 2), the index of the nearest of `among` (k, m, 2), ready for `gather`."""
    across, down = (points[:, :, None, axis] - among[:, None, :, axis] for axis in (0, 1))
    return (across.square() + down.square()).min(-1).indices[..., None].expand(-1, -1, 2)


def dynamic_matching_loss(entering: Tensor, leaving: Tensor, dense: Tensor, corners: Tensor, sizes: Tensor) -> Tensor:
    """Vertices against the nearest true points, and true corners against the nearest vertices.

    Pairs are chosen on the contour entering a round and scored on the one leaving it.
    """
    to_outline = _distance(leaving, dense.gather(1, _nearest(entering, dense)), sizes)
    to_corners = _distance(leaving.gather(1, _nearest(corners, entering)), corners, sizes)
    return (to_outline + to_corners) / 2


def evenly_paired(entering: Tensor, dense: Tensor) -> Tensor:
    """Evenly spaced true points, starting wherever they lie closest to the contour."""
    length, step = dense.shape[1], dense.shape[1] // entering.shape[1]
    choices = torch.cat([dense, dense], dim=1).unfold(1, length, 1)[:, :length, :, ::step].mT
    agreement = (choices * (entering - entering.mean(1, keepdim=True))[:, None]).sum((2, 3))
    return choices.take_along_dim(agreement.argmax(1)[:, None, None, None], 1)[:, 0]


def _inside(polygons: Tensor) -> Tensor:
    """(k, cells, cells): which cells of the unit square lie in polygons (k, n, 2), by counting crossed edges."""
    centres = (torch.arange(_OVERLAP_CELLS, device=polygons.device)[:, None] + 0.5) / _OVERLAP_CELLS
    (x, y), (next_x, next_y) = (points[:, None].unbind(-1) for points in (polygons, polygons.roll(-1, 1)))
    crossings = torch.where((y > centres) != (next_y > centres), x + (centres - y) * (next_x - x) / (next_y - y), 1)
    return torch.searchsorted(crossings.sort().values, centres.T.repeat(*crossings.shape[:2], 1)) % 2 == 1


def overlaps(first: Tensor, second: Tensor) -> Tensor:
    """Intersection over union of pairs of polygons (k, n, 2), without leaving the device."""
    low, high = torch.cat([first, second], dim=1).aminmax(dim=1, keepdim=True)
    one, other = (_inside((polygons - low) / (high - low)) for polygons in (first, second))
    return (one & other).sum((1, 2)) / (one | other).sum((1, 2)).clamp(min=1)


def shape_losses(stages: list[Tensor], batch: Batch, objects: tuple[Tensor, Tensor]) -> dict[str, Tensor]:
    """The losses (k,) of each stage's contours (k, points, 2). `objects` are their true outlines' images and places."""
    dense, sizes = batch.dense[objects], batch.sizes[objects].clamp(min=1)
    start = _distance(stages[0], batch.aligned[objects], sizes)
    start = start + _distance(stages[1], evenly_paired(stages[0].detach(), dense), sizes)
    deformation = torch.zeros_like(start)
    for index, leaving in enumerate(stages[2:]):
        # Even pairing keeps the points spread out; matching, which takes over round by round, hugs the edge.
        entering, matched_share = stages[index + 1].detach(), (index + 1) / len(stages[2:])
        matched = dynamic_matching_loss(entering, leaving, dense, batch.corners[objects], sizes)
        paired = _distance(leaving, evenly_paired(entering, dense), sizes)
        deformation = deformation + 2 * matched_share * matched + (1.1 - matched_share) * paired
    return {"start": 2 * start, "deformation": 3 * deformation}
