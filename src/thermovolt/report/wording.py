"""How the records' codes, and the user's own text, are put into words."""

import re
from datetime import datetime

from thermovolt.records.context import Context
from thermovolt.records.equipment import family_of
from thermovolt.records.inspection import Finding, Inspection, Level
from thermovolt.records.measurement import Part, Pattern
from thermovolt.records.thermogram import Capture, Source
from thermovolt.report.units import UNKNOWN, Units

ABOUT = "≈ "
PATTERNS: dict[Pattern, str] = {
    "hot_spot": "hot spot",
    "whole_unit": "whole unit warm",
    "local_band": "warm band",
    "local_spot": "warm spot",
    "cold_disc": "cold disc",
    "oil_level": "step at the oil level",
}
SOURCES: dict[Source, str] = {
    "radiometric": "measured (radiometric file)",
    "table": "measured (exported table)",
    "colour_bar": "estimated from the picture’s colours",
    "relative": "none: the file shows only warmer and colder",
}
_PARTS: dict[Part, str] = {
    "metal_joint": "metal-to-metal joint",
    "ct_connection": "current transformer connection",
    "unknown": "unidentified part",
}
_OPTIONS = (
    (re.compile(r"; [^;]*(?:`thermovolt |--clear )[^;]*"), ""),
    (re.compile(r" with --scale LOW HIGH"), " by hand"),
    (re.compile(r" (?:with|from) --[a-z-]+"), ""),
    (re.compile(r"give --(?:input-)?([a-z]+)"), r"give its \1"),
)
# XML forbids most control codes, and a direction override could disguise a file name.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def plain(text: str) -> str:
    """The text with its control characters spelled out."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def capitalised(text: str) -> str:
    """Upper-case a first letter, but not a symbol such as δ."""
    return text[:1].upper() + text[1:] if text[:1].isascii() else text


def label(code: str) -> str:
    return capitalised(code.replace("_", " "))


def sentences(*texts: str | None) -> str:
    """Join the software's remarks, each once, as sentences."""
    return " ".join(dict.fromkeys(capitalised(without_options(text)).removesuffix(".") + "." for text in texts if text))


def without_options(remark: str) -> str:
    """A remedy names its command or option, which means nothing to the reader of a page or a report."""
    for option, words in _OPTIONS if "--" in remark or "`" in remark else ():
        remark = option.sub(words, remark)
    return remark


def listed(*texts: str | None) -> str:
    return " · ".join(text for text in texts if text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def moment(when: datetime | None) -> str:
    return f"{when:%Y-%m-%d %H:%M %Z}".rstrip() if when else ""


def image_name(file: str, frame: int | None) -> str:
    return f"{file}, frame {frame}" if frame else file


def place(context: Context) -> str:
    return listed(context.bay, context.asset, context.phase and f"phase {context.phase}")


def camera_name(capture: Capture) -> str:
    maker, model = capture.maker or "", capture.model or ""
    return model if model.lower().startswith(maker.lower().partition(" ")[0]) and model else f"{maker} {model}".strip()


def camera(capture: Capture) -> str:
    return ", ".join(filter(None, (camera_name(capture), capture.serial and f"serial {capture.serial}")))


def load(load_a: float | None, load_pct: float | None) -> str:
    return listed(
        None if load_a is None else f"{load_a:,.0f} A",
        None if load_pct is None else f"{load_pct:.0f}\N{NO-BREAK SPACE}%",
    )


def load_pct(context: Context) -> float | None:
    return None if context.load_share is None else 100 * context.load_share


def kind(finding: Finding, *, with_candidates: bool = True) -> str | None:
    """An unsure kind goes by its family."""
    if not finding.likely_kinds:
        return finding.kind
    family = family_of(finding.likely_kinds[0])
    return f"{family} ({' or '.join(finding.likely_kinds)})" if with_candidates else family


def checks(image: Inspection, units: Units) -> list[str]:
    """What was examined, and down to what size of fault."""
    return [f"{check.what} to {units.difference(check.smallest_fault_k)}" for check in image.checked]


def part(finding: Finding) -> str:
    """What is heating: the part, or for insulation the equipment that it belongs to."""
    if finding.part in ("insulation", "unknown") and finding.kind not in (None, "unknown"):
        return label(kind(finding, with_candidates=False) or "")
    return label(_PARTS.get(finding.part, finding.part))


def headline(finding: Finding) -> str:
    return f"{part(finding)}: {PATTERNS[finding.pattern]}"


def levels(low: Level, high: Level) -> str:
    return " to ".join(dict.fromkeys("no fault" if level == "none" else level for level in (low, high)))


def qualifier(finding: Finding, image: Inspection) -> str:
    """What stands before a figure that is a bound or an estimate, so that it cannot pass for a measurement."""
    if finding.clipped:
        return bound(finding.difference_k)
    return image_qualifier(image)


def bound(difference_k: float | None) -> str:
    return "≤ " if (difference_k or 0) < 0 else "≥ "


def image_qualifier(image: Inspection) -> str:
    return ABOUT if image.source == "colour_bar" else ""


def ambient_qualifier(image: Inspection) -> str:
    return ABOUT if image.ambient and image.ambient.origin == "scene" else ""


def qualified(qualifier: str, figure: str) -> str:
    return figure if figure == UNKNOWN else qualifier + figure


def software_said(finding: Finding) -> str:
    severity = finding.review.software_severity if finding.review else (finding.before_move or finding).severity
    return severity or "not found"


def reviewer_decided(finding: Finding) -> str:
    if finding.review is None:
        return "not reviewed"
    decision = finding.review.decision
    return f"{decision} as {finding.severity}" if decision in ("regraded", "added") else decision


def where(image: Inspection) -> tuple[str, str]:
    """The asset and under it the file, or the file alone."""
    name = image_name(image.file, image.frame)
    return (asset, name) if (asset := place(image.context)) else (name, "")


def retake(image: Inspection) -> tuple[str, str]:
    """Why an image should be taken again, and how."""
    unsettled = [finding for finding in image.findings if finding.retake]
    if not image.retake and not unsettled:
        return "", ""
    why = sentences(*image.doubts, *(note for finding in unsettled for note in finding.notes))
    return why, sentences(*image.retake, *(finding.retake for finding in unsettled))
