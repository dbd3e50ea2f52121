"""`thermovolt inspect`: camera files to a graded report."""

import os
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from thermovolt.cli import read_options as reading
from thermovolt.cli.app import EXIT_SOME_FAILED, app
from thermovolt.cli.commands.report import Docx, Fahrenheit, Logo, Pdf, Xlsx, logo_choice
from thermovolt.records.errors import InputError

if TYPE_CHECKING:
    from thermovolt.records.context import Context

EXIT_INTERRUPTED = 130
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class SegmenterChoice(StrEnum):
    NETWORK = "network"
    OTSU = "otsu"


class DeviceChoice(StrEnum):
    CPU = "cpu"
    CUDA = "cuda"


Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Camera files, folders or wildcards.")]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="Where the report and the survey's store go.")]
Workers = Annotated[int | None, typer.Option("--workers", min=1, metavar="N", help="Cores to use; by default all.")]
MinScore = Annotated[float | None, typer.Option("--min-score", metavar="S", help="The lowest equipment score kept.")]
Segmenter = Annotated[SegmenterChoice, typer.Option("--segmenter", help="What outlines the equipment.")]
Models = Annotated[
    list[Path] | None, typer.Option("--model", metavar="DIR", help="Your own segmenter or heating model; repeatable.")
]
Device = Annotated[DeviceChoice, typer.Option("--device", help="Where the networks run.")]
Standards = Annotated[
    list[str] | None,
    typer.Option("--standard", metavar="NAME", help="Grade by dlt664-2016 (the default), dlt664-2008, neta or iec."),
]
Rules = Annotated[list[Path] | None, typer.Option("--rules", metavar="FILE", help="Grade by your own rules file.")]
Ambient = Annotated[float | None, typer.Option("--ambient", metavar="°C", help="The ambient temperature.")]
Load = Annotated[float | None, typer.Option("--load", metavar="PERCENT", help="The load, as a share of the rating.")]
Wind = Annotated[float | None, typer.Option("--wind", metavar="M/S", help="The wind speed.")]
Sheet = Annotated[
    Path | None, typer.Option("--context", metavar="FILE", help="Assets, loads and weather, as CSV or XLSX.")
]
Previous = Annotated[
    list[Path] | None, typer.Option("--previous", metavar="DIR", help="An earlier survey to compare with; repeatable.")
]


@app.command()
def inspect(
    paths: Paths,
    out: Out = Path("out"),
    context: Sheet = None,
    ambient: Ambient = None,
    load: Load = None,
    wind: Wind = None,
    standard: Standards = None,
    rules: Rules = None,
    previous: Previous = None,
    fahrenheit: Fahrenheit = None,
    pdf: Pdf = False,
    xlsx: Xlsx = False,
    docx: Docx = False,
    logo: Logo = None,
    workers: Workers = None,
    segmenter: Segmenter = SegmenterChoice.NETWORK,
    min_score: MinScore = None,
    model: Models = None,
    device: Device = DeviceChoice.CPU,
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
    # NumPy starts its threads as it loads, here and in every worker.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    from thermovolt.cli import terminal
    from thermovolt.grading.rules import load_rulebook
    from thermovolt.pipeline import MeasureSettings
    from thermovolt.report.pictures import render_pictures
    from thermovolt.report.writing import ReportOptions, write_reports
    from thermovolt.survey.context import ContextBook
    from thermovolt.survey.runner import RunSummary, SurveyPlan, run_survey
    from thermovolt.survey.sheet.reader import read_context_sheet
    from thermovolt.survey.store import Store
    from thermovolt.survey.workers import use_one_thread

    use_one_thread()
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError(f"--min-score must be from 0 to 1, not {min_score}")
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
    measuring = MeasureSettings.model_validate(
        {"reading": read_options, "every": every, "segmenter": segmenter.value, "device": device.value}
        | ({} if min_score is None else {"min_score": min_score})
        | _model_folders(model or [], segmenter)
    )
    book = read_context_sheet(context) if context else ContextBook()
    book = book.model_copy(update={"defaults": _stated_context(ambient, load, wind, humidity)})
    plan = SurveyPlan(measuring, load_rulebook(standard or (), rules or ()), book)
    options = ReportOptions(fahrenheit=fahrenheit, pdf=pdf, xlsx=xlsx, docx=docx, logo=logo_choice(logo))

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
                previous=previous or (),
                excluded=[path for path in (context, options.logo) if isinstance(path, Path)],
                progress=bar_shown.enter_context(terminal.progress_bar()),
                finish=finish,
            )
    except KeyboardInterrupt:
        typer.echo("Interrupted. What was done is kept: run the same command to go on.", err=True)
        raise typer.Exit(EXIT_INTERRUPTED) from None


def _stated_context(
    ambient_c: float | None, load_pct: float | None, wind_m_s: float | None, humidity_pct: float | None
) -> "Context":
    from pydantic import ValidationError

    from thermovolt.records.context import Context

    try:
        return Context(ambient_c=ambient_c, load_pct=load_pct, wind_m_s=wind_m_s, humidity_pct=humidity_pct)
    except ValidationError as error:
        problem = error.errors()[0]
        option = str(problem["loc"][0]).partition("_")[0]
        raise InputError(f"--{option} cannot be {problem['input']}: {problem['msg'].lower()}") from None


def _model_folders(folders: list[Path], segmenter: SegmenterChoice) -> dict[str, Path]:
    """Each folder under the name of the setting that its task calls for."""
    from thermovolt.networks import describe

    settings = {}
    for folder in folders:
        task = describe(folder).task
        if task == "classifier":
            raise InputError(f"{folder} holds a classifier; --model takes a segmenter or a heating model")
        if task == "segmenter" and segmenter is SegmenterChoice.OTSU:
            raise InputError(f"{folder} holds a segmenter, which --segmenter otsu would not use")
        if f"{task}_model" in settings:
            raise InputError(f"--model names two {task} models; give one")
        settings[f"{task}_model"] = folder.resolve()
    return settings
