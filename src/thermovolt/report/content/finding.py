"""A finding's page: all that a thermographer needs to defend its grade."""

from collections.abc import Iterator

from thermovolt.languages import ENGLISH, Language
from thermovolt.messages import Message, message
from thermovolt.records import terms
from thermovolt.records.inspection import Diagnosis, Finding, Inspection, MarkReading
from thermovolt.records.thermogram import Capture
from thermovolt.report import wording
from thermovolt.report.content.blocks import (
    Block,
    Callout,
    Cell,
    FactList,
    FindingPage,
    SideBySide,
    Table,
    Tile,
    Tiles,
    columns,
)
from thermovolt.report.content.figures import line_rows, picture_rows, profile_rows
from thermovolt.report.content.history import change_badge, observation_table
from thermovolt.report.content.readings import Readings
from thermovolt.report.content.repairs import due_cell, exact_place
from thermovolt.report.content.survey import Entry, Survey
from thermovolt.report.content.trends import past_of
from thermovolt.report.wording import capitalised, listed, qualified, sentences, title

SHAPES = {"spot": message("spot"), "line": message("line"), "box": message("box"), "ellipse": message("ellipse")}


def finding_page(survey: Survey, entry: Entry) -> FindingPage:
    finding, image, language = entry.finding, entry.image, survey.language
    subtitle = listed(
        wording.place(image.context, language),
        exact_place(finding, image, language),
        wording.image_name(image.file, image.frame, language),
        wording.moment(image.capture.taken_with_zone, language) if image.capture else None,
    )
    headline, badges = wording.headline(finding, language), badges_of(finding, language)
    blocks = list(_blocks(survey, entry))
    return FindingPage(entry.anchor, entry.number, headline, subtitle, badges, finding.severity, blocks)


def badges_of(finding: Finding, language: Language = ENGLISH) -> list[Cell]:
    severity = Cell(title(terms.SEVERITIES[finding.severity], language), tone=finding.severity)
    return [severity, change_badge(finding.change, language)] if finding.change else [severity]


def _blocks(survey: Survey, entry: Entry) -> Iterator[Block]:
    finding, image, language = entry.finding, entry.image, survey.language
    yield from picture_rows(survey, entry)
    yield from summary_of(finding, image, language, due_cell(survey, entry))
    yield from profile_rows(survey, entry)
    yield SideBySide([evidence_of(finding, image, language), conditions_of(image, language)])
    if finding.grades:
        yield grades_of(finding, language)
    if finding.projections:
        yield projections_of(finding, language)
    yield from marks_of(image, language)
    yield from past_of(survey.store, entry.image_id, image, finding, language)
    if (history := survey.history(image.context)) and len(history.observations) > 1:
        yield observation_table(history, language)


def summary_of(
    finding: Finding, image: Inspection, language: Language, due: Cell | None = None
) -> Iterator[Tiles | Callout]:
    """The readings, what to do and how far to trust it."""
    say = language.say
    if finding.max_c is not None:
        yield _tiles(finding, Readings.of(finding, image, language), language)
    lines = [sentences(finding.action, language=language)] if finding.action else []
    if due:
        lines.append(wording.with_colon(say(message("By when")), listed(due.text, due.detail), language))
    if lines:
        yield Callout(say(message("Action")), lines, finding.severity)
    if finding.question:
        yield Callout(say(message("Question")), [say(finding.question)], "neutral")
    if limits := _limits(finding, image, language):
        yield Callout(say(message("Limitations")), limits, "neutral")


def _tiles(finding: Finding, readings: Readings, language: Language) -> Tiles:
    say = language.say
    point = message("Cold spot, T1") if (finding.difference_k or 0) < 0 else message("Hot spot, T1")
    tiles = [
        Tile(say(point), readings.suspect),
        Tile(say(message("Reference, T2")), readings.reference),
        Tile(say(message("Ambient, T0")), readings.ambient),
        Tile(say(message("Difference, T1 − T2")), readings.difference, finding.severity),
        Tile(say(message("Rise, T1 − T0")), readings.rise),
    ]
    if finding.heating == "current":
        tiles.append(Tile(say(message("Relative difference, δ")), readings.delta))
    return Tiles(tiles)


def _limits(finding: Finding, image: Inspection, language: Language) -> list[str]:
    span = finding.severity_range and message(
        "the uncertainty allows any grade from {grades}", grades=wording.levels(*finding.severity_range, language)
    )
    remarks = (span, *finding.notes, *image.doubts, None if finding.retake == finding.action else finding.retake)
    return list(dict.fromkeys(sentences(remark, language=language) for remark in remarks if remark))


def evidence_of(finding: Finding, image: Inspection, language: Language) -> FactList:
    diagnosis, reference, say = finding.diagnosis, finding.reference, language.say
    compared = title(reference.why, language)
    if reference.file:
        compared = wording.with_aside(compared, wording.image_name(reference.file, reference.frame, language), language)
    cause = _cause(diagnosis, language) if diagnosis else None
    uncertainty = f"± {language.difference(finding.uncertainty_k)}" if round(finding.uncertainty_k, 1) else None
    is_touched = finding.review or finding.before_move
    facts = {
        message("Part"): next((item.name for item in image.equipment if item.id == finding.equipment), None),
        message("Type"): listed(title(terms.HEATINGS[finding.heating], language), wording.kind(finding, language)),
        message("Reference"): compared,
        message("Ambient"): title(image.ambient.why if image.ambient else message("Not known"), language),
        message("Since last time"): finding.change_note and say(finding.change_note),
        message("Likely cause"): cause,
        message("Follow-up"): title(diagnosis.follow_up, language) if diagnosis else None,
        message("Uncertainty"): uncertainty,
        message("Software’s grade"): title(wording.software_said(finding), language) if is_touched else None,
        message("Software’s reference"): _first_reference(finding, image, language),
        message("Review"): title(wording.reviewer_decided(finding), language),
        message("Reviewer’s note"): finding.note,
        message("Corrections"): sentences(*image.corrections, language=language),
    }
    return FactList.known(message("Evidence"), facts, language)


def _cause(diagnosis: Diagnosis, language: Language) -> str:
    cause = title(diagnosis.cause, language).removesuffix(language.punctuation(".")[0])
    return wording.with_aside(cause, language.say(diagnosis.trust), language)


def _first_reference(finding: Finding, image: Inspection, language: Language) -> str | None:
    if finding.before_move is None:
        return None
    reference = finding.before_move.reference
    reading = qualified(wording.image_qualifier(image), language.temperature(reference.celsius))
    return listed(None if reference.celsius is None else reading, language.say(reference.why))


def conditions_of(image: Inspection, language: Language) -> FactList:
    capture, context = image.capture or Capture(), image.context
    scene, position, not_given = capture.scene, capture.position, language.say(message("Not given"))

    def given(*figures: tuple[float | None, Message]) -> str:
        return capitalised(listed(*(language.say(words) for figure, words in figures if figure is not None)))

    window = None if scene.window_transmission == 1 else scene.window_transmission
    settings = given(
        (scene.emissivity, message("emissivity {share:.2f}", share=scene.emissivity or 0)),
        (scene.distance_m, message("distance {metres:g} m", metres=round(scene.distance_m or 0, 2))),
        (scene.reflected_c, message("reflected {setting_c:.1f} °C", setting_c=scene.reflected_c or 0)),
        (scene.air_c, message("air {air_c:.1f} °C", air_c=scene.air_c or 0)),
        (scene.humidity_pct, _humidity(scene.humidity_pct)),
        (window, message("window transmission {share:.2f}", share=window or 0)),
    )
    weather = given(
        (context.wind_m_s, message("wind {speed:g} m/s", speed=context.wind_m_s or 0)),
        (context.humidity_pct, _humidity(context.humidity_pct)),
    )
    voltage = None if context.voltage_kv is None else f"{language.number(context.voltage_kv, 'g')} kV"
    scale_c = image.scale_c if image.source == "colour_bar" else None
    facts = {
        message("Load"): wording.load(context.load_a, wording.load_pct(context), language) or not_given,
        message("Rating"): listed(voltage, wording.load(context.rating_a, None, language)),
        message("Weather"): weather or not_given,
        message("Camera"): wording.camera(capture, language),
        message("Camera settings"): settings,
        message("Temperatures"): image.source and title(terms.SOURCES[image.source], language),
        message("Colour scale"): scale_c and language.temperature_range(*scale_c),
        # With points in every language, as maps take it.
        message("Position"): f"{position.latitude_deg:.5f}, {position.longitude_deg:.5f}" if position else None,
        message("Remark in the file"): capture.remark,
        message("Notes"): sentences(*capture.notes, language=language),
    }
    return FactList.known(message("Conditions"), facts, language)


def _humidity(humidity_pct: float | None) -> Message:
    return message("humidity {share:.0f} %", share=humidity_pct or 0)


def grades_of(finding: Finding, language: Language) -> Table:
    say = language.say
    widths = {message("Standard"): 3.3, message("Grade"): 1.8, message("Rule"): 3.3, message("Source of the rule"): 3.6}
    rows = [
        [
            Cell(say(grade.standard), say(message("sets the severity")) if index == 0 else ""),
            Cell(capitalised(wording.grade(grade, language)), tone="neutral" if grade.level == "none" else grade.level),
            Cell(title(grade.rule, language)),
            Cell(say(grade.source), say(grade.trust)),
        ]
        for index, grade in enumerate(finding.grades)
    ]
    return Table(say(message("Grading")), columns(language, widths), rows)


def projections_of(finding: Finding, language: Language) -> Table:
    figures = [message("Rise"), message("Temperature")]
    widths = {message("Condition"): 5.9} | dict.fromkeys(figures, 2.1) | {message("Would be"): 1.9}
    rows = [
        [
            Cell(title(projection.condition, language), language.say(projection.basis)),
            Cell(language.difference_range(*projection.rise_k)),
            Cell(language.temperature_range(*projection.max_c)),
            Cell(capitalised(wording.levels(*projection.levels, language))),
        ]
        for projection in finding.projections
    ]
    heading = message("Estimates for other conditions, which do not set the grade")
    return Table(language.say(heading), columns(language, widths, figures), rows)


def marks_of(image: Inspection, language: Language) -> Iterator[Block]:
    if image.marks:
        yield _marks(image, language)
    yield from line_rows(image, language)


def _marks(image: Inspection, language: Language) -> Table:
    about, figures = wording.image_qualifier(image), [message("Highest"), message("Mean"), message("Lowest")]
    widths = {message("Mark"): 1.2, message("Label"): 5} | dict.fromkeys(figures, 2.0)
    rows = [
        [
            Cell(f"M{index}"),
            Cell(listed(wording.name(mark.label, language), language.say(_origin(mark)))),
            *(Cell(qualified(about, language.temperature(each))) for each in (mark.max_c, mark.mean_c, mark.min_c)),
        ]
        for index, mark in enumerate(image.marks, 1)
    ]
    return Table(language.say(message("The thermographer’s own marks")), columns(language, widths, figures), rows)


def _origin(mark: MarkReading) -> Message:
    if mark.origin == "camera":
        return message("{shape} drawn in the camera", shape=SHAPES[mark.shape])
    return message("{shape} drawn in review", shape=SHAPES[mark.shape])
