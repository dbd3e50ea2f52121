"""What `temperature` is asked to measure and export, and doing it for one file."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from thermovolt.colourbar.grey import to_grey
from thermovolt.colourbar.legend import read_legend
from thermovolt.colourbar.page import Page
from thermovolt.equipment.otsu import otsu_foreground, otsu_threshold
from thermovolt.equipment.otsu_search import search_threshold
from thermovolt.equipment.statistics import Features, measure_features
from thermovolt.files import replacing
from thermovolt.formats.pictures import decode_rgb
from thermovolt.palettes import palette
from thermovolt.records.base import Mask
from thermovolt.records.errors import InputError, ReadError
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Thermogram
from thermovolt.report.export import check_suffix, export

_NAME = "{name}"


@dataclass(frozen=True)
class Request:
    options: ReadOptions
    box: tuple[int, int, int, int] | None
    point: tuple[int, int] | None
    otsu: str | None
    exports: list[Path]
    export_palette: str
    export_range: tuple[float, float] | None
    grey_table: Path | None


def check(files: list[Path], request: Request) -> None:
    """Everything that can be known to be wrong before a file is read or written."""
    palette(request.export_palette)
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


def measure_and_export(file: Path, thermogram: Thermogram, request: Request) -> dict[str, Features | None]:
    parts = dict(_parts(thermogram, request))
    features = {name: measure_features(thermogram, part) for name, part in parts.items()}
    if request.grey_table or (request.options.picture.grey_method and thermogram.source == "colour_bar"):
        features |= _by_grey_table(file, thermogram, request, parts, features)
    for pattern in request.exports:
        export(thermogram, _named(pattern, file), request.export_palette, request.export_range)
    return features


def _parts(thermogram: Thermogram, request: Request) -> Iterator[tuple[str, Mask]]:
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
        search = otsu_threshold if request.otsu == "exact" else partial(search_threshold, search=request.otsu)
        yield "equipment", otsu_foreground(thermogram.warmth, search)


def _by_grey_table(
    file: Path,
    thermogram: Thermogram,
    request: Request,
    parts: dict[str, Mask],
    features: dict[str, Features | None],
) -> dict[str, Features]:
    """Write the table if it is wanted. Under a grey method, each mean becomes the temperature of the mean grey."""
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
