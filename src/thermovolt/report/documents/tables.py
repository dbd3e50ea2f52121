"""The flat tables that `findings.csv` and the spreadsheet share. Numbers stay numbers, with the unit in the name."""

from datetime import date, datetime

from thermovolt.records.history import AssetHistory, Observation
from thermovolt.records.inspection import Finding, Inspection
from thermovolt.report import wording
from thermovolt.report.content.survey import Entry
from thermovolt.report.units import Units

Value = str | float | date | datetime | None
Row = dict[str, Value]

FINDING_COLUMNS = (
    "number", "severity", "file", "frame", "bay", "asset", "phase", "taken", "kind", "part", "heating", "pattern",
    "max_c", "reference_c", "ambient_c", "difference_k", "rise_k", "delta_pct", "uncertainty_k", "clipped", "source",
    "severity_range", "action", "likely_cause", "standard", "grade", "rule", "rule_source", "trust", "other_grades",
    "reference_why", "ambient_why", "load_a", "load_pct", "wind_m_s", "emissivity", "projections", "limits", "retake",
    "change", "software_severity", "review", "review_note", "x", "y", "score", "question",
)  # fmt: skip
IMAGE_COLUMNS = (
    "file", "frame", "verdict", "severity", "findings", "bay", "asset", "phase", "taken", "source", "max_c",
    "ambient_c", "smallest_visible_fault_k", "load_a", "load_pct", "wind_m_s", "limits", "retake", "error",
    "checked",
)  # fmt: skip
HISTORY_COLUMNS = (
    "asset", "phase", "change", "survey", "taken", "file", "verdict", "severity", "max_c", "rise_k", "ambient_c",
    "load_a", "load_pct", "bay",
)  # fmt: skip
_SOFTWARE_PROSE = {"action", "reference_why", "ambient_why", "limits", "retake", "projections", "checked"}


def header(columns: tuple[str, ...], units: Units) -> list[str]:
    return [f"{name[:-2]}_f" if units.fahrenheit and name.endswith(("_c", "_k")) else name for name in columns]


def values(columns: tuple[str, ...], row: Row, units: Units) -> list[Value]:
    """The row in the columns' order and the reader's units."""
    return [_converted(name, row.get(name), units) for name in columns]


def image_row(image: Inspection) -> Row:
    capture = image.capture
    return image.context.model_dump() | {
        "file": image.file,
        "frame": image.frame,
        "verdict": image.verdict if image.status == "ok" else image.status,
        "severity": image.findings[0].severity if image.findings else None,
        "findings": len(image.findings),
        "taken": capture.taken if capture else None,
        "source": image.source,
        "max_c": image.equipment_max_c,
        "ambient_c": image.ambient.celsius if image.ambient else None,
        "ambient_why": image.ambient.why if image.ambient else None,
        "smallest_visible_fault_k": image.smallest_visible_fault_k,
        "load_pct": wording.load_pct(image.context),
        "emissivity": capture.scene.emissivity if capture else None,
        "limits": wording.sentences(*image.doubts),
        "retake": wording.retake(image)[1],
        "error": image.error and wording.without_options(image.error),
        "checked": "; ".join(wording.checks(image, Units())),
    }


def finding_row(entry: Entry, units: Units) -> Row:
    finding = entry.finding
    own = finding.model_dump(include=set(FINDING_COLUMNS))
    derived: Row = {
        "number": entry.number,
        "kind": wording.kind(finding),
        "clipped": "yes" if finding.clipped else "no",
        "severity_range": finding.severity_range and wording.levels(*finding.severity_range),
        "likely_cause": finding.diagnosis.cause if finding.diagnosis else None,
        "reference_why": finding.reference.why,
        "projections": "; ".join(
            f"{guess.condition}: {Units().temperature_range(*guess.max_c)}, {wording.levels(*guess.levels)}"
            for guess in finding.projections
        ),
        "limits": wording.sentences(*finding.notes, *entry.image.doubts),
        "software_severity": wording.software_said(finding),
        "review": finding.review.decision if finding.review else None,
        "review_note": finding.note if finding.review or finding.note else None,
    }
    return image_row(entry.image) | own | derived | _grading(finding, units)


def history_row(history: AssetHistory, seen: Observation) -> Row:
    return seen.model_dump() | {"change": history.change if seen is history.observations[-1] else None}


def _grading(finding: Finding, units: Units) -> Row:
    if not finding.grades:
        return {}
    first, *others = finding.grades
    return {
        "standard": first.standard,
        "grade": first.grade,
        "rule": units.rule(first.rule),
        "rule_source": first.source,
        "trust": first.trust,
        "other_grades": "; ".join(f"{grade.standard}: {grade.grade}" for grade in others),
    }


def _converted(name: str, value: Value, units: Units) -> Value:
    if isinstance(value, str):
        return wording.plain(units.prose(value) if name in _SOFTWARE_PROSE else value)
    if isinstance(value, datetime):
        return value.replace(microsecond=0, tzinfo=None)
    if not isinstance(value, float):
        return value
    if name.endswith("_c"):
        return round(units.from_celsius(value), 2)
    return round(units.from_kelvin(value), 2) if name.endswith("_k") else round(value, 4)
