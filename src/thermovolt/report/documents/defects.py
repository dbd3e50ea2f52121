"""A site's defects, and the views that its round lacks, as a spreadsheet."""

from pathlib import Path

from thermovolt.files import replacing
from thermovolt.records.errors import InputError
from thermovolt.records.visits import Defect
from thermovolt.report.documents.data import write_table
from thermovolt.report.documents.spreadsheet import write_tables
from thermovolt.report.documents.tables import Row
from thermovolt.report.units import Units
from thermovolt.site.defects import list_defects
from thermovolt.site.rounds import not_yet_visited
from thermovolt.store.site import SiteStore

_DEFECT_COLUMNS = tuple(name.removeprefix("is_") for name in Defect.model_fields)
_VIEW_COLUMNS = ("view", "bay", "asset", "phase", "last_inspected")


def write_defects(site: SiteStore, path: Path, units: Units) -> None:
    """A CSV file holds the defects alone."""
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"{path.name} must end in .xlsx or .csv")
    defects: list[Row] = [_row(defect) for defect in list_defects(site)]
    views: list[Row] = [
        dict(view) | {"view": view.name, "last_inspected": last and last.astimezone()}
        for view, last in not_yet_visited(site)
    ]
    with replacing(path) as scratch:
        if path.suffix.lower() == ".csv":
            write_table(scratch, _DEFECT_COLUMNS, defects, units)
        else:
            write_tables(scratch, {"Defects": (_DEFECT_COLUMNS, defects), "Not visited": (_VIEW_COLUMNS, views)}, units)


def _row(defect: Defect) -> Row:
    flags = {name.removeprefix("is_"): value for name, value in defect if isinstance(value, bool)}
    return dict(defect) | {name: "yes" if value else "no" for name, value in flags.items()}
