"""Crosshairs, measuring boxes and icons: strokes of ink that are exactly level or upright."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.colours import Inversion, local_range
from thermovolt.colourbar.strokes import HARD_EDGE, INK_MISFIT, WHITE, grown, opened, standing_out, stroke_px
from thermovolt.records.base import Mask

_BLACK = 70
_MAX_ARMS = 120
_CENTRING_PX = 1.6
_MAX_ELONGATION = 1.45
_CROSSHAIR_FRACTIONS = (1 / 50, 1 / 4)


@dataclass(frozen=True, eq=False)
class Markers:
    mask: Mask
    crosshairs: list[Box]
    has_box: bool
    """Whether readings may be those of a measuring box, and not of the whole picture."""


def find_markers(inversion: Inversion, hidden: Mask) -> Markers:
    """Thin wires and steelwork also make level and upright lines, so strokes count only where they cross or meet."""
    luma = inversion.luma
    thickness = stroke_px(luma)
    length = max(max(luma.shape) // 70, 5) | 1
    off_palette = inversion.misfit > INK_MISFIT
    light_ink, dark_ink = (off_palette | (luma > WHITE)) & ~hidden, (luma < _BLACK) & ~hidden
    light = standing_out(luma, 1, thickness) & light_ink, standing_out(luma, thickness, 1) & light_ink
    dark = standing_out(~luma, 1, thickness) & dark_ink, standing_out(~luma, thickness, 1) & dark_ink
    crosshairs: list[Box] = []
    for level, upright in (light, dark):
        for found in _crosshairs(opened(level, length // 2 | 1, 1), opened(upright, 1, length // 2 | 1)):
            if not any(found.overlap(other) for other in crosshairs):
                crosshairs.append(found)
    level = opened(light[0] | dark[0] & off_palette, length, 1)
    upright = opened(light[1] | dark[1] & off_palette, 1, length)
    strokes = _parts_touching(level | upright, grown(level, length + 2) & grown(upright, length + 2))
    ink = off_palette | (local_range(luma, 3) > HARD_EDGE)
    drawn = strokes | grown(strokes, length + 2) & ink
    for crosshair in crosshairs:
        window = crosshair.grown(2, 2).window
        drawn[window] |= ink[window] | light[0][window] | light[1][window] | dark[0][window] | dark[1][window]
        strokes[window] = False
    return Markers(grown(drawn, thickness - 2), crosshairs, has_box=bool(np.count_nonzero(strokes) > 8 * length))


def _crosshairs(level: Mask, upright: Mask) -> Iterator[Box]:
    """Where a level span and an upright span of about the same size share their middle. The largest come first."""
    across, down = _spans(level, 0), _spans(upright, 1)
    smallest, largest = (fraction * max(level.shape) for fraction in _CROSSHAIR_FRACTIONS)
    across, down = (spans[(spans[:, 2] > smallest) & (spans[:, 2] < largest)] for spans in (across, down))
    across = across[np.argsort(-across[:, 2])]
    centred = (np.abs(across[:, None, :2] - down[:, :2]) < _CENTRING_PX).all(axis=2)
    alike = np.abs(np.log(across[:, None, 2] / down[:, 2])) < np.log(_MAX_ELONGATION)
    for i, j in np.argwhere(centred & alike):
        x, y, width, height = down[j, 0], across[i, 1], across[i, 2], down[j, 2]
        yield Box(round(x - width / 2), round(y - height / 2), round(x + width / 2), round(y + height / 2))


def _spans(strokes: Mask, axis: int) -> NDArray[np.float64]:
    """x, y of the middle and the length of each stroke along `axis`, and of each pair of like strokes in line."""
    contours, _ = cv2.findContours(strokes.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    boxes = np.array([cv2.boundingRect(contour) for contour in contours], np.float64).reshape(-1, 4)
    boxes = boxes[boxes[:, 2 + axis] > boxes[:, 3 - axis]]
    boxes = boxes[np.argsort(-boxes[:, 2 + axis])[:_MAX_ARMS]]
    middles, lengths = boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2 + axis]
    apart = np.abs(middles[:, None] - middles)
    paired = (apart[..., 1 - axis] <= 1) & (apart[..., axis] < 5 * lengths) & (lengths < 1.7 * lengths[:, None])
    first, second = np.nonzero(np.triu(paired & paired.T))
    extents = apart[first, second, axis] + (lengths[first] + lengths[second]) / 2
    return np.column_stack([(middles[first] + middles[second]) / 2, extents])


def _parts_touching(mask: Mask, seeds: Mask) -> Mask:
    kept = np.zeros_like(mask)
    if (mask & seeds).any():
        parts = cv2.connectedComponents(mask.view(np.uint8))[1]
        kept[mask] = np.isin(parts[mask], parts[mask & seeds])
    return kept
