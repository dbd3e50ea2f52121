"""Fluke's IS2, which is a ZIP file on newer cameras and a run of big-endian blocks on older ones."""

import math
import struct
import zipfile
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from thermovolt.formats.binary import check_size, grid, number
from thermovolt.formats.content import Content
from thermovolt.formats.damage import stored_pixels
from thermovolt.formats.emissivity import with_surface, with_window_temperature
from thermovolt.formats.metadata import stated_range
from thermovolt.formats.pictures import decode_rgb, lazy_photo
from thermovolt.formats.protobuf import Message
from thermovolt.formats.settings import OF_THE_AIR, required, stated_scene
from thermovolt.formats.temperatures import by_table, clipping_outside, measured, scaled
from thermovolt.messages import message
from thermovolt.records.base import ByteArray, FloatArray
from thermovolt.records.errors import ReadError
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import Capture, Mark, PhotoLoader, SceneParameters, Thermogram

NAME = "Fluke IS2"
_CAMERA = "CameraInfo.gpbenc"
_MAIN = "Images/Main/"
_FINISHED_TEMPERATURES = "CalTempDataRex.gpbenc"

_OLD_START = b"\0\1\0\1\0\0\0\0"
_OLD_NAMES, _OLD_COMPRESSED, _OLD_PHOTO, _OLD_COUNTS = 0x03, 0x10, 0x16, 0x17
_OLD_SCENE, _OLD_CURVE, _OLD_DISPLAY = 0x40, 0x44, 0x108
_OLD_PHOTO_AT = 512
_EXPORT = message("export the temperatures as text from Fluke SmartView or Fluke Connect")


class _Segment(NamedTuple):
    """Counts = a T² + b T + c, from `from_c` up."""

    from_c: float
    a: float
    b: float
    c: float

    def signal(self, celsius: float) -> float:
        return (self.a * celsius + self.b) * celsius + self.c


@dataclass(frozen=True)
class _Calibration:
    segments: list[_Segment]
    range_c: tuple[float, float]

    def signal(self, celsius: float) -> float:
        return next((part for part in self.segments[::-1] if part.from_c <= celsius), self.segments[0]).signal(celsius)

    def celsius(self, signal: NDArray[np.float64]) -> NDArray[np.float64]:
        starts = [part.signal(part.from_c) for part in self.segments[1:]]
        _, a, b, c = np.array(self.segments)[np.searchsorted(starts, signal, side="right")].T
        # The quadratic's root in the form that also holds for a straight segment.
        return np.asarray(2 * (signal - c) / (b + np.sqrt(b * b + 4 * a * (signal - c))))

    def gain_and_offset(self, scene: SceneParameters) -> tuple[float, float]:
        """A count is gain x the object's own signal + offset, which is what it reflects and a window emits."""
        emissivity, background_c, window = required(scene, "emissivity", "reflected_c", "window_transmission")
        from_window = (1 - window) * self.signal(background_c if scene.window_c is None else scene.window_c)
        return emissivity * window, window * (1 - emissivity) * self.signal(background_c) + from_window


def _convert(
    counts: NDArray[Any], calibration: _Calibration, capture: Capture, overrides: SceneParameters
) -> tuple[FloatArray, NDArray[np.int8] | None, Capture]:
    """Like SmartView, holds values to the calibrated range. An override moves the limits with the values."""
    scene = with_window_temperature(capture.scene.overridden_by(overrides.without(*OF_THE_AIR)))
    gain, offset = calibration.gain_and_offset(scene)
    shot_gain, shot_offset = calibration.gain_and_offset(scene.without("window_c").overridden_by(capture.scene))
    low, high = (shot_gain * calibration.signal(limit_c) + shot_offset for limit_c in calibration.range_c)
    if not low < high:
        raise ValueError(message("its calibration is impossible"))
    celsius = by_table(counts, lambda levels: calibration.celsius((levels.clip(low, high) - offset) / gain))
    described = capture.model_copy(update={"scene": scene, "calibrated_range_c": stated_range(*calibration.range_c)})
    return celsius, clipping_outside(counts, low, high), described


def recognises_zip(content: Content) -> bool:
    return content.has_member(_CAMERA)


def read_zip(content: Content, options: ReadOptions) -> Thermogram:
    with content.open_archive() as archive:
        names = archive.namelist()
        info = Message(archive.read(_MAIN + "IRImageInfo.gpbenc"))
        capture, photo = _describe(archive, info), _largest_photo(archive, content)
        scale_c = stated_range(info.message(14).number(6), info.message(14).number(7))
        rows, columns = info.signed(5), info.signed(4)
        if _MAIN + "IR.data" in names:
            counts = stored_pixels(archive.read(_MAIN + "IR.data"), 2 * columns, "<u2", rows - 1, columns)
            calibration = _zip_calibration(Message(archive.read("CalibrationData.gpbenc")), info)
            celsius, clipping, capture = _convert(counts, calibration, capture, options.scene)
            return measured(celsius, capture, scale_c=scale_c, clipping=clipping, photo=photo)
        finished = next((name for name in names if name.endswith(_FINISHED_TEMPERATURES)), None)
        if finished is None:
            raise ReadError(message("this kind of IS2 file has no published layout; {advice}", advice=_EXPORT))
        check_size(rows, columns)
        tenths = Message(archive.read(finished)).message(4).signed_array(11).reshape(rows, columns)
        capture = capture.model_copy(update={"scene": with_window_temperature(capture.scene)})
        return with_surface(measured(scaled(tenths, 0.1, 0), capture, scale_c=scale_c, photo=photo), options.scene)


def _zip_calibration(calibration: Message, info: Message) -> _Calibration:
    tables = calibration.messages(3)
    matching = [table for table in tables if all(table.number(key) == info.number(key) for key in (1, 2))]
    if not matching and len(tables) != 1:
        raise ReadError(message("none of this IS2 file's calibration tables is the image's; {advice}", advice=_EXPORT))
    table = (matching or tables)[0]
    segments = [_Segment(*(part.number(field) for field in (1, 5, 4, 3))) for part in table.messages(9)]
    return _Calibration(segments, (table.number(3), table.number(4)))


def _describe(archive: zipfile.ZipFile, info: Message) -> Capture:
    names = archive.namelist()
    markers = (_mark(archive.read(name)) for name in names if name.startswith("Markers/") and name.endswith(".gpbenc"))
    view_name = _MAIN + "VLImageInfo.gpbenc"
    return Capture(
        format=NAME,
        maker="Fluke",
        serial=Message(archive.read(_CAMERA)).text(23),
        taken=_time(info.message(3)),
        scene=stated_scene(
            emissivity=info.number(10), reflected_c=info.number(11), window_transmission=info.number(12) or 1.0
        ),
        photo_box=_photo_box(Message(archive.read(view_name))) if view_name in names else None,
        marks=tuple(mark for mark in markers if mark),
    )


def _time(stamp: Message) -> datetime | None:
    try:
        return datetime(stamp.signed(4), stamp.signed(3), stamp.signed(2)) + timedelta(milliseconds=stamp.signed(1))
    except (ValueError, OverflowError):
        return None


def _photo_box(view: Message) -> tuple[float, float, float, float] | None:
    width, height, left, top, across, down = (view.signed(field) for field in (1, 2, 15, 16, 17, 18))
    if min(width, height, across, down) <= 0:
        return None
    return left / width, top / height, (left + across) / width, (top + down) / height


def _mark(data: bytes) -> Mark | None:
    """A marker that is switched on: one point or two corners, then its name. Other shapes are left out."""
    try:
        marker = Message(data)
        is_box = marker.has(3)
        about = marker.message(3 if is_box else 2)
        points = tuple((marker.message(at).signed(1), marker.message(at).signed(2)) for at in (1, 2)[: 1 + is_box])
        label = about.text(2)
        return (
            Mark(shape="box" if is_box else "spot", points=points, label=label) if label and about.number(3) else None
        )
    except (ValueError, TypeError, IndexError, struct.error):
        return None


def _largest_photo(archive: zipfile.ZipFile, content: Content) -> PhotoLoader | None:
    photos = [item for item in archive.infolist() if item.filename.startswith(_MAIN) and item.filename.endswith(".jpg")]
    if not photos:
        return None
    largest = max(photos, key=lambda item: item.file_size)
    return lazy_photo(content.data, partial(_unzip_photo, largest.filename))


def _unzip_photo(name: str, data: bytes, at_least: int | None) -> ByteArray:
    with Content(data).open_archive() as archive:
        return decode_rgb(archive.read(name), at_least)


def recognises_old(content: Content) -> bool:
    return content.data.startswith(_OLD_START)


def read_old(content: Content, options: ReadOptions) -> Thermogram:
    blocks = _blocks(content.data)
    if _OLD_COMPRESSED in blocks and _OLD_COUNTS not in blocks:
        raise ReadError(
            message(
                "this IS2 file's counts are compressed in a way that Fluke has not published; {advice}", advice=_EXPORT
            )
        )
    if not {_OLD_COUNTS, _OLD_CURVE, _OLD_SCENE} <= blocks.keys():
        raise ReadError(
            message("this IS2 file is damaged or of a kind with no published layout; {advice}", advice=_EXPORT)
        )
    counts = stored_pixels(blocks[_OLD_COUNTS], 12, ">i2", *struct.unpack_from(">HH", blocks[_OLD_COUNTS], 2))
    background_c, emissivity = struct.unpack_from(">ff", blocks[_OLD_SCENE])
    names = str(blocks.get(_OLD_NAMES, b""), "utf-16-be", "replace").partition("Fluke\0")[2]
    capture = Capture(
        format=NAME,
        maker="Fluke",
        model=names.partition("\0")[0] or None,
        scene=stated_scene(emissivity=emissivity, reflected_c=background_c, window_transmission=1.0),
    )
    celsius, clipping, capture = _convert(counts, _old_calibration(blocks[_OLD_CURVE]), capture, options.scene)
    return measured(
        celsius,
        capture,
        scale_c=stated_range(*struct.unpack_from(">ff", blocks[_OLD_DISPLAY], 4)) if _OLD_DISPLAY in blocks else None,
        clipping=clipping,
        photo=lazy_photo(blocks[_OLD_PHOTO], _decode_rgb565) if _OLD_PHOTO in blocks else None,
    )


def _blocks(data: bytes) -> dict[int, memoryview]:
    first_at = 10 + 6 * number(">H", data, 8)
    entries = list(struct.iter_unpack(">HI", data[10:first_at]))
    starts = list(accumulate((length for _, length in entries), initial=first_at))
    if starts[-1] > len(data):
        raise ValueError(message("it ends before its last block"))
    view = memoryview(data)
    return {
        kind: view[start : start + length] for (kind, length), start in zip(entries, starts, strict=False) if length
    }


def _old_calibration(block: memoryview) -> _Calibration:
    rows = list(struct.iter_unpack(">hhfff", block[42 : 42 + 16 * number(">H", block, 40)]))
    segments = [_Segment(from_tenths / 10, a, b, c) for from_tenths, _, a, b, c in rows]
    # Below its lowest point a parabola turns back up.
    lowest_c = max(segments[0].from_c, -segments[0].b / (2 * segments[0].a) if segments[0].a > 0 else -math.inf)
    return _Calibration(segments, (math.floor(lowest_c) + 1, rows[-1][1] / 10))


def _decode_rgb565(block: bytes, _at_least: int | None) -> ByteArray:
    pixels = grid(block, _OLD_PHOTO_AT, ">u2", *struct.unpack_from(">HH", block, 2))
    channels = ((pixels >> 11) * 255 // 31, (pixels >> 5 & 63) * 255 // 63, (pixels & 31) * 255 // 31)
    return np.stack(channels, axis=2).astype(np.uint8)
