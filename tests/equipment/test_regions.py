import numpy as np
import pytest

from thermovolt import Thermogram
from thermovolt.equipment.overlap import outline_overlap
from thermovolt.equipment.regions import measure_equipment

SQUARE = [(2, 2), (8, 2), (8, 8), (2, 8)]


def test_mixed_edge_pixels_and_gaps_are_left_out():
    celsius = np.full((12, 12), -40.0)
    celsius[2:9, 2:9] = -5  # Half sky, half metal.
    celsius[3:8, 3:8] = 30
    celsius[4, 6], celsius[5, 5] = 54, np.nan

    piece = measure_equipment(Thermogram.from_celsius(celsius), 1, "joint", 0.9, SQUARE)

    assert (piece.max_c, piece.min_c, piece.mean_c, piece.hottest) == (54, 30, 31, (6, 4))


def test_a_part_too_thin_to_erode_is_still_measured():
    piece = measure_equipment(Thermogram.from_celsius(np.eye(12) * 9), 1, "joint", 0.9, [(0, 5), (11, 5), (11, 5.2)])
    assert (piece.max_c, piece.hottest) == (9, (5, 5))


def test_an_outline_over_nothing_measured_has_no_temperatures():
    piece = measure_equipment(Thermogram.from_celsius(np.full((12, 12), np.nan)), 1, "joint", 0.9, SQUARE)
    assert (piece.max_c, piece.hottest) == (None, None)


@pytest.mark.parametrize(("shift", "overlap"), [(0, 1), (30, 1 / 3), (100, 0)])
def test_overlap(shift, overlap):
    square = np.array(SQUARE, np.float32) * 10
    assert outline_overlap(square, square + np.float32([shift, 0])) == pytest.approx(overlap, abs=0.03)
