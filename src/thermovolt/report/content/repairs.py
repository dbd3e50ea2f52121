"""The list that a report opens with: what to repair, where and by when."""

from statistics import fmean

from thermovolt.languages import UNKNOWN, Language
from thermovolt.messages import Message, listed_words, message, plural
from thermovolt.records import terms
from thermovolt.records.inspection import Finding, Inspection
from thermovolt.records.visits import Defect
from thermovolt.report import wording
from thermovolt.report.content.blocks import Cell, Table, columns
from thermovolt.report.content.readings import Readings
from thermovolt.report.content.survey import Entry, Survey
from thermovolt.report.pictures import THUMBNAIL
from thermovolt.report.theme import Tone
from thermovolt.report.wording import listed, title

MOST_FINDING_PAGES = 1000
ORDER = message("Gravest first, and within a grade the largest temperature difference first.")
_POSITIONS = (
    message("left of the three pictured"),
    message("middle of the three pictured"),
    message("right of the three pictured"),
)
_NINTHS = (
    (message("top left of the image"), message("top of the image"), message("top right of the image")),
    (message("left of the image"), message("centre of the image"), message("right of the image")),
    (message("bottom left of the image"), message("bottom of the image"), message("bottom right of the image")),
)
_LEAST_APART_SHARE = 0.04
"""Of the image's width. Parts that are closer than this stand above or behind each other."""


def repair_table(survey: Survey) -> Table:
    language = survey.language
    widths = {message("No."): 0.55, message("Image"): 1.1, message("Severity"): 1.3, message("Where and what"): 4.1}
    widths[difference := message("Difference")] = 1.95
    if survey.has_deadlines:
        widths |= {message("What to do"): 4.2, message("By when"): 1.9}
    else:
        widths[message("What to do, and when")] = 4.2
    return Table(
        language.say(message("What to repair first")),
        columns(language, widths, numeric=[difference]),
        (_row(survey, entry) for entry in survey.entries()),
        note=language.say(ORDER),
        is_worklist=True,
    )


def how_dates_are_set(survey: Survey) -> Message:
    if not survey.has_deadlines:
        return message("No due dates are given, since each utility sets its own deadlines. The action says how soon.")
    if not (survey.deadlines and survey.defect_of):
        return message("Due dates follow the periods of the standard, counted from the day of each image.")
    days = dict(survey.deadlines)
    periods = (
        plural("{severity} {count:,} day", "{severity} {count:,} days", days[severity], severity=words)
        for severity, words in terms.SEVERITIES.items()
        if severity in days
    )
    return message(
        "Due dates follow the site’s deadlines, counted from the first image that showed the fault at its grade:"
        " {periods}.",
        periods=listed_words(periods),
    )


def exact_place(finding: Finding, image: Inspection, language: Language) -> str:
    """Which part of the asset: by its name and phase where the site knows them, or else by where it stands."""
    item = next((item for item in image.equipment if item.id == finding.equipment), None)
    own_phase = wording.phase(item.phase, language) if item and item.phase != image.context.phase else None
    position = _position(finding, image) or _ninth(finding, image)
    return listed(item.name if item else None, own_phase) or (language.say(position) if position else "")


def due_cell(survey: Survey, entry: Entry) -> Cell | None:
    """None where neither the site nor the standard gives a period."""
    language, days = survey.language, survey.period_days(entry.finding)
    if defect := survey.defect_of.get(entry.key):
        return _due_at_site(defect, language)
    if days is None:
        return None
    period = language.say(plural("{count:,} day from the image", "{count:,} days from the image", days))
    return Cell(language.moment(due), period, bold=True) if (due := survey.due(entry)) else Cell(period, bold=True)


def _due_at_site(defect: Defect, language: Language) -> Cell:
    """A fault that was seen before says since when, as its date may lie before this survey."""
    if defect.state in ("repaired", "verified"):
        return Cell(title(terms.DEFECT_STATES[defect.state], language), tone="good")
    order = defect.work_order and language.say(message("work order {order}", order=defect.work_order))
    overdue = language.say(message("Overdue")) if defect.is_overdue else None
    is_old = defect.first_seen < defect.last_seen
    since = language.say(message("known since {day}", day=defect.first_seen)) if is_old else None
    tone: Tone | None = "critical" if defect.is_overdue else None
    return Cell(language.moment(defect.due), listed(overdue, since, order), tone, bold=True)


def _may_be(finding: Finding) -> Message | None:
    """The list must not let a finding that may be graver pass for what it surely is."""
    gravest = wording.graver_level(finding)
    return message("may be {severity}", severity=terms.SEVERITIES[gravest]) if gravest else None


def _position(finding: Finding, image: Inspection) -> Message | None:
    """Only among three like parts side by side, as three phases stand."""
    alike = [item for item in image.equipment if item.id == finding.equipment or item.id in finding.twins]
    across = sorted((fmean(x for x, _ in item.outline), item.id) for item in alike if item.outline)
    if len(across) != len(_POSITIONS):
        return None
    (left, _), (middle, _), (right, _) = across
    if min(middle - left, right - middle) < _LEAST_APART_SHARE * (image.width or 0):
        return None
    return next((words for words, (_, item) in zip(_POSITIONS, across, strict=True) if item == finding.equipment), None)


def _ninth(finding: Finding, image: Inspection) -> Message | None:
    """Findings of one image share their asset and their thumbnail, and would otherwise read the same."""
    if len(image.findings) < 2 or not (image.width and image.height):
        return None
    down, across = (min(max(int(3 * share), 0), 2) for share in (finding.y / image.height, finding.x / image.width))
    return _NINTHS[down][across]


def _row(survey: Survey, entry: Entry) -> list[Cell]:
    finding, image, language = entry.finding, entry.image, survey.language
    link = entry.anchor if entry.number <= MOST_FINDING_PAGES else None
    readings, (place, file) = Readings.of(finding, image, language), wording.where(image, language)
    under = (wording.headline(finding, language), listed(file, exact_place(finding, image, language)))
    caveats = (_may_be(finding), finding.change and terms.CHANGES[finding.change])
    state = listed(*(title(words, language) for words in caveats if words))
    reading = "" if finding.max_c is None else language.say(message("at {reading}", reading=readings.suspect))
    cells = [
        Cell(str(entry.number), link=link),
        Cell("", jpeg=survey.store.pictures(entry.image_id).get(THUMBNAIL) if link else None),
        Cell(title(terms.SEVERITIES[finding.severity], language), state, tone=finding.severity),
        Cell(place, "\n".join(under).strip(), link=link),
        Cell(readings.difference, reading, bold=True),
        Cell(wording.sentences(finding.action, language=language)),
    ]
    return [*cells, due_cell(survey, entry) or Cell(UNKNOWN)] if survey.has_deadlines else cells
