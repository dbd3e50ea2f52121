import numpy as np
import pytest
from numpy.testing import assert_allclose

from thermovolt.equipment.inputs import gapless, unit_tone

SIZE = (448, 336)


@pytest.mark.parametrize("shape", [(60, 80), (1000, 1333)])
@pytest.mark.parametrize("level", [20, -3.7, 293.15])
def test_an_even_image_stays_even(shape, level):
    assert_allclose(unit_tone(gapless(np.full(shape, level, np.float32), SIZE)), 0, atol=0.001)


@pytest.mark.parametrize("level", [20, -3.7, 293.15])
def test_a_hundredth_of_a_kelvin_is_a_contrast(level):
    warmth = np.full((60, 80), level, np.float32)
    warmth[:, 40:] += 0.01
    assert np.ptp(unit_tone(gapless(warmth, SIZE))) >= 1
