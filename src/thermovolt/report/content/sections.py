"""The whole report, section by section. A section with nothing in it is left out."""

import base64
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from itertools import islice

from thermovolt.languages import Language
from thermovolt.messages import Message, message, plural
from thermovolt.records.inspection import Inspection
from thermovolt.report import wording
from thermovolt.report.content.blocks import Block, Card, Cell, FixedWords, Gallery, Report, Section, Table, columns
from thermovolt.report.content.figures import whole_image_rows
from thermovolt.report.content.finding import SHAPES, finding_page, marks_of
from thermovolt.report.content.history import change_table
from thermovolt.report.content.repairs import MOST_FINDING_PAGES
from thermovolt.report.content.site import defect_table
from thermovolt.report.content.summary import image_count, summary_section, survey_section, unread_files
from thermovolt.report.content.survey import Survey
from thermovolt.report.pictures import THUMBNAIL
from thermovolt.report.wording import listed, qualified, sentences
from thermovolt.store.store import Group

MOST_THUMBNAILS = 5000
"""In one section. Later images are listed without a picture, so that the document can still be opened."""


def build_report(survey: Survey) -> Report:
    presentation, details, language = survey.presentation, survey.presentation.details, survey.language
    sections = [summary_section(survey), survey_section(survey), *_findings(survey)]
    builders = (_overruled, _singled_out, _changes, _defects, _not_inspected, _healthy, _not_judged, _unread, _retakes)
    rest = [section for build in builders for section in build(survey)]
    if rest:
        rest[0] = replace(rest[0], new_page=bool(survey.numbers))
    title, issued = details.title or language.say(message("Thermal inspection report")), language.moment(date.today())
    days = [language.moment(pick(survey.scope.times).date()) for pick in (min, max) if survey.scope.times]
    translated = None if language.code == "en" else language.say(message("translated by a language model"))
    return Report(
        title=title,
        subtitle=listed(details.site, details.client, language.span(*days) if days else None),
        footer=listed(
            details.company, title, details.job, language.say(message("issued {day}", day=issued)), translated
        ),
        logo_png=base64.b64decode(presentation.logo_base64) or None,
        paper=presentation.paper,
        language=language.code,
        issued=issued,
        words=_fixed_words(language),
        sections=sections + rest,
    )


def _fixed_words(language: Language) -> FixedWords:
    return FixedWords(
        page_of=language.say(message("Page {page} of {pages}", page="{page}", pages="{pages}")),
        continued=language.say(message("Finding {number}, continued", number="{number}")),
        logo=language.say(message("Logo")),
        font=language.say(message("Font")),
        colon=language.punctuation(":"),
    )


def _section(
    survey: Survey, anchor: str, title: Message, introduction: Message | None, blocks: Iterable[Block]
) -> Section:
    return Section(anchor, survey.language.say(title), sentences(introduction, language=survey.language), blocks)


def _findings(survey: Survey) -> Iterator[Section]:
    if survey.numbers:
        cut = message(
            "The worst {most:,} have a page each; findings.csv has the evidence for all.", most=MOST_FINDING_PAGES
        )
        introduction = cut if len(survey.numbers) > MOST_FINDING_PAGES else None
        pages = (finding_page(survey, entry) for entry in islice(survey.entries(), MOST_FINDING_PAGES))
        yield replace(_section(survey, "findings", message("Findings"), introduction, pages), new_page=True)


def _overruled(survey: Survey) -> Iterator[Section]:
    if not survey.scope.with_dismissed:
        return
    language = survey.language
    widths = {
        message("Where"): 3.4,
        message("Finding"): 3,
        message("Software’s grade"): 2,
        message("Reviewer’s note"): 4,
    }
    rows = (
        [
            Cell(*wording.where(entry.image, language)),
            Cell(wording.headline(entry.finding, language), language.difference(entry.finding.difference_k)),
            Cell(wording.title(wording.software_said(entry.finding), language)),
            Cell(entry.finding.note),
        ]
        for entry in survey.dismissed()
    )
    introduction = message(
        "The software reported these and the reviewer dismissed them. They are not counted as findings."
    )
    table = Table("", columns(language, widths), rows)
    yield _section(survey, "dismissed", message("Dismissed findings"), introduction, [table])


def _singled_out(survey: Survey) -> Iterator[Section]:
    def blocks(image_ids: list[int]) -> Iterator[Block]:
        for image_id in image_ids:
            image = survey.image(image_id)
            yield from whole_image_rows(survey, image_id, image)
            yield from marks_of(image, survey.language)

    if image_ids := survey.singled_out():
        introduction = message("Images without a finding that the reviewer marked or adjusted.")
        yield _section(survey, "marked", message("Marked images"), introduction, blocks(image_ids))


def _changes(survey: Survey) -> Iterator[Section]:
    if any(history.change for history in survey.overview.history):
        introduction = message(
            "Each asset against the last survey that judged it. Heating by current grows with the load, so the earlier"
            " difference is first brought to today’s load. The figures are those of the asset’s worst fault."
        )
        table = change_table(survey.overview.history, survey.language)
        yield _section(survey, "history", message("History"), introduction, [table])


def _defects(survey: Survey) -> Iterator[Section]:
    if survey.defects:
        introduction = message(
            "Every defect of the site not yet verified as repaired, and those verified in this round. A defect keeps"
            " its number from survey to survey."
        )
        table = defect_table(survey.defects, survey.language)
        yield _section(survey, "defects", message("Defect register"), introduction, [table])


def _not_inspected(survey: Survey) -> Iterator[Section]:
    if assets := survey.overview.not_inspected:
        rows = ([Cell(asset.asset or ""), Cell(asset.bay or ""), Cell(asset.phase or "")] for asset in assets)
        widths = {message("Asset"): 3.0, message("Bay"): 2, message("Phase"): 1}
        introduction = message("These are on the asset list, and no image shows them.")
        table = Table("", columns(survey.language, widths), rows)
        yield _section(survey, "not-inspected", message("Not inspected"), introduction, [table])


def _healthy(survey: Survey) -> Iterator[Section]:
    if not (count := survey.overview.counts.healthy):
        return
    language = survey.language
    notes: dict[str, int] = {}

    def blocks() -> Iterator[Gallery | Table]:
        yield Gallery(
            _card(image, jpeg, _healthy_lines(image, language, notes), language)
            for image, jpeg in _thumbnails(survey, "healthy")
        )
        if notes:
            rows = ([Cell(str(number)), Cell(sentences(doubt, language=language))] for doubt, number in notes.items())
            widths = {message("No."): 1.0, message("What limited the judgement"): 12}
            yield Table(language.say(message("Notes on the healthy images")), columns(language, widths), rows)

    introduction = message(
        "No abnormal heating was found in {images}. Under each stand its equipment’s highest temperature, what was"
        " checked, and the smallest fault that would have shown. Nothing is said of what is not listed.",
        images=image_count(count),
    )
    yield _section(survey, "healthy", message("Healthy"), introduction, blocks())


def _healthy_lines(image: Inspection, language: Language, notes: dict[str, int]) -> list[str]:
    highest_c, about, say = image.equipment_max_c, wording.image_qualifier(image), language.say
    marks = [
        (f"{say(SHAPES[mark.shape])} {wording.name(mark.label, language)}".strip(), mark.max_c) for mark in image.marks
    ]
    numbers = language.punctuation(",").join(str(notes.setdefault(doubt, len(notes) + 1)) for doubt in image.doubts)
    warm, dismissed = len(image.within_limits), len(image.dismissed)
    return [
        "" if highest_c is None else about + language.temperature(highest_c),
        *wording.checks(image, language),
        listed(
            *(
                wording.with_colon(name, qualified(about, language.temperature(max_c)), language)
                for name, max_c in marks
            )
        ),
        say(plural("{count:,} warm point within limits", "{count:,} warm points within limits", warm)) if warm else "",
        say(plural("{count:,} finding dismissed", "{count:,} findings dismissed", dismissed)) if dismissed else "",
        sentences(*image.corrections, language=language),
        numbers and say(message("see note {numbers}", numbers=numbers)),
    ]


def _not_judged(survey: Survey) -> Iterator[Section]:
    if count := survey.overview.counts.not_judged:
        cards = (
            _card(image, jpeg, [sentences(*image.doubts, language=survey.language)], survey.language)
            for image, jpeg in _thumbnails(survey, "not_judged")
        )
        introduction = plural(
            "{count:,} image could not be judged, and must not be taken as healthy.",
            "{count:,} images could not be judged, and must not be taken as healthy.",
            count,
        )
        yield _section(survey, "not-judged", message("Not judged"), introduction, [Gallery(cards, wordy=True)])


def _unread(survey: Survey) -> Iterator[Section]:
    language = survey.language

    def table(files: Iterable[tuple[str, str | None]]) -> list[Table]:
        rows = ([Cell(file), Cell(sentences(cause, language=language))] for file, cause in files)
        return [Table("", columns(language, {message("File"): 2, message("Cause"): 3}), rows)]

    if count := survey.overview.counts.failed:
        images = survey.images("failed")
        failed = ((wording.image_name(image.file, image.frame, language), image.error) for _, image in images)
        yield _section(survey, "failed", message("Files not read"), unread_files(count), table(failed))
    if skipped := survey.overview.skipped:
        introduction = plural("{count:,} file was left out.", "{count:,} files were left out.", len(skipped))
        files = ((file.file, file.reason) for file in skipped)
        yield _section(survey, "skipped", message("Files left out"), introduction, table(files))


def _retakes(survey: Survey) -> Iterator[Section]:
    if image_ids := survey.scope.to_retake:
        widths = {message("Images"): 4, message("Why"): 4.4, message("What to do"): 3.6}
        introduction = message(
            "A better image would settle what {images} left open.", images=image_count(len(image_ids))
        )
        table = Table("", columns(survey.language, widths), _retake_rows(survey))
        yield _section(survey, "retake", message("To retake"), introduction, [table])


def _retake_rows(survey: Survey) -> Iterator[list[Cell]]:
    """One row for each cause, starting with those that left an image unjudged or a finding unsettled."""
    places, language = defaultdict(list), survey.language
    for image in map(survey.image, survey.scope.to_retake):
        places[image.verdict == "healthy", wording.retake(image, language)].append(wording.where(image, language))
    for (_, texts), images in sorted(places.items(), key=lambda cause: cause[0][0]):
        names = language.punctuation(";").join(listed(*place) for place in images)
        many = Cell(language.say(image_count(len(images))), names)
        yield [many if len(images) > 1 else Cell(*images[0]), *map(Cell, texts)]


def _thumbnails(survey: Survey, group: Group) -> Iterator[tuple[Inspection, bytes | None]]:
    for index, (image_id, image) in enumerate(survey.images(group)):
        yield image, survey.store.pictures(image_id).get(THUMBNAIL) if index < MOST_THUMBNAILS else None


def _card(image: Inspection, jpeg: bytes | None, lines: list[str], language: Language) -> Card:
    name, file = wording.where(image, language)
    return Card(jpeg, name, [line for line in (file, *lines) if line])
