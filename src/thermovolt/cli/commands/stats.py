"""`thermovolt stats`: compare the grey-level statistics of data sets."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from thermovolt.cli.app import EXIT_SOME_FAILED, app

if TYPE_CHECKING:
    from thermovolt.archive.palette_curves import PaletteCurves
    from thermovolt.archive.statistics import DataSet

_DECIMALS = {"images": 0, "mean": 1, "variance": 0, "skewness": 2, "third_moment": 0, "kurtosis": 2, "contrast": 1}


@app.command()
def stats(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FOLDER...", exists=True, file_okay=False, help="Data sets; subfolders are classes."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", file_okay=False, help="Write stats.json and the plots here.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of the tables.")] = False,
    palettes: Annotated[
        bool, typer.Option("--palettes", help="Say in which palettes grey can stand in for temperature.")
    ] = False,
) -> None:
    """Compare data sets and their classes by image statistics.

    These are the histogram, mean, variance, skewness, kurtosis and contrast.
    """
    from thermovolt.archive.palette_curves import judge_palette
    from thermovolt.archive.statistics import Comparison, folder_statistics
    from thermovolt.palettes import PALETTE_NAMES

    if not folders and not palettes:
        raise typer.BadParameter("give a folder of images, or --palettes")
    comparison = Comparison(
        data_sets=tuple(map(folder_statistics, folders or ())),
        palettes=tuple(map(judge_palette, PALETTE_NAMES)),
    )
    if as_json:
        typer.echo(comparison.model_dump_json(indent=1, ensure_ascii=True))
    if folders and not as_json:
        _print_columns(_statistics_rows(comparison.data_sets))
    if palettes and not as_json:
        _print_columns(_palette_rows(comparison.palettes))
    if out:
        from thermovolt.archive.plots import write_comparison

        write_comparison(comparison, out)
    for data_set in comparison.data_sets:
        for file, cause in data_set.failed.items():
            typer.echo(f"Error: {Path(data_set.name, file)}: {cause}", err=True)
    if any(data_set.failed for data_set in comparison.data_sets):
        raise typer.Exit(EXIT_SOME_FAILED)


def _statistics_rows(data_sets: "Sequence[DataSet]") -> Iterator[Sequence[str]]:
    yield ("data set and class", *(name.replace("_", " ") for name in _DECIMALS))
    for data_set in data_sets:
        classes = [(f"  {kind or '(no class)'}", figures) for kind, figures in data_set.classes.items()]
        for label, figures in [(data_set.name, data_set.overall), *classes]:
            values = [(getattr(figures, name), decimals) for name, decimals in _DECIMALS.items()]
            yield (label, *("-" if value is None else f"{value:.{decimals}f}" for value, decimals in values))


def _palette_rows(palettes: "Sequence[PaletteCurves]") -> Iterator[Sequence[str]]:
    yield ("palette", "ambiguity", "nonlinearity", "grey stands in for temperature")
    for judged in palettes:
        verdict = ("yes, hot is dark" if judged.inverted else "yes") if judged.grey_is_valid else "no"
        yield (judged.name, f"{judged.ambiguity:.0%}", f"{judged.nonlinearity:.0%}", verdict)


def _print_columns(rows: Iterable[Sequence[str]]) -> None:
    """Plain columns, which a narrow terminal wraps and never cuts short."""
    table = list(rows)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for label, *cells in table:
        typer.echo("  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))
    typer.echo()
