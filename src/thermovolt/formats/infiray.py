"""InfiRay's IRG and radiometric JPEG, which Vevor, Autel and others also write."""

import struct

import numpy as np

from thermovolt.formats.binary import number
from thermovolt.formats.content import JPEG_START, Content, starts_with
from thermovolt.formats.damage import stored_pixels
from thermovolt.formats.emissivity import with_surface
from thermovolt.formats.exif import Exif
from thermovolt.formats.orientation import upright
from thermovolt.formats.pictures import lazy_photo
from thermovolt.formats.settings import with_settings
from thermovolt.formats.temperatures import EXPORT_ADVICE, ZERO_C_IN_K, measured, scaled, with_note
from thermovolt.messages import message
from thermovolt.records.errors import ReadError
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Capture, Thermogram

IRG_NAME = "InfiRay IRG"
JPEG_NAME = "InfiRay JPEG"

_IRG_HEADER_BYTES = 128
_IRG_HEADER_END = b"\xac\xca"
_VARIANTS = {b"\xba\xab": 10, b"\x04\xa0": 10, b"\xb0\x0b": 10, b"\xca\xac": None}
_FLAGGED_VARIANTS = {(b"\xca\xac", 0): 16, (b"\xca\xac", 1): 10}
"""Counts per kelvin, by the first two bytes or by those and a flag."""
_FIXED_POINT = 10_000
_UNSET_KELVIN = 273 * _FIXED_POINT

_JPEG_COUNTS_PER_KELVIN = 64
_JPEG_PART = struct.Struct("<Q2xH")
_QUARTER_TURN_CLOCKWISE = 3
_TOP_OF_LOW_RANGE_C = 180


def recognises_irg(content: Content) -> bool:
    data = content.data
    has_header_length = data[2:4] == _IRG_HEADER_BYTES.to_bytes(2, "little")
    return has_header_length and (data[:2] in _VARIANTS or data[126:128] == _IRG_HEADER_END)


def read_irg(content: Content, options: ReadOptions) -> Thermogram:
    data = content.data
    variant, rows, columns, flag = struct.unpack_from("<2s6xHHB", data)
    counts_per_kelvin = _VARIANTS.get(variant) or _FLAGGED_VARIANTS.get((variant, flag))
    if counts_per_kelvin is None:
        raise ReadError(
            message(
                "the scale of this kind of IRG file ({variant}, {flag}) is not known; {advice}",
                variant=variant.hex(),
                flag=flag,
                advice=EXPORT_ADVICE,
            )
        )
    counts_at = _IRG_HEADER_BYTES + rows * columns
    counts = stored_pixels(data, counts_at, "<u2", rows, columns)
    emissivity, reflected, air, distance = struct.unpack_from("<4I", data, 30)
    capture = with_settings(
        Capture(format=IRG_NAME),
        emissivity=emissivity / _FIXED_POINT,
        reflected_c=_irg_celsius(reflected),
        air_c=_irg_celsius(air),
        distance_m=distance / _FIXED_POINT,
    )
    rest = memoryview(data)[counts_at + counts.nbytes :]
    thermogram = measured(
        scaled(counts, 1 / counts_per_kelvin),
        capture,
        photo=lazy_photo(rest) if starts_with(rest, JPEG_START) else None,
    )
    return with_surface(thermogram, options.scene)


def _irg_celsius(stored: int) -> float | None:
    return None if stored in (0, _UNSET_KELVIN) else stored / _FIXED_POINT - ZERO_C_IN_K


def recognises_jpeg(content: Content) -> bool:
    return _descriptors(content) is not None


def read_jpeg(content: Content, options: ReadOptions) -> Thermogram:
    descriptors, parts = _descriptors(content) or b"", memoryview(content.joined(3))
    counts_at = number("<Q", descriptors, 0x20)
    # The stated height counts bytes, not pixels, so the size and the width give the rows.
    size, columns = _JPEG_PART.unpack_from(descriptors, 0x30)
    counts = stored_pixels(parts, counts_at, "<u2", size // (2 * columns), columns)
    air_c, distance_m, emissivity, humidity, reflected_c = struct.unpack_from("<5f", content.joined(5))
    exif = Exif(content)
    capture = with_settings(
        exif.capture(JPEG_NAME),
        emissivity=emissivity,
        distance_m=distance_m,
        reflected_c=reflected_c,
        air_c=air_c,
        humidity_pct=humidity * 100,
    )
    celsius = scaled(counts, 1 / _JPEG_COUNTS_PER_KELVIN)
    if np.max(celsius) > _TOP_OF_LOW_RANGE_C:
        capture = with_note(
            capture, message("In this camera's high range, values may be 30 K or more from those on its screen.")
        )
    rest = parts[counts_at + size :]
    thermogram = measured(celsius, capture, photo=lazy_photo(rest) if starts_with(rest, JPEG_START) else None)
    return upright(with_surface(thermogram, options.scene), content, exif, _QUARTER_TURN_CLOCKWISE)


def _descriptors(content: Content) -> memoryview | None:
    return next((payload for payload in content.payloads(2) if starts_with(payload[4:], b"IJPEG")), None)
