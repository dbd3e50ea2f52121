"""A site's defects, and the views that its round lacks, as a spreadsheet."""

from pathlib import Path

from thermovolt.files import replacing
from thermovolt.languages import Language
from thermovolt.messages import message
from thermovolt.records.errors import InputError
from thermovolt.records.visits import Defect
from thermovolt.report import wording
from thermovolt.report.content.site import qualifier_of
from thermovolt.report.documents.data import write_table
from thermovolt.report.documents.spreadsheet import Sheet, write_sheets
from thermovolt.report.documents.tables import Row
from thermovolt.site.defects import list_defects
from thermovolt.site.rounds import not_yet_visited
from thermovolt.store.site import SiteStore

_CSV_COLUMNS = tuple(name.removeprefix("is_") for name in Defect.model_fields)
_DEFECT_FIELDS = (
    "defect", "severity", "bay", "asset", "phase", "part", "due", "overdue", "state", "work_order", "max_c",
    "difference_k", "first_seen", "last_seen", "verified", "view", "heating", "images", "file", "clipped", "estimated",
)  # fmt: skip
_VIEW_FIELDS = ("view", "bay", "asset", "phase", "last_inspected")


def write_defects(site: SiteStore, path: Path, language: Language) -> None:
    """A CSV file holds the defects alone, and is for programs: it is in English."""
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"{path.name} must end in .xlsx or .csv")
    defects = list_defects(site)
    views: list[Row] = [
        dict(view) | {"view": view.name, "last_inspected": last and last.astimezone()}
        for view, last in not_yet_visited(site)
    ]
    sheets = [
        Sheet(message("Defects"), _DEFECT_FIELDS, (_worded_row(defect, language) for defect in defects)),
        Sheet(message("Not visited"), _VIEW_FIELDS, views),
    ]
    with replacing(path) as scratch:
        if path.suffix.lower() == ".csv":
            write_table(scratch, _CSV_COLUMNS, map(_row, defects), language)
        else:
            write_sheets(scratch, sheets, language)


def _row(defect: Defect) -> Row:
    flags = {name.removeprefix("is_"): value for name, value in defect if isinstance(value, bool)}
    return dict(defect) | {name: "yes" if value else "no" for name, value in flags.items()}


def _worded_row(defect: Defect, language: Language) -> Row:
    part = wording.name(defect.part, language)
    return _row(defect) | {"defect": defect.number, "part": part, "qualifier": qualifier_of(defect)}
