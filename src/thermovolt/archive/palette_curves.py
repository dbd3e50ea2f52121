"""Whether a palette's grey can stand in for temperature."""

from functools import cache

import numpy as np

from thermovolt.colourbar.grey import to_grey
from thermovolt.palettes import LEVELS, palette
from thermovolt.records.base import Record

_GREY_NOISE = 2
"""Greys this close together cannot be told apart in a saved picture."""
_LARGEST_AMBIGUITY = 0.1


class PaletteCurves(Record):
    name: str
    ambiguity: float
    """The furthest apart that two temperatures of the same grey can be, as a share of the scale."""
    nonlinearity: float
    """The largest error from reading grey as linear in temperature, as a share of the scale."""
    inverted: bool
    """Whether hotter is darker."""
    grey_is_valid: bool
    """Whether grey tells temperature to within a tenth of the scale."""


def curves(name: str) -> dict[str, list[int]]:
    """Red, green, blue and grey at each level of a palette, coldest first."""
    colours = palette(name)
    red, green, blue = colours.T.tolist()
    return {"red": red, "green": green, "blue": blue, "grey": to_grey(colours[np.newaxis])[0].tolist()}


@cache
def judge_palette(name: str) -> PaletteCurves:
    grey, scale = np.array(curves(name)["grey"]), np.linspace(0, 1, LEVELS)
    alike = np.abs(grey[:, np.newaxis] - grey) <= _GREY_NOISE
    ambiguity = np.abs(scale[:, np.newaxis] - scale)[alike].max()
    inverted = bool(grey[-1] < grey[0])
    brightness = (grey - grey.min()) / np.ptp(grey)
    return PaletteCurves(
        name=name,
        ambiguity=ambiguity,
        nonlinearity=np.abs((1 - brightness if inverted else brightness) - scale).max(),
        inverted=inverted,
        grey_is_valid=bool(ambiguity <= _LARGEST_AMBIGUITY),
    )
