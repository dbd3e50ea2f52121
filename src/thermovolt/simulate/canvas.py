"""Painting a scene, back to front, as numbered surfaces from which the thermogram, photo and truth all follow."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from thermovolt.records.base import FloatArray, Point

SUPERSAMPLING = 2
DESIGN_HEIGHT = 300.0
"""Layouts are drawn on a sheet of this height, whatever the size of the image."""
SUBPIXEL_BITS = 3

_CIRCLE = np.linspace(0, 2 * np.pi, 24, endpoint=False)


class Material(IntEnum):
    SKY = 0
    INSULATION = 1
    CONDUCTOR = 2
    """Metal that carries the load current."""
    CAP = 3
    STEEL = 4
    PAINT = 5
    MASONRY = 6


@dataclass(frozen=True)
class Coat:
    """What a shape is painted with."""

    material: Material
    rise_k: float = 0.0
    """Above the air, before any sun or reflected sky."""
    tone: float = 1.0
    """Brightness in the photo, relative to the material's."""
    unit: int = 0
    """The number of the unit that it belongs to, or 0."""
    phase: int = -1

    def varied(self, rise_k: float = 0.0, tone: float = 1.0) -> "Coat":
        return Coat(self.material, self.rise_k + rise_k, self.tone * tone, self.unit, self.phase)


@dataclass(frozen=True)
class Frame:
    """A part's own axes on the sheet: across, then up, in units of `size`."""

    origin: Point
    size: float = 1.0
    lean_rad: float = 0.0
    """Clockwise from upright."""

    def at(self, across: float, up: float) -> Point:
        cos, sin = self.size * math.cos(self.lean_rad), self.size * math.sin(self.lean_rad)
        return self.origin[0] + across * cos + up * sin, self.origin[1] + across * sin - up * cos

    def moved(self, across: float, up: float, size: float = 1.0, lean_rad: float = 0.0) -> "Frame":
        return Frame(self.at(across, up), self.size * size, self.lean_rad + lean_rad)

    def place(self, points: ArrayLike) -> NDArray[np.float64]:
        cos, sin = self.size * math.cos(self.lean_rad), self.size * math.sin(self.lean_rad)
        return np.asarray(np.asarray(points) @ np.array([[cos, sin], [sin, -cos]]) + self.origin, dtype=np.float64)


@dataclass(frozen=True)
class Unit:
    """One piece of equipment that gets an outline."""

    kind: str
    phase: int
    axis: tuple[Point, Point] | None = None
    """Foot and head of its insulation, on the sheet; the canvas keeps them as its view shows them."""
    sheds: int = 0


@dataclass(frozen=True)
class View:
    """How a camera frames a sheet of 4 : 3, whatever the shape of its own picture."""

    centre: Point
    zoom: float
    roll_rad: float


class Canvas:
    def __init__(self, width_px: int, height_px: int, elevation: float, view: View | None = None) -> None:
        self.elevation = elevation
        """How far the camera looks up: the height of a horizontal circle over its width."""
        self.pixels_per_unit = SUPERSAMPLING * height_px / DESIGN_HEIGHT
        self.width = DESIGN_HEIGHT * width_px / height_px
        self._zoom, self._roll_rad, self._turn, self._shift = 1.0, 0.0, np.eye(2), np.zeros(2)
        if view:
            cos, sin = view.zoom * math.cos(view.roll_rad), view.zoom * math.sin(view.roll_rad)
            self._zoom, self._roll_rad, self._turn = view.zoom, view.roll_rad, np.array([[cos, sin], [-sin, cos]])
            self._shift = np.array([self.width, DESIGN_HEIGHT]) / 2 - np.array(view.centre) @ self._turn
            self.width = DESIGN_HEIGHT * 4 / 3
        self.surface_at = np.zeros((SUPERSAMPLING * height_px, SUPERSAMPLING * width_px), np.int32)
        self.coats = [Coat(Material.SKY)]
        self.units: list[Unit] = []
        self.shapes_of_unit: defaultdict[int, list[NDArray[np.int32]]] = defaultdict(list)
        """The polygons of each unit, hidden or not, in pixels with `SUBPIXEL_BITS`."""
        self._bends = [(0.0, 0.0, 0.0)]

    def add_unit(self, unit: Unit, coat: Coat) -> Coat:
        """Start a piece of equipment; whatever is painted with the coat returned belongs to it."""
        if unit.axis:
            foot, head = self._viewed(unit.axis).tolist()
            unit = replace(unit, axis=(tuple(foot), tuple(head)))
        self.units.append(unit)
        return replace(coat, unit=len(self.units), phase=unit.phase)

    def polygon(self, frame: Frame, points: ArrayLike, coat: Coat, radius: float = math.inf) -> None:
        """Fill a shape, shaded as a cylinder of `radius` about the frame's axis."""
        shape = self._fixed_point(frame.place(points))
        self.shapes_of_unit[coat.unit].append(shape)
        cv2.fillPoly(self.surface_at, [shape], (self._add_surface(coat, frame, radius),), shift=SUBPIXEL_BITS)

    def polygons(self, frame: Frame, shapes: ArrayLike, coat: Coat, radius: float = math.inf) -> None:
        """Fill many like details at once. They lie on a shape already painted, and do not overlap each other."""
        details = list(self._fixed_point(frame.place(shapes)))
        cv2.fillPoly(self.surface_at, details, (self._add_surface(coat, frame, radius),), shift=SUBPIXEL_BITS)

    def box(self, frame: Frame, left: float, bottom: float, right: float, top: float, coat: Coat) -> None:
        self.polygon(frame, [(left, bottom), (right, bottom), (right, top), (left, top)], coat)

    def disc(self, frame: Frame, up: float, radius: float, coat: Coat) -> None:
        self.polygon(frame, self._circle(up, radius), coat, radius)

    def drum(self, frame: Frame, bottom: float, top: float, radius: float, coat: Coat, taper: float = 1.0) -> None:
        """A cylinder or cone seen from below, with its underside."""
        rims = np.vstack([self._circle(bottom, radius), self._circle(top, radius * taper)])
        self.polygon(frame, cv2.convexHull(rims.astype(np.float32))[:, 0], coat, radius * max(1.0, taper))
        self.disc(frame, bottom, radius * 0.94, coat.varied(rise_k=0.25, tone=0.55))

    def strokes(self, lines: ArrayLike, width: float, coat: Coat) -> None:
        """Draw lines, of equally many points, whose points and width are on the sheet."""
        surface = self._add_surface(coat, Frame((0, 0)), math.inf)
        thickness_px = max(1, round(width * self._zoom * self.pixels_per_unit))
        points = list(self._fixed_point(lines))
        cv2.polylines(self.surface_at, points, False, (surface,), thickness_px, shift=SUBPIXEL_BITS)

    def spread(self, per_coat: ArrayLike) -> FloatArray:
        """A map that gives each pixel its surface's value."""
        return np.asarray(per_coat, dtype=np.float32).take(self.surface_at, axis=0)

    @cached_property
    def sideways(self) -> FloatArray:
        """Which way each pixel faces, from -1 (left) through 0 (the camera) to 1. Only for a finished canvas."""
        per_x, per_y, offset = (self.spread(column) for column in zip(*self._bends, strict=True))
        rows, columns = (np.arange(length, dtype=np.float32) for length in self.surface_at.shape)
        return np.clip(per_x * columns + per_y * rows[:, None] + offset, -1, 1)

    def _add_surface(self, coat: Coat, frame: Frame, radius: float) -> int:
        per_unit = 1 / (radius * frame.size * self._zoom)
        lean_rad, (x, y) = frame.lean_rad + self._roll_rad, self._viewed(frame.origin).tolist()
        per_x, per_y = math.cos(lean_rad) * per_unit, math.sin(lean_rad) * per_unit
        offset = -(per_x * x + per_y * y)
        self._bends.append((per_x / self.pixels_per_unit, per_y / self.pixels_per_unit, offset))
        self.coats.append(coat)
        return len(self.coats) - 1

    def _circle(self, up: float, radius: float) -> NDArray[np.float64]:
        return np.column_stack([radius * np.cos(_CIRCLE), up + radius * self.elevation * np.sin(_CIRCLE)])

    def _viewed(self, points: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(np.asarray(points) @ self._turn + self._shift, dtype=np.float64)

    def _fixed_point(self, points: ArrayLike) -> NDArray[np.int32]:
        return np.asarray(np.rint(self._viewed(points) * (self.pixels_per_unit * 2**SUBPIXEL_BITS)), dtype=np.int32)
