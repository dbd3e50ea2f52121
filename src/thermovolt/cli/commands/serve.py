"""`thermovolt serve`: the review page and the HTTP API."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from thermovolt.cli import plan_options as planning
from thermovolt.cli.app import app

DEFAULT_PORT = 8664


@app.command()
def serve(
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
    workers: Annotated[int | None, typer.Option(min=1, metavar="N", help="Cores to use; by default all.")] = None,
    queue: Annotated[int, typer.Option(min=0, metavar="N", help="API requests that may wait for a worker.")] = 16,
    browser: Annotated[bool, typer.Option(help="Open the review page, when run from a terminal.")] = True,
    standard: planning.Standards = None,
    rules: planning.Rules = None,
    segmenter: planning.Segmenter = planning.SegmenterChoice.NETWORK,
    model: planning.Models = None,
    device: planning.Device = planning.DeviceChoice.CPU,
) -> None:
    """Review a survey in the browser, or inspect over HTTP.

    A survey keeps the rules and models that it was inspected with; those options are for a new one or the API alone.
    """
    planning.keep_to_one_thread()
    import sys
    import threading
    import webbrowser

    from thermovolt.grading.rules import load_rulebook
    from thermovolt.records.read_options import ReadOptions
    from thermovolt.survey.runner import SurveyPlan
    from thermovolt.survey.workers import available_cores
    from thermovolt.web.access import Access
    from thermovolt.web.app import create_app
    from thermovolt.web.server import address_of, listen, server_for

    measuring = planning.build_settings(ReadOptions(), 1, segmenter, None, model, device)
    plan = SurveyPlan(measuring, load_rulebook(standard or (), rules or ()))
    access = Access.on(host, token, allow_host or ())
    with listen(host, port) as listener:
        application = create_app(folder, plan, access=access, workers=workers or available_cores(), waiting=queue)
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
