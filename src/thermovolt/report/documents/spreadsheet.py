"""`report.xlsx`: the survey's tables, to filter and to raise work orders from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from thermovolt.languages import Language
from thermovolt.messages import Message, message
from thermovolt.records.inspection import Inspection
from thermovolt.report import wording
from thermovolt.report.content.repairs import ORDER, exact_place, how_dates_are_set
from thermovolt.report.content.summary import outcome, particulars
from thermovolt.report.content.survey import Entry, Survey
from thermovolt.report.documents import tables
from thermovolt.report.documents.headings import HEADINGS, heading_of
from thermovolt.report.theme import COLOURS

_FINDING_FIELDS = (
    "number", "severity", "bay", "asset", "phase", "finding", "action", "due", "max_c", "difference_k", "file", "taken",
    "change", "defect", "work_order", "likely_cause", "limits", "retake", "question", "review", "review_note",
    "software_severity", "reference_c", "ambient_c", "rise_k", "delta_pct", "uncertainty_k", "clipped", "source",
    "severity_range", "kind", "heating", "standard", "grade", "rule", "rule_source", "trust", "other_grades",
    "reference_why", "ambient_why", "load_a", "load_pct", "wind_m_s", "emissivity", "projections", "frame",
)  # fmt: skip
_OF_A_SITE = ("defect", "work_order")
_DISMISSED_FIELDS = ("bay", "asset", "phase", "finding", "review_note", "software_severity", "max_c", "difference_k")
_IMAGE_FIELDS = (
    "file", "bay", "asset", "phase", "verdict", "severity", "findings", "max_c", "taken", "checked", "limits", "retake",
    "error", "source", "ambient_c", "smallest_visible_fault_k", "load_a", "load_pct", "wind_m_s", "frame",
)  # fmt: skip
_HISTORY_FIELDS = (
    "bay", "asset", "phase", "change", "taken", "verdict", "severity", "max_c", "difference_k", "least_at_load_k",
    "most_at_load_k", "rise_k", "ambient_c", "load_a", "load_pct", "survey", "file",
)  # fmt: skip
_WHITE_BOLD = Font(bold=True, color="FFFFFF")
_FILLS = {name: PatternFill("solid", fgColor=colour.removeprefix("#")) for name, colour in COLOURS.items()}
_WRAPPED = Alignment(wrap_text=True)
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
"""Excel would show a name with `_x0041_` in it as if it held an A."""
_QUALIFIED_FIELDS = ("max_c", "difference_k", "rise_k")
_DAY_FORMATS = {"es": "dd/mm/yyyy", "pt": "dd/mm/yyyy"}
_SUMMARY_WIDTHS = {"A": 26, "B": 110}


@dataclass(frozen=True)
class Sheet:
    title: Message
    fields: Sequence[str]
    rows: Iterable[tables.Row]
    """A row's "qualifier", such as ≈, is shown before its temperatures, which stay numbers."""


def write_xlsx(survey: Survey, path: Path) -> None:
    """It opens on the findings, if there are any."""
    book = Workbook(write_only=True)
    for sheet in _sheets(survey):
        _add_table(book, sheet, survey.language)
    _add_summary(book, survey, place=1 if survey.numbers else 0)
    book.save(path)


def write_sheets(path: Path, sheets: Iterable[Sheet], language: Language) -> None:
    book = Workbook(write_only=True)
    for sheet in sheets:
        _add_table(book, sheet, language)
    book.save(path)


def _sheets(survey: Survey) -> Iterator[Sheet]:
    language, overview = survey.language, survey.overview
    unused = _OF_A_SITE * (not survey.defect_of) + ("due",) * (not survey.has_deadlines)
    fields = [field for field in _FINDING_FIELDS if field not in unused]
    yield Sheet(message("Findings"), fields, (_finding_row(survey, entry) for entry in survey.entries()))
    yield Sheet(
        message("Images"), _IMAGE_FIELDS, (_image_row(each, language) for _, each in survey.store.inspections())
    )
    if survey.scope.with_dismissed:
        evidence = (field for field in _FINDING_FIELDS[2:] if field not in (*_OF_A_SITE, "action", "due"))
        dismissed = (_finding_row(survey, entry) for entry in survey.dismissed())
        yield Sheet(message("Dismissed"), list(dict.fromkeys((*_DISMISSED_FIELDS, *evidence))), dismissed)
    if overview.history:
        rows = (tables.history_row(history, seen) for history in overview.history for seen in history.observations)
        yield Sheet(message("History"), _HISTORY_FIELDS, rows)
    if overview.not_inspected:
        assets = (asset.model_dump() for asset in overview.not_inspected)
        yield Sheet(message("Not inspected"), ("bay", "asset", "phase", "voltage_kv"), assets)
    if survey.scope.to_retake:
        images = map(survey.store.inspection, survey.scope.to_retake)
        retakes = (_image_row(image, language) | {"limits": wording.retake(image, language)[0]} for image in images)
        yield Sheet(message("To retake"), ("file", "bay", "asset", "phase", "retake", "limits", "frame"), retakes)


def _image_row(image: Inspection, language: Language) -> tables.Row:
    return tables.image_row(image, language) | {"qualifier": wording.image_qualifier(image)}


def _finding_row(survey: Survey, entry: Entry) -> tables.Row:
    finding, language, defect = entry.finding, survey.language, survey.defect_of.get(entry.key)
    row = tables.finding_row(entry, language, lambda grade: wording.grade(grade, language)) | {
        "finding": wording.listed(wording.headline(finding, language), exact_place(finding, entry.image, language)),
        "due": survey.due(entry),
        "kind": wording.kind(finding, language),
        "qualifier": wording.qualifier(finding, entry.image),
    }
    return row | {"defect": defect.number, "work_order": defect.work_order} if defect else row


def _add_summary(book: Workbook, survey: Survey, place: int) -> None:
    details, language = survey.presentation.details, survey.language
    sheet = book.create_sheet(language.say(message("Summary")), place)
    for letter, width in _SUMMARY_WIDTHS.items():
        sheet.column_dimensions[letter].width = width
    key = wording.sentences(ORDER, how_dates_are_set(survey), language=language) if survey.numbers else None
    opening = {
        message("Title"): details.title,
        message("Outcome"): outcome(survey),
        message("Findings"): key,
        message("Remarks"): details.remarks,
    }
    facts = {language.say(name): value for name, value in opening.items()}
    facts |= {fact.name: fact.value for group in particulars(survey) for fact in group.facts}
    for name, value in (facts | {language.say(message("Prepared with")): survey.overview.software}).items():
        if value:
            sheet.append([_text(sheet, name, "accent"), _text(sheet, wording.plain(value), wraps=True)])


def _add_table(book: Workbook, table: Sheet, language: Language) -> None:
    sheet = book.create_sheet(language.say(table.title))
    sheet.freeze_panes = "A2"
    sheet.page_setup.orientation, sheet.print_title_rows = "landscape", "1:1"
    for index, field in enumerate(table.fields, 1):
        sheet.column_dimensions[get_column_letter(index)].width = HEADINGS[field].width
    sheet.append([_text(sheet, heading_of(field, language), "accent", wraps=True) for field in table.fields])
    last_row = 1
    for row in table.rows:
        sheet.append([_cell(sheet, field, row, language) for field in table.fields])
        last_row += 1
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(table.fields))}{last_row}"


def _cell(sheet: Any, field: str, row: tables.Row, language: Language) -> Cell | tables.Value:
    heading, value = HEADINGS[field], tables.converted(field, row.get(field), language)
    if isinstance(value, str):
        words = wording.title(heading.codes[value], language) if heading.codes else value
        return _text(sheet, words, value if field == "severity" else None, wraps=heading.wraps) if words else None
    if isinstance(value, date):
        number_format = _DAY_FORMATS.get(language.code, "yyyy-mm-dd") + " hh:mm" * isinstance(value, datetime)
    elif value is not None and field.endswith(("_c", "_k", "_pct")):
        qualifier = row.get("qualifier") if field in _QUALIFIED_FIELDS else None
        digits = "0" if field.endswith("_pct") else "0.0"
        number_format = f'"{qualifier}"{digits};"{qualifier}"-{digits}' if qualifier else digits
    else:
        return value
    cell = WriteOnlyCell(sheet)
    cell.value, cell.number_format = value, number_format
    return cell


def _text(sheet: Any, text: str, colour: str | None = None, *, wraps: bool = False) -> Cell:
    cell = WriteOnlyCell(sheet, _LIKE_AN_ESCAPE.sub("_x005F_", text))
    cell.data_type = "s"  # openpyxl takes a text that starts with "=" for a formula.
    if colour:
        cell.font, cell.fill = _WHITE_BOLD, _FILLS[colour]
    if wraps:
        cell.alignment = _WRAPPED
    return cell
