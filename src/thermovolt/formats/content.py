"""A file's bytes, with the structure that the many JPEG-based formats share."""

import io
import zipfile
from collections.abc import Iterator
from functools import cached_property

from thermovolt.formats.binary import MAX_FILE_BYTES, Bytes, number
from thermovolt.messages import message
from thermovolt.records.errors import ReadError

JPEG_START = b"\xff\xd8\xff"
_JPEG_END = b"\xff\xd9"
_ZIP_START = b"PK\x03\x04"
_APP0 = 0xE0
_START_OF_SCAN = 0xDA
_FRAME_HEADERS = (0xC0, 0xC1, 0xC2)
_FILL = 0xFF
_MAX_SEGMENTS = 10_000


def _walk(data: bytes, start: int) -> Iterator[tuple[int, int, int]]:
    """Each segment's marker and its payload's limits, up to the scan or the first damage."""
    at = start + 2
    for _ in range(_MAX_SEGMENTS):
        if at + 4 > len(data) or data[at] != _FILL:
            return
        marker = data[at + 1]
        if marker == _FILL:
            at += 1
            continue
        end = at + 2 + number(">H", data, at + 2)
        yield marker, at + 4, end
        if marker == _START_OF_SCAN:
            return
        at = end


def jpeg_end(data: bytes, start: int = 0) -> int | None:
    """Where the JPEG that begins at `start` stops, or None if it is cut off."""
    for marker, _, end in _walk(data, start):
        if marker == _START_OF_SCAN:
            # Coded data escapes every FF, so from here on a search is safe.
            found = data.find(_JPEG_END, end)
            return found + len(_JPEG_END) if found >= 0 else None
    return None


def lacks_jpeg_end(data: bytes) -> bool:
    return data.startswith(JPEG_START) and jpeg_end(data) is None


class Content:
    """The bytes of a file. If it does not start with a JPEG, it has no segments and no trailer."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.is_jpeg = data.startswith(JPEG_START)
        self._segments: dict[int, list[memoryview]] = {}
        view = memoryview(data)
        for marker, start, end in _walk(data, 0) if self.is_jpeg else ():
            self._segments.setdefault(marker, []).append(view[start:end])

    def payloads(self, app: int, prefix: bytes = b"") -> list[memoryview]:
        """The payloads of the APPn segments that start with `prefix`."""
        return [payload for payload in self._segments.get(_APP0 + app, ()) if starts_with(payload, prefix)]

    def joined(self, app: int) -> bytes:
        return b"".join(self._segments.get(_APP0 + app, ()))

    @property
    def picture_shape(self) -> tuple[int, int] | None:
        """Rows and columns of the JPEG, without decoding it."""
        for marker in _FRAME_HEADERS:
            for header in self._segments.get(marker, ()):
                return int.from_bytes(header[1:3]), int.from_bytes(header[3:5])
        return None

    @property
    def has_more_pictures(self) -> bool:
        """Whether the trailer is declared to hold previews, as in many cameras' and phones' photos."""
        return bool(self.payloads(2, b"MPF\0"))

    def open_archive(self) -> zipfile.ZipFile:
        archive = zipfile.ZipFile(io.BytesIO(self.data))
        if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
            raise ReadError(message("the file unpacks to more than {most} MiB", most=MAX_FILE_BYTES >> 20))
        return archive

    def has_member(self, name: str) -> bool:
        """Whether this is a ZIP file with such a member, even if it is cut off before its directory."""
        return self.data.startswith(_ZIP_START) and name.encode() in self.data

    @cached_property
    def trailer(self) -> memoryview:
        """What follows the JPEG."""
        end = jpeg_end(self.data) if self.is_jpeg else None
        return memoryview(self.data)[len(self.data) if end is None else end :]


def starts_with(data: Bytes, prefix: bytes) -> bool:
    return data[: len(prefix)] == prefix
