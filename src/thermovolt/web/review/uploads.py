"""Files dropped on the page. Each drop gets a folder of its own, so a camera's reused names never collide."""

from contextlib import suppress
from http import HTTPStatus
from itertools import count
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request

from thermovolt.context.reader import read_context_sheet
from thermovolt.formats.pairing import find_photo, find_thermograms, is_paired_photo
from thermovolt.messages import message
from thermovolt.reading import read
from thermovolt.records.base import Record
from thermovolt.records.errors import InputError, NotAThermogramError, ReadError
from thermovolt.report.wording import plain
from thermovolt.store.files import StoredFile
from thermovolt.store.store import Store
from thermovolt.survey.measuring import content_digest
from thermovolt.web.review.receiving import Name, receive, safe_parts
from thermovolt.web.review.requests import Id
from thermovolt.web.review.workspace import OpenStore, TheWorkspace, Workspace

router = APIRouter()

_SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")


class Receipt(Record):
    """What became of the files of a drop that are not being inspected, by their names."""

    known: dict[str, str]
    """Each with the name that the survey holds it under."""
    photos: list[str]
    sheets: list[str]
    """Tables that hold no thermogram. They are not kept, and the page imports them as context."""


@router.post("/drops")
def begin_drop(workspace: TheWorkspace) -> int:
    workspace.uploads.mkdir(exist_ok=True)
    for drop in count(1):
        with suppress(FileExistsError):
            _drop_folder(workspace.uploads, drop).mkdir()
            break
    return drop


@router.put("/uploads")
def upload(drop: Id, name: Name, request: Request, workspace: TheWorkspace) -> str:
    """Keep the body as a file of a drop. Returns its name there."""
    target = begun(workspace, drop).joinpath(*(parts := safe_parts(name)))
    if target.exists():
        raise HTTPException(HTTPStatus.CONFLICT, message("this drop already has a file of that name"))
    receive(request, target)
    return plain("/".join(parts))


@router.post("/drops/{drop}/sorting")
def sort_drop(drop: Id, store: OpenStore, workspace: TheWorkspace) -> Receipt:
    """Take out of a drop what the survey already holds, and what is no image."""
    folder = begun(workspace, drop)
    names = {path: plain(path.relative_to(folder).as_posix()) for path in sorted(folder.rglob("*")) if path.is_file()}
    repeats = [(path, find_photo(path), held) for path in names if (held := _held_copy(path, store))]
    known = {}
    for path, photo, held in repeats:
        path.unlink()
        known[path] = held.name
        if photo and photo.exists() and not _joins(photo, Path(held.path), workspace.uploads):
            photo.unlink()
            known[photo] = held.name
    sheets = [path for path in names if path.exists() and _is_sheet(path)]
    for sheet in sheets:
        sheet.unlink()
    _join_lone_photos([path for path in names if path.exists()], store, workspace.uploads)
    others = (path for path in names if path not in known and path not in sheets)
    return Receipt(
        known={names[path]: plain(name) for path, name in known.items()},
        photos=[names[path] for path in others if not path.exists() or is_paired_photo(path)],
        sheets=[names[path] for path in sheets],
    )


@router.post("/inspection")
def inspect_drops(workspace: TheWorkspace) -> None:
    workspace.inspect_uploads()


def _is_sheet(path: Path) -> bool:
    if path.suffix.lower() not in _SHEET_SUFFIXES:
        return False
    try:
        read(path)
    except NotAThermogramError:
        return True
    except ReadError:
        with suppress(InputError):
            return bool(read_context_sheet(path))
    return False


def _drop_folder(uploads: Path, drop: int) -> Path:
    return uploads / f"drop-{drop}"


def begun(workspace: Workspace, drop: int) -> Path:
    folder = _drop_folder(workspace.uploads, drop)
    if not folder.is_dir():
        raise InputError(message("there is no drop {number}", number=drop))
    return folder


def _held_copy(path: Path, store: Store) -> StoredFile | None:
    """The survey's file of this content, under another path."""
    alike = store.files.holding(path.stat().st_size, content_digest(path))
    copies = [file for file in alike if file.present and store.files.has_results(file.id)]
    return None if any(Path(file.path).resolve() == path.resolve() for file in copies) else next(iter(copies), None)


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
