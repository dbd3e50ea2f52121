"""How a thermogram is shown."""

from typing import Self

from pydantic import Field, model_validator

from thermovolt.messages import message
from thermovolt.records.base import Point, Record


class Display(Record):
    span: tuple[float, float] | None = None
    """The values at the palette's ends: Celsius, or warmth if there are no temperatures. None is automatic."""
    palette: str = "iron"
    zoom: float = Field(default=1, ge=1, le=40)
    centre: Point | None = None
    blend: float = Field(default=0, ge=0, le=1)
    """The photo's share."""

    @model_validator(mode="after")
    def _span_rises(self) -> Self:
        if self.span and self.span[0] >= self.span[1]:
            raise ValueError(message("a span must run from colder to warmer"))
        return self
