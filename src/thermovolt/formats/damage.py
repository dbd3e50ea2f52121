"""Damage inside pixels, which few formats guard with a checksum.

An interrupted copy or a failing card leaves a file of the right length in which a stretch is zeros, erased flash
(every bit set) or another file's bytes. Such a stretch follows the order of storage, which nothing in a scene does.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from thermovolt.formats.binary import Bytes, grid
from thermovolt.messages import message
from thermovolt.records.base import Mask

_SECTOR_BYTES = 512
"""The least that a disk or card loses at once."""
_SHORTEST_TAIL_BYTES = 32
_CLIPPED_SHARE = 0.1
"""Where this much of the adjoining row has the same value, it is clipped sky, a saturated part or a margin."""
_PAIRS_A_ROW = 32
_WILD_STEP_COUNTS = 2**13
_WILD_FLOAT = 1e9
_WILD_COUNTS_SHARE, _WILD_FLOATS_SHARE = 0.6, 0.2
"""Of random bytes, 0.77 of neighbouring counts are wildly apart, and 0.38 of floats are wildly large."""
_FEWEST_SCRAMBLED_ROWS = 2


def stored_pixels(data: Bytes, offset: int, dtype: str, rows: int, columns: int) -> NDArray[Any]:
    """A read-only view of a thermal image that is stored row by row, if it is whole."""
    return intact(grid(data, offset, dtype, rows, columns))


def intact(pixels: NDArray[Any]) -> NDArray[Any]:
    """`pixels`, as they were stored. Raises ValueError if some are blank or scrambled."""
    words = pixels.reshape(-1).view(f"u{pixels.itemsize}")
    columns = pixels.shape[1]
    # Every bit set is also what a saturated pixel holds, but hardly a whole row of them.
    for fill, shortest in ((0, 0), (np.iinfo(words.dtype).max, columns)):
        if lost := _blank_pixels(words, fill, columns, shortest):
            raise ValueError(message("{share:.0f}% of its pixels are blank", share=100 * max(lost / pixels.size, 0.01)))
    if _scrambled_rows(pixels) >= _FEWEST_SCRAMBLED_ROWS:
        raise ValueError(message("some of its rows hold other data than pixels"))
    return pixels


def ends_blank(data: bytes) -> bool:
    return data.endswith((bytes(_SECTOR_BYTES), b"\xff" * _SECTOR_BYTES))


def check_coded(stream: Bytes) -> None:
    """For LZW and JPEG-LS, which never write a long run of zeros but will decode one."""
    if bytes(_SECTOR_BYTES) in bytes(stream):
        raise ValueError(message("part of its compressed pixels is blank"))


def check_picture(stored_rgb: NDArray[np.uint8]) -> None:
    """For an uncompressed picture, with its rows in the order of storage. Whole rows of black are a margin."""
    is_black = ~stored_rgb[-1].any()
    if is_black and (shown := stored_rgb.any(axis=2).ravel()).any():
        columns, start = stored_rgb.shape[1], shown.size - int(shown[::-1].argmax())
        if start % columns and not _continues_scene(~shown, start, shown.size, columns):
            raise ValueError(message("the end of its picture is blank"))


def _blank_pixels(words: NDArray[Any], fill: int, columns: int, shortest: int) -> int:
    """The length of a run of `fill` that is no part of the scene, or 0."""
    inside, at_end = (max(size // words.itemsize, shortest) for size in (_SECTOR_BYTES, _SHORTEST_TAIL_BYTES))
    if words[-1] != fill and not (words[::inside] == fill).any():
        return 0
    is_fill = words == fill
    if is_fill.all():
        return words.size
    starts, ends = np.flatnonzero(np.diff(is_fill, prepend=False, append=False)).reshape(-1, 2).T
    is_long = ends - starts >= np.where(ends == words.size, at_end, inside)
    is_letterbox = is_fill[:columns].all() and is_fill[-columns:].all()
    for start, end in zip(starts[is_long].tolist(), ends[is_long].tolist(), strict=True):
        is_margin = is_letterbox and not start % columns and not end % columns
        if not is_margin and not _continues_scene(is_fill, start, end, columns):
            return int(end - start)
    return 0


def _continues_scene(is_fill: Mask, start: int, end: int, columns: int) -> bool:
    """Whether a run belongs to a patch that goes on in the row before or after it."""
    before, after = is_fill[max(start - columns, 0) : start], is_fill[end : end + columns]
    touches = (len(before) == columns and before[0]) or (len(after) == columns and after[-1])
    return bool(touches or max(before.sum(), after.sum()) >= _CLIPPED_SHARE * columns)


def _scrambled_rows(pixels: NDArray[Any]) -> int:
    step = max(pixels.shape[1] // _PAIRS_A_ROW, 1)
    left, right = pixels[:, :-1:step], pixels[:, 1::step]
    if pixels.dtype.kind == "f":
        # No-data codes are large too, but there is only one of them in a file.
        is_wild, share = (np.abs(left) > _WILD_FLOAT) & (left != right), _WILD_FLOATS_SHARE
        if is_wild.any() and len(np.unique(left[is_wild])) == 1:
            return 0
    elif pixels.itemsize == 2:
        is_wild, share = np.abs(left.astype(np.int32) - right) > _WILD_STEP_COUNTS, _WILD_COUNTS_SHARE
    else:
        return 0
    return int(np.count_nonzero(is_wild.mean(axis=1) > share)) if is_wild.any() else 0
