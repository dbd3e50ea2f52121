"""Ordinary images: the photo beside a thermogram, and the picture that holds only colours."""

import io
import logging
import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from PIL.ExifTags import Base as Tag

from thermovolt.formats.binary import MAX_GRID_PIXELS, Bytes, blaming_the_file, check_size, number
from thermovolt.formats.content import Content, lacks_jpeg_end
from thermovolt.formats.damage import check_picture
from thermovolt.formats.exif import Exif
from thermovolt.messages import message
from thermovolt.records.base import ByteArray
from thermovolt.records.errors import NotAThermogramError, ReadError
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Capture, PhotoLoader

_CODECS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n")
_BMP_HEADER_SIZES = (b"\x0c\0\0\0", b"\x28\0\0\0", b"\x34\0\0\0", b"\x38\0\0\0", b"\x6c\0\0\0", b"\x7c\0\0\0")
_GREY_RGB_PALETTE = (1, 2, 3)
_PLANE_BY_PLANE = 2
_LOSSLESS = ("tiff_lzw", "tiff_adobe_deflate", "tiff_deflate", "packbits")
_MAX_PHOTO_PIXELS = 80_000_000
_SMALLEST_MATRIX_BYTES = 80 * 60 * 2
_UNREAD_DATA_NOTE = message(
    "Only the picture was read: the file's other data has no published layout. For measurements, "
    "export the temperatures as CSV from the camera maker's software."
)

# With no handler, their complaints about a damaged file would reach stderr; the ReadError says enough.
for _library in ("PIL", "imagecodecs", "tifffile"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Picture:
    """A file with colours and no measurements, for the colour-bar reader to make what it can of."""

    rgb: ByteArray
    capture: Capture


@contextmanager
def open_image(source: Bytes | Path, codecs: tuple[str, ...] | None = _CODECS) -> Iterator[Image.Image]:
    """An image whose header alone has been read. What Pillow warns of is harmless, or is followed by an error."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"PIL\.")
        with Image.open(source if isinstance(source, Path) else io.BytesIO(source), formats=codecs) as image:
            yield image


def decode_rgb(source: Bytes | Path, at_least: int | None = None) -> ByteArray:
    """Upright RGB. With `at_least`, a JPEG is decoded at the smallest size whose sides are that long."""
    data = source.read_bytes() if isinstance(source, Path) else bytes(source)
    if lacks_jpeg_end(data):
        # The decoder would paint what is missing grey.
        raise ValueError(message("its picture has no end"))
    with open_image(data) as image:
        if image.width * image.height > _MAX_PHOTO_PIXELS:
            raise ReadError(message("a picture may have at most {most:,} pixels", most=_MAX_PHOTO_PIXELS))
        if at_least:
            image.draft("RGB", (at_least, at_least))
        decoded = _decode_tiff(image, data) if _is_plain_compressed_tiff(image) else image
        ImageOps.exif_transpose(decoded, in_place=True)
        return np.array(decoded if decoded.mode == "RGB" else decoded.convert("RGB"))


def _is_plain_compressed_tiff(image: Image.Image) -> bool:
    """Whether the samples are bytes, pixel by pixel, of grey, RGB or a palette."""
    if image.format != "TIFF" or image.info["compression"] not in _LOSSLESS:
        return False
    tags = image.getexif()
    are_bytes = bool(np.all(np.equal(tags.get(Tag.BitsPerSample, 1), 8)))
    is_interleaved = tags.get(Tag.PlanarConfiguration) != _PLANE_BY_PLANE
    return are_bytes and is_interleaved and tags.get(Tag.PhotometricInterpretation) in _GREY_RGB_PALETTE


def _decode_tiff(header: Image.Image, data: bytes) -> Image.Image:
    """Pillow lets libtiff write its errors to stderr. Here the same library raises them."""
    image = Image.fromarray(imagecodecs.tiff_decode(data))
    if header.palette:
        image.putpalette(header.palette)
    image.getexif()[Tag.Orientation] = header.getexif().get(Tag.Orientation, 1)
    return image


def lazy_photo(source: Bytes | Path, decode: Callable[[bytes, int | None], ByteArray] | None = None) -> PhotoLoader:
    """Put off decoding. Embedded bytes are copied, so that the rest of the file can be freed."""
    if isinstance(source, Path):
        return partial(_decode_or_none, partial(decode_rgb, source))
    return partial(_decode_or_none, partial(decode or decode_rgb, bytes(source)))


def _decode_or_none(decode: Callable[[int | None], ByteArray], at_least: int | None) -> ByteArray | None:
    """A damaged photo must not cost the user the temperatures."""
    try:
        with blaming_the_file("photo"):
            return decode(at_least)
    except ReadError:
        return None


def is_bmp(content: Content) -> bool:
    return content.data.startswith(b"BM") and content.data[14:18] in _BMP_HEADER_SIZES


def recognises(content: Content) -> bool:
    return content.data.startswith(_SIGNATURES) or is_bmp(content) or content.data[8:12] == b"WEBP"


def read(content: Content, options: ReadOptions) -> Picture:
    with open_image(content.data) as image:
        if image.width * image.height > MAX_GRID_PIXELS:
            raise NotAThermogramError(
                message(
                    "at {width} x {height} pixels this is a photo, not a thermogram",
                    width=image.width,
                    height=image.height,
                )
            )
        is_uncompressed = image.info.get("compression") in (0, "raw")
    rgb = decode_rgb(content.data)
    if is_uncompressed:
        check_picture(rgb[::-1] if is_bmp(content) else rgb)
    notes = (_UNREAD_DATA_NOTE,) if _has_unread_data(content) else ()
    return Picture(rgb, Exif(content).capture("picture", notes=notes))


def _has_unread_data(content: Content) -> bool:
    """Whether a maker's block follows the picture, or sits in Hikmicro's segments."""
    if is_bmp(content):
        return len(content.data) - int(number("<I", content.data, 2)) >= _SMALLEST_MATRIX_BYTES
    if content.payloads(2, b"SDMP") or content.payloads(3, b"SDMP"):
        return True
    return len(content.trailer) >= _SMALLEST_MATRIX_BYTES and not content.has_more_pictures


def decode_16_bit_png(data: Bytes) -> NDArray[np.uint16]:
    columns, rows = struct.unpack_from(">II", data, 16)
    check_size(rows, columns)
    values = imagecodecs.png_decode(bytes(data))
    if values.shape != (rows, columns) or values.dtype != np.uint16:
        raise ValueError(message("its thermal image is not 16-bit grey"))
    return values
