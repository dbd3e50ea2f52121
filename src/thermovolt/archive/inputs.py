"""From an image to the classifier's input. Training and inference both come through here."""

from collections.abc import Sequence
from typing import Literal

import cv2
import numpy as np
from pydantic import Field

from thermovolt.equipment.inputs import resized, thermal_channels
from thermovolt.records.base import ByteArray, FloatArray, Point, Record

Channels = Literal["warmth", "grey", "colour"]
Fit = Literal["crop", "pad", "rescale"]
ValueRange = Literal["0..1", "-1..1"]
Pixels = FloatArray | ByteArray
"""Gapless warmth as floats (rows, columns), grey as bytes (rows, columns), or RGB as bytes (rows, columns, 3)."""
Window = tuple[slice, slice]
"""The rows and columns of an image that hold the equipment."""

MOBILENET = "mobilenet_v1"
CROP_MARGIN_PX = 8
WHOLE: Window = (slice(None), slice(None))
_RIM_SHARE = 0.19


class ClassifierSettings(Record):
    """What rebuilds a classifier's network and its preprocessing."""

    backbone: str = "convnext_atto.d2_in1k"
    """`mobilenet_v1`, or the name of a timm model."""
    relu: bool = False
    """Whether ReLU replaces a timm model's own activation."""
    width: float = Field(default=1.0, ge=0.05, le=4)
    """MobileNet's width multiplier."""
    first_width: int | None = Field(default=None, ge=1, le=256)
    """Channels of MobileNet's first layer, where that is wider than the multiplier makes it."""
    size_px: int = Field(default=128, ge=32, le=1024)
    channels: Channels = "warmth"
    fit: Fit = "rescale"
    value_range: ValueRange = "0..1"
    """Of grey and colour. Warmth is seen as the segmenter sees it."""
    trained_on: Literal["crops", "images"] = "crops"
    """Whether the network saw crops around single outlines, or images as they were."""
    context_share: float = Field(default=0.0, ge=0, le=4)
    """How far round a crop the network also sees, as a share of the crop's longer side."""
    unknown_below: float = Field(default=0.2, ge=0, le=1)

    @property
    def input_shape(self) -> tuple[int, int, int]:
        return (1 if self.channels == "grey" else 3, self.size_px, self.size_px)


def window_around(outline: Sequence[Point] | FloatArray, margin_px: int = CROP_MARGIN_PX) -> Window:
    """The rows and columns of an outline's bounding box with a margin."""
    points = np.rint(np.asarray(outline)).astype(int)
    left, top = np.maximum(points.min(axis=0) - margin_px, 0).tolist()
    right, bottom = np.maximum(points.max(axis=0) + margin_px + 1, 0).tolist()
    return slice(top, bottom), slice(left, right)


def framed(pixels: Pixels, window: Window, settings: ClassifierSettings) -> Pixels:
    """What the network is shown of the equipment in `window`.

    With context that is a square: the crop stretched over its middle, and the surroundings squeezed into its rim, so
    that it is plain which object is meant. Surroundings that the image lacks are blank.
    """
    crop = pixels[window]
    if not settings.context_share:
        return crop
    reach_px = max(round(settings.context_share * max(crop.shape[:2])), 1)
    view = np.full((crop.shape[0] + 2 * reach_px, crop.shape[1] + 2 * reach_px, *crop.shape[2:]), crop.mean(), "f")
    top, left = ((span.start or 0) - reach_px for span in window)
    seen = pixels[max(top, 0) : top + view.shape[0], max(left, 0) : left + view.shape[1]]
    view[max(-top, 0) :, max(-left, 0) :][: seen.shape[0], : seen.shape[1]] = seen
    rim_px = round(_RIM_SHARE * settings.size_px)
    for _ in range(2):  # Across, then down.
        bands = np.split(view, [reach_px, view.shape[1] - reach_px], axis=1)
        widths = (rim_px, settings.size_px - 2 * rim_px, rim_px)
        view = cv2.transpose(np.hstack([resized(b, (w, len(view))) for b, w in zip(bands, widths, strict=True)]))
    return view


def _scaled(image: FloatArray, scale: float) -> FloatArray:
    rows, columns = (max(round(side * scale), 1) for side in image.shape[:2])
    return resized(image, (columns, rows))


def shrunk(pixels: Pixels, size_px: int) -> Pixels:
    """Drop the detail that a network of `size_px` cannot see, keeping the aspect ratio and the type."""
    scale = size_px / min(pixels.shape[:2])
    if scale >= 1:
        return pixels
    smaller = _scaled(pixels.astype(np.float32), scale)
    return smaller.round().astype(np.uint8) if pixels.dtype == np.uint8 else smaller


def to_square(image: FloatArray, size_px: int, fit: Fit) -> FloatArray:
    """Cut out the middle, pad with zeros, or stretch."""
    rows, columns = image.shape[:2]
    if fit == "crop":
        side = min(rows, columns)
        top, left = (rows - side) // 2, (columns - side) // 2
        return resized(image[top : top + side, left : left + side], (size_px, size_px))
    if fit == "rescale":
        return resized(image, (size_px, size_px))
    inner = _scaled(image, size_px / max(rows, columns))
    top, left = (size_px - inner.shape[0]) // 2, (size_px - inner.shape[1]) // 2
    square = np.zeros((size_px, size_px, *inner.shape[2:]), np.float32)
    square[top : top + inner.shape[0], left : left + inner.shape[1]] = inner
    return square


def network_input(pixels: Pixels, settings: ClassifierSettings) -> FloatArray:
    """The (channels, rows, columns) input for pixels of the sort that `settings.channels` names."""
    image = shrunk(pixels, settings.size_px).astype(np.float32)
    if settings.channels == "warmth":
        return to_square(thermal_channels(image), settings.size_px, settings.fit).transpose(2, 0, 1)
    square: FloatArray = (
        np.atleast_3d(to_square(image, settings.size_px, settings.fit) / 255).clip(0, 1).transpose(2, 0, 1)
    )
    return square * 2 - 1 if settings.value_range == "-1..1" else square
