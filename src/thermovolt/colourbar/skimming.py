"""A first reading of every line of text, by a network that is a hundred times quicker than the careful one."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from thermovolt.colourbar.boxes import Box
from thermovolt.colourbar.ocr import Text, decoded
from thermovolt.networks import NETWORK_FILE, Network, shipped_folder
from thermovolt.records.base import ByteArray, FloatArray

OTHER = "?"
CHARACTERS = ("", *f"0123456789.,-:=°/ ABCDEFGHIJKLMNOPQRSTUVWXYZ{OTHER}")
"""The blank, then what is told apart. Letters have no case."""
HEIGHT_PX = 24
STEP_PX = 4

_GAP_PX = 8
_MAX_WIDTH_PX = 600
_NOISE = 4.0


def skim(rgb: ByteArray, lines: Sequence[Box]) -> list[Text]:
    if not lines:
        return []
    strips = [strip_of(rgb, line) for line in lines]
    chances = _network()(strip=np.concatenate(strips, axis=2)[None])[0][0].T
    parts = np.split(chances, np.cumsum([strip.shape[2] // STEP_PX for strip in strips[:-1]], dtype=int))
    return [Text(line, *decoded(part, CHARACTERS)) for line, part in zip(lines, parts, strict=True)]


def strip_of(rgb: ByteArray, line: Box) -> FloatArray:
    """A line as the network takes it: (3, rows, columns), at standard contrast, with a gap to part it from the next."""
    crop = rgb[line.window]
    steps = int(np.clip(round(HEIGHT_PX * crop.shape[1] / len(crop) / STEP_PX), 2, _MAX_WIDTH_PX // STEP_PX))
    smoothing = cv2.INTER_AREA if len(crop) > HEIGHT_PX else cv2.INTER_CUBIC
    resized = cv2.resize(crop, (steps * STEP_PX, HEIGHT_PX), interpolation=smoothing)
    means, deviations = cv2.meanStdDev(resized)
    strip = np.zeros((3, HEIGHT_PX, steps * STEP_PX + _GAP_PX), np.float32)
    strip[..., _GAP_PX // 2 : -_GAP_PX // 2] = resized.transpose(2, 0, 1) - means[..., None].astype(np.float32)
    return strip / np.float32(np.mean(deviations) + _NOISE)


@cache
def _network() -> Network:
    return Network(shipped_folder("lines") / NETWORK_FILE)
