"""TIFF, NumPy and 16-bit PNG files: grids of numbers that rarely state what they mean."""

import io
import math
import re

import numpy as np

from thermovolt.formats import pictures
from thermovolt.formats.bare_numbers import interpret
from thermovolt.formats.binary import check_size
from thermovolt.formats.content import Content
from thermovolt.formats.damage import check_coded
from thermovolt.formats.exif import Exif
from thermovolt.formats.temperatures import Stack
from thermovolt.formats.units import stated_unit
from thermovolt.messages import message
from thermovolt.records.errors import NotAThermogramError
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Capture, Thermogram

TIFF_NAME, NPY_NAME, PNG_NAME = "TIFF", "NPY", "16-bit PNG"
_PNG_16_BIT_GREY = b"\x10\0"
_COLOUR_CHANNELS = (3, 4)
_GDAL_METADATA = 42112
_MARKUP = re.compile(r"</?\w+|[\"<>]")


def recognises_tiff(content: Content) -> bool:
    return content.data.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"))


def read_tiff(content: Content, options: ReadOptions) -> Stack | pictures.Picture:
    import tifffile  # Slow to import, and most surveys hold no TIFF.

    tiff = tifffile.TiffFile(io.BytesIO(content.data))
    if not tiff.pages:
        raise ValueError(message("it holds no image"))
    first = tiff.pages.first
    if first.bitspersample <= 8 or first.samplesperpixel in _COLOUR_CHANNELS:
        return pictures.read(content, options)
    check_size(first.imagelength * first.samplesperpixel * first.imagedepth, first.imagewidth)
    if first.is_tiled:
        check_size(first.tilelength * first.tiledepth, first.tilewidth)
    # Pages of another size are previews.
    pages = [page for page in tiff.pages if page.shape == first.shape]
    capture = Exif(content).capture(TIFF_NAME)
    about = _MARKUP.sub(" ", f"{first.description}\n{first.tags.valueof(_GDAL_METADATA, '')}")
    unit = stated_unit(about.splitlines(), options.unit)

    def decode(index: int) -> Thermogram:
        page = pages[index]
        ends = [start + size for start, size in zip(page.dataoffsets, page.databytecounts, strict=False)]
        if not ends or len(page.dataoffsets) != len(page.databytecounts) or max(ends) > len(content.data):
            raise ValueError(message("it ends before its pixels do"))
        if page.compression == tifffile.COMPRESSION.LZW:
            for start, end in zip(page.dataoffsets, ends, strict=True):
                check_coded(content.data[start:end])
        values = page.asarray(maxworkers=1)
        # A second sample is a mosaic's transparency.
        values = values[..., 0] if page.axes == "YXS" else values
        return interpret(values, capture, options, "radiometric", unit, is_celsius_by_convention=True)

    return Stack(len(pages), decode)


def recognises_npy(content: Content) -> bool:
    return content.data.startswith(b"\x93NUMPY")


def read_npy(content: Content, options: ReadOptions) -> Stack | pictures.Picture:
    """The header is read apart from the data, since NumPy would allocate whatever size it claims."""
    stream = io.BytesIO(content.data)
    is_first_version = np.lib.format.read_magic(stream) == (1, 0)
    read_header = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
    shape, is_fortran, dtype = read_header(stream)
    sides = [side for side in shape if side != 1]
    if dtype.kind not in "fiu" or len(sides) not in (2, 3):
        raise NotAThermogramError(
            message("an array of {dtype} with shape {shape} is not an image", dtype=str(dtype), shape=str(shape))
        )
    values = np.frombuffer(content.data, dtype, math.prod(shape), stream.tell())
    values = values.reshape(sides, order="F" if is_fortran else "C")
    if dtype == np.uint8 and len(sides) == 3 and sides[2] in _COLOUR_CHANNELS:
        return pictures.Picture(values[..., :3].copy(), Capture(format=NPY_NAME))
    check_size(*sides[-2:])
    frames = values.reshape(-1, *sides[-2:])
    return Stack(len(frames), lambda index: interpret(frames[index], Capture(format=NPY_NAME), options, "radiometric"))


def recognises_png(content: Content) -> bool:
    return content.data.startswith(b"\x89PNG") and content.data[24:26] == _PNG_16_BIT_GREY


def read_png(content: Content, options: ReadOptions) -> Thermogram:
    return interpret(pictures.decode_16_bit_png(content.data), Capture(format=PNG_NAME), options, "radiometric")
