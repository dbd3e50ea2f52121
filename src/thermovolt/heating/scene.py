"""A thermogram on a small grid of fixed size, so that every camera is judged alike and at the same cost."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from thermovolt.records.base import ByteArray, FloatArray, Mask
from thermovolt.records.thermogram import Thermogram

_GRID_CELLS = 192 * 144
MIN_STRUCTURE_CELLS = 30
WARMEST_AIR_C = 55.0
WARMEST_CLEAR_SKY_C = 15.0
"""A warmer background is a wall or low cloud, and so is near the temperature of the air."""
_RELATIVE_SPAN_K = 25.0
"""A picture with no temperatures is treated as if its colours spanned this, a usual automatic scale."""

_PLATEAU_CELLS, _EDGE_CELLS, _BACKGROUND_CELLS = 5, 7, 31
"""Sides of the squares in which a cell is compared with its neighbours."""
_FLAT_TOP_PIXELS, _FLAT_TOP_RATIO = 12, 4
_NOISE_ROWS = 24
_MIN_CONTRAST_K = 0.7
_NOISE_FACTOR = 6.0
_EDGE_SHARE_OF_STRONG = 0.3
_STRONG_EDGE_QUANTILE = 0.98
_PLATEAU_SHARE = 0.75
_LONE_RISE_K = 15.0
_LONE_SHARE = 0.6
_LEVEL_SHARES = (0.25, 0.5, 0.75, 0.9)
_MAD_TO_SIGMA = 1.4826


def square(side: int) -> ByteArray:
    return np.ones((side, side), np.uint8)


def quantiles(values: ArrayLike, shares: tuple[float, ...]) -> list[float]:
    """Nearest-rank quantiles, several times as fast as `np.quantile` on arrays of this size."""
    ordered = np.sort(values, axis=None)
    return [float(ordered[round(share * (ordered.size - 1))]) for share in shares]


@dataclass(frozen=True)
class Levels:
    """How warm the things in view are."""

    background: float
    """Sky, or a wall."""
    cool: float
    """With `usual` and `warm`, the quartiles of the structure."""
    usual: float
    warm: float
    warmest_tenth: float
    thinness: float = 0.0
    """Near 1 where the structure is only wires, which read partly as the sky behind them."""


@dataclass(frozen=True, eq=False)
class Scene:
    """Values are Celsius, or nominal degrees for a relative image. A cell is a point of the small grid."""

    pixels: FloatArray
    """On the thermogram's grid, with the coldest value wherever nothing was measured."""
    measured: Mask
    peak: FloatArray
    """Each cell's warmest pixel, which keeps small hot spots and thin wires."""
    sample: FloatArray
    """Each cell's middle pixel."""
    usable: Mask
    """Cells well clear of unmeasured pixels, whose rims would pass for edges."""
    has_temperatures: bool
    clipping: NDArray[np.int8] | None

    @classmethod
    def of(cls, thermogram: Thermogram) -> "Scene":
        values = thermogram.warmth if thermogram.celsius is None else thermogram.celsius
        measured = np.isfinite(values)
        rows, columns = values.shape
        pixels_per_cell = math.sqrt(values.size / _GRID_CELLS)
        size = (max(1, round(columns / pixels_per_cell)), max(1, round(rows / pixels_per_cell)))
        usable = np.ones(size[::-1], np.bool_)
        if not measured.all():
            coldest = cv2.minMaxLoc(values, measured.view(np.uint8))[0]
            values = np.where(measured, values, np.float32(coldest))
            clear = cv2.erode(measured.view(np.uint8), square(math.ceil(pixels_per_cell)))
            usable = cv2.erode(_resized(clear, size), square(_EDGE_CELLS)).astype(np.bool_)
        if thermogram.celsius is None:
            low, high = float(values.min()), float(values.max())
            values = (values - low) * (_RELATIVE_SPAN_K / ((high - low) or 1.0))
        values = np.ascontiguousarray(values, np.float32)
        peak = _resized(cv2.dilate(values, square(math.ceil(pixels_per_cell))), size)
        return cls(
            values, measured, peak, _resized(values, size), usable, thermogram.celsius is not None, thermogram.clipping
        )

    @cached_property
    def pixels_per_cell(self) -> tuple[float, float]:
        return self.pixels.shape[1] / self.peak.shape[1], self.pixels.shape[0] / self.peak.shape[0]

    def to_cells(self, points: ArrayLike) -> FloatArray:
        """Pixel positions (..., 2) as fractional cell positions."""
        return np.asarray((np.asarray(points) + 0.5) / self.pixels_per_cell - 0.5, np.float32)

    def warmest_pixel(self, column: int, row: int) -> tuple[int, int]:
        """x, y of the pixel that gave a cell its peak."""
        across, down = self.pixels_per_cell
        reach = math.ceil(max(across, down) / 2) + 1
        x, y = int((column + 0.5) * across), int((row + 0.5) * down)
        left, top = max(0, x - reach), max(0, y - reach)
        window = self.pixels[top : y + reach + 1, left : x + reach + 1]
        found_y, found_x = divmod(int(np.abs(window - self.peak[row, column]).argmin()), window.shape[1])
        return left + found_x, top + found_y

    def cell_of(self, x: int, y: int) -> tuple[int, int]:
        """The row and column of the cell that holds a pixel."""
        (across, down), (rows, columns) = self.pixels_per_cell, self.peak.shape
        return min(int((y + 0.5) / down), rows - 1), min(int((x + 0.5) / across), columns - 1)

    def value_at(self, x: int, y: int) -> float:
        return float(self.pixels[y, x])

    def celsius_at(self, x: int, y: int) -> float | None:
        return round(self.value_at(x, y), 2) if self.has_temperatures else None

    @cached_property
    def noise_k(self) -> float:
        """The standard deviation of one pixel's noise, from the usual step between neighbours."""
        rows = self.pixels[:: max(1, self.pixels.shape[0] // _NOISE_ROWS)]
        steps = np.abs(np.diff(rows, axis=1))
        return quantiles(steps, (0.5,))[0] * _MAD_TO_SIGMA / math.sqrt(2) if steps.size else 0.0

    @cached_property
    def saturated(self) -> Mask | None:
        """Pixels that may be warmer than they read: as the file says, or where a noisy image has a flat top."""
        if self.clipping is not None:
            return self.clipping > 0
        top: Mask = self.pixels == self.peak.max()
        count = np.count_nonzero(top)
        if count < _FLAT_TOP_PIXELS or not self.noise_k or not self.has_temperatures:
            return None
        # Rounded values also share the maximum, but then more of them share the value below it.
        below = self.pixels[~top]
        return top if count > _FLAT_TOP_RATIO * np.count_nonzero(below == below.max()) else None

    @cached_property
    def edge_k(self) -> FloatArray:
        """How far each cell stands above the coolest cell near it."""
        return np.subtract(self.sample, cv2.erode(self.sample, square(_EDGE_CELLS)), dtype=np.float32) * self.usable

    @cached_property
    def relief_k(self) -> FloatArray:
        """How far each cell's peak stands above the background near it."""
        return np.subtract(self.peak, cv2.erode(self.sample, square(_BACKGROUND_CELLS)), dtype=np.float32)

    @cached_property
    def least_contrast_k(self) -> float:
        """Differences below this may be noise."""
        return max(_MIN_CONTRAST_K, _NOISE_FACTOR * self.noise_k)

    def structure(self, within: Mask) -> Mask:
        """Cells on the warm side of a sharp edge: steel, poles and apparatus, but not sky, cloud or vignetting."""
        edge_k = self.edge_k * within
        (strong_k,) = quantiles(edge_k[::2, ::2], (_STRONG_EDGE_QUANTILE,))
        step_k = edge_k + cv2.dilate(self.sample, square(_PLATEAU_CELLS)) - self.sample
        found: Mask = edge_k > max(self.least_contrast_k, _EDGE_SHARE_OF_STRONG * strong_k)
        found &= edge_k >= _PLATEAU_SHARE * step_k
        # A wire thinner than a pixel reads partly as sky, so thick things are preferred.
        thick = cv2.dilate(cv2.erode(found.view(np.uint8), square(2)), square(2), anchor=(0, 0)).astype(np.bool_)
        return thick if np.count_nonzero(thick) >= MIN_STRUCTURE_CELLS else found

    @cached_property
    def levels(self) -> Levels:
        structure = self.structure(self.usable)
        (background,) = quantiles(self.sample[self.usable] if self.usable.any() else self.sample, (0.25,))
        if np.count_nonzero(structure) >= MIN_STRUCTURE_CELLS:
            cool, usual, warm, warmest_tenth = quantiles(self.sample[structure], _LEVEL_SHARES)
            levels = Levels(background, cool, usual, warm, warmest_tenth, self.thinness(structure))
            if not self._is_one_hot_thing(levels):
                return levels
        return Levels(background, *quantiles(self.sample, _LEVEL_SHARES))

    def thinness(self, structure: Mask) -> float:
        """The share of their contrast that the thickest quarter of some cells lose when thin things are erased."""
        without_wires = cv2.morphologyEx(self.sample, cv2.MORPH_OPEN, square(3))
        return quantiles((self.sample[structure] - without_wires[structure]) / self.edge_k[structure], (0.25,))[0]

    def _is_one_hot_thing(self, levels: Levels) -> bool:
        """Whether all that has edges is a single part that is too warm to be a yardstick for anything."""
        over_wall = levels.background >= WARMEST_CLEAR_SKY_C and levels.usual - levels.background >= _LONE_RISE_K
        if not (over_wall or levels.usual > WARMEST_AIR_C):
            return False
        raised: Mask = self.edge_k > (levels.usual - levels.background) * _EDGE_SHARE_OF_STRONG
        _, _, width, height = cv2.boundingRect(raised.view(np.uint8))
        return bool(max(height / raised.shape[0], width / raised.shape[1]) <= _LONE_SHARE)


def _resized(image: cv2.typing.MatLike, size: tuple[int, int]) -> FloatArray:
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT), np.float32)
