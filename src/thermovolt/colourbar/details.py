"""Hot details of a few pixels, which are sharp enough to pass for ink and too small for JPEG to keep their hue."""

import cv2
import numpy as np

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.colours import ON_PALETTE, ColourKey, grown, to_metric
from thermovolt.records.base import ByteArray, FloatArray, Mask

_MAX_DETAILS = 200
_RING_PX = 3
_CORE_SHARE = 0.6
_SOLID_SHARE = 0.62
"""Of its box. A disc fills more; a pointer's triangle, a cross or a ring fills less."""
_MIN_RISE_LEVELS = 60
_KEPT_HUE_SHARES = np.linspace(0.2, 1, 9, dtype=np.float32)


def restore_hot_details(
    rgb: ByteArray, key: ColourKey, levels: ByteArray, measured: Mask, *, printed: Mask, largest_px: int
) -> None:
    """Measure each small gap that holds a solid blot in a hot colour, and is no part of anything `printed`.

    Cameras draw their markers in strokes, so as not to hide the scene. A hot detail is solid.
    """
    gaps = cv2.findContours(grown(~measured, 3).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = [Box(x, y, x + width, y + height) for x, y, width, height in map(cv2.boundingRect, gaps)]
    around = [box.grown(_RING_PX, _RING_PX) for box in boxes if max(box.width, box.height) <= largest_px]
    lone = [box.window for box in around if box == box.within(rgb.shape) and not printed[box.window].any()]
    for window in lone[:_MAX_DETAILS]:
        ring = measured[window].copy()
        ring[1:-1, 1:-1] = False
        if np.count_nonzero(ring) < 1.5 * (sum(ring.shape) - 2):
            continue
        colours = to_metric(rgb[window])
        behind = np.median(colours[ring], axis=0)
        contrast = np.linalg.norm(colours - behind, axis=2)
        core = contrast >= _CORE_SHARE * contrast.max()
        _, _, width, height = cv2.boundingRect(core.view(np.uint8))
        if core.sum() < _SOLID_SHARE * width * height or (core & ring).any():
            continue
        level, misfit = _unblended(key, np.median(colours[core], axis=0), behind)
        level_behind = int(np.median(levels[window][ring]))
        if misfit < ON_PALETTE and level > level_behind + _MIN_RISE_LEVELS:
            levels[window][core & ~measured[window]] = level
            measured[window] |= core


def _unblended(key: ColourKey, colour: FloatArray, behind: FloatArray) -> tuple[int, float]:
    """The level that looks most like `colour` once its hue has run into what is `behind` it, and how far off it is."""
    kept = np.stack([np.ones_like(_KEPT_HUE_SHARES), _KEPT_HUE_SHARES, _KEPT_HUE_SHARES], axis=1)[:, None]
    misfits = np.linalg.norm(behind + kept * (key.colours - behind) - colour, axis=2).min(axis=0)
    return int(misfits.argmin()), float(misfits.min())
