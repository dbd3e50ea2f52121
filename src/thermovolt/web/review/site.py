"""The survey's site: teaching it, an image's past, and its defects and round."""

import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Response

from thermovolt.languages import Language
from thermovolt.messages import message
from thermovolt.names import printable
from thermovolt.records.base import Record
from thermovolt.records.errors import InputError
from thermovolt.records.views import Name
from thermovolt.report import wording
from thermovolt.report.content.blocks import Cell, Figure
from thermovolt.report.content.site import current_defects, defect_table
from thermovolt.report.content.trends import then_and_now, trend_of
from thermovolt.report.documents.defects import write_defects
from thermovolt.site.defects import handle
from thermovolt.site.rounds import not_yet_visited
from thermovolt.site.teaching import change_part, change_view, remove_view
from thermovolt.store.site import ImageKey, SiteStore
from thermovolt.store.store import Store
from thermovolt.survey.lessons import teach_image
from thermovolt.survey.recognition import open_site
from thermovolt.web.access import DOCS_HEADERS
from thermovolt.web.review.language import PageLanguage
from thermovolt.web.review.requests import Id, Posted
from thermovolt.web.review.workspace import OpenStore, reviewer_of

router = APIRouter(prefix="/site")

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_CHART_WIDTH = 440


def _site(store: OpenStore) -> Iterator[SiteStore]:
    with open_site(store) as site:
        if site is None:
            raise InputError(message("the survey has no site; give it one under Survey"))
        yield site


OpenSite = Annotated[SiteStore, Depends(_site)]


class DefectRow(Record):
    number: int
    cells: list[Cell]
    state: str
    work_order: str | None


class ViewRow(Record):
    name: str
    place: str
    parts: int
    is_visited: bool
    last_inspected: str


class SitePage(Record):
    name: str
    round_begun: str
    columns: list[str]
    defects: list[DefectRow]
    views: list[ViewRow]


class Past(Record):
    """What the side panel shows of an image."""

    views: list[str] | None
    """All that it could be said to show; None with no site."""
    defect: str | None
    captions: list[str]
    """Of the figures, which go by their index."""


class Handled(Posted):
    work_order: str | None = None
    repaired: bool | None = None


class Teaching(Posted):
    name: Name | None = None


class Renaming(Posted):
    view: str
    part: Id | None = None
    name: str | None
    """None removes the view."""


@router.get("")
def page(site: OpenSite, language: PageLanguage) -> SitePage:
    defects, last = current_defects(site), site.visits.last_inspected()
    table, waiting = defect_table(defects, language), {view.id for view, _ in not_yet_visited(site)}
    return SitePage(
        name=printable(site.folder.name),
        round_begun=_local(site.visits.round_begun, language),
        columns=[column.title for column in table.columns],
        defects=[
            DefectRow(number=each.number, cells=list(cells), state=each.state, work_order=each.work_order)
            for each, cells in zip(defects, table.rows, strict=True)
        ],
        views=[
            ViewRow(
                name=view.name,
                place=wording.listed(view.bay, view.asset, view.phase),
                parts=len(view.parts),
                is_visited=view.id not in waiting,
                last_inspected=_local(last.get(view.id), language),
            )
            for view in site.views.taught()
        ],
    )


@router.get("/defects.xlsx")
def spreadsheet(site: OpenSite, language: PageLanguage) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        write_defects(site, path := Path(folder, "defects.xlsx"), language)
        return Response(path.read_bytes(), media_type=_XLSX, headers={"Content-Disposition": "attachment"})


@router.post("/defects/{number}")
def note_handling(number: Id, handled: Handled, site: OpenSite) -> None:
    handle(site, number, work_order=handled.work_order, repaired=handled.repaired)


@router.post("/round")
def begin_round(site: OpenSite) -> None:
    site.visits.begin_round(datetime.now(UTC))


@router.post("/names")
def rename(renaming: Renaming, site: OpenSite) -> None:
    if renaming.part is not None:
        change_part(site, renaming.view, str(renaming.part), {"name": renaming.name or None})
    elif renaming.name is None:
        remove_view(site, renaming.view)
    elif not renaming.name.strip():
        raise InputError(message("a view needs a name"))
    else:
        change_view(site, renaming.view, {"name": renaming.name})


@router.post("/images/{image}/teach")
def teach(image: Id, teaching: Teaching, store: OpenStore) -> str:
    return teach_image(reviewer_of(store), image, teaching.name).name


@router.get("/images/{image}")
def past(
    image: Id, store: OpenStore, language: PageLanguage, finding: str | None = None, equipment: Id | None = None
) -> Past:
    with open_site(store) as site:
        shown = site.defects.shown_by(ImageKey(store.settings.survey_id, image)) if site else []
        number = next((each.defect for each in shown if each.spot and each.spot.finding == finding), None)
        return Past(
            views=sorted(view.name for view in site.views.taught()) if site else None,
            defect=language.say(message("Defect {number}", number=number)) if number else None,
            captions=[figure.caption for figure in _figures(store, site, image, finding, equipment, language)],
        )


@router.get("/images/{image}/figures/{index}")
def figure(
    image: Id,
    index: Id,
    store: OpenStore,
    language: PageLanguage,
    finding: str | None = None,
    equipment: Id | None = None,
) -> Response:
    with open_site(store) as site:
        figures = _figures(store, site, image, finding, equipment, language)
    if index >= len(figures):
        raise HTTPException(HTTPStatus.NOT_FOUND, message("the image has no such figure"))
    return Response(figures[index].svg, media_type="image/svg+xml", headers=DOCS_HEADERS)


def _figures(
    store: Store, site: SiteStore | None, image: int, finding: str | None, equipment: int | None, language: Language
) -> list[Figure]:
    inspection = store.inspection(image)
    found = next((each for each in (*inspection.findings, *inspection.dismissed) if each.id == finding), None)
    item = next((each for each in inspection.equipment if each.id == (found.equipment if found else equipment)), None)
    chart = trend_of(store, site, image, item, language, _CHART_WIDTH) if site and item else None
    return [*([chart] if chart else []), *then_and_now(store, site, image, inspection, found, language)]


def _local(time: datetime | None, language: Language) -> str:
    return wording.moment(time.astimezone().replace(tzinfo=None), language) if time else ""
