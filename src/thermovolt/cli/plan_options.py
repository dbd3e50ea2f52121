"""The options that say how to measure and grade, which `inspect` and `watch` share."""

import os
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from thermovolt.records.errors import InputError

if TYPE_CHECKING:
    from thermovolt.context.book import ContextBook
    from thermovolt.pipeline import MeasureSettings
    from thermovolt.records.context import Context
    from thermovolt.records.read_options import ReadOptions

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class SegmenterChoice(StrEnum):
    NETWORK = "network"
    OTSU = "otsu"


class DeviceChoice(StrEnum):
    CPU = "cpu"
    CUDA = "cuda"


Workers = Annotated[int | None, typer.Option("--workers", min=1, metavar="N", help="Cores to use; by default all.")]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="Where the report and the survey's store go.")]
MinScore = Annotated[float | None, typer.Option("--min-score", metavar="S", help="The lowest equipment score kept.")]
Segmenter = Annotated[SegmenterChoice, typer.Option("--segmenter", help="What outlines the equipment.")]
Models = Annotated[
    list[Path] | None, typer.Option("--model", metavar="DIR", help="Your own segmenter or heating model; repeatable.")
]
Device = Annotated[DeviceChoice, typer.Option("--device", help="Where the networks run.")]
Standards = Annotated[
    list[str] | None,
    typer.Option(
        "--standard", metavar="NAME", help="Grade by dlt664-2016 (the default), dlt664-2008, neta, neta-ambient or iec."
    ),
]
Rules = Annotated[list[Path] | None, typer.Option("--rules", metavar="FILE", help="Grade by your own rules file.")]
Ambient = Annotated[float | None, typer.Option("--ambient", metavar="°C", help="The ambient temperature.")]
Load = Annotated[float | None, typer.Option("--load", metavar="PERCENT", help="The load, as a share of the rating.")]
Wind = Annotated[float | None, typer.Option("--wind", metavar="M/S", help="The wind speed.")]
Sheet = Annotated[
    Path | None, typer.Option("--context", metavar="FILE", help="Assets, loads and weather, as CSV or XLSX.")
]


def keep_to_one_thread() -> None:
    """Call this before NumPy is imported, since it starts its threads as it loads, here and in every worker."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    from thermovolt.survey.workers import use_one_thread

    use_one_thread()


def build_settings(
    reading: "ReadOptions",
    every: int,
    segmenter: SegmenterChoice,
    min_score: float | None,
    models: list[Path] | None,
    device: DeviceChoice,
) -> "MeasureSettings":
    from thermovolt.pipeline import MeasureSettings

    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError(f"--min-score must be from 0 to 1, not {min_score}")
    return MeasureSettings.model_validate(
        {"reading": reading, "every": every, "segmenter": segmenter.value, "device": device.value}
        | ({} if min_score is None else {"min_score": min_score})
        | _model_folders(models or [], segmenter)
    )


def build_context(
    sheet: Path | None, ambient: float | None, load: float | None, wind: float | None, humidity: float | None
) -> "ContextBook":
    from thermovolt.context.book import ContextBook
    from thermovolt.context.reader import read_context_sheet

    book = read_context_sheet(sheet) if sheet else ContextBook()
    return book.model_copy(update={"defaults": _stated_context(ambient, load, wind, humidity)})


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
