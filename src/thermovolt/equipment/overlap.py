"""How far two outlines cover the same ground."""

import cv2
import numpy as np

from thermovolt.records.base import FloatArray

_GRID = 64


def outline_areas(first: FloatArray, second: FloatArray) -> tuple[int, int, int]:
    """The areas of two outlines (n, 2) and of their common part, in cells of a grid laid over both."""
    left, top, width, height = cv2.boundingRect(np.concatenate([first, second]))
    origin, scale = np.array([left, top], np.float32), np.array([_GRID / width, _GRID / height], np.float32)
    masks = np.zeros((2, _GRID + 1, _GRID + 1), np.uint8)
    for mask, outline in zip(masks, (first, second), strict=True):
        cv2.fillPoly(mask, [((outline - origin) * scale).astype(np.int32)], (1,))
    return cv2.countNonZero(masks[0]), cv2.countNonZero(masks[1]), cv2.countNonZero(masks[0] & masks[1])


def outline_overlap(first: FloatArray, second: FloatArray) -> float:
    """Intersection over union."""
    first_area, second_area, common = outline_areas(first, second)
    return common / (first_area + second_area - common)
