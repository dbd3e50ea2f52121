"""A report's opening: the outcome, the survey's particulars, the list of findings and the signatures."""

from collections.abc import Iterator

from thermovolt.messages import message
from thermovolt.records.inspection import SEVERITY_RANK, Severity
from thermovolt.records.results import Counts
from thermovolt.report import wording
from thermovolt.report.content.blocks import (
    Block,
    Callout,
    Cell,
    Column,
    Fact,
    FactList,
    Section,
    Share,
    ShareBar,
    SideBySide,
    Signatures,
    Table,
    Tile,
    Tiles,
)
from thermovolt.report.content.readings import Readings
from thermovolt.report.content.survey import Entry, Survey
from thermovolt.report.pictures import THUMBNAIL
from thermovolt.report.wording import counted, label, listed

MOST_FINDING_PAGES = 1000
_WORST_FIRST: list[Severity] = sorted(SEVERITY_RANK, key=SEVERITY_RANK.__getitem__, reverse=True)
_WIDESPREAD_SHARE = 0.25
_MOST_CAMERAS = 4
_UNFINISHED = "The inspection was interrupted, and the files it did not reach may hold faults. Run it again to finish."
_KEY = (
    "T1 is the suspect point, T2 its healthy reference and T0 the ambient; δ = (T1 − T2) / (T1 − T0)."
    " ≈ marks an estimate, and ≥ or ≤ a point beyond the scale. Undetermined means that the image cannot settle the"
    " grade. A rule’s trust mark says how it was confirmed; check an unverified one against the standard’s own text.",
)


def summary_section(survey: Survey) -> Section:
    return Section("summary", "Summary", outcome(survey), _blocks(survey))


def outcome(survey: Survey) -> str:
    """The result in a sentence or two, which never lets an unjudged image pass as healthy."""
    counts = survey.overview.counts
    judged = counts.healthy + counts.with_findings
    if survey.numbers:
        findings, images = counted(len(survey.numbers), "finding"), counted(counts.images, "image")
        found = f"{findings} in {counts.with_findings:,} of {images}"
    else:
        found = f"no abnormal heating in the {counted(judged, 'image')} judged" if judged else "no image was judged"
    missing = survey.overview.not_inspected
    return wording.sentences(
        f"this survey is incomplete, with {counted(survey.unreached, 'file')} left" if survey.unreached else None,
        found,
        f"{counts.critical:,} critical, to be acted on at once" if counts.critical else None,
        f"{counted(counts.not_judged, 'image')} could not be judged" if counts.not_judged else None,
        f"{counted(counts.failed, 'file')} could not be read" if counts.failed else None,
        f"{counted(len(missing), 'listed asset')} not inspected" if missing else None,
    )


def particulars(survey: Survey) -> list[FactList]:
    details, scope, standards = survey.presentation.details, survey.scope, survey.overview.standards
    times = dict.fromkeys(wording.moment(pick(scope.times, default=None)) for pick in (min, max))
    cameras = [camera for camera, _ in scope.cameras.most_common(_MOST_CAMERAS)]
    if len(scope.cameras) > _MOST_CAMERAS:
        cameras.append(f"and {len(scope.cameras) - _MOST_CAMERAS} more")
    winds = dict.fromkeys(f"{pick(scope.winds_m_s):g}" for pick in (min, max) if scope.winds_m_s)
    ambients_c, about = scope.ambients_c, wording.ABOUT if scope.has_estimated_ambient else ""
    occasion = {
        "Client": details.client,
        "Site": details.site,
        "Job": details.job,
        "Images taken": " to ".join(times) or "The files give no date",
        "Weather": details.weather,
        "Ambient": about + survey.units.temperature_range(min(ambients_c), max(ambients_c)) if ambients_c else None,
        "Wind": f"{' to '.join(winds)} m/s" if winds else None,
    }
    method = {
        "Thermographer": listed(details.thermographer, details.qualification),
        "Assistants": details.assistants,
        "Company": details.company,
        "Camera": "; ".join(cameras),
        "Calibration": details.calibration,
        "Graded by": standards[0] if standards else None,
        "Shown beside it": "; ".join(standards[1:]),
    }
    return [FactList.known("Survey", occasion), FactList.known("Method", method)]


def _blocks(survey: Survey) -> Iterator[Block]:
    counts = survey.overview.counts
    if survey.unreached:
        yield Callout("Warning", [_UNFINISHED], "critical")
    totals = {severity: getattr(counts, severity) for severity in _WORST_FIRST}
    yield Tiles([Tile(label(name), f"{total:,}", name if total else None) for name, total in totals.items()])
    if counts.images:
        yield _coverage(counts)
    if remarks := survey.presentation.details.remarks:
        yield Callout("Remarks", remarks.splitlines(), "neutral")
    least = max(2, _WIDESPREAD_SHARE * (counts.healthy + counts.with_findings))
    widespread = [(doubt, count) for doubt, count in survey.scope.doubts.most_common() if count >= least]
    if widespread:
        lines = [
            survey.units.prose(f"{wording.capitalised(doubt)} ({counted(count, 'image')})")
            for doubt, count in widespread
        ]
        yield Callout("Limits", lines, "undetermined")
    if lines := _reading_notes(survey):
        yield Callout("Notes", lines, "neutral")
    yield SideBySide(particulars(survey))
    if survey.numbers:
        columns = [Column("No.", 0.7), Column("Image", 1.1), Column("Severity", 1.75), Column("Finding", 3.3)]
        columns += [Column("Where", 3.7), Column("T1", 1.5, numeric=True), Column("T1 − T2", 1.3, numeric=True)]
        yield Table("Findings, worst first", columns, (_finding_row(survey, entry) for entry in survey.entries()))
        yield Callout("Key", _KEY, "neutral")
    yield _signatures(survey)


def _reading_notes(survey: Survey) -> list[str]:
    """A healthy image has no page of its own to say what was assumed."""
    scope = survey.scope
    return [
        f"{survey.units.prose(note)} ({scope.first_noted[note]}{f' and {count - 1:,} more' * (count > 1)})"
        for note, count in scope.notes.most_common()
    ]


def _coverage(counts: Counts) -> ShareBar:
    shares = [
        Share(f"{counts.with_findings:,} with findings", counts.with_findings, "serious"),
        Share(f"{counts.healthy:,} healthy", counts.healthy, "good"),
        Share(f"{counts.not_judged:,} not judged", counts.not_judged, "neutral"),
        Share(f"{counts.failed:,} failed", counts.failed, "failed"),
    ]
    return ShareBar(message("Images"), [share for share in shares if share.count])


def _finding_row(survey: Survey, entry: Entry) -> list[Cell]:
    finding, image = entry.finding, entry.image
    link = entry.anchor if entry.number <= MOST_FINDING_PAGES else None
    readings = Readings.of(finding, image, survey.units)
    state = listed(f"{finding.heating} heating", finding.change, finding.review.decision if finding.review else None)
    return [
        Cell(str(entry.number), link=link),
        Cell("", jpeg=survey.store.pictures(entry.image_id).get(THUMBNAIL) if link else None),
        Cell(label(finding.severity), tone=finding.severity),
        Cell(wording.headline(finding), state, link=link),
        Cell(*wording.where(image)),
        Cell(readings.suspect),
        Cell(readings.difference),
    ]


def _signatures(survey: Survey) -> Signatures:
    unreviewed, total = survey.overview.counts.unreviewed, len(survey.numbers)
    statement = f"Prepared with {survey.overview.software}."
    if unreviewed:
        statement += f" Not yet reviewed: {unreviewed:,} of {counted(total, 'finding')}."
    elif total:
        statement += " Every finding has been reviewed."
    details = survey.presentation.details
    return Signatures(
        message("Sign-off"),
        statement,
        [Fact("Thermographer", listed(details.thermographer, details.qualification)), Fact("Approved by", "")],
        message("Signature and date"),
    )
