import cv2
import numpy as np
import pytest

from thermovolt.equipment.insulation import CELL_PX, insulation_stretches

SIDE_PX = 160
MIDDLE = np.array([80.0, 80.0])


def column(angle_deg, half_length_px, half_width_px, sheds_px):
    """Maps that are right about a column through the middle, its outline, and its true stretches."""
    axis = np.array([np.cos(np.radians(angle_deg)), np.sin(np.radians(angle_deg))])
    centres = np.dstack(np.meshgrid(*[np.arange(SIDE_PX // CELL_PX) * CELL_PX + (CELL_PX - 1) / 2] * 2))
    along_px = (centres - MIDDLE) @ axis
    depth_px = np.max([-99 + 0 * along_px, *(np.minimum(along_px - a, b - along_px) for a, b in sheds_px)], axis=0)
    doubled = [np.full(along_px.shape, turn(np.radians(2 * angle_deg))) for turn in (np.cos, np.sin)]
    maps = np.dstack([np.clip(depth_px / CELL_PX + 0.5, 0, 1), *doubled]).astype(np.float32)
    outline = cv2.boxPoints((MIDDLE, (2 * half_length_px, 2 * half_width_px), angle_deg))
    return maps, outline, MIDDLE + np.reshape(sheds_px, (-1, 2, 1)) * axis


@pytest.mark.parametrize("angle_deg", [10, 45, 90, 120])
@pytest.mark.parametrize(
    ("half_length_px", "half_width_px", "sheds_px"),
    [
        (70, 8, [(-50, -8), (8, 60)]),  # Two units with a flange between them.
        (40, 2, [(-30, 30)]),  # Thinner than a cell.
        (30, 40, [(-10, 25)]),  # Wider than long, so its shape alone would give the wrong axis.
        (70, 8, []),
    ],
)
def test_stretches_lie_on_the_axis_from_the_top_down(angle_deg, half_length_px, half_width_px, sheds_px):
    maps, outline, expected = column(angle_deg, half_length_px, half_width_px, sheds_px)
    np.testing.assert_allclose(insulation_stretches(maps, outline), expected, atol=2)
