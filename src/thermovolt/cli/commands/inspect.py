"""`thermovolt inspect`: camera files to a graded report."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from thermovolt.cli import plan_options as planning
from thermovolt.cli import read_options as reading
from thermovolt.cli.app import EXIT_SOME_FAILED, app
from thermovolt.cli.commands.report import Docx, Fahrenheit, Logo, Pdf, Xlsx, logo_choice

EXIT_INTERRUPTED = 130

Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Camera files, folders or wildcards.")]
Address = Annotated[
    str | None, typer.Option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
Previous = Annotated[
    list[Path] | None, typer.Option("--previous", metavar="DIR", help="An earlier survey to compare with; repeatable.")
]


@app.command()
def inspect(
    paths: Paths,
    out: planning.Out = Path("out"),
    context: planning.Sheet = None,
    ambient: planning.Ambient = None,
    load: planning.Load = None,
    wind: planning.Wind = None,
    standard: planning.Standards = None,
    rules: planning.Rules = None,
    previous: Previous = None,
    fahrenheit: Fahrenheit = None,
    pdf: Pdf = False,
    xlsx: Xlsx = False,
    docx: Docx = False,
    logo: Logo = None,
    workers: planning.Workers = None,
    cluster: Address = None,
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
    """Inspect camera files and write a graded report.

    A rerun into the same folder does only new or changed files, and keeps every correction.
    """
    planning.keep_to_one_thread()
    from thermovolt.cli import terminal
    from thermovolt.grading.rules import load_rulebook
    from thermovolt.report.pictures import render_pictures
    from thermovolt.report.writing import ReportOptions, write_reports
    from thermovolt.store.store import Store
    from thermovolt.survey.runner import RunSummary, SurveyPlan, run_survey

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
    measuring = planning.build_settings(read_options, every, segmenter, min_score, model, device)
    book = planning.build_context(context, ambient, load, wind, humidity)
    plan = SurveyPlan(measuring, load_rulebook(standard or (), rules or ()), book)
    options = ReportOptions(fahrenheit=fahrenheit, pdf=pdf, xlsx=xlsx, docx=docx, logo=logo_choice(logo))
    executor = None
    if cluster:
        from thermovolt.survey.cluster import Cluster

        remote = Cluster(cluster, measuring)
        workers, executor = workers or remote.count_workers(), remote.start

    def finish(store: Store, summary: RunSummary) -> None:
        written = write_reports(store, options)
        bar_shown.close()
        terminal.show_survey(store, summary, book, written)
        counts = store.counts()
        if counts.failed or not counts.images:
            raise typer.Exit(EXIT_SOME_FAILED)

    try:
        with ExitStack() as bar_shown:
            run_survey(
                paths,
                out,
                plan,
                render=render_pictures,
                workers=workers,
                executor=executor,
                previous=previous or (),
                excluded=[path for path in (context, options.logo) if isinstance(path, Path)],
                progress=bar_shown.enter_context(terminal.progress_bar()),
                finish=finish,
            )
    except KeyboardInterrupt:
        typer.echo("Interrupted. What was done is kept: run the same command to go on.", err=True)
        raise typer.Exit(EXIT_INTERRUPTED) from None
