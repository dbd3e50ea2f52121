"""What `inspect` shows while it runs and when it is done."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.table import Column, Table
from rich.text import Text

from thermovolt.cli.app import EXIT_INTERRUPTED, EXIT_SOME_FAILED
from thermovolt.context.book import ContextBook
from thermovolt.languages import Language
from thermovolt.library.survey import SurveyRun, inspect_survey
from thermovolt.records.results import Counts
from thermovolt.report import wording
from thermovolt.report.content.history import asset_badge
from thermovolt.report.content.site import site_lines
from thermovolt.report.options import ReportOptions, remembered
from thermovolt.store.store import FindingRow, Store
from thermovolt.survey import runner
from thermovolt.survey.overview import context_problems, overview_of
from thermovolt.survey.plan import SettingChange
from thermovolt.survey.settings import Settings
from thermovolt.survey.workers import available_cores

_FINDINGS_SHOWN = 10
_LINES_SHOWN = 5
_STYLES = {"critical": "bold red", "serious": "dark_orange", "undetermined": "magenta", "minor": "yellow"}


def inspect_and_show(
    paths: Sequence[Path],
    out: Path,
    settings: Settings,
    report: ReportOptions,
    *,
    add: bool = False,
    replace: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
) -> None:
    """Ends the command with the status that the outcome calls for."""
    try:
        with progress_bar() as progress:
            run = inspect_survey(
                *(paths, out, settings),
                report=report,
                add=add,
                replace=replace,
                workers=workers if workers or cluster else available_cores(),
                cluster=cluster,
                progress=progress,
            )
    except KeyboardInterrupt:
        typer.echo("Interrupted. What was done is kept: run the same command to go on.", err=True)
        raise typer.Exit(EXIT_INTERRUPTED) from None
    with Store(out) as store:
        _show_survey(store, run)
    if run.counts.failed or not run.counts.images:
        raise typer.Exit(EXIT_SOME_FAILED)


def settings_lines(settings: Mapping[str, str], changes: Sequence[SettingChange]) -> list[str]:
    lines = [f"Settings: {', '.join(f'{name} {words}' for name, words in settings.items())}"]
    lines += [f"Changed: {'; '.join(map(str, changes))}"] if changes else []
    return list(map(wording.plain, lines))


def run_lines(run: runner.RunSummary) -> Iterator[str]:
    """The settings in force, and what the run did to the results that were there."""
    yield from settings_lines(run.settings, run.changes)
    if run.changes:
        regraded = wording.counted(run.regraded, "image")
        yield f"That took measuring {wording.counted(run.measured, 'file')}, and gave {regraded} another grade."
    if run.set_aside:
        yield f"The survey that was here is now in {run.set_aside}."
    if run.left_out:
        yield f"The report no longer shows {wording.counted(run.left_out, 'file')} of the last run into this folder."
    if run.out_of_reach:
        yield f"Not found, so left as measured under earlier settings: {wording.counted(run.out_of_reach, 'file')}."
    if run.reviewed_but_absent:
        yield f"Corrections are kept for {wording.counted(run.reviewed_but_absent, 'image')} not in this run."
    if run.unchanged and not run.changes:
        yield f"{wording.counted(run.unchanged, 'file')} unchanged since the last run."


@contextmanager
def progress_bar() -> Iterator[runner.Progress]:
    console = Console(stderr=True)
    columns = ("Inspecting", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(
        *columns, console=console, transient=True, refresh_per_second=4, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _show_survey(store: Store, run: SurveyRun) -> None:
    """The worst findings, then all that was not inspected, then the totals."""
    console = Console(highlight=False, markup=False, emoji=False)
    overview, book = overview_of(store), store.settings.get("context", ContextBook)
    counts = overview.counts

    def say(line: str) -> None:
        console.print(_plain(line), soft_wrap=True)

    def say_some(title: str, lines: Sequence[str], total: int | None = None) -> None:
        for line in lines[:_LINES_SHOWN]:
            say(f"{title}: {line}")
        if (more := (total or len(lines)) - _LINES_SHOWN) > 0:
            say(f"{title}: and {more} more, not shown here")

    if findings := store.findings(limit=_FINDINGS_SHOWN):
        console.print(_findings_table(store, findings))
        if (more := sum(getattr(counts, name) for name in _STYLES) - len(findings)) > 0:
            say(f"The report has {wording.counted(more, 'more finding')}.")
    failed = store.images("failed", limit=_LINES_SHOWN)
    say_some("Failed", [f"{image.file}: {image.error}" for image in failed], counts.failed)
    say_some("Skipped", [f"{file.file}: {file.reason}" for file in overview.skipped])
    say_some("Note", [f"{note} ({wording.counted(count, 'image')})" for note, count in store.reading_notes().items()])
    say_some("Not inspected", list(map(wording.place, overview.not_inspected)))
    if book.ignored_headings:
        say(f"Context columns not used: {', '.join(book.ignored_headings)}")
    say_some("Context", context_problems(store))
    if changes := Counter(asset_badge(asset).text.lower() for asset in overview.history if asset.change):
        say("Assets since the last survey: " + ", ".join(f"{count} {change}" for change, count in changes.items()))
    for line in (*site_lines(store), *run_lines(run)):
        say(line)
    say(_totals(counts))
    say(f"Wrote {', '.join(path.name for path in run.reports.paths)} in {store.folder}")
    say_some("Note", run.reports.notices)


def _findings_table(store: Store, rows: Sequence[FindingRow]) -> Table:
    units = Language(fahrenheit=remembered(store).fahrenheit)
    table = Table(
        Column("Severity", no_wrap=True),
        Column("Where", overflow="fold"),
        Column("What", overflow="fold"),
        Column("Spot", justify="right", no_wrap=True),
        Column("Difference", justify="right", no_wrap=True),
        box=box.SIMPLE_HEAD,
        pad_edge=False,
    )
    for row in rows:
        image, finding = store.inspection(row.image.id), row.finding
        qualifier = wording.qualifier(finding, image)
        cells = (
            wording.listed(*wording.where(image)),
            wording.headline(finding),
            qualifier + units.temperature(finding.max_c),
            qualifier + units.difference(finding.difference_k, signed=True),
        )
        table.add_row(Text(finding.severity, _STYLES[finding.severity]), *(_plain(cell) for cell in cells))
    return table


def _totals(counts: Counts) -> str:
    images = f"{counts.with_findings} with findings, {counts.healthy} healthy, {counts.not_judged} not judged"
    totals = f"{wording.counted(counts.images, 'image')}: {images}, {counts.failed} failed."
    severities = [f"{number} {name}" for name in _STYLES if (number := getattr(counts, name))]
    return f"{totals} Findings: {', '.join(severities)}." if severities else totals


def _plain(text: str) -> Text:
    """A file's name cannot steer the terminal."""
    return Text(wording.plain(text).replace("\n", " "))
