"""The survey as a whole: its lists, its totals and what it lacks."""

from dataclasses import replace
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


class Listing(Record):
    """The whole survey in brief, which the page filters and scrolls by itself."""

    name: str
    fahrenheit: bool
    counts: Counts
    intake: UploadProgress
    images: list[ImageRow]
    findings: list[ListedFinding]


@router.get("/catalogue")
def catalogue() -> Catalogue:
    parts = {part: wording.label(part) for part in get_args(Part)}
    return Catalogue(
        palettes={name: palette(name).ravel().tolist() for name in PALETTE_NAMES},
        parts=parts | {"ct_connection": "Current transformer connection", "insulation": "Insulation (voltage heating)"},
    )


@router.get("/survey")
def listing(store: OpenStore, workspace: TheWorkspace) -> Listing:
    # The intake is read first, so that once it says "finished" the lists are complete.
    intake, presentation, units = workspace.intake, remembered(store), units_of(store)
    # A run may be adding to the survey. In this order, every finding's image is listed.
    findings, images, counts = store.findings(dismissed=True), store.images(), store.counts()
    return Listing(
        name=presentation.details.site or printable(store.folder.resolve().name),
        fahrenheit=units.fahrenheit,
        counts=counts,
        intake=intake,
        images=images,
        findings=[_listed(row, units) for row in findings],
    )


@router.get("/overview")
def overview(store: OpenStore) -> list[BlockJson]:
    """Changes since the last survey, and the assets, rows of context and files that were passed over."""
    whole = overview_of(store)
    changes = change_table(whole.history, units_of(store))
    missed = [[Cell(wording.place(asset))] for asset in whole.not_inspected]
    skipped = [[Cell(wording.plain(file.file)), Cell(wording.sentences(file.reason))] for file in whole.skipped]
    problems = [
        [Cell(wording.plain(wording.sentences(problem)))] for problem in context_problems(store)[:_MOST_PROBLEMS]
    ]
    tables = [
        replace(changes, title="Since the last survey", rows=list(changes.rows)),
        Table("Not inspected", [Column("Asset", 1)], missed),
        Table("Context sheet", [Column("Problem", 1)], problems),
        Table("Skipped files", [Column("File", 1), Column("Why", 2)], skipped),
    ]
    return as_json([table for table in tables if table.rows])


def _listed(row: FindingRow, units: Units) -> ListedFinding:
    finding, image = row.finding, Inspection(verdict=row.image.verdict, source=row.source)
    return ListedFinding(
        image=row.image.id,
        finding=finding.id,
        severity=finding.severity,
        headline=wording.headline(finding),
        difference=Readings.of(finding, image, units).difference,
        decision=finding.review.decision if finding.review else None,
        change=finding.change,
    )
