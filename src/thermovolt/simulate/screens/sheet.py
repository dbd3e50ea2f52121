"""A picture being drawn, and the truth of its layers."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.layers import LAYERS, TEXT_CORE_SHARE
from thermovolt.records.base import ByteArray
from thermovolt.simulate.screens.dice import Colour, opposite


@dataclass(frozen=True)
class Pen:
    font: Path
    size_px: int
    colour: Colour
    outlined: bool = False
    smooth: bool = True
    panel: Colour | None = None
    panel_opacity: float = 1.0
    padding: float = 0.3
    """Of the panel, in font sizes."""
    stretch: float = 1.0


class Sheet:
    def __init__(self, rgb: ByteArray) -> None:
        self.rgb = rgb
        self.layers = {name: np.zeros(rgb.shape[:2], np.uint8) for name in LAYERS}
        self.taken: list[Box] = []
        self.lines: list[tuple[Box, str]] = []

    def paste(self, box: Box, rgb: ByteArray, *layers: str) -> None:
        """Cover the box, so that it is part of these layers and no others."""
        shown = box.within(self.rgb.shape)
        if min(shown.width, shown.height) > 0:
            self.rgb[shown.window] = rgb[shown.moved(-box.left, -box.top).window]
            for name, layer in self.layers.items():
                layer[shown.window] = 255 * (name in layers)

    def fill(self, box: Box, colour: Colour, opacity: float = 1.0, layer: str = "ink") -> None:
        if (area := self.rgb[box.window]).size:
            self.lines = [line for line in self.lines if min(box.width, box.height) < 3 or not box.overlap(line[0])]
            area[:] = cv2.transform(area, np.column_stack([np.eye(3) * (1 - opacity), np.multiply(colour, opacity)]))
            self.layers[layer][box.window] = 255

    def stamp(self, shape: ByteArray, left: int, top: int, colour: Colour, *, outlined: bool = False) -> None:
        """Ink through a stencil, which needs a free pixel all round if it is outlined."""
        if outlined:
            self.stamp(np.asarray(cv2.dilate(shape, np.ones((3, 3), np.uint8))), left, top, opposite(colour))
        box = Box(left, top, left + shape.shape[1], top + len(shape)).within(self.rgb.shape)
        if min(box.width, box.height) > 0:
            shape = shape[box.moved(-left, -top).window]
            inked = shape > 0
            area, cover = self.rgb[box.window], shape[inked][:, None] / np.float32(255)
            area[inked] = area[inked] * (1 - cover) + cover * np.array(colour, np.float32)
            self.layers["ink"][box.window][shape > 50] = 255

    def write(self, string: str, x: float, y: float, pen: Pen, anchor: tuple[float, float] = (0, 0)) -> Box:
        """Write a line, unless it would run into another. `anchor` is where x, y lies in its box, as shares."""
        font = _font(pen.font, pen.size_px)
        left, top, right, bottom = map(int, font.getbbox(string, anchor="ls"))
        stencil = Image.new("L", (right - left + 4, bottom - top + 4))
        draw = ImageDraw.Draw(stencil)
        draw.fontmode = "L" if pen.smooth else "1"
        draw.text((2 - left, 2 - top), string, 255, font, "ls")
        shape = np.asarray(cv2.resize(np.asarray(stencil), None, fx=pen.stretch, fy=1), np.uint8)
        width, height = shape.shape[1] - 4, -int(font.getbbox("8", anchor="ls")[1])
        line = Box(0, 0, width, height).moved(round(x - anchor[0] * width), round(y - anchor[1] * height))
        if any(line.grown(height / 2, 1).overlap(other) for other in self.taken):
            return line
        if pen.panel:
            self.fill(line.grown(*[pen.padding * pen.size_px] * 2), pen.panel, pen.panel_opacity)
        self.stamp(shape, line.left - 2, line.bottom + top - 2, pen.colour, outlined=pen.outlined)
        self.taken.append(line)
        self.lines += [(line, string)] if line == line.within(self.rgb.shape) else []
        rim = (1 - TEXT_CORE_SHARE) * height / 2
        # Rows that the core only partly covers count in part, which keeps the height of small text exact.
        self.layers["text"][line.grown(0, -int(rim)).window] = round(255 * (1 - rim % 1))
        self.layers["text"][line.grown(0, -int(rim) - 1).window] = 255
        return line


@lru_cache(maxsize=512)
def _font(path: Path, size_px: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size_px, layout_engine=ImageFont.Layout.BASIC)
