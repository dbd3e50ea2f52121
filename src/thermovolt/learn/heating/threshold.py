"""Setting the network's threshold so that a stated share of healthy images is flagged."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from thermovolt.heating.columns.examiner import ColumnExaminer
from thermovolt.heating.columns.suspects import Case
from thermovolt.learn.heating.images import OutlinedImage

_LOWEST_THRESHOLD = 0.0
"""Even odds: less than that is never worth a report."""
_STEP = 0.01


@dataclass(frozen=True)
class Calibration:
    threshold: float
    images: int
    flagged: int
    """How many of the images are flagged at the threshold."""

    @property
    def expected_rate(self) -> float:
        """The share of further images like these that will be flagged, at most."""
        return (self.flagged + 1) / (self.images + 1)


def images_needed(false_alarm_rate: float) -> int:
    return math.ceil(1 / false_alarm_rate) - 1


def quiet_threshold(cases: Sequence[Case]) -> float:
    """The lowest threshold at which an image has no voltage suspect; infinite if its like units alone give one."""
    if any(case.suspect(math.inf) for case in cases):
        return math.inf
    return max([_LOWEST_THRESHOLD, *(round(case.evidence + _STEP, 2) for case in cases)])


def calibrate(quiet_thresholds: Sequence[float], false_alarm_rate: float, fallback: float) -> Calibration:
    """Split-conformal: a new image is as likely to hold any rank among these as any other.

    Where the images are too few to show the rate, or like units alone exceed it, the threshold is `fallback` at least.
    """
    ranked = sorted(quiet_thresholds, reverse=True)
    allowed = math.floor(false_alarm_rate * (len(ranked) + 1)) - 1
    if allowed >= 0 and math.isfinite(ranked[allowed]):
        threshold = ranked[allowed]
    else:
        threshold = max([fallback, *filter(math.isfinite, ranked)])
    return Calibration(threshold, len(ranked), sum(quiet > threshold for quiet in ranked))


def calibrate_on(examiner: ColumnExaminer, images: Iterable[OutlinedImage], false_alarm_rate: float) -> Calibration:
    quiet_thresholds, columns = [], 0
    for image in images:
        cases = examiner.cases(image.thermogram, image.equipment)
        quiet_thresholds.append(quiet_threshold(cases))
        columns += len(cases)
    # Images without columns say nothing of where the threshold belongs.
    if not columns:
        return Calibration(examiner.settings.threshold, images=0, flagged=0)
    return calibrate(quiet_thresholds, false_alarm_rate, examiner.settings.threshold)
