import imagecodecs
import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.formats.build import SCENE_C, npy, tiff
from thermovolt import read, read_frames
from thermovolt.records.errors import NotAThermogramError

COUNTS = np.rint((SCENE_C + 273.15) / 0.04).astype(np.uint16)


@pytest.mark.parametrize("write", [tiff, npy, imagecodecs.png_encode])
def test_counts_need_their_scale(write):
    unscaled = read(write(COUNTS))
    assert unscaled.celsius is None
    assert "--kelvin-per-count" in unscaled.capture.notes[0]
    assert_allclose(read(write(COUNTS), kelvin_per_count=0.04).celsius, SCENE_C, atol=0.021)


def test_tenths_of_a_degree_are_not_taken_for_degrees():
    assert read(tiff((SCENE_C * 10).astype(np.int16))).celsius is None


def test_kelvin_is_not_taken_for_celsius():
    data = npy(SCENE_C + 273.15)
    assert read(data).celsius is None
    assert_allclose(read(data, unit="K").celsius, SCENE_C, atol=0.001)


def test_options_for_one_kind_of_file_spare_the_others_in_its_folder():
    assert_allclose(read(tiff(SCENE_C), kelvin_per_count=0.04).celsius, SCENE_C, atol=0.001)
    assert read(tiff(COUNTS), unit="F").celsius is None


@pytest.mark.parametrize("no_data", [np.nan, np.inf, -9999, -3.4e38])
def test_no_data_codes(no_data):
    values = SCENE_C.astype(np.float32)
    values[:12] = no_data
    celsius = read(tiff(values)).celsius
    assert np.isnan(celsius[:12]).all()
    assert_allclose(celsius[12:], SCENE_C[12:], atol=0.001)


@pytest.mark.parametrize("values", [np.asfortranarray(SCENE_C), SCENE_C.astype(">f4"), SCENE_C[..., None]])
def test_array_layouts(values):
    assert_allclose(read(npy(values)).celsius, SCENE_C, atol=0.001)


@pytest.mark.parametrize("write", [tiff, npy])
def test_stacks_are_sequences(write):
    frames = read_frames(write(np.stack([SCENE_C + frame for frame in range(5)])), every=3)
    assert [(frame.frame, frame.celsius[0, 0]) for frame in frames] == [(0, 20), (3, 23)]


@pytest.mark.parametrize("values", [np.arange(9.0), np.full((40, 5), 0.5), np.full((4, 4), None), np.full((4, 4), "a")])
def test_other_arrays(values):
    with pytest.raises(NotAThermogramError):
        read(npy(values))
