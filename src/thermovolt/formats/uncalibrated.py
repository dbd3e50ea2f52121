"""Hikmicro and UNI-T files, whose pixels can be ranked but not converted.

Both print a scale, and stretching the pixels between its ends would look like a measurement. It is not one: on a
UNI-T image that gives 81 °C for a centre that the camera recorded as 61.5 °C.
"""

import struct

from thermovolt.formats.binary import grid, number
from thermovolt.formats.content import Content
from thermovolt.formats.damage import stored_pixels
from thermovolt.formats.exif import Exif
from thermovolt.formats.orientation import upright
from thermovolt.formats.pictures import is_bmp
from thermovolt.formats.settings import stated_scene
from thermovolt.formats.temperatures import celsius_from, relative
from thermovolt.messages import listed_words, message
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Capture, Mark, Thermogram

HIKMICRO_NAME = "Hikmicro JPEG"
UNI_T_NAME = "UNI-T BMP"
_HIKMICRO_COUNTS = b"HDRI"
_UNI_T_PALETTE_BYTES = 512
_UNI_T_READINGS = struct.Struct("<Bhh2xhB4x6H")


def recognises_hikmicro(content: Content) -> bool:
    return _hikmicro_block(content) is not None


def read_hikmicro(content: Content, options: ReadOptions) -> Thermogram:
    block = _hikmicro_block(content) or b""
    columns, rows = struct.unpack_from("<II", block, 12)
    exif = Exif(content)
    advice = message(
        "only Hikmicro's software can convert its counts; export the temperature matrix as CSV from its Analyzer"
    )
    return upright(
        relative(stored_pixels(block, 44, "<u2", rows, columns), exif.capture(HIKMICRO_NAME), advice), content, exif
    )


def _hikmicro_block(content: Content) -> memoryview | None:
    """Right after the picture, or further on in a file whose segments say that it is Hikmicro's."""
    start = len(content.data) - len(content.trailer)
    is_declared = content.payloads(2, b"SDMP") or content.payloads(3, b"SDMP")
    at = content.data.find(_HIKMICRO_COUNTS, start, None if is_declared else start + len(_HIKMICRO_COUNTS))
    return memoryview(content.data)[at:] if at >= 0 else None


def recognises_uni_t(content: Content) -> bool:
    if not is_bmp(content) or len(content.data) < _UNI_T_PALETTE_BYTES:
        return False
    columns, rows = struct.unpack_from("<ii", content.data, 18)
    extra = len(content.data) - number("<I", content.data, 2) - abs(rows) * columns - _UNI_T_PALETTE_BYTES
    return bool(extra == _UNI_T_READINGS.size)


def read_uni_t(content: Content, options: ReadOptions) -> Thermogram:
    data = content.data
    grey_at, columns, rows = struct.unpack_from("<2xI12xii", data)
    grey = grid(data, grey_at, "u1", abs(rows), columns)
    if len(set(data[-_UNI_T_READINGS.size :])) == 1:
        raise ValueError(message("its end is blank"))
    is_fahrenheit, *values = _UNI_T_READINGS.unpack_from(data, grey_at + grey.size + _UNI_T_PALETTE_BYTES)
    tenths, emissivity_pct, places = values[:3], values[3], values[4:]
    max_c, min_c, centre_c = (float(celsius_from(value / 10, "F" if is_fahrenheit else "C")) for value in tenths)
    readings = [
        message("maximum {reading_c:.1f} °C", reading_c=max_c),
        message("minimum {reading_c:.1f} °C", reading_c=min_c),
        message("centre {reading_c:.1f} °C", reading_c=centre_c),
    ]
    marks = [Mark(shape="spot", points=((places[2 * at], places[2 * at + 1]),), label=readings[at]) for at in range(3)]
    scene = stated_scene(emissivity=emissivity_pct / 100)
    capture = Capture(format=UNI_T_NAME, maker="UNI-T", scene=scene, marks=tuple(marks))
    return relative(
        grey, capture, message("the camera saves just three temperatures ({readings})", readings=listed_words(readings))
    )
