"""The segmenter's losses."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import box_iou, generalized_box_iou_loss

from thermovolt.learn.segmenter.assignment import assign_by_alignment, assign_by_centre
from thermovolt.learn.segmenter.backbones import rate_shares
from thermovolt.learn.segmenter.contour import Contours
from thermovolt.learn.segmenter.contour_losses import overlaps, shape_losses
from thermovolt.learn.segmenter.detector import Detections, quality_focal_loss
from thermovolt.learn.segmenter.distillation import Distillation
from thermovolt.learn.segmenter.encoder import FINE_STRIDE
from thermovolt.learn.segmenter.network import SAME_BOX_OVERLAP, ContourNetwork
from thermovolt.learn.segmenter.targets import IGNORED, Batch, kinships
from thermovolt.learn.training import Objective

_MOST_OUTLINED_PER_IMAGE = 8
_RIVALS_PER_IMAGE = 2
_SAME_OBJECT_OVERLAP = 0.4
_UNSURE_KIND_WEIGHT = 0.4
_STRONGEST_DETECTIONS = 100


class _Proposals(NamedTuple):
    """The detections that get a contour: first those of the batch's outlines `objects`, then false ones."""

    images: Tensor
    locations: Tensor
    objects: Tensor


class SegmenterObjective(Objective):
    """Nothing here loops over images, and little waits for the device, so that a GPU is kept busy."""

    kinship: Tensor

    def __init__(self, network: ContourNetwork, teacher: ContourNetwork | None = None) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("kinship", kinships(network.classes), persistent=False)
        # Only for training: naming every cell, and marking edges, teaches the fine features far sooner.
        self.cells = nn.Conv2d(network.settings.fine_channels, len(network.classes) + 2, 1)
        self.distillation = Distillation(teacher, network) if teacher else None
        self._rate_shares = rate_shares(self)

    def rate_share(self, parameter_name: str) -> float:
        return self._rate_shares.get(parameter_name, 1.0)

    def losses(self, batch: Batch, progress: float) -> dict[str, Tensor]:
        detections, scene, features = self.network.detect(batch.thermal, batch.photo)
        cells = (detections.locations / FINE_STRIDE).long()
        last_row, last_column = batch.owners.shape[1] - 1, batch.owners.shape[2] - 1
        owners = batch.owners[:, cells[:, 1].clamp(max=last_row), cells[:, 0].clamp(max=last_column)]
        objects, quality = self._assign(detections, batch, owners)
        counted = (quality > 0) | (owners != IGNORED)
        proposals = _propose(detections, batch, objects, quality, counted)
        positive = quality.nonzero(as_tuple=True)
        weights, own = quality[positive], objects[positive]
        total = weights.sum().clamp(min=1)
        losses = {
            "quality": (quality_focal_loss(detections.quality_logits, quality) * counted).sum() / total,
            "box": 2 * (generalized_box_iou_loss(detections.boxes[positive], batch.boxes[own]) * weights).sum() / total,
            "class": 0.4 * (self._class_loss(detections.class_logits[positive], batch, own) * weights).sum() / total,
            "cells": self._cell_loss(features.fine, batch),
        }
        if self.distillation:
            losses |= self.distillation(batch.thermal, detections, features.backbone)
        if len(proposals.objects):
            contours = self.network.outline(detections, scene, proposals.images, proposals.locations)
            losses |= self._contour_losses(contours, batch, proposals.objects)
        return losses

    @torch.no_grad()
    def _assign(self, detections: Detections, batch: Batch, owners: Tensor) -> tuple[Tensor, Tensor]:
        boxes = batch.by_image(batch.boxes)
        if self.network.settings.assignment == "centre":
            own, quality = assign_by_centre(detections, boxes)
        else:
            own, quality = assign_by_alignment(detections, boxes, owners)
        return batch.members.gather(1, own), quality

    def _class_loss(self, logits: Tensor, batch: Batch, objects: Tensor) -> Tensor:
        """Cross-entropy of the kind, and of its family, which is all that a guessed kind is sure of."""
        kinds, log_probabilities = batch.kinds[objects], logits.log_softmax(-1)
        kind = functional.cross_entropy(logits, kinds, reduction="none", label_smoothing=0.03)
        family = -log_probabilities.masked_fill(~self.kinship[kinds], -torch.inf).logsumexp(-1)
        return torch.where(batch.sure[objects], 1, _UNSURE_KIND_WEIGHT) * kind + 0.5 * family

    def _cell_loss(self, fine: Tensor, batch: Batch) -> Tensor:
        logits = self.cells(fine).float().permute(0, 2, 3, 1).flatten(0, 2)
        kinds = batch.cell_kinds.flatten()
        naming = functional.cross_entropy(logits[:, 1:], kinds, ignore_index=IGNORED, reduction="sum")
        edges = functional.binary_cross_entropy_with_logits(
            logits[:, 0], batch.edges.flatten(), (kinds != IGNORED).float()
        )
        return naming / len(kinds) + 3 * edges

    def _contour_losses(self, contours: Contours, batch: Batch, objects: Tensor) -> dict[str, Tensor]:
        real = slice(len(objects))
        quality = torch.zeros_like(contours.quality_logits)
        # An outline counts as found from an overlap of a half, so that is where its quality must rise.
        quality[real] = ((overlaps(contours.stages[-1][real].detach(), batch.dense[objects]) - 0.3) / 0.6).clamp(0, 1)
        return shape_losses([stage[real] for stage in contours.stages], batch, objects) | {
            "contour class": 0.3 * self._class_loss(contours.class_logits[real], batch, objects).mean(),
            "contour quality": functional.binary_cross_entropy_with_logits(contours.quality_logits, quality),
        }


@torch.no_grad()
def _propose(detections: Detections, batch: Batch, objects: Tensor, quality: Tensor, counted: Tensor) -> _Proposals:
    """One good location for each of some objects, and the strongest detections that match none."""
    sizes = batch.by_image(batch.sizes)
    # Large parts are few and their outlines hard, so they are the likelier to be picked.
    chosen = batch.members.gather(1, (sizes / (torch.rand_like(sizes) + 1e-6)).argsort(descending=True))
    chosen = chosen[:, :_MOST_OUTLINED_PER_IMAGE]
    best, locations = (
        (objects[:, None] == chosen[..., None]) * (quality * (0.5 + torch.rand_like(quality)))[:, None]
    ).max(2)
    real = best.nonzero(as_tuple=True)

    scores = detections.quality_logits.sigmoid() * counted
    scores, strongest = scores.topk(min(_STRONGEST_DETECTIONS, scores.shape[1]))
    boxes = detections.boxes.take_along_dim(strongest[..., None], 1)
    is_rival = (scores > 0) & (box_iou(boxes, boxes).triu(1).amax(1) <= SAME_BOX_OVERLAP)
    is_rival &= box_iou(boxes, batch.by_image(batch.boxes)).amax(2) < _SAME_OBJECT_OVERLAP
    rivals = (is_rival & (is_rival.cumsum(1) <= _RIVALS_PER_IMAGE)).nonzero(as_tuple=True)
    return _Proposals(torch.cat([real[0], rivals[0]]), torch.cat([locations[real], strongest[rivals]]), chosen[real])
