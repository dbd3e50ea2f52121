"""From the segmenter's map of insulation to the stretches of a column's axis that are sheds in plain view."""

import cmath

import cv2
import numpy as np

from thermovolt.equipment.regions import Region
from thermovolt.records.base import FloatArray

CELL_PX = 4
"""The side of the map's cells, in the network's pixels."""
_SHORTEST_STRETCH_PX = 4
_EVEN_SLENDERNESS = 4
"""That of sheds three times as long as wide, whose shape counts as much as the network's angle."""
_METAL_WEIGHT = 0.02
"""Enough to give an axis to a column that shows no sheds."""


def insulation_stretches(maps: FloatArray, outline: FloatArray) -> FloatArray:
    """(stretches, 2, 2): x, y of their ends, from the top down. Both they and `outline` are in the network's pixels.

    `maps` (rows, columns, 3) holds each cell's probability of insulation, and its axis as a doubled angle.
    """
    region = Region.inside(outline, (maps.shape[0] * CELL_PX, maps.shape[1] * CELL_PX))
    if not region.mask.any():
        return np.zeros((0, 2, 2), np.float32)
    top, left = (side.start for side in region.window)
    to_cells = np.array([[1, 0, left - (CELL_PX - 1) / 2], [0, 1, top - (CELL_PX - 1) / 2]]) / CELL_PX
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    seen = cv2.warpAffine(maps, to_cells, region.mask.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
    middle, direction = _axis(seen, (seen[..., 0] + np.float32(_METAL_WEIGHT)) * region.mask)

    down, across = (np.arange(side, dtype=np.float32) for side in region.mask.shape)
    along_px = ((across - middle.real) * direction.real + (down[:, None] - middle.imag) * direction.imag)[region.mask]
    start_px = float(along_px.min()) - 0.5
    steps = (along_px - start_px).astype(np.intp)
    insulated = np.convolve(np.bincount(steps, seen[..., 0][region.mask] - 0.5), np.ones(3)) > 0
    insulated[[0, -1]] = False
    ends = np.flatnonzero(insulated[1:] != insulated[:-1]).reshape(-1, 2)
    ends = ends[ends[:, 1] - ends[:, 0] >= _SHORTEST_STRETCH_PX]
    points = complex(left, top) + middle + (ends + start_px) * direction
    return np.asarray(points, np.complex64)[..., None].view(np.float32)


def _axis(maps: np.ndarray, weights: FloatArray) -> tuple[complex, complex]:
    """The middle of the sheds and their downward direction, as x + iy.

    The more slender they are, the more their own shape decides; the network's angle serves for squat or cut ones.
    """
    moments = cv2.moments(weights)
    total = moments["m00"]
    middle = complex(moments["m10"], moments["m01"]) / total
    lean = complex(moments["mu20"] - moments["mu02"], 2 * moments["mu11"]) / total
    spread = (moments["mu20"] + moments["mu02"]) / total
    _, cosine, sine = weights.ravel() @ maps.reshape(-1, 3) / total
    slenderness = abs(lean) / (spread - abs(lean) + 1e-3) / _EVEN_SLENDERNESS
    doubled = cmath.rect(slenderness**2, cmath.phase(lean)) + complex(cosine, sine)
    return middle, cmath.rect(1, cmath.phase(doubled) % cmath.tau / 2)
