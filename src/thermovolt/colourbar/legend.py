"""What a picture's colours mean: its palette and, where the picture or the user gives one, its scale."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from thermovolt.colourbar.bar import Bar, find_bars
from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.colours import ColourKey, sample_colours
from thermovolt.colourbar.grey import GreyTable
from thermovolt.colourbar.labels import Scale, ScaleError, label_areas, read_scale
from thermovolt.colourbar.ocr import Text
from thermovolt.colourbar.palettes import palette
from thermovolt.colourbar.printed import (
    read_overview,
    shows_twelve_hour_clock,
    to_celsius,
    units_in,
    with_close_up,
)
from thermovolt.colourbar.recognition import explains, named_key, recognise_palette, runs_cold_to_hot
from thermovolt.records.base import ByteArray, FloatArray
from thermovolt.records.errors import NotAThermogramError, ReadError
from thermovolt.records.read_options import PictureOptions, Unit

_MIN_SIDE_PX = 16
_MIN_BAR_PX = 8
_BELIEVABLE_C = (-100.0, 2000.0)
_MAX_SLACK = 0.15
# A scene whose coldest part is hotter than this is far more likely to be labelled in Fahrenheit.
_MAX_UNITLESS_LOW = 35.0
_KELVIN_LOW = 200.0


@dataclass(frozen=True, eq=False)
class Legend:
    key: ColourKey
    rgb: FloatArray | ByteArray
    """The colours as they stand on the bar or in the named palette, coldest first."""
    bar: Bar | None = None
    scale: Scale | None = None
    """In Celsius, rising."""
    unit: Unit | None = None
    """The unit that the picture prints its numbers in, if known."""
    texts: Sequence[Text] | None = None
    """None if the text has not been read."""
    notes: tuple[str, ...] = ()

    def grey_table(self) -> GreyTable:
        if self.scale is None:
            raise ReadError("a table of greys needs the picture's scale; give it with --scale LOW HIGH")
        return GreyTable.of_bar(self.rgb, self.scale.values[0], self.scale.values[-1])


def read_legend(rgb: ByteArray, options: PictureOptions) -> Legend:
    """Raises NotAThermogramError for an ordinary photo. What the user gives overrules what the picture shows."""
    _check(rgb, options)
    scene = sample_colours(rgb)
    known = (options.palette, named_key(options.palette)) if options.palette else recognise_palette(scene)
    bars = [Bar(Box(*options.bar))] if options.bar else find_bars(rgb)
    legends = [_of_bar(rgb, bar, scene) for bar in bars]
    legends = [legend for legend in legends if options.bar or _is_credible(legend, known and known[1], scene)]
    legend = _labelled(rgb, legends, options) if legends else None
    if legend is None or (options.palette and legend.scale is None):
        if known is None:
            raise NotAThermogramError(
                "this is an ordinary picture, with no colour bar and no thermal palette; if it is not, give --palette"
            )
        note = f"The picture shows no scale. Its palette is taken to be {known[0].replace('_', ' ')}."
        legend = replace(legend, key=known[1]) if legend else Legend(known[1], palette(known[0]), notes=(note,))
    if options.scale_c:
        notes = () if legend.bar or options.palette else legend.notes
        return replace(legend, scale=Scale((0.0, 1.0), options.scale_c), notes=notes)
    return legend


def _check(rgb: ByteArray, options: PictureOptions) -> None:
    height, width = rgb.shape[:2]
    if min(height, width) < _MIN_SIDE_PX:
        raise NotAThermogramError(f"at {width} x {height} pixels this picture is too small to be a thermogram")
    if options.scale_c and not _BELIEVABLE_C[0] <= options.scale_c[0] < options.scale_c[1] <= _BELIEVABLE_C[1]:
        raise ReadError("the scale must be LOW then HIGH, between {:g} and {:g} °C".format(*_BELIEVABLE_C))
    if options.bar:
        box = Box(*options.bar)
        if box != box.within(rgb.shape) or min(box.width, box.height) < 1 or max(box.width, box.height) < _MIN_BAR_PX:
            raise ReadError(f"the bar must be LEFT TOP RIGHT BOTTOM of a strip within the {width} x {height} picture")


def _of_bar(rgb: ByteArray, bar: Bar, scene: FloatArray) -> Legend:
    colours = bar.colours(rgb)
    return Legend(ColourKey.from_rgb(colours).fitted_to(scene), colours, bar)


def _is_credible(legend: Legend, known: ColourKey | None, scene: FloatArray) -> bool:
    return explains(legend.key, scene)


def _labelled(rgb: ByteArray, legends: Sequence[Legend], options: PictureOptions) -> Legend | None:
    """The first bar whose labels can be read; failing that, the likeliest, without a scale."""
    texts = read_overview(rgb)
    doubts = []
    for legend in legends:
        assert legend.bar
        rises = runs_cold_to_hot(legend.key)
        try:
            scale = _scale_by_looking_closer(rgb, legend.bar, texts, rises)
            unit, notes = _unit(rgb, scale, texts, options.unit)
            legend = replace(_cold_first(legend, scale.rises), unit=unit, texts=texts, notes=notes)
            return replace(legend, scale=_in_celsius(scale if scale.rises else scale.reversed, unit))
        except ScaleError as doubt:
            note = f"The colour bar's scale was not used, because {doubt}. Give it with --scale LOW HIGH."
            doubts.append(replace(_cold_first(legend, rises is not False), texts=texts, notes=(note,)))
    return doubts[0]


def _cold_first(legend: Legend, rises: bool) -> Legend:
    return legend if rises else replace(legend, key=legend.key.reversed, rgb=legend.rgb[::-1])


def _scale_by_looking_closer(rgb: ByteArray, bar: Bar, texts: list[Text], rises: bool | None) -> Scale:
    """Adds to `texts` whatever a closer look finds."""
    for areas in label_areas(bar, rgb.shape):
        try:
            return read_scale(rgb, bar, texts, rises)
        except ScaleError:
            texts[:] = with_close_up(rgb, texts, areas)
    return read_scale(rgb, bar, texts, rises)


def _unit(rgb: ByteArray, scale: Scale, texts: list[Text], given: Unit | None) -> tuple[Unit, tuple[str, ...]]:
    """Adds to `texts` whatever a closer look finds."""
    units = units_in(scale.labels) or units_in(texts)
    if not units:
        texts[:] = with_close_up(rgb, texts, Box(0, 0, round(0.4 * rgb.shape[1]), round(0.15 * rgb.shape[0])))
        units = units_in(texts)
    if len(units) == 1:
        return units.pop(), ()
    if given:
        return given, ()
    if min(scale.values) > _KELVIN_LOW and any(label.string.endswith("K") for label in scale.labels):
        return "K", ()
    if units or min(scale.values) > _MAX_UNITLESS_LOW or shows_twelve_hour_clock(texts):
        low, high = min(scale.values), max(scale.values)
        raise ScaleError(f"{low:g} to {high:g} may be Celsius or Fahrenheit (say which with --input-unit)")
    return "C", ("The picture names no unit, so its scale is taken to be in Celsius.",)


def _in_celsius(scale: Scale, unit: Unit) -> Scale:
    values = tuple(round(to_celsius(value, unit), 2) for value in scale.values)
    if values[0] < _BELIEVABLE_C[0] or values[-1] > _BELIEVABLE_C[1]:
        raise ScaleError(f"{values[0]:g} to {values[-1]:g} °C is beyond any camera")
    if scale.slack > _MAX_SLACK:
        raise ScaleError("only a part of the bar could be made out")
    return replace(scale, values=values)
