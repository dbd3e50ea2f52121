"""The flat rows that `findings.csv` and the spreadsheet share: numbers and codes as they are, and sentences as text."""

from collections.abc import Callable
from datetime import date, datetime

from thermovolt.languages import Language
from thermovolt.records.equipment import family_of
from thermovolt.records.history import AssetHistory, Observation
from thermovolt.records.inspection import Finding, Grade, Inspection
from thermovolt.report import wording
from thermovolt.report.content.history import difference_at_load_k, worst_difference_k
from thermovolt.report.content.survey import Entry

Value = str | float | date | datetime | None
Row = dict[str, Value]
"""The unit of a number is in its name."""

_AS_THEY_ARE = (
    "severity", "part", "heating", "pattern", "max_c", "reference_c", "difference_k", "rise_k", "delta_pct",
    "uncertainty_k", "change", "x", "y", "score",
)  # fmt: skip


def image_row(image: Inspection, language: Language) -> Row:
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
        "ambient_why": language.say(image.ambient.why) if image.ambient else None,
        "smallest_visible_fault_k": image.smallest_visible_fault_k,
        "load_pct": wording.load_pct(image.context),
        "emissivity": capture.scene.emissivity if capture else None,
        "limits": wording.sentences(*image.doubts, language=language),
        "retake": wording.retake(image, language)[1],
        "error": wording.sentences(image.error, language=language),
        "checked": language.punctuation(";").join(wording.checks(image, language)),
    }


def finding_row(entry: Entry, language: Language, name_grade: Callable[[Grade], str]) -> Row:
    finding, say = entry.finding, language.say
    projections = (
        wording.with_colon(say(guess.condition), language.temperature_range(*guess.max_c), language)
        + language.punctuation(",")
        + wording.levels(*guess.levels, language)
        for guess in finding.projections
    )
    derived: Row = {
        "number": entry.number,
        "kind": _kind_code(finding),
        "clipped": "yes" if finding.clipped else "no",
        "severity_range": finding.severity_range and wording.levels(*finding.severity_range, language),
        "action": say(finding.action),
        "retake": finding.retake and say(finding.retake),
        "question": finding.question and say(finding.question),
        "likely_cause": say(finding.diagnosis.cause) if finding.diagnosis else None,
        "reference_why": say(finding.reference.why),
        "projections": language.punctuation(";").join(projections),
        "limits": wording.sentences(*finding.notes, *entry.image.doubts, language=language),
        "software_severity": say(wording.software_said(finding)),
        "review": finding.review.decision if finding.review else None,
        "review_note": finding.note if finding.review or finding.note else None,
    }
    own = {name: getattr(finding, name) for name in _AS_THEY_ARE}
    return image_row(entry.image, language) | own | derived | _grading(finding, language, name_grade)


def history_row(history: AssetHistory, seen: Observation) -> Row:
    is_last = seen is history.observations[-1]
    now = None if is_last or history.change == "not_inspected" else history.observations[-1]
    least_k, most_k = difference_at_load_k(seen, now) or (None, None)
    return seen.model_dump() | {
        "change": history.change if is_last else None,
        "difference_k": worst_difference_k(seen),
        "least_at_load_k": least_k,
        "most_at_load_k": most_k,
    }


def converted(name: str, value: Value, language: Language) -> Value:
    """As a cell holds it, in the reader's units."""
    if isinstance(value, str):
        return wording.plain(value)
    if isinstance(value, datetime):
        return value.replace(microsecond=0, tzinfo=None)
    if not isinstance(value, float):
        return value
    if name.endswith("_c"):
        return round(language.from_celsius(value), 2)
    return round(language.from_kelvin(value), 2) if name.endswith("_k") else round(value, 4)


def _kind_code(finding: Finding) -> str | None:
    likely = finding.likely_kinds
    return f"{family_of(likely[0])} ({' or '.join(likely)})" if likely else finding.kind


def _grading(finding: Finding, language: Language, name_grade: Callable[[Grade], str]) -> Row:
    if not finding.grades:
        return {}
    (first, *others), say = finding.grades, language.say
    beside = (wording.with_colon(say(grade.standard), name_grade(grade), language) for grade in others)
    return {
        "standard": say(first.standard),
        "grade": name_grade(first),
        "rule": say(first.rule),
        "rule_source": say(first.source),
        "trust": say(first.trust),
        "other_grades": language.punctuation(";").join(beside),
    }
