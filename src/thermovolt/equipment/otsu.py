"""Equipment as the regions that are warmer than Otsu's threshold.

N. Otsu's criterion, as used for thermograms in "Optimized OTSU Segmentation Algorithm-Based Temperature Feature
Extraction Method for Infrared Images of Electrical Equipment", section 2.1.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from thermovolt.equipment.regions import measure_equipment
from thermovolt.palettes import grey_histogram, to_levels
from thermovolt.records.base import ByteArray, FloatArray, Mask
from thermovolt.records.equipment import UNKNOWN_KIND, Equipment
from thermovolt.records.thermogram import Thermogram

MAX_REGIONS = 64
_MIN_AREA_FRACTION = 0.0005
_OUTLINE_TOLERANCE_PX = 0.7
# One very hot joint must not take the threshold up with it and leave the equipment in the background.
_GREY_RANGE_PERCENTILES = (0.5, 99.5)


def between_class_variances(histogram: NDArray[np.float64]) -> NDArray[np.float64]:
    """Otsu's criterion for every threshold at once, by cumulative sums; 0 where a class would be empty."""
    count = histogram.cumsum()
    moment = (histogram * np.arange(histogram.size)).cumsum()
    pairs = count * (count[-1] - count)
    spread = (moment[-1] * count / max(count[-1], 1) - moment) ** 2
    variances: NDArray[np.float64] = np.divide(spread, pairs, out=np.zeros_like(pairs), where=pairs > 0)
    return variances


def otsu_threshold(grey: ByteArray) -> int:
    """The exact threshold of an 8-bit image. Levels above it are foreground."""
    return int(between_class_variances(grey_histogram(grey)).argmax())


def otsu_foreground(warmth: FloatArray, threshold_of: Callable[[ByteArray], int] = otsu_threshold) -> Mask:
    """The warmer of Otsu's two classes. NaN is background, and so is all of a uniform image."""
    measured = np.isfinite(warmth)
    if not measured.any():
        return measured
    values = warmth[measured]
    low, high = np.percentile(values, _GREY_RANGE_PERCENTILES)
    if high <= low:
        low, high = values.min(), values.max()
    grey = to_levels(warmth, float(low), float(high))
    return grey > threshold_of(grey[measured])


def outline_by_otsu(thermogram: Thermogram) -> tuple[Equipment, ...]:
    """The connected warm regions, largest first, each with its maximum, minimum and mean."""
    foreground = otsu_foreground(thermogram.warmth)
    contours, _ = cv2.findContours(foreground.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    large = [contour for contour in contours if cv2.contourArea(contour) >= _MIN_AREA_FRACTION * foreground.size]
    # An outline has no holes, so the sky seen through a structure is blanked before measuring.
    celsius = None if thermogram.celsius is None else np.where(foreground, thermogram.celsius, np.nan)
    warm_only = Thermogram(celsius, thermogram.warmth, thermogram.source)
    return tuple(
        measure_equipment(warm_only, number, UNKNOWN_KIND, 1.0, _simplified(contour))
        for number, contour in enumerate(sorted(large, key=cv2.contourArea, reverse=True)[:MAX_REGIONS], start=1)
    )


def _simplified(contour: cv2.typing.MatLike) -> FloatArray:
    corners = cv2.approxPolyDP(contour, _OUTLINE_TOLERANCE_PX, closed=True)
    return (corners if len(corners) > 2 else contour).reshape(-1, 2).astype(np.float32)
