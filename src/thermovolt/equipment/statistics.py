"""The maximum, minimum and mean temperature of a part of an image, each with its error bar."""

import numpy as np

from thermovolt.records.base import Mask, Record
from thermovolt.records.thermogram import Thermogram, summarise

_DECIMALS = 3


class Extreme(Record):
    celsius: float | None
    """None in a picture without a scale, where only the place is known."""
    x: int
    y: int
    uncertainty_k: float
    bound: int
    """+1 for "at least", -1 for "at most", else 0."""


class Features(Record):
    maximum: Extreme
    minimum: Extreme
    mean_c: float | None
    mean_uncertainty_k: float
    """Errors of the colour curve are shared between pixels, so they do not average out."""
    pixels: int


def measure_features(thermogram: Thermogram, part: Mask) -> Features | None:
    """None if no pixel of the part was measured."""
    indices = np.flatnonzero(part & np.isfinite(thermogram.warmth))
    if not indices.size:
        return None
    warmth = thermogram.warmth.flat[indices]
    uncertainty_k = np.broadcast_to(thermogram.uncertainty_k, part.shape).flat[indices]
    figures = summarise(None if thermogram.celsius is None else thermogram.celsius.flat[indices], _DECIMALS)
    return Features(
        maximum=_extreme(thermogram, int(indices[warmth.argmax()]), figures["max_c"]),
        minimum=_extreme(thermogram, int(indices[warmth.argmin()]), figures["min_c"]),
        mean_c=figures["mean_c"],
        mean_uncertainty_k=_rounded(uncertainty_k.mean()),
        pixels=indices.size,
    )


def _extreme(thermogram: Thermogram, index: int, celsius: float | None) -> Extreme:
    y, x = divmod(index, thermogram.warmth.shape[1])
    return Extreme(
        celsius=celsius,
        x=x,
        y=y,
        uncertainty_k=_rounded(np.broadcast_to(thermogram.uncertainty_k, thermogram.warmth.shape)[y, x]),
        bound=0 if thermogram.clipping is None else int(thermogram.clipping[y, x]),
    )


def _rounded(value: float | np.floating) -> float:
    return round(float(value), _DECIMALS)
