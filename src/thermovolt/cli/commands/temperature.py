"""`thermovolt temperature`: the temperatures of an image, a box or a point, and their export."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from thermovolt.cli import read_options as reading
from thermovolt.cli.app import EXIT_SOME_FAILED, app
from thermovolt.records.errors import InputError, ReadError

if TYPE_CHECKING:
    from thermovolt.colourbar.features import Extreme, Features
    from thermovolt.records.base import Mask
    from thermovolt.records.read_options import ReadOptions
    from thermovolt.records.thermogram import Thermogram

_NAME = "{name}"


class OtsuChoice(StrEnum):
    EXACT = "exact"
    WOLF = "wolf"
    SPARROW = "sparrow"
    WHALE = "whale"
    GENETIC = "genetic"


@dataclass(frozen=True)
class _Request:
    options: "ReadOptions"
    box: tuple[int, int, int, int] | None
    point: tuple[int, int] | None
    otsu: OtsuChoice | None
    exports: list[Path]
    export_palette: str
    export_range: tuple[float, float] | None
    grey_table: Path | None


@app.command()
def temperature(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", show_default=False)],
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
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each file.")] = False,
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
    request = _Request(options, box, point, otsu, export or [], export_palette, export_range, grey_table)
    _check(files, request)
    has_failed = False
    for file in files:
        try:
            thermogram = read(file, options)
            features = _measure_and_export(file, thermogram, request)
        except ReadError as error:
            typer.echo(f"Error: {file}: {error}", err=True)
            has_failed = True
        else:
            typer.echo(_json(file, thermogram, features) if as_json else _sheet(file, thermogram, features, fahrenheit))
    if has_failed:
        raise typer.Exit(EXIT_SOME_FAILED)


def _check(files: list[Path], request: _Request) -> None:
    """Everything that can be known to be wrong before a file is read or written."""
    from thermovolt.colourbar.export import check_suffix
    from thermovolt.colourbar.palettes import palette

    palette(request.export_palette)
    if request.export_range and not request.export_range[0] < request.export_range[1]:
        raise InputError("--export-range must be LOW then HIGH")
    if request.box and (request.box[0] > request.box[2] or request.box[1] > request.box[3]):
        raise InputError("--box must be LEFT TOP RIGHT BOTTOM")
    for path in request.exports:
        check_suffix(path)
    patterns = [*request.exports, *filter(None, [request.grey_table])]
    # Letter case is ignored, as Windows and macOS ignore it.
    targets = [str(_named(pattern, file).resolve()).casefold() for pattern in patterns for file in files]
    if len(set(targets)) < len(targets):
        raise InputError(f"two exports would have the same path; put {_NAME} in it, and give files of different names")
    if set(targets) & {str(file.resolve()).casefold() for file in files}:
        raise InputError("an export would overwrite one of the files; give it another name or folder")


def _named(pattern: Path, file: Path) -> Path:
    return Path(str(pattern).replace(_NAME, file.stem))


def _measure_and_export(file: Path, thermogram: "Thermogram", request: _Request) -> dict[str, "Features | None"]:
    from thermovolt.colourbar.export import export
    from thermovolt.colourbar.features import measure_features

    parts = dict(_parts(thermogram, request))
    features = {name: measure_features(thermogram, part) for name, part in parts.items()}
    if request.grey_table or (request.options.picture.grey_method and thermogram.source == "colour_bar"):
        features |= _by_grey_table(file, thermogram, request, parts, features)
    for pattern in request.exports:
        export(thermogram, _named(pattern, file), request.export_palette, request.export_range)
    return features


def _parts(thermogram: "Thermogram", request: _Request) -> Iterator[tuple[str, "Mask"]]:
    from functools import partial

    import numpy as np

    from thermovolt.equipment.otsu import otsu_foreground, otsu_threshold
    from thermovolt.equipment.otsu_search import search_threshold

    height, width = thermogram.warmth.shape
    yield "image", np.ones((height, width), np.bool_)
    for name, corners in (("box", request.box), ("point", request.point and request.point * 2)):
        if corners:
            left, top, right, bottom = corners
            if min(corners) < 0 or right >= width or bottom >= height:
                raise ReadError(f"the {name} is not within its {width} x {height} pixels, which count from 0")
            part = np.zeros((height, width), np.bool_)
            part[top : bottom + 1, left : right + 1] = True
            yield name, part
    if request.otsu:
        search = otsu_threshold if request.otsu == OtsuChoice.EXACT else partial(search_threshold, search=request.otsu)
        yield "equipment", otsu_foreground(thermogram.warmth, search)


def _by_grey_table(
    file: Path,
    thermogram: "Thermogram",
    request: _Request,
    parts: dict[str, "Mask"],
    features: dict[str, "Features | None"],
) -> dict[str, "Features"]:
    """Write the table if it is wanted. Under a grey method, each mean becomes the temperature of the mean grey."""
    import numpy as np

    from thermovolt.colourbar.grey import to_grey
    from thermovolt.colourbar.legend import read_legend
    from thermovolt.colourbar.page import Page
    from thermovolt.files import replacing
    from thermovolt.formats.pictures import decode_rgb

    if thermogram.source != "colour_bar":
        raise ReadError("only a picture with a scale has a table of greys")
    rgb, method = decode_rgb(file), request.options.picture.grey_method
    table = read_legend(Page(rgb), request.options.picture).grey_table()
    if request.grey_table:
        with replacing(_named(request.grey_table, file)) as scratch:
            scratch.write_text(table.as_csv(), encoding="utf-8")
    greys, measured = to_grey(rgb), np.isfinite(thermogram.warmth)
    return {
        name: found.model_copy(update={"mean_c": round(table.mean_c(greys[parts[name] & measured], method), 3)})
        for name, found in features.items()
        if found and method
    }


def _json(file: Path, thermogram: "Thermogram", features: dict[str, "Features | None"]) -> str:
    import json

    facts = {"file": str(file), "source": thermogram.source, "scale_c": thermogram.scale_c}
    parts = {name: found and found.model_dump() for name, found in features.items()}
    return json.dumps({**facts, **parts, "notes": thermogram.capture.notes})


def _sheet(file: Path, thermogram: "Thermogram", features: dict[str, "Features | None"], fahrenheit: bool) -> str:
    lines = [f"{file} ({thermogram.source.replace('_', ' ')})"]
    for name, found in features.items():
        lines.append(f"  {name:<11}{_describe(found, fahrenheit) if found else 'not measured'}")
    return "\n".join([*lines, *(f"  note       {note}" for note in thermogram.capture.notes)])


def _describe(features: "Features", fahrenheit: bool) -> str:
    def extreme(found: "Extreme") -> str:
        bound = ("", "at least ", "at most ")[found.bound]
        return (
            f"{bound}{_degrees(found.celsius, 0 if bound else found.uncertainty_k, fahrenheit)}at {found.x}, {found.y}"
        )

    if features.pixels == 1:
        return extreme(features.maximum)
    mean = _degrees(features.mean_c, features.mean_uncertainty_k, fahrenheit).strip()
    return f"max {extreme(features.maximum)}; min {extreme(features.minimum)}" + (mean and f"; mean {mean}")


def _degrees(celsius: float | None, uncertainty_k: float, fahrenheit: bool) -> str:
    from thermovolt.report.units import Units

    if celsius is None:
        return ""
    units = Units(fahrenheit)
    error = f" ± {units.from_kelvin(uncertainty_k):.1f}" if round(uncertainty_k, 1) else ""
    return f"{units.from_celsius(celsius):.1f}{error} {units.temperature_symbol} "
