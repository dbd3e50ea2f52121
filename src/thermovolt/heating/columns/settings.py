"""What a heating model's `model.json` says."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from thermovolt.networks import describe
from thermovolt.records.base import Record


class Architecture(Record):
    patch_shape: tuple[
        Annotated[int, Field(gt=0, le=1024, multiple_of=32)], Annotated[int, Field(gt=0, le=1024, multiple_of=16)]
    ]
    """Cells along the axis and across it."""
    reconstructor_widths: tuple[PositiveInt, ...]
    """Channels of the five encoding stages, which the four decoding stages mirror."""
    res2_scales: int = Field(ge=2)
    discriminator_widths: tuple[PositiveInt, ...]
    input_channels: Literal[3, 4] = 3
    """The fourth is the twins."""


class HeatingSettings(Record):
    architecture: Architecture
    threshold: float = 0.0
    """Log odds that are taken off every reading of insulation, so that a site's false-alarm rate holds."""
    false_alarm_rate: float | None = None
    """The share of healthy images that the threshold is expected to flag."""


def read_settings(folder: Path) -> HeatingSettings:
    return describe(folder, "heating").settings_as(HeatingSettings)
