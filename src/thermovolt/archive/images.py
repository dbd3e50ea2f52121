"""Finding an archive's images, and reading them as grey, colour or warmth."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from thermovolt.archive.inputs import Channels, Pixels
from thermovolt.archive.palette_curves import judge_palette
from thermovolt.colourbar.colours import sample_colours
from thermovolt.colourbar.grey import to_grey
from thermovolt.colourbar.recognition import named_key
from thermovolt.equipment.inputs import without_gaps
from thermovolt.formats import PICTURE_SUFFIXES
from thermovolt.formats.pairing import is_paired_photo, plain_picture
from thermovolt.palettes import PALETTE_NAMES, colourise, to_levels
from thermovolt.reading import read_frame
from thermovolt.records.base import ByteArray, FloatArray
from thermovolt.records.errors import NotAThermogramError, ReadError
from thermovolt.records.thermogram import Thermogram
from thermovolt.survey.discovery import Found, discover

_SMALLEST_SCENE_SIDE_PX = 240
_SMALL_SENSORS_PX = {(60, 80), (120, 160), (156, 206), (160, 220), (180, 240), (192, 256)}
_LARGEST_PALETTE_MISFIT = 15
_LARGEST_GREY_TINT = 2
_IN_COLOUR = [name for name in PALETTE_NAMES if not name.endswith("_hot")]


def find_images(paths: Sequence[Path]) -> list[Found]:
    """The files named and those in the folders named, less the photos that lie beside thermograms."""
    return [found for found in discover(paths) if found.named or not is_paired_photo(Path(found.path))]


def looks_like_scene(shape: tuple[int, ...]) -> bool:
    """Whether an image of this shape is a camera's whole frame rather than a crop of one."""
    return min(shape[:2]) >= _SMALLEST_SCENE_SIDE_PX or tuple(sorted(shape[:2])) in _SMALL_SENSORS_PX


def pixels_of(thermogram: Thermogram, channels: Channels) -> Pixels:
    """Warmth without gaps; or that painted, in grey or Iron, over the camera's scale or else the image's range."""
    warmth = without_gaps(thermogram.warmth)
    if channels == "warmth":
        return warmth
    values, span = warmth, (float(warmth.min()), float(warmth.max()))
    if thermogram.celsius is not None:
        values = without_gaps(thermogram.celsius)
        span = thermogram.scale_c or (float(values.min()), float(values.max()))
    return to_levels(values, *span) if channels == "grey" else colourise(values, *span)


def _warmth_of_crop(rgb: ByteArray) -> FloatArray:
    """Warmth by the nearest palette. A crop has no bar, and often too few colours for the reader to be sure of one."""
    if np.ptp(rgb, axis=2).mean() <= _LARGEST_GREY_TINT:
        return to_grey(rgb).astype(np.float32)
    colours = sample_colours(rgb)
    misfits = {name: named_key(name).nearest(colours, every=4)[1].mean() for name in _IN_COLOUR}
    name = min(misfits, key=lambda name: misfits[name])
    if misfits[name] > _LARGEST_PALETTE_MISFIT:
        raise NotAThermogramError("this is an ordinary picture, with no thermal palette")
    # Where grey will do it is the sharper, because JPEG keeps colour at half the resolution.
    levels = to_grey(rgb) if judge_palette(name).grey_is_valid else named_key(name).invert(rgb).levels
    return levels.astype(np.float32)


def read_pixels(path: Path, channels: Channels, frame: int = 0) -> Pixels:
    """Any supported file. Grey and colour are a picture's own, even if it is an ordinary photo."""
    if (rgb := plain_picture(path)) is not None:
        if channels != "warmth":
            return to_grey(rgb) if channels == "grey" else rgb
        if not looks_like_scene(rgb.shape):
            return _warmth_of_crop(rgb)
    thermogram = read_frame(path, frame)
    if thermogram is None:
        raise ReadError(f"the file has no frame {frame}")
    return pixels_of(thermogram, channels)


def read_class_folders(folder: Path, channels: Channels) -> Iterator[tuple[str, str, Pixels | ReadError]]:
    """The class, name and pixels (or why there are none) of each image in `folder`, one at a time.

    The class is the subfolder that an image is in, or "". Notes and tables of other things are passed over.
    """
    for found in find_images([folder]):
        path = Path(found.path)
        subfolder, slash, _ = found.name.partition("/")
        kind = subfolder if slash else ""
        try:
            yield kind, found.name, read_pixels(path, channels)
        except ReadError as error:
            if path.suffix.lower() in PICTURE_SUFFIXES or not isinstance(error, NotAThermogramError):
                yield kind, found.name, error
