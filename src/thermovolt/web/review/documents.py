"""The survey's details and logo, and writing and fetching its documents."""

import base64
from http import HTTPStatus
from typing import Annotated, Literal

from fastapi import APIRouter, Body, HTTPException, Response
from fastapi.responses import FileResponse

from thermovolt.library.survey import Survey
from thermovolt.report.options import Paper, ReportOptions, SurveyDetails, remember, remembered
from thermovolt.report.writing import write_reports
from thermovolt.web.review.requests import Posted
from thermovolt.web.review.workspace import OpenStore, TheWorkspace

router = APIRouter()

Document = Literal[
    "report.pdf", "report.xlsx", "report.docx", "report.html", "findings.csv", "results.json", "labels.json"
]
"""The only files that are ever served from the survey's folder."""


class Choices(Posted):
    details: SurveyDetails
    fahrenheit: bool
    paper: Paper


class KeptChoices(Choices):
    has_logo: bool


@router.get("/presentation")
def presentation(store: OpenStore) -> KeptChoices:
    kept = remembered(store)
    return KeptChoices(
        details=kept.details, fahrenheit=kept.fahrenheit, paper=kept.paper, has_logo=bool(kept.logo_base64)
    )


@router.put("/presentation")
def choose(choices: Choices, store: OpenStore) -> None:
    with store.transaction():
        remember(store, ReportOptions(**dict(choices)))


@router.get("/logo")
def logo(store: OpenStore) -> Response:
    return Response(base64.b64decode(remembered(store).logo_base64), media_type="image/png")


@router.put("/logo")
def set_logo(store: OpenStore, picture: Annotated[bytes, Body(media_type="application/octet-stream")] = b"") -> None:
    """An empty body removes the logo."""
    with store.transaction():
        remember(store, ReportOptions(logo=picture))


@router.post("/documents/{name}")
def write(name: Document, store: OpenStore, workspace: TheWorkspace) -> list[str]:
    """Write a document into the survey's folder, and return what the user should be told."""
    if name == "labels.json":
        return list(Survey(store).write_labels().notices)
    options = ReportOptions(pdf=name == "report.pdf", xlsx=name == "report.xlsx", docx=name == "report.docx")
    with workspace.locked():
        # The page writes each document afresh when it is asked for, so the age of the others is no news.
        return list(write_reports(store, options, mention_old=False).notices)


@router.get("/documents/{name}")
def fetch(name: Document, workspace: TheWorkspace) -> FileResponse:
    path = workspace.folder / name
    if path.is_symlink() or not path.is_file():
        raise HTTPException(HTTPStatus.NOT_FOUND, f"{name} has not been written")
    return FileResponse(path, filename=name)
