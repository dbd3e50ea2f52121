"""What a picture's colours mean: its palette and, where the picture or the user gives one, its scale."""

from dataclasses import dataclass, replace

from thermovolt.colourbar.bar import Bar
from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.colours import ColourKey, sample_colours
from thermovolt.colourbar.grey import GreyTable
from thermovolt.colourbar.labels import ScaleError
from thermovolt.colourbar.page import Page
from thermovolt.colourbar.printed import hints_at_fahrenheit, may_name_unit, plainly_names_celsius, units_in
from thermovolt.colourbar.recognition import (
    continued,
    explains,
    is_monochrome,
    misfit,
    named_key,
    recognise_palette,
    runs_cold_to_hot,
)
from thermovolt.colourbar.scale import Scale, fit_to_labels, has_labels, read_scale
from thermovolt.formats.temperatures import celsius_from
from thermovolt.messages import message, words_of
from thermovolt.palettes import palette
from thermovolt.records.base import ByteArray, FloatArray
from thermovolt.records.errors import NotAThermogramError, ReadError
from thermovolt.records.read_options import PictureOptions, Unit

_MIN_SIDE_PX = 16
_MIN_BAR_PX = 8
_MIN_BARE_BAR_PX = 4
_BELIEVABLE_C = (-100.0, 2000.0)
_MAX_SLACK = 0.15
_WHOLE_PALETTE_LENGTH = 200
_WHOLE_PALETTE_SHARE = 0.6
_MAX_COLOURS_BEYOND = 8
# A scene whose coldest part is hotter than this is far more likely to be labelled in Fahrenheit.
_MAX_UNITLESS_LOW = 35.0
_MAX_UNIT_LINES = 4
_TOP_SHARE = 0.2
_UNIT_SEARCH_SIDE_PX = 480
_KELVIN_LOW = 200.0


@dataclass(frozen=True, eq=False)
class Legend:
    key: ColourKey
    rgb: FloatArray | ByteArray
    """The colours as they stand on the bar or in the named palette, coldest first."""
    bar: Bar | None = None
    scale: Scale | None = None
    """In Celsius, rising."""
    slack: float = 0.0
    """The share of the bar's length by which its ends may be misplaced, or their labels rounded."""
    unit: Unit | None = None
    """The unit that the picture prints its numbers in, if known."""
    notes: tuple[str, ...] = ()

    def without_scale(self, doubt: ScaleError) -> "Legend":
        note = message(
            "The colour bar's scale was not used, because {doubt}. Give it by hand.", doubt=words_of(doubt)
        ).at_terminal("with --scale LOW HIGH", instead_of="by hand")
        return replace(self, scale=None, notes=(note,))

    def grey_table(self) -> GreyTable:
        if self.scale is None:
            raise ReadError(
                message("a table of greys needs the picture's scale; give it by hand").at_terminal(
                    "with --scale LOW HIGH", instead_of="by hand"
                )
            )
        return GreyTable.of_bar(self.rgb, self.scale.values[0], self.scale.values[-1])


def read_legend(page: Page, options: PictureOptions) -> Legend:
    """Raises NotAThermogramError for an ordinary photo. What the user gives overrules what the picture shows."""
    _check(page.rgb, options)
    scene = page.scene_colours
    bars = [Bar(Box(*options.bar))] if options.bar else page.bars()
    readings = []
    for candidate in (_of_bar(page.rgb, bar, scene) for bar in bars):
        if options.bar or explains(candidate.key, scene):
            readings.append(_labelled(page, candidate, options.unit))
            if readings[-1].scale:
                break
    trusted = [legend for legend in readings if options.bar or _is_bar(page, legend, scene)]
    legend = (
        max(trusted, key=lambda legend: legend.scale is not None) if trusted else _recognised(page, options.palette)
    )
    if options.palette:
        legend = replace(legend, key=named_key(options.palette).fitted_to(scene), rgb=palette(options.palette))
    if options.scale_c:
        labels = legend.scale.labels if legend.scale else ()
        notes = () if legend.bar or options.palette else legend.notes
        return replace(legend, scale=Scale((0.0, 1.0), options.scale_c, labels), notes=notes)
    return legend


def _check(rgb: ByteArray, options: PictureOptions) -> None:
    height, width = rgb.shape[:2]
    if min(height, width) < _MIN_SIDE_PX:
        raise NotAThermogramError(
            message(
                "at {width} x {height} pixels this picture is too small to be a thermogram", width=width, height=height
            )
        )
    if options.scale_c and not _BELIEVABLE_C[0] <= options.scale_c[0] < options.scale_c[1] <= _BELIEVABLE_C[1]:
        raise ReadError(
            message(
                "the scale must be LOW then HIGH, between {low:g} and {high:g} °C",
                low=_BELIEVABLE_C[0],
                high=_BELIEVABLE_C[1],
            )
        )
    if options.bar:
        box = Box(*options.bar)
        if box != box.within(rgb.shape) or min(box.width, box.height) < 1 or max(box.width, box.height) < _MIN_BAR_PX:
            raise ReadError(
                message(
                    "the bar must be LEFT TOP RIGHT BOTTOM of a strip within the {width} x {height} picture",
                    width=width,
                    height=height,
                )
            )


def _recognised(page: Page, name: str | None) -> Legend:
    height, width = page.rgb.shape[:2]
    known = (name, named_key(name)) if name else recognise_palette(page.scene_colours)
    # Should the photo round an inset have passed for scene, the inset still fills the middle.
    middle = sample_colours(page.rgb[height // 4 : -height // 4, width // 4 : -width // 4])
    known = known or (None if is_monochrome(middle) else recognise_palette(middle))
    if known is None:
        raise NotAThermogramError(
            message(
                "this is an ordinary picture, with no colour bar and no thermal palette; if it is not, give its palette"
            ).at_terminal("give --palette", instead_of="give its palette")
        )
    note = message(
        "The picture shows no colour bar. Its palette is taken to be {palette}.", palette=known[0].replace("_", " ")
    )
    return Legend(known[1], palette(known[0]), notes=(note,))


def _of_bar(rgb: ByteArray, bar: Bar, scene: FloatArray) -> Legend:
    colours = bar.colours(rgb)
    return Legend(continued(ColourKey.from_rgb(colours).fitted_to(scene)), colours, bar)


def _is_bar(page: Page, legend: Legend, scene: FloatArray) -> bool:
    """With no numbers to vouch for it, a strip passes for a bar only if no usual palette fits the scene better."""
    if legend.scale or (legend.bar and has_labels(legend.bar, page.texts)):
        return True
    key = legend.key
    if legend.bar and min(legend.bar.box.width, legend.bar.box.height) < _MIN_BARE_BAR_PX:
        return False
    if key.length < _WHOLE_PALETTE_LENGTH or max(map(len, key.beyond)) > _MAX_COLOURS_BEYOND:
        return False
    usual = recognise_palette(scene)
    return explains(key, scene, _WHOLE_PALETTE_SHARE) and not (
        usual and misfit(usual[1], scene) + 1 < misfit(key, scene)
    )


def _labelled(page: Page, legend: Legend, given_unit: Unit | None) -> Legend:
    """The legend with its bar's scale, or with a note on why there is none."""
    assert legend.bar
    rises = runs_cold_to_hot(legend.key)
    try:
        scale = read_scale(page, legend.bar, rises)
        bar, slack = fit_to_labels(page.rgb, legend.bar, scale)
        if slack > _MAX_SLACK:
            raise ScaleError(message("only a part of the bar could be made out"))
        unit, notes = _unit(page, scale, given_unit)
        scale_c = _in_celsius(scale if scale.rises else scale.reversed, unit)
    except ScaleError as doubt:
        return _cold_first(legend, rises is not False).without_scale(doubt)
    if bar != legend.bar:
        legend = _of_bar(page.rgb, bar, page.scene_colours)
    return replace(
        _cold_first(legend, scale.rises), scale=scale_c, slack=slack + scale.rounding, unit=unit, notes=notes
    )


def _cold_first(legend: Legend, rises: bool) -> Legend:
    return legend if rises else replace(legend, key=legend.key.reversed, rgb=legend.rgb[::-1])


def _unit(page: Page, scale: Scale, given: Unit | None) -> tuple[Unit, tuple[str, ...]]:
    doubtful = min(scale.values) > _MAX_UNITLESS_LOW or hints_at_fahrenheit(page.texts) or "F" in units_in(page.texts)
    units = (set() if scale.from_ticks else units_in(scale.labels)) or _units_printed(page, everywhere=doubtful)
    doubtful = doubtful or hints_at_fahrenheit(page.texts)
    if len(units) == 1:
        return units.pop(), ()
    if given:
        return given, ()
    if min(scale.values) > _KELVIN_LOW and any(label.string.endswith("K") for label in scale.labels):
        return "K", ()
    if units or doubtful:
        low, high = min(scale.values), max(scale.values)
        raise ScaleError(
            message("{low:g} to {high:g} may be Celsius or Fahrenheit (say which)", low=low, high=high).at_terminal(
                "say which with --input-unit", instead_of="say which"
            )
        )
    return "C", (message("The picture names no unit, so its scale is taken to be in Celsius."),)


def _units_printed(page: Page, *, everywhere: bool) -> set[Unit]:
    """Only Celsius is taken on skimming's word. A unit that is not found is sought along the top, or everywhere."""
    if plainly_names_celsius(page.texts):
        return {"C"}
    likely = sorted(filter(may_name_unit, page.texts), key=lambda text: not units_in([text]))
    page.read_with_care(likely[:_MAX_UNIT_LINES])
    if not units_in(page.careful_texts):
        height, width = page.rgb.shape[:2]
        area = Box(0, 0, width, height if everywhere else round(_TOP_SHARE * height))
        page.look_closer([area], _UNIT_SEARCH_SIDE_PX, skipping_plain=True)
    return units_in(page.careful_texts)


def _in_celsius(scale: Scale, unit: Unit) -> Scale:
    values = tuple(round(celsius_from(value, unit), 2) for value in scale.values)
    if values[0] < _BELIEVABLE_C[0] or values[-1] > _BELIEVABLE_C[1]:
        raise ScaleError(message("{low:g} to {high:g} °C is beyond any camera", low=values[0], high=values[-1]))
    return replace(scale, values=values)
