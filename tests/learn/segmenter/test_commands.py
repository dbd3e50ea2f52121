import json
import shutil

import numpy as np
import pytest
import tifffile
import torch

from tests.command import run_command
from thermovolt.equipment.segmenter import Segmenter
from thermovolt.learn import training
from thermovolt.learn.export import load_weights
from thermovolt.networks import describe, shipped_folder
from thermovolt.records.equipment import family_of
from thermovolt.simulate.scenes import render_scene


def write_labels(folder, seeds, renamed):
    """Simulated frames in LabelMe's format."""
    folder.mkdir(exist_ok=True)
    for seed in seeds:
        scene = render_scene(seed, kind="arrester", weather="night")
        tifffile.imwrite(folder / f"{seed}.tiff", scene.thermogram.celsius)
        shapes = [{"label": renamed.get(o.kind, o.kind), "points": (o.points + 0.5).tolist()} for o in scene.outlines]
        image = {"imagePath": f"{seed}.tiff", "imageWidth": 384, "imageHeight": 288, "shapes": shapes}
        (folder / f"{seed}.json").write_text(json.dumps(image))
    return folder


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    """The joints have a class that the shipped model lacks."""
    return write_labels(tmp_path_factory.mktemp("labels"), (1, 2), {"joint": "clamp"})


def train(labels, out, *options):
    return run_command(
        "train", "segmenter", labels, "--out", out, "--epochs", 2, "--batch-size", 2, "--learning-rate", 1e-5, *options
    )


def test_fine_tuning_resumes_exactly_and_gives_a_model_that_inspect_uses(labels, tmp_path, monkeypatch):
    start_epoch = training._Run.on_train_epoch_start

    def fail_in_the_second_epoch(run):
        if run.current_epoch == 1:
            raise OSError("power cut")
        start_epoch(run)

    with monkeypatch.context() as patch:
        patch.setattr(training._Run, "on_train_epoch_start", fail_in_the_second_epoch)
        assert "power cut" in train(labels, tmp_path / "resumed").output
    assert train(labels, tmp_path / "resumed").exit_code == 0
    assert train(labels, tmp_path / "unbroken").exit_code == 0

    torch.testing.assert_close(load_weights(tmp_path / "resumed"), load_weights(tmp_path / "unbroken"), rtol=0, atol=0)
    assert len((tmp_path / "resumed/curves.csv").read_text().splitlines()) == 3
    assert describe(tmp_path / "resumed").classes == (*describe(shipped_folder("segmenter")).classes, "clamp")

    model = tmp_path / "model"
    assert run_command("export", tmp_path / "resumed", "--out", model).exit_code == 0
    assert sorted(path.name for path in model.iterdir()) == ["model.json", "model.onnx", "weights.safetensors"]
    assert "already holds a model" in train(labels, model).output
    assert run_command("inspect", labels / "1.tiff", "--model", model, "--out", tmp_path / "out").exit_code == 0
    [image] = json.loads((tmp_path / "out/results.json").read_text())["images"]
    # Batches of two shift the batch norms enough to change a close call between kinds, but not between families.
    columns = [piece["kind"] for piece in image["equipment"] if family_of(piece["kind"]) == "column"]
    assert len(columns) == 3
    assert "arrester" in columns
    # The labels mark no insulation, so the starting model's own kept that lesson alive.
    assert float((tmp_path / "resumed/curves.csv").read_text().split(",")[-1]) > 0


def test_evaluate_gives_the_table_and_draws_the_rounds(labels, tmp_path):
    figures = json.loads(run_command("evaluate", "segmenter", labels, "--json", "--draw", tmp_path).stdout)
    # Of the two classes, the shipped model finds every arrester and knows no clamp.
    assert figures["precision"]["mask by kind"]["AP50"] == pytest.approx(0.5, abs=0.02)
    assert figures["precision"]["box by kind"]["AP50"] == pytest.approx(0.5, abs=0.02)
    assert figures["insulation_iou"] is None
    assert 1e9 < figures["flops"] < 2e10
    assert len(list(tmp_path.glob("*.jpg"))) == 2


def test_calibrating_makes_a_model_that_is_often_wrong_less_sure(tmp_path):
    """The arresters are all labelled as breakers."""
    model, labels = shutil.copytree(shipped_folder("segmenter"), tmp_path / "model"), tmp_path / "labels"
    write_labels(labels, [1], {"arrester": "breaker"})
    assert "calibrating needs 20" in run_command("train", "kinds", labels, "--model", model).output
    write_labels(labels, range(2, 6), {"arrester": "breaker"})
    assert run_command("train", "kinds", labels, "--model", model).exit_code == 0
    shot = render_scene(7, kind="arrester", weather="night").thermogram
    before, after = (Segmenter(folder).outline(shot)[0] for folder in (None, model))
    assert (after.kind, after.outline) == (before.kind, before.outline)
    assert after.candidates[0].probability < before.candidates[0].probability - 0.05


def test_several_label_sets_with_empty_and_simulated_scenes(labels, tmp_path):
    write_labels(tmp_path / "more", [3], {"arrester": "surge_counter"})
    (tmp_path / "empty").mkdir()
    tifffile.imwrite(tmp_path / "empty/sky.tiff", np.random.default_rng(0).normal(10, 1, (60, 80)).astype(np.float32))
    result = train(
        labels, tmp_path / "run", tmp_path / "more", "--empty", tmp_path / "empty", "--simulated", 0.5, "--crops", 1
    )
    assert "in 3 images" in result.output
    assert describe(tmp_path / "run").classes[-2:] == ("clamp", "surge_counter")


def test_a_teacher_and_a_folder_with_no_labels(labels, tmp_path):
    """The teacher has learned the new class, and a stray file costs only a warning."""
    assert train(labels, tmp_path / "teacher").exit_code == 0
    (tmp_path / "more").mkdir()
    tifffile.imwrite(tmp_path / "more/3.tiff", render_scene(3).thermogram.celsius)
    (tmp_path / "more/stray.jpg").write_bytes(b"not a picture")
    more = "--unlabelled", tmp_path / "more"

    assert "needs a --teacher" in train(labels, tmp_path / "student", *more).output
    assert "same classes" in train(labels, tmp_path / "student", "--teacher", shipped_folder("segmenter")).output
    assert train(labels, tmp_path / "student", "--teacher", tmp_path / "teacher", *more).exit_code == 0
    assert "taught features" in (tmp_path / "student/curves.csv").read_text()
