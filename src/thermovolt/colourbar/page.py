"""One picture: its layers, its scene and its text, read no more carefully than it is needed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from thermovolt.colourbar.bar import Bar, find_bars
from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.colours import sample_colours
from thermovolt.colourbar.grey import to_grey
from thermovolt.colourbar.layers import Layers
from thermovolt.colourbar.ocr import Text, find_lines, read_line
from thermovolt.colourbar.scene import find_scene
from thermovolt.colourbar.skimming import skim
from thermovolt.records.base import ByteArray, FloatArray

_MAX_CAREFUL_LINES = 16
_SURE = 0.8
_ROW_OF_NUMBERS = re.compile(r"(-?\d[\d.,]* +){2,}-?\d[\d.,]*")


class Page:
    def __init__(self, rgb: ByteArray) -> None:
        self.rgb = rgb
        self.tried_bars: list[Bar] = []
        self._careful: dict[Box, Text] = {}

    @cached_property
    def layers(self) -> Layers:
        return Layers(self.rgb)

    def bars(self) -> Iterator[Bar]:
        """Strips that may be the colour bar, likeliest first. Labels or the scene's colours must confirm them."""
        self.tried_bars = []
        for bar in find_bars(self.rgb, self.layers):
            if bar not in self.tried_bars:
                self.tried_bars.append(bar)
                yield bar

    @cached_property
    def scene_colours(self) -> FloatArray:
        return sample_colours(self.rgb[find_scene(self.rgb, self.layers).window])

    @cached_property
    def texts(self) -> list[Text]:
        """Every line: skimmed, until it is read with care."""
        return self._parted(skim(self.rgb, self.layers.lines()))

    def read_with_care(self, texts: Iterable[Text]) -> list[Text]:
        """The careful readings of these lines, which take the place of the skimmed ones."""
        careful = [self._read(text.box) for text in texts]
        self.texts = [self._careful.get(text.box, text) for text in self.texts]
        return careful

    @property
    def careful_texts(self) -> list[Text]:
        return list(self._careful.values())

    def skim_closer(self, area: Box) -> None:
        """Find the text in a part of a large picture anew, at a size that keeps its small print."""
        area = area.within(self.rgb.shape)
        lines = [line.moved(area.left, area.top) for line in Layers(self.rgb[area.window]).lines()]
        self._replace(self._parted(skim(self.rgb, self._uncut(lines, area))))

    def look_closer(self, areas: Sequence[Box], side_px: int, *, skipping_plain: bool = False) -> None:
        """Find and read the text in some areas with care, as if the picture's longer side had `side_px` pixels.

        `skipping_plain` passes over lines that are mostly known already.
        """
        zoom, areas = side_px / max(self.rgb.shape[:2]), [area.within(self.rgb.shape) for area in areas]
        lines = [line for area in areas for line in self._uncut(find_lines(self.rgb, area, zoom), area)]
        plain = [text.box for text in self.texts if skipping_plain and len(text.string) > 2 and text.confidence > _SURE]
        lines = [line for line in lines if sum(line.overlap(box) * box.width for box in plain) < _SURE * line.width]
        lines = sorted((line for line in lines if line.height < len(self.rgb) / 4), key=lambda line: line.top)
        self._replace(self._parted([self._read(line) for line in lines[:: len(lines) // _MAX_CAREFUL_LINES + 1]]))

    def _read(self, line: Box) -> Text:
        if line not in self._careful:
            # Reading costs by the width, and a long line is no label, so it may be read narrow.
            stretch = float(np.interp(line.width / line.height, (3, 8), (1, 0.6)))
            self._careful[line] = read_line(self.rgb, line, stretch=stretch)
        return self._careful[line]

    def _uncut(self, lines: Sequence[Box], area: Box) -> list[Box]:
        """The area's own edge may have cut a line, and with it a sign or a digit."""
        width = self.rgb.shape[1]
        return [line for line in lines if not (0 < line.left <= area.left or area.right <= line.right < width)]

    def _replace(self, new: list[Text]) -> None:
        self.texts = new + [text for text in self.texts if all(text.box.overlap(other.box) < 0.3 for other in new)]

    def _parted(self, texts: Sequence[Text]) -> list[Text]:
        return [part for text in texts for part in self._split_ticks(text)]

    def _split_ticks(self, text: Text) -> list[Text]:
        """The numbers along a lying bar can be detected as one line. They are parted at its widest gaps."""
        if not _ROW_OF_NUMBERS.fullmatch(text.string):
            return [text]
        height = text.box.height
        contrast = np.ptp(to_grey(self.rgb[text.box.grown(0, -(height // 4)).window]), axis=0)
        inked = text.box.left + np.flatnonzero(contrast >= contrast.max() / 2)
        words = np.split(inked, np.sort(np.argsort(-np.diff(inked))[: len(text.string.split()) - 1]) + 1)
        boxes = [text.box._replace(left=int(word[0]), right=int(word[-1]) + 1).grown(height / 6, 0) for word in words]
        return skim(self.rgb, boxes)
