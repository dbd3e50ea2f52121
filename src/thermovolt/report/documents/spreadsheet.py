"""`report.xlsx`: the survey's tables, to filter and to raise work orders from."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Font, PatternFill
from openpyxl.utils import get_column_letter

from thermovolt.report import wording
from thermovolt.report.content.summary import outcome, particulars
from thermovolt.report.content.survey import Survey
from thermovolt.report.documents import tables
from thermovolt.report.theme import COLOURS, TONES
from thermovolt.report.units import Units

_WHITE_BOLD = Font(bold=True, color="FFFFFF")
_FILLS = {name: PatternFill("solid", fgColor=colour.removeprefix("#")) for name, colour in COLOURS.items()}
_WIDE_COLUMNS = ("file", "asset", "action", "rule", "cause", "why", "limits", "retake", "error", "note", "projections")
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
"""Excel would show a name with `_x0041_` in it as if it held an A."""
_WIDE, _NARROW = 40, 18


def write_xlsx(survey: Survey, path: Path) -> None:
    book, units, overview = Workbook(write_only=True), survey.units, survey.overview
    _add_summary(book, survey)
    _add_table(
        book, "Findings", tables.FINDING_COLUMNS, (tables.finding_row(e, units) for e in survey.entries()), units
    )
    images = (tables.image_row(image) for _, image in survey.store.inspections())
    _add_table(book, "Images", tables.IMAGE_COLUMNS, images, units)
    if survey.scope.with_dismissed:
        dismissed = (tables.finding_row(entry, units) for entry in survey.dismissed())
        _add_table(book, "Dismissed", tables.FINDING_COLUMNS[1:], dismissed, units)
    if overview.history:
        rows = (tables.history_row(history, seen) for history in overview.history for seen in history.observations)
        _add_table(book, "History", tables.HISTORY_COLUMNS, rows, units)
    if overview.not_inspected:
        assets = (asset.model_dump() for asset in overview.not_inspected)
        _add_table(book, "Not inspected", ("bay", "asset", "phase", "voltage_kv"), assets, units)
    if survey.scope.to_retake:
        retakes = (tables.image_row(survey.store.inspection(image_id)) for image_id in survey.scope.to_retake)
        _add_table(book, "To retake", ("file", "frame", "bay", "asset", "phase", "limits", "retake"), retakes, units)
    book.save(path)


def write_tables(path: Path, sheets: Mapping[str, tuple[tuple[str, ...], Iterable[tables.Row]]], units: Units) -> None:
    """Each sheet as its columns and its rows."""
    book = Workbook(write_only=True)
    for title, (columns, rows) in sheets.items():
        _add_table(book, title, columns, rows, units)
    book.save(path)


def _add_summary(book: Workbook, survey: Survey) -> None:
    sheet, details = book.create_sheet("Summary"), survey.presentation.details
    sheet.column_dimensions["A"].width, sheet.column_dimensions["B"].width = _NARROW, 2 * _WIDE
    facts = {"Title": details.title, "Outcome": outcome(survey), "Remarks": details.remarks}
    facts |= {fact.name: fact.value for group in particulars(survey) for fact in group.facts}
    for name, value in (facts | {"Prepared with": survey.overview.software}).items():
        if value:
            sheet.append([_cell(sheet, name, "accent"), _cell(sheet, wording.plain(value))])


def _add_table(book: Workbook, title: str, columns: tuple[str, ...], rows: Iterable[tables.Row], units: Units) -> None:
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    for index, name in enumerate(columns, 1):
        sheet.column_dimensions[get_column_letter(index)].width = _WIDE if name.endswith(_WIDE_COLUMNS) else _NARROW
    sheet.append([_cell(sheet, name, "accent") for name in tables.header(columns, units)])
    last_row = 1
    for row in rows:
        cells = zip(columns, tables.values(columns, row, units), strict=True)
        sheet.append(
            [
                _cell(sheet, value, str(value) if name == "severity" and value in TONES else None)
                for name, value in cells
            ]
        )
        last_row += 1
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{last_row}"


def _cell(sheet: Any, value: tables.Value, colour: str | None = None) -> Cell | tables.Value:
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(sheet, _LIKE_AN_ESCAPE.sub("_x005F_", value))
    cell.data_type = "s"  # openpyxl takes a text that starts with "=" for a formula.
    if colour:
        cell.font, cell.fill = _WHITE_BOLD, _FILLS[colour]
    return cell
