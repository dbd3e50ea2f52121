"""Protocol-buffer messages whose schema is not published, by field number."""

import struct
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thermovolt.messages import message

_VARINT, _EIGHT_BYTES, _LENGTH_FIRST, _FLOAT = 0, 1, 2, 5

_MAX_VARINT_BITS = 70
_MAX_FIELDS = 1_000_000


class Message:
    """As in the standard, a missing number is zero and a missing message is empty."""

    def __init__(self, data: bytes) -> None:
        self._fields: dict[int, list[Any]] = defaultdict(list)
        at = 0
        for _ in range(_MAX_FIELDS):
            if at >= len(data):
                return
            key, at = _varint(data, at)
            value, at = _value(data, at, key & 7)
            self._fields[key >> 3].append(value)
        raise ValueError(message("a message has too many fields"))

    def has(self, field: int) -> bool:
        return bool(self._fields[field])

    def number(self, field: int) -> float:
        return float(self._last(field, 0))

    def signed(self, field: int) -> int:
        return int(_unzigzag(self._last(field, 0)))

    def text(self, field: int) -> str | None:
        return str(self._last(field, b""), "utf-8", "replace") or None

    def message(self, field: int) -> "Message":
        return Message(self._last(field, b""))

    def messages(self, field: int) -> list["Message"]:
        return [Message(data) for data in self._fields[field]]

    def signed_array(self, field: int) -> NDArray[np.int64]:
        """A repeated field, packed or not."""
        values = self._fields[field]
        packed = bool(values) and isinstance(values[0], bytes)
        return np.asarray(_unzigzag(_unpack(b"".join(values)) if packed else np.array(values, np.int64)))

    def _last(self, field: int, missing: Any) -> Any:
        return self._fields[field][-1] if self._fields[field] else missing


def _unzigzag(value: Any) -> Any:
    return (value >> 1) ^ -(value & 1)


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for shift in range(0, _MAX_VARINT_BITS, 7):
        byte = data[at]
        at += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value, at
    raise ValueError(message("a number never ends"))


def _value(data: bytes, at: int, kind: int) -> tuple[Any, int]:
    if kind == _VARINT:
        return _varint(data, at)
    if kind == _FLOAT:
        return struct.unpack_from("<f", data, at)[0], at + 4
    if kind not in (_EIGHT_BYTES, _LENGTH_FIRST):
        raise ValueError(message("a field is of no known kind"))
    length, at = _varint(data, at) if kind == _LENGTH_FIRST else (8, at)
    if at + length > len(data):
        raise ValueError(message("a field ends early"))
    return data[at : at + length], at + length


def _unpack(packed: bytes) -> NDArray[np.int64]:
    """Varints laid end to end, all at once."""
    data = np.frombuffer(packed, np.uint8)
    ends = np.flatnonzero(data < 0x80) + 1
    starts = np.concatenate(([0], ends[:-1]))
    places = np.arange(len(data)) - np.repeat(starts, ends - starts)
    return np.add.reduceat((data & 0x7F).astype(np.int64) << (7 * places), starts)
