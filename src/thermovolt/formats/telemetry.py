"""The rows of status words that camera cores, such as FLIR's Lepton and Boson, send above or below the image."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from thermovolt.messages import both, message

_MOST_ROWS = 4
_FEWEST_IMAGE_ROWS = 8
_SAMPLE_SIDE = 32


def without_telemetry(values: NDArray[Any]) -> tuple[NDArray[Any], str | None]:
    """The image alone, and a note if that is not all."""
    if len(values) < 2 * _MOST_ROWS + _FEWEST_IMAGE_ROWS:
        return values, None
    inner = values[_MOST_ROWS:-_MOST_ROWS]
    sample = inner[:: len(inner) // _SAMPLE_SIDE + 1, :: inner.shape[1] // _SAMPLE_SIDE + 1].astype(np.float64)
    sample = np.sort(sample[np.isfinite(sample)])
    if not sample.size:
        return values, None
    low, high = sample[sample.size // 50], sample[-1 - sample.size // 50]
    top, bottom = (_telemetry_rows(edge[: _MOST_ROWS + 1], low, high - low) for edge in (values, values[::-1]))
    if not top and not bottom:
        return values, None
    sides = (top, message("{rows} at the top", rows=top)), (bottom, message("{rows} at the bottom", rows=bottom))
    rows = both(words for count, words in sides if count)
    return values[top : len(values) - bottom], message(
        "Rows of the camera's telemetry were left out: {rows}.", rows=rows
    )


def _telemetry_rows(from_edge: NDArray[Any], scene_low: float, scene_span: float) -> int:
    """Status words are unused, or jump by more than the whole scene spans. A hot part along the edge does neither."""
    rows = from_edge.astype(np.float64)
    is_unused = (rows == 0) | (rows < scene_low - scene_span)
    jumps = np.abs(np.diff(rows, prepend=rows[:, 1:2])) > scene_span
    is_image = (is_unused | jumps).mean(axis=1) <= 0.5
    count = int(is_image.argmax())
    # Rows with no word in use are a margin, or damage.
    in_use = ~is_unused[:count] & np.isfinite(rows[:count])
    return count if 2 * np.count_nonzero(jumps[:count] & in_use) > np.count_nonzero(in_use) else 0
