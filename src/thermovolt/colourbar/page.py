"""The text of one picture, read no sooner and no closer than it is needed."""

import re
from functools import cached_property

import numpy as np

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.grey import to_grey
from thermovolt.colourbar.ocr import Text, find_lines, read_line
from thermovolt.records.base import ByteArray

_OVERVIEW_PIXELS = 130_000
_MAX_OVERVIEW_ZOOM = 1.5
_MAX_LINES = 24
_SURE = 0.8
_LONGEST_UNIT = 3
_ROW_OF_NUMBERS = re.compile(r"(-?\d[\d.,]* +){2,}-?\d[\d.,]*")


class Page:
    def __init__(self, rgb: ByteArray) -> None:
        self.rgb = rgb
        self._seen_close: list[Box] = []

    @cached_property
    def texts(self) -> list[Text]:
        """What can be seen in the whole picture at a modest size, and whatever closer looks have added."""
        height, width = self.rgb.shape[:2]
        zoom = min(float(np.sqrt(_OVERVIEW_PIXELS / (height * width))), _MAX_OVERVIEW_ZOOM)
        return self._read(find_lines(self.rgb, Box(0, 0, width, height), zoom))

    def look_closer(self, area: Box, side_px: int) -> None:
        """Add the small or faint text in an area, seen as if the picture's longer side had `side_px` pixels."""
        area = area.within(self.rgb.shape)
        lines = find_lines(self.rgb, area, side_px / max(self.rgb.shape[:2]), faint=True)
        # The area's own edge may have cut a line, and with it a sign or a digit.
        inner = area.grown(-1, -1)
        whole = [line for line in lines if not _is_cut(line, inner, self.rgb.shape)]
        settled = [*self._seen_close, *(text.box for text in self.texts if text.confidence >= _SURE)]
        new = self._read([line for line in whole if not any(_is_same(line, box) for box in settled)])
        self._seen_close += [text.box for text in new if len(text.string) > _LONGEST_UNIT]
        kept = [text for text in self.texts if not any(_supersedes(other, text) for other in new)]
        self.texts = kept + [text for text in new if not any(text.box.overlap(other.box) > 0.5 for other in kept)]

    def _read(self, lines: list[Box]) -> list[Text]:
        lines = sorted((line for line in lines if line.height < len(self.rgb) / 4), key=lambda line: line.top)
        chosen = np.linspace(0, len(lines) - 1, min(len(lines), _MAX_LINES)).round().astype(int)
        texts = [read_line(self.rgb, lines[index], stretch=_squeeze(lines[index])) for index in chosen]
        return [part for text in texts for part in self._split_ticks(text)]

    def _split_ticks(self, text: Text) -> list[Text]:
        """The numbers along a lying bar can be detected as one line. They are parted at its widest gaps."""
        if not _ROW_OF_NUMBERS.fullmatch(text.string):
            return [text]
        height = text.box.height
        contrast = np.ptp(to_grey(self.rgb[text.box.grown(0, -height / 4).window]), axis=0)
        inked = text.box.left + np.flatnonzero(contrast >= contrast.max() / 2)
        words = np.split(inked, np.sort(np.argsort(-np.diff(inked))[: len(text.string.split()) - 1]) + 1)
        boxes = [text.box._replace(left=int(word[0]), right=int(word[-1]) + 1).grown(height / 6, 0) for word in words]
        return [read_line(self.rgb, box) for box in boxes]


def _squeeze(line: Box) -> float:
    """Reading costs by the width, and a long line is no label, so it may be read narrow."""
    return float(np.interp(line.width / line.height, (3, 8), (1, 0.6)))


def _is_cut(line: Box, inner: Box, shape: tuple[int, ...]) -> bool:
    return 0 < line.left < inner.left or inner.right < line.right < shape[1]


def _is_same(line: Box, other: Box) -> bool:
    return line.overlap(other) > 0.5 and line.width < 1.4 * other.width


def _supersedes(new: Text, old: Text) -> bool:
    return new.box.overlap(old.box) > 0.5 and (len(new.string) > len(old.string) or new.confidence > old.confidence)
