"""Plots that compare data sets, classes and palettes."""

import math
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from thermovolt.archive.palette_curves import PaletteCurves, curves
from thermovolt.archive.statistics import FEATURES, HISTOGRAM_LEVELS, Comparison, DataSet
from thermovolt.files import replacing
from thermovolt.palettes import LEVELS, palette

_MOST_CLASSES_DRAWN = 40
_PALETTES_IN_A_ROW = 4
_STRIP_HEIGHT = 20


def save_figure(draw: Callable[[], Figure], target: Path) -> None:
    """Save as SVG. Its text is set by the viewer and is never a formula, so users' names in any script can be read."""
    plain_text = rc_context({"svg.fonttype": "none", "text.parse_math": False})
    with replacing(target) as path, plain_text, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        draw().savefig(path)


def _histograms(data_sets: Sequence[DataSet]) -> Figure:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.add_subplot(xlabel="grey", ylabel="share of pixels", xlim=(0, LEVELS))
    edges = np.linspace(0, LEVELS, HISTOGRAM_LEVELS + 1)
    steps = [axes.stairs(data_set.overall.histogram, edges, linewidth=2) for data_set in data_sets]
    axes.legend(steps, [data_set.name for data_set in data_sets])
    return figure


def _features(data_sets: Sequence[DataSet]) -> Figure:
    """A panel for each figure, with a solid bar for each data set and pale ones for its largest classes."""
    rows = []
    for number, data_set in enumerate(data_sets):
        rows.append((data_set.name, data_set.overall, (f"C{number % 10}", 1.0)))
        largest = sorted(data_set.classes.items(), key=lambda item: -item[1].images)[:_MOST_CLASSES_DRAWN]
        rows += [(kind or "(no class)", figures, (f"C{number % 10}", 0.4)) for kind, figures in sorted(largest)]
    names, statistics, colours = zip(*rows, strict=True)
    figure = Figure(figsize=(14, 1.2 + 0.25 * len(rows)), layout="constrained")
    for axes, feature in zip(figure.subplots(1, len(FEATURES)), FEATURES, strict=True):
        values = np.array([getattr(figures, feature) for figures in statistics], dtype=float)
        axes.barh(range(len(rows)), values, color=colours)
        axes.set(title=feature.replace("_", " "), ylim=(len(rows) - 0.4, -0.6), yticks=[])
        axes.ticklabel_format(axis="x", scilimits=(-3, 4))
    figure.axes[0].set_yticks(range(len(rows)), names)
    return figure


def _draw_palette(axes: Axes, judged: PaletteCurves) -> None:
    for channel, values in curves(judged.name).items():
        axes.plot(np.linspace(0, 1, LEVELS), values, color="black" if channel == "grey" else channel, label=channel)
    axes.imshow(palette(judged.name)[np.newaxis], extent=(0, 1, -_STRIP_HEIGHT, 0), aspect="auto")
    verdict = "grey is valid" if judged.grey_is_valid else "grey is not valid"
    axes.set(title=f"{judged.name}: {verdict}", ylim=(-_STRIP_HEIGHT, LEVELS + 4))
    axes.set_xticks((0, 1), ("cold", "hot"))


def _palettes(palettes: Sequence[PaletteCurves]) -> Figure:
    rows = math.ceil(len(palettes) / _PALETTES_IN_A_ROW)
    figure = Figure(figsize=(13, 2.4 * rows), layout="constrained")
    for number, judged in enumerate(palettes, 1):
        _draw_palette(figure.add_subplot(rows, _PALETTES_IN_A_ROW, number), judged)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def write_comparison(comparison: Comparison, folder: Path) -> None:
    """Write `stats.json`, and `histograms.svg`, `features.svg` and `palettes.svg` for what the comparison holds."""
    with replacing(folder / "stats.json") as path:
        path.write_text(comparison.model_dump_json(indent=1) + "\n", encoding="utf-8")
    if comparison.data_sets:
        save_figure(lambda: _histograms(comparison.data_sets), folder / "histograms.svg")
        save_figure(lambda: _features(comparison.data_sets), folder / "features.svg")
    if comparison.palettes:
        save_figure(lambda: _palettes(comparison.palettes), folder / "palettes.svg")
