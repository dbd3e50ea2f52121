import numpy as np

from thermovolt.colourbar.grey import GreyTable
from thermovolt.palettes import UNMEASURED_RGB, colourise, palette


def test_values_are_spread_over_the_palette_and_clipped():
    painted = colourise(np.array([[-np.inf, 0, 10, 14, 30, np.nan]]), 10, 20, "white_hot")
    assert painted[0].tolist() == [[0] * 3, [0] * 3, [0] * 3, [102] * 3, [255] * 3, list(UNMEASURED_RGB)]


def test_palettes_are_rgb_and_start_cold():
    assert palette("jet")[[0, -1]].tolist() == [[0, 0, 128], [128, 0, 0]]


def test_the_grey_table_by_a_worked_case():
    table = GreyTable.of_bar(np.array([[20] * 3, [30] * 3, [220] * 3], np.uint8), 10, 30)
    assert table.lookup("linear")[[20, 120, 220]].tolist() == [10, 20, 30]
    assert table.lookup("nearest")[[0, 26, 120, 130]].tolist() == [10, 20, 20, 30]
    assert table.mean_c(np.array([20, 20, 20, 220], np.uint8), "nearest") == 20  # The mean temperature would be 15.
    assert table.as_csv() == "grey,celsius\n20,10.000\n30,20.000\n220,30.000\n"
