"""`thermovolt temperature`: the temperatures of an image, a box or a point, and their export."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from thermovolt.cli import read_options as reading
from thermovolt.cli.app import app
from thermovolt.cli.each_file import AsJson, Files, print_each


class OtsuChoice(StrEnum):
    EXACT = "exact"
    WOLF = "wolf"
    SPARROW = "sparrow"
    WHALE = "whale"
    GENETIC = "genetic"


@app.command()
def temperature(
    files: Files,
    box: Annotated[
        tuple[int, int, int, int] | None,
        typer.Option(metavar="LEFT TOP RIGHT BOTTOM", help="Measure this box, with both corners in it."),
    ] = None,
    point: Annotated[tuple[int, int] | None, typer.Option(metavar="X Y", help="Measure this pixel.")] = None,
    otsu: Annotated[
        OtsuChoice | None, typer.Option(help="Measure what is above Otsu's threshold, found this way.")
    ] = None,
    export: Annotated[
        list[Path] | None,
        typer.Option(help="Write a .csv, .tiff, .npy, .png or .jpg; {name} stands for the file's name. Repeatable."),
    ] = None,
    export_palette: Annotated[str, typer.Option(help="The palette of an exported picture.")] = "iron",
    export_range: Annotated[
        tuple[float, float] | None, typer.Option(metavar="LOW HIGH", help="The range of an exported picture, in °C.")
    ] = None,
    grey_table: Annotated[Path | None, typer.Option(help="Write the bar's greys and temperatures as CSV.")] = None,
    fahrenheit: Annotated[bool, typer.Option("--fahrenheit", help="Print in °F. JSON and exports stay in °C.")] = False,
    as_json: AsJson = False,
    scale: reading.Scale = None,
    bar: reading.Bar = None,
    palette: reading.Palette = None,
    grey: reading.Grey = None,
    input_unit: reading.InputUnit = None,
    kelvin_per_count: reading.KelvinPerCount = None,
    emissivity: reading.Emissivity = None,
    distance: reading.Distance = None,
    reflected: reading.Reflected = None,
    air: reading.Air = None,
    humidity: reading.Humidity = None,
) -> None:
    """Measure an image, a box or a point; export temperatures.

    Prints the maximum, minimum and mean.
    """
    from thermovolt.cli.temperature_request import Request, check, measure_and_export
    from thermovolt.cli.temperature_sheet import features_json, features_sheet
    from thermovolt.reading import read

    options = reading.build_read_options(
        scale=scale,
        bar=bar,
        palette=palette,
        grey=grey,
        input_unit=input_unit,
        kelvin_per_count=kelvin_per_count,
        emissivity=emissivity,
        distance=distance,
        reflected=reflected,
        air=air,
        humidity=humidity,
    )
    request = Request(options, box, point, otsu, export or [], export_palette, export_range, grey_table)
    check(files, request)

    def describe(file: Path) -> str:
        thermogram = read(file, options)
        features = measure_and_export(file, thermogram, request)
        if as_json:
            return features_json(file, thermogram, features)
        return features_sheet(file, thermogram, features, fahrenheit)

    print_each(files, describe)
