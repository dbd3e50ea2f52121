"""The general infrared file of DL/T 664: a JPEG of the screen, then Celsius as floats and the shot's settings."""

import re
import struct

from thermovolt.formats.binary import number, text
from thermovolt.formats.content import Content
from thermovolt.formats.damage import stored_pixels
from thermovolt.formats.emissivity import with_surface
from thermovolt.formats.metadata import local_time, position
from thermovolt.formats.settings import with_settings
from thermovolt.formats.temperatures import measured
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Capture, Thermogram

NAME = "DL/T 664"
_SIGNATURE = bytes.fromhex("3766071a123a4c9fa95d21d2da7d26bc")
_FOOTER_BYTES = 4 + len(_SIGNATURE)
_HEADER = struct.Struct("<2xHH14s")
_HEADER_PATTERN = re.compile(rb"(?:\x00\x01|\x01\x00).{4}(?:19|20)\d{12}", re.DOTALL)
_SETTINGS = struct.Struct("<ffxIBf32s32s32sddiI")


def recognises(content: Content) -> bool:
    return _block(content) is not None


def read(content: Content, options: ReadOptions) -> Thermogram:
    block = _block(content) or memoryview(b"")
    columns, rows, time = _HEADER.unpack_from(block)
    celsius = stored_pixels(block, _HEADER.size, "<f4", rows, columns)
    settings = block[_HEADER.size + celsius.nbytes :]
    # Some Hikvision cameras stop after the matrix.
    capture = _capture(settings) if len(settings) >= _SETTINGS.size else Capture(format=NAME)
    capture = capture.model_copy(update={"taken": local_time(text(time))})
    return with_surface(measured(celsius, capture), options.scene)


def _block(content: Content) -> memoryview | None:
    """Where the footer points, if a matrix is there: some makers put the signature on a layout of their own.

    The block is also known by its header, so that a cut-off file is not taken for a plain picture.
    """
    data = content.data
    if data.endswith(_SIGNATURE) and len(data) > _FOOTER_BYTES:
        block = memoryview(data)[number("<I", data, len(data) - _FOOTER_BYTES) :]
        if len(block) > _HEADER.size:
            columns, rows, _ = _HEADER.unpack_from(block)
            if _HEADER_PATTERN.match(block) or len(block) / 2 < 4 * rows * columns < len(block):
                return block
    return content.trailer if _HEADER_PATTERN.match(content.trailer) else None


def _capture(settings: memoryview) -> Capture:
    emissivity, air_c, distance_m, humidity_pct, reflected_c, *rest = _SETTINGS.unpack_from(settings)
    maker, model, serial, longitude_deg, latitude_deg, altitude_m, remark_bytes = rest
    capture = Capture(
        format=NAME,
        maker=text(maker),
        model=text(model),
        serial=text(serial),
        position=position(latitude_deg, longitude_deg, altitude_m or None),
        remark=text(settings[_SETTINGS.size : -_FOOTER_BYTES][:remark_bytes]),
    )
    # From the distance on, zero means that the camera does not record the field.
    return with_settings(
        capture,
        emissivity=emissivity,
        air_c=air_c,
        distance_m=distance_m or None,
        humidity_pct=humidity_pct or None,
        reflected_c=reflected_c or None,
    )
