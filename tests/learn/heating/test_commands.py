import json

import numpy as np
import pytest
import tifffile

from tests.command import run_command
from tests.heating.columns.stage import LENGTH, TOP, WIDTH, band, draw, heat
from thermovolt.grading.image import grade_image
from thermovolt.heating.columns.fault_maps import HeatingModel
from thermovolt.heating.columns.settings import HeatingSettings
from thermovolt.heating.examine import examine, heating_map
from thermovolt.learn.heating.network import HeatingNetwork
from thermovolt.learn.heating.train import PRESETS, save_network
from thermovolt.records.thermogram import Thermogram
from thermovolt.simulate.scenes import render_scene


def write_labels(folder, faulty=()):
    """Six frames of one column each, alternately an arrester and a bushing, as COCO."""
    names, images, annotations = ["arrester", "bushing", "heating_fault"], [], []
    for number in range(6):
        celsius, (column,) = draw()
        outlines = {number % 2: np.ravel(column.outline).tolist()}
        if number in faulty:
            heat(celsius, 40, band(90, 3))
            outlines[2] = [40, 80, 70, 80, 70, 101, 40, 101]
        tifffile.imwrite(folder / f"{number}.tiff", celsius)
        images.append({"id": number, "file_name": f"{number}.tiff", "width": 320, "height": 240})
        annotations += [
            {"image_id": number, "category_id": kind, "segmentation": [xy]} for kind, xy in outlines.items()
        ]
    categories = [{"id": number, "name": name} for number, name in enumerate(names)]
    path = folder / "labels.json"
    path.write_text(json.dumps({"images": images, "annotations": annotations, "categories": categories}))
    return path


def figures(*arguments):
    return json.loads(run_command("evaluate", "heating", *arguments, "--json").stdout)


def test_a_folder_of_healthy_images_gives_a_model_that_still_finds_faults(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "broken.jpg").write_bytes(b"not an image")
    for seed in range(8):
        scene = render_scene(seed, kind="current_transformer", weather="night")
        tifffile.imwrite(tmp_path / "site" / f"{seed}.tiff", scene.thermogram.celsius)

    result = run_command("train", "heating", tmp_path / "site", "--out", tmp_path / "model", "--epochs", 1)

    assert result.exit_code == 0, result.output
    assert "takes 19 such images" in result.output
    celsius, equipment = draw()
    heat(celsius, 40, band(90, 5))
    measured = examine(Thermogram.from_celsius(celsius), equipment, HeatingModel(tmp_path / "model"))
    assert [finding.pattern for finding in grade_image(measured).findings] == ["local_band"]


def test_a_model_with_no_input_for_twins_still_runs_and_can_be_trained_on(tmp_path):
    """As 0.2.0 stored them."""
    old, architecture = tmp_path / "old", PRESETS["small"].model_copy(update={"input_channels": 3})
    old.mkdir()
    save_network(HeatingNetwork(architecture), HeatingSettings(architecture=architecture, threshold=1.27), old)
    description = json.loads((old / "model.json").read_text())
    del description["settings"]["architecture"]["input_channels"]
    (old / "model.json").write_text(json.dumps(description))
    celsius, equipment = draw()
    thermogram = Thermogram.from_celsius(celsius)

    result = run_command(
        "train", "heating", write_labels(tmp_path), "--from", old, "--out", tmp_path / "new", "--epochs", 0
    )

    assert result.exit_code == 0, result.output
    before, after = (heating_map(thermogram, equipment, HeatingModel(tmp_path / name)) for name in ("old", "new"))
    assert before.max() > 0
    assert after == pytest.approx(before, abs=1e-3)


def test_with_no_epochs_only_the_threshold_is_set_and_no_model_is_overwritten(tmp_path):
    command = ("train", "heating", write_labels(tmp_path), "--out", tmp_path / "model", "--epochs", 0)

    first, second = (run_command(*command, "--false-alarms", 0.2) for _ in range(2))

    assert "flags 0 of 6" in first.output
    assert HeatingModel(tmp_path / "model").settings.false_alarm_rate == pytest.approx(1 / 7, abs=1e-3)
    assert (second.exit_code, "already holds a model" in second.output) == (2, True)


@pytest.mark.parametrize("epochs", [0, 1])
def test_images_without_columns_are_refused(tmp_path, epochs):
    tifffile.imwrite(tmp_path / "wall.tiff", np.full((60, 80), 20, np.float32))

    result = run_command("train", "heating", tmp_path, "--out", tmp_path / "model", "--epochs", epochs)

    assert (result.exit_code, "found no column" in result.output) == (2, True)


def test_labelled_faults_are_scored_by_kind(tmp_path):
    groups = figures(write_labels(tmp_path, faulty=(0, 1, 2)))

    assert {name: (group["healthy"], group["faulty"]) for name, group in groups.items()} == {
        "all": (3, 3),
        "arrester": (1, 2),
        "bushing": (2, 1),
    }
    assert groups["all"]["image_auroc"] == 1
    assert groups["all"]["pixel_ap"] > 0.9


def test_unlabelled_images_are_scored_on_simulated_faults_and_say_so(tmp_path):
    result = run_command("evaluate", "heating", write_labels(tmp_path), "--json")

    assert "simulated" in result.stderr
    assert json.loads(result.stdout)["all"]["pixel_auroc"] > 0.9


def test_a_trial_file_whose_truth_is_wrong_scores_badly(tmp_path):
    healthy_c, _ = draw()
    faulty_c, column = healthy_c.copy(), np.zeros(healthy_c.shape, bool)
    heat(faulty_c, 40, band(90, 3))
    column[TOP : TOP + LENGTH, 40 : 40 + WIDTH] = True
    for name, row in (("right", 90), ("wrong", 150)):
        arrays = {
            "healthy_c": healthy_c,
            "faulty_c": faulty_c,
            "column": column,
            "fault": column & (band(row, 1) > 0.5),
        }
        np.savez(tmp_path / name, cases='[{"peak_k": 3}]', **{f"0/{key}": array for key, array in arrays.items()})

    assert figures(tmp_path / "right.npz")["3 K"]["pixel_ap"] > 0.9
    assert figures(tmp_path / "wrong.npz")["3 K"]["pixel_ap"] < 0.3


def test_a_damaged_trial_file_is_named(tmp_path):
    (tmp_path / "trials.npz").write_bytes(b"PK\x03\x04 cut short")

    result = run_command("evaluate", "heating", tmp_path / "trials.npz")

    assert (result.exit_code, "trials.npz is not a file of column trials" in result.output) == (2, True)


def test_the_shipped_model_on_real_columns(real_data):
    overall = figures(real_data / "substations" / "column_faults.npz")["all"]

    assert overall["image_auroc"] >= 0.85
    assert overall["pixel_ap"] >= 0.6
