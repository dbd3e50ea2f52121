import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose

from thermovolt.equipment.inputs import gapless, resized, unit_tone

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


@pytest.mark.parametrize("shape", [(360, 480), (480, 640), (576, 768), (768, 1024), (1200, 1600)])
def test_shrinking_blurs_as_much_as_averaging_does(shape):
    noise = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    optical = cv2.GaussianBlur(noise, (0, 0), 1)
    averaged = cv2.resize(optical, (384, 288), interpolation=cv2.INTER_AREA)
    shrunk = resized(optical, (384, 288))
    assert shrunk.std() == pytest.approx(averaged.std(), rel=0.02)
    assert np.corrcoef(shrunk.ravel(), averaged.ravel())[0, 1] > 0.99
