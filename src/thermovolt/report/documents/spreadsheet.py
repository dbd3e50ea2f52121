"""`report.xlsx`: the survey's tables, to filter and to raise work orders from."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.page import PageMargins

from thermovolt.languages import Language
from thermovolt.messages import Message, message
from thermovolt.records.inspection import Inspection
from thermovolt.report import wording
from thermovolt.report.content.repairs import ORDER, exact_place, how_dates_are_set
from thermovolt.report.content.summary import outcome, particulars
from thermovolt.report.content.survey import Entry, Survey
from thermovolt.report.documents import tables
from thermovolt.report.documents.headings import HEADINGS, heading_of
from thermovolt.report.drawing.svg import text_width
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
_WHITE_BOLD = Font(name="Calibri", size=11, bold=True, color="FFFFFF")
_FILLS = {name: PatternFill("solid", fgColor=colour.removeprefix("#")) for name, colour in COLOURS.items()}
_WRAPPED, _ONE_LINE = Alignment(vertical="top", wrap_text=True), Alignment(vertical="top")
_FIGURE = Alignment(vertical="top", horizontal="right")
_PAD = "_W"
"""In a number format, the room of a letter, so that a figure never runs into the text beside it."""
_LINE_PT, _MOST_LINES = 15, 20
_SIZE_IN_CHARACTERS = 2.1
"""Of the font, in the unit of a column's width, with room for the ends of lines."""
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
"""Excel would show a name with `_x0041_` in it as if it held an A."""
_QUALIFIED_FIELDS = ("max_c", "difference_k", "rise_k")
_DAY_FORMATS = {"es": "dd/mm/yyyy", "pt": "dd/mm/yyyy"}
_SUMMARY_WIDTHS = (26, 110)
_PRINTED_WIDTH = 195
"""In characters: as many as can still be read across one page."""


@dataclass(frozen=True)
class Sheet:
    title: Message
    fields: Sequence[str]
    rows: Iterable[tables.Row]
    """A row's "qualifier", such as ≈, is shown before its temperatures, which stay numbers."""
    wrapped: Collection[str] = ()
    """Fields that wrap here, though not on every sheet."""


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

    def used(fields: Iterable[str]) -> list[str]:
        return [field for field in dict.fromkeys(fields) if field not in unused and field not in survey.scope.unnamed]

    yield Sheet(message("Findings"), used(_FINDING_FIELDS), (_finding_row(survey, entry) for entry in survey.entries()))
    yield Sheet(message("Images"), used(_IMAGE_FIELDS), (_image_row(each, language) for _, each in survey.images()))
    if survey.scope.with_dismissed:
        evidence = (field for field in _FINDING_FIELDS[2:] if field not in (*_OF_A_SITE, "action", "due"))
        dismissed = (_finding_row(survey, entry) for entry in survey.dismissed())
        yield Sheet(message("Dismissed"), used((*_DISMISSED_FIELDS, *evidence)), dismissed)
    if overview.history:
        rows = (tables.history_row(history, seen) for history in overview.history for seen in history.observations)
        yield Sheet(message("History"), _HISTORY_FIELDS, rows)
    if overview.not_inspected:
        assets = (asset.model_dump() for asset in overview.not_inspected)
        yield Sheet(message("Not inspected"), ("bay", "asset", "phase", "voltage_kv"), assets)
    if survey.scope.to_retake:
        images = map(survey.image, survey.scope.to_retake)
        retakes = (_image_row(image, language) | {"limits": wording.retake(image, language)[0]} for image in images)
        fields = used(("file", "bay", "asset", "phase", "retake", "limits", "frame"))
        yield Sheet(message("To retake"), fields, retakes, wrapped=("retake", "limits"))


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
    key = wording.sentences(ORDER, how_dates_are_set(survey), language=language) if survey.numbers else None
    opening = {
        message("Title"): details.title,
        message("Outcome"): outcome(survey),
        message("Findings"): key,
        message("Remarks"): details.remarks,
    }
    facts = {language.say(name): value for name, value in opening.items()}
    facts |= {fact.name: fact.value for group in particulars(survey) for fact in group.facts}
    facts[language.say(message("Prepared with"))] = survey.overview.software
    known = ((name, wording.plain(value)) for name, value in facts.items() if value)
    rows = ([_text(sheet, name, "accent", wraps=True), _text(sheet, value, wraps=True)] for name, value in known)
    _append(sheet, rows, _SUMMARY_WIDTHS)


def _add_table(book: Workbook, table: Sheet, language: Language) -> None:
    sheet = book.create_sheet(language.say(table.title))
    sheet.freeze_panes, sheet.print_title_rows = "B2", "1:1"
    header = [_text(sheet, heading_of(field, language), "accent", wraps=True) for field in table.fields]
    rows = (
        [_cell(sheet, field, row, language, wraps=field in table.wrapped) for field in table.fields]
        for row in table.rows
    )
    last_row = _append(sheet, chain([header], rows), [HEADINGS[field].width for field in table.fields])
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(table.fields))}{last_row}"


def _append(sheet: Any, rows: Iterable[Sequence[Cell | None]], widths: Sequence[int]) -> int:
    """Returns how many. Each is given its height, since not every program fits a row to its wrapped text."""
    for index, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(index)].width = width
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.page_margins, sheet.print_options.gridLines = PageMargins(0.4, 0.4, 0.6, 0.6), True
    count = 0
    for count, row in enumerate(rows, 1):
        wrapped = ((cell, width) for cell, width in zip(row, widths, strict=True) if cell and cell.alignment.wrap_text)
        lines = max((_lines(str(cell.value), width) for cell, width in wrapped), default=1)
        if lines > 1:
            sheet.row_dimensions[count].height = _LINE_PT * min(lines, _MOST_LINES)
        sheet.append(row)
    # Or a row's place and its action would be printed on different pages.
    printed = sum(end <= _PRINTED_WIDTH for end in accumulate(widths))
    sheet.print_area = f"A1:{get_column_letter(printed)}{count}"
    return count


def _lines(text: str, width: int) -> int:
    return sum(math.ceil(text_width(line or " ", _SIZE_IN_CHARACTERS) / width) for line in text.splitlines())


def _cell(sheet: Any, field: str, row: tables.Row, language: Language, *, wraps: bool) -> Cell | None:
    heading, value = HEADINGS[field], tables.converted(field, row.get(field), language)
    if value is None:
        return None
    if isinstance(value, str):
        words = wording.title(heading.codes[value], language) if heading.codes else value
        return (
            _text(sheet, words, value if field == "severity" else None, wraps=wraps or heading.wraps) if words else None
        )
    if isinstance(value, date):
        number_format = _DAY_FORMATS.get(language.code, "yyyy-mm-dd") + " hh:mm" * isinstance(value, datetime)
    elif field.endswith(("_c", "_k", "_pct")):
        qualifier = row.get("qualifier") if field in _QUALIFIED_FIELDS else None
        # Rounded here, since Excel rounds a half upwards and would differ from the other reports.
        digits, value = ("0", round(value)) if field.endswith("_pct") else ("0.0", round(value, 1))
        number_format = f'"{qualifier}"{digits}{_PAD};"{qualifier}"-{digits}' if qualifier else digits
    else:
        number_format = "General"
    cell = WriteOnlyCell(sheet)
    cell.value, cell.number_format, cell.alignment = value, number_format + _PAD, _FIGURE
    return cell


def _text(sheet: Any, text: str, colour: str | None = None, *, wraps: bool = False) -> Cell:
    cell = WriteOnlyCell(sheet, _LIKE_AN_ESCAPE.sub("_x005F_", text))
    cell.data_type = "s"  # openpyxl takes a text that starts with "=" for a formula.
    if colour:
        cell.font, cell.fill = _WHITE_BOLD, _FILLS[colour]
    cell.alignment = _WRAPPED if wraps else _ONE_LINE
    return cell
