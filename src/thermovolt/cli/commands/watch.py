"""`thermovolt watch`: a folder that cameras fill, to alarms."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from thermovolt.cli import plan_options as planning
from thermovolt.cli import read_options as reading
from thermovolt.cli.app import app

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder to watch, to any depth.")]
Address = Annotated[
    str | None, typer.Option("--webhook", metavar="URL", envvar="THERMOVOLT_WEBHOOK", help="Post each event here.")
]
Token = Annotated[
    str | None,
    typer.Option("--webhook-token", metavar="TEXT", envvar="THERMOVOLT_WEBHOOK_TOKEN", help="Sent as a bearer token."),
]
Persistence = Annotated[
    int, typer.Option("--persistence", min=1, max=1000, metavar="N", help="Frames that must show a fault for an alarm.")
]
Settle = Annotated[
    float, typer.Option("--settle", min=0, metavar="SECONDS", help="How long a file must stay unchanged.")
]
KeepDays = Annotated[
    float | None,
    typer.Option(
        "--keep-days", min=0, metavar="DAYS", help="Prune frames with no finding after this; by default never."
    ),
]
KeepFindingsDays = Annotated[
    float | None,
    typer.Option(
        "--keep-findings-days", min=0, metavar="DAYS", help="Prune the others too, except alarms and what was reviewed."
    ),
]
Once = Annotated[bool, typer.Option("--once", help="Inspect what is there, then stop.")]


@app.command()
def watch(
    folder: Folder,
    out: planning.Out = Path("out"),
    webhook: Address = None,
    webhook_token: Token = None,
    persistence: Persistence = 3,
    settle: Settle = 2.0,
    once: Once = False,
    workers: planning.Workers = None,
    keep_days: KeepDays = None,
    keep_findings_days: KeepFindingsDays = None,
    context: planning.Sheet = None,
    ambient: planning.Ambient = None,
    load: planning.Load = None,
    wind: planning.Wind = None,
    standard: planning.Standards = None,
    rules: planning.Rules = None,
    segmenter: planning.Segmenter = planning.SegmenterChoice.NETWORK,
    min_score: planning.MinScore = None,
    model: planning.Models = None,
    device: planning.Device = planning.DeviceChoice.CPU,
    every: reading.Every = 1,
    emissivity: reading.Emissivity = None,
    distance: reading.Distance = None,
    reflected: reading.Reflected = None,
    air: reading.Air = None,
    humidity: reading.Humidity = None,
    input_unit: reading.InputUnit = None,
    kelvin_per_count: reading.KelvinPerCount = None,
    scale: reading.Scale = None,
    bar: reading.Bar = None,
    palette: reading.Palette = None,
    grey: reading.Grey = None,
) -> None:
    """Inspect files as they arrive, and raise alarms.

    Alarms go out as JSON lines and to a webhook.
    A restart with the same --out goes on where it stopped. `serve` and `report` work on that folder meanwhile.
    """
    planning.keep_to_one_thread()
    from thermovolt.grading.rules import load_rulebook
    from thermovolt.report.pictures import render_pictures
    from thermovolt.survey.runner import SurveyPlan
    from thermovolt.watch.retention import Keeping
    from thermovolt.watch.watcher import WatchOptions, watching
    from thermovolt.watch.webhook import Webhook

    read_options = reading.build_read_options(
        emissivity=emissivity,
        distance=distance,
        reflected=reflected,
        air=air,
        humidity=humidity,
        input_unit=input_unit,
        kelvin_per_count=kelvin_per_count,
        scale=scale,
        bar=bar,
        palette=palette,
        grey=grey,
    )
    plan = SurveyPlan(
        planning.build_settings(read_options, every, segmenter, min_score, model, device),
        load_rulebook(standard or (), rules or ()),
        planning.build_context(context, ambient, load, wind, humidity),
    )
    options = WatchOptions(
        persistence=persistence,
        settle_s=settle,
        workers=workers,
        keeping=Keeping(keep_days, keep_findings_days),
        webhook=Webhook(webhook, webhook_token) if webhook else None,
        excluded=[context] if context else [],
        echo=typer.echo,
        warn=lambda message: typer.echo(f"Warning: {message}", err=True),
    )
    with watching(folder, out, plan, options, render=render_pictures) as watcher:
        if once:
            watcher.run_once()
            return
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # A service manager's stop is as clean as Ctrl-C.
        with suppress(KeyboardInterrupt):
            typer.echo(f"Watching {typer.format_filename(folder)}; Ctrl-C stops.", err=True)
            watcher.run()
