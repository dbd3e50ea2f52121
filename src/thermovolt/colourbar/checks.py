"""Tying the readings printed on a picture to the pixels that they describe."""

from collections.abc import Iterator, Sequence

import numpy as np

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.curve import POSITIONS, Check, Table
from thermovolt.colourbar.markers import Markers
from thermovolt.colourbar.printed import Reading, in_middle
from thermovolt.palettes import LEVELS
from thermovolt.records.base import ByteArray, Mask

_SPOT_PIXELS = 40
_MAX_SPOT_SPREAD = 0.2
_MAX_CLIPPED_SHARE = 0.03
_CLIPPED_LEVELS = 5
_LABELLED_AREA_LEEWAY = 0.05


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
    for reading in readings:
        # A maximum that is written in the scene, and not in a corner panel, heads the area that it describes.
        if reading.kind == "max" and in_middle(reading.box, levels.shape):
            area = reading.box.grown(0, 1.5 * reading.box.height).moved(0, reading.box.height).window
            if measured[area].any():
                level = np.percentile(levels[area][measured[area]], 99.5)
                yield from _check_at("maximum", reading.value, level, _LABELLED_AREA_LEEWAY)


def _spot_checks(values_c: Sequence[float], markers: Markers, levels: ByteArray, measured: Mask) -> Iterator[Check]:
    """A crosshair hides its own spot, so its surroundings stand in. The warmest reading goes to the warmest of them."""
    surroundings = [_nearest_levels(crosshair, levels, measured) for crosshair in markers.crosshairs]
    if any(len(pixels) < _SPOT_PIXELS for pixels in surroundings):
        return
    for value_c, pixels in zip(values_c, sorted(surroundings, key=np.median), strict=True):
        if (spread := np.ptp(np.percentile(pixels, (3, 97))) / LEVELS) < _MAX_SPOT_SPREAD:
            yield from _check_at("spot", value_c, float(np.median(pixels[: _SPOT_PIXELS // 3])), spread)


def _nearest_levels(crosshair: Box, levels: ByteArray, measured: Mask) -> ByteArray:
    box = crosshair.grown(4, 4).within(levels.shape)
    rows, columns = np.nonzero(measured[box.window])
    x, y = crosshair.centre
    nearest = np.argsort(np.hypot(columns + box.left + 0.5 - x, rows + box.top + 0.5 - y))[:_SPOT_PIXELS]
    return levels[box.window][rows[nearest], columns[nearest]]


def _check_at(name: str, value_c: float, level: float, leeway: float) -> Iterator[Check]:
    if _CLIPPED_LEVELS <= level < LEVELS - _CLIPPED_LEVELS:
        yield Check(name, value_c, lambda celsius: float(celsius[round(level)]), level / (LEVELS - 1), leeway)
