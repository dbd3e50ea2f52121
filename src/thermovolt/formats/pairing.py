"""Finding the visible photo that a camera saved beside a thermogram.

A name that says "visible" is believed. Other names only nominate a file, since `bay_V.jpg` may show phase V and
`FLIR0002.jpg` may be the next thermogram; its content then decides.
"""

import math
import os
import re
import time
from collections.abc import Iterator, Mapping
from datetime import timedelta
from functools import lru_cache
from itertools import chain, product
from pathlib import Path

import numpy as np

from thermovolt.formats import PICTURE_SUFFIXES, SUFFIXES
from thermovolt.formats.arrays import TIFF_NAME, read_tiff
from thermovolt.formats.binary import MAX_FILE_BYTES, blaming_the_file
from thermovolt.formats.content import Content
from thermovolt.formats.exif import Exif
from thermovolt.formats.metadata import local_time
from thermovolt.formats.pictures import Picture, decode_rgb
from thermovolt.formats.registry import PICTURE, identify
from thermovolt.records.base import ByteArray
from thermovolt.records.errors import ReadError
from thermovolt.records.read_options import ReadOptions

_MAY_BE_PICTURES = (*PICTURE_SUFFIXES, ".tif", ".tiff")
_PHOTO_TAGS = (".visible", ".vis", "_visible", "-visible")
_THERMAL_TAGS = (".thermal", ".ir", "_thermal", "_ir", "-thermal", "-ir")
_THERMAL_LENS_TAGS = ("_t", "_ir")
_PHOTO_LENS_TAGS = ("_v", "_w", "_z", "_vis")
_DJI_STEM = re.compile(r"(?P<start>.*_)(?P<time>\d{14})(?P<number>_\d+)")
_DJI_CLOCK_SLIPS_S = (1, -1, 2, -2)
"""Each lens stamps its own file name, a moment apart."""
_FLIR_STEM = re.compile(r"(?P<prefix>.*?(?:flir_?|ir_|dc_))(?P<number>\d{1,9})")
_AUTEL_THERMAL, _AUTEL_PHOTO = "irx_", "max_"
_SAME_SHOT = timedelta(seconds=5)

_SETTLED_NS = 20_000_000
"""A folder that changed this recently could change again without its time stamp moving."""
_LISTING_LIFE_S = 5
"""Memory cards and network shares do not always stamp a folder that changes."""

_GLANCE_SIDE = 60
_GREY_CHROMA, _GREY_SHARE = 1, 0.8
_PALETTE_CHROMA, _VIVID_SHARE = 100, 0.05
_SKY_RED = 30
"""Blue sky holds more red than this, and a palette's blues less."""
_LARGEST_SCREEN_PIXELS = 3_000_000


def find_photo(path: Path) -> Path | None:
    """The separate photo of the thermogram at `path`."""
    stem = path.stem.lower()
    if is_named_as_photo(path):
        return None
    listing = _listing(path.parent)
    base = _without(stem, _THERMAL_TAGS)
    named = [f"{start}{tag}" for start in (stem, base, path.name.lower()) if start for tag in _PHOTO_TAGS]
    stems = _other_lenses(stem, _THERMAL_LENS_TAGS, _PHOTO_LENS_TAGS) + _renamed(stem, _AUTEL_THERMAL, _AUTEL_PHOTO)
    lenses = _existing(path.parent, listing, stems)
    following = _existing(path.parent, listing, _flir_neighbours(stem, 1, "ir_", "dc_"))
    photos = chain(
        _existing(path.parent, listing, named),
        filter(_is_photo, lenses),
        (photo for photo in following if _is_photo(photo, shot_with=path)),
    )
    return next(photos, None)


def is_paired_photo(path: Path) -> bool:
    """Whether `path` is the photo of a thermogram beside it, and so is not to be inspected itself."""
    return bool(find_thermograms(path, path.parent))


def find_thermograms(photo: Path, folder: Path) -> list[Path]:
    """The files in `folder` whose photo this is, or would be if it lay there."""
    if photo.suffix.lower() not in PICTURE_SUFFIXES:
        return []
    stem = photo.stem.lower()
    listing = _listing(folder)
    if base := _without(stem, _PHOTO_TAGS):
        stems = [base, *(base + tag for tag in _THERMAL_TAGS)]
        return [*_existing(folder, listing, [base], ("",)), *_existing(folder, listing, stems, tuple(SUFFIXES))]
    stems = _other_lenses(stem, _PHOTO_LENS_TAGS, _THERMAL_LENS_TAGS) + _renamed(stem, _AUTEL_PHOTO, _AUTEL_THERMAL)
    if lenses := list(_existing(folder, listing, stems, tuple(SUFFIXES))):
        return lenses if _is_photo(photo) else []
    before = _existing(folder, listing, _flir_neighbours(stem, -1, "dc_", "ir_"))
    return [thermogram for thermogram in before if _is_photo(photo, shot_with=thermogram)]


def with_other_endings(path: Path) -> list[Path]:
    """The files beside `path` that have its name and another ending."""
    others = tuple(SUFFIXES - {path.suffix.lower()})
    return list(_existing(path.parent, _listing(path.parent), [path.stem.lower()], others))


def is_named_as_photo(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES and path.stem.lower().endswith(_PHOTO_TAGS)


def plain_picture(path: Path) -> ByteArray | None:
    """The RGB of a file that holds colours and no measurements; None for any other file."""
    if path.suffix.lower() not in _MAY_BE_PICTURES or not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
        return None
    with blaming_the_file(PICTURE.name):
        content = Content(path.read_bytes())
        file_format = identify(content)
        if file_format is PICTURE:
            return decode_rgb(content.data)
        decoded = read_tiff(content, ReadOptions()) if file_format and file_format.name == TIFF_NAME else None
        return decoded.rgb if isinstance(decoded, Picture) else None


def _without(stem: str, tags: tuple[str, ...]) -> str | None:
    return next((stem.removesuffix(tag) for tag in tags if stem.endswith(tag)), None)


def _renamed(stem: str, own_prefix: str, other_prefix: str) -> list[str]:
    return [other_prefix + stem.removeprefix(own_prefix)] if stem.startswith(own_prefix) else []


def _other_lenses(stem: str, own_tags: tuple[str, ...], other_tags: tuple[str, ...]) -> list[str]:
    base = _without(stem, own_tags)
    if base is None:
        return []
    bases = [base]
    if (parts := _DJI_STEM.fullmatch(base)) and (stamped := local_time(parts["time"])) and 1 < stamped.year < 9999:
        times = (stamped + timedelta(seconds=slip) for slip in _DJI_CLOCK_SLIPS_S)
        bases += [f"{parts['start']}{moment:%Y%m%d%H%M%S}{parts['number']}" for moment in times]
    return [start + tag for tag, start in product(other_tags, bases)]


def _flir_neighbours(stem: str, step: int, own_prefix: str, other_prefix: str) -> list[str]:
    """FLIR0001 goes with FLIR0002, and IR_0001 with DC_0001, DC_0002 or IR_0002."""
    parts = _FLIR_STEM.fullmatch(stem)
    if parts is None:
        return []
    prefix, digits = parts["prefix"], parts["number"]
    neighbour = f"{int(digits) + step:0{len(digits)}}"
    if not prefix.endswith(own_prefix):
        return [prefix + neighbour]
    other = prefix.removesuffix(own_prefix) + other_prefix
    return [other + digits, other + neighbour, prefix + neighbour]


def _existing(
    folder: Path, listing: Mapping[str, str], stems: list[str], suffixes: tuple[str, ...] = PICTURE_SUFFIXES
) -> Iterator[Path]:
    return (folder / listing[stem + suffix] for stem in stems for suffix in suffixes if stem + suffix in listing)


def _listing(folder: Path) -> Mapping[str, str]:
    """A folder's names by their lower case. It is listed once, not once a file, for as long as it is unchanged."""
    try:
        status = folder.stat()
        if 0 <= time.time_ns() - status.st_mtime_ns < _SETTLED_NS:
            return _list.__wrapped__(folder)
        return _list(folder, status.st_dev, status.st_ino, status.st_mtime_ns, time.monotonic() // _LISTING_LIFE_S)
    except OSError:
        return {}


@lru_cache(maxsize=8)
def _list(folder: Path, *version: float) -> Mapping[str, str]:
    return {name.lower(): name for name in os.listdir(folder)}  # noqa: PTH208 (Path objects cost ten times as much)


def _is_photo(path: Path, shot_with: Path | None = None) -> bool:
    """Whether a file is a plain photo; with `shot_with`, also that this is a thermogram of the same moment."""
    try:
        with blaming_the_file("photo"):
            content = _content(path)
            if identify(content) is not PICTURE:
                return False
            if shot_with is not None and not _is_thermogram_of_same_moment(_content(shot_with), content):
                return False
            if path.name.lower().startswith("dji_") or math.prod(content.picture_shape or ()) > _LARGEST_SCREEN_PIXELS:
                return True
            return not _has_thermal_colours(decode_rgb(content.data, _GLANCE_SIDE))
    except ReadError:
        return False


def _content(path: Path) -> Content:
    return Content(path.read_bytes() if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES else b"")


def _is_thermogram_of_same_moment(thermogram: Content, photo: Content) -> bool:
    if identify(thermogram) in (PICTURE, None):
        return False
    first, second = Exif(thermogram).taken, Exif(photo).taken
    return first is None or second is None or abs(first - second) <= _SAME_SHOT


def _has_thermal_colours(rgb: ByteArray) -> bool:
    """A palette is pure grey, or far more vivid than anything in a substation but the sky."""
    red, green, blue = np.moveaxis(rgb, 2, 0)
    chroma = np.ptp(rgb, axis=2)
    is_sky = (blue > green) & (green > red) & (red > _SKY_RED)
    grey, vivid = chroma <= _GREY_CHROMA, (chroma >= _PALETTE_CHROMA) & ~is_sky
    return bool(grey.mean() > _GREY_SHARE or vivid.mean() > _VIVID_SHARE)
