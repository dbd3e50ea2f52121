"""What a camera draws over the scene or round it: text, markers, margins and the photo behind an inset."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.colours import ON_PALETTE, Inversion, local_range
from thermovolt.records.base import ByteArray, Mask

_STROKE_CONTRAST = 40
_WHITE = 200
_BLACK = 45
_INK_MISFIT = 22
_HARD_EDGE = 100
_MIN_INK_PIXELS = 12
_EDGE_CONTRAST = 12
_MIN_STRAIGHT_SHARE = 0.35
_MIN_OUTSIDE_SHARE = 0.3
_MAX_THERMAL_SHARE_OUTSIDE = 0.2
_MIN_SCENE_SHARE = 0.08
_COARSE_SIDE = 160


@dataclass(frozen=True, eq=False)
class Markers:
    mask: Mask
    crosshairs: list[tuple[int, int]]
    """x, y of each spot meter."""
    has_box: bool
    """Whether readings may be those of a measuring box, and not of the whole picture."""


def may_hold_text(inversion: Inversion) -> bool:
    """A quick test for fine detail that is harder or whiter than a thermal lens and a palette would make it."""
    luma = inversion.luma
    fine = cv2.morphologyEx(luma, cv2.MORPH_TOPHAT, _kernel(_stroke_px(luma), _stroke_px(luma))) > _STROKE_CONTRAST
    hard_white = fine & (luma > _WHITE) & (local_range(luma, 3) > _HARD_EDGE // 2) & ~inversion.colourful
    return bool(np.count_nonzero(hard_white | fine & inversion.foreign) > _MIN_INK_PIXELS)


def find_markers(inversion: Inversion, written: Mask) -> Markers:
    """Crosshairs, boxes and icons: thin strokes of ink, exactly level and upright, that meet at right angles."""
    luma = inversion.luma
    thickness = _stroke_px(luma)
    length = max(max(luma.shape) // 70, 5) | 1
    off_palette = inversion.misfit > _INK_MISFIT
    inks = {cv2.MORPH_TOPHAT: off_palette | (luma > _WHITE), cv2.MORPH_BLACKHAT: off_palette & (luma < 2 * _BLACK)}
    level, upright = (
        _opened(_thin(luma, inks, across) & ~written, along)
        for across, along in ((_kernel(1, thickness), _kernel(length, 1)), (_kernel(thickness, 1), _kernel(1, length)))
    )
    reach = 2 * length + 1
    meeting = _grown(level, reach) & _grown(upright, reach)
    if not meeting.any():
        return Markers(meeting, [], has_box=False)
    strokes = _parts_touching(level | upright, meeting)
    drawn = strokes | _grown(strokes, reach) & (off_palette | (local_range(luma, 3) > _HARD_EDGE))
    crosshairs = _crosshairs(level & strokes, upright & strokes, length)
    for x, y in crosshairs:
        strokes[Box(x, y, x, y).grown(5 * length, 5 * length).window] = False
    return Markers(_grown(drawn, thickness - 2), crosshairs, has_box=bool(np.count_nonzero(strokes) > 8 * length))


def find_scene(rgb: ByteArray, inversion: Inversion, written: Mask, *, grey: bool) -> Box:
    """The thermal part of the picture, without blank margins or the photo round an inset."""
    step = max(max(written.shape) // _COARSE_SIDE, 1)
    coarse = np.s_[::step, ::step]
    free = ~written[coarse]
    matched = inversion.misfit[coarse] < ON_PALETTE
    outside = free & (~matched | _blank(inversion, coarse))
    thermal = free & ~outside & (inversion.colourful[coarse] | grey)
    inner = _best_rectangle(thermal - 0.7 * outside - 0.02)
    whole = Box(0, 0, written.shape[1], written.shape[0])
    if inner.width * inner.height < _MIN_SCENE_SHARE * free.size:
        return whole
    left, right = _sides(rgb, thermal, outside, free, inner, step)
    top, bottom = _sides(rgb.swapaxes(0, 1), thermal.T, outside.T, free.T, inner.transposed, step)
    return Box(left, top, right, bottom)


def among_foreign(inversion: Inversion) -> Mask:
    """Foreign colours with their fringes, and the greys in their midst, as where a photo is blended in."""
    size = max(max(inversion.foreign.shape) // 30, 5)
    crowded = cv2.blur(inversion.foreign * np.uint8(255), (size, size)) > 255 * _MIN_OUTSIDE_SHARE
    fringe = _grown(_opened(inversion.foreign, _kernel(2, 2)), 5) & (inversion.misfit > ON_PALETTE)
    return inversion.foreign | fringe | crowded & ~inversion.colourful


def cover(shape: tuple[int, ...], boxes: Sequence[Box]) -> Mask:
    mask = np.zeros(shape[:2], np.bool_)
    for box in boxes:
        mask[box.window] = True
    return mask


def _blank(inversion: Inversion, coarse: tuple[slice, slice]) -> Mask:
    """The plain grey or white of the picture's corners, unless it is the palette's cold end, which sky can be."""
    luma = inversion.luma[coarse].astype(np.int16)
    plain = ~inversion.colourful[coarse] & (inversion.levels[coarse] > 64)
    corners = np.ix_([0, -1], [0, -1])
    return plain & np.isin(luma, luma[corners][plain[corners]][:, None] + np.arange(-4, 5))


def _best_rectangle(gain: NDArray[np.floating]) -> Box:
    """A rectangle of high total gain, by choosing the best columns and the best rows in turn."""
    top, bottom = len(gain) // 3, len(gain) - len(gain) // 3
    for _ in range(3):
        left, right = _best_stretch(gain[top:bottom].sum(axis=0))
        top, bottom = _best_stretch(gain[:, left:right].sum(axis=1))
    return Box(left, top, right, bottom)


def _best_stretch(gain: NDArray[np.floating]) -> tuple[int, int]:
    total = np.concatenate([[0], gain.cumsum()])
    end = int((total - np.minimum.accumulate(total)).argmax())
    return int(total[: end + 1].argmin()), end


def _sides(rgb: ByteArray, thermal: Mask, outside: Mask, free: Mask, inner: Box, step: int) -> tuple[int, int]:
    """The left and right of `inner` in pixels where a straight edge parts it from something else; else the picture's."""
    rows = slice(inner.top, inner.bottom)
    sides = []
    for column, beyond, inward, fallback in (
        (inner.left, slice(0, inner.left), 1, 0),
        (inner.right, slice(inner.right, None), -1, rgb.shape[1]),
    ):
        area = np.count_nonzero(free[rows, beyond])
        start = max((column - 3) * step, 0)
        strip = rgb[inner.top * step : inner.bottom * step : step, start : (column + 3) * step].astype(np.int16)
        contrast = np.abs(np.diff(strip, axis=1)).max(axis=2)
        parted = (
            outside[rows, beyond].sum() > _MIN_OUTSIDE_SHARE * area
            and thermal[rows, beyond].sum() < _MAX_THERMAL_SHARE_OUTSIDE * area
            and (contrast > _EDGE_CONTRAST).mean(axis=0).max(initial=0) > _MIN_STRAIGHT_SHARE
        )
        # One pixel further in, because the edge itself is a blend.
        sides.append(start + int(contrast.mean(axis=0).argmax()) + 1 + inward if parted else fallback)
    return sides[0], sides[1]


def _crosshairs(level: Mask, upright: Mask, length: int) -> list[tuple[int, int]]:
    """Points with a level stroke on both sides, and an upright one above and below."""
    reach = 2 * length + 1
    centres = np.ones_like(level)
    for strokes, arm, slack in ((level, _kernel(reach, 1), _kernel(1, 3)), (upright, _kernel(1, reach), _kernel(3, 1))):
        # Only the part of an arm that is clear of the centre counts, or a corner would pass for a cross.
        arm.flat[: length // 2 + 1] = 0
        thick = cv2.dilate(strokes.view(np.uint8), slack)
        centres &= cv2.dilate(thick, arm, anchor=(0, 0)).view(np.bool_)
        centres &= cv2.dilate(thick, arm[::-1, ::-1], anchor=(arm.shape[1] - 1, arm.shape[0] - 1)).view(np.bool_)
    contours, _ = cv2.findContours(_grown(centres, 3).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [(x + across // 2, y + down // 2) for x, y, across, down in map(cv2.boundingRect, contours)]


def _thin(luma: ByteArray, inks: dict[int, Mask], across: ByteArray) -> Mask:
    light, dark = (ink & (cv2.morphologyEx(luma, hat, across) > _STROKE_CONTRAST) for hat, ink in inks.items())
    return light | dark


def _parts_touching(mask: Mask, seeds: Mask) -> Mask:
    count, parts = cv2.connectedComponents(mask.view(np.uint8))
    touching = np.zeros(count, np.bool_)
    touching[parts[seeds & mask]] = True
    kept = np.zeros_like(mask)
    kept[mask] = touching[parts[mask]]
    return kept


def _stroke_px(image: ByteArray) -> int:
    """Just wider than the lines that cameras draw on a picture of this size."""
    return max(max(image.shape) // 130, 5) | 1


def _kernel(width: int, height: int) -> ByteArray:
    return np.ones((height, width), np.uint8)


def _grown(mask: Mask, size: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), _kernel(size, size)).view(np.bool_)


def _opened(mask: Mask, kernel: ByteArray) -> Mask:
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, kernel).view(np.bool_)
