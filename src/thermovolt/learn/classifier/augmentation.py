"""Random changes to a training sample that leave its class as it is."""

from typing import Literal, cast

import cv2
import numpy as np

from thermovolt.archive.inputs import CROP_MARGIN_PX, Pixels, Window
from thermovolt.palettes import to_levels
from thermovolt.records.base import FloatArray

Augmentation = Literal["basic", "thermal"]
"""`basic` flips, zooms in and crops. `thermal` also tilts, and changes the distance, tone and noise."""

_SMALLEST_ZOOMED_SHARE = 0.75
_TILT_SPREAD_DEG = 9
_SCALE_RANGE = (0.6, 1.3)
_STRETCH_SPREAD = 0.08
_EDGE_SPREAD = 0.05
_BARE_SHARE = 0.2
_GAMMA_SPREAD = 0.35
_INVERTED_SHARE = 0.1
_NOISY_SHARE, _LARGEST_NOISE = 0.3, 0.015
_PICTURE_SHARE = 0.3
_PICTURE_OVERHANG = (-0.1, 0.6)
_JPEG_QUALITIES = (60, 96)


def flip_zoom_crop(pixels: Pixels, random: np.random.Generator) -> Pixels:
    rows, columns = (max(round(side * random.uniform(_SMALLEST_ZOOMED_SHARE, 1)), 1) for side in pixels.shape[:2])
    top, left = random.integers(pixels.shape[0] - rows + 1), random.integers(pixels.shape[1] - columns + 1)
    return pixels[top : top + rows, left : left + columns][:, :: random.choice((1, -1))]


def reframe(
    pixels: Pixels, outline: FloatArray, context_share: float, random: np.random.Generator
) -> tuple[Pixels, Window]:
    """An outline's surroundings and its window in them: mirrored, tilted, nearer or further, and less exactly boxed."""
    angle = np.radians(random.normal(0, _TILT_SPREAD_DEG))
    scale = np.exp(random.uniform(*np.log(_SCALE_RANGE)) + random.normal(0, _STRETCH_SPREAD, 2))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = turn * scale * (random.choice((1, -1)), 1)
    points = outline @ linear.T
    low, high = points.min(axis=0), points.max(axis=0)
    margins = CROP_MARGIN_PX + (high - low) * _EDGE_SPREAD * random.normal(size=(2, 2)).clip(-2, 2)
    low, high = low - margins[0], high + margins[1]
    width, height = np.rint(high - low + 1).astype(int).tolist()
    # `identify` is also given bare crops.
    reach_px = 0 if random.random() < _BARE_SHARE else round(context_share * max(width, height))
    size, matrix = (width + 2 * reach_px, height + 2 * reach_px), np.column_stack([linear, reach_px - low])
    blank = pixels.mean(axis=(0, 1)).tolist()
    window = slice(reach_px, reach_px + height), slice(reach_px, reach_px + width)
    return cast(Pixels, cv2.warpAffine(pixels, matrix, size, borderValue=blank)), window


def retone(warmth: Pixels, random: np.random.Generator) -> FloatArray:
    """Warmth as another day, camera or saved picture would give it."""
    tone = (warmth - warmth.min()) / (np.ptp(warmth) or 1)
    tone = tone ** np.float32(np.exp(random.normal(0, _GAMMA_SPREAD)))
    # Equipment can be colder than a sunlit wall behind it, and some pictures show hot as black.
    if random.random() < _INVERTED_SHARE:
        tone = 1 - tone
    if random.random() < _NOISY_SHARE:
        tone = tone + random.uniform(0, _LARGEST_NOISE) * random.standard_normal(tone.shape, np.float32)
    if random.random() < _PICTURE_SHARE:
        below, above = random.uniform(*_PICTURE_OVERHANG, 2)
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(*_JPEG_QUALITIES))]
        _, saved = cv2.imencode(".jpg", to_levels(tone, -below, 1 + above), quality)
        tone = cv2.imdecode(saved, cv2.IMREAD_GRAYSCALE)
    return np.asarray(tone, dtype=np.float32)
