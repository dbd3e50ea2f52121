"""What the user can tell a reader that the file does not."""

from typing import Literal

from thermovolt.records.base import Record
from thermovolt.records.thermogram import SceneParameters

GreyMethod = Literal["linear", "nearest"]


class PictureOptions(Record):
    """For pictures, whose temperatures come from their colours."""

    scale_c: tuple[float, float] | None = None
    bar: tuple[int, int, int, int] | None = None
    """Left, top, right and bottom of the colour bar, in pixels."""
    palette: str | None = None
    grey_method: GreyMethod | None = None
    """Convert from grey levels in place of colours."""


class ReadOptions(Record):
    scene: SceneParameters = SceneParameters()
    """Overrides; temperatures are recomputed from the counts."""
    unit: Literal["C", "F", "K"] | None = None
    """The unit of a table or array that does not state one."""
    kelvin_per_count: float | None = None
    """The scale of an integer TIFF or array."""
    picture: PictureOptions = PictureOptions()
