"""Setting the network's threshold so that a stated share of healthy images is flagged."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from thermovolt.heating.columns.fault_maps import HeatingModel
from thermovolt.heating.examine import examine
from thermovolt.heating.like_parts import Shot
from thermovolt.heating.model import log_odds_of
from thermovolt.learn.heating.images import OutlinedImage

_LOWEST_THRESHOLD = -1.0
"""However quiet a site's images are, much less evidence than usual is never worth a report."""
_STEP = 0.02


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


def quiet_threshold(shot: Shot, threshold: float) -> float:
    """The lowest threshold at which an image, measured at `threshold`, has no voltage suspect."""
    reported = log_odds_of(shot.model.reported_from)
    margins = (log_odds_of(place.score) - reported for place in shot.places if place.heating == "voltage")
    return max([_LOWEST_THRESHOLD, *(round(threshold + margin + _STEP, 2) for margin in margins)])


def calibrate(quiet_thresholds: Sequence[float], false_alarm_rate: float, fallback: float) -> Calibration:
    """Split-conformal: a new image is as likely to hold any rank among these as any other.

    Where the images are too few to show the rate, the threshold is `fallback` at least.
    """
    ranked = sorted(quiet_thresholds, reverse=True)
    allowed = math.floor(false_alarm_rate * (len(ranked) + 1)) - 1
    threshold = ranked[allowed] if allowed >= 0 else max([fallback, *ranked])
    return Calibration(threshold, len(ranked), sum(quiet > threshold for quiet in ranked))


def calibrate_on(heating: HeatingModel, images: Iterable[OutlinedImage], false_alarm_rate: float) -> Calibration:
    quiet_thresholds, columns = [], 0
    for image in images:
        shot = Shot(examine(image.thermogram, image.equipment, heating))
        quiet_thresholds.append(quiet_threshold(shot, heating.settings.threshold))
        columns += sum(item.profile is not None for item in shot.equipment)
    # Images without columns say nothing of where the threshold belongs.
    if not columns:
        return Calibration(heating.settings.threshold, images=0, flagged=0)
    return calibrate(quiet_thresholds, false_alarm_rate, heating.settings.threshold)
