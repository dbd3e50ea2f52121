"""Files dropped on the page. Each drop gets a folder of its own, so a camera's reused names never collide."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from http import HTTPStatus
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Annotated

from anyio import from_thread
from fastapi import APIRouter, HTTPException, Query, Request

from thermovolt.context.reader import read_context_sheet
from thermovolt.files import replacing
from thermovolt.formats import SUFFIXES
from thermovolt.formats.pairing import find_photo, find_thermograms, is_paired_photo
from thermovolt.records.errors import InputError
from thermovolt.report.wording import counted, listed
from thermovolt.store.store import Store
from thermovolt.survey.measuring import content_digest
from thermovolt.web.limits import MIB
from thermovolt.web.review.requests import Id
from thermovolt.web.review.workspace import OpenStore, TheWorkspace, Workspace

router = APIRouter()

_LEAST_FREE_BYTES = 256 * MIB
"""Left on the disk, so that the survey can still be saved."""
_MOST_FOLDERS, _LONGEST_NAME_BYTES = 16, 240
_UNFIT_ON_WINDOWS = re.compile(r'[\0-\x1f<>:"|?*]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$))', re.IGNORECASE)
Name = Annotated[str, Query(max_length=1000)]


@router.post("/drops")
def begin_drop(workspace: TheWorkspace) -> int:
    workspace.uploads.mkdir(exist_ok=True)
    for drop in count(1):
        with suppress(FileExistsError):
            _drop_folder(workspace.uploads, drop).mkdir()
            break
    return drop


@router.put("/uploads")
def upload(drop: Id, name: Name, request: Request, workspace: TheWorkspace) -> None:
    """Keep the body as a file of a drop."""
    target = _begun(workspace, drop).joinpath(*_safe_parts(name))
    if target.exists():
        raise HTTPException(HTTPStatus.CONFLICT, "this drop already has a file of that name")
    _receive(request, target)


@router.post("/drops/{drop}/inspection")
def inspect_drop(drop: Id, store: OpenStore, workspace: TheWorkspace) -> int:
    """Start inspecting a drop, less what the survey already holds. Returns how many files that was."""
    folder = _begun(workspace, drop)
    files = [path for path in folder.rglob("*") if path.is_file()]
    repeats = [(path, find_photo(path), held) for path in files if (held := _held_copy(path, store))]
    removed = 0
    for path, photo, held in repeats:
        path.unlink()
        removed += 1
        if photo and photo.exists() and not _joins(photo, held, workspace.uploads):
            photo.unlink()
            removed += 1
    _join_lone_photos([path for path in files if path.exists()], store, workspace.uploads)
    workspace.inspect_uploads()
    return removed


@router.put("/context")
def import_context(name: Name, request: Request, workspace: TheWorkspace) -> str:
    """Replace the context sheet and regrade. Returns what was read, in words."""
    with tempfile.TemporaryDirectory() as folder:
        sheet = Path(folder, _safe_parts(name)[-1])
        _receive(request, sheet)
        try:
            book = read_context_sheet(sheet)
        except InputError as error:
            raise InputError(str(error).replace(str(sheet), sheet.name)) from None
    workspace.use_context(book, sheet.name)
    ignored = f"ignored columns: {', '.join(book.ignored_headings)}" if book.ignored_headings else None
    return listed(f"Read {counted(len(book.rows), 'row')} and {counted(len(book.assets), 'asset')}", ignored)


def _drop_folder(uploads: Path, drop: int) -> Path:
    return uploads / f"drop-{drop}"


def _begun(workspace: Workspace, drop: int) -> Path:
    folder = _drop_folder(workspace.uploads, drop)
    if not folder.is_dir():
        raise InputError(f"there is no drop {drop}")
    return folder


def _held_copy(path: Path, store: Store) -> Path | None:
    """Where the survey holds this content under another path."""
    alike = store.files.holding(path.stat().st_size, content_digest(path))
    copies = [Path(file.path) for file in alike if file.present and store.files.has_results(file.id)]
    return None if path.resolve() in map(Path.resolve, copies) else next(iter(copies), None)


def _join_lone_photos(dropped: list[Path], store: Store, uploads: Path) -> None:
    """Move each photo that came alone to the latest upload that lacks it."""
    lacking = sorted((file for file in store.files.present() if file.photo is None), key=lambda file: -file.id)
    folders = dict.fromkeys(Path(file.path).parent for file in lacking)
    uploaded = [folder for folder in folders if folder.resolve().is_relative_to(uploads.resolve())]
    for photo in (path for path in dropped if not is_paired_photo(path)):
        thermograms = (found for folder in uploaded for found in find_thermograms(photo, folder))
        if held := next((found for found in thermograms if not find_photo(found)), None):
            _joins(photo, held, uploads)


def _joins(photo: Path, held: Path, uploads: Path) -> bool:
    """Move a photo beside its thermogram, if that was uploaded earlier without it."""
    target = held.with_name(photo.name)
    if not held.resolve().is_relative_to(uploads.resolve()) or not held.exists() or target.exists():
        return False
    photo.rename(target)
    return True


def _safe_parts(name: str) -> list[str]:
    """The folders and file name of a relative path, spelled so that every system can store them."""
    parts = re.split(r"[/\\]", name)
    if any(not part or part.startswith(".") for part in parts):
        raise InputError("a file's name must be a relative path, with no part that is empty or starts with a dot")
    if len(parts) > _MOST_FOLDERS + 1 or any(len(part.encode()) > _LONGEST_NAME_BYTES for part in parts):
        raise InputError(f"a name may have {_LONGEST_NAME_BYTES} bytes and lie {_MOST_FOLDERS} folders deep")
    if PurePosixPath(parts[-1]).suffix.lower() not in SUFFIXES:
        raise InputError(f"the file's ending is none of {' '.join(sorted(SUFFIXES))}")
    return [_UNFIT_ON_WINDOWS.sub("_", part) for part in parts]


def _receive(request: Request, target: Path) -> None:
    with replacing(target) as scratch, scratch.open("wb") as file:
        room = shutil.disk_usage(scratch.parent).free - _LEAST_FREE_BYTES
        for chunk in _chunks(request):
            if file.tell() + len(chunk) > room:
                raise HTTPException(HTTPStatus.INSUFFICIENT_STORAGE, "the disk is nearly full")
            file.write(chunk)


def _chunks(request: Request) -> Iterator[bytes]:
    """The body, for a handler that runs in a thread."""
    stream = request.stream()

    async def next_chunk() -> bytes:
        return await anext(stream, b"")

    while chunk := from_thread.run(next_chunk):
        yield chunk
