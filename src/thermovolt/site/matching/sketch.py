"""A small copy of a thermogram, which is enough to recognise it and to show it on another scale."""

import io
import json
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from thermovolt.equipment.inputs import gapless, resized, unit_tone
from thermovolt.palettes import grey_histogram
from thermovolt.records.base import ByteArray, FloatArray
from thermovolt.records.thermogram import Thermogram

_SIDE_PX, _QUALITY = 256, 80
_LEVELS = 1024
_KNOTS = np.linspace(0, 255, 52)
_OUTLIER_SHARE = 0.08
"""Of the tones, at each end: for hot spots and deep sky, which would otherwise leave the rest too few."""


def fitted(size: tuple[int, int], side_px: int) -> tuple[int, int]:
    """Width and height in the same proportion, the longer being `side_px`."""
    width, height = (max(8, round(side * side_px / max(size))) for side in size)
    return width, height


@dataclass(frozen=True, eq=False)
class Sketch:
    tone: ByteArray
    """Rises with temperature, most steeply where most of the scene lies."""
    size: tuple[int, int]
    """Width and height of the thermogram."""
    knots_c: tuple[float, ...] | None = None
    """The temperatures of evenly spaced tones."""

    @classmethod
    def of(cls, thermogram: Thermogram) -> "Sketch":
        values = thermogram.warmth if thermogram.celsius is None else thermogram.celsius
        size = values.shape[1], values.shape[0]
        small = gapless(values, fitted(size, _SIDE_PX))
        unit = unit_tone(small)
        inner = np.clip(unit, 0, 1)
        levels = (inner * (_LEVELS - 1)).astype(np.intp)
        # The root keeps an even sky from taking most of the tones for its noise.
        curve = np.sqrt(np.bincount(levels[::2, ::2].ravel(), minlength=_LEVELS)).cumsum()
        tone = ((1 - 2 * _OUTLIER_SHARE) * curve / curve[-1]).astype(np.float32).take(levels) + _OUTLIER_SHARE
        beyond = unit - inner
        tone += _OUTLIER_SHARE * beyond / max(float(np.abs(beyond).max()), _OUTLIER_SHARE)
        tones = cv2.convertScaleAbs(tone, alpha=255).astype(np.uint8)
        return cls(tones, size, None if thermogram.celsius is None else _knots(tones, small))

    @classmethod
    def from_jpeg(cls, jpeg: bytes, size: tuple[int, int]) -> "Sketch":
        """From `jpeg()`, or from any picture whose brightness rises with temperature."""
        with Image.open(io.BytesIO(jpeg)) as picture:
            knots_c = json.loads(picture.info.get("comment", "{}")).get("knots_c")
            return cls(np.asarray(picture.convert("L")), size, knots_c and tuple(knots_c))

    def jpeg(self) -> bytes:
        encoded = io.BytesIO()
        Image.fromarray(self.tone).save(
            encoded, "JPEG", quality=_QUALITY, comment=json.dumps({"knots_c": self.knots_c})
        )
        return encoded.getvalue()

    def shrunk(self, side_px: int) -> FloatArray:
        return resized(self.tone.astype(np.float32), fitted(self.size, side_px))

    def celsius(self) -> FloatArray | None:
        """Roughly, and on the sketch's own grid."""
        if self.knots_c is None:
            return None
        return np.interp(np.arange(256), _KNOTS, self.knots_c).astype(np.float32).take(self.tone)


def _knots(tones: ByteArray, celsius: FloatArray) -> tuple[float, ...]:
    counts, sums = grey_histogram(tones), np.bincount(tones.ravel(), celsius.ravel())
    (used,) = np.nonzero(counts)
    return tuple(np.interp(_KNOTS, used, sums[used] / counts[used]).round(1).tolist())
