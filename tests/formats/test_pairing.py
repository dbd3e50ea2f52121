import os

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.formats import build
from thermovolt import read
from thermovolt.formats.pairing import find_photo, is_paired_photo
from thermovolt.palettes import colourise
from thermovolt.records.errors import NotAThermogramError

THERMOGRAM, PHOTO = build.flir_jpeg(), build.photo()


def write(folder, files):
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return [folder / name for name in files]


def taken_at(time):
    return build.photo(exif=build.exif({0x8769: {0x9003: f"2024:05:06 {time}"}}))


@pytest.mark.parametrize(
    ("thermogram_name", "photo_name"),
    [
        ("s1.tiff", "s1.visible.jpg"),
        ("Bay.3.JPG", "bAY.3.Visible.Jpeg"),
        ("pair.thermal.jpg", "pair.visible.jpg"),
        ("HM2024.jpeg", "HM2024.VIS.jpeg"),
        ("HM2024.IR.jpeg", "HM2024.VIS.jpeg"),
        ("DJI_0001_T.JPG", "DJI_0001_W.JPG"),
        ("DJI_20240506235959_0001_T.JPG", "dji_20240507000000_0001_v.jpg"),
        ("IRX_0007.irg", "MAX_0007.JPG"),
        ("07_ir.jpg", "07_vis.jpg"),
        ("FLIR0099.jpg", "FLIR0100.JPG"),
        ("IR_0001.jpg", "DC_0002.jpg"),
    ],
)
def test_usual_names(tmp_path, thermogram_name, photo_name):
    thermogram, photo = write(tmp_path, {thermogram_name: THERMOGRAM, photo_name: PHOTO})
    assert find_photo(thermogram) == photo
    assert is_paired_photo(photo)
    assert not is_paired_photo(thermogram)
    assert_allclose(read(thermogram).visible[0, 0], build.DAYLIGHT, atol=2)


@pytest.mark.parametrize("names", [("FLIR0001.jpg", "FLIR0002.jpg"), ("phase_T.jpg", "phase_V.jpg")])
@pytest.mark.parametrize("palette", [None, "iron", "rainbow", "white_hot"])
def test_a_thermogram_or_its_screenshot_is_no_photo(tmp_path, names, palette):
    second = build.encode(colourise(build.SCENE_C.astype(np.float32), 20, 45, palette)) if palette else THERMOGRAM
    first, second = write(tmp_path, dict(zip(names, (THERMOGRAM, second), strict=True)))
    assert find_photo(first) is None
    assert not is_paired_photo(second)


@pytest.mark.parametrize(("time", "is_paired"), [("10:00:01", True), ("10:03:00", False)])
def test_consecutive_files_must_be_of_one_moment(tmp_path, time, is_paired):
    files = {"FLIR0001.jpg": build.flir_jpeg(picture=taken_at("10:00:00")), "FLIR0002.jpg": taken_at(time)}
    thermogram, photo = write(tmp_path, files)
    assert (find_photo(thermogram) == photo) == is_paired_photo(photo) == is_paired


def test_a_lone_photo_is_neither_paired_nor_inspected(tmp_path):
    (photo,) = write(tmp_path, {"night.visible.jpg": build.encode(build.SCENE_C)})
    assert not is_paired_photo(photo)
    with pytest.raises(NotAThermogramError):
        read(photo)


def test_a_photo_that_arrives_later_is_found(tmp_path):
    (thermogram,) = write(tmp_path, {"a.jpg": THERMOGRAM})
    os.utime(tmp_path, (1e9, 1e9))
    assert find_photo(thermogram) is None
    (photo,) = write(tmp_path, {"a.visible.jpg": PHOTO})
    assert find_photo(thermogram) == photo


def test_a_folder_is_not_listed_for_each_file(tmp_path, monkeypatch):
    files = write(tmp_path, {f"{index}{ending}": b"" for index in range(50) for ending in (".tif", ".visible.jpg")})
    os.utime(tmp_path, (1e9, 1e9))
    listed, listdir = [], os.listdir
    monkeypatch.setattr(os, "listdir", lambda folder: listed.append(folder) or listdir(folder))
    assert [find_photo(file) for file in files[::2]] == files[1::2]
    assert 1 <= len(listed) <= 2
