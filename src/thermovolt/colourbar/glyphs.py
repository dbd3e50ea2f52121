"""A label's characters as shapes. The recogniser can overlook a plain minus sign, so it is also sought by shape."""

from dataclasses import dataclass

import cv2
import numpy as np

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.colours import to_metric
from thermovolt.records.base import ByteArray

_WORKING_HEIGHT_PX = 48
_LEFT_MARGIN = 0.5
_INK_SHARE = 0.5
_DIGIT_HEIGHTS = (0.3, 0.92)
# In heights of a digit.
_MINUS_WIDTHS = (0.22, 1.0)
_MINUS_MAX_THICKNESS = 0.3
_MINUS_LEVELS = (0.35, 0.75)
_MINUS_MAX_GAP = 0.6


@dataclass(frozen=True, eq=False)
class Glyphs:
    picture: ByteArray
    """The characters alone, dark on white, with a plain margin."""
    has_minus: bool


def isolate_glyphs(rgb: ByteArray, line: Box) -> Glyphs | None:
    """None if the characters cannot be told from what is behind them."""
    zoom = _WORKING_HEIGHT_PX / line.height
    wider = line._replace(left=max(line.left - round(_LEFT_MARGIN * line.height), 0))
    crop = to_metric(np.asarray(cv2.resize(rgb[wider.window], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)))
    core = line.moved(-wider.left, -wider.top).grown(-0.2 * line.height, -0.17 * line.height).scaled(zoom)
    if core.width < 2:
        return None
    # Hue is blurred across strokes, so ink is told by brightness, in the direction in which the core strays furthest.
    luma = crop[..., 0] - np.median(crop[core.window][..., 0])
    darkest, brightest = np.percentile(luma[core.window], (2, 98))
    ink = np.clip(luma / (brightest if brightest > -darkest else darkest or 1), 0, 1)
    _, _, stats, _ = cv2.connectedComponentsWithStats((ink > _INK_SHARE).view(np.uint8))
    shapes = [Box(x, y, x + width, y + height) for x, y, width, height, _ in stats[1:].tolist()]
    tall = [
        shape
        for shape in shapes
        if _DIGIT_HEIGHTS[0] < shape.height / _WORKING_HEIGHT_PX < _DIGIT_HEIGHTS[1] and shape.overlap(core) > 0.5
    ]
    if not tall:
        return None
    first = min(tall)
    minuses = [shape for shape in shapes if _is_minus_before(shape, first)]
    extent = Box(
        min((*minuses, first, core)).left,
        min(shape.top for shape in tall),
        max(core.right, *(shape.right for shape in tall)),
        max(shape.bottom for shape in tall),
    )
    plain = np.pad(ink[extent.grown(2, 3).window], ((first.height // 4,), (first.height // 2,)))
    picture = cv2.cvtColor((255 * (1 - plain)).astype(np.uint8), cv2.COLOR_GRAY2RGB)
    return Glyphs(np.asarray(picture), has_minus=bool(minuses))


def _is_minus_before(shape: Box, digit: Box) -> bool:
    return (
        _MINUS_WIDTHS[0] < shape.width / digit.height < _MINUS_WIDTHS[1]
        and shape.height < min(_MINUS_MAX_THICKNESS * digit.height, 0.9 * shape.width)
        and _MINUS_LEVELS[0] < (shape.centre[1] - digit.top) / digit.height < _MINUS_LEVELS[1]
        and -0.1 < (digit.left - shape.right) / digit.height < _MINUS_MAX_GAP
    )
