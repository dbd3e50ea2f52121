"""`thermovolt temperature`: the temperatures of an image, a box or a point, and their export."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from thermovolt.cli.app import app
from thermovolt.cli.each_file import AsJson, Files, print_each
from thermovolt.cli.groups import with_option_groups
from thermovolt.cli.quantities import range_c
from thermovolt.cli.read_options import ReadingOptions


class OtsuChoice(StrEnum):
    EXACT = "exact"
    WOLF = "wolf"
    SPARROW = "sparrow"
    WHALE = "whale"
    GENETIC = "genetic"


@app.command()
@with_option_groups
def temperature(
    files: Files,
    reading: ReadingOptions,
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
        tuple[str, str] | None, typer.Option(metavar="LOW HIGH", help="An exported picture's range, as for --scale.")
    ] = None,
    grey_table: Annotated[Path | None, typer.Option(help="Write the bar's greys and temperatures as CSV.")] = None,
    fahrenheit: Annotated[bool, typer.Option("--fahrenheit", help="Print in °F. JSON and exports stay in °C.")] = False,
    as_json: AsJson = False,
) -> None:
    """Measure an image, a box or a point; export temperatures.

    Prints the maximum, minimum and mean.
    """
    from thermovolt.cli.temperature_request import Request, check, measure_and_export
    from thermovolt.cli.temperature_sheet import features_json, features_sheet
    from thermovolt.reading import read

    options = reading.checked(shows_fahrenheit=fahrenheit)
    span_c = range_c("--export-range", export_range, fahrenheit)
    request = Request(options, box, point, otsu, export or [], export_palette, span_c, grey_table)
    check(files, request)

    def describe(file: Path) -> str:
        thermogram = read(file, options)
        features = measure_and_export(file, thermogram, request)
        if as_json:
            return features_json(file, thermogram, features)
        return features_sheet(file, thermogram, features, fahrenheit)

    print_each(files, describe)
