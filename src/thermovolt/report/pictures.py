"""The pictures kept with each measurement, so that a report never needs the original file.

No finding is drawn in, because a review may change it. A thermal picture carries its own display range in its JPEG
comment, so its scale can never belong to another rendering.
"""

import io
import json
import math
from statistics import median
from typing import Any

import cv2
import numpy as np
from PIL import Image

from thermovolt.equipment.registration import register
from thermovolt.grading.image import suspects_of
from thermovolt.heating.like_parts import Shot
from thermovolt.heating.scene import quantiles
from thermovolt.palettes import colourise
from thermovolt.records.base import ByteArray, FloatArray
from thermovolt.records.display import Display
from thermovolt.records.measurement import Measurement, Suspect
from thermovolt.records.thermogram import Thermogram
from thermovolt.store import store

THUMBNAIL, THERMAL, PHOTO = "thumbnail", store.THERMAL, "photo"

_THUMBNAIL_SIDE_PX, _THUMBNAIL_QUALITY = 144, 62
_SMALL_SIDE_PX, _SMALL_QUALITY = 320, 70
_LARGE_SIDE_PX, _LARGE_QUALITY = 640, 88
_PHOTO_QUALITY = 78
_BLACK_LEVEL = 32
_SAMPLED_PIXELS = 8000
_SCENE_SHARES = (0.01, 0.6, 0.999)
_LEAST_SPAN_K = 4.0
_LEAST_DEPTH_K = 6.0
_WHOLE_HEIGHT_K = 20.0
"""A hotter spot is let run off the top of the scale, or the equipment around it could not be made out."""
_DEPTH_PER_HEIGHT = (0.25, 1.2)
"""Bounds on the span below the equipment, over the span above it, which keep a cold sky from taking the palette."""


def render_pictures(
    thermogram: Thermogram, measurement: Measurement, display: Display | None = None
) -> dict[str, bytes]:
    """A thumbnail and a thermal picture; with suspects or a `display`, the picture is large and comes with the photo.

    Any other image still gets a small picture, since a twin or a reviewer may give it a finding later.
    """
    values = thermogram.warmth if thermogram.celsius is None else thermogram.celsius
    suspects = suspects_of(Shot(measurement))
    is_large, shown = bool(suspects or display), display or Display()
    low, high = shown.span or _choose_range(values, measurement, suspects, in_celsius=thermogram.celsius is not None)
    side_px, quality = (_LARGE_SIDE_PX, _LARGE_QUALITY) if is_large else (_SMALL_SIDE_PX, _SMALL_QUALITY)
    # Painted first: averaged with a cold sky or a gap, a wire would vanish.
    thermal = _shrink(colourise(values, low, high, shown.palette), round(side_px * shown.zoom))
    if shown.blend and thermogram.visible is not None and (registration := register(thermogram)):
        photo = registration.aligned(thermogram.visible, (thermal.shape[1], thermal.shape[0]))
        thermal = np.asarray(cv2.addWeighted(thermal, 1 - shown.blend, photo, shown.blend, 0), np.uint8)
    else:
        shown = shown.model_copy(update={"blend": 0})
    range_c = None if thermogram.celsius is None else (low, high)
    comment = json.dumps({"range_c": range_c, "display": shown.model_dump(exclude_defaults=True)})
    pictures = {
        THUMBNAIL: _encode(_shrink(_in_view(thermal, shown, measurement), _THUMBNAIL_SIDE_PX), _THUMBNAIL_QUALITY),
        THERMAL: _encode(thermal, quality, comment),
    }
    if is_large and thermogram.small_visible is not None and _shows_something(thermogram.small_visible):
        pictures[PHOTO] = _encode(_shrink(thermogram.small_visible, _LARGE_SIDE_PX), _PHOTO_QUALITY)
    return pictures


def render_sketch(celsius: FloatArray, range_c: tuple[float, float]) -> bytes:
    """A thermal picture on a given scale."""
    return _encode(colourise(celsius, *range_c, Display().palette), _LARGE_QUALITY, json.dumps({"range_c": range_c}))


def display_range_c(thermal_picture: bytes) -> tuple[float, float] | None:
    """The temperatures at the two ends of the palette; None if the image holds no temperatures."""
    range_c = _comment(thermal_picture)["range_c"]
    return None if range_c is None else (range_c[0], range_c[1])


def display_of(thermal_picture: bytes) -> Display:
    return Display.model_validate(_comment(thermal_picture).get("display", {}))


def _comment(thermal_picture: bytes) -> Any:
    with Image.open(io.BytesIO(thermal_picture)) as picture:
        return json.loads(picture.info["comment"])


def _shows_something(photo: ByteArray) -> bool:
    """A photo taken at night is often all black, and then a close-up is a better use of its place."""
    return bool(_shrink(photo, _THUMBNAIL_SIDE_PX).max() > _BLACK_LEVEL)


def _in_view(rgb: ByteArray, display: Display, measurement: Measurement) -> ByteArray:
    def stretch(length: int, share: float) -> slice:
        part = math.ceil(length / display.zoom)
        start = min(max(round(share * length - part / 2), 0), length - part)
        return slice(start, start + part)

    x, y = display.centre or (0, 0)
    return rgb[stretch(rgb.shape[0], y / measurement.height), stretch(rgb.shape[1], x / measurement.width)]


def _choose_range(
    values: FloatArray, measurement: Measurement, suspects: list[Suspect], *, in_celsius: bool
) -> tuple[float, float]:
    """Level and span as a thermographer would set them: on the equipment, and narrow for voltage heating."""
    step = max(1, round(math.sqrt(values.size / _SAMPLED_PIXELS)))
    sample = values[::step, ::step]
    sample = sample[np.isfinite(sample)]
    if not sample.size:
        return 0.0, _LEAST_SPAN_K
    coldest, typical, high = quantiles(sample, _SCENE_SHARES)
    if not in_celsius:
        return coldest, high if high > coldest else coldest + 1
    means_c = [unit.mean_c for unit in measurement.equipment if unit.mean_c is not None]
    if means_c:
        typical = median(means_c)
    readings_c = [c for suspect in suspects for c in (suspect.max_c, suspect.reference.celsius) if c is not None]
    if readings_c and all(suspect.heating == "voltage" for suspect in suspects):
        typical, high = min(readings_c), max(readings_c) + 1
    height_k = max(high, typical, *readings_c) - typical
    high = typical + min(height_k, max(_WHOLE_HEIGHT_K, height_k / 2))
    least_depth_k, most_depth_k = (share * (high - typical) for share in _DEPTH_PER_HEIGHT)
    depth_k = min(max(typical - coldest, least_depth_k), max(most_depth_k, _LEAST_DEPTH_K))
    low = math.floor(typical - depth_k)
    return float(low), max(float(math.ceil(high)), low + _LEAST_SPAN_K, math.nextafter(low, math.inf))


def _shrink(rgb: ByteArray, longest_side_px: int) -> ByteArray:
    # Halving is OpenCV's fast case of area averaging, and the last step is then too small to alias.
    while max(rgb.shape[:2]) >= 2 * longest_side_px and min(rgb.shape[:2]) > 1:
        half = (rgb.shape[1] // 2, rgb.shape[0] // 2)
        rgb = np.asarray(cv2.resize(rgb[: 2 * half[1], : 2 * half[0]], half, interpolation=cv2.INTER_AREA))
    scale = longest_side_px / max(rgb.shape[:2])
    if scale >= 1:
        return rgb
    size = (max(1, round(rgb.shape[1] * scale)), max(1, round(rgb.shape[0] * scale)))
    return np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_LINEAR))


def _encode(rgb: ByteArray, quality: int, comment: str = "") -> bytes:
    encoded = io.BytesIO()
    Image.fromarray(rgb).save(encoded, "JPEG", quality=quality, comment=comment)
    return encoded.getvalue()
