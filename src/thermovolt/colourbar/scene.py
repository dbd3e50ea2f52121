"""Where the thermal scene lies in a picture that has margins, or a photo round an inset."""

import numpy as np
from numpy.typing import NDArray

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.colours import ON_PALETTE, Inversion
from thermovolt.records.base import ByteArray, Mask

_EDGE_CONTRAST = 12
_MIN_STRAIGHT_SHARE = 0.35
_MIN_OUTSIDE_SHARE = 0.3
_MAX_THERMAL_SHARE_OUTSIDE = 0.2
_MIN_SCENE_SHARE = 0.08
_COARSE_SIDE = 160
_PLAIN_NOISE = 5
_MAX_PANEL_CLUTTER = 0.1


def find_scene(rgb: ByteArray, inversion: Inversion, written: Mask, bar: Box | None, *, grey: bool) -> Box:
    """The thermal part of the picture, without blank margins or the photo round an inset."""
    step = max(max(written.shape) // _COARSE_SIDE, 1)
    coarse = np.s_[::step, ::step]
    free = ~written[coarse]
    matched = inversion.misfit[coarse] < ON_PALETTE
    outside = free & (~matched | _blank(inversion, coarse))
    if bar:
        luma, bar = inversion.luma[coarse], bar.scaled(1 / step)
        outside |= (
            free & ~inversion.colourful[coarse] & (_panel(luma, free, bar) | _panel(luma.T, free.T, bar.transposed).T)
        )
    thermal = free & ~outside & (inversion.colourful[coarse] | grey)
    inner = _best_rectangle(thermal - 0.7 * outside - 0.02)
    whole = Box(0, 0, written.shape[1], written.shape[0])
    if inner.width * inner.height < _MIN_SCENE_SHARE * free.size:
        return whole
    left, right = _sides(rgb, thermal, outside, free, inner, step)
    top, bottom = _sides(rgb.swapaxes(0, 1), thermal.T, outside.T, free.T, inner.transposed, step)
    return Box(left, top, right, bottom)


def _blank(inversion: Inversion, coarse: tuple[slice, slice]) -> Mask:
    """The plain grey or white of the picture's corners, unless it is the palette's cold end, which sky can be."""
    luma = inversion.luma[coarse].astype(np.int16)
    plain = ~inversion.colourful[coarse] & (inversion.levels[coarse] > 64)
    corners = np.ix_([0, -1], [0, -1])
    return plain & np.isin(luma, luma[corners][plain[corners]][:, None] + np.arange(-_PLAIN_NOISE, _PLAIN_NOISE + 1))


def _panel(luma: ByteArray, free: Mask, bar: Box) -> Mask:
    """The columns of one plain colour, from top to bottom, in which a bar stands beside the scene."""
    from_left = bar.centre[0] < luma.shape[1] / 2
    inward = np.s_[:: 1 if from_left else -1]
    different = free & (np.abs(luma.astype(np.int16) - luma[0, 0 if from_left else -1]) > _PLAIN_NOISE)
    columns = np.logical_and.accumulate(different.mean(axis=0)[inward] < _MAX_PANEL_CLUTTER)[inward]
    return np.broadcast_to(columns & columns[bar.left : bar.right + 1].all(), luma.shape)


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
    """The sides of `inner`, in pixels, where a straight edge parts it from something else; else the picture's."""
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
