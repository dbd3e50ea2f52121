"""What each pixel of a picture is part of, as one small network labels it."""

import math
from functools import cache, cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from thermovolt.colourbar.boxes import Box
from thermovolt.networks import NETWORK_FILE, Network, shipped_folder
from thermovolt.records.base import ByteArray, FloatArray, Point

LAYERS = ("ink", "text", "bar", "outside", "spot")
"""Anything drawn over the scene; the cores of lines of text; a bar's colours; photo, page or margin; crosshairs."""
CELL_PX = 2
"""The network labels squares of this side."""
STRIDE_PX = 16
TEXT_CORE_SHARE = 0.7
"""Of the height of a line's capitals. Marking no more keeps close lines apart."""

_WORKING_SIDE_PX = 1200
_LINE_MARGINS = (0.4, 0.3)
_LIKELY = 0.5
_POSSIBLE = 0.3
_SURE = 0.75
_MAX_LINES = 200
_MAX_BARS = 3
_MIN_BAR_ASPECT = 3
_MIN_BAR_CELLS = 12


class Layers:
    """The chance of each layer in each cell, and the things that these make up, in the picture's own pixels."""

    def __init__(self, rgb: ByteArray) -> None:
        self.shape = rgb.shape[:2]
        shrinking = min(math.ceil(max(self.shape) / _WORKING_SIDE_PX), *self.shape)
        self.cell_px = CELL_PX * shrinking
        rows, columns = (side // shrinking for side in self.shape)
        small = cv2.resize(
            rgb[: rows * shrinking, : columns * shrinking], (columns, rows), interpolation=cv2.INTER_AREA
        )
        self.small = np.asarray(small, np.uint8)
        padded = cv2.copyMakeBorder(small, 0, -rows % STRIDE_PX, 0, -columns % STRIDE_PX, cv2.BORDER_REPLICATE)
        chances = _network()(rgb=np.asarray(cv2.dnn.blobFromImage(padded, 1 / 127.5, mean=(127.5,) * 3)))[0][0]
        self.chances: dict[str, FloatArray] = dict(
            zip(LAYERS, chances[:, : -(-rows // CELL_PX), : -(-columns // CELL_PX)], strict=True)
        )
        # A bar counts as ink, but a column of the scene that is mistaken for one must stay.
        self.chances["ink"] = np.maximum(self.chances["ink"] - self.chances["bar"], 0)

    def in_pixels(self, cells: ByteArray) -> ByteArray:
        pixels = cv2.resize(cells, None, fx=self.cell_px, fy=self.cell_px, interpolation=cv2.INTER_NEAREST)
        rows, columns = (max(side - have, 0) for side, have in zip(self.shape, pixels.shape, strict=True))
        whole = cv2.copyMakeBorder(pixels, 0, rows, 0, columns, cv2.BORDER_REPLICATE)
        return np.asarray(whole[: self.shape[0], : self.shape[1]], np.uint8)

    def mean_chance(self, layer: str, box: Box) -> float:
        cells = self.chances[layer][box.scaled(1 / self.cell_px).window]
        return float(cells.mean()) if cells.size else 0.0

    def lines(self) -> list[Box]:
        """Lines of text, with a margin. Their height is taken from the chances, which is finer than a cell."""
        chances, lines = self.chances["text"], []
        for blob in blobs(chances)[:_MAX_LINES]:
            rows = blob.grown(0, 1).within(chances.shape)
            profile = chances[rows.window].mean(axis=1)
            middle = rows.top + 0.5 + float(np.average(np.arange(rows.height), weights=profile))
            height = float(profile.sum() / max(profile.max(), _LIKELY)) / TEXT_CORE_SHARE
            sides = (blob.left, middle - height / 2, blob.right, middle + height / 2)
            lines.append(with_margins(Box(*(round(side * self.cell_px) for side in sides))).within(self.shape))
        return sorted((line for line in lines if min(line.width, line.height) > 2), key=lambda line: line.top)

    def bars(self) -> list[Box]:
        """Largest first. A bar is followed across stretches where it matches what lies beside it."""
        chances = self.chances["bar"]
        bars: list[Box] = []
        for blob in blobs(chances):
            upright = blob.height >= blob.width
            turned, along = (blob, chances) if upright else (blob.transposed, chances.T)
            start = max(turned.left - 1, 0)
            across = along[turned.top : turned.bottom, start : turned.right + 1].mean(axis=0)
            left, right = (start + side for side in best_stretch(across - across.max() / 2))
            top, bottom = best_stretch(along[:, left:right].mean(axis=1) - _POSSIBLE)
            bar = Box(left, top, right, bottom)
            if bar.height >= max(_MIN_BAR_ASPECT * bar.width, _MIN_BAR_CELLS):
                bar = (bar if upright else bar.transposed).scaled(self.cell_px).within(self.shape)
                bars += [] if any(bar.overlap(other) for other in bars) else [bar]
        return bars[:_MAX_BARS]

    @cached_property
    def crosshairs(self) -> list[Point]:
        """x, y of their centres."""
        chances = self.chances["spot"]
        return [blob.scaled(self.cell_px).centre for blob in blobs(chances) if chances[blob.window].max() > _SURE]


def with_margins(capitals: Box) -> Box:
    """The box that a line is read in, from the box of its capitals."""
    return capitals.grown(_LINE_MARGINS[0] * capitals.height, _LINE_MARGINS[1] * capitals.height)


def best_stretch(gain: NDArray[np.floating]) -> tuple[int, int]:
    """The start and the stop of the run with the highest total."""
    total = np.concatenate([[0], gain.cumsum()])
    stop = int((total - np.minimum.accumulate(total)).argmax())
    return int(total[: stop + 1].argmin()), stop


def blobs(chances: FloatArray) -> list[Box]:
    """The patches of possible cells that hold a likely one, largest first."""
    contours, _ = cv2.findContours((chances > _POSSIBLE).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = [Box(x, y, x + width, y + height) for x, y, width, height in map(cv2.boundingRect, contours)]
    return sorted((box for box in boxes if chances[box.window].max() > _LIKELY), key=lambda box: -box.area)


@cache
def _network() -> Network:
    return Network(shipped_folder("screens") / NETWORK_FILE)
