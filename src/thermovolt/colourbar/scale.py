"""Reading a bar's scale from the numbers at its ends or along it, and refusing when they are in doubt."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from thermovolt.colourbar.bar import Bar
from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.colours import to_metric
from thermovolt.colourbar.grey import to_grey
from thermovolt.colourbar.labels import CLEAR_LINE_PX, ScaleError, agreed_label, parse_label
from thermovolt.colourbar.layers import CELL_PX
from thermovolt.colourbar.ocr import Text, read_line
from thermovolt.colourbar.page import Page
from thermovolt.colourbar.strips import with_coarse_bands
from thermovolt.colourbar.ticks import MIN_TICKS, find_ticks, read_ticks
from thermovolt.messages import message
from thermovolt.records.base import ByteArray

# In line heights.
_MAX_END_GAP = 2.5
_MAX_SIDE_GAP = 1.5
_MAX_UNEVEN_GAPS = 0.5
_MAX_LABEL_CHARACTERS = 10
_SURE_DIGIT = 0.8
_CLOSE_UP_SIDE_PX = 800
_GAP_CONTRAST = 0.3
_SAME_END_COLOUR = 25
_FRAME_PX = 2


@dataclass(frozen=True)
class Scale:
    """Printed values at positions along a bar, from 0 at its bottom or left to 1, both ends included."""

    positions: tuple[float, ...]
    values: tuple[float, ...]
    labels: tuple[Text, ...] = ()
    from_ticks: bool = False
    rounding: float = 0.0
    """How far the true ends may lie from the printed ones, as a share of the span."""

    @property
    def rises(self) -> bool:
        return self.values[-1] > self.values[0]

    @property
    def reversed(self) -> "Scale":
        positions = tuple(1 - position for position in self.positions[::-1])
        return replace(self, positions=positions, values=self.values[::-1], labels=self.labels[::-1])


def read_scale(page: Page, bar: Bar, colours_rise: bool | None) -> Scale:
    """The scale that the text round a bar gives. `colours_rise` is what its palette suggests, if anything."""
    for look_closer in _closer_looks(page, bar):
        with suppress(ScaleError):
            return _scale_from(page, bar, page.texts, colours_rise)
        look_closer()
    return _scale_from(page, bar, [*page.texts, *_missing_label(page.rgb, bar, page.texts)], colours_rise)


def has_labels(bar: Bar, texts: Sequence[Text]) -> bool:
    """Whether numbers stand where a bar's labels would, legible or not."""
    return all(_end_text(bar, texts, end) for end in (0, 1)) or len(find_ticks(bar, texts)) >= MIN_TICKS


def _closer_looks(page: Page, bar: Bar) -> Iterator[Callable[[], None]]:
    """Ever slower searches for labels: in a large picture's small print, round the ends, and along the bar."""
    side_px = max(page.rgb.shape[:2])
    reach = 0.15 * side_px
    along = bar.box.grown(*((0.8 * reach, reach / 3) if bar.upright else (reach / 2, reach / 2)))
    if page.layers.cell_px > CELL_PX:
        yield partial(page.skim_closer, bar.box.grown(reach / 1.5, reach / 1.5))
    ends = [Box(x, y, x, y).grown(reach, 0.7 * reach) for x, y in map(bar.end, (0, 1))]
    yield partial(page.look_closer, ends, _CLOSE_UP_SIDE_PX)
    yield partial(page.look_closer, [along], max(_CLOSE_UP_SIDE_PX, min(side_px, 2 * _CLOSE_UP_SIDE_PX)))


def _scale_from(page: Page, bar: Bar, texts: Sequence[Text], colours_rise: bool | None) -> Scale:
    ticks = find_ticks(bar, texts)
    first, last = (_end_text(bar, texts, end) for end in (0, 1))
    if first and last and sum(parse_label(tick) is not None for tick in ticks) < MIN_TICKS:
        if any(_stands_between(text, first, last) for text in texts):
            raise ScaleError(message("more numbers than its two labels stand along it"))
        scale = _scale_of_ends(page.rgb, bar, first, last)
    elif len(ticks) >= MIN_TICKS:
        positions, values = read_ticks(page, bar, ticks)
        scale = Scale(tuple(positions), tuple(values), tuple(ticks), from_ticks=True)
    else:
        raise ScaleError(message("it has no readable number at each end"))
    if not scale.rises and colours_rise is not False:
        raise ScaleError(
            message(
                "its labels, read as {low:g} and {high:g}, run against its colours",
                low=scale.values[0],
                high=scale.values[-1],
            )
        )
    return scale


def _stands_between(text: Text, first: Text, last: Text) -> bool:
    """Whether a like number lines up between two supposed labels, one of which must then be something else."""
    label = parse_label(text, _SURE_DIGIT)
    ends = sorted((first.box, last.box), key=lambda box: box.top)
    in_line = all(text.box.gaps(end)[0] < 0 and 2 * text.box.height > end.height for end in ends)
    return bool(label and label.decimals and in_line and ends[0].bottom < text.box.centre[1] < ends[1].top)


def _end_text(bar: Bar, texts: Sequence[Text], end: int) -> Text | None:
    """The nearest text with a digit that stands beyond one end of the bar, or level with that end."""
    x, y = bar.end(end)
    tip = Box(x, y, x, y).grown(*((bar.box.width / 2, 0) if bar.upright else (0, bar.box.height / 2)))
    near = []
    for text in texts:
        across, along = tip.gaps(text.box)[:: 1 if bar.upright else -1]
        height = text.box.height
        outward = (bar.position_of(*text.box.centre) - end) * (2 * end - 1) * bar.length
        in_line = across < 0 and along < _MAX_END_GAP * height and outward > 0
        beside = -height / 4 < across < _MAX_SIDE_GAP * height and along < height / 2
        if (in_line or beside) and _may_be_label(text):
            near.append((max(along, 0) + 2 * max(across, 0), text))
    return min(near, key=lambda pair: pair[0])[1] if near else None


def _may_be_label(text: Text) -> bool:
    """A blot in the scene, or the bar's own end, is often read as one doubtful digit."""
    digits = sum(map(str.isdigit, text.string))
    return len(text.string) <= _MAX_LABEL_CHARACTERS and (digits > 1 or (digits == 1 and text.confidence > _SURE_DIGIT))


def _missing_label(rgb: ByteArray, bar: Bar, texts: Sequence[Text]) -> Iterator[Text]:
    """The detector can miss a lone digit. If one end has a label, read where its mirror image would stand."""
    found = [text.box for end in (0, 1) if (text := _end_text(bar, texts, end))]
    if len(found) == 1:
        x, y = bar.box.centre
        shift = (0, round(2 * (y - found[0].centre[1]))) if bar.upright else (round(2 * (x - found[0].centre[0])), 0)
        mirrored = found[0].moved(*shift).grown(found[0].height / 3, 0).within(rgb.shape)
        if min(mirrored.width, mirrored.height) > found[0].height / 2:
            yield read_line(rgb, mirrored)


def _scale_of_ends(rgb: ByteArray, bar: Bar, *texts: Text) -> Scale:
    if max(text.box.height for text in texts) > 2 * min(text.box.height for text in texts):
        raise ScaleError(message("the numbers at its ends are not a pair"))
    if bar.upright and all(_stands_to_right(text.box, bar) for text in texts):
        rgb = _without_tick_marks(rgb, bar, texts)
        texts = tuple(read_line(rgb, text.box) for text in texts)
    if not bar.upright and all(bar.box.gaps(text.box)[1] < -bar.box.height / 2 for text in texts):
        rgb = _without_bar(rgb, bar, texts)
        texts = tuple(read_line(rgb, text.box) if text.box.overlap(bar.box) else text for text in texts)
    first, last = (agreed_label(rgb, text, bar) for text in texts)
    if first.decimals != last.decimals:
        # Some cameras keep three figures, as in 14.0 and 139. More often a decimal point was missed.
        first, last = (agreed_label(rgb, text, bar, thorough=True) for text in texts)
        coarse, fine = sorted((first, last), key=lambda label: label.decimals)
        same_figures = len(coarse.digits) >= max(len(fine.digits), 3) and coarse.text.box.height >= CLEAR_LINE_PX
        if coarse.decimals != fine.decimals and coarse.value and not same_figures:
            raise ScaleError(
                message(
                    "its labels, read as {first} and {last}, are not written alike",
                    first=first.text.string,
                    last=last.text.string,
                )
            )
    if first.value == last.value:
        raise ScaleError(message("both of its labels read the same"))
    rounding = 0.5 * 10.0 ** -max(first.decimals, last.decimals) / abs(last.value - first.value)
    return Scale((0.0, 1.0), (first.value, last.value), (first.text, last.text), rounding=rounding)


def _stands_to_right(label: Box, bar: Bar) -> bool:
    """Level with the bar. A label above or below a thin bar also reaches far to its right, and has no tick mark."""
    return label.centre[0] > bar.box.right + label.width / 4 and bar.box.gaps(label)[1] < -label.height / 5


def _without_bar(rgb: ByteArray, bar: Bar, texts: Sequence[Text]) -> ByteArray:
    """Paint out a bar that lies in line with its labels, since its end would be read as a minus sign or a digit."""
    framed, plain = bar.box.grown(_FRAME_PX, _FRAME_PX), rgb.copy()
    for text in texts:
        half = framed._replace(**{"left" if text.box.centre > framed.centre else "right": round(framed.centre[0])})
        plain[half.window] = np.median(rgb[text.box.window], axis=(0, 1))
    return plain


def _without_tick_marks(rgb: ByteArray, bar: Bar, texts: Sequence[Text]) -> ByteArray:
    """Paint out the dashes that join labels to the bar on their left, which would be read as minus signs."""
    start = bar.box.right + 1
    lengths = []
    for text in texts:
        middle = text.box._replace(left=start).grown(0, -text.box.height / 5)
        contrast = np.ptp(to_grey(rgb[middle.window]), axis=0)
        lengths.append(int(np.argmax(contrast[1:] < _GAP_CONTRAST * contrast.max())) + 1)
    # The shorter is taken for both, since the other may run into a real minus.
    gap = start + min(lengths)
    plain = rgb.copy()
    for text in texts:
        rows = text.box.window[0]
        plain[rows, :gap] = np.median(rgb[rows, gap], axis=0)
    return plain


def _reaching_labels(rgb: ByteArray, bar: Bar, labels: Sequence[Box]) -> Bar:
    if not bar.upright:
        turned = _reaching_labels(rgb.swapaxes(0, 1), Bar(bar.box.transposed), [box.transposed for box in labels])
        return Bar(turned.box.transposed)
    return Bar(with_coarse_bands(rgb, bar.box, (min(box.bottom for box in labels), max(box.top for box in labels))))


def fit_to_labels(rgb: ByteArray, bar: Bar, scale: Scale) -> tuple[Bar, float]:
    """End labels stand equally far from a bar, so the wider gap shows where an end that fades away really is.

    Also returns the share of the bar's length by which its ends may still be misplaced.
    """
    if scale.from_ticks:
        return bar, 0.0
    axis = 1 if bar.upright else 0
    if all(bar.box.gaps(label.box)[1 - axis] < 0 for label in scale.labels):
        bar = _reaching_labels(rgb, bar, [label.box for label in scale.labels])
        gaps = [float(bar.box.gaps(label.box)[axis]) for label in scale.labels]
    else:
        gaps = [(abs(bar.position_of(*label.box.centre) - 0.5) - 0.5) * bar.length for label in scale.labels]
    end, missing_px = int(np.argmax(gaps)), round(abs(gaps[0] - gaps[1]))
    excess_px = missing_px - _MAX_UNEVEN_GAPS * scale.labels[0].box.height
    longer = bar.lengthened(end, missing_px)
    if excess_px <= 0 or longer.box != longer.box.within(rgb.shape):
        return bar, 0.0
    added = to_metric(longer.colours(rgb)[:: 1 if end else -1][bar.length - 2 :])
    if np.linalg.norm(added - added[0], axis=1).max() < _SAME_END_COLOUR:
        return longer, 0.0
    # Labels beside a lying bar are often aligned to one side of their panels, and so stand unevenly anyway.
    return bar, excess_px / bar.length if bar.upright else 0.0
