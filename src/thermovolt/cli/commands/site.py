"""`thermovolt site`: teaching a site its views, and following its defects."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from thermovolt.cli.app import site
from thermovolt.cli.commands.report import language_choice
from thermovolt.cli.read_options import option
from thermovolt.cli.survey_options import keep_to_one_thread
from thermovolt.records.errors import InputError

if TYPE_CHECKING:
    from thermovolt.records.views import View
    from thermovolt.records.visits import Defect
    from thermovolt.store.site import SiteStore

Site = Annotated[Path, typer.Argument(metavar="SITE", help="The site's folder.")]
ViewName = Annotated[str, typer.Argument(metavar="VIEW")]
Text = Annotated[str | None, option("TEXT", 'Give "" for none.')]
Days = Annotated[int | None, option("DAYS", "From a fault's image to its due date.")]
Fahrenheit = Annotated[bool, typer.Option("--fahrenheit", help="Show °F.")]


@site.command()
def create(folder: Site) -> None:
    """Start an empty site, to be taught from the review page."""
    with _open(folder, create=True):
        _say(f"The site is in {folder}. Give --site {folder} to `inspect`, `watch` or `serve`.")


@site.command()
def teach(
    folder: Site,
    source: Annotated[Path, typer.Argument(metavar="LABELS.json|SURVEY", help="COCO labels, or a reviewed survey.")],
) -> None:
    """Teach views. Labels teach a view of a known name anew, and its parts keep their history."""
    keep_to_one_thread()
    from thermovolt.cli import terminal
    from thermovolt.cli.site_labels import read_lessons
    from thermovolt.library.site import teach_site
    from thermovolt.names import some_of
    from thermovolt.report.wording import counted
    from thermovolt.site import teaching

    if source.is_dir():
        with terminal.progress_bar() as progress:
            views = teach_site(folder, source, progress=progress)
    else:
        passed_over: list[str] = []
        lessons = list(read_lessons(source, passed_over.append))
        with _open(folder, create=True) as store:
            views = teaching.teach(store, lessons)
        if passed_over:
            _say(f"Passed over, as further images of a view or for want of outlines: {some_of(passed_over)}")
    _say(f"Taught {counted(len(views), 'view')} with {counted(sum(len(view.parts) for view in views), 'part')}.")


@site.command("list")
def list_views(folder: Site, view: Annotated[str | None, typer.Argument(metavar="[VIEW]")] = None) -> None:
    """List the views, or the parts of one."""
    from thermovolt.site.rounds import not_yet_visited
    from thermovolt.site.teaching import view_named

    with _open(folder) as store:
        if view is not None:
            _show_parts(view_named(store, view))
            return
        waiting = {each.id for each, _ in not_yet_visited(store)}
        rows = [
            (
                each.name,
                each.bay,
                each.asset,
                each.phase,
                len(each.parts),
                "not yet" if each.id in waiting else "visited",
            )
            for each in store.views.taught()
        ]
    _show(("View", "Bay", "Asset", "Phase", "Parts", "This round"), rows)


@site.command()
def rename(
    folder: Site,
    view: ViewName,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    asset: Text = None,
    bay: Text = None,
    phase: Text = None,
) -> None:
    """Give a view another name, asset, bay or phase."""
    from thermovolt.site.teaching import change_view

    with _open(folder) as store:
        changed = change_view(store, view, _given(name=name, asset=asset, bay=bay, phase=phase))
    _show(("View", "Bay", "Asset", "Phase"), [(changed.name, changed.bay, changed.asset, changed.phase)])


@site.command()
def remove(folder: Site, view: ViewName) -> None:
    """Forget a view. Its defects stay."""
    from thermovolt.site.teaching import remove_view

    with _open(folder) as store:
        remove_view(store, view)
    _say(f"Removed {view}.")


@site.command()
def part(
    folder: Site,
    view: ViewName,
    which: Annotated[str, typer.Argument(metavar="PART", help="Its name or number.")],
    name: Text = None,
    kind: Annotated[str | None, option("KIND", "Such as joint or arrester.")] = None,
    phase: Text = None,
    twin: Annotated[list[str] | None, option("PART", 'A like part in the view; repeatable, or "" for none.')] = None,
    max_c: Annotated[float | None, option("°C", "Its own limit. Those given replace all that it had.")] = None,
    rise_k: Annotated[float | None, option("K", "Its own limit over ambient.")] = None,
    difference_k: Annotated[float | None, option("K", "Its own limit over its coolest twin.")] = None,
    severity: Annotated[str | None, option("GRADE", "Past a limit: minor, serious (the default) or critical.")] = None,
    no_limits: Annotated[bool, typer.Option("--no-limits", help="Drop its own limits.")] = False,
) -> None:
    """Change a part's name, kind, phase, twins or own limits."""
    from thermovolt.site.teaching import change_part, view_named

    changes = _given(name=name, kind=kind, phase=phase) | ({"twins": list(filter(None, twin))} if twin else {})
    limits = _given(max_c=max_c, rise_k=rise_k, difference_k=difference_k)
    if severity and not limits:
        raise InputError("--severity goes with --max-c, --rise-k or --difference-k")
    if limits or no_limits:
        changes["limits"] = limits | _given(severity=severity and severity.lower()) or None
    with _open(folder) as store:
        change_part(store, view, which, changes)
        _show_parts(view_named(store, view))


@site.command()
def defects(
    folder: Site,
    every: Annotated[bool, typer.Option("--all", help="With those verified before this round.")] = False,
    out: Annotated[Path | None, option("FILE", "Write them all as .xlsx or .csv.")] = None,
    language: Annotated[str | None, option("en|zh|es|pt", "The language of the .xlsx.")] = None,
    fahrenheit: Fahrenheit = False,
) -> None:
    """List the defects, the soonest due first."""
    from thermovolt.languages import Language
    from thermovolt.report.content.site import current_defects
    from thermovolt.report.documents.defects import write_defects
    from thermovolt.site.defects import list_defects

    reader = Language(language_choice(language) or "en", fahrenheit)
    with _open(folder) as store:
        _show_defects(list_defects(store) if every else current_defects(store), fahrenheit)
        if out:
            write_defects(store, out, reader)
            _say(f"Wrote {out}")


@site.command()
def defect(
    folder: Site,
    number: Annotated[int, typer.Argument(metavar="NUMBER", min=1, max=2**31)],
    work_order: Text = None,
    repaired: Annotated[bool | None, typer.Option(help="The next image of its place verifies or undoes this.")] = None,
    same_as: Annotated[
        int | None, typer.Option(metavar="NUMBER", min=1, max=2**31, help="Merge it into that one.")
    ] = None,
) -> None:
    """Note a defect's work order or repair."""
    from thermovolt.site.defects import handle, merge

    with _open(folder) as store, store.transaction():
        number = merge(store, number, same_as).number if same_as else number
        _show_defects([handle(store, number, work_order=work_order, repaired=repaired)], fahrenheit=False)


@site.command()
def deadlines(
    folder: Site, critical: Days = None, serious: Days = None, undetermined: Days = None, minor: Days = None
) -> None:
    """Show or set how long each grade of defect may wait."""
    from thermovolt.records.problems import plainly
    from thermovolt.records.visits import Deadlines

    with _open(folder) as store, plainly(prefix="--"):
        given = _given(critical=critical, serious=serious, undetermined=undetermined, minor=minor)
        store.defects.set_deadlines(Deadlines(**dict(store.defects.deadlines) | given))
        _show(("Grade", "Days"), store.defects.deadlines)


@site.command("round")
def begin_round(folder: Site) -> None:
    """Begin a new round, in which no view has been visited yet."""
    from datetime import UTC, datetime

    with _open(folder) as store:
        store.visits.begin_round(datetime.now(UTC))
    _say("A new round has begun.")


def _open(folder: Path, *, create: bool = False) -> "SiteStore":
    from thermovolt.store.site import SiteStore

    return SiteStore(folder, create=create)


def _given(**values: object) -> dict[str, Any]:
    return {name: None if value == "" else value for name, value in values.items() if value is not None}


def _show_parts(view: "View") -> None:
    from thermovolt.records.views import kind_in_words

    rows = []
    for each in view.parts:
        twins = "by shape" if each.twins is None else ", ".join(map(str, each.twins))
        limits = ", ".join(f"{name} {value}" for name, value in each.limits or () if value is not None)
        rows.append((each.id, each.name, kind_in_words(each.kind, each.kind_sure), each.phase, twins, limits))
    _show(("Part", "Name", "Kind", "Phase", "Twins", "Own limits"), rows)


def _show_defects(listed: Sequence["Defect"], fahrenheit: bool) -> None:
    from thermovolt.languages import Language
    from thermovolt.report.content.site import defect_table

    table = defect_table(listed, Language(fahrenheit=fahrenheit))
    rows = ([f"{cell.text}\n{cell.detail}".strip() for cell in row] for row in table.rows)
    _show([column.title for column in table.columns], rows)


def _show(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text as Cell

    from thermovolt.report.wording import plain

    columns = (Column(title, overflow="fold") for title in titles)
    # With less room, the dates of a defect are broken at 80 columns.
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for row in rows:
        table.add_row(*(Cell(plain("" if cell is None else str(cell))) for cell in row))
    Console(highlight=False).print(table)


def _say(line: str) -> None:
    from thermovolt.report.wording import plain

    typer.echo(plain(line))
