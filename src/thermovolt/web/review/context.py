"""Importing a context sheet, and a template for one."""

import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from fastapi import APIRouter, Request, Response
from pydantic import TypeAdapter

from thermovolt.context.reader import read_context_sheet, unknown_headings
from thermovolt.context.template import write_template
from thermovolt.languages import Language
from thermovolt.messages import message, plural, words_of
from thermovolt.names import printable
from thermovolt.records.base import Record
from thermovolt.records.errors import InputError
from thermovolt.records.problems import plainly
from thermovolt.report.wording import listed
from thermovolt.web.review.language import PageLanguage
from thermovolt.web.review.receiving import Name, receive, safe_parts
from thermovolt.web.review.workspace import OpenStore, TheWorkspace, Workspace

router = APIRouter()

_MEANINGS = (
    *(message("File"), message("Folder"), message("From"), message("To"), message("Date")),
    *(message("Asset"), message("Bay"), message("Phase"), message("Kind"), message("Voltage (kV)")),
    *(message("Load (A)"), message("Rating (A)"), message("Load (%)")),
    *(message("Ambient (°C)"), message("Ambient (°F)"), message("Humidity (%)")),
    *(message("Wind (m/s)"), message("Wind (km/h)"), message("Wind (mph)")),
)
"""In English, each is a heading that the sheet's reader knows."""


class Imported(Record):
    is_in_use: bool
    words: str
    unknown: list[str]
    """Headings that the reviewer may give a meaning."""
    meanings: dict[str, str]
    """Each with its name."""


@router.put("/context")
def import_context(
    name: Name,
    request: Request,
    workspace: TheWorkspace,
    language: PageLanguage,
    meanings: str = "{}",
) -> Imported:
    """Replace the context sheet and regrade. `meanings` is JSON, as `read_context_sheet` takes it."""
    with plainly():
        meant = TypeAdapter(dict[str, str]).validate_json(meanings)
    with tempfile.TemporaryDirectory() as folder:
        sheet = Path(folder, safe_parts(name)[-1])
        receive(request, sheet)
        return _use(sheet, meant, workspace, language)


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


def _use(sheet: Path, meanings: Mapping[str, str], workspace: Workspace, language: Language) -> Imported:
    offered = {str(meaning): language.say(meaning) for meaning in _MEANINGS}
    try:
        book = read_context_sheet(sheet, meanings, shows_fahrenheit=language.fahrenheit)
    except InputError as error:
        unknown = []
        with suppress(InputError):
            unknown = unknown_headings(sheet)
        words = language.say(words_of(error)).replace(str(sheet), sheet.name)
        return Imported(is_in_use=False, words=words, unknown=unknown, meanings=offered)
    workspace.use_context(book, sheet.name)
    ignored = list(book.ignored_headings)
    rows = plural("{count:,} row", "{count:,} rows", len(book.rows))
    assets = plural("{count:,} asset", "{count:,} assets", len(book.assets))
    words = language.say(message("Read {rows} and {assets} from {file}", rows=rows, assets=assets, file=sheet.name))
    if ignored:
        words = listed(words, language.say(message("ignored columns: {names}", names=", ".join(ignored))))
    return Imported(is_in_use=True, words=words, unknown=ignored, meanings=offered)
