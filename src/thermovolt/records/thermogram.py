"""One thermal image, and what its file says about how it was taken."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from thermovolt.messages import Words
from thermovolt.records.base import ByteArray, FloatArray, Point, Record

Source = Literal["radiometric", "table", "colour_bar", "relative"]
PhotoLoader = Callable[[int | None], ByteArray | None]
"""Given a number, it may reduce the photo so long as both sides keep that many pixels."""

_SMALL_PHOTO_PX = 480


class SceneParameters(Record):
    """The settings that turn radiation into temperature. None means not stated, or, as an override, unchanged."""

    emissivity: float | None = Field(default=None, gt=0, le=1)
    distance_m: float | None = Field(default=None, ge=0)
    reflected_c: float | None = Field(default=None, gt=-273.15)
    air_c: float | None = Field(default=None, gt=-273.15)
    humidity_pct: float | None = Field(default=None, ge=0, le=100)
    window_transmission: float | None = Field(default=None, gt=0, le=1)
    """Of an infrared window or other optics before the lens; 1 is none."""
    window_c: float | None = Field(default=None, gt=-273.15)

    def without(self, *names: str) -> "SceneParameters":
        return self.model_copy(update=dict.fromkeys(names))

    def overridden_by(self, other: "SceneParameters") -> "SceneParameters":
        return self.model_copy(update=other.model_dump(exclude_none=True))


class Position(Record):
    latitude_deg: float
    longitude_deg: float
    altitude_m: float | None = None


class Mark(Record):
    """A spot (one point), or a box, ellipse or line (two corners or ends), drawn by a thermographer."""

    shape: Literal["spot", "box", "ellipse", "line"]
    points: tuple[Point, ...]
    label: Words = ""


class Capture(Record):
    """What the file says about the shot."""

    format: str = "array"
    maker: str | None = None
    model: str | None = None
    serial: str | None = None
    taken: datetime | None = None
    """What the camera's clock showed. It never carries a zone, so any two can be compared."""
    utc_offset_minutes: int | None = Field(default=None, gt=-24 * 60, lt=24 * 60)
    """How far that clock was ahead of UTC, if the file says."""
    position: Position | None = None
    scene: SceneParameters = SceneParameters()
    """The parameters that the temperatures were computed with."""
    calibrated_range_c: tuple[float, float] | None = None
    photo_box: tuple[float, float, float, float] | None = None
    """Left, top, right and bottom of the thermal view as fractions of the photo, by the camera's stored offsets."""
    marks: tuple[Mark, ...] = ()
    remark: str | None = None
    """Text that the thermographer stored in the file."""
    notes: tuple[Words, ...] = ()
    """What the user should know about this reading, such as the unit that was assumed. A note bars no verdict."""
    doubts: tuple[Words, ...] = ()
    """Why the temperatures cannot be trusted, with the remedy. An image with any of these is never healthy."""

    @property
    def taken_with_zone(self) -> datetime | None:
        """For showing and exporting: `taken`, with its zone where the file has one."""
        if self.taken is None or self.utc_offset_minutes is None:
            return self.taken
        return self.taken.replace(tzinfo=timezone(timedelta(minutes=self.utc_offset_minutes)))


def summarise(celsius: FloatArray | None, decimals: int = 2) -> dict[str, float | None]:
    """`min_c`, `mean_c` and `max_c` of the measured values; each None if there are none."""
    values = None if celsius is None else celsius[np.isfinite(celsius)]
    if values is None or not values.size:
        return dict.fromkeys(("min_c", "mean_c", "max_c"))
    figures = {"min_c": values.min(), "mean_c": values.mean(dtype=np.float64), "max_c": values.max()}
    return {name: round(float(figure), decimals) for name, figure in figures.items()}


@dataclass(frozen=True, eq=False)
class Thermogram:
    """An upright thermal image. All arrays but the photo are (rows, columns) on one grid."""

    celsius: FloatArray | None
    """NaN where nothing was measured; None if the file gives no temperatures."""
    warmth: FloatArray
    """Rises with temperature, in no fixed unit; NaN where the grid does not show the scene."""
    source: Source
    scale_c: tuple[float, float] | None = None
    uncertainty_k: float | FloatArray = 0.0
    """Nine in ten values lie within this of what the camera measured."""
    clipping: NDArray[np.int8] | None = None
    """+1 ("at least") where saturated or above the calibrated range, -1 ("at most") below it; None if all are 0."""
    capture: Capture = field(default_factory=Capture)
    frame: int = 0
    load_visible: PhotoLoader | None = field(default=None, repr=False)
    """Decodes the photo, which costs more than the temperatures and is often not wanted."""

    @cached_property
    def visible(self) -> ByteArray | None:
        """The RGB photo, not registered to the grid, or None."""
        return self.load_visible(None) if self.load_visible else None

    @cached_property
    def small_visible(self) -> ByteArray | None:
        """The same, large enough for a report. Five megapixels decode several times as fast that way."""
        return self.load_visible(_SMALL_PHOTO_PX) if self.load_visible else None

    @classmethod
    def from_celsius(cls, celsius: NDArray[np.floating] | NDArray[np.integer]) -> "Thermogram":
        """Wrap a (rows, columns) array of measured temperatures."""
        values = np.array(celsius, dtype=np.float32)
        if values.ndim != 2 or not values.size:
            raise ValueError(f"expected temperatures of shape (rows, columns), got {values.shape}")
        values[np.isinf(values)] = np.nan
        return cls(celsius=values, warmth=values, source="radiometric")
