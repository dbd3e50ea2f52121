"""Stored settings that cannot be true, and infrared windows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.formats import build
from tests.formats.build import SCENE_C, fff, flir_counts
from thermovolt import ReadError, read


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (fff(camera={0x28: ("f", 298 + 273.15)}), "reflected temperature is set to 298 °C"),
        (fff(camera={0x2C: ("f", 25)}), "air temperature is set to -248"),
        (fff(camera={0x21: ("3s", np.float32(0.02).tobytes()[1:])}), "emissivity is set to 0.02"),
        (fff(camera={0x30: ("2f", 566, 0.95)}), "window temperature is set to 292"),
        (build.dlt664(reflected_c=298), "reflected temperature is set to 298 °C"),
        (build.dlt664(reflected_c=-400), "reflected temperature is set to -400 °C"),
        (build.dlt664(emissivity=95), "emissivity is set to 95"),
        (build.dji(header={32: ("5f", 25, 5, 0.99, 0.5, 298)}), "reflected temperature is set to 298 °C"),
    ],
    ids=["reflected", "air", "emissivity", "window", "finished", "below zero kelvin", "percent", "dji"],
)
def test_an_unbelievable_setting_is_doubted(data, words):
    (doubt,) = read(data).capture.doubts
    assert words in doubt


def test_the_right_setting_lifts_the_doubt():
    thermogram = read(fff(camera={0x28: ("f", 298 + 273.15)}), reflected_c=15)
    assert_allclose(thermogram.celsius, SCENE_C, atol=0.01)
    assert not thermogram.capture.doubts


@pytest.mark.parametrize(
    "data",
    [build.dlt664(emissivity=1, reflected_c=298), build.dlt664(emissivity=0), fff(camera={0x30: ("f", 566)})],
    ids=["black body", "unset", "no window"],
)
def test_a_setting_with_no_effect_is_not_doubted(data):
    assert not read(data).capture.doubts


def behind_window(counts, window_counts):
    return np.rint(0.5 * counts + 0.5 * window_counts).astype(np.uint16)


def black_body_counts(celsius):
    return flir_counts(np.array(celsius), emissivity=1, distance_m=0)


def test_flirs_window_is_shown_and_can_be_set():
    counts = behind_window(flir_counts(SCENE_C), black_body_counts(30))
    stored = read(fff(counts, camera={0x30: ("2f", 303.15, 0.5)}))
    given = read(fff(counts), window_transmission=0.5, window_c=30)
    for thermogram in (stored, given):
        assert_allclose(thermogram.celsius, SCENE_C, atol=0.02)
        assert (thermogram.capture.scene.window_transmission, thermogram.capture.scene.window_c) == (0.5, 30)
        assert not thermogram.capture.notes
    assert_allclose(read(fff(camera={0x34: ("f", 0.5)}), window_transmission=1).celsius, SCENE_C, atol=0.01)


def test_an_impossible_window_can_be_replaced():
    data = fff(camera={0x34: ("f", 50)})
    with pytest.raises(ReadError, match="--window-transmission"):
        read(data)
    assert_allclose(read(data, window_transmission=1).celsius, SCENE_C, atol=0.01)


def test_flukes_window_is_as_warm_as_the_background():
    counts = behind_window(build.fluke_counts(SCENE_C), build.fluke_counts(22, emissivity=1))
    stored = read(build.fluke_zip(counts=counts, window=0.5))
    for thermogram in (stored, read(build.fluke_zip(counts=counts), window_transmission=0.5)):
        assert_allclose(thermogram.celsius, SCENE_C, atol=0.04)
        assert (thermogram.capture.scene.window_transmission, thermogram.capture.scene.window_c) == (0.5, 22)


def test_finished_temperatures_take_a_window_as_a_calibrated_camera_would():
    settings = {"emissivity": 0.9, "distance_m": 0, "reflected_c": 25}
    shown = read(fff(behind_window(flir_counts(SCENE_C, **settings), black_body_counts(25))), **settings).celsius
    assert_allclose(read(build.dlt664(shown), window_transmission=0.5).celsius, SCENE_C, atol=0.03)


@pytest.mark.parametrize("data", [build.dji(), build.hti()], ids=["dji", "hti"])
def test_a_window_that_cannot_be_applied_is_said(data):
    capture = read(data, window_transmission=0.5).capture
    assert capture.scene.window_transmission is None
    assert "window transmission could not be applied" in capture.notes[0]
