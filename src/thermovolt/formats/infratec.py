"""InfraTec's IRB: blocks, of which the images hold a table of 256 temperatures and pixels that index it."""

import struct
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thermovolt.formats.binary import check_size, number, text
from thermovolt.formats.content import Content
from thermovolt.formats.damage import stored_pixels
from thermovolt.formats.metadata import stated_range, time_since_1970
from thermovolt.formats.settings import with_settings
from thermovolt.formats.temperatures import EXPORT_ADVICE, ZERO_C_IN_K, Stack, by_table, clipping_outside, measured
from thermovolt.messages import message
from thermovolt.records.errors import ReadError
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Capture, Thermogram

NAME = "InfraTec IRB"
_ENTRY = struct.Struct("<I8xII12x")
_IMAGE = 1
_PLAIN, _RUN_LENGTH = 0, 1
_ERASED = 0xFF
_TABLE_AT, _TABLE_LENGTH = 60, 256
_RANGE_AT, _MODEL_AT, _TIME_AT, _PIXELS_AT = 1176, 1226, 1624, 1728
_DAYS_1900_TO_1970 = 25569
_SECONDS_A_DAY = 86400


def recognises(content: Content) -> bool:
    return content.data.startswith(b"\xffIRB\0")


def read(content: Content, options: ReadOptions) -> Stack:
    data = memoryview(content.data)
    at, count = struct.unpack_from("<II", data, 25)
    entries = _ENTRY.iter_unpack(data[at : at + count * _ENTRY.size])
    images = [data[offset : offset + size] for kind, offset, size in entries if kind == _IMAGE]
    return Stack(len(images), partial(_thermogram, images))


def _thermogram(images: list[memoryview], index: int) -> Thermogram:
    block = images[index]
    table_c = np.frombuffer(block, "<f4", _TABLE_LENGTH, _TABLE_AT) - ZERO_C_IN_K
    if not (table_c > -ZERO_C_IN_K).all():
        raise ValueError(message("its table of temperatures is blank"))
    celsius = by_table(_pixels(block), lambda levels: np.interp(levels / 256, np.arange(_TABLE_LENGTH), table_c))
    emissivity, distance_m, ambient_k = struct.unpack_from("<3f", block, 24)
    bottom_k, top_k = struct.unpack_from("<2f", block, _RANGE_AT)
    range_c = stated_range(bottom_k - ZERO_C_IN_K, top_k - ZERO_C_IN_K)
    capture = Capture(
        format=NAME,
        maker="InfraTec",
        model=text(block[_MODEL_AT : _MODEL_AT + 12]),
        taken=time_since_1970(np.round((number("<d", block, _TIME_AT) - _DAYS_1900_TO_1970) * _SECONDS_A_DAY)),
        calibrated_range_c=range_c,
    )
    capture = with_settings(capture, emissivity=emissivity, distance_m=distance_m, reflected_c=ambient_k - ZERO_C_IN_K)
    return measured(celsius, capture, clipping=clipping_outside(celsius, *range_c) if range_c else None)


def _pixels(block: memoryview) -> NDArray[Any]:
    pixel_bytes, compression, columns, rows = struct.unpack_from("<4H", block)
    if pixel_bytes != 2 or compression not in (_PLAIN, _RUN_LENGTH):
        raise ReadError(message("the coding of this IRB file has no published layout; {advice}", advice=EXPORT_ADVICE))
    if compression == _PLAIN:
        return stored_pixels(block, _PIXELS_AT, "<u2", rows, columns)
    check_size(rows, columns)
    low_bytes = stored_pixels(block, _PIXELS_AT, "u1", rows, columns)
    runs = np.frombuffer(block[_PIXELS_AT + low_bytes.size :], np.uint8)
    needed = int(np.searchsorted(runs[::2].cumsum(), low_bytes.size)) + 1
    lengths, values = runs[::2][:needed], runs[1::2][:needed]
    if lengths[-1] == values[-1] == _ERASED:
        raise ValueError(message("the end of its pixels is blank"))
    high_bytes = np.repeat(values, lengths)[: low_bytes.size].reshape(rows, columns)
    return np.asarray(high_bytes.astype(np.uint16) << 8 | low_bytes)
