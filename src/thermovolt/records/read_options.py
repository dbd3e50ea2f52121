"""What the user can tell a reader that the file does not."""

from typing import Any, Literal

from pydantic import Field

from thermovolt.records.base import Record
from thermovolt.records.problems import plainly
from thermovolt.records.thermogram import SceneParameters

GreyMethod = Literal["linear", "nearest"]
Unit = Literal["C", "F", "K"]


class PictureOptions(Record):
    """For pictures, whose temperatures come from their colours."""

    scale_c: tuple[float, float] | None = None
    bar: tuple[int, int, int, int] | None = None
    """Left, top, right and bottom of the colour bar, in pixels."""
    palette: str | None = None
    grey_method: GreyMethod | None = None
    """Convert from grey levels in place of colours."""
    unit: Unit | None = None
    """The unit of a bar's labels, where the picture prints none."""


class ReadOptions(Record):
    """How to read camera files. None leaves it to the file."""

    scene: SceneParameters = SceneParameters()
    """Overrides; temperatures are recomputed from the counts."""
    unit: Unit | None = None
    """The unit of a table or array that does not state one."""
    kelvin_per_count: float | None = Field(default=None, gt=0)
    """The scale of an integer TIFF or array."""
    picture: PictureOptions = PictureOptions()

    def updated(self, **fields: Any) -> "ReadOptions":
        """A copy with the given fields, which may be those of `scene` or `picture`. None changes nothing."""
        merged = self.model_dump()
        for name, value in fields.items():
            if value is not None:
                owner = next((part for part in (merged, merged["scene"], merged["picture"]) if name in part), merged)
                owner[name] = value.model_dump() if isinstance(value, Record) else value
        with plainly():
            return ReadOptions.model_validate(merged)

    def given(self) -> dict[str, Any]:
        """The fields that are set, as `updated` takes them."""
        fields = self.model_dump(exclude_none=True)
        return {**fields.pop("scene"), **fields.pop("picture"), **fields}
