"""What a heating model's `model.json` says."""

from pathlib import Path

from pydantic import Field, PositiveInt, ValidationError

from thermovolt.networks import DESCRIPTION_FILE, describe
from thermovolt.records.base import Record
from thermovolt.records.errors import InputError


class Architecture(Record):
    patch_shape: tuple[PositiveInt, PositiveInt]
    """Cells along the axis and across it; multiples of 16."""
    reconstructor_widths: tuple[PositiveInt, ...]
    """Channels of the five encoding stages, which the four decoding stages mirror."""
    res2_scales: int = Field(ge=2)
    discriminator_widths: tuple[PositiveInt, ...]


class HeatingSettings(Record):
    architecture: Architecture
    threshold: float = 0.0
    """The network's evidence, in log odds, from which a column is reported."""
    false_alarm_rate: float | None = None
    """The share of healthy images that the threshold was set to flag."""


def read_settings(folder: Path) -> HeatingSettings:
    try:
        return HeatingSettings.model_validate(describe(folder, "heating").settings)
    except ValidationError as error:
        raise InputError(f"{folder / DESCRIPTION_FILE} is damaged, or from a newer thermovolt: {error}") from error
