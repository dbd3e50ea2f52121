"""Colours that the bar alone does not place, settled by the pixels round them or left unmeasured."""

import cv2
import numpy as np
from numpy.typing import NDArray

from thermovolt.colourbar.colours import ColourKey, Inversion, grown, opened
from thermovolt.palettes import LEVELS
from thermovolt.records.base import ByteArray, Mask

_MAJORITY = 2 / 3
_REACH_SHARES = (0.35, 0.25)
"""A neighbour speaks for the colder or the hotter choice if it is this near, as a share of the gap between them."""
_RING_PX = 5
_WHITE = 200


def settle_doubles(key: ColourKey, levels: ByteArray, usable: Mask) -> tuple[ByteArray, Mask]:
    """Where a colour stands twice on the bar, each patch of it goes to the place that its neighbours are near.

    Returns the levels, and the pixels that stay in doubt.
    """
    own = np.arange(LEVELS, dtype=np.uint8)
    doubled = key.doubles != own
    doubtful = doubled[levels] & usable if doubled.any() else np.zeros_like(usable)
    if not doubtful.any():
        return levels, doubtful
    colder, hotter = (choose(own, key.doubles)[levels[doubtful]] for choose in (np.minimum, np.maximum))
    cold, hot = _votes(doubtful, usable & ~doubtful, levels, colder, hotter) > _MAJORITY
    settled = levels.copy()
    settled[doubtful] = np.where(hot, hotter, colder)
    doubtful[doubtful] = ~(cold | hot)
    return settled, doubtful


def settle_beyond(inversion: Inversion, usable: Mask, inked: Mask) -> tuple[ByteArray, Mask]:
    """Many programs paint what is beyond the scale in colours that are not on the bar, such as black and white.

    A patch of foreign colour amid one end of the scale lies beyond that end. At the hot end that holds even if the
    patch looks like ink, as a fault's white core does. White is never taken for cold, being the usual ink.
    Returns the levels, and those patches.
    """
    foreign = inversion.foreign & (usable | inked)
    light = inversion.luma > _WHITE
    # A thin dark outline and the white that it surrounds do not make a patch together.
    patches = foreign & grown(opened(foreign & light, 3) | opened(foreign & ~light, 3), 3)
    if not patches.any():
        return inversion.levels, patches
    ends = (np.full(np.count_nonzero(patches), level, np.uint8) for level in (0, LEVELS - 1))
    cold, hot = _votes(patches, (usable | inked) & ~foreign, inversion.levels, *ends)
    # Round a small fault the scale's top is a thin ring, which compression blends away.
    needed = np.where(light[patches], _MAJORITY / 2, _MAJORITY)
    is_hot = (hot > needed) & (hot > cold)
    levels = inversion.levels.copy()
    levels[patches] = is_hot * np.uint8(LEVELS - 1)
    patches[patches] = is_hot | (cold > _MAJORITY) & (usable & ~light)[patches]
    return levels, patches


def _votes(patches: Mask, known: Mask, levels: ByteArray, colder: ByteArray, hotter: ByteArray) -> NDArray[np.float64]:
    """For each pixel of the patches, the shares of its patch's neighbours that are near `colder` and near `hotter`."""
    count, numbers = cv2.connectedComponents(patches.view(np.uint8))
    ring = grown(patches, _RING_PX) & known
    owners = cv2.dilate(numbers.astype(np.float32), np.ones((_RING_PX, _RING_PX), np.uint8))[ring].astype(np.intp)
    members = numbers[patches].astype(np.intp)
    low, high = np.zeros((2, count))
    low[members], high[members] = colder, hotter
    shares = (levels[ring] - low[owners]) / (high - low)[owners]
    votes = [np.bincount(owners, near, count) for near in (shares < _REACH_SHARES[0], shares > 1 - _REACH_SHARES[1])]
    return np.asarray((votes / np.maximum(np.bincount(owners, minlength=count), 1))[:, members])
