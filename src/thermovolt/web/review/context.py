"""Importing a context sheet, and a template for one."""

import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from fastapi import APIRouter, Request, Response
from pydantic import TypeAdapter

from thermovolt.context.reader import read_context_sheet, unknown_headings
from thermovolt.context.template import HEADINGS, write_template
from thermovolt.names import printable
from thermovolt.records.base import Record
from thermovolt.records.errors import InputError
from thermovolt.records.problems import plainly
from thermovolt.report.options import shows_fahrenheit
from thermovolt.report.wording import counted, listed
from thermovolt.web.review.receiving import Name, receive, safe_parts
from thermovolt.web.review.workspace import OpenStore, TheWorkspace, Workspace

router = APIRouter()

_MEANINGS = (*HEADINGS, "Date", "Ambient (°F)", "Wind (km/h)", "Wind (mph)")


class Imported(Record):
    is_in_use: bool
    words: str
    unknown: list[str]
    """Headings that the reviewer may give a meaning."""
    meanings: tuple[str, ...] = _MEANINGS


@router.put("/context")
def import_context(
    name: Name,
    request: Request,
    workspace: TheWorkspace,
    meanings: str = "{}",
) -> Imported:
    """Replace the context sheet and regrade. `meanings` is JSON, as `read_context_sheet` takes it."""
    with plainly():
        meant = TypeAdapter(dict[str, str]).validate_json(meanings)
    with tempfile.TemporaryDirectory() as folder:
        sheet = Path(folder, safe_parts(name)[-1])
        receive(request, sheet)
        return _use(sheet, meant, workspace)


@router.get("/context-template.xlsx")
def template(store: OpenStore) -> Response:
    """With a row for each of the survey's files."""
    paths = {image.file: PurePosixPath(printable(Path(image.path).as_posix())) for image in store.grades.shown()}
    # A row is matched by the end of a path, and the second file of a name is shown under another.
    names = [
        name if path.name == PurePosixPath(name).name else "/".join(path.parts[-2:]) for name, path in paths.items()
    ]
    with tempfile.TemporaryDirectory() as folder:
        write_template(sheet := Path(folder, "context.xlsx"), names)
        return Response(sheet.read_bytes(), media_type="application/octet-stream")


def _use(sheet: Path, meanings: Mapping[str, str], workspace: Workspace) -> Imported:
    try:
        book = read_context_sheet(sheet, meanings, shows_fahrenheit=shows_fahrenheit(workspace.folder))
    except InputError as error:
        unknown = []
        with suppress(InputError):
            unknown = unknown_headings(sheet)
        return Imported(is_in_use=False, words=str(error).replace(str(sheet), sheet.name), unknown=unknown)
    workspace.use_context(book, sheet.name)
    ignored = list(book.ignored_headings)
    words = listed(
        f"Read {counted(len(book.rows), 'row')} and {counted(len(book.assets), 'asset')} from {sheet.name}",
        f"ignored columns: {', '.join(ignored)}" if ignored else None,
    )
    return Imported(is_in_use=True, words=words, unknown=ignored)
