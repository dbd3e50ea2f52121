"""Training samples: healthy columns as other outlines, cameras and weather would show them, half with a fault."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from torch.utils.data import Dataset

from thermovolt.equipment.regions import window_of
from thermovolt.heating.columns.patches import PatchShape, cut_patch, encode, middle_value
from thermovolt.heating.shapes import ASSUMED_INSULATION, Axis, Spans, Unit
from thermovolt.learn.chance import log_uniform, sample_generator
from thermovolt.learn.heating.faults import FAULT_EDGE, cell_centres, draw_fault, draw_peak_k
from thermovolt.records.base import FloatArray, Mask, Point

_CHANCE = {
    "fault": 0.55,
    "loose outline": 0.7,
    "hull": 0.25,
    "part": 0.2,
    "insulation unknown": 0.15,
    "no twins": 0.25,
    "twins faulty too": 0.15,
    "blend": 0.3,
    "upside down": 0.35,
    "sun": 0.25,
    "slope": 0.3,
    "conducted heat": 0.1,
    "noise": 0.4,
    "blur": 0.15,
    "printed label": 0.1,
    "crossed": 0.1,
    "mirrored": 0.5,
}
_MARGIN_SHARE = 0.7
_FEWEST_CELLS_SHARE = 0.15
_SPAN_ERROR = 0.025
"""Of the length: how far a segmenter misplaces the ends of the sheds."""


@dataclass(frozen=True, eq=False)
class HealthyColumn:
    """A column with a margin of its image, which is all that training keeps in memory."""

    celsius: FloatArray
    outline: FloatArray
    insulation: Spans
    twins_k: FloatArray

    @classmethod
    def cut(cls, celsius: FloatArray, unit: Unit, twins_k: FloatArray) -> "HealthyColumn":
        window = window_around(unit.equipment.outline, celsius.shape)
        outline = np.subtract(unit.points, (window[1].start, window[0].start), dtype=np.float32)
        return cls(celsius[window].copy(), outline, unit.insulation, twins_k)


def window_around(outline: Sequence[Point], shape: tuple[int, ...]) -> tuple[slice, slice]:
    """The part of an image that holds a column and its flanks."""
    margin = _MARGIN_SHARE * Axis.of(outline).width_px
    return window_of(np.array([np.min(outline, 0) - margin, np.max(outline, 0) + margin]), shape)


def _happens(random: Generator, what: str) -> bool:
    return random.random() < _CHANCE[what]


def _loosened(random: Generator, outline: FloatArray) -> FloatArray:
    """The outline as a segmenter might draw it: shifted, too fat or thin, blind to the sheds, or only a part."""
    if _happens(random, "hull"):
        outline = np.asarray(cv2.convexHull(outline)[:, 0], dtype=np.float32)
    axis = Axis.of(outline)
    centre, sides = np.array(axis.centre), np.array([(side.real, side.imag) for side in (axis.width, axis.length)])
    places = (outline - centre) @ np.linalg.inv(sides)
    if _happens(random, "part"):
        places[:, 1] = places[:, 1].clip(random.uniform(-0.6, -0.2), random.uniform(0.2, 0.6))
    if _happens(random, "loose outline"):
        places = places * random.normal(1, (0.08, 0.04)) + random.normal(0, (0.04, 0.02))
        places[:, 0] += places[:, 1] * random.normal(0, 0.08)
    return np.asarray(places @ sides + centre, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class _View:
    """A patch in kelvin above its level, as it is altered."""

    column_k: FloatArray
    mask: Mask
    flanks_k: FloatArray
    twins_k: FloatArray
    elongation: float

    @classmethod
    def of(cls, random: Generator, column: HealthyColumn, shape: PatchShape) -> "_View | None":
        outline = _loosened(random, column.outline)
        true, drawn = Axis.of(column.outline), Axis.of(outline)
        ends = np.array([[drawn.place(true.point(along)) for along in span] for span in column.insulation])
        spans = np.sort(ends + random.normal(0, _SPAN_ERROR, ends.shape)).tolist()
        patch = cut_patch(
            column.celsius, outline, shape, ASSUMED_INSULATION if _happens(random, "insulation unknown") else spans
        )
        if patch is None:
            return None
        twins_k = column.twins_k[:: 1 if true.alignment(drawn) >= 0 else -1] * (not _happens(random, "no twins"))
        column_k, flanks_k = patch.celsius - patch.level_c, patch.flanks_c - patch.level_c
        return cls(column_k, patch.mask, flanks_k, twins_k, drawn.length_px / drawn.width_px)

    def encoded(self, level_k: float) -> FloatArray:
        return encode(self.column_k, self.mask, self.flanks_k, level_k, self.twins_k)


def _blended(random: Generator, view: _View, other: _View) -> _View:
    """A blend of two columns is a new one, which keeps a small set from being learnt by heart."""
    mask, share = view.mask & other.mask, random.uniform(0.2, 0.5)
    if mask.mean() < _FEWEST_CELLS_SHARE:
        return view
    column_k = (1 - share / 2) * view.column_k + share * other.column_k
    twins_k = (1 - share / 2) * view.twins_k + share * other.twins_k
    return _View(column_k, mask, (1 - share) * view.flanks_k + share * other.flanks_k, twins_k, view.elongation)


def _in_other_weather(random: Generator, view: _View) -> _View:
    """Add warmth that is no fault: a sunlit side, a gentle slope, and heat conducted in from a joint."""
    along, across = cell_centres(view.mask.shape)
    contrast = log_uniform(random, 0.5, 1.5)
    column_k = view.column_k * contrast
    if _happens(random, "sun"):
        column_k += random.normal(0, 1.2) * np.tanh((across - random.uniform(0.3, 0.7)) * random.uniform(2, 6))
    if _happens(random, "slope"):
        column_k += random.normal(0, 1.2) * (along - 0.5)
    if _happens(random, "conducted heat"):
        column_k += log_uniform(random, 1, 15) * np.exp(-along / random.uniform(0.03, 0.15))
    flanks_k = view.flanks_k * contrast * log_uniform(random, 0.7, 1.4)
    return replace(view, column_k=column_k, flanks_k=flanks_k, twins_k=view.twins_k * contrast)


def _crossed(random: Generator, view: _View) -> _View:
    """Put a wire or a girder in front, which carries on through the flanks."""
    rows, columns = view.mask.shape
    along, across = cell_centres((rows, 2 * columns))
    distance = along - random.uniform(0.1, 0.9) - (across - 0.5) * random.normal(0, 1.2) / view.elongation
    cover = np.clip((log_uniform(random, 0.01, 0.08) - abs(distance)) * rows / random.uniform(1, 3) + 0.5, 0, 1)
    whole_k = np.hstack([view.flanks_k[:, : columns // 2], view.column_k, view.flanks_k[:, columns // 2 :]])
    whole_k += cover * (random.normal(0, 3) - whole_k)
    left_k, column_k, right_k = np.hsplit(whole_k, [columns // 2, columns + columns // 2])
    return replace(view, column_k=column_k, flanks_k=np.hstack([left_k, right_k]))


def _through_another_camera(random: Generator, view: _View) -> _View:
    column_k, mask, flanks_k = view.column_k, view.mask, view.flanks_k
    if _happens(random, "blur"):
        sigma, cover = random.uniform(0.5, 1.2), mask.astype(np.float32)
        blurred, weight = (cv2.GaussianBlur(cells, (0, 0), sigma) for cells in (column_k * cover, cover))
        column_k = (blurred / np.maximum(weight, 1e-3)).astype(np.float32)
    if _happens(random, "noise"):
        noise_k = log_uniform(random, 0.02, 0.3) * random.standard_normal((2, *mask.shape), np.float32)
        column_k, flanks_k = column_k + noise_k[0], flanks_k + noise_k[1]
    if _happens(random, "printed label"):
        along, across = cell_centres(mask.shape)
        label = (abs(along - random.random()) < random.uniform(0.01, 0.06)) & (abs(across - random.random()) < 0.6)
        mask = mask & ~label if (mask & ~label).any() else mask
    turn = np.s_[:: -1 if _happens(random, "upside down") else 1, :: -1 if _happens(random, "mirrored") else 1]
    return _View(column_k[turn], mask[turn], flanks_k[turn], view.twins_k[turn[0]], view.elongation)


def _heated(random: Generator, view: _View, rise_k: FloatArray) -> _View:
    """Add a fault. Some of it shows beside the outline, through blur or because the outline is too thin."""
    _, across = cell_centres(view.mask.shape)
    spill = np.exp(-abs(across - 0.5) / log_uniform(random, 0.01, 0.1))
    edge_k = np.where(across < 0.5, rise_k[:, :1], rise_k[:, -1:])
    twins_k = view.twins_k
    if twins_k.any() and _happens(random, "twins faulty too"):  # Pollution and damp strike all three phases.
        twins_k = twins_k + random.uniform(0.3, 1) * rise_k.mean(axis=1)
    return replace(view, column_k=view.column_k + rise_k, flanks_k=view.flanks_k + spill * edge_k, twins_k=twins_k)


class Samples(Dataset[tuple[FloatArray, FloatArray, FloatArray]]):
    """Draws the network's input, the healthy patch that it should redraw, and where the fault is."""

    def __init__(self, columns: Sequence[HealthyColumn], shape: PatchShape, count: int, progress: float = 0.0) -> None:
        self.columns, self.shape, self.count = columns, shape, count
        self.progress = progress
        """From 0 to 1; the faults shrink as it grows."""

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> tuple[FloatArray, FloatArray, FloatArray]:
        random = sample_generator()
        healthy = self._draw_view(random)
        if _happens(random, "blend"):
            healthy = _blended(random, healthy, self._draw_view(random))
        if _happens(random, "crossed"):
            healthy = _crossed(random, healthy)
        healthy = _through_another_camera(random, _in_other_weather(random, healthy))

        fault = np.zeros(self.shape, np.float32)
        if _happens(random, "fault"):
            fault = draw_fault(random, healthy.mask, healthy.elongation)
        faulty = _heated(random, healthy, fault * draw_peak_k(random, self.progress))
        level_k = middle_value(faulty.column_k[faulty.mask])
        return faulty.encoded(level_k), healthy.encoded(level_k)[0], (abs(fault) > FAULT_EDGE).astype(np.float32)

    def _draw_view(self, random: Generator) -> _View:
        while True:
            if view := _View.of(random, self.columns[int(random.integers(len(self.columns)))], self.shape):
                return view
