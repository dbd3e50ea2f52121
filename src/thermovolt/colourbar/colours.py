"""From colours back to positions on a palette.

Colours are compared as brightness and two hue axes, the hue at half weight: JPEG keeps brightness for every pixel,
but hue only for blocks of them.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from thermovolt.palettes import LEVELS
from thermovolt.records.base import ByteArray, FloatArray, Mask

ON_PALETTE = 12
"""A colour this close to a palette is taken to be one of its colours."""
COLOURFUL = 12
"""The least distance from grey that a photo's greys and shadows do not reach."""
COLD_END_LEVELS = 7
"""JPEG leaves a clipped area this many levels short of the bar's end."""

_HOT_END_LEVELS = 3
_HUE_WEIGHT = 0.5
_TO_METRIC = np.array([[0.299, 0.587, 0.114], [0.5, -0.419, -0.081], [-0.169, -0.331, 0.5]], np.float32).T
_TO_METRIC[:, 1:] *= _HUE_WEIGHT
_NO_COLOURS = np.empty((0, 3), np.float32)
_SAMPLES = 1200
_HUE_BITS = 6
_INDISTINGUISHABLE = 2.5
_SAME_COLOUR = 15
"""Compression and a thin bar's frame can move a colour this far."""
_FIT_ROUNDS = 3
# How firmly the gains of brightness and hue, and the offset of brightness, are held at no change.
_FIT_STIFFNESS = np.diag([30.0, 30.0, 0.02])
_MAX_BLUR_ALLOWANCE = 30
_OFF_PALETTE = 17
_BLURRED_HUE = 7
_STRAY_LEVELS = 40
_WARM_LEVEL = 160
_MAX_CORE_MISFIT = 50


def to_metric(rgb: NDArray[np.generic]) -> FloatArray:
    return rgb.astype(np.float32) @ _TO_METRIC


def saturation(colours: FloatArray) -> FloatArray:
    """The distance from grey of colours that are already in the metric."""
    return np.asarray(np.hypot(colours[..., 1], colours[..., 2]))


def sample_colours(rgb: ByteArray) -> FloatArray:
    """Colours from an even grid over the picture, in the metric."""
    step = max(int(np.sqrt(rgb.shape[0] * rgb.shape[1] / _SAMPLES)), 1)
    return to_metric(rgb[min(step, rgb.shape[0]) // 2 :: step, min(step, rgb.shape[1]) // 2 :: step].reshape(-1, 3))


@dataclass(frozen=True, eq=False)
class Inversion:
    """A picture matched to a palette, pixel by pixel."""

    levels: ByteArray
    misfit: ByteArray
    """The distance from the pixel's colour to the palette."""
    luma: ByteArray
    colourful: Mask
    foreign: Mask
    """Colours that neither the palette nor JPEG's blurring of it can explain."""


@dataclass(frozen=True, eq=False)
class ColourKey:
    """A palette as 256 colours in the metric, coldest first."""

    colours: FloatArray
    beyond: tuple[FloatArray, FloatArray] = (_NO_COLOURS, _NO_COLOURS)
    """Further colours, which mean colder than the first level and hotter than the last."""

    @classmethod
    def from_rgb(cls, rgb: NDArray[np.generic]) -> "ColourKey":
        smoothing = cv2.INTER_AREA if len(rgb) > LEVELS else cv2.INTER_LINEAR
        return cls(np.asarray(cv2.resize(to_metric(rgb), (3, LEVELS), interpolation=smoothing)))

    @property
    def reversed(self) -> "ColourKey":
        return ColourKey(self.colours[::-1], self.beyond[::-1])

    @property
    def length(self) -> float:
        """How far the colour travels from end to end."""
        return float(np.linalg.norm(np.diff(self.colours[::15], axis=0), axis=1).sum())

    @property
    def is_grey(self) -> bool:
        return bool(np.median(saturation(self.colours)) < COLOURFUL / 2)

    @property
    def brightens_steadily(self) -> bool:
        """Whether brightness alone tells the levels apart, as in iron and unlike a rainbow."""
        luma = self.colours[::8, 0]
        return bool(abs(luma[-1] - luma[0]) > 0.85 * np.abs(np.diff(luma)).sum())

    @cached_property
    def alike(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """For each level, the first and last of the neighbouring levels that look the same, as in a band."""
        levels = np.arange(LEVELS)
        differs = _squared_distances(self.colours, self.colours) > _INDISTINGUISHABLE**2
        first = np.where(differs & (levels < levels[:, None]), levels + 1, 0).max(axis=1)
        last = np.where(differs & (levels > levels[:, None]), levels - 1, LEVELS - 1).min(axis=1)
        return first, last

    @property
    def clipping(self) -> NDArray[np.int8]:
        """For each level: 1 if it means "at least", -1 if "at most", else 0."""
        first, last = self.alike
        return (last >= LEVELS - _HOT_END_LEVELS).astype(np.int8) - (first < COLD_END_LEVELS)

    @cached_property
    def doubles(self) -> ByteArray:
        """For each level, the one far along the bar that has its colour, with others between; else the level itself."""
        distances = np.sqrt(np.abs(_squared_distances(self.colours, self.colours)))
        left_colour = distances > 3 * ON_PALETTE
        upward = np.logical_or.accumulate(np.triu(left_colour), axis=1)
        downward = np.logical_or.accumulate(np.tril(left_colour)[:, ::-1], axis=1)[:, ::-1]
        own = np.arange(LEVELS)
        distances[~(upward | downward) | (np.abs(own - own[:, None]) < _STRAY_LEVELS)] = np.inf
        return np.where(distances.min(axis=1) < _SAME_COLOUR, distances.argmin(axis=1), own).astype(np.uint8)

    def nearest(self, colours: FloatArray, every: int = 1) -> tuple[NDArray[np.intp], FloatArray]:
        """The nearest level to each colour, and its distance. `every` skips levels for speed."""
        choices = np.concatenate([self.beyond[0], self.colours[::every], self.beyond[1]])
        chosen = _squared_distances(colours, choices).argmin(axis=1)
        levels = np.clip(every * (chosen - len(self.beyond[0])), 0, LEVELS - 1)
        return levels, np.linalg.norm(colours - choices[chosen], axis=1)

    def fitted_to(self, scene: FloatArray) -> "ColourKey":
        """Adjust contrast and saturation to the scene's colours, since a thin bar takes on some of its frame's."""
        key = self
        change = np.zeros(3)
        brightness, hue = self.colours * (1, 0, 0), self.colours * (0, 1, 1)
        effects = np.stack([brightness - (128, 0, 0), hue, np.broadcast_to((1.0, 0, 0), hue.shape)], axis=2)
        along = np.gradient(cv2.blur(self.colours, (1, 15)), axis=0)
        along /= np.linalg.norm(along, axis=1, keepdims=True) + 1e-6
        # Moving a colour along the palette explains nothing, so only the part across it is fitted.
        across = effects - along[:, :, None] * np.einsum("lc,lcp->lp", along, effects)[:, None]
        for _ in range(_FIT_ROUNDS):
            levels, distances = key.nearest(scene, every=2)
            weights = np.clip(1 - (distances / (1.5 * ON_PALETTE)) ** 2, 0, 1) ** 2 / len(scene)
            slopes = across[levels].reshape(-1, 3)
            weighted = slopes.T * weights.repeat(3)
            pull = weighted @ (scene - key.colours[levels]).ravel() - _FIT_STIFFNESS @ change
            change += np.linalg.solve(weighted @ slopes + _FIT_STIFFNESS, pull)
            key = ColourKey((self.colours + effects @ change).astype(np.float32))
        return key

    def invert(self, rgb: ByteArray) -> Inversion:
        """Match every pixel. Each distinct colour is searched for once."""
        luma, red, blue = (np.asarray(plane, np.uint8) for plane in cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb)))
        dropped = 8 - _HUE_BITS
        cells = (
            luma.astype(np.int32) << 2 * _HUE_BITS | (red >> dropped).astype(np.uint16) << _HUE_BITS | blue >> dropped
        )
        present = np.zeros(LEVELS << 2 * _HUE_BITS, np.bool_)
        present[cells] = True
        used = np.flatnonzero(present)
        colours = np.column_stack(np.unravel_index(used, (LEVELS, 1 << _HUE_BITS, 1 << _HUE_BITS))).astype(np.float32)
        colours[:, 1:] = ((colours[:, 1:] + 0.5) * (1 << dropped) - 128.5) * _HUE_WEIGHT
        # Small batches keep the table of distances in the processor's cache.
        matches = [self.nearest(batch) for batch in np.array_split(colours, len(colours) // 1024 + 1)]
        nearest, distances = (np.concatenate(parts) for parts in zip(*matches, strict=True))
        if self.brightens_steadily:
            # A colour that lies off the palette has had its hue blurred, and its brightness is the better guide.
            by_luma = np.abs(np.arange(LEVELS)[:, None] - self.colours[:, 0]).argmin(axis=1)
            nearest = np.where(distances > _BLURRED_HUE, by_luma[used >> 2 * _HUE_BITS], nearest)
        table = np.empty((len(present), 4), np.uint8)
        table[used, 0] = nearest
        table[used, 1] = np.minimum(distances, 255)
        table[used, 2] = saturation(colours) > COLOURFUL
        levels, misfit, colourful, _ = (np.asarray(plane, np.uint8) for plane in cv2.split(table.take(cells, axis=0)))
        return Inversion(levels, misfit, luma, colourful.view(np.bool_), self._foreign(levels, misfit, luma))

    def _foreign(self, levels: ByteArray, misfit: ByteArray, luma: ByteArray) -> Mask:
        allowance = np.minimum(local_range(luma, 7) // 3, _MAX_BLUR_ALLOWANCE)
        foreign: Mask = misfit > allowance + _OFF_PALETTE
        if not self.brightens_steadily:
            # A blend of two of a rainbow's colours can lie nearest a third, far hotter than both.
            usual = cv2.medianBlur(levels, 5)
            strays = (misfit > ON_PALETTE) & (cv2.absdiff(levels, usual) > _STRAY_LEVELS)
            # The core of a small hot spot is such a blend too, and must be kept.
            foreign = (foreign | strays) & ~((usual > _WARM_LEVEL) & (levels > usual) & (misfit < _MAX_CORE_MISFIT))
        return foreign


def local_range(image: ByteArray, size: int) -> ByteArray:
    """The largest less the smallest value in the square round each pixel."""
    return np.asarray(cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((size, size), np.uint8)))


def grown(mask: Mask, size: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones((size, size), np.uint8)).view(np.bool_)


def opened(mask: Mask, size: int) -> Mask:
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, np.ones((size, size), np.uint8)).view(np.bool_)


def _squared_distances(colours: FloatArray, others: FloatArray) -> FloatArray:
    """All pairs, as one matrix product."""
    left = np.column_stack([colours, (colours**2).sum(axis=1), np.ones(len(colours), np.float32)])
    right = np.column_stack([-2 * others, np.ones(len(others), np.float32), (others**2).sum(axis=1)])
    return left @ right.T
