"""Finding and reading lines of text with care, by PaddleOCR's networks.

They are run directly, because their usual pipeline enlarges every picture and pads every line to 320 pixels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from thermovolt.colourbar.boxes import Box
from thermovolt.networks import Network, shipped_folder
from thermovolt.records.base import ByteArray, FloatArray

DETECTOR_FILE, RECOGNISER_FILE = "detector.onnx", "recogniser.onnx"
_DETECTOR_STRIDE_PX = 32
_TEXT_PROBABILITY = 0.3
_MIN_LINE_PROBABILITY = 0.5
# The detector marks the core of a line, shrunk by its area over its perimeter times this.
_UNSHRINK = 1.5
_LINE_HEIGHT_PX = 48
_MAX_LINE_WIDTH_PX = 640
# Only these characters are decoded, so that no digit is lost to a look-alike from another script.
_ALPHABET = {*map(chr, range(32, 127)), *"°ε最高低大小平均中心温度"}
_SPELLINGS = {"℃": "°C", "℉": "°F", "º": "°", "−": "-", "–": "-", "—": "-", "\uff1a": ":", "\uff0c": ","}


@dataclass(frozen=True)
class Text:
    box: Box
    string: str
    certainties: tuple[float, ...]
    """The probability of each character."""

    @property
    def confidence(self) -> float:
        return min(self.certainties, default=0.0)


def find_lines(rgb: ByteArray, area: Box, zoom: float) -> list[Box]:
    """The lines of text in an area of the picture, looked at through `zoom`. Faint ones count too."""
    area = area.within(rgb.shape)
    width, height = (
        max(round(side * zoom / _DETECTOR_STRIDE_PX), 1) * _DETECTOR_STRIDE_PX for side in (area.width, area.height)
    )
    probability = np.sqrt(_detector()(x=_network_input(_in_grey(rgb[area.window]), width, height))[0][0, 0])
    contours, _ = cv2.findContours(
        (probability > _TEXT_PROBABILITY).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    lines = []
    for x, y, across, down in map(cv2.boundingRect, contours):
        if min(across, down) >= 3 and probability[y : y + down, x : x + across].mean() >= _MIN_LINE_PROBABILITY:
            margin = _UNSHRINK * across * down / (2 * (across + down))
            corners = np.array([[x - margin, y - margin], [x + across + margin, y + down + margin]])
            sides = (corners * (area.width / width, area.height / height)).round().astype(int).ravel().tolist()
            lines.append(Box(*sides).moved(area.left, area.top).within(rgb.shape))
    return [line for line in lines if line.width and line.height]


def read_line(rgb: ByteArray, box: Box, *, stretch: float = 1.0, grey: bool = False, mark_odds: float = 1.0) -> Text:
    """Read one line. `stretch` widens the characters, and `grey` drops the hue and spreads the contrast.

    `mark_odds` multiplies the odds of a minus or a point, which the network is slow to see.
    """
    crop = _in_grey(rgb[box.window]) if grey else rgb[box.window]
    width = int(
        np.clip(stretch * _LINE_HEIGHT_PX * crop.shape[1] / crop.shape[0], _LINE_HEIGHT_PX / 2, _MAX_LINE_WIDTH_PX)
    )
    return Text(box, *_recogniser().decode(_network_input(crop, width, _LINE_HEIGHT_PX), mark_odds))


def decoded(probabilities: FloatArray, characters: Sequence[str]) -> tuple[str, tuple[float, ...]]:
    """Greedy decoding of a connectionist temporal classifier: merge repeats, then drop blanks."""
    best = probabilities.argmax(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    peaks = np.maximum.reduceat(probabilities.max(axis=1), starts)
    spelt = [characters[index] for index in best[starts]]
    string = "".join(spelt)
    certainties = np.repeat(peaks, list(map(len, spelt)))[len(string) - len(string.lstrip()) : len(string.rstrip())]
    return string.strip(), tuple(certainties.tolist())


class _Recogniser(Network):
    def decode(self, line: FloatArray, mark_odds: float) -> tuple[str, tuple[float, ...]]:
        classes, characters = self._alphabet
        probabilities = self(x=line)[0][0][:, classes]
        marks = [index for index, character in enumerate(characters) if character in ("-", ".")]
        added = (mark_odds - 1) * probabilities[:, marks]
        probabilities[:, marks] += added
        probabilities /= 1 + added.sum(axis=1, keepdims=True)
        return decoded(probabilities, characters)

    @cached_property
    def _alphabet(self) -> tuple[NDArray[np.intp], list[str]]:
        characters = ["", *self._session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
        classes = [
            0,
            *(index for index, character in enumerate(characters) if character in _ALPHABET or character in _SPELLINGS),
        ]
        return np.array(classes), [_SPELLINGS.get(characters[index], characters[index]) for index in classes]


@cache
def _detector() -> Network:
    return Network(shipped_folder("ocr") / DETECTOR_FILE)


@cache
def _recogniser() -> _Recogniser:
    return _Recogniser(shipped_folder("ocr") / RECOGNISER_FILE)


def _in_grey(rgb: ByteArray) -> ByteArray:
    luma = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    return np.asarray(cv2.cvtColor(cv2.normalize(luma, luma, 0, 255, cv2.NORM_MINMAX), cv2.COLOR_GRAY2RGB))


def _network_input(rgb: ByteArray, width: int, height: int) -> FloatArray:
    smoothing = cv2.INTER_AREA if height < rgb.shape[0] else cv2.INTER_CUBIC
    resized = cv2.resize(rgb, (width, height), interpolation=smoothing)
    return np.asarray(cv2.dnn.blobFromImage(resized, 1 / 127.5, mean=(127.5,) * 3, swapRB=True))
