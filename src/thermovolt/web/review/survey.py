"""The survey as a whole: its lists, its totals and what it lacks."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import get_args

from fastapi import APIRouter

from thermovolt.formats import SUFFIXES
from thermovolt.names import printable
from thermovolt.palettes import PALETTE_NAMES, palette
from thermovolt.records.base import Record
from thermovolt.records.equipment import FAMILY_OF_KIND, UNKNOWN_KIND, Family
from thermovolt.records.inspection import Change, Inspection, Severity
from thermovolt.records.measurement import Part
from thermovolt.records.results import Counts
from thermovolt.report import wording
from thermovolt.report.content.blocks import Cell, Column, Table
from thermovolt.report.content.history import change_table
from thermovolt.report.content.readings import Readings
from thermovolt.report.options import remembered
from thermovolt.report.units import Units
from thermovolt.store.store import FindingRow, ImageRow
from thermovolt.survey.overview import context_problems, overview_of
from thermovolt.web.review.materials import MATERIALS, Material
from thermovolt.web.review.requests import Id, Posted
from thermovolt.web.review.views import BlockJson, as_json
from thermovolt.web.review.workspace import OpenStore, TheWorkspace, UploadProgress, units_of

router = APIRouter()

_MOST_PROBLEMS = 200
"""A log of loads may have thousands of rows that fit no image."""


class Catalogue(Record):
    """What is the same for every survey."""

    palettes: dict[str, list[int]]
    """Red, green and blue of each level, coldest first."""
    kinds: tuple[str, ...] = (*FAMILY_OF_KIND, UNKNOWN_KIND)
    families: dict[str, Family] = FAMILY_OF_KIND
    parts: dict[Part, str]
    """What can be heating, with its name."""
    materials: tuple[Material, ...] = MATERIALS
    suffixes: frozenset[str] = SUFFIXES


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
    counts: Counts
    intake: UploadProgress
    images: list[ImageRow]
    findings: list[ListedFinding]


class Sighting(Posted):
    images: list[Id]
    seen: bool


@router.get("/catalogue")
def catalogue() -> Catalogue:
    parts = {part: wording.label(part) for part in get_args(Part)}
    return Catalogue(
        palettes={name: palette(name).ravel().tolist() for name in PALETTE_NAMES},
        parts=parts | {"ct_connection": "Current transformer connection", "insulation": "Insulation (voltage heating)"},
    )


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
def listing(store: OpenStore, workspace: TheWorkspace) -> Listing:
    # These are read first, so that the lists are at least as new, and complete once the intake says "finished".
    current = revision(store, workspace)
    intake, presentation, units = workspace.intake, remembered(store), units_of(store)
    # A run may be adding to the survey. In this order, every finding's image is listed.
    findings, images, counts = store.findings(dismissed=True), store.images(), store.counts()
    numbers = count(1)
    return Listing(
        revision=current,
        name=presentation.details.site or printable(store.folder.resolve().name),
        fahrenheit=units.fahrenheit,
        counts=counts,
        intake=intake,
        images=images,
        findings=[_listed(row, numbers, units) for row in findings],
    )


@router.get("/overview")
def overview(store: OpenStore) -> list[BlockJson]:
    """Changes since the last survey, and the assets and rows of context that were passed over."""
    whole = overview_of(store)
    changes = change_table(whole.history, units_of(store))
    missed = [[Cell(wording.place(asset))] for asset in whole.not_inspected]
    problems = [
        [Cell(wording.plain(wording.capitalised(problem)))] for problem in context_problems(store)[:_MOST_PROBLEMS]
    ]
    tables = [
        replace(changes, title="Since the last survey", rows=list(changes.rows)),
        Table("Not inspected", [Column("Asset", 1)], missed),
        Table("Context sheet", [Column("Problem", 1)], problems),
    ]
    return as_json([table for table in tables if table.rows])


def _listed(row: FindingRow, numbers: Iterator[int], units: Units) -> ListedFinding:
    finding, image = row.finding, Inspection(verdict=row.image.verdict, source=row.source)
    review = finding.review
    return ListedFinding(
        image=row.image.id,
        finding=finding.id,
        severity=finding.severity,
        headline=wording.headline(finding),
        difference=Readings.of(finding, image, units).difference,
        decision=review.decision if review else None,
        number=None if review and review.decision == "dismissed" else next(numbers),
        software_severity=review.software_severity if review else None,
        note=wording.plain(finding.note),
        change=finding.change,
    )
