"""Temperatures from grey levels, as published.

From "Optimized OTSU Segmentation Algorithm-Based Temperature Feature Extraction Method for Infrared Images of
Electrical Equipment", section 3. Palettes whose brightness does not rise steadily, such as rainbows, defeat it.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from thermovolt.palettes import LEVELS
from thermovolt.records.base import ByteArray, FloatArray
from thermovolt.records.read_options import GreyMethod


def to_grey(rgb: ByteArray) -> ByteArray:
    """Equation 8: 0.299 R + 0.587 G + 0.114 B."""
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))


@dataclass(frozen=True, eq=False)
class GreyTable:
    """The grey and the temperature of each pixel along a bar, coldest first."""

    greys: ByteArray
    celsius: FloatArray

    @classmethod
    def of_bar(cls, colours: FloatArray | ByteArray, low_c: float, high_c: float) -> "GreyTable":
        """Equation 11: temperature rises evenly along the bar."""
        greys = to_grey(np.rint(colours).astype(np.uint8)[None])[0]
        return cls(greys, np.linspace(low_c, high_c, len(greys), dtype=np.float32))

    def lookup(self, method: GreyMethod) -> FloatArray:
        """The temperature of each of the 256 greys: by equation 9, or by the nearest neighbour (K = 1) on the bar."""
        greys = np.arange(LEVELS, dtype=np.float32)
        if method == "nearest":
            return np.asarray(self.celsius[np.abs(greys[:, None] - self.greys).argmin(axis=1)])
        darkest, brightest = float(self.greys.min()), float(self.greys.max())
        slope = (self.celsius[-1] - self.celsius[0]) / max(brightest - darkest, 1)
        return np.asarray(self.celsius[-1] + slope * (greys - brightest), np.float32)

    def mean_c(self, greys: ByteArray, method: GreyMethod) -> float:
        """Section 3.3: a region's mean is the temperature of its mean grey."""
        mean = float(greys.mean())
        return float(np.interp(mean if method == "linear" else round(mean), np.arange(LEVELS), self.lookup(method)))

    def as_csv(self) -> str:
        rows = (f"{grey},{celsius:.3f}\n" for grey, celsius in zip(self.greys, self.celsius, strict=True))
        return "grey,celsius\n" + "".join(rows)
