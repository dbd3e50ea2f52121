import json

import numpy as np
import pytest
import tifffile
from PIL import Image

from tests.colourbar.screens import Screen, yard
from tests.command import run_command
from thermovolt.palettes import colourise
from thermovolt.reading import read


@pytest.fixture
def frame(tmp_path):
    celsius = np.full((40, 60), 10, np.float32)
    celsius[10:20, 30:40] = 30
    celsius[12, 33] = 80
    celsius[0, 0] = np.nan
    tifffile.imwrite(tmp_path / "bay.tiff", celsius)
    return tmp_path / "bay.tiff"


@pytest.fixture
def screenshot(tmp_path):
    Image.fromarray(Screen(scale_c=(10, 50)).render(yard())[0]).save(tmp_path / "shot.png")
    return tmp_path / "shot.png"


def test_an_image_a_box_and_a_point(frame):
    assert run_command("temperature", frame, "--box", 30, 10, 39, 19, "--point", 0, 0).stdout.splitlines()[1:4] == [
        "  image      max 80.0 °C at 33, 12; min 10.0 °C at 1, 0; mean 10.9 °C",
        "  box        max 80.0 °C at 33, 12; min 30.0 °C at 30, 10; mean 30.5 °C",
        "  point      not measured",
    ]
    assert (
        "point      176.0 °F at 33, 12" in run_command("temperature", frame, "--point", 33, 12, "--fahrenheit").stdout
    )


@pytest.mark.parametrize("search", ["exact", "wolf", "sparrow", "whale", "genetic"])
def test_the_equipment_above_otsus_threshold(frame, search):
    found = json.loads(run_command("temperature", frame, "--otsu", search, "--json").stdout)["equipment"]
    assert (found["pixels"], found["mean_c"]) == (100, 30.5)


def test_a_picture_shows_bounds_and_error_bars(screenshot):
    printed = run_command("temperature", screenshot).stdout
    assert "max at least 50.0 °C" in printed
    assert " ± " in printed


@pytest.mark.parametrize("suffix", ["csv", "TIFF", "npy"])
def test_an_exported_matrix_reads_back(frame, tmp_path, suffix):
    assert run_command("temperature", frame, "--export", tmp_path / "out" / f"{{name}}.{suffix}").exit_code == 0
    np.testing.assert_array_equal(read(tmp_path / "out" / f"bay.{suffix}").celsius, read(frame).celsius)


def test_an_exported_picture_has_the_palette_and_range(frame, tmp_path):
    run_command(
        "temperature", frame, "--export", tmp_path / "a.png", "--export-palette", "jet", "--export-range", 0, 40
    )
    np.testing.assert_array_equal(Image.open(tmp_path / "a.png"), colourise(read(frame).celsius, 0, 40, "jet"))


def test_the_published_method_takes_the_temperature_of_the_mean_grey(screenshot, tmp_path):
    box = ("--box", 200, 100, 279, 159)
    result = run_command(
        "temperature", screenshot, *box, "--grey-method", "nearest", "--grey-table", tmp_path / "t.csv", "--json"
    )
    greys, celsius = np.loadtxt(tmp_path / "t.csv", delimiter=",", skiprows=1).T
    mean_grey = np.asarray(Image.open(screenshot).convert("L"))[100:160, 200:280].mean()
    assert (celsius[0], celsius[-1]) == (10, 50)
    assert json.loads(result.stdout)["box"]["mean_c"] == celsius[np.abs(greys - round(mean_grey)).argmin()]


def test_a_picture_without_a_scale_gives_places_and_no_matrix(tmp_path):
    Image.fromarray(colourise(yard(), 10, 60)).save(tmp_path / "plain.png")
    hottest = json.loads(run_command("temperature", tmp_path / "plain.png", "--json").stdout)["image"]["maximum"]
    assert (hottest["celsius"], hottest["x"], hottest["y"]) == pytest.approx((None, 240, 126), abs=3)
    result = run_command("temperature", tmp_path / "plain.png", "--export", tmp_path / "a.csv")
    assert (result.exit_code, (tmp_path / "a.csv").exists()) == (1, False)
    assert "--scale LOW HIGH" in result.stderr


def test_a_bad_file_does_not_stop_the_rest(frame, tmp_path):
    result = run_command("temperature", tmp_path / "missing.jpg", frame)
    assert result.exit_code == 1
    assert "does not exist" in result.stderr
    assert "max 80.0" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--export", "{name}.tiff"], 2, "would overwrite"),
        (["other.jpg", "--export", "all.csv"], 2, "same path"),
        (["--export", "a.pdf"], 2, "must end in"),
        (["--export-range", 5, 5], 2, "LOW then HIGH"),
        (["--box", 9, 9, 2, 2], 2, "LEFT TOP RIGHT BOTTOM"),
        (["--point", 60, 0], 1, "not within its 60 x 40"),
        (["--grey-table", "t.csv"], 1, "only a picture"),
    ],
)
def test_a_wrong_call_writes_nothing(frame, monkeypatch, arguments, status, message):
    monkeypatch.chdir(frame.parent)
    before = frame.read_bytes()
    result = run_command("temperature", frame, *arguments)
    assert result.exit_code == status
    assert message in result.stderr
    assert (list(frame.parent.iterdir()), frame.read_bytes()) == ([frame], before)
