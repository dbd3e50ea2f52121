"""Telling strokes of ink from the scene, by brightness and shape."""

import cv2
import numpy as np

from thermovolt.records.base import ByteArray, Mask

WHITE = 200
INK_MISFIT = 22
"""A colour this far from the palette, in a stroke, was drawn."""
HARD_EDGE = 100
"""A step in brightness between neighbouring pixels that a thermal lens seldom makes."""

_STROKE_CONTRAST = 35


def stroke_px(image: ByteArray) -> int:
    """Just wider than the lines that cameras draw on a picture of this size."""
    return max(max(image.shape) // 130, 5) | 1


def standing_out(luma: ByteArray, width: int, height: int) -> Mask:
    """Bright details into which a rectangle of this size does not fit."""
    return cv2.morphologyEx(luma, cv2.MORPH_TOPHAT, np.ones((height, width), np.uint8)) > _STROKE_CONTRAST


def grown(mask: Mask, size: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones((size, size), np.uint8)).view(np.bool_)


def opened(mask: Mask, width: int, height: int) -> Mask:
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, np.ones((height, width), np.uint8)).view(np.bool_)
