"""The options of every command that reads camera files."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from thermovolt.cli.quantities import air_temperature_c, quantity, range_c

if TYPE_CHECKING:
    from thermovolt.records.read_options import ReadOptions


class UnitChoice(StrEnum):
    C = "C"
    F = "F"
    K = "K"


class GreyChoice(StrEnum):
    LINEAR = "linear"
    NEAREST = "nearest"


def option(metavar: str, meaning: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=meaning, case_sensitive=False)


@dataclass(frozen=True)
class ReadingOptions:
    emissivity: Annotated[float | None, option("E", "Recompute with this emissivity, up to 1.")] = None
    distance: Annotated[str | None, option("M", "Recompute for this distance, as 12 or 40ft.")] = None
    reflected: Annotated[str | None, option("°C", "Recompute with this reflected temperature, as 20 or 68F.")] = None
    air: Annotated[str | None, option("°C", "Recompute with this air temperature, as 20 or 68F.")] = None
    humidity: Annotated[str | None, option("PERCENT", "Recompute with this humidity.")] = None
    window_transmission: Annotated[
        float | None, option("SHARE", "Recompute for an infrared window that passes this much; 1 is none.")
    ] = None
    window_temperature: Annotated[str | None, option("°C", "The window's own temperature, as 20 or 68F.")] = None
    input_unit: Annotated[
        UnitChoice | None, option("C|F|K", "The unit of a table, array or scale that states none.")
    ] = None
    kelvin_per_count: Annotated[float | None, option("K", "The scale of whole-number counts, such as 0.04.")] = None
    scale: Annotated[
        tuple[str, str] | None, option("LOW HIGH", "The ends of a picture's colour scale, as 20 60 or 68F 140F.")
    ] = None
    bar: Annotated[
        tuple[int, int, int, int] | None, option("LEFT TOP RIGHT BOTTOM", "Where a picture's colour bar is, in pixels.")
    ] = None
    palette: Annotated[str | None, option("NAME", "The palette of a picture that shows no bar.")] = None
    grey_method: Annotated[GreyChoice | None, option("linear|nearest", "Convert a picture by its grey levels.")] = None

    def checked(self, *, shows_fahrenheit: bool = False) -> "ReadOptions":
        """Raises InputError at once for a value that cannot be, so that it is not blamed on each file."""
        from thermovolt.records.read_options import ReadOptions

        if self.palette is not None:
            from thermovolt.palettes import palette

            palette(self.palette)
        return ReadOptions().updated(
            emissivity=self.emissivity,
            distance_m=quantity("--distance", self.distance, "distance_m"),
            reflected_c=air_temperature_c("--reflected", self.reflected, shows_fahrenheit),
            air_c=air_temperature_c("--air", self.air, shows_fahrenheit),
            humidity_pct=quantity("--humidity", self.humidity, "humidity_pct"),
            window_transmission=self.window_transmission,
            window_c=air_temperature_c("--window-temperature", self.window_temperature, shows_fahrenheit),
            unit=self.input_unit and self.input_unit.value,
            kelvin_per_count=self.kelvin_per_count,
            scale_c=range_c("--scale", self.scale, shows_fahrenheit or self.input_unit is UnitChoice.F),
            bar=self.bar,
            palette=self.palette,
            grey_method=self.grey_method and self.grey_method.value,
        )
