"""The whole report, section by section. A section with nothing in it is left out."""

import base64
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from itertools import islice

from thermovolt.languages import Language
from thermovolt.messages import message
from thermovolt.records.inspection import Inspection
from thermovolt.report import wording
from thermovolt.report.content.blocks import Block, Card, Cell, Column, FixedWords, Gallery, Report, Section, Table
from thermovolt.report.content.figures import whole_image_rows
from thermovolt.report.content.finding import finding_page, marks_of
from thermovolt.report.content.history import change_table
from thermovolt.report.content.site import current_defects, defect_table
from thermovolt.report.content.summary import MOST_FINDING_PAGES, summary_section
from thermovolt.report.content.survey import Survey
from thermovolt.report.pictures import THUMBNAIL
from thermovolt.report.units import Units
from thermovolt.report.wording import counted, listed, qualified, sentences
from thermovolt.store.store import Group
from thermovolt.survey.recognition import open_site

MOST_THUMBNAILS = 5000
"""In one section. Later images are listed without a picture, so that the document can still be opened."""


def build_report(survey: Survey) -> Report:
    presentation, details = survey.presentation, survey.presentation.details
    sections = [summary_section(survey), *_findings(survey)]
    builders = (_overruled, _singled_out, _changes, _defects, _not_inspected, _healthy, _not_judged, _unread, _retakes)
    rest = [section for build in builders for section in build(survey)]
    if rest:
        rest[0] = replace(rest[0], new_page=bool(survey.numbers))
    title = details.title or "Thermal inspection report"
    return Report(
        title=title,
        subtitle=listed(details.site, details.client),
        footer=listed(details.company, title, details.job, f"issued {date.today():%Y-%m-%d}"),
        logo_png=base64.b64decode(presentation.logo_base64) or None,
        paper=presentation.paper,
        language=survey.language.code,
        issued=survey.language.moment(date.today()),
        words=_fixed_words(survey.language),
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


def _findings(survey: Survey) -> Iterator[Section]:
    if survey.numbers:
        cut = len(survey.numbers) > MOST_FINDING_PAGES
        introduction = (
            f"The worst {MOST_FINDING_PAGES:,} have a page each; findings.csv has the evidence for all." * cut
        )
        pages = (finding_page(survey, entry) for entry in islice(survey.entries(), MOST_FINDING_PAGES))
        yield Section("findings", "Findings", introduction, pages, new_page=True)


def _overruled(survey: Survey) -> Iterator[Section]:
    if survey.scope.with_dismissed:
        columns = [Column("Where", 3.4), Column("Finding", 3), Column("Software said", 2), Column("Reviewer’s note", 4)]
        rows = (
            [
                Cell(*wording.where(entry.image)),
                Cell(wording.headline(entry.finding), survey.units.difference(entry.finding.difference_k)),
                Cell(wording.label(wording.software_said(entry.finding))),
                Cell(entry.finding.note),
            ]
            for entry in survey.dismissed()
        )
        introduction = "The software reported these and the reviewer dismissed them. They are not counted as findings."
        yield Section("dismissed", "Dismissed", introduction, [Table("", columns, rows)])


def _singled_out(survey: Survey) -> Iterator[Section]:
    def blocks(image_id: int) -> Iterator[Block]:
        image = survey.store.inspection(image_id)
        yield from whole_image_rows(survey, image_id, image)
        yield from marks_of(image, survey.units)

    if image_ids := survey.singled_out():
        introduction = "Images without a finding that the reviewer marked, or set a view for."
        yield Section("marked", "Marked images", introduction, (block for each in image_ids for block in blocks(each)))


def _changes(survey: Survey) -> Iterator[Section]:
    if any(history.change for history in survey.overview.history):
        introduction = "Each asset against the last survey that judged it, part for part and at equal load."
        yield Section("history", "History", introduction, [change_table(survey.overview.history, survey.units)])


def _defects(survey: Survey) -> Iterator[Section]:
    with open_site(survey.store) as site:
        defects = current_defects(site) if site else []
    if defects:
        introduction = "The site’s defects that are not yet verified, and those verified in this round."
        yield Section("defects", "Defects", introduction, [defect_table(defects, survey.units)])


def _not_inspected(survey: Survey) -> Iterator[Section]:
    if assets := survey.overview.not_inspected:
        rows = ([Cell(asset.asset or ""), Cell(asset.bay or ""), Cell(asset.phase or "")] for asset in assets)
        table = Table("", [Column("Asset", 3), Column("Bay", 2), Column("Phase", 1)], rows)
        yield Section(
            "not-inspected", "Not inspected", "These are on the asset list, and no image shows them.", [table]
        )


def _healthy(survey: Survey) -> Iterator[Section]:
    if not (count := survey.overview.counts.healthy):
        return
    notes: dict[str, int] = {}

    def blocks() -> Iterator[Gallery | Table]:
        yield Gallery(
            _card(image, jpeg, _healthy_lines(image, survey.units, notes))
            for image, jpeg in _thumbnails(survey, "healthy")
        )
        if notes:
            rows = ([Cell(str(number)), Cell(survey.units.prose(sentences(doubt)))] for doubt, number in notes.items())
            yield Table(
                "Notes on the healthy images", [Column("Note", 1), Column("What limited the judgement", 12)], rows
            )

    introduction = (
        f"No abnormal heating was found in {counted(count, 'image')}. Each gives its equipment’s highest temperature,"
        " and what was checked down to what size of fault. Nothing is said of what is not listed."
    )
    yield Section("healthy", "Healthy", introduction, blocks())


def _healthy_lines(image: Inspection, units: Units, notes: dict[str, int]) -> list[str]:
    highest_c, about = image.equipment_max_c, wording.image_qualifier(image)
    marks = [(mark.label or mark.shape, mark.max_c) for mark in image.marks]
    numbers = [str(notes.setdefault(doubt, len(notes) + 1)) for doubt in image.doubts]
    return [
        "" if highest_c is None else about + units.temperature(highest_c),
        *wording.checks(image, units),
        listed(*(f"{name} {qualified(about, units.temperature(max_c))}" for name, max_c in marks)),
        f"{counted(len(image.within_limits), 'warm point')} within limits" * bool(image.within_limits),
        f"{counted(len(image.dismissed), 'finding')} dismissed" * bool(image.dismissed),
        units.prose(sentences(*image.corrections)),
        f"note {', '.join(numbers)}" * bool(numbers),
    ]


def _not_judged(survey: Survey) -> Iterator[Section]:
    if count := survey.overview.counts.not_judged:
        cards = (
            _card(image, jpeg, [survey.units.prose(sentences(*image.doubts))])
            for image, jpeg in _thumbnails(survey, "not_judged")
        )
        introduction = f"{counted(count, 'image')} could not be judged, and must not be taken as healthy."
        yield Section("not-judged", "Not judged", introduction, [Gallery(cards, wordy=True)])


def _unread(survey: Survey) -> Iterator[Section]:
    def table(files: Iterable[tuple[str, str | None]]) -> list[Table]:
        rows = ([Cell(file), Cell(sentences(cause))] for file, cause in files)
        return [Table("", [Column("File", 2), Column("Cause", 3)], rows)]

    if count := survey.overview.counts.failed:
        failed = ((wording.image_name(row.file, row.frame), row.error) for row in survey.store.images("failed"))
        yield Section("failed", "Failed", f"{counted(count, 'file')} could not be read.", table(failed))
    if skipped := survey.overview.skipped:
        introduction = f"{counted(len(skipped), 'file')} left out, each for the cause given."
        yield Section("skipped", "Passed over", introduction, table((file.file, file.reason) for file in skipped))


def _retakes(survey: Survey) -> Iterator[Section]:
    if image_ids := survey.scope.to_retake:
        columns = [Column("Images", 4), Column("Why", 4.4), Column("What to do", 3.6)]
        introduction = f"A better image would settle what {counted(len(image_ids), 'image')} left open."
        yield Section("retake", "To retake", introduction, [Table("", columns, _retake_rows(survey))])


def _retake_rows(survey: Survey) -> Iterator[list[Cell]]:
    """One row for each cause, starting with those that left an image unjudged or a finding unsettled."""
    places = defaultdict(list)
    for image in map(survey.store.inspection, survey.scope.to_retake):
        places[image.verdict == "healthy", wording.retake(image)].append(wording.where(image))
    for (_, texts), images in sorted(places.items(), key=lambda cause: cause[0][0]):
        many = Cell(counted(len(images), "image"), "; ".join(listed(*place) for place in images))
        yield [many if len(images) > 1 else Cell(*images[0]), *(Cell(survey.units.prose(text)) for text in texts)]


def _thumbnails(survey: Survey, group: Group) -> Iterator[tuple[Inspection, bytes | None]]:
    for index, (image_id, image) in enumerate(survey.store.inspections(group)):
        yield image, survey.store.pictures(image_id).get(THUMBNAIL) if index < MOST_THUMBNAILS else None


def _card(image: Inspection, jpeg: bytes | None, lines: list[str]) -> Card:
    name, file = wording.where(image)
    return Card(jpeg, name, [line for line in (file, *lines) if line])
