"""Fields and grids out of bytes that may be cut off or lie about their size."""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thermovolt.messages import Message, message, words_of
from thermovolt.records.errors import InputError, ReadError

Bytes = bytes | memoryview

MAX_FILE_BYTES = 256 * 2**20
"""For one image. A sequence may be any length, and this bounds each of its frames."""
MAX_GRID_PIXELS = 25_000_000


@contextmanager
def blaming_the_file(format_name: str) -> Iterator[None]:
    """Turn whatever damaged bytes provoke into a ReadError. Codecs and parsers promise no list of exceptions."""
    try:
        with np.errstate(all="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        detail = words_of(error)
        if not isinstance(detail, Message):
            detail = re.split(r"\n| <", detail)[0] or type(error).__name__
        raise ReadError(
            message(
                "this {format} file is damaged or cut off ({detail}); copy it again", format=format_name, detail=detail
            )
        ) from error


def number(layout: str, data: Bytes, offset: int = 0) -> Any:
    """The one value that a `struct` layout describes."""
    return struct.unpack_from(layout, data, offset)[0]


def text(data: Bytes, encoding: str = "utf-8") -> str | None:
    """A zero-terminated field, or None if it is blank."""
    return str(data, encoding, "replace").partition("\0")[0].strip() or None


def check_size(rows: int, columns: int) -> None:
    """Refuse a stated size before anything is allocated for it."""
    if rows < 1 or columns < 1 or rows * columns > MAX_GRID_PIXELS:
        raise ReadError(
            message(
                "the file states {columns} x {rows} pixels; an image must have 1 to {most:,}",
                columns=columns,
                rows=rows,
                most=MAX_GRID_PIXELS,
            )
        )


def grid(data: Bytes, offset: int, dtype: str, rows: int, columns: int) -> NDArray[Any]:
    """A read-only view of pixels that are stored row by row."""
    check_size(rows, columns)
    if offset + rows * columns * np.dtype(dtype).itemsize > len(data):
        raise ValueError(message("it ends before its {columns} x {rows} pixels do", columns=columns, rows=rows))
    return np.frombuffer(data, dtype, rows * columns, offset).reshape(rows, columns)
