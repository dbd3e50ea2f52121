"""Tying the readings printed on a picture to the pixels that they describe, and to its scale."""

from collections.abc import Iterator, Sequence

import numpy as np

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.curve import POSITIONS, Check, Table
from thermovolt.colourbar.labels import ScaleError
from thermovolt.colourbar.overlays import Shown
from thermovolt.colourbar.page import Page
from thermovolt.colourbar.printed import Reading, crosshair_beside, in_middle
from thermovolt.messages import message
from thermovolt.palettes import LEVELS
from thermovolt.records.base import ByteArray, Point

_SPOT_PIXELS = 40
_SPOT_REACH_SHARE = 0.04
_CENTRING_SHARE = 0.02
_MAX_CLIPPED_SHARE = 0.03
_CLIPPED_LEVELS = 5
_LABELLED_AREA_LEEWAY = 0.05
_END_LEVELS = 25
# In spans of the scale.
_PLAINLY_BEYOND = 0.25
_FAR_BEYOND = 3.0


def check_against_scale(readings: Sequence[Reading], low_c: float, high_c: float, histogram: Table) -> None:
    """Raise ScaleError if a reading cannot belong to this scale, as when a label has lost a digit.

    A scale may be narrower than the scene, but then the picture shows the colour of that end.
    """
    span_k = high_c - low_c
    vouched = any(low_c <= reading.value <= high_c for reading in readings)
    for reading in readings:
        above, below = (reading.value - high_c) / span_k, (low_c - reading.value) / span_k
        too_hot = above > _PLAINLY_BEYOND and (reading.kind == "min" or not histogram[-_END_LEVELS:].any())
        too_cold = below > _PLAINLY_BEYOND and (reading.kind == "max" or not histogram[:_END_LEVELS].any())
        if too_hot or too_cold or (above > _FAR_BEYOND and not vouched):
            raise ScaleError(
                message(
                    "the picture prints {reading_c:.1f} °C, which does not fit labels read as {low_c:g} to {high_c:g} "
                    "°C",
                    reading_c=reading.value,
                    low_c=low_c,
                    high_c=high_c,
                )
            )


def tie_readings(
    readings: Sequence[Reading], page: Page, shown: Shown, histogram: Table, scale_c: tuple[float, float]
) -> Iterator[Check]:
    """A check for each reading, given in Celsius, whose place in the scene is known."""
    yield from _spot_checks([reading for reading in readings if reading.kind == "spot"], page, shown)
    clipped = histogram[:_CLIPPED_LEVELS].sum() + histogram[-_CLIPPED_LEVELS:].sum()
    means = [
        reading for reading in readings if reading.kind == "mean" and not in_middle(reading.box, shown.levels.shape)
    ]
    # A mean may be that of an area, unless the extremes printed with it are as wide as the scale.
    if len(means) == 1 and clipped < _MAX_CLIPPED_SHARE * histogram.sum() and _span_scale(readings, scale_c):
        shares = histogram / histogram.sum()
        yield Check("mean", means[0], lambda celsius: float(shares @ celsius), float(shares @ POSITIONS))
    for reading in readings:
        # A maximum that is written in the scene, and not in a corner panel, heads the area that it describes.
        if reading.kind == "max" and in_middle(reading.box, shown.levels.shape) and _stands_alone(reading, readings):
            area = reading.box.grown(0, 1.5 * reading.box.height).moved(0, reading.box.height).window
            if shown.measured[area].any():
                level = np.percentile(shown.levels[area][shown.measured[area]], 99.5)
                yield _check_at("maximum", reading, level, _LABELLED_AREA_LEEWAY)


def _stands_alone(reading: Reading, readings: Sequence[Reading]) -> bool:
    """A block of maximum, mean and minimum may be set anywhere near its area."""
    return not any(
        other.kind != "max" and max(other.box.gaps(reading.box)) < 2 * reading.box.height for other in readings
    )


def _span_scale(readings: Sequence[Reading], scale_c: tuple[float, float]) -> bool:
    extremes = [reading.value for reading in readings if reading.kind in ("max", "min")]
    return not extremes or max(extremes) - min(extremes) > (1 - _PLAINLY_BEYOND) * (scale_c[1] - scale_c[0])


def _spot_checks(spots: Sequence[Reading], page: Page, shown: Shown) -> Iterator[Check]:
    """A crosshair hides its own spot, so its surroundings stand in.

    A reading belongs to the crosshair beside it. The others go to the other crosshairs in order of warmth, or, if
    there is only one, to the crosshair in the centre.
    """
    crosshairs, scene = page.layers.crosshairs, shown.scene
    pairs = [(spot, spot.crosshair) for spot in spots if spot.crosshair]
    tagged = {spot.value for spot, _ in pairs}
    loose = sorted({spot.value: spot for spot in spots if spot.value not in tagged}.items())
    taken = {crosshair_beside(spot.box, crosshairs) for spot in spots}
    free = [point for point in crosshairs if point not in taken]
    if len(loose) == 1 != len(free):
        reach = _CENTRING_SHARE * scene.width
        x, y = map(round, scene.centre)
        central = [point for point in free if max(abs(point[0] - x), abs(point[1] - y)) < reach]
        # Spot meters stand in the centre unless they were moved, so any ink there is taken for the crosshair.
        inked = not shown.measured[Box(x, y, x, y).grown(reach, reach).window].all()
        free = central or ([scene.centre] if inked and not free else [])
    around = {point: _nearest_levels(point, shown) for point in (*crosshairs, *free)}
    if len(loose) == len(free) and all(len(around[point]) for point in free):
        free.sort(key=lambda point: float(np.median(around[point])))
        pairs += [(spot, point) for (_, spot), point in zip(loose, free, strict=True)]
    for spot, point in pairs:
        if len(pixels := around[point]) == _SPOT_PIXELS:
            spread = np.ptp(np.percentile(pixels, (3, 97))) / LEVELS
            yield _check_at("spot", spot, float(np.median(pixels[: _SPOT_PIXELS // 3])), spread)


def _nearest_levels(point: Point, shown: Shown) -> ByteArray:
    x, y = map(round, point)
    reach = _SPOT_REACH_SHARE * max(shown.levels.shape)
    box = Box(x, y, x, y).grown(reach, reach).within(shown.levels.shape)
    rows, columns = np.nonzero(shown.measured[box.window])
    nearest = np.argsort(np.hypot(columns + box.left + 0.5 - x, rows + box.top + 0.5 - y))[:_SPOT_PIXELS]
    return shown.levels[box.window][rows[nearest], columns[nearest]]


def _check_at(name: str, reading: Reading, level: float, leeway: float) -> Check:
    return Check(name, reading, lambda celsius: float(celsius[round(level)]), level / (LEVELS - 1), leeway)
