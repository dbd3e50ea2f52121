"""The survey's details, logo and Word template, and writing and fetching its documents."""

import base64
from http import HTTPStatus
from typing import Annotated, Literal

from fastapi import APIRouter, Body, HTTPException, Response
from fastapi.responses import FileResponse

from thermovolt.library.survey import Survey
from thermovolt.messages import message
from thermovolt.records.base import Record
from thermovolt.records.errors import StaleError
from thermovolt.records.problems import plainly
from thermovolt.report.options import ReportOptions, remember, remembered, remembered_template
from thermovolt.report.writing import write_reports
from thermovolt.web.review.language import PageLanguage
from thermovolt.web.review.requests import Posted
from thermovolt.web.review.workspace import OpenStore, TheWorkspace

router = APIRouter()

Document = Literal[
    "report.pdf", "report.xlsx", "report.docx", "report.html", "findings.csv", "results.json", "labels.json"
]
"""The only files that are ever served from the survey's folder."""
Content = Annotated[bytes, Body(media_type="application/octet-stream")]


class KeptChoices(Record):
    choices: dict[str, str]
    """The details, the unit, the paper and the language, which is empty if none was ever chosen."""
    has_logo: bool
    has_template: bool


class Choice(Posted):
    value: str
    was: str
    """As the reviewer saw it."""


@router.get("/presentation")
def presentation(store: OpenStore) -> KeptChoices:
    kept = remembered(store)
    details = {name: text or "" for name, text in kept.details}
    choices = details | {"unit": "F" if kept.fahrenheit else "C", "paper": kept.paper}
    choices["language"] = kept.language if kept.is_language_chosen else ""
    return KeptChoices(choices=choices, has_logo=bool(kept.logo_base64), has_template=bool(remembered_template(store)))


@router.put("/presentation/{name}")
def choose(name: str, choice: Choice, store: OpenStore) -> None:
    """One at a time, so that a page overwrites nothing that it has not shown."""
    others = {"unit": {"fahrenheit": choice.value == "F"}} | {own: {own: choice.value} for own in ("paper", "language")}
    with plainly():
        options = ReportOptions.model_validate(others.get(name) or {"details": {name: choice.value}})
    with store.transaction():
        if (now := presentation(store).choices[name]) not in (choice.was, choice.value):
            raise StaleError(message("this was changed elsewhere to “{now}”, so yours was not saved", now=now))
        remember(store, options)


@router.get("/logo")
def logo(store: OpenStore) -> Response:
    return Response(base64.b64decode(remembered(store).logo_base64), media_type="image/png")


@router.put("/logo")
def set_logo(store: OpenStore, picture: Content = b"") -> None:
    """An empty body removes the logo."""
    with store.transaction():
        remember(store, ReportOptions(logo=picture))


@router.put("/template")
def set_template(store: OpenStore, template: Content = b"") -> None:
    """An empty body removes the template."""
    with store.transaction():
        remember(store, ReportOptions(template=template))


@router.post("/documents/{name}")
def write(name: Document, store: OpenStore, workspace: TheWorkspace, language: PageLanguage) -> list[str]:
    """Write a document into the survey's folder, and return what the user should be told."""
    if name == "labels.json":
        return list(map(language.say, Survey(store).write_labels().notices))
    options = ReportOptions(pdf=name == "report.pdf", xlsx=name == "report.xlsx", docx=name == "report.docx")
    with workspace.locked():
        # The page writes each document afresh when it is asked for, so the age of the others is no news.
        return list(map(language.say, write_reports(store, options, mention_old=False).notices))


@router.get("/documents/{name}")
def fetch(name: Document, workspace: TheWorkspace) -> FileResponse:
    path = workspace.folder / name
    if path.is_symlink() or not path.is_file():
        raise HTTPException(HTTPStatus.NOT_FOUND, message("{name} has not been written", name=name))
    return FileResponse(path, filename=name)
