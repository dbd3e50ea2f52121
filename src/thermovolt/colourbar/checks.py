"""Tying the readings printed on a picture to the pixels that they describe."""

from collections.abc import Iterator, Sequence

import numpy as np

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.curve import POSITIONS, Check, Table
from thermovolt.colourbar.overlays import Markers
from thermovolt.colourbar.palettes import LEVELS
from thermovolt.colourbar.printed import Reading
from thermovolt.records.base import ByteArray, Mask

_MIN_SPOT_PIXELS = 6
_SPOT_RADIUS_FRACTION = 1 / 55
_MAX_SPOT_SPREAD = 0.25
_MAX_CLIPPED_SHARE = 0.03
_CLIPPED_LEVELS = 5
_LABELLED_AREA_LEEWAY = 0.05
_RIM_FRACTION = 0.15


def tie_readings(
    readings: Sequence[Reading], levels: ByteArray, measured: Mask, markers: Markers, histogram: Table
) -> Iterator[Check]:
    """A check for each reading, given in Celsius, whose place in the scene is known."""
    spots = sorted({reading.value for reading in readings if reading.kind == "spot"})
    if len(spots) == len(markers.crosshairs):
        yield from _spot_checks(spots, markers, levels, measured)
    clipped = histogram[:_CLIPPED_LEVELS].sum() + histogram[-_CLIPPED_LEVELS:].sum()
    means = [reading.value for reading in readings if reading.kind == "mean"]
    if len(means) == 1 and not markers.has_box and clipped < _MAX_CLIPPED_SHARE * histogram.sum():
        shares = histogram / histogram.sum()
        yield Check("mean", means[0], lambda celsius: float(shares @ celsius), float(shares @ POSITIONS))
    height, width = levels.shape
    middle = Box(0, 0, width, height).grown(-_RIM_FRACTION * width, -_RIM_FRACTION * height)
    for reading in readings:
        # A maximum that is written in the scene, and not in a corner panel, heads the area that it describes.
        if reading.kind == "max" and reading.box.overlap(middle) > 0.5:
            area = reading.box.grown(0, 1.5 * reading.box.height).moved(0, reading.box.height).window
            if measured[area].any():
                level = np.percentile(levels[area][measured[area]], 99.5)
                yield from _check_at("maximum", reading.value, level, _LABELLED_AREA_LEEWAY)


def _spot_checks(values_c: Sequence[float], markers: Markers, levels: ByteArray, measured: Mask) -> Iterator[Check]:
    """A crosshair hides its own spot, so its surroundings stand in. The warmest reading goes to the warmest of them."""
    radius = _SPOT_RADIUS_FRACTION * max(levels.shape) + 3
    windows = [Box(x, y, x + 1, y + 1).grown(radius, radius).window for x, y in markers.crosshairs]
    surroundings = [levels[window][measured[window]] for window in windows]
    if any(len(pixels) < _MIN_SPOT_PIXELS for pixels in surroundings):
        return
    for value_c, pixels in zip(values_c, sorted(surroundings, key=np.median), strict=True):
        low, level, high = np.percentile(pixels, (10, 50, 90))
        if (spread := (high - low) / LEVELS) < _MAX_SPOT_SPREAD:
            yield from _check_at("spot", value_c, level, spread / 2)


def _check_at(name: str, value_c: float, level: float, leeway: float) -> Iterator[Check]:
    if _CLIPPED_LEVELS <= level < LEVELS - _CLIPPED_LEVELS:
        yield Check(name, value_c, lambda celsius: float(celsius[round(level)]), level / (LEVELS - 1), leeway)
