"""The segmenter's losses."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import box_iou, generalized_box_iou_loss, nms

from thermovolt.equipment.overlap import outline_overlap
from thermovolt.learn.segmenter.assignment import assign_by_alignment, assign_by_centre
from thermovolt.learn.segmenter.contour import Contours
from thermovolt.learn.segmenter.detector import Detections
from thermovolt.learn.segmenter.encoder import FINE_STRIDE
from thermovolt.learn.segmenter.network import SAME_BOX_OVERLAP, ContourNetwork
from thermovolt.learn.segmenter.targets import IGNORED, Batch, kinships
from thermovolt.learn.training import Objective

_BACKBONE_RATE_SHARE = 0.3
_MOST_OUTLINED_PER_IMAGE = 8
_RIVALS_PER_IMAGE = 2
_SAME_OBJECT_OVERLAP = 0.4
_UNSURE_KIND_WEIGHT = 0.4
_SMOOTH_WITHIN = 0.02


class _Proposals(NamedTuple):
    """The detections that get a contour. `objects` index the batch's outlines, with -1 for a false detection."""

    images: Tensor
    locations: Tensor
    objects: Tensor


def quality_focal_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Focal loss (γ = 2) for targets anywhere from 0 to 1, unreduced."""
    entropy = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return entropy * (logits.sigmoid() - targets).square()


def _distance(predicted: Tensor, true: Tensor, sizes: Tensor) -> Tensor:
    """Smooth L1 between paired points (k, n, 2), over each object's size so that small parts count as much."""
    error = (predicted - true) / sizes[:, None, None]
    return functional.smooth_l1_loss(error, torch.zeros_like(error), beta=_SMOOTH_WITHIN)


def _nearest(points: Tensor, among: Tensor) -> Tensor:
    """For points (k, n, 2), the index of the nearest of `among` (k, m, 2), ready for `gather`."""
    with torch.autocast(points.device.type, enabled=False):
        cost = torch.baddbmm(among.square().sum(-1)[:, None], points, among.transpose(1, 2), alpha=-2)
    return cost.min(-1).indices[..., None].expand(-1, -1, 2)


def dynamic_matching_loss(entering: Tensor, leaving: Tensor, dense: Tensor, corners: Tensor, sizes: Tensor) -> Tensor:
    """Vertices against the nearest true points, and true corners against the nearest vertices.

    Pairs are chosen on the contour entering a round and scored on the one leaving it.
    """
    to_outline = _distance(leaving, dense.gather(1, _nearest(entering, dense)), sizes)
    to_corners = _distance(leaving.gather(1, _nearest(corners, entering)), corners, sizes)
    return (to_outline + to_corners) / 2


def _evenly_paired(entering: Tensor, dense: Tensor) -> Tensor:
    """Evenly spaced true points, starting wherever they lie closest to the contour."""
    count, length = entering.shape[1], dense.shape[1]
    spread = torch.zeros_like(dense)
    spread[:, :: length // count] = entering - entering.mean(1, keepdim=True)
    agreement = torch.fft.irfft(torch.fft.rfft(dense, dim=1) * torch.fft.rfft(spread, dim=1).conj(), dim=1).sum(-1)
    index = (agreement.argmax(1, keepdim=True) + torch.arange(0, length, length // count, device=dense.device)) % length
    return dense.gather(1, index[..., None].expand(-1, -1, 2))


class SegmenterObjective(Objective):
    kinship: Tensor

    def __init__(self, network: ContourNetwork) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("kinship", kinships(network.classes), persistent=False)
        # Only for training: naming every cell, and marking edges, teaches the fine features far sooner.
        self.cells = nn.Conv2d(network.settings.fine_channels, len(network.classes) + 2, 1)
        for name, module in network.named_modules():
            # Large depthwise kernels are generic filters, and their gradients take a third of a step on a CPU.
            if ".backbone." in name and isinstance(module, nn.Conv2d) and module.weight.shape[1:] == (1, 7, 7):
                module.requires_grad_(False)

    def rate_share(self, parameter_name: str) -> float:
        return _BACKBONE_RATE_SHARE if ".backbone." in parameter_name else 1.0

    def losses(self, batch: Batch, progress: float) -> dict[str, Tensor]:
        detections, scene, fine = self.network.detect(batch.thermal, batch.photo)
        cells = (detections.locations / FINE_STRIDE).long()
        last_row, last_column = batch.owners.shape[1] - 1, batch.owners.shape[2] - 1
        owners = batch.owners[:, cells[:, 1].clamp(max=last_row), cells[:, 0].clamp(max=last_column)]
        objects, quality = self._assign(detections, batch, owners)
        positive, counted = quality > 0, (quality > 0) | (owners != IGNORED)
        weights, own = quality[positive], objects[positive]
        total = weights.sum().clamp(min=1)
        losses = {
            "quality": (quality_focal_loss(detections.quality_logits, quality) * counted).sum() / total,
            "box": 2 * (generalized_box_iou_loss(detections.boxes[positive], batch.boxes[own]) * weights).sum() / total,
            "class": 0.4 * (self._class_loss(detections.class_logits[positive], batch, own) * weights).sum() / total,
            "cells": self._cell_loss(fine, batch),
        }
        proposals = _propose(detections, batch, objects, quality, counted)
        if (proposals.objects >= 0).any():
            contours = self.network.outline(detections, scene, proposals.images, proposals.locations)
            losses |= self._contour_losses(contours, batch, proposals.objects)
        return losses

    @torch.no_grad()
    def _assign(self, detections: Detections, batch: Batch, owners: Tensor) -> tuple[Tensor, Tensor]:
        objects, quality = torch.zeros_like(owners), torch.zeros_like(detections.quality_logits)
        for image in set(batch.images.tolist()):
            members = (batch.images == image).nonzero()[:, 0]
            if self.network.settings.assignment == "centre":
                own, quality[image] = assign_by_centre(detections, batch.boxes[members])
            else:
                own, quality[image] = assign_by_alignment(detections, image, batch.boxes[members], owners[image])
            objects[image] = members[own]
        return objects, quality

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
        real = objects >= 0
        own = objects[real]
        stages, dense, sizes = [stage[real] for stage in contours.stages], batch.dense[own], batch.sizes[own]
        overlaps = torch.zeros_like(contours.quality_logits)
        pairs = zip(stages[-1].detach().cpu().numpy(), dense.cpu().numpy(), strict=True)
        overlaps[real] = overlaps.new_tensor([outline_overlap(found, true) for found, true in pairs])
        start = _distance(stages[0], batch.aligned[own], sizes)
        start = start + _distance(stages[1], _evenly_paired(stages[0].detach(), dense), sizes)
        deformation = start.new_zeros(())
        for index, leaving in enumerate(stages[2:]):
            # Even pairing keeps the points spread out; matching, which takes over round by round, hugs the edge.
            entering, matched_share = stages[index + 1].detach(), (index + 1) / len(stages[2:])
            matched = dynamic_matching_loss(entering, leaving, dense, batch.corners[own], sizes)
            paired = _distance(leaving, _evenly_paired(entering, dense), sizes)
            deformation = deformation + 2 * matched_share * matched + (1.1 - matched_share) * paired
        # An outline counts as found from an overlap of a half, so that is where its quality must rise.
        quality = ((overlaps - 0.3) / 0.6).clamp(0, 1)
        return {
            "start": 2 * start,
            "deformation": 3 * deformation,
            "contour class": 0.3 * self._class_loss(contours.class_logits[real], batch, own).mean(),
            "contour quality": functional.binary_cross_entropy_with_logits(contours.quality_logits, quality),
        }


@torch.no_grad()
def _propose(detections: Detections, batch: Batch, objects: Tensor, quality: Tensor, counted: Tensor) -> _Proposals:
    """One good location for each of some objects, and the strongest detections that match none."""
    rows = []
    for image, boxes in enumerate(detections.boxes):
        members = (batch.images == image).nonzero()[:, 0]
        # Large parts are few and their outlines hard, so they are the likelier to be picked.
        chosen = members[
            (torch.rand_like(batch.sizes[members]) / batch.sizes[members]).argsort()[:_MOST_OUTLINED_PER_IMAGE]
        ]
        draws = (objects[image] == chosen[:, None]) * quality[image] * (0.5 + torch.rand_like(quality[image]))
        best, locations = draws.max(1)
        rows.append(torch.stack([torch.full_like(chosen, image), locations, chosen], dim=1)[best > 0])
        scores, strongest = (detections.quality_logits[image].sigmoid() * counted[image]).topk(min(100, len(boxes)))
        rivals = strongest[nms(boxes[strongest], scores, SAME_BOX_OVERLAP)]
        rivals = rivals[(box_iou(boxes[rivals], batch.boxes[members]) < _SAME_OBJECT_OVERLAP).all(1)][
            :_RIVALS_PER_IMAGE
        ]
        rows.append(torch.stack([torch.full_like(rivals, image), rivals, torch.full_like(rivals, -1)], dim=1))
    return _Proposals(*torch.cat(rows).unbind(1))
