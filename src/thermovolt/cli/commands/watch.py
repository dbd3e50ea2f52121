"""`thermovolt watch`: a folder that cameras fill, to alarms."""

import signal
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from typing import Annotated

import typer

from thermovolt.cli.app import app
from thermovolt.cli.groups import with_option_groups
from thermovolt.cli.survey_options import Out, SurveyOptions, Workers, keep_to_one_thread

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder to watch, to any depth.")]
Address = Annotated[
    str | None, typer.Option("--webhook", metavar="URL", envvar="THERMOVOLT_WEBHOOK", help="Post each event here.")
]
Token = Annotated[
    str | None,
    typer.Option("--webhook-token", metavar="TEXT", envvar="THERMOVOLT_WEBHOOK_TOKEN", help="Sent as a bearer token."),
]
BrokerAddress = Annotated[
    str | None,
    typer.Option("--mqtt", metavar="URL", envvar="THERMOVOLT_MQTT", help="Publish to mqtts://user@host/topic."),
]
BrokerPassword = Annotated[
    str | None,
    typer.Option("--mqtt-password", metavar="TEXT", envvar="THERMOVOLT_MQTT_PASSWORD", help="For the broker."),
]
BrokerAuthority = Annotated[
    Path | None, typer.Option("--mqtt-ca", metavar="FILE", help="Certificates to trust in place of the system's.")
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
        "--keep-days", min=0, metavar="DAYS", help="Drop results with no finding after this; by default never."
    ),
]
KeepFindingsDays = Annotated[
    float | None,
    typer.Option(
        "--keep-findings-days", min=0, metavar="DAYS", help="Drop the others too, except alarms and what was reviewed."
    ),
]
Relearn = Annotated[bool, typer.Option("--relearn", help="Accept what cameras now show, after they were moved.")]
Once = Annotated[bool, typer.Option("--once", help="Inspect what is there, then stop.")]


@app.command()
@with_option_groups
def watch(
    folder: Folder,
    survey: SurveyOptions,
    out: Out = Path("out"),
    webhook: Address = None,
    webhook_token: Token = None,
    mqtt: BrokerAddress = None,
    mqtt_password: BrokerPassword = None,
    mqtt_ca: BrokerAuthority = None,
    persistence: Persistence = 3,
    settle: Settle = 2.0,
    once: Once = False,
    relearn: Relearn = False,
    workers: Workers = None,
    keep_days: KeepDays = None,
    keep_findings_days: KeepFindingsDays = None,
) -> None:
    """Inspect files as they arrive, and raise alarms.

    Alarms go out as JSON lines, to a webhook and to an MQTT broker.
    A restart with the same --out goes on where it stopped. `serve` and `report` work on that folder meanwhile.
    """
    keep_to_one_thread()
    from thermovolt.cli.terminal import settings_lines
    from thermovolt.report.pictures import render_pictures
    from thermovolt.survey.plan import settings_in_words
    from thermovolt.watch.retention import Keeping
    from thermovolt.watch.watcher import WatchOptions, watching
    from thermovolt.watch.webhook import Webhook

    broker = None
    if mqtt:
        from thermovolt.watch.mqtt import Broker  # It is an extra.

        broker = Broker(mqtt, mqtt_password, mqtt_ca)
    settings = survey.settings(out)
    options = WatchOptions(
        persistence=persistence,
        relearn=relearn,
        settle_s=settle,
        workers=workers,
        keeping=Keeping(keep_days, keep_findings_days),
        webhook=Webhook(webhook, webhook_token) if webhook else None,
        broker=broker,
        previous=settings.earlier_surveys(),
        echo=typer.echo,
        warn=lambda message: typer.echo(f"Warning: {message}", err=True),
    )
    with (
        closing(broker) if broker else nullcontext(),
        watching(folder, out, settings, options, render=render_pictures) as watcher,
    ):
        typer.echo("\n".join(settings_lines(settings_in_words(watcher.store), watcher.changes)), err=True)
        if once:
            watcher.run_once()
            return
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # A service manager's stop is as clean as Ctrl-C.
        with suppress(KeyboardInterrupt):
            typer.echo(f"Watching {typer.format_filename(folder)}; Ctrl-C stops.", err=True)
            watcher.run()
