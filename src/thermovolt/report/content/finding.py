"""A finding's page: all that a thermographer needs to defend its grade."""

from collections.abc import Iterator

from thermovolt.records.inspection import Finding, Inspection, Level
from thermovolt.records.thermogram import Capture
from thermovolt.report import wording
from thermovolt.report.content.blocks import (
    Block,
    Callout,
    Cell,
    Column,
    FactList,
    FindingPage,
    SideBySide,
    Table,
    Tile,
    Tiles,
)
from thermovolt.report.content.figures import line_rows, picture_rows, profile_rows
from thermovolt.report.content.history import change_badge, observation_table
from thermovolt.report.content.readings import Readings
from thermovolt.report.content.survey import Entry, Survey
from thermovolt.report.content.trends import past_of
from thermovolt.report.theme import Tone
from thermovolt.report.units import Units
from thermovolt.report.wording import label, listed, qualified, sentences


def finding_page(survey: Survey, entry: Entry) -> FindingPage:
    finding, image = entry.finding, entry.image
    taken = wording.moment(image.capture.taken_with_zone) if image.capture else None
    subtitle = listed(wording.place(image.context), wording.image_name(image.file, image.frame), taken)
    blocks = list(_blocks(survey, entry))
    return FindingPage(
        entry.anchor, entry.number, wording.headline(finding), subtitle, badges_of(finding), finding.severity, blocks
    )


def badges_of(finding: Finding) -> list[Cell]:
    severity = Cell(label(finding.severity), tone=finding.severity)
    return [severity, change_badge(finding.change)] if finding.change else [severity]


def _blocks(survey: Survey, entry: Entry) -> Iterator[Block]:
    finding, image, units = entry.finding, entry.image, survey.units
    yield from picture_rows(survey, entry)
    yield from summary_of(finding, image, units)
    yield from profile_rows(survey, entry)
    yield SideBySide([evidence_of(finding, image, units), conditions_of(image, units)])
    if finding.grades:
        yield grades_of(finding, units)
    if finding.projections:
        yield projections_of(finding, units)
    yield from marks_of(image, units)
    yield from past_of(survey.store, entry.image_id, image, finding, units)
    if (history := survey.history(image.context)) and len(history.observations) > 1:
        yield observation_table(history, units)


def summary_of(finding: Finding, image: Inspection, units: Units) -> Iterator[Tiles | Callout]:
    """The readings, what to do and how far to trust it."""
    if finding.max_c is not None:
        yield _tiles(finding, Readings.of(finding, image, units))
    if finding.action:
        yield Callout("Action", [units.prose(sentences(finding.action))], finding.severity)
    if finding.question:
        yield Callout("Question", [finding.question], "neutral")
    if limits := _limits(finding, image, units):
        yield Callout("Limits", limits, "neutral")


def _tiles(finding: Finding, readings: Readings) -> Tiles:
    tiles = [
        Tile("Suspect, T1", readings.suspect),
        Tile("Reference, T2", readings.reference),
        Tile("Ambient, T0", readings.ambient),
        Tile("Difference, T1 − T2", readings.difference, finding.severity),
        Tile("Rise, T1 − T0", readings.rise),
    ]
    return Tiles([*tiles, Tile("Relative difference, δ", readings.delta)] if finding.heating == "current" else tiles)


def _limits(finding: Finding, image: Inspection, units: Units) -> list[str]:
    span = finding.severity_range and f"the uncertainty allows any grade from {wording.levels(*finding.severity_range)}"
    remarks = (span, *finding.notes, *image.doubts, None if finding.retake == finding.action else finding.retake)
    return list(dict.fromkeys(units.prose(sentences(remark)) for remark in remarks if remark))


def evidence_of(finding: Finding, image: Inspection, units: Units) -> FactList:
    diagnosis, reference = finding.diagnosis, finding.reference
    elsewhere = f" ({wording.image_name(reference.file, reference.frame)})" if reference.file else ""
    cause = f"{sentences(diagnosis.cause).removesuffix('.')} ({diagnosis.trust})" if diagnosis else None
    uncertainty = f"± {units.difference(finding.uncertainty_k)}" if round(finding.uncertainty_k, 1) else None
    return FactList.known(
        "Evidence",
        {
            "Taught part": next((item.name for item in image.equipment if item.id == finding.equipment), None),
            "Heating": listed(label(finding.heating), label(wording.kind(finding) or "").lower()),
            "Reference": units.prose(wording.capitalised(reference.why)) + elsewhere,
            "Ambient": units.prose(wording.capitalised(image.ambient.why)) if image.ambient else "Not known",
            "Since last time": finding.change_note and units.prose(finding.change_note),
            "Likely cause": cause,
            "Follow-up": wording.capitalised(diagnosis.follow_up) if diagnosis else None,
            "Uncertainty": uncertainty,
            "Software said": label(wording.software_said(finding)),
            "Its reference": _first_reference(finding, image, units),
            "Reviewer": label(wording.reviewer_decided(finding)),
            "Reviewer’s note": finding.note,
            "Corrections": units.prose(sentences(*image.corrections)),
        },
    )


def _first_reference(finding: Finding, image: Inspection, units: Units) -> str | None:
    if finding.before_move is None:
        return None
    reference = finding.before_move.reference
    reading = qualified(wording.image_qualifier(image), units.temperature(reference.celsius))
    return listed(None if reference.celsius is None else reading, units.prose(reference.why))


def conditions_of(image: Inspection, units: Units) -> FactList:
    capture, context = image.capture or Capture(), image.context
    scene, position = capture.scene, capture.position

    def given(template: str, value: float | None) -> str | None:
        return None if value is None else template.format(value)

    settings = listed(
        given("emissivity {:.2f}", scene.emissivity),
        given("distance {:.3g} m", scene.distance_m),
        None if scene.reflected_c is None else f"reflected {units.temperature(scene.reflected_c)}",
        None if scene.air_c is None else f"air {units.temperature(scene.air_c)}",
        given("humidity {:.0f} %", scene.humidity_pct),
        None if scene.window_transmission == 1 else given("window transmission {:.2f}", scene.window_transmission),
    )
    rating = listed(given("{:g} kV", context.voltage_kv), given("{:,.0f} A", context.rating_a))
    weather = listed(given("wind {:g} m/s", context.wind_m_s), given("humidity {:.0f} %", context.humidity_pct))
    return FactList.known(
        "Conditions",
        {
            "Load": wording.load(context.load_a, wording.load_pct(context)) or "Not given",
            "Rating": rating,
            "Weather": wording.capitalised(weather) or "Not given",
            "Camera": wording.camera(capture),
            "Settings": wording.capitalised(settings),
            "Temperatures": image.source and wording.capitalised(wording.SOURCES[image.source]),
            "Colour scale": units.temperature_range(*image.scale_c)
            if image.scale_c and image.source == "colour_bar"
            else None,
            "Position": f"{position.latitude_deg:.5f}, {position.longitude_deg:.5f}" if position else None,
            "Remark in file": capture.remark,
            "File notes": units.prose(sentences(*capture.notes)),
        },
    )


def _level_tone(level: Level) -> Tone:
    return "neutral" if level == "none" else level


def grades_of(finding: Finding, units: Units) -> Table:
    columns = [
        Column("Standard", 3.5),
        Column("Grade", 2.0),
        Column("Rule", 3.9),
        Column("Trust and source", 2.6),
    ]
    rows = [
        [
            Cell(grade.standard, "the deciding standard" if index == 0 else ""),
            Cell(
                "No fault" if grade.grade == "none" else wording.capitalised(grade.grade), tone=_level_tone(grade.level)
            ),
            Cell(units.rule(wording.capitalised(grade.rule))),
            Cell(wording.capitalised(grade.trust), grade.source),
        ]
        for index, grade in enumerate(finding.grades)
    ]
    return Table("Grading", columns, rows)


def projections_of(finding: Finding, units: Units) -> Table:
    columns = [Column("Condition", 5), Column("Rise", 2.2, True), Column("T1", 2.4, True), Column("Would be", 2.4)]
    rows = [
        [
            Cell(wording.capitalised(projection.condition), projection.basis),
            Cell(units.difference_range(*projection.rise_k)),
            Cell(units.temperature_range(*projection.max_c)),
            Cell(label(wording.levels(*projection.levels))),
        ]
        for projection in finding.projections
    ]
    return Table("Projections: estimates, which do not set the grade", columns, rows)


def marks_of(image: Inspection, units: Units) -> Iterator[Block]:
    if image.marks:
        yield _marks(image, units)
    yield from line_rows(image, units)


def _marks(image: Inspection, units: Units) -> Table:
    about = wording.image_qualifier(image)
    columns = [
        Column("Mark", 1),
        Column("Label", 5),
        *(Column(name, 2, True) for name in ("Highest", "Mean", "Lowest")),
    ]
    rows = [
        [
            Cell(f"M{index}"),
            Cell(
                listed(mark.label, f"{mark.shape} drawn {'in the camera' if mark.origin == 'camera' else 'in review'}")
            ),
            *(Cell(qualified(about, units.temperature(celsius))) for celsius in (mark.max_c, mark.mean_c, mark.min_c)),
        ]
        for index, mark in enumerate(image.marks, 1)
    ]
    return Table("The thermographer’s own marks", columns, rows)
