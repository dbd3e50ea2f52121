import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.heating.columns.stage import BODY_C, LENGTH, SKY_C, TOP, band, draw, heat
from thermovolt.heating.columns.patches import cut_patch, decode, encode, pattern_of_twins

SHAPE = (64, 16)
ALONG = (np.arange(64) + 0.5) / 64
NO_TWINS = np.zeros(64, np.float32)


@pytest.mark.parametrize(("angle_deg", "scale"), [(0, 1), (35, 1), (-70, 1), (20, 0.4), (0, 4)])
def test_a_column_gives_the_same_profile_at_any_tilt_and_size(angle_deg, scale):
    celsius, (column,) = draw(lefts=(145,))
    heat(celsius, 145, band(TOP + LENGTH / 4, 3))
    turn = cv2.getRotationMatrix2D((160, 110), angle_deg, 1) * scale
    turned = cv2.warpAffine(celsius, turn, (round(320 * scale), round(240 * scale)))

    patch = cut_patch(turned, cv2.transform(np.float32([column.outline]), turn)[0], SHAPE)

    expected_c = BODY_C + 3 * np.exp(-0.5 * ((ALONG - 0.25) * LENGTH / 9) ** 2)
    assert patch.rows_c[2:-2] == pytest.approx(expected_c[2:-2], abs=0.25)


def test_the_background_is_kept_out_of_the_column_and_shows_in_its_flanks():
    celsius, (column,) = draw()
    celsius[:, :40] = 80

    patch = cut_patch(celsius, column.outline, SHAPE)

    assert patch.celsius[patch.mask] == pytest.approx(BODY_C, abs=0.2)
    assert patch.flanks_c[1:-1, 1:7] == pytest.approx(80)
    assert np.all((patch.flanks_c[:, 9:] > SKY_C) & (patch.flanks_c[:, 9:] < BODY_C - 9))


def test_the_input_depends_on_differences_in_kelvin_and_not_on_the_level():
    celsius, (column,) = draw()
    heat(celsius, 40, band(100, 2))
    cool, warm = (cut_patch(celsius + offset_k, column.outline, SHAPE) for offset_k in (-30, 40))

    first, second = (
        encode(patch.celsius, patch.mask, patch.flanks_c, patch.level_c, NO_TWINS) for patch in (cool, warm)
    )

    assert first == pytest.approx(second, abs=1e-3)
    assert decode(second[0], warm.level_c)[warm.mask] == pytest.approx(warm.celsius[warm.mask], abs=1e-3)


def test_pasting_a_patch_back_restores_the_column():
    celsius, (column,) = draw()
    heat(celsius, 40, band(80, 4))
    patch = cut_patch(celsius, column.outline, SHAPE)

    pasted = patch.paste(patch.celsius)

    assert pasted[3:-3, 3:-3] == pytest.approx(celsius[patch.region.window][3:-3, 3:-3], abs=0.25)


@given(st.lists(st.tuples(st.floats(-100, 400, width=32), st.floats(-100, 300, width=32)), min_size=1, max_size=8))
def test_any_outline_over_unmeasured_pixels_gives_a_finite_input_or_no_patch(outline):
    celsius, _ = draw()
    celsius[60:120] = np.nan

    patch = cut_patch(celsius, outline, SHAPE)

    assert (
        patch is None or np.isfinite(encode(patch.celsius, patch.mask, patch.flanks_c, patch.level_c, NO_TWINS)).all()
    )


def test_level_twins_that_were_traced_from_opposite_ends_still_match():
    celsius = np.tile(np.linspace(20, 28, 200, dtype=np.float32), (100, 1))
    rising, falling = (
        cut_patch(celsius, [(10, y), (190, y + tilt), (190, y + tilt + 20), (10, y + 20)], SHAPE)
        for y, tilt in ((10, -2), (60, 2))
    )

    assert rising.axis.alignment(falling.axis) < 0
    assert pattern_of_twins(rising, [falling]) == pytest.approx(rising.rows_c - rising.level_c, abs=0.2)
