"""The options of every command that reads camera files.

A command declares the parameters it wants under the names that `build_read_options` takes, each with None as default.
"""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from thermovolt.records.errors import InputError

if TYPE_CHECKING:
    from thermovolt.records.read_options import ReadOptions


class UnitChoice(StrEnum):
    C = "C"
    F = "F"
    K = "K"


class GreyChoice(StrEnum):
    LINEAR = "linear"
    NEAREST = "nearest"


Emissivity = Annotated[float | None, typer.Option("--emissivity", help="Recompute with this emissivity, up to 1.")]
Distance = Annotated[float | None, typer.Option("--distance", metavar="M", help="Recompute for this distance.")]
Reflected = Annotated[
    float | None, typer.Option("--reflected", metavar="°C", help="Recompute with this reflected temperature.")
]
Air = Annotated[float | None, typer.Option("--air", metavar="°C", help="Recompute with this air temperature.")]
Humidity = Annotated[float | None, typer.Option("--humidity", metavar="PERCENT", help="Recompute with this humidity.")]
InputUnit = Annotated[
    UnitChoice | None,
    typer.Option("--input-unit", case_sensitive=False, help="The unit of a table, array or scale that states none."),
]
KelvinPerCount = Annotated[
    float | None, typer.Option("--kelvin-per-count", help="The scale of whole-number counts, such as 0.04 or 0.01.")
]
Scale = Annotated[
    tuple[float, float] | None,
    typer.Option("--scale", metavar="LOW HIGH", help="The ends of a picture's colour scale, in °C."),
]
Bar = Annotated[
    tuple[int, int, int, int] | None,
    typer.Option("--bar", metavar="LEFT TOP RIGHT BOTTOM", help="Where a picture's colour bar is, in pixels."),
]
Palette = Annotated[str | None, typer.Option("--palette", help="The palette of a picture that shows no bar.")]
Grey = Annotated[
    GreyChoice | None, typer.Option("--grey-method", case_sensitive=False, help="Convert a picture by its grey levels.")
]
Every = Annotated[int, typer.Option("--every", min=1, metavar="N", help="Take every Nth frame of a sequence.")]


def build_read_options(
    *,
    emissivity: float | None = None,
    distance: float | None = None,
    reflected: float | None = None,
    air: float | None = None,
    humidity: float | None = None,
    input_unit: UnitChoice | None = None,
    kelvin_per_count: float | None = None,
    scale: tuple[float, float] | None = None,
    bar: tuple[int, int, int, int] | None = None,
    palette: str | None = None,
    grey: GreyChoice | None = None,
) -> "ReadOptions":
    """Raises InputError for a value that cannot be."""
    from thermovolt.records.read_options import ReadOptions

    _check_picture_options(scale, palette)
    return ReadOptions().updated(
        emissivity=emissivity,
        distance_m=distance,
        reflected_c=reflected,
        air_c=air,
        humidity_pct=humidity,
        unit=input_unit and input_unit.value,
        kelvin_per_count=kelvin_per_count,
        scale_c=scale,
        bar=bar,
        palette=palette,
        grey_method=grey and grey.value,
    )


def _check_picture_options(scale: tuple[float, float] | None, palette: str | None) -> None:
    """A slip is refused at once, not blamed on each picture of a survey."""
    if scale and not scale[0] < scale[1]:
        raise InputError("--scale must be LOW then HIGH")
    if palette is not None:
        from thermovolt import palettes

        palettes.palette(palette)
