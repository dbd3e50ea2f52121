"""The same scene under another sky, before a wall, at another load, and through another camera."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from thermovolt.equipment.inputs import without_gaps
from thermovolt.learn.chance import log_uniform
from thermovolt.learn.labels import Outline
from thermovolt.learn.segmenter.polygons import filled
from thermovolt.records.base import FloatArray

_COLD_SKY_BELOW = 0.35


def retoned(tone: FloatArray, outlines: Sequence[Outline], random: Generator) -> FloatArray:
    if outlines:  # Changes are sized by the equipment's own contrast, which a hot spot may have dwarfed.
        tone = tone / max(0.05, cv2.mean(tone, filled([outline.points for outline in outlines], tone.shape))[0])
    backdrop = random.random()
    if backdrop < 0.2:
        tone = _before_clutter(tone, random)
    elif backdrop < 0.36 and np.median(tone[::8, ::8]) < _COLD_SKY_BELOW:
        tone = _before_a_wall(tone, random)
    if outlines and random.random() < 0.25:
        tone = _overheated(tone, outlines[int(random.integers(len(outlines)))].points, random)
    tone = _through_a_camera(tone, random)
    if random.random() < 0.2:
        tone = _as_a_picture(tone, random)
    if random.random() < 0.03:  # Hot shown as black.
        tone = -tone
    return tone.astype(np.float32, copy=False)


def _smooth_noise(random: Generator, shape: tuple[int, ...], across: int, down: int | None = None) -> FloatArray:
    coarse = random.standard_normal((down or across, across), np.float32)
    return np.asarray(cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC), np.float32)


def _clutter(shape: tuple[int, ...], random: Generator) -> FloatArray:
    coarse, fine = (_smooth_noise(random, shape, int(random.integers(*cells))) for cells in ((3, 8), (12, 70)))
    return coarse + random.uniform(0, 0.6) * fine


def _before_clutter(tone: FloatArray, random: Generator) -> FloatArray:
    """Cloud or trees in place of a cold sky."""
    backdrop = random.uniform(0, 0.6) + _clutter(tone.shape, random) * random.uniform(0.02, 0.12)
    return np.asarray(tone + np.clip(1 - 1.6 * tone, 0, 1) * backdrop, np.float32)


def _before_a_wall(tone: FloatArray, random: Generator) -> FloatArray:
    """Panels with seams, about as warm as the equipment or warmer, in place of a cold sky."""
    seams = _smooth_noise(random, tone.shape, int(random.integers(8, 90)), 1)
    lean = np.array([[1, random.normal(0, 0.15), 0], [0, 1, 0]])
    seams = np.asarray(cv2.warpAffine(seams, lean, tone.shape[::-1], borderMode=cv2.BORDER_REFLECT), np.float32)
    texture = _clutter(tone.shape, random) + random.uniform(0, 1.5) * seams
    wall = 1 + random.choice([-1, 1]) * random.uniform(0.15, 0.5) + texture * random.uniform(0.01, 0.07)
    # Edge pixels mix equipment with sky, so the sky's share of each is exchanged for the wall.
    sky = np.clip((0.85 - tone) / 0.6, 0, 1)
    return np.asarray(np.maximum(tone, 0.85) * (1 - sky) + wall * sky, np.float32)


def _overheated(tone: FloatArray, outline: FloatArray, random: Generator) -> FloatArray:
    rows, columns = (np.arange(side, dtype=np.float32) for side in tone.shape)
    (x, y), spread = (outline.mean(axis=0) + outline[random.integers(len(outline))]) / 2, random.uniform(3, 14)
    glow = np.outer(np.exp(-(((rows - y) / spread) ** 2)), np.exp(-(((columns - x) / spread) ** 2)))
    return np.asarray(tone + glow * filled([outline], tone.shape) * log_uniform(random, 0.1, 3), np.float32)


def _through_a_camera(tone: FloatArray, random: Generator) -> FloatArray:
    if random.random() < 0.5:
        tone = np.asarray(np.sign(tone) * np.abs(tone) ** log_uniform(random, 0.6, 1.7), np.float32)
    if random.random() < 0.3:
        tone = tone + _smooth_noise(random, tone.shape, 3) * np.float32(random.uniform(0, 0.12))
    if random.random() < 0.35:  # Softer optics, or sharpened by the camera.
        soft = cv2.GaussianBlur(tone, (0, 0), random.uniform(0.6, 1.6))
        tone = tone + (soft - tone) * random.uniform(-1.6, 1)
    if random.random() < 0.3:
        tone = tone + random.standard_normal(tone.shape, np.float32) * log_uniform(random, 0.002, 0.018)
    return tone


def _as_a_picture(tone: FloatArray, random: Generator) -> FloatArray:
    """Cut off at the scale's ends, in few levels, with holes where text, markers and the bar stood."""
    coldest, hottest = np.quantile(tone[::4, ::4], [0.02, 0.99])
    limits = coldest + (hottest - coldest) * np.array([random.uniform(0, 0.4), random.uniform(0.85, 1.6)])
    picture = np.asarray((np.clip(tone, *limits) * 160).round(), np.float32)
    if random.random() < 0.3:  # What lies below the scale is drawn black, and so unmeasured.
        picture[picture == picture.min()] = np.nan
    for _ in range(random.integers(5)):
        height, width = random.permutation([random.integers(4, 20), random.integers(8, 110)])
        top, left = (random.integers(side) for side in tone.shape)
        picture[top : top + height, left : left + width] = np.nan
    return without_gaps(picture)
