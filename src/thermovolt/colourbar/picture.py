"""From a pseudo-colour picture to a thermogram."""

import numpy as np

from thermovolt.colourbar.palettes import LEVELS, PALETTE_NAMES, palette
from thermovolt.records.base import ByteArray
from thermovolt.records.errors import NotAThermogramError
from thermovolt.records.read_options import PictureOptions
from thermovolt.records.thermogram import Capture, Thermogram

_MAX_COLOUR_DISTANCE = 25


def read_picture(rgb: ByteArray, options: PictureOptions, capture: Capture) -> Thermogram:
    """Read warmer and colder from a picture in one of the usual palettes."""
    sample = rgb[::8, ::8].reshape(-1, 1, 3).astype(np.float32)
    names = [options.palette] if options.palette else [name for name in PALETTE_NAMES if "_hot" not in name]
    misfits = {
        name: np.quantile(np.linalg.norm(sample - palette(name)[::4], axis=2).min(axis=1), 0.8) for name in names
    }
    name = min(misfits, key=lambda name: misfits[name])
    if misfits[name] > _MAX_COLOUR_DISTANCE:
        raise NotAThermogramError("this is an ordinary picture: it has no thermal palette")
    colours = palette(name).astype(np.float32)
    nearest = ((colours**2).sum(axis=1) - 2 * rgb @ colours.T).argmin(axis=2)
    return Thermogram(None, (nearest / (LEVELS - 1)).astype(np.float32), "relative", capture=capture)
