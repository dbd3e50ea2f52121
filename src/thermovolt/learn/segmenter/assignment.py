"""Which locations of the detector learn which object.

A whole batch is assigned at once. Each image has m boxes, of which those that only pad the batch are all zeros.
Both methods return each location's object (batch, n) and its target quality, which is 0 for background.
"""

import torch
from torch import Tensor
from torchvision.ops import box_iou

from thermovolt.learn.segmenter.detector import Detections

_CENTRE_RADIUS_STRIDES = 1.5
_LEVEL_REACH_STRIDES = 8
_BEST_LOCATIONS = 8
_OFF_OBJECT_WEIGHT = 0.3


def _reach(locations: Tensor, boxes: Tensor) -> Tensor:
    """(batch, m, n, 4): distance from each location to each box's left, top, right and bottom."""
    return torch.cat([locations - boxes[..., None, :2], boxes[..., None, 2:] - locations], dim=-1)


def assign_by_centre(detections: Detections, boxes: Tensor) -> tuple[Tensor, Tensor]:
    """FCOS: locations near a box's centre, on the level of its size; the smaller box wins. Quality is centre-ness."""
    reach, strides = _reach(detections.locations, boxes), detections.strides
    farthest, limit = reach.amax(-1), strides * _LEVEL_REACH_STRIDES
    on_level = ((farthest > limit / 2) | (strides == strides.min())) & (
        (farthest <= limit) | (strides == strides.max())
    )
    near = (reach[..., :2] - reach[..., 2:]).abs().amax(-1) / 2 < strides * _CENTRE_RADIUS_STRIDES
    areas = (boxes[..., 2:] - boxes[..., :2]).prod(-1, keepdim=True)
    smallest, objects = torch.where(on_level & near & (reach.amin(-1) > 0), areas, torch.inf).min(1)
    own = reach.take_along_dim(objects[:, None, :, None], 1)[:, 0]
    centreness = (own[..., :2].minimum(own[..., 2:]) / own[..., :2].maximum(own[..., 2:])).prod(-1).sqrt()
    return objects, torch.where(smallest.isfinite(), centreness, 0)


def assign_by_alignment(detections: Detections, boxes: Tensor, owners: Tensor) -> tuple[Tensor, Tensor]:
    """The locations that already predict an object best, favouring those on it, so that slanting parts are learnt.

    `owners` (batch, n) is the object seen at each location.
    """
    numbers = torch.arange(boxes.shape[1], device=boxes.device)[:, None]
    overlap = torch.where(_reach(detections.locations, boxes).amin(-1) > 0, box_iou(boxes, detections.boxes), 0)
    confidence = detections.quality_logits[:, None].sigmoid().sqrt()
    fitness = overlap**4 * confidence * torch.where(owners[:, None] == numbers, 1, _OFF_OBJECT_WEIGHT)
    chosen = (fitness >= fitness.topk(_BEST_LOCATIONS, dim=2).values[..., -1:]) & (fitness > 0)
    objects = (overlap * chosen).argmax(1)
    chosen &= objects[:, None] == numbers
    fitness, overlap = fitness * chosen, overlap * chosen
    relative = (fitness / fitness.amax(2, keepdim=True).clamp(min=1e-12)).sqrt()
    return objects, (relative * overlap.amax(2, keepdim=True)).amax(1)
