"""Colour bars: where exactly they end, and their colours."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.colours import to_metric
from thermovolt.colourbar.layers import CELL_PX, Layers
from thermovolt.colourbar.strips import find_strips, find_strips_near, middle_colours
from thermovolt.records.base import ByteArray, FloatArray

_END_REACH_CELLS = (3, 6)
"""How far within and beyond the network's end the true one is sought."""
_MIN_JUMP = 12
_MIN_MISSING_SHARE = 0.15


@dataclass(frozen=True)
class Bar:
    box: Box

    @property
    def upright(self) -> bool:
        return self.box.height >= self.box.width

    @property
    def length(self) -> int:
        return max(self.box.height, self.box.width)

    def colours(self, rgb: ByteArray) -> FloatArray:
        """The RGB colour at each pixel of the length, from the bottom or the left."""
        strip = rgb[self.box.window]
        colours = middle_colours(strip[::-1] if self.upright else strip.swapaxes(0, 1))[0]
        # The pixels at each end are blended with the frame.
        blended = max(self.length // 130, 1)
        colours[:blended], colours[-blended:] = colours[blended], colours[-blended - 1]
        return colours

    def end(self, which: int) -> tuple[int, int]:
        """x, y of the bottom or left end (0), or of the other (1)."""
        x, y = map(round, self.box.centre)
        return (
            (x, (self.box.bottom, self.box.top)[which]) if self.upright else ((self.box.left, self.box.right)[which], y)
        )

    def lengthened(self, which: int, by_px: int) -> "Bar":
        side = (("left", "right"), ("bottom", "top"))[self.upright][which]
        outward = 1 if side in ("right", "bottom") else -1
        return Bar(self.box._replace(**{side: getattr(self.box, side) + outward * by_px}))

    def position_of(self, x: float, y: float) -> float:
        """How far along a point lies, from 0 at the bottom or left to 1 at the top or right."""
        return (self.box.bottom - y if self.upright else x - self.box.left) / self.length


def find_bars(rgb: ByteArray, layers: Layers) -> Iterator[Bar]:
    """The search for strips sets a bar's ends better, and begins where the network sees one.

    The network adds parts that the search misses, such as an isotherm's greys. Alone it takes too many wires for bars.
    """
    boxes, zoom = layers.bars(), layers.cell_px / CELL_PX
    labelled = [_exact_bar(rgb, box, layers.cell_px) for box in boxes]
    hinted = find_strips_near(layers.small, boxes[0].scaled(1 / zoom)) if boxes else []
    yield from (_completed(Bar(box.scaled(zoom)), labelled) for box in hinted)
    yield from (_completed(Bar(box.scaled(zoom)), labelled) for box in find_strips(layers.small))


def _completed(strip: Bar, others: list[Bar]) -> Bar:
    for other in (other for other in others if other.upright == strip.upright and other.box.overlap(strip.box) > 0.5):
        beyond = [(2 * end - 1) * (strip.position_of(*other.end(end)) - end) for end in (0, 1)]
        for end, missing_px in enumerate([round(share * strip.length) for share in beyond]):
            strip = strip.lengthened(end, missing_px) if beyond[end] > _MIN_MISSING_SHARE else strip
    return strip


def _exact_bar(rgb: ByteArray, box: Box, cell_px: int) -> Bar:
    if Bar(box).upright:
        return Bar(_exact(rgb, box, cell_px))
    return Bar(_exact(rgb.swapaxes(0, 1), box.transposed, cell_px).transposed)


def _exact(rgb: ByteArray, box: Box, cell_px: int) -> Box:
    """An upright bar ends where its colour first jumps. An end that fades away stays where the network put it."""
    path = to_metric(middle_colours(rgb[:, box.left : box.right])[0])
    steps = np.concatenate([[np.inf], np.linalg.norm(np.diff(path, axis=0), axis=1), [np.inf]])
    jumps = steps > _MIN_JUMP + 2 * np.median(steps[box.top : box.bottom])
    ends = []
    for end, outward in ((box.top, -1), (box.bottom, 1)):
        rows = end + outward * np.arange(-_END_REACH_CELLS[0] * cell_px, _END_REACH_CELLS[1] * cell_px)
        rows = rows[(rows >= 0) & (rows < len(jumps))]
        ends.append(int(next(iter(rows[jumps[rows]]), end)))
    return box._replace(top=ends[0], bottom=ends[1])
