"""The survey as a whole: its lists, its totals and what it lacks."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from fastapi import APIRouter

from thermovolt.languages import Language
from thermovolt.messages import message
from thermovolt.names import printable
from thermovolt.pipeline import MeasureSettings
from thermovolt.records.base import Record
from thermovolt.records.inspection import Change, Inspection, Severity
from thermovolt.records.results import Counts
from thermovolt.report import wording
from thermovolt.report.content.blocks import Cell, Column, Table
from thermovolt.report.content.history import change_table
from thermovolt.report.content.readings import Readings
from thermovolt.report.options import remembered
from thermovolt.store.store import FindingRow, ImageRow
from thermovolt.survey.overview import context_problems, overview_of
from thermovolt.web.review.language import PageLanguage
from thermovolt.web.review.requests import Id, Posted
from thermovolt.web.review.views import BlockJson, as_json
from thermovolt.web.review.workspace import OpenStore, TheWorkspace, UploadProgress

router = APIRouter()

_MOST_PROBLEMS = 200
"""A log of loads may have thousands of rows that fit no image."""


class ListedFinding(Record):
    image: int
    finding: str
    severity: Severity
    headline: str
    difference: str
    decision: str | None
    change: Change | None
    number: int | None
    """In the report; a dismissed finding has none."""
    software_severity: Severity | None
    note: str


class Listing(Record):
    """The whole survey in brief, which the page filters and scrolls by itself."""

    revision: str
    name: str
    fahrenheit: bool
    has_site: bool
    counts: Counts
    intake: UploadProgress
    images: list[ImageRow]
    findings: list[ListedFinding]


class Sighting(Posted):
    images: list[Id]
    seen: bool


@router.get("/revision")
def revision(store: OpenStore, workspace: TheWorkspace) -> str:
    """Changes when the listing does. Every open page asks for it, over and over."""
    presentation = remembered(store)
    state = workspace.intake, store.revision(), presentation.fahrenheit, presentation.details.site
    return hashlib.sha256(repr(state).encode()).hexdigest()


@router.put("/seen")
def mark_seen(sighting: Sighting, store: OpenStore) -> None:
    store.mark_seen(sighting.images, seen=sighting.seen)


@router.get("/survey")
def listing(store: OpenStore, workspace: TheWorkspace, language: PageLanguage) -> Listing:
    # These are read first, so that the lists are at least as new, and complete once the intake says "finished".
    current = revision(store, workspace)
    intake, presentation = workspace.intake, remembered(store)
    # A run may be adding to the survey. In this order, every finding's image is listed.
    findings, images, counts = store.findings(dismissed=True), store.images(), store.counts()
    numbers = count(1)
    return Listing(
        revision=current,
        name=presentation.details.site or printable(store.folder.resolve().name),
        fahrenheit=language.fahrenheit,
        has_site=store.settings.get("measuring", MeasureSettings).site is not None,
        counts=counts,
        intake=intake.model_copy(update={"error": intake.error and printable(language.say(intake.error))}),
        images=images,
        findings=[_listed(row, numbers, language) for row in findings],
    )


@router.get("/overview")
def overview(store: OpenStore, language: PageLanguage) -> list[BlockJson]:
    """Changes since the last survey, and the assets and rows of context that were passed over."""
    whole = overview_of(store)
    changes = change_table(whole.history, language)
    missed = [[Cell(wording.place(asset, language))] for asset in whole.not_inspected]
    problems = [
        [Cell(wording.plain(wording.title(problem, language)))] for problem in context_problems(store)[:_MOST_PROBLEMS]
    ]
    say = language.say
    tables = [
        replace(changes, title=say(message("Since the last survey")), rows=list(changes.rows)),
        Table(say(message("Not inspected")), [Column(say(message("Asset")), 1)], missed),
        Table(say(message("Context sheet")), [Column(say(message("Problem")), 1)], problems),
    ]
    return as_json([table for table in tables if table.rows])


def _listed(row: FindingRow, numbers: Iterator[int], language: Language) -> ListedFinding:
    finding, image = row.finding, Inspection(verdict=row.image.verdict, source=row.source)
    review = finding.review
    return ListedFinding(
        image=row.image.id,
        finding=finding.id,
        severity=finding.severity,
        headline=wording.headline(finding, language),
        difference=Readings.of(finding, image, language).difference,
        decision=review.decision if review else None,
        number=None if review and review.decision == "dismissed" else next(numbers),
        software_severity=review.software_severity if review else None,
        note=wording.plain(finding.note),
        change=finding.change,
    )
