"""Writing a thermogram as a table, an array or a picture."""

from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

from thermovolt.files import replacing
from thermovolt.palettes import colourise
from thermovolt.records.errors import InputError, ReadError
from thermovolt.records.thermogram import Thermogram

_MATRIX_SUFFIXES = (".csv", ".tif", ".tiff", ".npy")
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
_JPEG_QUALITY = 95


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in (*_MATRIX_SUFFIXES, *_PICTURE_SUFFIXES):
        raise InputError(f"cannot export {path.name}: it must end in {', '.join(_MATRIX_SUFFIXES + _PICTURE_SUFFIXES)}")


def export(
    thermogram: Thermogram, path: Path, palette: str = "iron", range_c: tuple[float, float] | None = None
) -> None:
    """Write in the format that the path's ending names. Matrices are in Celsius, and NaN where unmeasured."""
    check_suffix(path)
    suffix = path.suffix.lower()
    if thermogram.celsius is None and (suffix in _MATRIX_SUFFIXES or range_c):
        raise ReadError("it has no temperatures to export; give its scale with --scale LOW HIGH")
    values = thermogram.warmth if thermogram.celsius is None else thermogram.celsius
    with replacing(path) as scratch, scratch.open("wb") as stream:
        if suffix == ".csv":
            np.savetxt(stream, values, "%.3f", ",")
        elif suffix == ".npy":
            np.save(stream, values)
        elif suffix in _MATRIX_SUFFIXES:
            tifffile.imwrite(stream, values, description="Unit: Celsius", metadata=None)
        else:
            low, high = range_c or (float(np.nanmin(values)), float(np.nanmax(values)))
            Image.fromarray(colourise(values, low, high, palette)).save(stream, quality=_JPEG_QUALITY, subsampling=0)
