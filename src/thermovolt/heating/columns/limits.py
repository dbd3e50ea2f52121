"""What an image can show of each column, and why some cannot be judged."""

import math
from collections.abc import Sequence

from thermovolt.heating.columns.like_units import Comparison
from thermovolt.heating.columns.patches import Axis
from thermovolt.records.equipment import Equipment, Profile
from thermovolt.records.measurement import Doubt

_SHORTEST_PX = 28
_THINNEST_PX = 7
_STUBBIEST = 1.2
"""Length over width below which a column is seen end on, and has no axis to follow."""
LEAST_MEASURED_SHARE = 0.15
"""Of the rectangle around the column."""
MOST_CLIPPED_SHARE = 0.6
# Fitted to simulated faults on segmented training frames.
_VISIBLE_AT_UNIT_UNEVENNESS_K = 5.3
_AMPLE_PX = 80
_FINEST_K = 1.0
_LARGEST_USEFUL_K = 5.0
"""A column that could hide a larger fault than this has not been judged."""

TOO_SMALL = Doubt(reason="covers too few pixels", retake="Move closer or use a longer lens.")
END_ON = Doubt(reason="is seen end on or mostly hidden", retake="Take it from the side, with its whole length in view.")
UNMEASURED = Doubt(
    reason="has next to no temperatures", retake="Keep it clear of labels, and export the radiometric file."
)
SATURATED = Doubt(reason="lies beyond the temperature scale", retake="Choose a range or span that includes it.")
UNEVEN = Doubt(
    reason="cannot show a fault of a few kelvin, being too unevenly warm or too coarsely measured",
    retake="Take it at night or under cloud, in focus, and close enough to resolve the sheds.",
)


def shape_obstacle(axis: Axis) -> Doubt | None:
    if axis.length_px < _SHORTEST_PX or axis.width_px < _THINNEST_PX:
        return TOO_SMALL
    return END_ON if axis.length_px < _STUBBIEST * axis.width_px else None


def smallest_visible_fault_k(profile: Profile, comparison: Comparison | None) -> float:
    """The size of fault that is found about half the time on a column like this."""
    if comparison and comparison.is_precise:
        return round(comparison.resolution_k, 1)
    shortness = math.sqrt(max(_AMPLE_PX / profile.length_px, 1))
    visible_k = _VISIBLE_AT_UNIT_UNEVENNESS_K * math.sqrt(profile.unevenness_k) * shortness
    return round(max(visible_k, _FINEST_K, profile.uncertainty_k), 1)


def column_doubts(equipment: Sequence[Equipment], obstacles: dict[int, Doubt]) -> tuple[Doubt, ...]:
    """One doubt for each cause. `obstacles` holds, by id, what kept a column from being judged.

    Nearly every image has distant columns in its background, so a retake is asked only for its largest object,
    and the image is blocked only if it shows nothing else that could be judged.
    """
    obstacles = obstacles | {
        item.id: UNEVEN for item in equipment if (item.smallest_visible_fault_k or 0) > _LARGEST_USEFUL_K
    }
    if not obstacles:
        return ()
    subject = max(equipment, key=lambda item: (axis := Axis.of(item.outline)).length_px * axis.width_px)
    doubts = []
    for cause in dict.fromkeys(obstacles.values()):
        ids = [number for number, obstacle in obstacles.items() if obstacle is cause]
        who = f"The main {subject.kind.replace('_', ' ')}" if subject.id in ids else "A lesser column in view"
        doubts.append(
            Doubt(
                reason=f"{who} {cause.reason}, so voltage heating cannot be ruled out there.",
                retake=cause.retake if subject.id in ids else None,
                blocking=len(obstacles) == len(equipment),
                equipment=ids[0] if len(ids) == 1 else None,
            )
        )
    return tuple(doubts)
