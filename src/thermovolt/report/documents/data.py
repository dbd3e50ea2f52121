"""The files that other programs read, which are in English: `results.json` and `findings.csv`."""

import csv
from collections.abc import Iterable
from pathlib import Path

from thermovolt.languages import Language
from thermovolt.report.content.survey import Survey
from thermovolt.report.documents import tables

_FINDING_COLUMNS = (
    "number", "severity", "file", "frame", "bay", "asset", "phase", "taken", "kind", "part", "heating", "pattern",
    "max_c", "reference_c", "ambient_c", "difference_k", "rise_k", "delta_pct", "uncertainty_k", "clipped", "source",
    "severity_range", "action", "likely_cause", "standard", "grade", "rule", "rule_source", "trust", "other_grades",
    "reference_why", "ambient_why", "load_a", "load_pct", "wind_m_s", "emissivity", "projections", "limits", "retake",
    "change", "software_severity", "review", "review_note", "x", "y", "score", "question",
)  # fmt: skip
_FORMULA_STARTS = ("=", "+", "-", "@")


def write_json(survey: Survey, path: Path) -> None:
    """One image to a line. It is always in Celsius."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(survey.overview.model_dump_json().removesuffix("}") + ',"images":[')
        for index, image in enumerate(survey.read_whole()):
            file.write(f"{',' if index else ''}\n{image.model_dump_json()}")
        file.write("\n]}\n")


def write_csv(survey: Survey, path: Path) -> None:
    english = Language(fahrenheit=survey.language.fahrenheit)
    rows = (tables.finding_row(entry, english, lambda grade: grade.grade) for entry in survey.entries())
    write_table(path, _FINDING_COLUMNS, rows, english)


def write_table(path: Path, columns: tuple[str, ...], rows: Iterable[tables.Row], language: Language) -> None:
    """Only the language's unit counts."""
    # Without the byte order mark, Excel takes the file for the system's legacy encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            f"{name[:-2]}_f" if language.fahrenheit and name.endswith(("_c", "_k")) else name for name in columns
        )
        writer.writerows(
            [_never_a_formula(tables.converted(name, row.get(name), language)) for name in columns] for row in rows
        )


def _never_a_formula(value: tables.Value) -> tables.Value:
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value
