"""Running the heating network on patches, and finding the strongest fault in what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from thermovolt.heating.columns.patches import Patch, decode, encode
from thermovolt.heating.columns.patterns import Sighting
from thermovolt.heating.columns.profiles import CAP_SHARE
from thermovolt.networks import Network
from thermovolt.records.base import FloatArray

_SMOOTHING_SHARES = (0.05, 0.2)
"""The window that evidence is averaged over, along and across the patch."""
_CELLS_PER_BATCH = 2**16


@dataclass(frozen=True, eq=False)
class FaultMap:
    """What the network makes of one patch."""

    patch: Patch
    healthy_c: FloatArray
    """The patch as it would be without a fault."""
    log_odds: FloatArray

    @property
    def probability(self) -> FloatArray:
        return np.asarray((1 + np.tanh(self.log_odds / 2)) / 2, dtype=np.float32)

    @cached_property
    def evidence(self) -> FloatArray:
        """Smoothed log odds; minus infinity beside the column and on its caps."""
        rows, columns = self.log_odds.shape
        window = round(columns * _SMOOTHING_SHARES[1]) | 1, round(rows * _SMOOTHING_SHARES[0]) | 1
        evidence = np.where(self.patch.mask, cv2.blur(self.log_odds, window), -np.inf).astype(np.float32)
        cap = round(rows * CAP_SHARE)
        evidence[:cap] = evidence[-cap:] = -np.inf
        return evidence

    def evidence_at(self, along: float) -> float:
        return float(self.evidence[int(along * len(self.evidence))].max())

    def expected_c(self, along: float) -> float:
        """The temperature that a place on the axis would have without a fault."""
        row = int(along * len(self.healthy_c))
        return float(np.median(self.healthy_c[row][self.patch.mask[row]]))

    def sighting(self, least_evidence: float) -> Sighting | None:
        """The fault around the strongest evidence, unless even that is too weak."""
        mask, probability = self.patch.mask, self.probability
        peak = np.unravel_index(self.evidence.argmax(), mask.shape)
        if self.evidence[peak] < least_evidence:
            return None
        _, labels = cv2.connectedComponents((probability >= probability[peak] / 2).view(np.uint8))
        fault = (labels == labels[peak]) & mask
        rise_k = np.where(fault, self.patch.celsius - self.healthy_c, 0)
        rows = np.flatnonzero(fault.any(axis=1))
        length, width = mask.shape
        return Sighting(
            difference_k=float(rise_k[fault].mean()),
            along=(int(peak[0]) + 0.5) / length,
            across=(float(np.nonzero(fault)[1].mean()) + 0.5) / width,
            extent=(int(rows[0]) / length, (int(rows[-1]) + 1) / length),
            width_share=float(fault[rows].sum() / mask[rows].sum()),
            evidence=float(self.evidence[peak]),
        )


def map_faults(network: Network, patches: Sequence[Patch]) -> list[FaultMap]:
    maps: list[FaultMap] = []
    while waiting := patches[len(maps) :]:
        batch = waiting[: max(_CELLS_PER_BATCH // waiting[0].mask.size, 1)]
        inputs = np.stack([encode(patch.celsius, patch.mask, patch.flanks_c, patch.level_c) for patch in batch])
        for patch, healthy, log_odds in zip(batch, *network(patches=inputs), strict=True):
            maps.append(FaultMap(patch, decode(healthy, patch.level_c), log_odds))
    return maps
