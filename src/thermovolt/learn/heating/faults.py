"""Simulated faults on a patch: Perlin-noise regions, and the patterns that inspection guides describe."""

import math
from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from thermovolt.heating.columns.patches import PatchShape
from thermovolt.learn.chance import log_uniform
from thermovolt.records.base import FloatArray, Mask

FAULT_EDGE = 0.5
"""A fault reaches as far as its rise is this share of its peak."""

_FIRST_PEAKS_K = (3.0, 14.0)
_LAST_PEAKS_K = (1.0, 10.0)
_SHRINKING_SHARE = 0.25
"""Of the training, over which the rise shrinks from the first range to the last."""
_PLACES = (0.06, 0.94)
_TRIES = 4
_LEAST_ON_MASK = 0.8
"""A fault whose peak lies on a fitting is no fault of the insulation."""
_PERLIN_CUT = 0.4
_SMALLEST_SHARE, _LARGEST_SHARE = 0.01, 0.8


def cell_centres(shape: PatchShape) -> tuple[FloatArray, FloatArray]:
    """Each cell's place along and across the patch, from 0 to 1, ready to broadcast."""
    along, across = ((np.arange(size, dtype=np.float32) + 0.5) / size for size in shape)
    return along[:, None], across[None, :]


def perlin_noise(random: Generator, shape: PatchShape, lattice: tuple[int, int]) -> FloatArray:
    """One octave of gradient noise, from -1 to 1, with `lattice` squares along and across the patch."""
    weights, slopes = [], []
    for size, squares in zip(shape, lattice, strict=True):
        offsets = (np.arange(size)[:, None] * squares / size + random.random()) - np.arange(squares + 2)
        nearness = np.maximum(1 - np.abs(offsets), 0)
        weights.append(nearness**3 * (nearness * (nearness * 6 - 15) + 10))
        slopes.append(weights[-1] * offsets)
    angles = random.uniform(0, 2 * math.pi, (lattice[0] + 2, lattice[1] + 2))
    noise = slopes[0] @ np.cos(angles) @ weights[1].T + weights[0] @ np.sin(angles) @ slopes[1].T
    return np.asarray(math.sqrt(2) * noise, dtype=np.float32)


def _perlin_region(random: Generator, shape: PatchShape, elongation: float) -> FloatArray:
    noise = perlin_noise(random, shape, (int(random.integers(1, 5)), int(random.integers(1, 3))))
    sigma = random.uniform(0.015, 0.05) * shape[0]
    sigma_across = min(sigma * elongation * shape[1] / shape[0], shape[1] / 4)
    region = (noise > _PERLIN_CUT).astype(np.float32)
    return np.asarray(cv2.GaussianBlur(region, (0, 0), sigmaX=sigma_across, sigmaY=sigma), dtype=np.float32)


def _slanted_along(random: Generator, shape: PatchShape, elongation: float) -> FloatArray:
    """The place along the axis as perspective shows it: a ring round the column looks tilted and bowed."""
    along, across = cell_centres(shape)
    tilt, bow = random.normal(0, (0.1, 0.3)).tolist()
    slanted: FloatArray = along + (tilt * (across - 0.5) + bow * (across - 0.5) ** 2) / elongation
    return slanted


def _bell(distance: FloatArray, flatness: float = 2.0) -> FloatArray:
    """1 at the centre and a half at distance 1: a Gaussian at flatness 2, and flat-topped above."""
    return np.exp2(-np.minimum(np.abs(distance) ** flatness, 30))


def _band(random: Generator, shape: PatchShape, elongation: float, widest: float = 0.25) -> FloatArray:
    distance = _slanted_along(random, shape, elongation) - random.uniform(*_PLACES)
    return _bell(distance / log_uniform(random, 0.02, widest), random.choice([2.0, 2.0, 3.0, 5.0]).item())


def _cold_disc(random: Generator, shape: PatchShape, elongation: float) -> FloatArray:
    return -_band(random, shape, elongation, widest=0.13)


def _spot(random: Generator, shape: PatchShape, elongation: float) -> FloatArray:
    along, across = cell_centres(shape)
    radius = log_uniform(random, 0.15, 0.6)
    radius_along = min(max(radius / elongation * log_uniform(random, 0.7, 1.6), 0.025), 0.25)
    return _bell(
        np.hypot((along - random.uniform(*_PLACES)) / radius_along, (across - random.uniform(0.2, 0.8)) / radius)
    )


def _section(random: Generator, shape: PatchShape, elongation: float) -> FloatArray:
    """One unit of a stack, or the oil below its surface: an even rise that may run to an end of the column."""
    along, length = _slanted_along(random, shape, elongation), random.uniform(0.2, 0.6)
    start = random.uniform(-0.12, 1.12 - length)
    inside = np.minimum(along - start, start + length - along)
    return np.asarray((1 + np.tanh(inside / log_uniform(random, 0.012, 0.1))) / 2, dtype=np.float32)


def _whole_unit(random: Generator, shape: PatchShape, elongation: float) -> FloatArray:
    """Loss throughout the insulation: a broad dome, since the fittings draw heat from both ends."""
    distance = _slanted_along(random, shape, elongation) - random.uniform(0.35, 0.6)
    return _bell(distance / random.uniform(0.22, 0.38), random.uniform(2, 4))


_PATTERNS: tuple[Callable[[Generator, PatchShape, float], FloatArray], ...] = (
    _perlin_region,
    _band,
    _cold_disc,
    _spot,
    _section,
    _whole_unit,
)


def draw_fault(random: Generator, mask: Mask, elongation: float) -> FloatArray:
    """A fault's shape, peaking on the mask at 1, or at -1 if cold; all 0 if none that is drawn fits.

    `elongation` is the column's length over its width.
    """
    for _ in range(_TRIES):
        fault = _PATTERNS[random.integers(len(_PATTERNS))](random, mask.shape, elongation)
        strength = np.abs(fault[mask])
        peak = strength.max()
        if peak > _LEAST_ON_MASK and _SMALLEST_SHARE <= np.mean(strength > FAULT_EDGE * peak) <= _LARGEST_SHARE:
            return np.asarray(np.clip(fault / peak, -1, 1), np.float32)
    return np.zeros(mask.shape, np.float32)


def draw_peak_k(random: Generator, progress: float) -> float:
    """A fault's peak rise: large early in the training, and smaller as `progress` goes from 0 to 1."""
    low_k, high_k = (
        float(np.interp(progress, (0, _SHRINKING_SHARE), ends))
        for ends in zip(_FIRST_PEAKS_K, _LAST_PEAKS_K, strict=True)
    )
    return log_uniform(random, low_k, high_k)
