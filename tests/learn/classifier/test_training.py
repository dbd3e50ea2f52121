import json
import shutil

import numpy as np
import pytest
import tifffile
from PIL import Image

from tests.command import run_command
from thermovolt.archive.inputs import ClassifierSettings
from thermovolt.learn.classifier.augmentation import reframe
from thermovolt.learn.classifier.samples import read_samples

TINY = ("--backbone", "test_resnet", "--no-pretrained", "--size", 32, "--batch-size", 8, "--channels", "grey")


@pytest.fixture(scope="module")
def stripes(tmp_path_factory):
    """Two classes that differ in the direction of their stripes, in `train` and `val` folders."""
    folder, random = tmp_path_factory.mktemp("stripes"), np.random.default_rng(0)
    for split, count in (("train", 24), ("val", 4)):
        for kind, turns in (("arrester 110kV", 0), ("arrester 220kV", 1)):
            (folder / split / kind).mkdir(parents=True)
            for number in range(count):
                grey = np.tile(128 + 100 * np.sin(np.arange(40) + random.uniform(0, 6)), (40, 1))
                Image.fromarray(np.rot90(grey, turns).astype(np.uint8)).save(folder / split / kind / f"{number}.png")
    return folder


@pytest.fixture(scope="module")
def model(stripes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    assert run_command("train", "classifier", stripes, "--out", folder, "--epochs", 6, *TINY).exit_code == 0
    return folder


def test_a_model_learns_class_folders_and_is_evaluated_on_val(stripes, model, tmp_path):
    result = run_command("evaluate", "classifier", stripes, "--model", model, "--out", tmp_path)
    assert "Accuracy 1.000 on 8 images" in result.stdout
    confusion = json.loads((tmp_path / "evaluation.json").read_bytes())["confusion"]
    assert confusion == {"arrester 110kV": {"arrester 110kV": 4}, "arrester 220kV": {"arrester 220kV": 4}}
    assert "arrester 220kV" in (tmp_path / "confusion.svg").read_text(encoding="utf-8")


def test_identify_gives_such_a_model_a_large_image_whole(stripes, model, tmp_path):
    Image.open(stripes / "val" / "arrester 220kV" / "0.png").resize((400, 400)).save(tmp_path / "large.png")
    assert run_command("identify", tmp_path, "--model", model).stdout.startswith("arrester 220kV")


def test_a_run_is_not_resumed_with_other_settings(stripes, model):
    before = (model / "model.json").read_bytes()
    result = run_command("train", "classifier", stripes, "--out", model, *TINY, "--fit", "pad")
    assert (result.exit_code, (model / "model.json").read_bytes()) == (2, before)


@pytest.mark.parametrize(("split", "count"), [("val", 8), ("Validation", 8), ("train", 48), ("all", 56)])
def test_split_folders_are_known_however_they_are_spelled(stripes, tmp_path, split, count):
    shutil.copytree(stripes / "train", tmp_path / "Train")
    shutil.copytree(stripes / "val", tmp_path / "valid")
    samples = read_samples(tmp_path, split, ClassifierSettings(channels="grey"))
    assert (len(samples), {sample.kind for sample in samples}) == (count, {"arrester 110kV", "arrester 220kV"})


def test_images_outside_class_folders_are_refused(stripes, tmp_path):
    result = run_command("train", "classifier", stripes / "val" / "arrester 110kV", "--out", tmp_path, *TINY)
    assert (result.exit_code, "in no class folder" in result.stderr) == (2, True)


def test_outlines_give_crops_with_a_margin_and_background_clear_of_them(tmp_path):
    celsius = np.full((200, 300), 10, np.float32)
    celsius[20:60, 30:50] = 40
    tifffile.imwrite(tmp_path / "frame.tiff", celsius)
    box = [30.5, 20.5, 49.5, 20.5, 49.5, 59.5, 30.5, 59.5]
    labels = {
        "categories": [{"id": 1, "name": "bushing"}],
        "images": [{"id": 1, "file_name": "frame.tiff", "width": 300, "height": 200}],
        "annotations": [
            {"image_id": 1, "category_id": 1, "segmentation": [box], "class_sure": sure} for sure in (True, False)
        ],
    }
    (tmp_path / "labels.json").write_text(json.dumps(labels))
    bushing, nothing = read_samples(tmp_path / "labels.json", "train", ClassifierSettings(), background=True)
    assert (bushing.kind, nothing.kind) == ("bushing", "unknown")
    assert np.array_equal(bushing.pixels[bushing.window], celsius[12:68, 22:58])
    assert nothing.pixels[nothing.window].max() == 10


def test_reframing_keeps_the_equipment_inside_the_crop():
    pixels = np.zeros((120, 120), np.float32)
    pixels[40:80, 50:70] = 1
    for seed in range(20):
        box = np.float32([(50, 40), (69, 40), (69, 79), (50, 79)])
        surroundings, window = reframe(pixels, box, 0.5, np.random.default_rng(seed))
        crop = surroundings[window]
        assert crop[crop.shape[0] // 2, crop.shape[1] // 2] == 1
        assert not crop[[0, -1]].any()
        assert not crop[:, [0, -1]].any()
