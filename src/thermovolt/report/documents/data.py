"""The files that other programs read: `results.json` and `findings.csv`."""

import csv
from collections.abc import Iterable
from pathlib import Path

from thermovolt.report.content.survey import Survey
from thermovolt.report.documents import tables
from thermovolt.report.units import Units

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_json(survey: Survey, path: Path) -> None:
    """One image to a line, copied from the store as it is. It is always in Celsius."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(survey.overview.model_dump_json().removesuffix("}") + ',"images":[')
        for index, image in enumerate(survey.store.images()):
            file.write(f"{',' if index else ''}\n{survey.store.inspection_json(image.id)}")
        file.write("\n]}\n")


def write_csv(survey: Survey, path: Path) -> None:
    rows = (tables.finding_row(entry, survey.units) for entry in survey.entries())
    write_table(path, tables.FINDING_COLUMNS, rows, survey.units)


def write_table(path: Path, columns: tuple[str, ...], rows: Iterable[tables.Row], units: Units) -> None:
    # Without the byte order mark, Excel takes the file for the system's legacy encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(tables.header(columns, units))
        writer.writerows(map(_never_a_formula, tables.values(columns, row, units)) for row in rows)


def _never_a_formula(value: tables.Value) -> tables.Value:
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value
