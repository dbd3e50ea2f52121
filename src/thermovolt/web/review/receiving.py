"""Taking a file from a request, under a name that is safe to store."""

import re
import shutil
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from typing import Annotated

from anyio import from_thread
from fastapi import HTTPException, Query, Request

from thermovolt.files import replacing
from thermovolt.formats import SUFFIXES
from thermovolt.messages import message
from thermovolt.records.errors import InputError
from thermovolt.web.limits import MIB

_LEAST_FREE_BYTES = 256 * MIB
"""Left on the disk, so that the survey can still be saved."""
_MOST_FOLDERS, _LONGEST_NAME_BYTES = 16, 240
_UNFIT_ON_WINDOWS = re.compile(r'[\0-\x1f<>:"|?*]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$))', re.IGNORECASE)
Name = Annotated[str, Query(max_length=1000)]


def safe_parts(name: str) -> list[str]:
    """The folders and file name of a relative path, spelled so that every system can store them."""
    parts = re.split(r"[/\\]", name)
    if any(not part or part.startswith(".") for part in parts):
        raise InputError(
            message("a file's name must be a relative path, with no part that is empty or starts with a dot")
        )
    if len(parts) > _MOST_FOLDERS + 1 or any(len(part.encode()) > _LONGEST_NAME_BYTES for part in parts):
        limits = {"size": _LONGEST_NAME_BYTES, "depth": _MOST_FOLDERS}
        raise InputError(message("a name may have {size} bytes and lie {depth} folders deep", **limits))
    if PurePosixPath(parts[-1]).suffix.lower() not in SUFFIXES:
        raise InputError(message("the file's ending is none of {endings}", endings=" ".join(sorted(SUFFIXES))))
    return [_UNFIT_ON_WINDOWS.sub("_", part) for part in parts]


def receive(request: Request, target: Path) -> None:
    with replacing(target) as scratch, scratch.open("wb") as file:
        room = shutil.disk_usage(scratch.parent).free - _LEAST_FREE_BYTES
        for chunk in _chunks(request):
            if file.tell() + len(chunk) > room:
                raise HTTPException(HTTPStatus.INSUFFICIENT_STORAGE, message("the disk is nearly full"))
            file.write(chunk)


def _chunks(request: Request) -> Iterator[bytes]:
    """The body, for a handler that runs in a thread."""
    stream = request.stream()

    async def next_chunk() -> bytes:
        return await anext(stream, b"")

    while chunk := from_thread.run(next_chunk):
        yield chunk
