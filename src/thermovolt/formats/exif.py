"""Camera, time, position and orientation from the EXIF of a JPEG or TIFF. Damaged EXIF counts as none."""

import struct
from datetime import datetime
from typing import Any

from thermovolt.formats.binary import number, text
from thermovolt.formats.content import Content, starts_with
from thermovolt.formats.metadata import local_time, position, written_utc_offset
from thermovolt.records.thermogram import Capture, Position

_PREFIX = b"Exif\0\0"
_MAKE, _MODEL, _ORIENTATION, _CHANGED = 0x010F, 0x0110, 0x0112, 0x0132
_DETAILS, _TAKEN, _SERIAL = 0x8769, 0x9003, 0xA431
_CHANGED_OFFSET, _TAKEN_OFFSET = 0x9010, 0x9011
_GPS, _NORTH_SOUTH, _LATITUDE, _EAST_WEST, _LONGITUDE, _BELOW_SEA, _ALTITUDE = 0x8825, 1, 2, 3, 4, 5, 6
_ASCII, _RATIONAL = 2, 5
_INTEGER_LAYOUTS = {1: "B", 3: "H", 4: "I"}
_BYTE_ORDERS = {b"II*\0": "<", b"MM\0*": ">"}
_HEADER_BYTES = 8
_ENTRY_BYTES = 12
_ANTICLOCKWISE_TURNS = {3: 2, 6: 3, 8: 1}


class _Directory:
    """One TIFF directory, decoded a tag at a time: a general library takes longer than the temperatures do."""

    def __init__(self, tiff: memoryview, offset: int | None) -> None:
        self._tiff = tiff
        self._order = "<" if starts_with(tiff, b"II") else ">"
        self._entries: dict[int, tuple[Any, ...]] = {}
        self.next_offset = None
        if isinstance(offset, int) and 0 < offset <= len(tiff) - 2:
            end = offset + 2 + _ENTRY_BYTES * number(self._order + "H", tiff, offset)
            if end + 4 <= len(tiff):
                entries = struct.iter_unpack(self._order + "HHI4s", tiff[offset + 2 : end])
                self._entries = {entry[0]: entry for entry in entries}
                self.next_offset = number(self._order + "I", tiff, end)

    def _value(self, tag: int, kind: int, item_bytes: int) -> bytes:
        _, stored_kind, count, inline = self._entries.get(tag, (tag, None, 0, b""))
        if stored_kind != kind:
            return b""
        length = count * item_bytes
        if length <= len(inline):
            return bytes(inline[:length])
        start = number(self._order + "I", inline)
        return bytes(self._tiff[start : start + length]) if start + length <= len(self._tiff) else b""

    def text(self, tag: int) -> str | None:
        return text(self._value(tag, _ASCII, 1))

    def integer(self, tag: int) -> int | None:
        _, kind, _, inline = self._entries.get(tag, (tag, 0, 0, b""))
        return number(self._order + _INTEGER_LAYOUTS[kind], inline) if kind in _INTEGER_LAYOUTS else None

    def sexagesimal(self, tag: int) -> float | None:
        """Degrees, minutes and seconds as one number; a lone fraction as itself."""
        fractions = list(struct.iter_unpack(self._order + "II", self._value(tag, _RATIONAL, 8)))[:3]
        parts = [above / below / 60**place for place, (above, below) in enumerate(fractions) if below]
        return sum(parts) if parts else None


class Exif:
    def __init__(self, content: Content) -> None:
        payloads = content.payloads(1, _PREFIX)
        self._tiff = payloads[0][len(_PREFIX) :] if payloads else memoryview(content.data)
        order = _BYTE_ORDERS.get(bytes(self._tiff[:4])) if len(self._tiff) >= _HEADER_BYTES else None
        self._main = _Directory(self._tiff, number(order + "I", self._tiff, 4) if order else None)

    @property
    def maker(self) -> str | None:
        return self._main.text(_MAKE)

    @property
    def turns(self) -> int:
        """Quarter turns anticlockwise that make the picture upright."""
        return _turns(self._main)

    @property
    def thumbnail_turns(self) -> int:
        return _turns(_Directory(self._tiff, self._main.next_offset))

    @property
    def taken(self) -> datetime | None:
        written = self._directory(_DETAILS).text(_TAKEN) or self._main.text(_CHANGED)
        return local_time(written)

    @property
    def utc_offset_minutes(self) -> int | None:
        details = self._directory(_DETAILS)
        return written_utc_offset(details.text(_TAKEN_OFFSET) or details.text(_CHANGED_OFFSET))

    @property
    def position(self) -> Position | None:
        gps = self._directory(_GPS)
        latitude, longitude, altitude = (gps.sexagesimal(tag) for tag in (_LATITUDE, _LONGITUDE, _ALTITUDE))
        if latitude is None or longitude is None:
            return None
        return position(
            -latitude if gps.text(_NORTH_SOUTH) == "S" else latitude,
            -longitude if gps.text(_EAST_WEST) == "W" else longitude,
            -altitude if altitude and gps.integer(_BELOW_SEA) else altitude,
        )

    def capture(self, format_name: str, **more: Any) -> Capture:
        """What EXIF says about the shot, with the fields in `more` added or replaced."""
        fields: dict[str, Any] = {
            "maker": self.maker,
            "model": self._main.text(_MODEL),
            "serial": self._directory(_DETAILS).text(_SERIAL),
            "taken": self.taken,
            "utc_offset_minutes": self.utc_offset_minutes,
            "position": self.position,
        }
        return Capture(format=format_name, **fields | more)

    def _directory(self, pointer_tag: int) -> _Directory:
        return _Directory(self._tiff, self._main.integer(pointer_tag))


def _turns(directory: _Directory) -> int:
    return _ANTICLOCKWISE_TURNS.get(directory.integer(_ORIENTATION) or 1, 0)
