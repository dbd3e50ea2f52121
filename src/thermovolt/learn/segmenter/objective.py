"""The segmenter's losses."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import box_iou

from thermovolt.equipment.kinds import kinships
from thermovolt.learn.segmenter.assignment import assign_by_alignment, assign_by_centre
from thermovolt.learn.segmenter.backbones import rate_shares
from thermovolt.learn.segmenter.contour import Contours
from thermovolt.learn.segmenter.contour_losses import overlaps, shape_losses
from thermovolt.learn.segmenter.detector import Detections, box_loss, quality_focal_loss
from thermovolt.learn.segmenter.distillation import Distillation
from thermovolt.learn.segmenter.encoder import FINE_STRIDE
from thermovolt.learn.segmenter.insulation import insulation_loss
from thermovolt.learn.segmenter.network import SAME_BOX_OVERLAP, ContourNetwork
from thermovolt.learn.segmenter.targets import IGNORED, Batch
from thermovolt.learn.training import Objective

_OUTLINED_PER_IMAGE = 6
_RIVALS_PER_IMAGE = 2
_SAME_OBJECT_OVERLAP = 0.4
_UNSURE_KIND_WEIGHT = 0.4
_STRONGEST_DETECTIONS = 100
_NEWCOMERS = ("cells.", "network.insulation.", "network.encoder.fusions.", "network.encoder.photo.laterals.")
"""Small parts that often start fresh on a trained network, and must catch up with it."""
_NEWCOMER_RATE_SHARE = 4.0


class _Proposals(NamedTuple):
    """The detections that get a contour: first those of the outlines at `places`, then false ones."""

    images: Tensor
    locations: Tensor
    used: Tensor
    """False for those that only make up the number."""
    places: Tensor


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)


class SegmenterObjective(Objective):
    kinship: Tensor

    def __init__(self, network: ContourNetwork, teacher: ContourNetwork | None = None) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("kinship", torch.from_numpy(kinships(network.classes)), persistent=False)
        # Only for training: naming every cell, and marking edges, teaches the fine features far sooner.
        self.cells = nn.Conv2d(network.settings.fine_channels, len(network.classes) + 2, 1)
        self.distillation = Distillation(teacher, network) if teacher else None
        self._rate_shares = rate_shares(self)

    def rate_share(self, parameter_name: str) -> float:
        if parameter_name.startswith(_NEWCOMERS):
            return _NEWCOMER_RATE_SHARE
        return self._rate_shares.get(parameter_name, 1.0)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        detections, scene, features = self.network.detect(batch.thermal, batch.photo)
        cells = (detections.locations / FINE_STRIDE).long()
        last_row, last_column = batch.owners.shape[1] - 1, batch.owners.shape[2] - 1
        owners = batch.owners[:, cells[:, 1].clamp(max=last_row), cells[:, 0].clamp(max=last_column)]
        with torch.no_grad():
            if self.network.settings.assignment == "centre":
                places, quality = assign_by_centre(detections, batch.boxes)
            else:
                places, quality = assign_by_alignment(detections, batch.boxes, owners)
        counted = (quality > 0) | (owners != IGNORED)
        own = torch.arange(len(places), device=places.device)[:, None], places
        proposals = _propose(detections, batch, places, quality, counted)
        contours = self.network.outline(detections, scene, proposals.images, proposals.locations)
        losses = {
            "quality": (quality_focal_loss(detections.quality_logits, quality) * counted).sum()
            / quality.sum().clamp(min=1),
            "box": 2 * _mean(box_loss(detections.boxes, batch.boxes[own]), quality),
            "class": 0.4 * _mean(self._class_loss(detections.class_logits, batch, own), quality),
            "cells": self._cell_loss(features.fine, batch),
        } | self._contour_losses(contours, batch, proposals)
        if self.network.insulation:
            losses["insulation"] = 0.6 * insulation_loss(self.network.insulation(features.fine), batch.insulation)
        return losses | self.distillation(batch.thermal, detections, features.backbone) if self.distillation else losses

    def _class_loss(self, logits: Tensor, batch: Batch, objects: tuple[Tensor, Tensor]) -> Tensor:
        """Cross-entropy of the kind, and of its family, which is all that a guessed kind is sure of."""
        kinds, log_probabilities = batch.kinds[objects], logits.log_softmax(-1)
        kind = functional.cross_entropy(logits.movedim(-1, 1), kinds, reduction="none", label_smoothing=0.03)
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

    def _contour_losses(self, contours: Contours, batch: Batch, proposals: _Proposals) -> dict[str, Tensor]:
        real = slice(len(proposals.places))
        objects, stages = (proposals.images[real], proposals.places), [stage[real] for stage in contours.stages]
        losses = shape_losses(stages, batch, objects)
        losses["contour class"] = 0.3 * self._class_loss(contours.class_logits[real], batch, objects)
        quality = torch.zeros_like(contours.quality_logits)
        # An outline counts as found from an overlap of a half, so that is where its quality must rise.
        quality[real] = ((overlaps(stages[-1].detach(), batch.dense[objects]) - 0.3) / 0.6).clamp(0, 1)
        misjudged = functional.binary_cross_entropy_with_logits(contours.quality_logits, quality, reduction="none")
        return {name: _mean(loss, proposals.used[real]) for name, loss in losses.items()} | {
            "contour quality": _mean(misjudged, proposals.used)
        }


def _best(scores: Tensor, per_image: int) -> tuple[Tensor, Tensor, Tensor]:
    """The rows and columns of the highest of `scores` (batch, n), and which of those are above 0."""
    values, order = scores.flatten().topk(min(per_image, scores.shape[1]) * len(scores))
    return order // scores.shape[1], order % scores.shape[1], values > 0


@torch.no_grad()
def _propose(detections: Detections, batch: Batch, places: Tensor, quality: Tensor, counted: Tensor) -> _Proposals:
    """One good location for each of some objects, and the strongest detections that match none."""
    is_own = places[:, None] == torch.arange(batch.sizes.shape[1], device=places.device)[:, None]
    fitness, locations = (is_own * (quality * (0.5 + torch.rand_like(quality)))[:, None]).max(2)
    # Large parts are few and their outlines hard, so they are the likelier to be picked.
    priority = (fitness > 0) * batch.sizes / (torch.rand_like(batch.sizes) + 1e-6)
    images, chosen, used = _best(priority, _OUTLINED_PER_IMAGE)

    scores = detections.quality_logits.sigmoid() * counted
    scores, strongest = scores.topk(min(_STRONGEST_DETECTIONS, scores.shape[1]))
    boxes = detections.boxes.take_along_dim(strongest[..., None], 1)
    is_rival = box_iou(boxes, boxes).triu(1).amax(1) <= SAME_BOX_OVERLAP
    is_rival &= box_iou(boxes, batch.boxes).amax(2) < _SAME_OBJECT_OVERLAP
    rival_images, ranks, rival_used = _best(scores * is_rival, _RIVALS_PER_IMAGE)
    return _Proposals(
        torch.cat([images, rival_images]),
        torch.cat([locations[images, chosen], strongest[rival_images, ranks]]),
        torch.cat([used, rival_used]),
        chosen,
    )
