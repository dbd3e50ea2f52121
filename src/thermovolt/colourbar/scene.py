"""Where the thermal scene lies in a picture that has margins, a page, or a photo round an inset."""

import cv2
import numpy as np

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.colours import COLOURFUL, ON_PALETTE, ColourKey, saturation, to_metric
from thermovolt.colourbar.layers import Layers, best_stretch, blobs
from thermovolt.records.base import ByteArray, FloatArray

_MIN_SCENE_SHARE = 0.03
_RIVAL_SHARE = 0.3
_COLOUR_GRID_SIDE = 96
_EDGE_REACH_CELLS = 5
_EDGE_CONTRAST = 12
_ISOTHERM_SHARE = 0.15
_BLACK = 8
_BLEND_PX = 2
_BORDER_PX = 3
_MIN_STRAIGHT_SHARE = 0.35
_MOSTLY_OUTSIDE = 0.65
_SURELY_OUTSIDE = 0.9
_OUTSIDE_BY_STRAIGHT_SHARE = (0.8, 1.0), (_MOSTLY_OUTSIDE, 0.45)
"""Scenes seldom hold a ruled edge from side to side, so what lies before one need look less like a photo."""


def find_scene(rgb: ByteArray, layers: Layers, key: ColourKey | None = None, bar: Box | None = None) -> Box:
    """The thermal part of the picture; of several, the one nearest the bar. With none, the whole picture."""
    whole = Box(0, 0, rgb.shape[1], len(rgb))
    outside, free = _with_colours(rgb, layers, key) if key else layers.chances["outside"], 1 - layers.chances["ink"]
    if bar:
        free[bar.grown(*[layers.cell_px] * 2).scaled(1 / layers.cell_px).window] = 0
    thermal = np.asarray(cv2.blur((1 - outside) * free, (7, 7)) ** 2, np.float32)
    patches = [patch for patch in blobs(thermal) if patch.area > _MIN_SCENE_SHARE * thermal.size]
    if not patches:
        return whole
    inner = patches[0]
    if bar:
        rivals = [patch for patch in patches if patch.area > _RIVAL_SHARE * inner.area]
        inner = min(rivals, key=lambda patch: max(*patch.scaled(layers.cell_px).gaps(bar), 0))
    gain = (0.5 - outside) * free
    for _ in range(2):
        left, right = _stretch_round(gain[inner.top : inner.bottom].sum(axis=0), inner.left, inner.right)
        top, bottom = _stretch_round(gain[:, left:right].sum(axis=1), inner.top, inner.bottom)
        inner = Box(left, top, right, bottom)
    left, right = _sides(rgb, outside, free, inner, layers.cell_px)
    top, bottom = _sides(rgb.swapaxes(0, 1), outside.T, free.T, inner.transposed, layers.cell_px)
    return Box(left, top, right, bottom) if left < right and top < bottom else whole


def _with_colours(rgb: ByteArray, layers: Layers, key: ColourKey) -> FloatArray:
    """The chance of being outside, once the palette is known. Only its greys, black and white stay in doubt."""
    step = max(max(rgb.shape) // _COLOUR_GRID_SIDE, 1)
    colours = to_metric(rgb[step // 2 :: step, step // 2 :: step] if min(rgb.shape[:2]) > step else rgb)
    on_palette = key.nearest(colours.reshape(-1, 3), every=2)[1].reshape(colours.shape[:2]) < ON_PALETTE
    outside = layers.chances["outside"]
    # Black, and under an isotherm any grey, may be the scene below its scale.
    has_greys = (saturation(key.colours) < COLOURFUL / 2).mean() > _ISOTHERM_SHARE
    below_scale = (saturation(colours) < COLOURFUL / 4) & (has_greys | (colours[..., 0] < _BLACK))
    own, foreign = (
        cv2.resize(mask.astype(np.float32), outside.shape[::-1])
        for mask in (on_palette & (saturation(colours) > COLOURFUL), ~on_palette & ~below_scale)
    )
    if key.is_grey:  # A white-hot scene can look much like a photo.
        outside = outside * (outside > _SURELY_OUTSIDE)
    return np.asarray(np.clip(outside + (foreign - own) / 2, 0, 1), np.float32)


def _stretch_round(gain: FloatArray, start: int, stop: int) -> tuple[int, int]:
    """The best stretch through the best place in the given one."""
    pinned = gain.copy()
    pinned[start + gain[start:stop].argmax()] += np.abs(gain).sum() + 1
    return best_stretch(pinned)


def _sides(rgb: ByteArray, outside: FloatArray, free: FloatArray, inner: Box, cell_px: int) -> tuple[int, int]:
    """The scene's left and right, in pixels."""
    rows, width = slice(inner.top, inner.bottom), rgb.shape[1]
    strip = np.ascontiguousarray(rgb[inner.top * cell_px : inner.bottom * cell_px : cell_px])
    contrast = np.max(cv2.split(cv2.absdiff(strip[:, 1:], strip[:, :-1])), axis=0)
    straight = (contrast > _EDGE_CONTRAST).mean(axis=0)
    weights = np.stack([(outside * free)[rows].sum(axis=0), free[rows].sum(axis=0)]).repeat(cell_px, axis=1)
    weights = np.pad(weights, ((0, 0), (0, cell_px)), "edge")[:, :width]
    left = _start(straight, weights, inner.left * cell_px, cell_px)
    return left, width - _start(straight[::-1], weights[:, ::-1], max(width - inner.right * cell_px, 0), cell_px)


def _start(straight: FloatArray, weights: FloatArray, guess: int, cell_px: int) -> int:
    """The straight edge, near `guess` or else before it, that has little of the scene before it.

    With none, what lies before `guess` is left out only if it is surely outside.
    """
    totals = weights.cumsum(axis=1)[:, :-1]
    outside_before = totals[0] / (totals[1] + 1e-6)
    reach = _EDGE_REACH_CELLS * cell_px
    needed = np.interp(straight, *_OUTSIDE_BY_STRAIGHT_SHARE)
    edges = np.flatnonzero(((straight > _MIN_STRAIGHT_SHARE) & (outside_before > needed))[: guess + reach])
    border = np.flatnonzero(straight[:_BORDER_PX] > _MOSTLY_OUTSIDE)
    if guess and edges.size:
        near = edges[edges > edges[-1] - 2 * reach]
        # Of a frame's edges the innermost counts, and a little further in, because the edge itself is a blend.
        return int(near[straight[near] > 0.8 * straight[near].max()][-1]) + 1 + _BLEND_PX
    if guess and outside_before[min(guess, len(straight)) - 1] > _SURELY_OUTSIDE:
        return guess + cell_px
    return int(border[-1]) + 1 if border.size else 0
