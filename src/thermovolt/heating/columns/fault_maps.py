"""Running the heating network on columns, and finding the strongest warm and cold places in what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from thermovolt.heating.columns.patches import Patch, decode, encode
from thermovolt.heating.columns.settings import HeatingSettings, read_settings
from thermovolt.networks import NETWORK_FILE, Device, Network, shipped_folder
from thermovolt.records.base import FloatArray

NO_EVIDENCE = -6.0
"""Log odds at which the network has seen nothing. Lower ones say no more."""
_SMOOTHING_SHARES = (0.05, 0.2)
"""The window that evidence is averaged over, along and across the patch."""
_CELLS_PER_BATCH = 2**16


@dataclass(frozen=True)
class Sighting:
    """Where a column departs from health. Places are shares of its length, from the upper end."""

    evidence: float
    """In log odds."""
    along: float
    extent: tuple[float, float]
    width_share: float
    mass: float = 0.0
    """The probability summed over it, as a share of the insulation."""


@dataclass(frozen=True, eq=False)
class FaultMap:
    """What the network makes of one patch."""

    patch: Patch
    healthy_c: FloatArray
    """The patch as it would be without a fault."""
    log_odds: FloatArray

    @cached_property
    def probability(self) -> FloatArray:
        return np.asarray((1 + np.tanh(self.log_odds / 2)) / 2 * self.patch.mask, dtype=np.float32)

    def sighting(self, *, warm: bool) -> Sighting:
        """The fault round the strongest evidence on what is warmer than it should be, or colder."""
        mask, (length, width) = self.patch.mask, self.patch.mask.shape
        window = round(width * _SMOOTHING_SHARES[1]) | 1, round(length * _SMOOTHING_SHARES[0]) | 1
        is_warm = cv2.blur((self.patch.celsius - self.healthy_c) * mask, window) > 0
        evidence = np.where(mask & (is_warm == warm), cv2.blur(self.log_odds, window), -np.inf)
        row, column = divmod(int(evidence.argmax()), width)
        along = (row + 0.5) / length
        if evidence[row, column] <= NO_EVIDENCE:
            return Sighting(NO_EVIDENCE, along, (along, along), 1.0)
        _, labels = cv2.connectedComponents((self.probability >= self.probability[row, column] / 2).view(np.uint8))
        fault = (labels == labels[row, column]) & mask
        rows = np.flatnonzero(fault.any(axis=1))
        extent = int(rows[0]) / length, (int(rows[-1]) + 1) / length
        width_share, mass = fault[rows].sum() / mask[rows].sum(), self.probability[fault].sum() / mask.sum()
        return Sighting(float(evidence[row, column]), along, extent, float(width_share), float(mass))


class HeatingModel:
    """The heating network in a model folder; by default the shipped one."""

    def __init__(self, folder: Path | None = None, device: Device = "cpu") -> None:
        self.folder = folder or shipped_folder("heating")
        self._network = Network(self.folder / NETWORK_FILE, device)

    @cached_property
    def settings(self) -> HeatingSettings:
        return read_settings(self.folder)

    def load(self) -> None:
        """Load now, so that a damaged model is reported before any work starts."""
        _ = self.settings
        self._network.load()

    def map_faults(self, patches: Sequence[Patch], twins_k: Sequence[FloatArray]) -> list[FaultMap]:
        architecture, maps = self.settings.architecture, []
        count = max(_CELLS_PER_BATCH // (architecture.patch_shape[0] * architecture.patch_shape[1]), 1)
        for start in range(0, len(patches), count):
            batch = list(zip(patches[start : start + count], twins_k[start : start + count], strict=True))
            inputs = np.stack([encode(cut.celsius, cut.mask, cut.flanks_c, cut.level_c, twin) for cut, twin in batch])
            outputs = self._network(patches=np.ascontiguousarray(inputs[:, : architecture.input_channels]))
            for (patch, _), healthy, log_odds in zip(batch, *outputs, strict=True):
                maps.append(FaultMap(patch, decode(healthy, patch.level_c), log_odds))
        return maps
