"""What an FFF block holds besides temperatures: camera, time, position, marks and the photo."""

import struct
from collections.abc import Iterator

import numpy as np
from PIL import Image

from thermovolt.formats.binary import number, text
from thermovolt.formats.content import Content
from thermovolt.formats.flir.container import ALIGNMENT, CAMERA, GPS, MARKS, PHOTO, Records, byte_order
from thermovolt.formats.metadata import position, time_since_1970, utc_offset
from thermovolt.formats.pictures import decode_rgb, lazy_photo
from thermovolt.records.base import ByteArray
from thermovolt.records.thermogram import Capture, Mark, PhotoLoader, Position

IMAGE_DATA_AT = 0x20
PNG_START = b"\x89PNG"
_TIME_AT = 0x384
_FIRST_MARK_AT = 12
_COORDINATES_AT = 0x24
_SPOT, _BOX, _ELLIPSE, _LINE = 1, 2, 3, 4
_MAX_MARKS = 256
_TERMINATOR_BYTES = 2
"""Counted in a label's length, but not always zero."""
_BELIEVABLE_MAGNIFICATION = (0.2, 20)


def describe(records: Records, format_name: str, shape: tuple[int, ...]) -> Capture:
    camera = records[CAMERA]
    model = text(camera[0xD4:0xF4])
    taken = offset_minutes = None
    if len(camera) >= _TIME_AT + 10:
        seconds, milliseconds, zone_minutes = struct.unpack_from(byte_order(camera) + "IIh", camera, _TIME_AT)
        if seconds:
            taken = time_since_1970(seconds - 60 * zone_minutes + (milliseconds & 0xFFFF) % 1000 / 1000)
            offset_minutes = utc_offset(-zone_minutes)
    return Capture(
        format=format_name,
        maker="FLIR",
        model=None if model == "*" else model,
        serial=text(camera[0x104:0x114]),
        taken=taken,
        utc_offset_minutes=offset_minutes,
        position=_position(records[GPS]) if GPS in records else None,
        photo_box=_photo_box(records, shape),
        marks=tuple(_marks(records[MARKS])) if MARKS in records else (),
    )


def photo_of(records: Records) -> PhotoLoader | None:
    image = records.get(PHOTO, b"")[IMAGE_DATA_AT:]
    return lazy_photo(image, _decode_photo) if image else None


def _decode_photo(data: bytes, at_least: int | None) -> ByteArray:
    pixels = decode_rgb(data, at_least)
    if not data.startswith(PNG_START):
        return pixels
    rows, columns, _ = pixels.shape
    return np.array(Image.frombytes("YCbCr", (columns, rows), pixels.tobytes()).convert("RGB"))


def _position(record: memoryview) -> Position | None:
    layout = struct.Struct("<I12xddf")
    if len(record) < layout.size:
        return None
    valid, *place = layout.unpack_from(record)
    return position(*place) if valid else None


def _photo_box(records: Records, shape: tuple[int, ...]) -> tuple[float, float, float, float] | None:
    if len(records.get(ALIGNMENT, b"")) < 8 or len(records.get(PHOTO, b"")) <= IMAGE_DATA_AT:
        return None
    magnification, right_px, down_px = struct.unpack_from("<fhh", records[ALIGNMENT])
    size = _photo_size(records[PHOTO])
    if size is None or not _BELIEVABLE_MAGNIFICATION[0] < magnification < _BELIEVABLE_MAGNIFICATION[1]:
        return None
    width, height = size
    half_width = 0.5 / magnification
    half_height = half_width * width / height * shape[0] / shape[1]
    x, y = 0.5 + right_px / width, 0.5 + down_px / height
    return x - half_width, y - half_height, x + half_width, y + half_height


def _photo_size(record: memoryview) -> tuple[int, int] | None:
    """From the image's own header, since the record's can be wrong."""
    image = bytes(record[IMAGE_DATA_AT:])
    if image.startswith(PNG_START):
        width, height = int.from_bytes(image[16:20]), int.from_bytes(image[20:24])
    else:
        height, width = Content(image).picture_shape or (0, 0)
    return (width, height) if width and height else None


def _marks(record: memoryview) -> Iterator[Mark]:
    order = byte_order(record)
    at = _FIRST_MARK_AT
    for _ in range(_MAX_MARKS):
        if at + _COORDINATES_AT > len(record):
            return
        step, coordinate_bytes, label_bytes, kind = struct.unpack_from(order + "H2xHH2xH", record, at)
        entry = record[at + _COORDINATES_AT : at + step if step else None]
        values = [number(order + "h", entry, index) for index in range(0, min(coordinate_bytes, len(entry), 12) - 1, 2)]
        label = text(
            entry[coordinate_bytes:][: label_bytes - _TERMINATOR_BYTES], "utf-16-le" if order == "<" else "utf-16-be"
        )
        if mark := _mark(kind, values, label or ""):
            yield mark
        if not step:
            return
        at += step


def _mark(kind: int, values: list[int], label: str) -> Mark | None:
    match values:
        case [x, y, *_] if kind == _SPOT:
            return Mark(shape="spot", points=((x, y),), label=label)
        case [x, y, width, height, *_] if kind == _BOX:
            return Mark(shape="box", points=((x, y), (x + width - 1, y + height - 1)), label=label)
        case [x, y, x1, y1, x2, y2] if kind == _ELLIPSE:
            # The centre, then the ends of two semi-axes.
            across, down = float(np.hypot(x1 - x, x2 - x)), float(np.hypot(y1 - y, y2 - y))
            return Mark(shape="ellipse", points=((x - across, y - down), (x + across, y + down)), label=label)
        case [x1, y1, x2, y2, *_] if kind == _LINE:
            return Mark(shape="line", points=((x1, y1), (x2, y2)), label=label)
    return None
