"""From augmented samples to the tensors that the losses read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from torch import Tensor
from torch.utils.data import default_collate

from thermovolt.learn.labels import Outline
from thermovolt.learn.segmenter import polygons
from thermovolt.learn.segmenter.encoder import FINE_STRIDE
from thermovolt.learn.segmenter.insulation import insulation_targets
from thermovolt.records.base import PIXEL_CENTRE, FloatArray, Mask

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
    """Images, each with m places for outlines; the spare places are all zeros.

    Coordinates are in pixels from the image's corner.
    """

    thermal: Tensor  # (batch, 3, H, W)
    photo: Tensor | None
    owners: Tensor  # (batch, H / 4, W / 4): the outline's place, BACKGROUND or IGNORED
    cell_kinds: Tensor  # likewise: 0 for background, the class plus one, or IGNORED
    edges: Tensor  # likewise: how much of an outline passes through, 0 to 1
    insulation: Tensor  # (batch, 4, H / 4, W / 4): see `insulation_targets`
    kinds: Tensor  # (batch, m)
    sure: Tensor  # (batch, m)
    boxes: Tensor  # (batch, m, 4)
    sizes: Tensor  # (batch, m) root of the area
    dense: Tensor  # (batch, m, 4 × points, 2)
    aligned: Tensor  # (batch, m, points, 2)
    corners: Tensor  # (batch, m, points, 2)


def _images(arrays: Sequence[FloatArray]) -> Tensor:
    images: Tensor = default_collate(list(arrays))
    return images.permute(0, 3, 1, 2)


def _cell_maps(sample: Sample, kinds: Sequence[int]) -> tuple[np.ndarray, np.ndarray, FloatArray]:
    """Outlines beyond the number of `kinds` found no place, and are ignored."""
    owners = np.where(sample.ignored, np.int16(IGNORED), np.int16(BACKGROUND))
    edges = np.zeros(owners.shape, np.uint8)
    for number, outline in sorted(enumerate(sample.outlines), key=lambda item: -cv2.contourArea(item[1].points)):
        points = [outline.points.round().astype(np.int32)]
        cv2.fillPoly(owners, points, (number if number < len(kinds) else IGNORED,))
        cv2.polylines(edges, points, isClosed=True, color=(255,))
    cells = owners[FINE_STRIDE // 2 :: FINE_STRIDE, FINE_STRIDE // 2 :: FINE_STRIDE].astype(np.int64)
    cell_kinds = np.where(cells == IGNORED, IGNORED, np.array([*kinds, -1])[np.maximum(cells, BACKGROUND)] + 1)
    coverage = cv2.resize(edges, cells.shape[::-1], interpolation=cv2.INTER_AREA) * np.float32(FINE_STRIDE / 255)
    return cells, cell_kinds, np.minimum(coverage, 1)


def _targets(sample: Sample, classes: Sequence[str], points: int, places: int) -> list[np.ndarray]:
    """One image's part of a `Batch`, from `owners` on."""
    kinds, sure = np.zeros(places, np.int64), np.zeros(places, np.bool_)
    boxes, sizes = np.zeros((places, 4), np.float32), np.zeros(places, np.float32)
    dense, aligned, corners = (
        np.zeros((places, count, 2), np.float32) for count in (points * _DENSITY, points, points)
    )
    for place, outline in enumerate(sample.outlines[:places]):
        kinds[place], sure[place] = classes.index(outline.kind), outline.class_sure
        shape = dense[place] = polygons.evenly_spaced(outline.points + np.float32(PIXEL_CENTRE), points * _DENSITY)
        low, high = polygons.extent(shape)
        growth = np.maximum(_SMALLEST_BOX_PX - (high - low), 0) / 2
        boxes[place], sizes[place] = (*(low - growth), *(high + growth)), math.sqrt(cv2.contourArea(shape)) + 4
        aligned[place], corners[place] = polygons.direction_aligned(shape, points), polygons.corners(shape, points)
    maps = _cell_maps(sample, kinds[: len(sample.outlines)].tolist())
    return [*maps, insulation_targets(sample.outlines, maps[0]), kinds, sure, boxes, sizes, dense, aligned, corners]


def collate(samples: Sequence[Sample], classes: Sequence[str], points: int, places: int) -> Batch:
    photos = [sample.photo for sample in samples if sample.photo is not None]
    return Batch(
        _images([sample.thermal for sample in samples]),
        _images(photos) if photos else None,
        *default_collate([_targets(sample, classes, points, places) for sample in samples]),
    )
