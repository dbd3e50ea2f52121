"""`thermovolt info`: what a file holds."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from thermovolt.cli import read_options as reading
from thermovolt.cli.app import EXIT_SOME_FAILED, app
from thermovolt.records.errors import ReadError

if TYPE_CHECKING:
    from thermovolt.records.thermogram import Capture, Mark, Thermogram

Row = tuple[str, object]
_SCENE_ROWS = {
    "emissivity": ("Emissivity", ""),
    "distance_m": ("Distance", " m"),
    "reflected_c": ("Reflected", " °C"),
    "air_c": ("Air", " °C"),
    "humidity_pct": ("Humidity", " %"),
}
_BOUNDS = {1: "at least ", -1: "at most ", 0: ""}


@app.command()
def info(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", show_default=False)],
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each file.")] = False,
    emissivity: reading.Emissivity = None,
    distance: reading.Distance = None,
    reflected: reading.Reflected = None,
    air: reading.Air = None,
    humidity: reading.Humidity = None,
    input_unit: reading.InputUnit = None,
    kelvin_per_count: reading.KelvinPerCount = None,
    scale: reading.Scale = None,
) -> None:
    """Show a file's temperatures, camera, settings and marks."""
    import json

    from thermovolt.reading import read

    options = reading.build_read_options(
        emissivity=emissivity,
        distance=distance,
        reflected=reflected,
        air=air,
        humidity=humidity,
        input_unit=input_unit,
        kelvin_per_count=kelvin_per_count,
        scale=scale,
    )
    has_failed = False
    for file in files:
        try:
            thermogram = read(file, options)
        except ReadError as error:
            typer.echo(f"Error: {file}: {error}", err=True)
            has_failed = True
            continue
        typer.echo(json.dumps({"file": str(file), **_facts(thermogram)}) if as_json else _sheet(file, thermogram))
    if has_failed:
        raise typer.Exit(EXIT_SOME_FAILED)


def _facts(thermogram: "Thermogram") -> dict[str, Any]:
    import numpy as np

    rows, columns = thermogram.warmth.shape
    celsius, photo, clipping = thermogram.celsius, thermogram.visible, thermogram.clipping
    summaries: dict[str, Any] = {"min_c": np.nanmin, "mean_c": np.nanmean, "max_c": np.nanmax}
    return {
        "source": thermogram.source,
        "width": columns,
        "height": rows,
        **{name: None if celsius is None else round(float(of(celsius)), 3) for name, of in summaries.items()},
        "uncertainty_k": round(float(np.nanmedian(thermogram.uncertainty_k)), 3),
        "pixels_above_range": 0 if clipping is None else int((clipping > 0).sum()),
        "pixels_below_range": 0 if clipping is None else int((clipping < 0).sum()),
        "scale_c": thermogram.scale_c,
        "photo_size": None if photo is None else (photo.shape[1], photo.shape[0]),
        **thermogram.capture.model_dump(mode="json"),
    }


def _sheet(file: Path, thermogram: "Thermogram") -> str:
    capture = thermogram.capture
    rows = [
        ("Format", f"{capture.format} ({thermogram.source.replace('_', ' ')})"),
        *_measurement_rows(_facts(thermogram)),
        *_shot_rows(capture),
        *((mark.shape.capitalize(), _describe_mark(mark, thermogram)) for mark in capture.marks),
        *(("Note", note) for note in capture.notes),
    ]
    lines = [str(file), *(f"  {name:<13}{value}" for name, value in rows if value)]
    # A file's text must not be able to steer the terminal.
    return "\n".join("".join(letter if letter.isprintable() else " " for letter in line) for line in lines)


def _measurement_rows(facts: dict[str, Any]) -> Iterator[Row]:
    above, below = facts["pixels_above_range"], facts["pixels_below_range"]
    yield "Size", f"{facts['width']} x {facts['height']}"
    if facts["max_c"] is not None:
        yield "Hottest", f"{_BOUNDS[bool(above)]}{facts['max_c']:.1f} °C"
        yield "Mean", f"{facts['mean_c']:.1f} °C"
        yield "Coldest", f"{_BOUNDS[-bool(below)]}{facts['min_c']:.1f} °C"
        yield "Uncertainty", facts["uncertainty_k"] and f"{facts['uncertainty_k']:.2g} K"
    yield "Scale", facts["scale_c"] and "{:.1f} to {:.1f} °C".format(*facts["scale_c"])
    yield "Calibrated", facts["calibrated_range_c"] and "{:.0f} to {:.0f} °C".format(*facts["calibrated_range_c"])
    yield "Out of range", (above or below) and f"{above:,} pixels above, {below:,} below"
    yield "Photo", facts["photo_size"] and "{} x {}".format(*facts["photo_size"])
    yield (
        "Alignment",
        facts["photo_box"] and "covers {0:.0%} to {2:.0%} across, {1:.0%} to {3:.0%} down".format(*facts["photo_box"]),
    )


def _shot_rows(capture: "Capture") -> Iterator[Row]:
    maker, model, place = capture.maker or "", capture.model or "", capture.position
    yield "Camera", model if maker.lower() in model.lower() else f"{maker} {model}".strip()
    yield "Serial", capture.serial
    yield "Taken", capture.taken and capture.taken.isoformat(" ", "seconds")
    if place:
        altitude = "" if place.altitude_m is None else f", {place.altitude_m:.0f} m"
        yield "Position", f"{place.latitude_deg:.6f}, {place.longitude_deg:.6f}{altitude}"
    for field, (name, unit) in _SCENE_ROWS.items():
        if (value := getattr(capture.scene, field)) is not None:
            yield name, f"{value:.4g}{unit}"
    yield "Remark", capture.remark


def _describe_mark(mark: "Mark", thermogram: "Thermogram") -> str:
    """With the temperature of a spot, or the highest in a box."""
    import numpy as np

    where = f"{mark.label} at {' to '.join(f'({x:.0f}, {y:.0f})' for x, y in mark.points)}".strip()
    if thermogram.celsius is None or mark.shape not in ("spot", "box"):
        return where
    (left, top), (right, bottom) = np.maximum([mark.points[0], mark.points[-1]], 0).astype(int)
    window = np.s_[top : bottom + 1, left : right + 1]
    values = thermogram.celsius[window]
    if np.isnan(values).all():
        return where
    bound = 0 if thermogram.clipping is None else int(thermogram.clipping[window].flat[np.nanargmax(values)])
    return f"{where}: {'maximum ' * (mark.shape == 'box')}{_BOUNDS[bound]}{np.nanmax(values):.1f} °C"
