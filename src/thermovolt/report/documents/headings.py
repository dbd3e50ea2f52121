"""What a spreadsheet's reader sees for each field of a row: its heading, its column's width and its codes in words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from thermovolt.languages import Language
from thermovolt.messages import Message, message
from thermovolt.records import terms
from thermovolt.report import wording

_YES_NO = {"yes": message("yes"), "no": message("no")}
_OTHER_UNITS = {"_a": "A", "_pct": "%", "_kv": "kV", "_m_s": "m/s"}
_FIGURE, _NAME, _SENTENCE = 15, 24, 48


@dataclass(frozen=True)
class Heading:
    words: Message
    width: int = _FIGURE
    """In characters."""
    codes: Mapping[Any, Message] | None = None
    wraps: bool = False
    """It is read at a glance, so all of it must show."""


HEADINGS = {
    "number": Heading(message("No."), 7),
    "severity": Heading(message("Severity"), 16, terms.SEVERITIES),
    "bay": Heading(message("Bay"), 14, wraps=True),
    "asset": Heading(message("Asset"), _NAME, wraps=True),
    "phase": Heading(message("Phase"), 8),
    "finding": Heading(message("Finding"), 30, wraps=True),
    "action": Heading(message("What to do"), _SENTENCE, wraps=True),
    "due": Heading(message("By when")),
    "max_c": Heading(message("Temperature"), 16),
    "difference_k": Heading(message("Difference")),
    "file": Heading(message("File"), _NAME, wraps=True),
    "frame": Heading(message("Frame"), 11),
    "taken": Heading(message("Taken"), 20),
    "change": Heading(message("Change"), 16, terms.CHANGES),
    "defect": Heading(message("Defect"), 10),
    "work_order": Heading(message("Work order"), 16),
    "likely_cause": Heading(message("Likely cause"), 40),
    "limits": Heading(message("Limitations"), _SENTENCE),
    "retake": Heading(message("How to retake it"), _SENTENCE),
    "question": Heading(message("Question"), _NAME),
    "review": Heading(message("Review"), 14, terms.DECISIONS),
    "review_note": Heading(message("Reviewer’s note"), 32),
    "software_severity": Heading(message("Software’s grade"), 16),
    "reference_c": Heading(message("Reference")),
    "ambient_c": Heading(message("Ambient")),
    "rise_k": Heading(message("Rise")),
    "delta_pct": Heading(message("Relative difference, δ")),
    "uncertainty_k": Heading(message("Uncertainty"), 15),
    "clipped": Heading(message("Beyond the scale"), codes=_YES_NO),
    "estimated": Heading(message("Read from colours"), codes=_YES_NO),
    "source": Heading(message("Temperatures"), 32, terms.SOURCES),
    "severity_range": Heading(message("Possible grades"), _NAME),
    "kind": Heading(message("Equipment"), _NAME),
    "part": Heading(message("Part"), _NAME, wraps=True),
    "heating": Heading(message("Type"), _NAME, terms.HEATINGS),
    "standard": Heading(message("Standard"), 18),
    "grade": Heading(message("Grade"), 16),
    "rule": Heading(message("Rule"), 32),
    "rule_source": Heading(message("Source of the rule"), _NAME),
    "trust": Heading(message("How it was confirmed"), 16),
    "other_grades": Heading(message("Other standards"), _SENTENCE),
    "reference_why": Heading(message("Compared with"), _SENTENCE),
    "ambient_why": Heading(message("Source of the ambient"), 32),
    "load_a": Heading(message("Load"), 12),
    "load_pct": Heading(message("Load"), 12),
    "wind_m_s": Heading(message("Wind"), 10),
    "voltage_kv": Heading(message("Voltage")),
    "emissivity": Heading(message("Emissivity")),
    "projections": Heading(message("Estimates for other conditions"), _SENTENCE),
    "verdict": Heading(message("Outcome"), 16, {**terms.VERDICTS, "failed": message("not read")}),
    "findings": Heading(message("Findings")),
    "checked": Heading(message("What was checked"), _SENTENCE),
    "error": Heading(message("Why it was not read"), _SENTENCE),
    "smallest_visible_fault_k": Heading(message("Smallest visible fault in insulation"), 20),
    "survey": Heading(message("Survey"), _NAME),
    "least_at_load_k": Heading(message("At today’s load, at least"), 16),
    "most_at_load_k": Heading(message("At today’s load, at most"), 16),
    "state": Heading(message("State"), 20, terms.DEFECT_STATES),
    "overdue": Heading(message("Overdue"), 11, _YES_NO),
    "view": Heading(message("View"), _NAME, wraps=True),
    "first_seen": Heading(message("First seen")),
    "last_seen": Heading(message("Last seen")),
    "verified": Heading(message("Repair verified")),
    "images": Heading(message("Images"), 11),
    "last_inspected": Heading(message("Last inspected"), 20),
}


def heading_of(field: str, language: Language) -> str:
    """With the unit that the field's name ends in."""
    units = {"_c": language.temperature_symbol, "_k": language.difference_symbol} | _OTHER_UNITS
    unit = next((unit for ending, unit in units.items() if field.endswith(ending)), None)
    words = language.say(HEADINGS[field].words)
    return wording.with_aside(words, unit, language) if unit else words
