"""From the segmenter's map of insulation to the stretches of a column's axis that are sheds in plain view."""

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
    rows, columns = np.nonzero(region.mask)
    if not len(rows):
        return np.zeros((0, 2, 2), np.float32)
    corner = np.array([region.window[1].start, region.window[0].start])
    to_cells = np.column_stack([np.eye(2), corner - (CELL_PX - 1) / 2]) / CELL_PX
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    seen = cv2.warpAffine(maps, to_cells, region.mask.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
    share, cosine, sine = seen[rows, columns].T
    places = columns + corner[0] + 1j * (rows + corner[1])
    middle, direction = _axis(places, cosine + 1j * sine, share + _METAL_WEIGHT)

    along_px = ((places - middle) / direction).real
    steps = (along_px - along_px.min()).round().astype(np.intp)
    insulated = np.convolve(np.bincount(steps, share - 0.5), np.ones(3))[1:-1] > 0
    ends = np.flatnonzero(np.diff(insulated, prepend=False, append=False)).reshape(-1, 2)
    ends = ends[ends[:, 1] - ends[:, 0] >= _SHORTEST_STRETCH_PX]
    points = middle + (ends + along_px.min() - 0.5) * direction
    return np.stack([points.real, points.imag], axis=-1).astype(np.float32)


def _axis(places: np.ndarray, doubled_angles: np.ndarray, weights: np.ndarray) -> tuple[complex, complex]:
    """The middle of the sheds and their downward direction, as x + iy.

    The more slender they are, the more their own shape decides; the network's angle serves for squat or cut ones.
    """
    weights = weights / weights.sum()
    middle = weights @ places
    lean, spread = weights @ (places - middle) ** 2, weights @ abs(places - middle) ** 2
    slenderness = abs(lean) / (spread - abs(lean) + 1e-3) / _EVEN_SLENDERNESS
    doubled = slenderness**2 * np.exp(1j * np.angle(lean)) + weights @ doubled_angles
    return complex(middle), complex(np.exp(0.5j * (np.angle(doubled) % (2 * np.pi))))
