"""The survey's files: what became of each, how one is read, and removing or replacing one."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter

from thermovolt.languages import Language
from thermovolt.messages import message
from thermovolt.palettes import palette
from thermovolt.records.base import Record
from thermovolt.records.errors import InputError
from thermovolt.records.read_options import ReadOptions
from thermovolt.report import wording
from thermovolt.store.files import REMOVED, StoredFile
from thermovolt.store.store import Store
from thermovolt.survey.measuring import PAIRED_PHOTO
from thermovolt.survey.regrading import Regrader
from thermovolt.survey.replacing import carry_over
from thermovolt.web.review.language import PageLanguage
from thermovolt.web.review.log import in_words
from thermovolt.web.review.requests import Id, Posted
from thermovolt.web.review.uploads import begun
from thermovolt.web.review.workspace import OpenStore, TheWorkspace, Workspace, reviewer_of

router = APIRouter(prefix="/files")

State = Literal["failed", "passed_over", "removed", "waiting", "inspected", "photo"]


class FileView(Record):
    id: int
    name: str
    state: State
    why: str
    reading: dict[str, Any]
    """What was said about reading it."""


class Replacing(Posted):
    drop: Id
    """It holds the new file alone."""


class Replacement(Record):
    name: str
    image: int
    left: list[str]
    """The corrections that it could not take."""


@router.get("")
def files(store: OpenStore, language: PageLanguage) -> list[FileView]:
    errors = {image.file: image.error for image in store.images("failed")}
    return [_view(file, errors.get(file.name), language) for file in store.files.present()]


@router.put("/{file_id}/reading")
def read_again(file_id: Id, fields: dict[str, Any], store: OpenStore, workspace: TheWorkspace) -> None:
    """Measure a file again with these options in place of any given before."""
    options = ReadOptions().updated(**fields)
    if options.picture.palette:
        palette(options.picture.palette)
    reading = options.model_dump_json(exclude_defaults=True) if options.given() else None
    file = replace(store.files.get(file_id), reading=reading)
    _measure(file, store, workspace)
    if options.picture.scale_c:
        images = (store.inspection(row.id) for row in store.images() if row.file == file.name and not row.error)
        if any(image.source != "colour_bar" for image in images):
            raise InputError(message("this file is not read from its colours, so the ends of the scale were not used"))


@router.post("/{file_id}/removal")
def remove(file_id: Id, store: OpenStore, workspace: TheWorkspace) -> None:
    """Leave a file out of the results. It stays on disk, and keeps its corrections."""
    with workspace.locked(), store.transaction():
        store.files.put(store.files.pass_over(store.files.get(file_id), REMOVED))
        Regrader(store).catch_up()


@router.post("/{file_id}/replacement")
def replace_file(
    file_id: Id, replacing: Replacing, store: OpenStore, workspace: TheWorkspace, language: PageLanguage
) -> Replacement:
    """Give a file's corrections to a new one. The old one stays, until it is removed."""
    workspace.wait()
    folder = begun(workspace, replacing.drop).resolve()
    new = next((file for file in store.files.present() if Path(file.path).resolve().parent == folder), None)
    old = store.files.get(file_id)
    if new is None or not store.files.has_results(new.id):
        why = message("the new file gave no image, so {name} stays as it was. Files says why", name=old.name)
        raise InputError(why)
    rows = store.images()
    old_images, new_images = ({row.frame: row.id for row in rows if row.file == file.name} for file in (old, new))
    with store.transaction():
        reviewer = reviewer_of(store)
        left = [
            each for frame, image in old_images.items() for each in carry_over(reviewer, image, new_images.get(frame))
        ]
    return Replacement(
        name=wording.plain(new.name),
        image=next(iter(new_images.values())),
        left=[in_words(correction, language) for correction in left],
    )


@router.post("/{file_id}/return")
def bring_back(file_id: Id, store: OpenStore, workspace: TheWorkspace) -> None:
    _measure(store.files.get(file_id), store, workspace)


def _measure(file: StoredFile, store: Store, workspace: Workspace) -> None:
    if not (file.present and Path(file.path).is_file()):
        raise InputError(message("the file {name} is no longer where it was; add it again", name=file.name))
    with workspace.locked(), store.transaction():
        store.files.put(replace(file, pending=True, skipped=None, measured_with=None))
    workspace.catch_up()


def _view(file: StoredFile, error: str | None, language: Language) -> FileView:
    special: dict[str | None, State] = {
        REMOVED: "removed",
        PAIRED_PHOTO: "photo",
        None: "failed" if error else "inspected",
    }
    state = "waiting" if file.pending else special.get(file.skipped, "passed_over")
    why = wording.sentences(error or file.skipped, language=language) if state in ("failed", "passed_over") else ""
    return FileView(
        id=file.id, name=wording.plain(file.name), state=state, why=wording.plain(why), reading=file.own_options.given()
    )
