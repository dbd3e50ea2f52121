import json

import cv2
import numpy as np
import pytest

from thermovolt.colourbar.picture import read_picture
from thermovolt.formats.pictures import decode_rgb
from thermovolt.reading import read
from thermovolt.records.errors import NotAThermogramError
from thermovolt.records.read_options import PictureOptions
from thermovolt.records.thermogram import Capture


def read_picture_alone(path):
    return read_picture(decode_rgb(path), PictureOptions(), Capture())


@pytest.mark.parametrize(
    ("name", "scale_c", "most_k"),
    [
        ("flir/E40bx_test.jpg", (4.3, 35.7), 0.3),
        ("flir/E5_pip.jpg", (27.0, 35.6), 0.2),
        ("flir/T420_halo.jpg", (-32.0, 0.0), 0.3),
        ("flir/b60_tower.jpg", (-12.78, 0.56), 0.4),
        ("flir/T420_train.jpg", (34.1, 186.4), 7),
        ("dlt664/C600_std1.jpg", (-0.8, 49.7), 9),
    ],
)
def test_a_radiometric_files_own_picture_agrees_with_it(real_data, name, scale_c, most_k):
    thermogram = read_picture_alone(real_data / "cameras" / name)
    truth = cv2.resize(read(real_data / "cameras" / name).celsius, thermogram.warmth.shape[::-1])
    error_k = np.abs(thermogram.celsius - truth)
    assert thermogram.scale_c == scale_c
    assert np.nanmedian(error_k) < most_k
    assert (error_k <= thermogram.uncertainty_k)[np.isfinite(error_k)].mean() > 0.9


@pytest.mark.parametrize("name", ["bushing02.jpg", "bushing15.jpg", "transformer05.jpg", "transformer08.png"])
def test_scales_of_screenshots(real_data, name):
    printed = json.loads((real_data / "pictures" / "scales.json").read_bytes())[name]
    low_c, high_c = read(real_data / "pictures" / name).scale_c
    if "ticks_c" in printed:
        assert printed["ticks_c"][0] - 5 < low_c < printed["ticks_c"][0]
        assert printed["ticks_c"][-1] < high_c < printed["ticks_c"][-1] + 10
    else:
        assert [low_c, high_c] == printed["scale_c"]


def test_pictures_without_a_bar_follow_the_measured_temperatures(real_data):
    for path in sorted((real_data / "substations" / "pictures").iterdir())[::60]:
        thermogram = read(path)
        truth = read(real_data / "substations" / "frames" / f"{path.stem}.tiff").celsius
        assert thermogram.source == "relative"
        assert np.isfinite(thermogram.warmth).mean() > 0.98
        assert truth.flat[np.nanargmax(thermogram.warmth)] > np.percentile(truth, 75)


def test_photos_by_day_and_night_are_refused(real_data):
    for path in sorted((real_data / "substations" / "frames").glob("*.visible.jpg"))[::20]:
        with pytest.raises(NotAThermogramError):
            read_picture_alone(path)
