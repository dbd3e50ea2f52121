"""The options that say how to measure and grade, which `inspect`, `watch` and `serve` share."""

import os
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from thermovolt.cli.quantities import air_temperature_c, quantity
from thermovolt.cli.read_options import ReadingOptions, option

if TYPE_CHECKING:
    from thermovolt.survey.settings import Settings

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class SegmenterChoice(StrEnum):
    NETWORK = "network"
    OTSU = "otsu"


class DeviceChoice(StrEnum):
    CPU = "cpu"
    CUDA = "cuda"


Workers = Annotated[int | None, typer.Option("--workers", min=1, metavar="N", help="Cores to use; by default all.")]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="The survey's folder, where the reports go.")]


@dataclass(frozen=True)
class SurveyOptions(ReadingOptions):
    """The survey keeps them all but the device."""

    context: Annotated[Path | None, option("FILE", "Assets, loads and weather, as CSV or XLSX.")] = None
    ambient: Annotated[str | None, option("°C", "The ambient temperature, as 20 or 68F.")] = None
    load: Annotated[str | None, option("PERCENT", "The load, as a share of the rating.")] = None
    wind: Annotated[str | None, option("M/S", "The wind speed, as 3 or 7mph.")] = None
    standard: Annotated[
        list[str] | None,
        option(
            "NAME",
            "Grade by dlt664-2016 (the default), dlt664-2008, neta, neta-ambient, iec62271-2017 or iec"
            " (the superseded IEC 60694).",
        ),
    ] = None
    rules: Annotated[list[Path] | None, option("FILE", "Grade by your own rules file.")] = None
    previous: Annotated[list[Path] | None, option("DIR", "An earlier survey to compare with; repeatable.")] = None
    site: Annotated[Path | None, option("DIR", "A site, whose taught views name the images and keep history.")] = None
    segmenter: Annotated[
        SegmenterChoice | None, option("network|otsu", "How equipment is outlined; otsu finds only warm regions.")
    ] = None
    min_score: Annotated[float | None, option("S", "Drop outlines that are less sure than this, from 0 to 1.")] = None
    model: Annotated[
        list[Path] | None, option("DIR", "A model that you trained, for outlines or columns; repeatable.")
    ] = None
    every: Annotated[int | None, option("N", "Take every Nth frame of a sequence.")] = None
    clear: Annotated[
        list[str] | None, option("NAME", "Forget a setting that the survey keeps, as `ambient` or `all`; repeatable.")
    ] = None
    device: Annotated[DeviceChoice, option("cpu|cuda", "Where the networks run.")] = DeviceChoice.CPU

    def settings(self, folder: Path | None, fahrenheit: bool | None = None) -> "Settings":
        """For the survey in `folder`, whose own unit counts if `fahrenheit` is not given."""
        from thermovolt.context.reader import read_context_sheet
        from thermovolt.records.problems import plainly
        from thermovolt.report.options import shows_fahrenheit
        from thermovolt.survey.settings import Settings

        if fahrenheit is None:
            fahrenheit = folder is not None and shows_fahrenheit(folder)
        if fahrenheit and self.context:
            read_context_sheet(self.context, shows_fahrenheit=True)
        with plainly(prefix="--"):
            return Settings(
                context=self.context,
                ambient_c=air_temperature_c("--ambient", self.ambient, fahrenheit),
                load_pct=quantity("--load", self.load, "load_pct"),
                wind_m_s=quantity("--wind", self.wind, "wind_m_s"),
                standards=tuple(self.standard or ()),
                rules=tuple(self.rules or ()),
                previous=tuple(self.previous or ()),
                site=self.site,
                reading=self.checked(shows_fahrenheit=fahrenheit),
                segmenter=self.segmenter.value if self.segmenter else None,
                min_score=self.min_score,
                models=tuple(self.model or ()),
                every=self.every,
                clear=tuple(name.strip() for names in self.clear or () for name in names.lower().split(",")),
                device=self.device.value,
            )


def keep_to_one_thread() -> None:
    """Call this before NumPy is imported, since it starts its threads as it loads, here and in every worker."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    from thermovolt.survey.workers import collect_garbage_seldom, use_one_thread

    use_one_thread()
    collect_garbage_seldom()
