"""From augmented samples to the tensors that the losses read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from thermovolt.learn.labels import Outline
from thermovolt.learn.segmenter import polygons
from thermovolt.learn.segmenter.encoder import FINE_STRIDE
from thermovolt.records.base import FloatArray, Mask
from thermovolt.records.equipment import family_of

BACKGROUND = -1
IGNORED = -100
_DENSITY = 4
_SMALLEST_BOX_PX = 9.0
"""A box this large always holds a location of the detector."""


@dataclass(frozen=True, eq=False)
class Sample:
    thermal: FloatArray
    photo: FloatArray | None
    outlines: list[Outline]
    ignored: Mask


class Batch(NamedTuple):
    """Images, and the k outlines of all of them. Coordinates are in pixels from the image's corner."""

    thermal: Tensor  # (batch, 3, H, W)
    photo: Tensor | None
    owners: Tensor  # (batch, H / 4, W / 4): the outline's number within its image, BACKGROUND or IGNORED
    cell_kinds: Tensor  # likewise: 0 for background, the class plus one, or IGNORED
    edges: Tensor  # likewise: how much of an outline passes through, 0 to 1
    members: Tensor  # (batch, m): the outlines of each image, padded with -1
    kinds: Tensor  # (k,)
    sure: Tensor  # (k,)
    boxes: Tensor  # (k, 4)
    sizes: Tensor  # (k,) root of the area
    dense: Tensor  # (k, 4 × points, 2)
    aligned: Tensor  # (k, points, 2)
    corners: Tensor  # (k, points, 2)

    def by_image(self, values: Tensor) -> Tensor:
        """From (k, ...) to (batch, m, ...), padded with zeros."""
        return torch.cat([values, values.new_zeros(1, *values.shape[1:])])[self.members]


def kinships(classes: Sequence[str]) -> Tensor:
    """(classes, classes): whether two are of one family. A user's own class is a family by itself."""
    families = [family_of(name) for name in classes]
    return torch.tensor([[first == second for second in families] for first in families])


def _images(arrays: Sequence[FloatArray]) -> Tensor:
    return torch.from_numpy(np.stack(arrays)).permute(0, 3, 1, 2)


def _cell_maps(sample: Sample, classes: Sequence[str]) -> tuple[Tensor, Tensor, Tensor]:
    owners = np.where(sample.ignored, np.int16(IGNORED), np.int16(BACKGROUND))
    edges = np.zeros(owners.shape, np.uint8)
    for number, outline in sorted(enumerate(sample.outlines), key=lambda item: -cv2.contourArea(item[1].points)):
        points = [outline.points.round().astype(np.int32)]
        cv2.fillPoly(owners, points, (number,))
        cv2.polylines(edges, points, isClosed=True, color=(255,))
    cells = torch.from_numpy(owners[FINE_STRIDE // 2 :: FINE_STRIDE, FINE_STRIDE // 2 :: FINE_STRIDE].astype(np.int64))
    kinds = torch.tensor([0, *(classes.index(outline.kind) + 1 for outline in sample.outlines)])
    cell_kinds = torch.where(cells == IGNORED, IGNORED, kinds[cells.clamp(min=BACKGROUND) + 1])
    coverage = torch.from_numpy(cv2.resize(edges, cells.shape[::-1], interpolation=cv2.INTER_AREA)) / 255
    return cells, cell_kinds, (coverage * FINE_STRIDE).clamp(max=1)


def collate(samples: Sequence[Sample], classes: Sequence[str], points: int) -> Batch:
    def stacked(shapes: list[FloatArray], count: int) -> Tensor:
        return torch.from_numpy(np.array(shapes, np.float32).reshape(-1, count, 2)) + 0.5

    outlines = [outline for sample in samples for outline in sample.outlines]
    even = [polygons.evenly_spaced(outline.points, points * _DENSITY) for outline in outlines]
    dense = stacked(even, points * _DENSITY)
    low, high = dense.aminmax(dim=1)
    growth = (_SMALLEST_BOX_PX - (high - low)).clamp(min=0) / 2
    maps = zip(*(_cell_maps(sample, classes) for sample in samples), strict=True)
    owners, cell_kinds, edges = (torch.stack(layer) for layer in maps)
    photos = [sample.photo for sample in samples if sample.photo is not None]
    counts = torch.tensor([len(sample.outlines) for sample in samples])[:, None]
    places = torch.arange(max(int(counts.max()), 1))
    members = torch.where(places < counts, counts.cumsum(0) - counts + places, -1)
    return Batch(
        thermal=_images([sample.thermal for sample in samples]),
        photo=_images(photos) if photos else None,
        owners=owners,
        cell_kinds=cell_kinds,
        edges=edges,
        members=members,
        kinds=torch.tensor([classes.index(outline.kind) for outline in outlines], dtype=torch.long),
        sure=torch.tensor([outline.class_sure for outline in outlines], dtype=torch.bool),
        boxes=torch.cat([low - growth, high + growth], dim=1),
        sizes=torch.tensor([cv2.contourArea(outline.points) for outline in outlines]).sqrt() + 4,
        dense=dense,
        aligned=stacked([polygons.direction_aligned(shape, points) for shape in even], points),
        corners=stacked([polygons.corners(shape, points) for shape in even], points),
    )
