"""What `info` prints about a file."""

import json
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from thermovolt.cli.each_file import BOUNDS
from thermovolt.formats.settings import SETTINGS
from thermovolt.formats.temperatures import with_note
from thermovolt.reading import read_frames
from thermovolt.records.errors import ReadError
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Capture, Mark, SceneParameters, Thermogram, summarise
from thermovolt.report.wording import camera_name

Row = tuple[str, object]
_SCENE_ROWS = {
    "emissivity": "Emissivity",
    "distance_m": "Distance",
    "reflected_c": "Reflected",
    "air_c": "Air",
    "humidity_pct": "Humidity",
}


def first_frame(file: Path, options: ReadOptions) -> Thermogram:
    """With a note if others follow, even damaged ones."""
    with closing(read_frames(file, options)) as frames:
        first = next(frames)
        with suppress(ReadError):
            if next(frames, None) is None:
                return first
    return replace(
        first, capture=with_note(first.capture, "This is the first of several frames; inspect takes them all.")
    )


def info_json(file: Path, thermogram: Thermogram) -> str:
    return json.dumps({"file": str(file), **_facts(thermogram)})


def _facts(thermogram: Thermogram) -> dict[str, Any]:
    rows, columns = thermogram.warmth.shape
    celsius, photo, clipping = thermogram.celsius, thermogram.visible, thermogram.clipping
    return {
        "source": thermogram.source,
        "width": columns,
        "height": rows,
        **summarise(celsius, decimals=3),
        "uncertainty_k": round(float(np.nanmedian(thermogram.uncertainty_k)), 3),
        "pixels_above_range": 0 if clipping is None else int((clipping > 0).sum()),
        "pixels_below_range": 0 if clipping is None else int((clipping < 0).sum()),
        "scale_c": thermogram.scale_c,
        "photo_size": None if photo is None else (photo.shape[1], photo.shape[0]),
        **thermogram.capture.model_dump(mode="json"),
    }


def info_sheet(file: Path, thermogram: Thermogram) -> str:
    capture = thermogram.capture
    rows = [
        ("Format", f"{capture.format} ({thermogram.source.replace('_', ' ')})"),
        *_measurement_rows(_facts(thermogram)),
        *_shot_rows(capture),
        *((mark.shape.capitalize(), _describe_mark(mark, thermogram)) for mark in capture.marks),
        *(("Doubt", doubt) for doubt in capture.doubts),
        *(("Note", note) for note in capture.notes),
    ]
    lines = [str(file), *(f"  {name:<13}{value}" for name, value in rows if value)]
    # A file's text must not be able to steer the terminal.
    return "\n".join("".join(letter if letter.isprintable() else " " for letter in line) for line in lines)


def _measurement_rows(facts: dict[str, Any]) -> Iterator[Row]:
    above, below = facts["pixels_above_range"], facts["pixels_below_range"]
    yield "Size", f"{facts['width']} x {facts['height']}"
    if facts["max_c"] is not None:
        yield "Hottest", f"{BOUNDS[bool(above)]}{facts['max_c']:.1f} °C"
        yield "Mean", f"{facts['mean_c']:.1f} °C"
        yield "Coldest", f"{BOUNDS[-bool(below)]}{facts['min_c']:.1f} °C"
        yield "Uncertainty", facts["uncertainty_k"] and f"{facts['uncertainty_k']:.2g} K"
    yield "Scale", facts["scale_c"] and "{:.1f} to {:.1f} °C".format(*facts["scale_c"])
    yield "Calibrated", facts["calibrated_range_c"] and "{:.0f} to {:.0f} °C".format(*facts["calibrated_range_c"])
    yield "Out of range", (above or below) and f"{above:,} pixels above, {below:,} below"
    yield "Photo", facts["photo_size"] and "{} x {}".format(*facts["photo_size"])
    yield (
        "Alignment",
        facts["photo_box"] and "covers {0:.0%} to {2:.0%} across, {1:.0%} to {3:.0%} down".format(*facts["photo_box"]),
    )


def _shot_rows(capture: Capture) -> Iterator[Row]:
    yield "Camera", camera_name(capture)
    yield "Serial", capture.serial
    yield "Taken", capture.taken_with_zone and capture.taken_with_zone.isoformat(" ", "seconds")
    if place := capture.position:
        altitude = "" if place.altitude_m is None else f", {place.altitude_m:.0f} m"
        yield "Position", f"{place.latitude_deg:.6f}, {place.longitude_deg:.6f}{altitude}"
    for field, name in _SCENE_ROWS.items():
        if (value := getattr(capture.scene, field)) is not None:
            yield name, f"{value:.4g}{SETTINGS[field].unit}"
    yield "IR window", _describe_window(capture.scene)
    yield "Remark", capture.remark


def _describe_window(scene: SceneParameters) -> str | None:
    if scene.window_transmission is None:
        return None
    if scene.window_transmission == 1:
        return "none (transmission 1)"
    return f"transmission {scene.window_transmission:.4g}, at {scene.window_c:.4g} °C"


def _describe_mark(mark: Mark, thermogram: Thermogram) -> str:
    """With the temperature of a spot, or the highest under any other mark, as the reports give it."""
    from thermovolt.equipment.regions import Region  # Slow to import, and most files have no marks.

    where = f"{mark.label} at {' to '.join(f'({x:.0f}, {y:.0f})' for x, y in mark.points)}".strip()
    if not mark.points or thermogram.celsius is None:
        return where
    region = Region.under(mark, thermogram.celsius.shape)
    if (max_c := summarise(region.of(thermogram.celsius))["max_c"]) is None:
        return where
    # The clipping of the highest temperature is the highest clipping.
    bound = 0 if thermogram.clipping is None else int(region.of(thermogram.clipping).max())
    return f"{where}: {'maximum ' * (mark.shape != 'spot')}{BOUNDS[bound]}{max_c:.1f} °C"
