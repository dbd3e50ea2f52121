import numpy as np
import pytest
import tifffile
from PIL import Image

from tests.colourbar.screens import yard
from tests.command import run_command
from thermovolt.colourbar.layers import CELL_PX, LAYERS
from thermovolt.colourbar.skimming import CHARACTERS
from thermovolt.learn.screens.samples import gather_materials
from thermovolt.networks import NETWORK_FILE, Network, shipped_folder
from thermovolt.simulate.screens.layouts import render_screen


@pytest.fixture
def frames(tmp_path):
    folder = tmp_path / "frames"
    folder.mkdir()
    tifffile.imwrite(folder / "yard.tiff", yard())
    Image.fromarray(np.random.default_rng(0).integers(60, 200, (120, 160, 3), np.uint8)).save(
        folder / "yard.visible.jpg"
    )
    return folder


def test_a_seed_gives_one_screen_and_its_layers_lie_on_its_pixels(frames):
    materials = gather_materials([frames], [])
    screens = [render_screen(materials, seed) for seed in range(12)]
    assert np.array_equal(screens[3].rgb, render_screen(materials, 3).rgb)
    assert all(screen.rgb.shape[:2] == tuple(CELL_PX * np.array(screen.layers.shape[:2])) for screen in screens)
    assert np.max([screen.layers.max(axis=(0, 1)) for screen in screens], axis=0).min() == 255
    text = LAYERS.index("text")
    cores = [s.layers[box.scaled(1 / CELL_PX).window][..., text].mean() for s in screens for box, _ in s.lines]
    assert np.median(cores) > 150


@pytest.mark.parametrize(
    ("network", "inputs", "shape"),
    [
        ("screens", {"rgb": np.zeros((1, 3, 48, 80), np.float32)}, (1, len(LAYERS), 24, 40)),
        ("lines", {"strip": np.zeros((1, 3, 24, 80), np.float32)}, (1, len(CHARACTERS), 20)),
    ],
)
def test_fine_tuning_writes_a_model_that_runs_at_any_size(frames, tmp_path, network, inputs, shape):
    briefly = ("--epochs", 1, "--steps", 2, "--batch-size", 2, "--from", shipped_folder(network))
    result = run_command("train", "screens", frames, "--network", network, *briefly, "--out", tmp_path / "model")
    assert result.exit_code == 0
    assert Network(tmp_path / "model" / NETWORK_FILE)(**inputs)[0].shape == shape


def test_thermograms_without_photos_are_refused(frames, tmp_path):
    (frames / "yard.visible.jpg").unlink()
    result = run_command("train", "screens", frames, "--out", tmp_path / "model")
    assert result.exit_code == 2
    assert "some with a lit photo" in result.stderr
