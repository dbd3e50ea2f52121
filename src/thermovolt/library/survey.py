"""Inspecting, reviewing and reporting whole surveys."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

from thermovolt.messages import message, plural
from thermovolt.records.corrections import Correction, Decide, Step
from thermovolt.records.errors import InputError
from thermovolt.records.inspection import Inspection, Severity
from thermovolt.records.problems import plainly
from thermovolt.records.results import Overview
from thermovolt.records.thermogram import Thermogram
from thermovolt.report.options import ReportOptions
from thermovolt.report.pictures import render_pictures
from thermovolt.report.writing import Written, write_reports
from thermovolt.store.folder import STORE_FILE, is_output_name, locked
from thermovolt.store.store import FindingRow, ImageRow, Store
from thermovolt.survey.coco import export_labels
from thermovolt.survey.outputs import publish
from thermovolt.survey.overview import context_problems, edited_rules, overview_of
from thermovolt.survey.plan import SurveyPlan, settings_in_words
from thermovolt.survey.review import Reviewer
from thermovolt.survey.runner import Progress, RunSummary, run_survey
from thermovolt.survey.settings import Settings

PathName = str | PathLike[str]


@dataclass(frozen=True)
class SurveyRun(RunSummary):
    """What `inspect_survey` did."""

    reports: Written


def inspect_survey(
    paths: PathName | Iterable[PathName],
    out: PathName,
    settings: Settings | None = None,
    *,
    report: ReportOptions | None = None,
    add: bool = False,
    replace: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress = lambda done, total: None,
) -> SurveyRun:
    """Inspect files, folders or wildcards into the survey in `out`, and write its reports.

    Only new or changed files are measured; with no paths, the survey's own are brought up to the `settings`.
    Raises ResultsAtRiskError if the survey has results of other files, unless told to `add` to them or `replace` them.
    The work is done in this process, unless it is given to a Dask `cluster` or to so many `workers`. Those import the
    calling script, which then needs `if __name__ == "__main__":`.

    >>> import thermovolt
    >>> run = thermovolt.inspect_survey("card", "may", thermovolt.Settings(ambient_c=18, load_pct=60))
    >>> run.counts.images, run.counts.with_findings
    (2, 1)
    >>> [path.name for path in run.reports.paths]
    ['results.json', 'findings.csv', 'report.html']
    """
    folder, settings, report = Path(out), settings or Settings(), report or ReportOptions()
    sheet = settings.context
    if sheet and is_output_name(sheet.name.lower()) and sheet.resolve().parent == folder.resolve():
        raise InputError(f"{sheet} has the name of one of the survey's reports; rename it, or choose another folder")
    report.check()
    inputs = [Path(paths)] if isinstance(paths, str | PathLike) else list(map(Path, paths))
    if not inputs and not (folder / STORE_FILE).is_file():
        raise InputError(f"no files were given, and {folder} holds no survey")
    is_in_process = workers is None and cluster is None
    summary = run_survey(
        inputs,
        folder,
        settings,
        render=render_pictures,
        workers=1 if is_in_process else workers,
        executor=ThreadPoolExecutor if is_in_process else None,
        cluster=cluster,
        previous=settings.earlier_surveys(),
        excluded=[path for path in (sheet, report.logo, report.template) if isinstance(path, Path)],
        add=add,
        replace=replace,
        progress=progress,
    )
    with open_survey(folder) as survey:
        return SurveyRun(**vars(summary), reports=survey.write_reports(report))


def open_survey(folder: PathName, *, author: str = "") -> "Survey":
    """Open what `inspect_survey` or the `inspect` command left in a folder. Corrections are logged as by `author`.

    >>> import thermovolt
    >>> _ = thermovolt.inspect_survey("card", "may")
    >>> with thermovolt.open_survey("may", author="Ana") as survey:
    ...     worst = survey.findings()[0]
    ...     _ = survey.regrade(worst, "critical", note="Arcing heard")
    ...     _ = survey.write_reports(thermovolt.ReportOptions(xlsx=True, details={"client": "Northern Grid"}))
    ...     print(worst.image.file, survey.findings()[0].finding.severity)
    bay1/hot.jpg critical
    """
    return Survey(Store(Path(folder)), author)


class Survey:
    """An open survey, for one thread at a time. Use it in a `with` block.

    An image goes by its id, which stays the same through reruns. A correction regrades at once, and either takes
    effect whole or raises InputError and changes nothing.
    """

    def __init__(self, store: Store, author: str = "") -> None:
        self.folder, self._store = store.folder, store
        self._reviewer = Reviewer(store, render_pictures, author)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def overview(self) -> Overview:
        """The totals, the history, and what was not inspected."""
        return overview_of(self._store)

    def settings(self) -> dict[str, str]:
        """The standard, and whatever else is in force and not the default, in words."""
        return settings_in_words(self._store)

    def context_problems(self) -> list[str]:
        """Rows of the context sheet that fit no image, fit too many, or disagree."""
        return context_problems(self._store)

    def images(self, *, worst_first: bool = False) -> list[ImageRow]:
        return self._store.images(worst_first=worst_first)

    def findings(self, *, unreviewed: bool = False, dismissed: bool = False) -> list[FindingRow]:
        """Worst first: only the `unreviewed`, or with the `dismissed` too, if asked."""
        return self._store.findings(unreviewed=unreviewed, dismissed=dismissed)

    def inspection(self, image: int) -> Inspection:
        return self._store.inspection(image)

    def thermogram(self, image: int) -> Thermogram:
        """The image's temperatures under its corrections. It needs the camera file."""
        return self._reviewer.thermogram(image)

    def accept(self, row: FindingRow, note: str | None = None) -> Step:
        return self.correct(Decide(finding=row.finding.id, decision="accepted", note=note), row.image.id)

    def dismiss(self, row: FindingRow, note: str | None = None) -> Step:
        return self.correct(Decide(finding=row.finding.id, decision="dismissed", note=note), row.image.id)

    def regrade(self, row: FindingRow, severity: Severity, note: str | None = None) -> Step:
        with plainly():
            decision = Decide(finding=row.finding.id, decision="regraded", severity=severity, note=note)
        return self.correct(decision, row.image.id)

    def correct(self, correction: Correction, *images: int) -> Step:
        """Make one correction. Context and scene parameters can go to many images; all else to one.

        >>> import thermovolt
        >>> _ = thermovolt.inspect_survey("card", "may")
        >>> with thermovolt.open_survey("may") as survey:
        ...     everything = [image.id for image in survey.images()]
        ...     _ = survey.correct(thermovolt.AssignContext(context={"bay": "North"}), *everything)
        ...     print([image.bay for image in survey.images()])
        ...     _ = survey.undo()
        ...     print([image.bay for image in survey.images()])
        ['North', 'North']
        [None, None]
        """
        return self._reviewer.apply(correction, images)

    def undo(self, step: int | None = None) -> Step:
        """By default the latest step that holds."""
        return self._reviewer.undo(step)

    def redo(self, step: int | None = None) -> Step:
        """By default the step that was undone last."""
        return self._reviewer.redo(step)

    def steps(self, image: int | None = None) -> list[Step]:
        """The log of corrections, of one image or of all, newest first."""
        return self._reviewer.steps(image)

    def write_reports(self, options: ReportOptions | None = None) -> Written:
        """Write `results.json`, `findings.csv`, `report.html` and the documents asked for into the survey's folder."""
        with locked(self.folder):
            written = write_reports(self._store, options)
        return Written(written.paths, (*written.notices, *edited_rules(SurveyPlan.of(self._store))))

    def write_labels(self, target: PathName | None = None, *, unreviewed: bool = False) -> Written:
        """Write the corrected or confirmed outlines, or all, as COCO; by default to the survey's `labels.json`."""
        path = Path(target) if target else self.folder / "labels.json"

        def write(scratch: Path) -> str:
            images, outlines = export_labels(self._store, scratch, unreviewed=unreviewed)
            held = plural("{count:,} outline", "{count:,} outlines", outlines)
            source = plural("{count:,} image", "{count:,} images", images)
            return message("{name} holds {outlines} of {images}.", name=path.name, outlines=held, images=source)

        return Written((path,), (write(path),) if target else tuple(publish(self._store, {path.name: write})))
