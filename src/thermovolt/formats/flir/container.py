"""Finding the records of an FFF block, in a JPEG or in a stream of frames."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO

from thermovolt.formats.binary import MAX_FILE_BYTES, Bytes, number
from thermovolt.formats.content import Content, starts_with
from thermovolt.messages import message

SIGNATURE = b"FFF\0"
JPEG_PREFIX = b"FLIR\0"
COUNTS, PHOTO, CAMERA, MARKS, ALIGNMENT, GPS = 0x01, 0x0E, 0x20, 0x21, 0x2A, 0x2B
Records = dict[int, memoryview]

_PIECE_NUMBER_AT, _LAST_PIECE_AT, _PIECE_DATA_AT = 6, 7, 8
_HEADER_BYTES = 0x40
_VERSIONS = range(100, 200)
_ENTRY_BYTES = 32
_MAX_ENTRIES = 1024
_MAX_PADDING_BYTES = 4096
_END_SLACK_BYTES = 4
"""The last frame of a CSQ file can be this much shorter than it declares."""


def jpeg_holds_counts(content: Content) -> bool:
    """FLIR's plain photos can have a block too. One that is too damaged to tell counts as thermal."""
    pieces = content.payloads(1, JPEG_PREFIX)
    try:
        first = pieces[0][_PIECE_DATA_AT:]
        order, start, end = _directory(first)
        return end > len(first) or any(kind == COUNTS for kind, _, _ in _entries(first[start:end], order))
    except (IndexError, ValueError, struct.error):
        return bool(pieces)


def block_in_jpeg(content: Content) -> bytes:
    pieces = content.payloads(1, JPEG_PREFIX)
    # The piece numbers are single bytes, and wrap round in a block of more than 256 pieces.
    in_order = all(piece[_PIECE_NUMBER_AT] == index % 256 for index, piece in enumerate(pieces))
    if not in_order or pieces[-1][_PIECE_NUMBER_AT] < pieces[-1][_LAST_PIECE_AT]:
        raise ValueError(message("part of its thermal data is missing"))
    return b"".join(piece[_PIECE_DATA_AT:] for piece in pieces)


def records_of(block: bytes) -> Records:
    """The first record of each type."""
    order, start, end = _directory(block)
    view = memoryview(block)
    records: Records = {}
    for kind, offset, length in _entries(view[start:end], order):
        if offset + length > len(block) + _END_SLACK_BYTES and kind in (COUNTS, CAMERA):
            raise ValueError(message("it ends inside its thermal data"))
        records.setdefault(kind, view[offset : offset + length])
    return records


def byte_order(record: Bytes) -> str:
    """Records start with a small u16, which shows their own byte order."""
    return ">" if record[0] == 0 and record[1] != 0 else "<"


def frames_of(stream: BinaryIO, wanted: range) -> Iterator[tuple[int, Records]]:
    """The wanted frames with their numbers. Frames are found by their lengths: the signature occurs in pixels too."""
    start: int | None = 0
    frame = 0
    while start is not None:
        length, has_image = _measure_frame(stream, start)
        if has_image:
            if frame in wanted:
                stream.seek(start)
                yield frame, records_of(stream.read(length))
            frame += 1
        start = _next_start(stream, start + length)
    if not frame:
        raise ValueError(message("it holds no thermal image"))


def _measure_frame(stream: BinaryIO, start: int) -> tuple[int, bool]:
    """A frame's length, and whether it holds an image, from its directory alone."""
    stream.seek(start)
    order, directory_start, directory_end = _directory(stream.read(_HEADER_BYTES))
    stream.seek(start + directory_start)
    entries = _entries(stream.read(directory_end - directory_start), order)
    length = max(_HEADER_BYTES, directory_end, *(offset + length for _, offset, length in entries))
    if length > MAX_FILE_BYTES or start + length > stream.seek(0, io.SEEK_END) + _END_SLACK_BYTES:
        raise ValueError(message("it ends inside a frame"))
    return length, any(kind == COUNTS for kind, _, _ in entries)


def _next_start(stream: BinaryIO, end_of_frame: int) -> int | None:
    stream.seek(end_of_frame)
    following = stream.read(_MAX_PADDING_BYTES)
    padding = following.find(SIGNATURE)
    if padding >= 0:
        return end_of_frame + padding
    if stream.read(1):
        raise ValueError(
            message("what follows a frame is not a frame")
            if any(following)
            else message("what follows a frame is blank")
        )
    return None


def _directory(header: Bytes) -> tuple[str, int, int]:
    """The byte order, start and end of the directory."""
    order = ">" if number(">I", header, 0x14) in _VERSIONS else "<"
    version, start, count = struct.unpack_from(order + "III", header, 0x14)
    if not starts_with(header, SIGNATURE) or version not in _VERSIONS or count > _MAX_ENTRIES:
        raise ValueError(message("its header is not FLIR's"))
    return order, start, start + count * _ENTRY_BYTES


def _entries(directory: Bytes, order: str) -> list[tuple[int, int, int]]:
    """Type, offset and length of the slots in use."""
    return [entry for entry in struct.iter_unpack(order + "H10xII12x", directory) if entry[0] and entry[2]]
