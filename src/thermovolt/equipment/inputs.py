"""What the segmenter sees, in training and in use.

Nothing here depends on the unit or level of the values, so a picture with only relative warmth serves as well as
a radiometric frame.
"""

import math

import cv2
import numpy as np

from thermovolt.records.base import PIXEL_CENTRE, ByteArray, FloatArray

_LEVELS = 4096
_TONE_PERCENTILES = np.array([0.01, 0.995])
_ROUNDING_STEPS = 16
"""Resizing leaves an even image uneven by a few steps of a float, which must not be spread over the whole range."""
_DETAIL_SIGMA_PX = 2.0
_QUIETEST_DETAIL = 0.002
_LONGEST_SIDE_PX = 2048
_MOST_SMOOTHED_RATIO = 3
"""A kernel of three pixels reaches no further."""
_SKY_SHARE = 0.1
_LEAST_KNOWN_SHARE = 0.3


def working_size(shape: tuple[int, ...], working_pixels: int, multiple: int = 1) -> tuple[int, int]:
    """Width and height with about the given area and the aspect of `shape` (rows, columns)."""
    scale = math.sqrt(working_pixels / (shape[0] * shape[1]))
    width, height = (min(side * scale, _LONGEST_SIDE_PX) for side in (shape[1], shape[0]))
    return max(1, round(width / multiple)) * multiple, max(1, round(height / multiple)) * multiple


def resized(image: FloatArray, size: tuple[int, int]) -> FloatArray:
    """Resize to (width, height) without aliasing."""
    if size == (image.shape[1], image.shape[0]):
        return image
    ratios = image.shape[1] / size[0], image.shape[0] / size[1]
    method = cv2.INTER_AREA if ratios[0] > 1 else cv2.INTER_CUBIC
    if all(1 < ratio < _MOST_SMOOTHED_RATIO and ratio % 1 for ratio in ratios):
        # OpenCV is slow to average over parts of pixels. This blurs as much, in a third of the time.
        across, down = (np.array([0, 1, 0]) + (ratio**2 - 1) / 24 * np.array([1, -2, 1]) for ratio in ratios)
        smooth = cv2.sepFilter2D(image, -1, across, down, borderType=cv2.BORDER_REPLICATE)
        return np.asarray(cv2.resize(smooth, size, interpolation=cv2.INTER_LINEAR), np.float32)
    return np.asarray(cv2.resize(image, size, interpolation=method), np.float32)


def rescaled(points: FloatArray, before: tuple[int, ...], after: tuple[int, ...]) -> FloatArray:
    """Where points (..., 2) lie once their image is resized from one shape (rows, columns) to another."""
    scale = np.divide(after[1::-1], before[1::-1])
    return np.asarray((points + PIXEL_CENTRE) * scale - PIXEL_CENTRE, np.float32)


def without_gaps(warmth: FloatArray) -> FloatArray:
    """Fill unmeasured pixels from their surroundings, so that printed text leaves no edges.

    A gap as large as a sky is one: it lies below the camera's range or the picture's scale, and is left cold.
    """
    known = np.isfinite(warmth)
    if known.all():
        return warmth
    if not known.any():
        return np.zeros_like(warmth)
    values, weights = np.where(known, warmth, np.float32(0)), known.astype(np.float32)
    _, gaps, sizes, _ = cv2.connectedComponentsWithStats((~known).view(np.uint8))
    is_sky = sizes[:, cv2.CC_STAT_AREA] > _SKY_SHARE * warmth.size
    coldest = warmth[known].min()
    filled = np.where(~known & is_sky[np.asarray(gaps, np.int32)], coldest, warmth)
    for window in (5, 21, max(warmth.shape) // 4 * 2 + 1):
        support = cv2.blur(weights, (window, window))
        reached = ~np.isfinite(filled) & (support > 0.1)
        filled[reached] = cv2.blur(values, (window, window))[reached] / support[reached]
    filled[~np.isfinite(filled)] = coldest
    return filled


def gapless(warmth: FloatArray, size: tuple[int, int]) -> FloatArray:
    """Resized to (width, height) and without gaps. A large image is reduced first, which is far quicker."""
    if size[0] >= warmth.shape[1]:
        return resized(without_gaps(warmth), size)
    known = np.isfinite(warmth)
    if known.all():
        return resized(warmth, size)
    sums, shares = resized(np.where(known, warmth, np.float32(0)), size), resized(known.astype(np.float32), size)
    return without_gaps(np.asarray(sums / np.where(shares > _LEAST_KNOWN_SHARE, shares, np.nan), np.float32))


def unit_tone(warmth: FloatArray) -> FloatArray:
    """Scale so that nearly all values lie in 0..1; hot spots stay above 1."""
    sample = np.sort(warmth[::3, ::3], axis=None)
    low, high = sample[(_TONE_PERCENTILES * (sample.size - 1)).astype(int)]
    is_even = high - low <= _ROUNDING_STEPS * np.spacing(abs(high))
    tone: FloatArray = (warmth - low) / (1 if is_even else high - low)
    return tone


def thermal_channels(warmth: FloatArray) -> FloatArray:
    """Three views of gapless warmth as (rows, columns, 3): linear, equalised, and equalised with its fine detail.

    Against a cold sky, sheds and bolts differ by a hundredth of the range, which a linear view alone would hide.
    """
    tone = unit_tone(warmth)
    linear = np.clip(tone, 0, 1)
    levels = (linear * (_LEVELS - 1)).astype(np.intp)
    # The root keeps an even sky from taking most of the range for its noise.
    density = np.sqrt(np.bincount(levels[::2, ::2].ravel(), minlength=_LEVELS)).cumsum()
    equalised = (2 * density / density[-1] - 1).astype(np.float32).take(levels)
    detail = tone - cv2.GaussianBlur(tone, (0, 0), _DETAIL_SIGMA_PX)
    sizes = np.sort(np.abs(detail[::3, ::3]), axis=None)
    noise = 2 * float(sizes[sizes.size // 2]) + _QUIETEST_DETAIL
    views = np.empty((3, *tone.shape), np.float32)
    cv2.addWeighted(linear, 3, linear, 0, -1.5, dst=views[0])
    np.multiply(equalised, 2, out=views[1])
    cv2.scaleAdd(_arcsinh(detail / np.float32(noise)), 0.6, equalised, dst=views[2])
    return views.transpose(1, 2, 0)


def _arcsinh(values: FloatArray) -> FloatArray:
    """NumPy's own is five times slower without AVX-512."""
    sizes = np.asarray(cv2.magnitude(values, np.ones_like(values)), np.float32)
    sizes += np.abs(values)
    np.copysign(np.log(sizes, out=sizes), values, out=sizes)
    return sizes


def photo_channels(photo: ByteArray) -> FloatArray:
    """An aligned RGB photo as (rows, columns, 3), centred like the backbones' first training images."""
    return np.asarray((photo.astype(np.float32) - 115) / 58, np.float32)
