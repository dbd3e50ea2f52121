"""A thermogram on a grid of fixed size, so that every camera is judged alike, and how warm its structure is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from thermovolt.equipment.inputs import resized
from thermovolt.heating.daylight import is_daylight
from thermovolt.heating.shapes import Unit
from thermovolt.messages import message
from thermovolt.records.base import ByteArray, FloatArray, Mask
from thermovolt.records.measurement import Ambient
from thermovolt.records.thermogram import Thermogram

Pixel = tuple[int, int]

SKY_BELOW_K = 2.0
"""What reads further below the structure is mirroring the sky, or is too thin to fill a pixel."""
WARMEST_CLEAR_SKY_C = 15.0
"""A warmer background is a wall or low cloud, and so is near the temperature of the air."""
_GRID_CELLS = 384 * 288
_RELATIVE_SPAN_K = 25.0
"""A picture with no temperatures is treated as if its colours spanned this, a usual automatic scale."""
_WARMEST_AIR_C = 55.0
_COLDEST_AIR_C = -50.0
_CAMERA_DEFAULTS_C = (0.0, 20.0, 21.0, 22.0, 23.0, 25.0)
_FULL_EDGE_K = 4.0
"""A higher edge counts no more, or a hot part would outweigh all the steel."""
_STAND_IN_CELLS = 100
_LONE_SHARE = 0.6
_LEAST_SOLIDITY = 0.4
_MAD_TO_SIGMA = 1.4826
_FLAT_TOP_PIXELS, _FLAT_TOP_RATIO = 12, 4


def square(side: int) -> ByteArray:
    return np.ones((side, side), np.uint8)


def quantiles(values: ArrayLike, shares: tuple[float, ...]) -> list[float]:
    """Nearest-rank quantiles, several times as fast as `np.quantile` on arrays of this size."""
    ordered = np.sort(values, axis=None)
    return [float(ordered[round(share * (ordered.size - 1))]) for share in shares]


def _weighted_quantiles(parts: Sequence[tuple[FloatArray, ArrayLike]], shares: tuple[float, ...]) -> list[float]:
    """Of several arrays of values, each with its weights."""
    values, weights = (np.concatenate(arrays, axis=None, dtype="<f4") for arrays in zip(*parts, strict=True))
    counted = np.flatnonzero(weights > 0)
    pairs = np.column_stack([weights.take(counted), values.take(counted)])
    # Read as one double, a pair sorts by its second half, and in half the time of `argsort`.
    pairs.view("<f8").sort(axis=0)
    total = pairs[:, 0].cumsum(dtype=np.float64)
    return [float(pairs[rank, 1]) for rank in total.searchsorted(total[-1] * np.array(shares))]


@dataclass(frozen=True)
class Structure:
    """How warm the things in view are that carry no current: steel, poles, porcelain."""

    cool: float
    usual: float
    warm: float
    """The lower quartile, the median, and what only a tenth exceeds."""
    solidity: float
    """From 0 to 1. Where it is low there is next to none, and the figures are those of wires or a wall."""
    only_wires: float
    """From 0 to 1. Beside wires that are too thin to read true, any clamp looks hot."""


@dataclass(frozen=True, eq=False)
class Scene:
    """Values are Celsius, or nominal degrees for a relative image. A cell is a point of the grid."""

    thermogram: Thermogram
    units: Sequence[Unit]
    pixels: FloatArray
    """With the coldest value wherever nothing was measured."""
    grid: FloatArray
    measured: Mask
    """On the grid."""

    @classmethod
    def of(cls, thermogram: Thermogram, units: Sequence[Unit]) -> "Scene":
        values = thermogram.warmth if thermogram.celsius is None else thermogram.celsius
        measured = np.isfinite(values)
        low, high, _, _ = cv2.minMaxLoc(values, measured.view(np.uint8))
        if not measured.all():
            values = np.where(measured, values, np.float32(low))
        if thermogram.celsius is None:
            values = (values - low) * (_RELATIVE_SPAN_K / ((high - low) or 1.0))
        values = np.ascontiguousarray(values, np.float32)
        zoom = math.sqrt(_GRID_CELLS / values.size)
        # Resampling blurs, so it is not done for the sake of a few pixels.
        if 0.9 < zoom < 1.1:
            return cls(thermogram, units, values, values, measured)
        size = max(1, round(values.shape[1] * zoom)), max(1, round(values.shape[0] * zoom))
        grid = resized(values, size) if zoom < 1 else cv2.resize(values, size, interpolation=cv2.INTER_LINEAR)
        on_grid = cv2.resize(measured.view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT)
        return cls(thermogram, units, values, np.asarray(grid, np.float32), on_grid.astype(np.bool_))

    @property
    def has_temperatures(self) -> bool:
        return self.thermogram.celsius is not None

    @cached_property
    def daylight(self) -> bool:
        return is_daylight(self.thermogram)

    @cached_property
    def cell_px(self) -> float:
        return math.sqrt(self.pixels.size / self.grid.size)

    @cached_property
    def _zoom(self) -> NDArray[np.float64]:
        return np.divide(self.grid.shape[::-1], self.pixels.shape[::-1])

    def to_cells(self, points: ArrayLike) -> FloatArray:
        """Pixel positions (..., 2) as fractional cell positions."""
        return np.asarray((np.asarray(points) + 0.5) * self._zoom - 0.5, np.float32)

    @cached_property
    def centres_px(self) -> list[NDArray[np.float64]]:
        """The x of each column of cells, and the y of each row."""
        return [
            (np.arange(count) + 0.5) / zoom - 0.5 for count, zoom in zip(self.grid.shape[::-1], self._zoom, strict=True)
        ]

    def warmest_pixel(self, column: int, row: int, reach_cells: int = 0) -> Pixel:
        """x, y of the warmest pixel in a cell and in those round it."""
        across, down = self._zoom.tolist()
        left, top = max(0, int((column - reach_cells) / across)), max(0, int((row - reach_cells) / down))
        right, bottom = math.ceil((column + reach_cells + 1) / across), math.ceil((row + reach_cells + 1) / down)
        window = self.pixels[top:bottom, left:right]
        y, x = divmod(int(window.argmax()), window.shape[1])
        return left + x, top + y

    def value_at(self, pixel: Pixel) -> float:
        return round(self.pixels.item(pixel[1], pixel[0]), 2)

    def is_sky_cold(self, pixel: Pixel) -> bool:
        return self.value_at(pixel) < self.structure.cool - SKY_BELOW_K / 2

    def uncertainty_at(self, pixel: Pixel) -> float:
        uncertainty_k = self.thermogram.uncertainty_k
        here_k = float(uncertainty_k[pixel[1], pixel[0]] if isinstance(uncertainty_k, np.ndarray) else uncertainty_k)
        return round(here_k, 2) if math.isfinite(here_k) else 0.0

    def clipping_at(self, pixel: Pixel) -> int:
        return 0 if self.clipping is None else int(self.clipping[pixel[1], pixel[0]])

    @cached_property
    def noise_k(self) -> float:
        """The standard deviation of one pixel's noise, from the usual step between neighbours."""
        steps = np.abs(np.diff(self.pixels[:: max(1, len(self.pixels) // 24)], axis=1))
        return quantiles(steps, (0.5,))[0] * _MAD_TO_SIGMA / math.sqrt(2) if steps.size else 0.0

    @cached_property
    def least_contrast_k(self) -> float:
        """Differences below this may be noise."""
        return max(0.7, 6 * self.noise_k)

    @cached_property
    def clipping(self) -> NDArray[np.int8] | None:
        """As the file says, or +1 where a noisy image has a flat top."""
        if self.thermogram.clipping is not None or not (self.noise_k and self.has_temperatures):
            return self.thermogram.clipping
        top: Mask = self.pixels == self.pixels.max()
        count = np.count_nonzero(top)
        if count < _FLAT_TOP_PIXELS:
            return None
        # Rounded values also share the maximum, but then more of them share the value below it.
        below = self.pixels[~top]
        return top.view(np.int8) if count > _FLAT_TOP_RATIO * np.count_nonzero(below == below.max()) else None

    @cached_property
    def coarse(self) -> FloatArray:
        """Every other cell, which is enough for what is said of the whole image."""
        return np.ascontiguousarray(self.grid[::2, ::2])

    @cached_property
    def coarse_usable(self) -> Mask:
        """Well clear of unmeasured pixels, whose rims would pass for edges."""
        return cv2.erode(self.measured[::2, ::2].astype(np.uint8), square(9)).astype(np.bool_)

    @cached_property
    def structure(self) -> Structure:
        """Read on the warm side of sharp edges, which sky, cloud and vignetting do not have.

        Every cell counts by degrees, so that the figures do not jump when the image shifts.
        """
        unpowered = self.coarse_usable.astype(np.uint8)
        for unit in self.units:
            if unit.equipment.family in ("connection", "body"):
                cv2.fillPoly(unpowered, [np.rint(self.to_cells(unit.points) / 2).astype(np.int32)], (0,))
        unpowered = np.asarray(cv2.erode(unpowered, square(3)), np.uint8)
        solid = np.ascontiguousarray(cv2.morphologyEx(self.grid, cv2.MORPH_OPEN, square(3))[::2, ::2], np.float32)
        on_any = self._on_edges(self.coarse)
        if self._is_one_thing_before_a_wall(on_any):
            unpowered[:] = 0
        on_solid = self._on_edges(solid) * unpowered
        # Cloud can have sharp edges too, but is far colder than porcelain.
        columns = (unit.equipment for unit in self.units if unit.equipment.family == "column")
        if columns_c := [item.mean_c for item in columns if item.mean_c is not None]:
            on_solid *= np.clip(2 + (solid - quantiles(columns_c, (0.25,))[0]) / _FULL_EDGE_K, 0.1, 1)
        # A wire thinner than a pixel reads partly as sky. So wires, and a wall, count only where there is little else.
        on_wires = on_any * unpowered
        on_wires *= min(2 * _STAND_IN_CELLS / (on_wires.sum() + 1), 1)
        on_wall = (self.has_temperatures & (solid[::2, ::2] >= WARMEST_CLEAR_SKY_C)) + 1e-3
        on_wall *= (self.coarse_usable[::2, ::2] + 1e-3) * (4 * _STAND_IN_CELLS / solid.size)
        weighted = [(solid, on_solid), (solid[::2, ::2], on_wall), (self.coarse, on_wires)]
        cool, usual, warm = _weighted_quantiles(weighted, (0.25, 0.5, 0.9))
        solidity = float(on_solid.sum() / (on_solid.sum() + _STAND_IN_CELLS))
        return Structure(cool, usual, warm, solidity, float((1 - solidity) * on_wires.sum() / (2 * _STAND_IN_CELLS)))

    def _is_one_thing_before_a_wall(self, on_edges: FloatArray) -> bool:
        """Structure runs across the view. What does not may be the fault, and is no yardstick for itself."""
        _, _, width, height = cv2.boundingRect((on_edges > 0.5).view(np.uint8))
        is_lone = max(height / on_edges.shape[0], width / on_edges.shape[1]) <= _LONE_SHARE
        return is_lone and self.has_temperatures and quantiles(self.coarse, (0.25,))[0] >= WARMEST_CLEAR_SKY_C

    def _on_edges(self, cells: FloatArray) -> FloatArray:
        """From 0 to 1: how far each cell lies on the flat top of a sharp edge."""
        edge_k = cells - cv2.erode(cells, square(7)) + 1e-3
        on_top = np.clip(2 - 6 * (cv2.dilate(self.coarse, square(3)) - cells) / edge_k, 0, 1)
        steepest_k = cv2.dilate(cells - cv2.erode(cells, square(3)), square(5))
        sharpness = np.clip(5 * steepest_k / edge_k - 2.25, 0.05, 1)
        height = np.clip((edge_k - self.least_contrast_k / 2) / _FULL_EDGE_K, 0, 1)
        return np.asarray(height**2 * on_top * sharpness, np.float32)

    @cached_property
    def ambient(self) -> Ambient | None:
        """From unpowered structure; else from an air temperature that was set in the camera; else from a wall."""
        if not self.has_temperatures:
            return None
        usual_c, air_c = round(self.structure.usual, 1), self.thermogram.capture.scene.air_c
        if self.structure.solidity >= _LEAST_SOLIDITY and _COLDEST_AIR_C <= usual_c <= _WARMEST_AIR_C:
            return Ambient(celsius=usual_c, origin="scene", why=message("the unpowered structure in view"))
        if (
            air_c is not None
            and _COLDEST_AIR_C <= air_c <= _WARMEST_AIR_C
            and round(air_c, 1) not in _CAMERA_DEFAULTS_C
        ):
            return Ambient(
                celsius=round(air_c, 1), origin="camera", why=message("the air temperature set in the camera")
            )
        if WARMEST_CLEAR_SKY_C <= usual_c <= _WARMEST_AIR_C:
            return Ambient(
                celsius=usual_c, origin="scene", why=message("the background, since no unpowered structure is in view")
            )
        return None
