"""The directions of an image's edges, which stay the same by day and night while its contrasts change and flip."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from thermovolt.records.base import FloatArray
from thermovolt.records.views import Affine
from thermovolt.site.matching.sketch import Sketch

Matrix = NDArray[np.floating]
"""(3, 3): takes x, y, 1 on one grid to x, y, 1 on another."""

FINE_PX = 160
"""The longer side of a field of edges."""
_NOISE_TONES = 6.0
"""In Sobel's units, which are eight to a tone a pixel."""
_FAINT_EDGE = 2.0
"""Times the image's median energy, which is mostly noise: an edge of this energy counts half."""
FAINT, CRISP = 1.75, 2.3
"""Of `crispness`."""
_AWAY_FROM_PARTS = 0.5
"""How much the rest of a faint view counts, against its taught parts."""
_AROUND_PARTS_PX = 9


def slopes_of(sketch: Sketch) -> list[FloatArray]:
    """Across and down, on the grid of a field."""
    tone = sketch.shrunk(FINE_PX)
    slopes = (cv2.Sobel(tone, cv2.CV_32F, *order, borderType=cv2.BORDER_REPLICATE) for order in ((1, 0), (0, 1)))
    return [np.asarray(slope, np.float32) for slope in slopes]


def crispness(slopes: Sequence[FloatArray]) -> float:
    """In powers of ten, how far its clear edges stand over its noise: about 1.5 against a wall, 2.5 against the sky."""
    quiet, clear = np.percentile(slopes[0][::2, ::2] ** 2 + slopes[1][::2, ::2] ** 2, (25, 90))
    return float(np.log10((clear + 1) / (quiet + _NOISE_TONES**2)))


def edge_field(slopes: Sequence[FloatArray]) -> FloatArray:
    """(rows, columns, 2): the cosine and sine of twice each edge's angle, so that warm on cold equals cold on warm.

    Faint edges count nearly as much as strong ones. Long straight lines and regular ribs, which every substation is
    full of, count less: they are peaks of the spectrum, which is flattened.
    """
    across, down = slopes
    energy = across * across + down * down
    level = energy + _FAINT_EDGE * np.median(energy[::3, ::3]) + _NOISE_TONES**2
    spectrum = cv2.dft(cv2.merge([(across * across - down * down) / level, 2 * across * down / level]))
    power = np.fft.fftshift(spectrum[..., 0] ** 2 + spectrum[..., 1] ** 2)
    gain = np.fft.ifftshift(1 / np.sqrt(cv2.blur(power, (3, 3)) + power.mean() + np.float32(1e-6)))
    gain[0, 0] = 0
    field = cv2.idft(spectrum * cv2.merge([gain, gain]))
    return unit_energy(np.asarray(cv2.GaussianBlur(field, (3, 3), 0.7), np.float32))


def unit_energy(field: FloatArray) -> FloatArray:
    """With a mean square of 1, or all zeros."""
    return field * np.float32(np.sqrt(field.size) / (cv2.norm(field) or 1))


def attention(outlines: Sequence[FloatArray], shape: tuple[int, ...], how_crisp: float) -> FloatArray:
    """How much each pixel of a field counts.

    In a faint view the rest is stains and shadows, so the parts lead. In a crisp one it is what tells two bays apart.
    """
    if not outlines:
        return np.ones(shape[:2], np.float32)
    near = cv2.blur(around(outlines, shape), (_AROUND_PARTS_PX, _AROUND_PARTS_PX))
    away = float(np.interp(how_crisp, (FAINT, CRISP), (_AWAY_FROM_PARTS, 1)))
    return np.asarray(away + (1 - away) * near, np.float32)


def around(outlines: Sequence[FloatArray], shape: tuple[int, ...], width_px: int = 2 * _AROUND_PARTS_PX) -> FloatArray:
    """1 inside the outlines and within half of `width_px` of them."""
    mask = np.zeros(shape[:2], np.uint8)
    for outline in outlines:
        corners = [np.rint(outline).astype(np.int32)]
        cv2.polylines(cv2.fillPoly(mask, corners, (1,)), corners, True, (1,), width_px)
    return mask.astype(np.float32)


def regridding(source: Sequence[int], target: Sequence[int]) -> Matrix:
    """Between two grids over one image, each given as width and height."""
    across, down = target[0] / source[0], target[1] / source[1]
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])


def as_matrix(affine: Affine) -> Matrix:
    return np.reshape([*affine, 0.0, 0.0, 1.0], (3, 3))


def as_affine(matrix: Matrix) -> Affine:
    a, b, c, d, e, f = matrix[:2].round(5).ravel().tolist()
    return a, b, c, d, e, f


def shifting(across: float, down: float) -> Matrix:
    return np.array([[1, 0, across], [0, 1, down], [0, 0, 1]], np.float64)


def size_of(field: FloatArray) -> tuple[int, int]:
    return field.shape[1], field.shape[0]


def moved(points: ArrayLike, matrix: Matrix) -> FloatArray:
    return np.asarray(np.asarray(points) @ matrix[:2, :2].T + matrix[:2, 2], np.float32)


def seen_from(field: FloatArray, matrix: Matrix, size: tuple[int, int]) -> FloatArray:
    """A field on the grid that `matrix` starts from; 0 where it does not reach."""
    return np.asarray(
        cv2.warpAffine(field, matrix[:2], size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP), np.float32
    )
