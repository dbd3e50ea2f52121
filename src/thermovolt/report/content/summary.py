"""A report's opening: the outcome and what to repair; then the survey's particulars and the signatures."""

from collections.abc import Iterator

from thermovolt.languages import Language
from thermovolt.messages import Message, message, plural
from thermovolt.records import terms
from thermovolt.records.inspection import SEVERITY_RANK, Severity
from thermovolt.records.results import Counts
from thermovolt.report import wording
from thermovolt.report.content.blocks import (
    Block,
    Callout,
    Fact,
    FactList,
    Section,
    Share,
    ShareBar,
    SideBySide,
    Signatures,
    Tile,
    Tiles,
)
from thermovolt.report.content.repairs import how_dates_are_set, repair_table
from thermovolt.report.content.survey import Survey
from thermovolt.report.theme import Tone
from thermovolt.report.wording import listed, title

_WORST_FIRST: list[Severity] = sorted(SEVERITY_RANK, key=SEVERITY_RANK.__getitem__, reverse=True)
_WIDESPREAD_SHARE = 0.25
_MOST_CAMERAS = 4
_UNFINISHED = message(
    "The inspection was interrupted, and the files it did not reach may hold faults. Run it again to finish."
)
_TRANSLATED = message(
    "Translated from English by a language model and not checked by a person. In case of doubt, the English report"
    " and the standard’s own text prevail."
)
_KEY = (
    message(
        "T1 is the abnormal point, T2 a healthy point to compare it with, and T0 the ambient. The difference is"
        " T1 − T2, and the relative difference δ is (T1 − T2) / (T1 − T0)."
    ),
    message("≈ marks an estimate, and ≥ or ≤ a point beyond the scale."),
    message("Undetermined means that the image cannot settle the grade."),
    message("Each rule says how it was confirmed. Check an unverified one against the standard’s own text."),
)


def summary_section(survey: Survey) -> Section:
    return Section("summary", survey.language.say(message("Summary")), outcome(survey), _summary_blocks(survey))


def survey_section(survey: Survey) -> Section:
    return Section("survey", survey.language.say(message("About this survey")), "", _survey_blocks(survey))


def image_count(count: int) -> Message:
    return plural("{count:,} image", "{count:,} images", count)


def outcome(survey: Survey) -> str:
    """The result in a sentence or two, which never lets an unjudged image pass as healthy."""
    counts, unreached = survey.overview.counts, survey.unreached
    judged, missing = counts.healthy + counts.with_findings, len(survey.overview.not_inspected)
    shown = {defect.number for defect in survey.defect_of.values()}
    left_open = sum(each.state in ("open", "work_ordered") and each.number not in shown for each in survey.defects)
    if survey.numbers:
        found = plural(
            "{count:,} finding in {affected:,} of {images}",
            "{count:,} findings in {affected:,} of {images}",
            len(survey.numbers),
            affected=counts.with_findings,
            images=image_count(counts.images),
        )
    elif judged:
        found = plural(
            "no abnormal heating in the {count:,} image judged",
            "no abnormal heating in the {count:,} images judged",
            judged,
        )
    else:
        found = message("no image was judged")
    remarks = [
        plural(
            "this survey is incomplete, with {count:,} file left",
            "this survey is incomplete, with {count:,} files left",
            unreached,
        ),
        found,
        plural(
            "{count:,} is critical, to be acted on at once",
            "{count:,} are critical, to be acted on at once",
            counts.critical,
        ),
        plural(
            "{count:,} with a lower grade may be critical",
            "{count:,} with lower grades may be critical",
            survey.maybe_critical,
        ),
        plural("{count:,} earlier defect is still open", "{count:,} earlier defects are still open", left_open),
        plural("{count:,} image could not be judged", "{count:,} images could not be judged", counts.not_judged),
        unread_files(counts.failed),
        plural("{count:,} listed asset was not inspected", "{count:,} listed assets were not inspected", missing),
    ]
    return wording.sentences(*(each for each in remarks if each.values.get("count") != 0), language=survey.language)


def unread_files(count: int) -> Message:
    return plural("{count:,} file could not be read", "{count:,} files could not be read", count)


def particulars(survey: Survey) -> list[FactList]:
    details, scope, language = survey.presentation.details, survey.scope, survey.language
    standards, semicolon = [language.say(name) for name in survey.overview.standards], language.punctuation(";")
    times = language.span(*(wording.moment(pick(scope.times, default=None), language) for pick in (min, max)))
    cameras = [camera for camera, _ in scope.cameras.most_common(_MOST_CAMERAS)]
    if len(scope.cameras) > _MOST_CAMERAS:
        cameras.append(language.say(message("and {more:,} more", more=len(scope.cameras) - _MOST_CAMERAS)))
    winds = [language.number(pick(scope.winds_m_s), "g") for pick in (min, max) if scope.winds_m_s]
    ambients_c, about = scope.ambients_c, wording.ABOUT if scope.has_estimated_ambient else ""
    ambient = about + language.temperature_range(min(ambients_c), max(ambients_c)) if ambients_c else None
    occasion = {
        message("Client"): details.client,
        message("Site"): details.site,
        message("Job"): details.job,
        message("Images taken"): times or language.say(message("The files give no date")),
        message("Weather"): details.weather,
        message("Ambient"): ambient,
        message("Wind"): f"{language.span(*winds)} m/s" if winds else None,
    }
    method = {
        message("Thermographer"): listed(details.thermographer, details.qualification),
        message("Assistants"): details.assistants,
        message("Company"): details.company,
        message("Camera"): semicolon.join(cameras),
        message("Calibration"): details.calibration,
        message("Graded by"): standards[0] if standards else None,
        message("Other standards"): semicolon.join(standards[1:]),
        message("Translation"): None if language.code == "en" else language.say(_TRANSLATED),
    }
    return [FactList.known(message("Survey"), occasion, language), FactList.known(message("Method"), method, language)]


def _summary_blocks(survey: Survey) -> Iterator[Block]:
    counts, language = survey.overview.counts, survey.language
    if survey.unreached:
        yield Callout(language.say(message("Warning")), [language.say(_UNFINISHED)], "critical")
    totals = {severity: getattr(counts, severity) for severity in _WORST_FIRST}
    yield Tiles(
        [
            Tile(title(terms.SEVERITIES[severity], language), language.number(total, ","), severity if total else None)
            for severity, total in totals.items()
        ]
    )
    if survey.numbers:
        yield repair_table(survey)
    if counts.images:
        yield _coverage(counts, language)
    if remarks := survey.presentation.details.remarks:
        yield Callout(language.say(message("Remarks")), remarks.splitlines(), "neutral")
    least = max(2, _WIDESPREAD_SHARE * (counts.healthy + counts.with_findings))
    lines = [
        wording.with_aside(title(doubt, language), image_count(count), language)
        for doubt, count in survey.scope.doubts.most_common()
        if count >= least
    ]
    if lines:
        yield Callout(language.say(message("Limitations")), lines, "undetermined")


def _survey_blocks(survey: Survey) -> Iterator[Block]:
    language = survey.language
    yield SideBySide(particulars(survey))
    if lines := _reading_notes(survey):
        yield Callout(language.say(message("Notes")), lines, "neutral")
    if survey.numbers:
        key = [wording.sentences(*_KEY, language=language), language.say(how_dates_are_set(survey))]
        yield Callout(language.say(message("How to read it")), key, "neutral")
    yield _signatures(survey)


def _reading_notes(survey: Survey) -> list[str]:
    """A healthy image has no page of its own to say what was assumed."""
    scope, language = survey.scope, survey.language

    def files(note: str, count: int) -> str:
        first = scope.first_noted[note]
        return first if count == 1 else message("{file} and {more:,} more", file=first, more=count - 1)

    return [
        wording.with_aside(title(note, language), files(note, count), language)
        for note, count in scope.notes.most_common()
    ]


def _coverage(counts: Counts, language: Language) -> ShareBar:
    shares: list[tuple[Message, int, Tone]] = [
        (terms.VERDICTS["findings"], counts.with_findings, "serious"),
        (terms.VERDICTS["healthy"], counts.healthy, "good"),
        (terms.VERDICTS["not_judged"], counts.not_judged, "neutral"),
        (message("not read"), counts.failed, "failed"),
    ]
    return ShareBar(
        language.say(message("Images")),
        [
            Share(language.say(message("{images:,} {verdict}", images=count, verdict=verdict)), count, tone)
            for verdict, count, tone in shares
            if count
        ],
    )


def _signatures(survey: Survey) -> Signatures:
    unreviewed, total, say = survey.overview.counts.unreviewed, len(survey.numbers), survey.language.say
    statement = [message("Prepared with {software}.", software=survey.overview.software)]
    if unreviewed:
        statement.append(
            plural(
                "Not yet reviewed: {unreviewed:,} of {count:,} finding.",
                "Not yet reviewed: {unreviewed:,} of {count:,} findings.",
                total,
                unreviewed=unreviewed,
            )
        )
    elif total:
        statement.append(message("Every finding has been reviewed."))
    details, colon = survey.presentation.details, survey.language.punctuation(":").rstrip()
    signers = [
        Fact(say(message("Thermographer")) + colon, listed(details.thermographer, details.qualification)),
        Fact(say(message("Approved by")) + colon, ""),
    ]
    said = wording.sentences(*statement, language=survey.language)
    return Signatures(say(message("Sign-off")), said, signers, say(message("Signature and date")))
