"""`thermovolt serve`: the review page and the HTTP API."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from thermovolt.cli.app import app
from thermovolt.cli.commands.report import language_choice
from thermovolt.cli.groups import with_option_groups
from thermovolt.cli.survey_options import SurveyOptions, Workers, keep_to_one_thread
from thermovolt.records.errors import InputError

if TYPE_CHECKING:
    from thermovolt.survey.settings import Settings

DEFAULT_PORT = 8664


@app.command()
@with_option_groups
def serve(
    options: SurveyOptions,
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="A survey's folder, or a new one. Leave it out for the API alone."),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any address but this computer's own demands a token.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = DEFAULT_PORT,
    token: Annotated[
        str | None,
        typer.Option(envvar="THERMOVOLT_TOKEN", metavar="TEXT", help="Demand this token; by default one is made."),
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name for the server, as behind a proxy.")
    ] = None,
    workers: Workers = None,
    queue: Annotated[int, typer.Option(min=0, metavar="N", help="API requests that may wait for a worker.")] = 16,
    browser: Annotated[bool, typer.Option(help="Open the review page, when run from a terminal.")] = True,
    language: Annotated[
        str | None,
        typer.Option(metavar="en|zh|es|pt", help="The page's language; by default the reports', or the browser's."),
    ] = None,
) -> None:
    """Review a survey in the browser, or inspect over HTTP.

    A survey keeps its settings. Any that are given here change it first, as they would in `inspect`.
    """
    keep_to_one_thread()
    import sys
    import threading
    import webbrowser

    from thermovolt.survey.plan import SurveyPlan
    from thermovolt.survey.workers import available_cores
    from thermovolt.web.access import Access
    from thermovolt.web.app import create_app
    from thermovolt.web.server import address_of, listen, server_for

    settings, workers = options.settings(folder), workers or available_cores()
    access, page_language = Access.on(host, token, allow_host or ()), language_choice(language)
    with listen(host, port) as listener:
        if folder:
            _apply(settings, folder, workers)
        elif settings.context or settings.previous:
            raise InputError("--context and --previous need a survey's folder")
        plan = settings.applied_to(SurveyPlan.kept_in(folder) if folder else SurveyPlan.new())
        application = create_app(folder, plan, access=access, workers=workers, waiting=queue, language=page_language)
        address = address_of(host, listener)
        # A token of the user's own is kept out of logs.
        key = f"?token={'TOKEN' if token else access.token}" if access.token else ""
        if folder:
            typer.echo(f"Review page: {address}/{key}")
        typer.echo(f"API docs:    {address}/docs{key}\nPress Ctrl-C to stop.")
        if folder and browser and access.token is None and sys.stdout.isatty():
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with suppress(KeyboardInterrupt):
            server_for(application).run([listener])


def _apply(settings: "Settings", folder: Path, workers: int) -> None:
    """Bring the survey up to the settings, if any were given."""
    if not settings.model_dump(exclude={"device"}, exclude_defaults=True):
        return
    from thermovolt.cli import terminal
    from thermovolt.report.pictures import render_pictures
    from thermovolt.survey.runner import run_survey

    with terminal.progress_bar() as progress:
        earlier = settings.earlier_surveys()
        run = run_survey(
            [], folder, settings, render=render_pictures, workers=workers, previous=earlier, progress=progress
        )
    typer.echo("\n".join(terminal.run_lines(run)), err=True)
