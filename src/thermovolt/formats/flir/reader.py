"""FLIR files to thermograms."""

import struct
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from thermovolt.formats import pictures
from thermovolt.formats.binary import check_size
from thermovolt.formats.content import Content, starts_with
from thermovolt.formats.damage import check_coded, stored_pixels
from thermovolt.formats.exif import Exif
from thermovolt.formats.flir import annotations, container
from thermovolt.formats.flir.container import CAMERA, COUNTS, Records, byte_order
from thermovolt.formats.flir.radiometry import Conversion, Planck, conversion_of, planck_of, scene_of
from thermovolt.formats.metadata import stated_range
from thermovolt.formats.orientation import upright
from thermovolt.formats.temperatures import ZERO_C_IN_K, by_table, clipping_outside, measured, relative
from thermovolt.messages import message
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Thermogram

NAME = "FLIR JPEG"
SEQUENCE_NAME = "FLIR FFF"
_JPEG_LS_START = b"\xff\xd8\xff\xf7"
_JPEG_LS_END = b"\xff\xd9"
_FULL_SCALE = 0xFFFF


def recognises(content: Content) -> bool:
    return container.jpeg_holds_counts(content)


def read(content: Content, options: ReadOptions) -> Thermogram:
    thermogram = _thermogram(container.records_of(container.block_in_jpeg(content)), NAME, options)
    exif = Exif(content)
    capture = thermogram.capture
    from_exif: dict[str, object] = {"position": capture.position or exif.position}
    if capture.taken is None:
        from_exif |= {"taken": exif.taken, "utc_offset_minutes": exif.utc_offset_minutes}
    return upright(replace(thermogram, capture=capture.model_copy(update=from_exif)), content, exif)


def read_sequence(stream: BinaryIO, options: ReadOptions, wanted: range) -> Iterator[Thermogram]:
    """FFF, SEQ and CSQ, holding one frame at a time."""
    for frame, records in container.frames_of(stream, wanted):
        yield replace(_thermogram(records, SEQUENCE_NAME, options), frame=frame)


def _thermogram(records: Records, format_name: str, options: ReadOptions) -> Thermogram:
    if CAMERA not in records or COUNTS not in records:
        raise ValueError(message("its counts or its calibration are missing"))
    camera, counts = records[CAMERA], _counts(records[COUNTS])
    capture, photo = annotations.describe(records, format_name, counts.shape), annotations.photo_of(records)
    planck = planck_of(camera)
    if planck is None:
        return relative(counts, capture, message("the camera stored no calibration; use a radiometric camera"), photo)
    scene = scene_of(camera).overridden_by(options.scene)
    conversion = conversion_of(camera, planck, scene)
    celsius = by_table(counts, lambda each: np.where(each, conversion.celsius(each), np.nan))
    top_k, bottom_k = struct.unpack_from(byte_order(camera) + "ff", camera, 0x90)
    range_c = stated_range(bottom_k - ZERO_C_IN_K, top_k - ZERO_C_IN_K) if bottom_k > 0 else None
    return measured(
        celsius,
        capture.model_copy(update={"scene": scene, "calibrated_range_c": range_c}),
        scale_c=_display_range(camera, conversion),
        clipping=clipping_outside(counts, *_trusted_counts(planck, range_c)),
        photo=photo,
    )


def _counts(record: memoryview) -> NDArray[Any]:
    order = byte_order(record)
    columns, rows = struct.unpack_from(order + "HH", record, 2)
    data = record[annotations.IMAGE_DATA_AT :]
    if starts_with(data, annotations.PNG_START):
        counts = pictures.decode_16_bit_png(data)
        # The samples are in the record's byte order, whatever the PNG standard says.
        return (counts << 8) | (counts >> 8) if order == "<" else counts
    if starts_with(data, _JPEG_LS_START):
        rows, columns = struct.unpack_from(">HH", data, 7)
        check_size(rows, columns)
        check_coded(data[: bytes(data).rfind(_JPEG_LS_END)])
        return imagecodecs.jpegls_decode(bytes(data), out=np.empty((rows, columns), np.uint16))
    return stored_pixels(data, 0, order + "u2", rows, columns)


def _display_range(camera: memoryview, conversion: Conversion) -> tuple[float, float] | None:
    level, span = struct.unpack_from(byte_order(camera) + "ii", camera, 0x338)
    return stated_range(*conversion.celsius(np.array([level - span / 2, level + span / 2])).tolist())


def _trusted_counts(planck: Planck, range_c: tuple[float, float] | None) -> tuple[int, int]:
    """The counts at which the sensor saturates or leaves its calibration, which no scene parameter moves."""
    if range_c is not None:
        bottom, top = (planck.count(limit_c) for limit_c in range_c)
        if bottom < top:
            return int(max(0, bottom)), int(min(_FULL_SCALE, top + 1))
    return 0, _FULL_SCALE
