"""What `inspect` shows while it runs and when it is done."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.table import Column, Table
from rich.text import Text

from thermovolt.context.book import ContextBook
from thermovolt.records.results import Counts
from thermovolt.report import wording
from thermovolt.report.options import remembered
from thermovolt.report.units import Units
from thermovolt.report.writing import Written
from thermovolt.store.store import FindingRow, Store
from thermovolt.survey import runner

_FINDINGS_SHOWN = 10
_LINES_SHOWN = 5
_STYLES = {"critical": "bold red", "serious": "dark_orange", "undetermined": "magenta", "minor": "yellow"}


@contextmanager
def progress_bar() -> Iterator[runner.Progress]:
    console = Console(stderr=True)
    columns = ("Inspecting", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(
        *columns, console=console, transient=True, refresh_per_second=4, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def show_survey(store: Store, summary: runner.RunSummary, book: ContextBook, written: Written) -> None:
    """The worst findings, then all that was not inspected, then the totals."""
    console = Console(highlight=False, markup=False, emoji=False)
    overview = store.overview()
    counts = overview.counts

    def say(line: str) -> None:
        console.print(_plain(line, console), soft_wrap=True)

    def say_some(title: str, lines: Sequence[str], total: int | None = None) -> None:
        for line in lines[:_LINES_SHOWN]:
            say(f"{title}: {line}")
        if (more := (total or len(lines)) - _LINES_SHOWN) > 0:
            say(f"{title}: {more} more")

    if findings := store.findings(limit=_FINDINGS_SHOWN):
        console.print(_findings_table(store, findings, console))
    failed = store.images("failed", limit=_LINES_SHOWN)
    say_some("Failed", [f"{image.file}: {image.error}" for image in failed], counts.failed)
    say_some("Skipped", [f"{file.file}: {file.reason}" for file in overview.skipped])
    say_some("Note", [f"{note} ({wording.counted(count, 'image')})" for note, count in store.reading_notes().items()])
    say_some("Not inspected", list(map(wording.place, overview.not_inspected)))
    if book.ignored_headings:
        say(f"Context columns not used: {', '.join(book.ignored_headings)}")
    unused = book.rows_for_no_file(os.fsdecode(path) for path in store.database.column("SELECT path FROM shown"))
    say_some("Context for no image", [f"row {row.line}, {row.file or row.folder}" for row in unused])
    if changes := Counter(asset.change.replace("_", " ") for asset in overview.history if asset.change):
        say("Assets since the last survey: " + ", ".join(f"{count} {change}" for change, count in changes.items()))
    if summary.left_out:
        say(f"The report no longer shows {wording.counted(summary.left_out, 'file')} of the last run into this folder.")
    if summary.reviewed_but_absent:
        say(f"Corrections are kept for {wording.counted(summary.reviewed_but_absent, 'image')} not in this run.")
    if summary.unchanged:
        say(f"{wording.counted(summary.unchanged, 'file')} unchanged since the last run.")
    say(_totals(counts))
    say(f"Wrote {', '.join(path.name for path in written.paths)} in {store.folder}")
    say_some("Note", written.notices)


def _findings_table(store: Store, rows: Sequence[FindingRow], console: Console) -> Table:
    units = Units(remembered(store).fahrenheit)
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
        table.add_row(Text(finding.severity, _STYLES[finding.severity]), *(_plain(cell, console) for cell in cells))
    return table


def _totals(counts: Counts) -> str:
    images = f"{counts.with_findings} with findings, {counts.healthy} healthy, {counts.not_judged} not judged"
    totals = f"{wording.counted(counts.images, 'image')}: {images}, {counts.failed} failed."
    severities = [f"{number} {name}" for name in _STYLES if (number := getattr(counts, name))]
    return f"{totals} Findings: {', '.join(severities)}." if severities else totals


def _plain(text: str, console: Console) -> Text:
    """A file's name can neither steer the terminal nor be beyond its encoding."""
    shown = wording.plain(text).replace("\n", " ")
    return Text(shown.encode(console.encoding, "replace").decode(console.encoding))
