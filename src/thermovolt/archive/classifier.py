"""Running a trained classifier on one image or crop."""

from pathlib import Path

import numpy as np

from thermovolt.archive.inputs import WHOLE, ClassifierSettings, Pixels, Window, framed, network_input
from thermovolt.networks import NETWORK_FILE, Device, Network, describe, shipped_folder
from thermovolt.records.base import FloatArray
from thermovolt.records.equipment import UNKNOWN_KIND


class Classifier:
    """The model in `folder`, or the shipped one. `unknown_below` overrules the model's own threshold."""

    def __init__(self, folder: Path | None = None, device: Device = "cpu", unknown_below: float | None = None) -> None:
        folder = folder or shipped_folder("classifier")
        description = describe(folder, "classifier")
        self.settings = description.settings_as(ClassifierSettings)
        self.unknown_below = self.settings.unknown_below if unknown_below is None else unknown_below
        self.classes = description.classes
        self._network = Network(folder / NETWORK_FILE, device)
        self._network.load()

    def scores(self, pixels: Pixels, window: Window = WHOLE) -> FloatArray:
        """A score for each of `classes`. They sum to 1."""
        image = network_input(framed(pixels, window, self.settings), self.settings)
        scores: FloatArray = self._network(images=image[np.newaxis])[0][0]
        return scores

    def best(self, pixels: Pixels, window: Window = WHOLE) -> tuple[str, float]:
        """The likeliest class and its score, however low. A blank image is `unknown`."""
        if not np.ptp(pixels[window], axis=(0, 1)).any():
            return UNKNOWN_KIND, 0.0
        scores = self.scores(pixels, window)
        return self.classes[scores.argmax()], float(scores.max())

    def answer(self, kind: str, score: float) -> str:
        """`kind`, or `unknown` if its score is too low to go by."""
        return kind if score >= self.unknown_below else UNKNOWN_KIND
