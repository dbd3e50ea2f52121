import numpy as np
import pytest

from tests.formats import build
from thermovolt.palettes import colourise
from thermovolt.records.read_options import ReadOptions
from thermovolt.survey.discovery import discover
from thermovolt.survey.shots import repeated_files

SCENE_C = build.SCENE_C.repeat(4, 0).repeat(4, 1)
CAMERA_FILE = build.dlt664(SCENE_C)


def table(values):
    return "\n".join(build.lines(values, cell="{:.1f}".format)).encode()


def picture(values, palette="rainbow"):
    return build.encode(colourise(values.astype(np.float32), 20, 45, palette))


def repeats(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)
    return {file.name: reason for file, reason in repeated_files(discover([folder]), ReadOptions()).items()}


def test_exact_copies_leave_the_original(tmp_path):
    files = dict.fromkeys(("IR_1.jpg", "IR_1 - Copy.jpg", "Backup/IR_1.jpg"), CAMERA_FILE)
    files["IR_2.jpg"] = build.dlt664(SCENE_C, emissivity=0.8)
    assert repeats(tmp_path, files) == dict.fromkeys(("IR_1 - Copy.jpg", "Backup/IR_1.jpg"), "it is a copy of IR_1.jpg")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("IR_1.csv", table(SCENE_C)),
        ("ir_1.JPG.txt", table(SCENE_C * 1.8 + 32)),
        ("IR_1.tiff", build.tiff(np.rot90(SCENE_C))),
        ("IR_1.png", picture(SCENE_C)),
    ],
    ids=["table", "fahrenheit", "turned", "picture"],
)
def test_an_export_gives_way_to_its_camera_file(tmp_path, name, data):
    assert repeats(tmp_path, {"IR_1.jpg": CAMERA_FILE, name: data}) == {name: "it shows the same shot as IR_1.jpg"}


def test_autels_three_files_are_one_shot(tmp_path):
    files = {
        "IRX_0007.irg": build.irg(flag=1, counts_per_kelvin=10, tail=b"", celsius=SCENE_C),
        "IRX_0007.jpg": picture(SCENE_C, "white_hot"),
        "IRX_0007.TIFF": build.tiff(np.rint((SCENE_C + 273.15) * 10).astype(np.uint16)),
    }
    assert repeats(tmp_path, files).keys() == {"IRX_0007.jpg", "IRX_0007.TIFF"}


@pytest.mark.parametrize("camera_file", [build.hikmicro(), build.dlt664(reflected_c=298)], ids=["counts", "doubted"])
def test_an_export_stays_if_it_has_the_better_temperatures(tmp_path, camera_file):
    assert repeats(tmp_path, {"HM1.jpeg": camera_file, "HM1.csv": table(build.SCENE_C)}).keys() == {"HM1.jpeg"}


def test_other_shots_of_the_same_name_stay(tmp_path):
    one_more_fault = SCENE_C.copy()
    one_more_fault[50:52, 50:52] += 8
    files = {
        "IR_1.jpg": CAMERA_FILE,
        "IR_1.csv": table(one_more_fault),
        "IR_1.png": picture(np.random.default_rng(0).uniform(20, 45, (9, 12)).repeat(8, 0).repeat(8, 1)),
        "IR_1.npy": build.npy(np.stack([SCENE_C, one_more_fault])),
        "IR_1.2.tiff": build.tiff(SCENE_C),
        "IR_1.txt": b"Bay 3, at night.",
        "next day/IR_1.csv": table(SCENE_C),
    }
    assert not repeats(tmp_path, files)
