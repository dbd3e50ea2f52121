"""Thermograms out of what a reader decoded: temperatures, or counts that only rank the pixels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from thermovolt.messages import message
from thermovolt.records.base import FloatArray, Mask
from thermovolt.records.errors import ReadError
from thermovolt.records.read_options import Unit
from thermovolt.records.thermogram import Capture, PhotoLoader, Source, Thermogram

Temperatures = TypeVar("Temperatures", float, NDArray[Any])

ZERO_C_IN_K = 273.15
HOTTEST_C = 5000.0
"""Above what any camera measures, so such a value is a no-data code or damage."""

_COUNT_LEVELS = 2**16
EXPORT_ADVICE = message("export the temperatures as CSV from the camera maker's software")


@dataclass(frozen=True)
class Stack:
    """The images of a file that can hold several, each decoded when asked for."""

    count: int
    decode: Callable[[int], Thermogram]

    def frames(self, wanted: range) -> Iterator[Thermogram]:
        if not self.count:
            raise ValueError(message("it holds no thermal image"))
        for frame in range(wanted.start, self.count, wanted.step):
            yield replace(self.decode(frame), frame=frame)


def measured(
    celsius: NDArray[Any],
    capture: Capture,
    *,
    source: Source = "radiometric",
    scale_c: tuple[float, float] | None = None,
    uncertainty_k: float | FloatArray = 0.0,
    clipping: NDArray[np.int8] | None = None,
    photo: PhotoLoader | None = None,
) -> Thermogram:
    """Wrap temperatures. Values that no scene can have become NaN."""
    values: FloatArray = np.require(celsius, np.float32, ["C", "A", "W"])
    if not (values.min() > -ZERO_C_IN_K and values.max() < HOTTEST_C):
        possible = (values > -ZERO_C_IN_K) & (values < HOTTEST_C)
        if not possible.any():
            raise ReadError(
                message(
                    "no pixel of this {format} file has a possible temperature; check its settings",
                    format=capture.format,
                )
            )
        values[~possible] = np.nan
    return Thermogram(values, values, source, scale_c, uncertainty_k, clipping, capture, load_visible=photo)


def relative(counts: NDArray[Any], capture: Capture, note: str, photo: PhotoLoader | None = None) -> Thermogram:
    """Wrap counts that have no recipe. `note` says how to get temperatures."""
    noted = with_note(capture, message("This file shows warmer and colder only: {note}.", note=note))
    return Thermogram(None, counts.astype(np.float32, order="C"), "relative", capture=noted, load_visible=photo)


def with_note(capture: Capture, *notes: str) -> Capture:
    return capture.model_copy(update={"notes": (*capture.notes, *notes)})


def with_doubt(capture: Capture, *doubts: str) -> Capture:
    return capture.model_copy(update={"doubts": (*capture.doubts, *doubts)})


def clipping_outside(values: NDArray[Any], low: float, high: float) -> NDArray[np.int8] | None:
    """+1 from `high` up and -1 from `low` down, or None if every value lies between them."""
    if values.min() > low and values.max() < high:
        return None
    above: Mask = values >= high
    below: Mask = values <= low
    return above.view(np.int8) - below.view(np.int8) if above.any() or below.any() else None


def scaled(counts: NDArray[Any], kelvin_per_count: float, zero_c: float = -ZERO_C_IN_K) -> FloatArray:
    """Celsius from counts on a linear scale."""
    celsius: FloatArray = counts.astype(np.float32, order="C")
    celsius *= kelvin_per_count
    celsius += zero_c
    return celsius


def by_table(counts: NDArray[Any], convert: Callable[[NDArray[np.float64]], NDArray[Any]]) -> FloatArray:
    """Convert each count that can occur once, not each pixel: an image spans a few thousand of them."""
    lowest, highest = int(counts.min()), int(counts.max())
    table = convert(np.arange(lowest, highest + 1, dtype=np.float64)).astype(np.float32)
    # Placed so that a count is its own index, with negative counts wrapping round to the end.
    placed = np.empty(_COUNT_LEVELS, np.float32)
    placed[np.arange(lowest, highest + 1)] = table
    return placed.take(counts, mode="wrap")


def celsius_from(values: Temperatures, unit: Unit) -> Temperatures:
    if unit == "C":
        return values
    celsius: Temperatures = (values - 32) / 1.8 if unit == "F" else values - ZERO_C_IN_K
    return celsius
