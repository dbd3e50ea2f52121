"""Training samples: healthy columns as other outlines, cameras and weather would show them, half with a fault."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from torch.utils.data import Dataset

from thermovolt.equipment.regions import Region
from thermovolt.heating.columns.patches import Axis, Patch, PatchShape, cut_patch, encode, middle_value
from thermovolt.learn.heating.faults import FAULT_EDGE, cell_centres, draw_fault, draw_peak_k, log_uniform
from thermovolt.learn.training import sample_generator
from thermovolt.records.base import FloatArray, Mask, Point

_CHANCE = {
    "fault": 0.55,
    "loose outline": 0.7,
    "hull": 0.25,
    "part": 0.3,
    "blend": 0.35,
    "upside down": 0.35,
    "sun": 0.25,
    "slope": 0.3,
    "conducted heat": 0.1,
    "noise": 0.4,
    "blur": 0.15,
    "gap": 0.1,
}
_MARGIN_SHARE = 0.25
_FEWEST_CELLS_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class HealthyColumn:
    """A column with a margin of its image, which is all that training keeps in memory."""

    celsius: FloatArray
    outline: FloatArray

    @classmethod
    def cut(cls, celsius: FloatArray, outline: Sequence[Point] | FloatArray) -> "HealthyColumn":
        points = np.asarray(outline, dtype=np.float32)
        margin = _MARGIN_SHARE * Axis.of(points).width_px + 2
        window = Region.inside(np.array([points.min(0) - margin, points.max(0) + margin]), celsius.shape).window
        return cls(celsius[window].copy(), points - np.array([window[1].start, window[0].start], dtype=np.float32))


def _happens(random: Generator, what: str) -> bool:
    return random.random() < _CHANCE[what]


def _loosened(random: Generator, outline: FloatArray) -> FloatArray:
    """The outline as a segmenter might draw it: shifted, too fat or thin, blind to the sheds, or only a part."""
    if _happens(random, "hull"):
        outline = np.asarray(cv2.convexHull(outline)[:, 0], dtype=np.float32)
    to_image = Axis.of(outline).to_image
    centre = to_image @ (0.5, 0.5, 1)
    places = (outline - centre) @ np.linalg.inv(to_image[:, :2]).T
    if _happens(random, "part"):
        places[:, 1] = places[:, 1].clip(random.uniform(-0.6, -0.2), random.uniform(0.2, 0.6))
    if _happens(random, "loose outline"):
        places = places * random.normal(1, (0.08, 0.04)) + random.normal(0, (0.04, 0.02))
        places[:, 0] += places[:, 1] * random.normal(0, 0.08)
    return np.asarray(places @ to_image[:, :2].T + centre, dtype=np.float32)


def _in_other_weather(random: Generator, healthy_k: FloatArray) -> FloatArray:
    """Add warmth that is no fault: a sunlit side, a gentle slope, and heat conducted in from a joint."""
    along, across = cell_centres(healthy_k.shape)
    healthy_k = healthy_k * log_uniform(random, 0.5, 1.5)
    if _happens(random, "sun"):
        healthy_k += random.normal(0, 1.2) * np.tanh((across - random.uniform(0.3, 0.7)) * random.uniform(2, 6))
    if _happens(random, "slope"):
        healthy_k += random.normal(0, 1.2) * along
    if _happens(random, "conducted heat"):
        healthy_k += log_uniform(random, 1, 15) * np.exp(-along / random.uniform(0.03, 0.15))
    return healthy_k


def _through_another_camera(random: Generator, healthy_k: FloatArray, mask: Mask) -> FloatArray:
    if _happens(random, "blur"):
        sigma, cover = random.uniform(0.5, 1.2), mask.astype(np.float32)
        blurred, weight = (cv2.GaussianBlur(cells, (0, 0), sigma) for cells in (healthy_k * cover, cover))
        healthy_k = (blurred / np.maximum(weight, 1e-3)).astype(np.float32)
    if _happens(random, "noise"):
        healthy_k = healthy_k + log_uniform(random, 0.02, 0.3) * random.standard_normal(mask.shape, np.float32)
    return healthy_k


def _with_gap(random: Generator, mask: Mask) -> Mask:
    """The mask less a block, as where a label printed on the picture hides the column."""
    along, across = cell_centres(mask.shape)
    gap = (abs(along - random.random()) < random.uniform(0.01, 0.06)) & (abs(across - random.random()) < 0.6)
    return mask & ~gap if (mask & ~gap).any() else mask


class Samples(Dataset[tuple[FloatArray, FloatArray, FloatArray]]):
    """Draws the network's input, the healthy patch that it should redraw, and where the fault is."""

    def __init__(self, columns: Sequence[HealthyColumn], shape: PatchShape, count: int) -> None:
        self.columns, self.shape, self.count = columns, shape, count
        self.progress = 0.0

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> tuple[FloatArray, FloatArray, FloatArray]:
        random = sample_generator()
        patch = self._draw_patch(random)
        healthy_k, mask = patch.celsius - patch.level_c, patch.mask
        if _happens(random, "blend"):
            # A blend of two columns is a new one, which keeps a small set from being learnt by heart.
            other, share = self._draw_patch(random), random.uniform(0.2, 0.5)
            if (mask & other.mask).mean() > _FEWEST_CELLS_SHARE:
                healthy_k = (1 - share / 2) * healthy_k + share * (other.celsius - other.level_c)
                mask = mask & other.mask
        if _happens(random, "gap"):
            mask = _with_gap(random, mask)
        healthy_k = _through_another_camera(random, _in_other_weather(random, healthy_k), mask)
        turn = np.s_[:: -1 if _happens(random, "upside down") else 1, :: -1 if random.random() < 0.5 else 1]
        healthy_k, mask = healthy_k[turn], mask[turn]

        fault = np.zeros_like(healthy_k)
        if _happens(random, "fault"):
            fault = draw_fault(random, mask, patch.axis.length_px / patch.axis.width_px)
        faulty_k = healthy_k + fault * draw_peak_k(random, self.progress)
        level_k = middle_value(faulty_k[mask])
        where = (np.abs(fault) > FAULT_EDGE).astype(np.float32)
        return encode(faulty_k, mask, level_k), encode(healthy_k, mask, level_k)[0], where

    def _draw_patch(self, random: Generator) -> Patch:
        while True:
            column = self.columns[random.integers(len(self.columns))]
            if patch := cut_patch(column.celsius, _loosened(random, column.outline), self.shape):
                return patch
