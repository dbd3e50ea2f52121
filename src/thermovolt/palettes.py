"""The usual false-colour palettes, and painting temperatures with them."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from thermovolt.records.base import ByteArray, Mask
from thermovolt.records.errors import InputError

LEVELS = 256
UNMEASURED_RGB = (96, 96, 96)

# Each palette is a path through RGB: a percentage of the scale, and the colour there.
_PATHS = {
    "iron": {
        0: "000008", 5: "020058", 12: "2a008c", 22: "6c009c", 32: "a4009a", 40: "c00c8c", 48: "d42c60",
        56: "e44c1c", 64: "f06c02", 74: "fa9800", 84: "fec806", 92: "ffea50", 100: "fffff4",
    },
    "white_hot": {0: "000000", 100: "ffffff"},
    "black_hot": {0: "ffffff", 100: "000000"},
    "rainbow": {
        0: "000010", 8: "021c64", 20: "0458c8", 30: "0884d0", 38: "28a478", 47: "8cc414", 57: "dcd404",
        66: "fcb80c", 73: "fc701c", 80: "f82040", 88: "fc5864", 100: "fff0dc",
    },
    "rainbow_hc": {
        0: "000000", 13: "d000d0", 26: "000098", 41: "00dcdc", 54: "005c00", 69: "e0e000", 85: "c00000", 100: "ffffff",
    },
    "spectrum": {0: "0000ff", 25: "00ffff", 50: "00ff00", 75: "ffff00", 100: "ff0000"},
    "lava": {
        0: "000000", 14: "1c3c9c", 30: "048494", 40: "047878", 50: "74286c", 62: "cc1c38", 74: "fc4c08",
        88: "fcc818", 100: "ffffff",
    },
    "arctic": {
        0: "080c64", 14: "0410e8", 32: "2ca0fc", 42: "40e4f0", 56: "5c6464", 70: "e05c0c", 86: "fcc008", 100: "fff8d0",
    },
    "amber": {0: "000000", 45: "904800", 80: "f8b020", 100: "fff8d0"},
}  # fmt: skip
_FROM_OPENCV = {
    "hot": cv2.COLORMAP_HOT,
    "inferno": cv2.COLORMAP_INFERNO,
    "jet": cv2.COLORMAP_JET,
    "magma": cv2.COLORMAP_MAGMA,
    "plasma": cv2.COLORMAP_PLASMA,
    "turbo": cv2.COLORMAP_TURBO,
    "viridis": cv2.COLORMAP_VIRIDIS,
}
PALETTE_NAMES = (*_PATHS, *_FROM_OPENCV)


@cache
def palette(name: str) -> ByteArray:
    """The 256 RGB colours of a palette, coldest first."""
    key = name.strip().lower().replace("-", "_").replace(" ", "_")
    if key in _FROM_OPENCV:
        colours = cv2.applyColorMap(np.arange(LEVELS, dtype=np.uint8), _FROM_OPENCV[key]).reshape(LEVELS, 3)[:, ::-1]
    elif key in _PATHS:
        knots = np.array([list(bytes.fromhex(colour)) for colour in _PATHS[key].values()])
        percent = np.linspace(0, 100, LEVELS)
        colours = np.column_stack([np.interp(percent, list(_PATHS[key]), channel) for channel in knots.T]).round()
    else:
        raise InputError(f"there is no palette '{name}'; choose from {', '.join(PALETTE_NAMES)}")
    table = np.ascontiguousarray(colours, dtype=np.uint8)
    table.flags.writeable = False
    return table


def to_levels(values: NDArray[np.floating], low: float, high: float) -> ByteArray:
    """Spread `low` to `high` evenly over 0 to 255. Values beyond them are clipped, and NaN becomes 0."""
    above = np.fmin(np.fmax(values, low), high)
    above -= low
    levels = cv2.convertScaleAbs(above, alpha=(LEVELS - 1) / (high - low) if high > low else 0.0)
    return np.asarray(levels, np.uint8).reshape(values.shape)


def grey_histogram(levels: ByteArray, mask: Mask | None = None) -> NDArray[np.float64]:
    """How many pixels there are at each of the 256 levels."""
    counts = cv2.calcHist([levels], [0], None if mask is None else mask.view(np.uint8), [LEVELS], [0, LEVELS])
    return counts.ravel().astype(np.float64)


def colourise(values: NDArray[np.floating], low: float, high: float, name: str = "iron") -> ByteArray:
    """Paint `values` as RGB, with `low` and `high` at the ends of the palette and NaN in grey."""
    rgb = np.asarray(cv2.applyColorMap(to_levels(values, low, high), palette(name)[:, None]), np.uint8)
    rgb = rgb.reshape(*values.shape, 3)
    if (gaps := np.isnan(values)).any():
        rgb[gaps] = UNMEASURED_RGB
    return rgb
