import json

import numpy as np
import pytest

import thermovolt
from tests.command import run_command
from tests.formats import build


@pytest.fixture
def flir_file(tmp_path):
    block = build.fff(camera={0xD4: ("32s", b"FLIR \x1b[2JX1")}, records=build.flir_extras())
    (tmp_path / "IR_1.jpg").write_bytes(build.flir_jpeg(block))
    return tmp_path / "IR_1.jpg"


def test_shows_what_the_file_holds(flir_file):
    result = run_command("info", flir_file)
    shown = {" ".join(line.split()) for line in result.output.splitlines()}
    assert result.exit_code == 0
    assert shown >= {
        "Size 24 x 18",
        "Coldest 20.0 °C",
        "Camera FLIR [2JX1",
        "Taken 2023-11-15 00:13:20+02:00",
        "Position -12.500000, -77.250000, 150 m",
        "Photo 80 x 60",
        "Emissivity 0.95",
    }
    assert "Bx1 at (2, 3) to (11, 7): maximum 71." in result.output


@pytest.mark.parametrize("frames", [1, 3])
def test_says_when_more_frames_follow(tmp_path, frames):
    np.save(tmp_path / "stack.npy", np.random.default_rng(0).normal(20, 2, (frames, 60, 80)))
    result = run_command("info", tmp_path / "stack.npy")
    assert (result.exit_code, "first of several frames" in result.output) == (0, frames > 1)


def test_marks_read_as_in_the_report(flir_file):
    shown = run_command("info", flir_file).output.splitlines()
    marks = thermovolt.inspect(flir_file).marks
    assert {mark.shape for mark in marks} >= {"box", "line"}
    for mark in marks:
        assert any(f"{mark.label} at" in line and line.endswith(f" {mark.max_c:.1f} °C") for line in shown)


def test_saturation_reads_at_least(tmp_path):
    (tmp_path / "hot.is2").write_bytes(build.fluke_zip(build.SCENE_C + 20))
    assert "at least 80.0 °C" in run_command("info", tmp_path / "hot.is2").output


def test_a_window_and_a_doubt_are_shown(tmp_path):
    (tmp_path / "a.fff").write_bytes(build.fff(camera={0x2C: ("3f", 25, 303.15, 0.5)}))
    shown = " ".join(run_command("info", tmp_path / "a.fff").output.split())
    assert "IR window transmission 0.5, at 30 °C" in shown
    changed = run_command("info", tmp_path / "a.fff", "--window-transmission", 0.8, "--window-temperature", "68F")
    assert "transmission 0.8, at 20 °C" in changed.output
    assert "Doubt The air temperature is set to -248" in shown


def test_json_with_an_override(flir_file):
    facts = json.loads(run_command("info", flir_file, "--json", "--emissivity", 0.5).output)
    assert facts["scene"]["emissivity"] == 0.5
    assert facts["max_c"] > 100


def test_a_bad_file_does_not_stop_the_rest(flir_file, tmp_path):
    result = run_command("info", tmp_path / "gone.jpg", flir_file)
    assert result.exit_code == 1
    assert "does not exist" in result.stderr
    assert "FLIR JPEG" in result.stdout


def test_an_impossible_option_is_a_wrong_call(flir_file):
    assert run_command("info", flir_file, "--emissivity", 95).exit_code == 2
