"""How the records' codes, and the user's own text, are put into words."""

import re
from datetime import date

from thermovolt.languages import ENGLISH, UNKNOWN, Language
from thermovolt.messages import Message, either, message
from thermovolt.records import terms
from thermovolt.records.context import Context
from thermovolt.records.inspection import SEVERITY_RANK, Finding, Grade, Inspection, Level
from thermovolt.records.thermogram import Capture

ABOUT = "≈ "
_END_OF_LATIN = "\u0250"
_STOPS = (".", "?", "!", "。", "\N{FULLWIDTH QUESTION MARK}")
# XML forbids most control codes, and a direction override could disguise a file name.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def plain(text: str) -> str:
    """The text with its control characters spelled out."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def capitalised(text: str) -> str:
    """Upper-case a first letter, but not a symbol such as δ."""
    return text[:1].upper() + text[1:] if text[:1] < _END_OF_LATIN else text


def title(words: str, language: Language = ENGLISH) -> str:
    return capitalised(language.say(words))


def name(words: str, language: Language) -> str:
    """The software's name for something, or the user's own, which stays as it was typed."""
    return title(words, language) if isinstance(words, Message) else words


def sentences(*remarks: str | None, language: Language = ENGLISH) -> str:
    """Join the software's remarks, each once, as sentences."""
    stop, space = language.punctuation(".")[0], language.punctuation(".")[1:]
    said = (title(remark, language) for remark in remarks if remark)
    return space.join(dict.fromkeys(text if text.endswith(_STOPS) else text + stop for text in said))


def listed(*texts: str | None) -> str:
    return " · ".join(text for text in texts if text)


def counted(count: int, noun: str) -> str:
    """In English, for the terminal."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def with_aside(text: str, aside: str, language: Language) -> str:
    """The aside in brackets."""
    return language.say(message("{text} ({aside})", text=text, aside=aside))


def with_colon(subject: str, text: str, language: Language) -> str:
    return subject + language.punctuation(":") + text


def moment(when: date | None, language: Language = ENGLISH) -> str:
    return language.moment(when) if when else ""


def image_name(file: str, frame: int | None, language: Language = ENGLISH) -> str:
    return language.say(message("{file}, frame {frame}", file=file, frame=frame)) if frame else file


def phase(letter: str | None, language: Language) -> str | None:
    return letter and language.say(message("phase {phase}", phase=letter))


def place(context: Context, language: Language = ENGLISH) -> str:
    return listed(context.bay, context.asset, phase(context.phase, language))


def camera_name(capture: Capture) -> str:
    maker, model = capture.maker or "", capture.model or ""
    return model if model.lower().startswith(maker.lower().partition(" ")[0]) and model else f"{maker} {model}".strip()


def camera(capture: Capture, language: Language = ENGLISH) -> str:
    serial = capture.serial and language.say(message("serial number {serial}", serial=capture.serial))
    return listed(camera_name(capture), serial)


def load(load_a: float | None, load_pct: float | None, language: Language = ENGLISH) -> str:
    return listed(
        None if load_a is None else f"{language.number(load_a, ',.0f')}\N{NO-BREAK SPACE}A",
        None if load_pct is None else f"{load_pct:.0f}\N{NO-BREAK SPACE}%",
    )


def load_pct(context: Context) -> float | None:
    return None if context.load_share is None else 100 * context.load_share


def kind(finding: Finding, language: Language = ENGLISH) -> str | None:
    """An unsure kind goes by its family, with the kinds that it may be."""
    if not finding.likely_kinds:
        return finding.kind and language.say(terms.kind_in_words(finding.kind))
    family = terms.kind_in_words(finding.likely_kinds[0], is_sure=False)
    return with_aside(family, either(map(terms.kind_in_words, finding.likely_kinds)), language)


def checks(image: Inspection, language: Language) -> list[str]:
    """What was examined, and down to what size of fault."""
    return [
        language.say(
            message("{what}: faults from {size_k:.1f} K", what=terms.CHECKS[check.what], size_k=check.smallest_fault_k)
        )
        for check in image.checked
    ]


def part(finding: Finding, language: Language = ENGLISH) -> str:
    return title(terms.part_in_words(finding.part, finding.kind, not finding.likely_kinds), language)


def headline(finding: Finding, language: Language = ENGLISH) -> str:
    return with_colon(part(finding, language), language.say(terms.PATTERNS[finding.pattern]), language)


def levels(low: Level, high: Level, language: Language = ENGLISH) -> str:
    return language.span(*(language.say(terms.SEVERITIES[level]) for level in (low, high)))


def graver_level(finding: Finding) -> Level | None:
    """The gravest grade that the uncertainty allows, if it is above the finding's own and was not overruled."""
    if finding.severity_range is None or (finding.review and finding.review.decision == "regraded"):
        return None
    gravest = finding.severity_range[1]
    return gravest if gravest != "none" and SEVERITY_RANK[gravest] > SEVERITY_RANK[finding.severity] else None


def grade(of_standard: Grade, language: Language) -> str:
    """In the standard's own words."""
    return language.say(terms.SEVERITIES["none"] if of_standard.grade == "none" else of_standard.grade)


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


def software_said(finding: Finding) -> Message:
    severity = finding.review.software_severity if finding.review else (finding.before_move or finding).severity
    return terms.SEVERITIES[severity] if severity else message("not found")


def reviewer_decided(finding: Finding) -> Message:
    match finding.review and finding.review.decision:
        case "regraded":
            return message("regraded as {severity}", severity=terms.SEVERITIES[finding.severity])
        case "added":
            return message("added as {severity}", severity=terms.SEVERITIES[finding.severity])
        case str(decision):
            return terms.DECISIONS[decision]
    return message("not reviewed")


def where(image: Inspection, language: Language = ENGLISH) -> tuple[str, str]:
    """The asset and under it the file, or the file alone."""
    file = image_name(image.file, image.frame, language)
    return (asset, file) if (asset := place(image.context, language)) else (file, "")


def retake(image: Inspection, language: Language = ENGLISH) -> tuple[str, str]:
    """Why an image should be taken again, and how."""
    unsettled = [finding for finding in image.findings if finding.retake]
    if not image.retake and not unsettled:
        return "", ""
    why = sentences(*image.doubts, *(note for finding in unsettled for note in finding.notes), language=language)
    return why, sentences(*image.retake, *(finding.retake for finding in unsettled), language=language)
