"""Plots that compare data sets, classes and palettes, as SVG. The viewer sets their text, so any script shows."""

import math
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from thermovolt.archive.palette_curves import PaletteCurves, curves
from thermovolt.archive.statistics import FEATURES, HISTOGRAM_LEVELS, Comparison, DataSet
from thermovolt.files import replacing
from thermovolt.palettes import LEVELS, palette
from thermovolt.records.base import Point
from thermovolt.report.drawing import svg
from thermovolt.report.theme import MUTED, RULE
from thermovolt.report.wording import plain

_SET_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#6b4fbb", "#555555")
_CHANNEL_COLOURS = {"red": "red", "green": "green", "blue": "blue", "grey": "black"}
_MOST_CLASSES_DRAWN = 40
_PALETTES_IN_A_ROW = 4
_STRIP_LEVELS = 20
_TEXT_PX, _ROW_PX, _MARGIN_PX = 13, 22, 16


@dataclass(frozen=True)
class _Panel:
    """A rectangle of the drawing, and the values at its edges."""

    left: float
    top: float
    width: float
    height: float
    across: tuple[float, float]
    upward: tuple[float, float]

    def x(self, value: float) -> float:
        return self.left + self.width * (value - self.across[0]) / (self.across[1] - self.across[0])

    def y(self, value: float) -> float:
        return self.top + self.height * (self.upward[1] - value) / (self.upward[1] - self.upward[0])

    def line(self, points: Iterable[Point], colour: str, width_px: float = 2) -> str:
        course = svg.path((self.x(x), self.y(y)) for x, y in points)
        return svg.element("path", d=course, fill="none", stroke=colour, stroke_width=width_px)

    def bar(self, across: Sequence[float], upward: Sequence[float], **style: str | float) -> str:
        (left, right), (top, bottom) = sorted(map(self.x, across)), sorted(map(self.y, upward))
        return svg.element("rect", x=left, y=top, width=right - left, height=bottom - top, **style)

    def below(self, words: str, value: float, row: int = 1) -> str:
        y = self.top + self.height + (row - 0.4) * _ROW_PX
        return svg.text(words, self.x(value), y, _TEXT_PX, text_anchor="middle")

    def beside(self, words: str, value: float) -> str:
        return svg.text(plain(words), self.left - 6, self.y(value), _TEXT_PX, text_anchor="end")

    def frame(self, title: str) -> str:
        heading = svg.text(title, self.left + self.width / 2, self.top - 14, _TEXT_PX + 2, text_anchor="middle")
        return self.bar(self.across, self.upward, fill="none", stroke=MUTED) + heading

    def scale_across(self, most_steps: int) -> Iterator[str]:
        for value, words in _ticks(*self.across, most_steps):
            yield self.line([(value, edge) for edge in self.upward], RULE, 1) + self.below(words, value)

    def scale_upward(self, most_steps: int) -> Iterator[str]:
        for value, words in _ticks(*self.upward, most_steps):
            yield self.line([(edge, value) for edge in self.across], RULE, 1) + self.beside(words, value)


def _ticks(low: float, high: float, most_steps: int) -> list[tuple[float, str]]:
    """Round values of any magnitude, each with its label."""
    unit = 10.0 ** math.floor(math.log10(high - low) - 1)
    values = [unit * tick for tick in svg.ticks(low / unit, high / unit, most_steps)]
    return [(value, f"{value:.8g}") for value in values]


def _range_from_zero(values: Sequence[float]) -> tuple[float, float]:
    low, high = min([0, *values]), max([0, *values])
    return (1.05 * low, 1.05 * high) if high > low else (0, 1)


def _text_width_px(names: Iterable[str]) -> float:
    """Generous, since the font is the viewer's choice."""
    ems = (sum(1 if unicodedata.east_asian_width(letter) in "WF" else 0.62 for letter in plain(name)) for name in names)
    return _TEXT_PX * max(ems)


def _set_colour(number: int) -> str:
    return _SET_COLOURS[number % len(_SET_COLOURS)]


def _key(name: str, colour: str, x: float, y: float) -> str:
    swatch = svg.element("rect", x=x, y=y - 2, width=22, height=4, fill=colour)
    return swatch + svg.text(plain(name), x + 30, y, _TEXT_PX)


def _sheet(width: float, height: float, marks: Iterable[str]) -> str:
    paper = svg.element("rect", width="100%", height="100%", fill="white")
    return svg.drawing(math.ceil(width + _MARGIN_PX), math.ceil(height + _MARGIN_PX), paper, *marks)


def _histograms(data_sets: Sequence[DataSet]) -> str:
    shares = [share for data_set in data_sets for share in data_set.overall.histogram]
    panel = _Panel(60, 36, 700, 340, (0, LEVELS), _range_from_zero(shares))
    marks = [*panel.scale_across(8), *panel.scale_upward(6), panel.frame("share of pixels")]
    marks.append(panel.below("grey", LEVELS / 2, row=2))
    edges = np.linspace(0, LEVELS, HISTOGRAM_LEVELS + 1).repeat(2)[1:-1]
    y = panel.top + panel.height + 1.6 * _ROW_PX
    for number, data_set in enumerate(data_sets):
        y += _ROW_PX
        steps = zip(edges, np.repeat(data_set.overall.histogram, 2), strict=True)
        marks += [panel.line(steps, _set_colour(number)), _key(data_set.name, _set_colour(number), panel.left, y)]
    keys_px = 30 + _text_width_px(data_set.name for data_set in data_sets)
    return _sheet(panel.left + max(panel.width, keys_px), y, marks)


def _features(data_sets: Sequence[DataSet]) -> str:
    """A panel for each figure, with a solid bar for each data set and pale ones for its largest classes."""
    rows = []
    for number, data_set in enumerate(data_sets):
        rows.append((data_set.name, data_set.overall, _set_colour(number), 1.0))
        largest = sorted(data_set.classes.items(), key=lambda item: -item[1].images)[:_MOST_CLASSES_DRAWN]
        rows += [(kind or "(no class)", figures, _set_colour(number), 0.4) for kind, figures in sorted(largest)]
    names, statistics, colours, opacities = zip(*rows, strict=True)
    marks: list[str] = []
    left = _MARGIN_PX + _text_width_px(names)
    for feature in FEATURES:
        values = [getattr(figures, feature) or 0.0 for figures in statistics]
        panel = _Panel(left, 36, 180, _ROW_PX * len(rows), _range_from_zero(values), (len(rows) - 0.5, -0.5))
        marks += panel.scale_across(3)
        for row, (value, colour, opacity) in enumerate(zip(values, colours, opacities, strict=True)):
            marks.append(panel.bar((0, value), (row - 0.38, row + 0.38), fill=colour, fill_opacity=opacity))
        marks.append(panel.frame(feature.replace("_", " ")))
        if feature == FEATURES[0]:
            marks += [panel.beside(name, row) for row, name in enumerate(names)]
        left += panel.width + 40
    return _sheet(left - 20, panel.top + panel.height + _ROW_PX, marks)


def _palette(panel: _Panel, judged: PaletteCurves) -> Iterator[str]:
    yield from panel.scale_upward(4)
    for level, colour in enumerate(palette(judged.name)):
        # Each overlaps the next, so that no seam shows.
        yield panel.bar((level, LEVELS), (-_STRIP_LEVELS, 0), fill=f"#{colour.tobytes().hex()}")
    for channel, values in curves(judged.name).items():
        yield panel.line(enumerate(values), _CHANNEL_COLOURS[channel], 1.5)
    yield panel.below("cold", 0) + panel.below("hot", LEVELS)
    yield panel.frame(f"{judged.name}: grey is {'valid' if judged.grey_is_valid else 'not valid'}")


def _palettes(palettes: Sequence[PaletteCurves]) -> str:
    width, height = 320, 240
    marks: list[str] = []
    for number, judged in enumerate(palettes):
        row, column = divmod(number, _PALETTES_IN_A_ROW)
        panel = _Panel(46 + column * width, 36 + row * height, 260, 176, (0, LEVELS), (-_STRIP_LEVELS, LEVELS + 4))
        marks += _palette(panel, judged)
    y = math.ceil(len(palettes) / _PALETTES_IN_A_ROW) * height + _ROW_PX
    marks += [_key(*channel, 46 + 100 * number, y) for number, channel in enumerate(_CHANNEL_COLOURS.items())]
    return _sheet(_PALETTES_IN_A_ROW * width, y, marks)


def write_comparison(comparison: Comparison, folder: Path) -> None:
    """Write `stats.json`, and `histograms.svg`, `features.svg` and `palettes.svg` for what the comparison holds."""
    files = {"stats.json": comparison.model_dump_json(indent=1)}
    if comparison.data_sets:
        files |= {"histograms.svg": _histograms(comparison.data_sets), "features.svg": _features(comparison.data_sets)}
    if comparison.palettes:
        files["palettes.svg"] = _palettes(comparison.palettes)
    for name, content in files.items():
        with replacing(folder / name) as path:
            path.write_text(content + "\n", encoding="utf-8")
