"""Naming the main equipment in an image or a crop."""

import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from thermovolt.archive.classifier import Classifier
from thermovolt.archive.images import looks_like_scene, read_pixels
from thermovolt.archive.inputs import CROP_MARGIN_PX, WHOLE, Pixels, Window, window_around
from thermovolt.equipment.segmenter import Segmenter
from thermovolt.networks import Device
from thermovolt.reading import read
from thermovolt.records.base import Record
from thermovolt.records.equipment import UNKNOWN_KIND, Equipment
from thermovolt.records.thermogram import Thermogram

Framing = Literal["auto", "crop", "scene"]

MIN_OUTLINE_SCORE = 0.2
_AIM_SPREAD = 0.3
"""How far from the middle a thermographer's subject strays, as a share of the image's sides."""


class Identification(Record):
    kind: str
    score: float
    """Of the likeliest class, also where that is too low and `kind` is `unknown`."""


def main_equipment(equipment: Sequence[Equipment], shape: tuple[int, ...]) -> Equipment | None:
    """What the shot was most likely aimed at: large, central and surely outlined."""

    def prominence(item: Equipment) -> float:
        points = np.array(item.outline, np.float32)
        offset = (points.min(axis=0) + points.max(axis=0)) / 2 / shape[1::-1] - 0.5
        return item.score * math.sqrt(cv2.contourArea(points)) * math.exp(-(offset @ offset) / (2 * _AIM_SPREAD**2))

    return max(equipment, key=prominence, default=None)


class Identifier:
    """Classifies a crop as it is, and a scene by the crop around its main outline.

    A model that was trained on images as they were, from class folders, gets every image as it is.
    """

    def __init__(
        self, classifier: Classifier | None = None, segmenter: Path | None = None, device: Device = "cpu"
    ) -> None:
        self.classifier = classifier or Classifier(device=device)
        self._segmenter_folder, self._device = segmenter, device

    @cached_property
    def _segmenter(self) -> Segmenter:
        return Segmenter(self._segmenter_folder, self._device)

    def identify(self, path: Path, framing: Framing = "auto") -> Identification:
        """Raises ReadError for a file that cannot be read."""
        settings = self.classifier.settings
        pixels = read_pixels(path, settings.channels)
        if framing == "auto":
            framing = "scene" if settings.trained_on == "crops" and looks_like_scene(pixels.shape) else "crop"
        window = WHOLE if framing == "crop" else self._main_window(path, pixels)
        if window is None:
            return Identification(kind=UNKNOWN_KIND, score=0)
        kind, score = self.classifier.best(pixels, window)
        return Identification(kind=self.classifier.answer(kind, score), score=round(score, 4))

    def _main_window(self, path: Path, pixels: Pixels) -> Window | None:
        is_warmth = self.classifier.settings.channels == "warmth"
        scene = Thermogram(None, pixels.astype(np.float32), "relative") if is_warmth else read(path)
        main = main_equipment(self._segmenter.outline(scene, MIN_OUTLINE_SCORE), pixels.shape)
        if main is None:
            return None
        # A finer sensor needs more pixels to show the same surroundings.
        fineness = math.sqrt(scene.warmth.size / self._segmenter.settings.working_pixels)
        return window_around(main.outline, round(CROP_MARGIN_PX * max(fineness, 1)))
