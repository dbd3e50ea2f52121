"""Aligning the visible photo to the thermogram.

The two show the same edges with unrelated brightness, so they are compared by edge direction alone: first over all
shifts at each likely scale, then block by block to settle scale, turn and shift.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from thermovolt.equipment.inputs import gapless, unit_tone, working_size
from thermovolt.records.base import ByteArray, FloatArray
from thermovolt.records.thermogram import Thermogram

TRUSTED_CONFIDENCE = 0.5

_THERMAL_PIXELS = 256 * 192
_PHOTO_PIXELS = 384 * 288
_SEARCH_PIXELS = 128 * 96
_DARKEST_SPREAD = 4.0
"""A photo whose grey levels vary less than this shows only noise."""
_COVERS = np.geomspace(0.33, 1.4, 30)
"""Widths of the thermal view that are tried, as shares of the photo's width."""
_COVERS_NEAR_STORED = np.geomspace(0.86, 1.16, 7)
_BLOCK_PX = 48
_BLOCK_REACH_PX = 7
_AGREEMENT_PX = 2.0


@dataclass(frozen=True, eq=False)
class Registration:
    matrix: FloatArray
    """(2, 3): takes x, y on the thermogram's grid to x, y in the photo."""
    size: tuple[int, int]
    """Width and height of the thermogram."""
    confidence: float
    """From 0 to 1; below `TRUSTED_CONFIDENCE` the alignment is a guess."""

    def aligned(self, photo: ByteArray, size: tuple[int, int] | None = None) -> ByteArray:
        """The part of the photo that the thermogram shows, on its grid or at another (width, height)."""
        size = size or self.size
        matrix = _chain(self.matrix, _rescaling(size, self.size))
        shrink = math.hypot(*matrix[:, 0])
        source = cv2.blur(photo, (2 * int(shrink / 2) + 1,) * 2) if shrink >= 2 else photo
        return np.asarray(_warped(source, matrix, size), np.uint8)


def register(thermogram: Thermogram) -> Registration | None:
    """Find the thermal view in the photo; None if there is no photo, or it is too dark and has no stored offsets."""
    photo = thermogram.visible
    if photo is None:
        return None
    size, photo_size = _size(thermogram.warmth), _size(photo)
    stored = _stored_matrix(thermogram.capture.photo_box, size, photo_size)
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, working_size(photo.shape, _PHOTO_PIXELS), interpolation=cv2.INTER_AREA)
    best = None
    if cv2.meanStdDev(grey)[1].item() >= _DARKEST_SPREAD:
        warmth = gapless(thermogram.warmth, working_size(thermogram.warmth.shape, _THERMAL_PIXELS))
        thermal_edges = _edge_directions(unit_tone(warmth))
        photo_edges = _edge_directions(np.sqrt(grey.astype(np.float32) / 255))
        searches = (
            [_COVERS] if stored is None else [_COVERS_NEAR_STORED * stored[0, 0] * size[0] / photo_size[0], _COVERS]
        )
        for covers in searches:
            matrix, confidence = _align(thermal_edges, photo_edges, covers)
            matrix = _chain(_rescaling(_size(grey), photo_size), _chain(matrix, _rescaling(size, _size(warmth))))
            best = Registration(matrix, size, confidence)
            if confidence >= TRUSTED_CONFIDENCE:
                return best
    return best if stored is None else Registration(stored, size, 0.0)


def trusted_photo(thermogram: Thermogram, size: tuple[int, int]) -> ByteArray | None:
    """The aligned photo at (width, height), or None if it is missing, dark or cannot be aligned."""
    registration = register(thermogram)
    if registration is None or thermogram.visible is None or registration.confidence < TRUSTED_CONFIDENCE:
        return None
    return registration.aligned(thermogram.visible, size)


def _size(image: np.ndarray) -> tuple[int, int]:
    return image.shape[1], image.shape[0]


def _rescaling(
    source: tuple[float, float], target: tuple[float, float], shift: tuple[float, float] = (0, 0)
) -> FloatArray:
    """The matrix between the pixel centres of one view at two sizes."""
    across, down = target[0] / source[0], target[1] / source[1]
    return np.array([[across, 0, (across - 1) / 2 + shift[0]], [0, down, (down - 1) / 2 + shift[1]]], np.float32)


def _chain(second: FloatArray, first: FloatArray) -> FloatArray:
    return np.asarray(second @ np.vstack([first, [0, 0, 1]]), np.float32)


def _warped(image: np.ndarray, matrix: FloatArray, size: tuple[int, int]) -> np.ndarray:
    return cv2.warpAffine(image, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def _stored_matrix(
    box: tuple[float, float, float, float] | None, size: tuple[int, int], photo_size: tuple[int, int]
) -> FloatArray | None:
    if box is None:
        return None
    left, top, right, bottom = np.array(box) * (photo_size * 2)
    # Cameras store no offsets worth having for a view this far from the photo's size.
    if not _COVERS[0] / 2 < (right - left) / photo_size[0] < _COVERS[-1] * 2:
        return None
    return _rescaling(size, (right - left, bottom - top), (left, top))


def _edge_directions(image: FloatArray) -> FloatArray:
    """(rows, columns, 2): each edge as a vector at twice its angle, so that light-on-dark equals dark-on-light."""
    smooth = cv2.GaussianBlur(image, (0, 0), 0.8)
    across, down = cv2.Sobel(smooth, cv2.CV_32F, 1, 0), cv2.Sobel(smooth, cv2.CV_32F, 0, 1)
    across_squared, down_squared = across * across, down * down
    energy = across_squared + down_squared
    weight = 1 / (energy + 0.5 * energy.mean() + 4 * np.median(energy[::4, ::4]) + np.float32(1e-12))
    field = cv2.merge([(across_squared - down_squared) * weight, 2 * across * down * weight])
    # A region's prevailing direction matches almost anywhere, and says nothing of position.
    return np.asarray(field - cv2.blur(field, (21, 21)), np.float32)


def _align(thermal: FloatArray, photo: FloatArray, covers: np.ndarray) -> tuple[FloatArray, float]:
    matrix, distinctness = _search(thermal, photo, covers)
    matrix, _ = _refine(thermal, photo, matrix)
    matrix, agreement = _refine(thermal, photo, matrix)
    evidence = 0.8 * (distinctness - 7) + 7 * (agreement - 0.5)
    return matrix, round(1 / (1 + math.exp(-evidence)), 3)


def _search(thermal: FloatArray, photo: FloatArray, covers: np.ndarray) -> tuple[FloatArray, float]:
    """The best scale and shift, and how many standard deviations that match stands above the other shifts."""
    width, height = small_size = working_size(photo.shape, _SEARCH_PIXELS)
    padded = (cv2.getOptimalDFTSize(int(height * 1.4)), cv2.getOptimalDFTSize(int(width * 1.4)))

    def spectrum(field: FloatArray, size: tuple[int, int]) -> np.ndarray:
        canvas = np.zeros((*padded, 2), np.float32)
        canvas[: size[1], : size[0]] = cv2.resize(field, size, interpolation=cv2.INTER_AREA)[: padded[0], : padded[1]]
        return cv2.dft(canvas)

    photo_spectrum = spectrum(photo, small_size)
    halved = np.asarray(cv2.resize(thermal, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.float32)
    matches = []
    for cover in covers:
        size = max(1, round(width * cover)), max(1, round(width * cover * thermal.shape[0] / thermal.shape[1]))
        match = cv2.idft(cv2.mulSpectrums(photo_spectrum, spectrum(halved, size), 0, conjB=True))[..., 0]
        # The two cameras look the same way, so their centres lie within a quarter of the photo of each other.
        lefts = np.arange(-(width // 4), width // 4 + 1) + (width - size[0]) // 2
        tops = np.arange(-(height // 4), height // 4 + 1) + (height - size[1]) // 2
        match = match.take(tops, 0, mode="wrap").take(lefts, 1, mode="wrap")
        row, column = np.unravel_index(match.argmax(), match.shape)
        matches.append((float(match[row, column] / (match.std() + 1e-9)), size, (lefts[column], tops[row])))
    distinctness, size, shift = max(matches)
    return _chain(_rescaling(small_size, _size(photo)), _rescaling(_size(thermal), size, shift)), distinctness


def _refine(thermal: FloatArray, photo: FloatArray, matrix: FloatArray) -> tuple[FloatArray, float]:
    """Correct the matrix by matching blocks, and give the share of blocks that agree with the correction."""
    (width, height), reach, side = _size(thermal), _BLOCK_REACH_PX, _BLOCK_PX
    bordered = _chain(matrix, _rescaling((1, 1), (1, 1), (-reach, -reach)))
    warped = _warped(photo, bordered, (width + 2 * reach, height + 2 * reach))
    corners = [
        (x, y) for y in range(0, height - side + 1, side * 3 // 4) for x in range(0, width - side + 1, side * 5 // 6)
    ]
    energies = np.array([cv2.norm(thermal[y : y + side, x : x + side]) for x, y in corners])
    centres, found = [], []
    for (x, y), energy in zip(corners, energies, strict=True):
        window = warped[y : y + side + 2 * reach, x : x + side + 2 * reach]
        if energy > 0.5 * energies.max() and window.any():
            match = cv2.matchTemplate(window, thermal[y : y + side, x : x + side], cv2.TM_CCORR)
            centres.append((x + side / 2, y + side / 2))
            found.append(np.add(centres[-1], _peak(match)) - reach)
    if len(centres) < 4:
        return matrix, 0.0
    correction, agreeing = cv2.estimateAffinePartial2D(
        np.array(centres), np.array(found), ransacReprojThreshold=_AGREEMENT_PX
    )
    if correction is None:
        return matrix, 0.0
    # Any two blocks agree with some correction.
    return _chain(matrix, correction.astype(np.float32)), (int(agreeing.sum()) - 2) / (len(centres) - 1)


def _peak(match: np.ndarray) -> tuple[float, float]:
    """x, y of the maximum, between pixels by a parabola through its neighbours."""

    def offset(line: np.ndarray, index: int) -> float:
        if not 0 < index < len(line) - 1:
            return 0.0
        before, at, after = line[index - 1 : index + 2].tolist()
        return float((after - before) / (2 * (2 * at - before - after) + 1e-9))

    x, y = cv2.minMaxLoc(match)[3]
    return x + offset(match[y], x), y + offset(match[:, x], y)
