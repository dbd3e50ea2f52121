import numpy as np
import pytest
import torch
from skimage.metrics import structural_similarity as reference_similarity

from tests.heating.columns.stage import draw
from thermovolt.heating.columns.patches import decode
from thermovolt.heating.shapes import Unit
from thermovolt.learn.heating.faults import draw_peak_k, perlin_noise
from thermovolt.learn.heating.losses import HeatingObjective, structural_similarity
from thermovolt.learn.heating.network import HeatingNetwork, Res2Block
from thermovolt.learn.heating.samples import HealthyColumn, Samples
from thermovolt.learn.heating.threshold import calibrate
from thermovolt.learn.heating.train import PRESETS


@pytest.fixture
def samples():
    torch.manual_seed(0)
    celsius, (column,) = draw()
    return Samples([HealthyColumn.cut(celsius, Unit(column), np.zeros(64, np.float32))], (64, 16), 100)


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_has_nine_res2_stages_and_maps_every_cell(preset):
    with torch.device("meta"):
        network = HeatingNetwork(PRESETS[preset])
        healthy, log_odds = network(torch.zeros(2, 4, *PRESETS[preset].patch_shape))

    assert sum(isinstance(module, Res2Block) for module in network.modules()) == 9
    assert healthy.shape == log_odds.shape == (2, *PRESETS[preset].patch_shape)


def test_ssim_agrees_with_scikit_image():
    first, second = np.random.default_rng(0).random((2, 40, 32), np.float32)
    options = {"gaussian_weights": True, "use_sample_covariance": False, "data_range": 1, "full": True}

    ours = structural_similarity(torch.tensor(first)[None], torch.tensor(first + second)[None] / 2)[0]

    expected = reference_similarity(first, (first + second) / 2, **options)[1]
    assert ours.numpy()[6:-6, 6:-6] == pytest.approx(expected[6:-6, 6:-6], abs=2e-3)


def test_perlin_noise_is_smooth_and_spans_both_signs():
    noise = perlin_noise(np.random.default_rng(0), (128, 128), (4, 4))

    assert -1 <= noise.min() < -0.4 < 0.4 < noise.max() <= 1
    assert abs(np.diff(noise)).max() < 0.12


def test_the_rise_shrinks_during_training():
    random = np.random.default_rng(0)
    early, late = ([draw_peak_k(random, progress) for _ in range(200)] for progress in (0, 1))

    assert min(early) >= 3
    assert min(late) < 1.2
    assert np.median(late) < 0.6 * np.median(early)


def test_samples_differ_from_their_healthy_target_where_the_fault_is_marked(samples):
    signs = []
    for index in range(len(samples)):
        patch, healthy, fault = samples[index]
        rise_k, marked = (decode(patch[0], 0) - decode(healthy, 0))[patch[1] > 0], fault[patch[1] > 0] > 0
        assert np.array_equal(abs(rise_k) > abs(rise_k).max() / 2, marked)
        signs.append(np.sign(rise_k.sum()))

    assert set(signs) == {-1, 0, 1}


def test_every_loss_falls_with_training(samples):
    objective = HeatingObjective(HeatingNetwork(PRESETS["small"]), samples)
    batch = torch.utils.data.default_collate([samples[index] for index in range(6)])
    optimiser, history = torch.optim.Adam(objective.parameters(), 3e-3), []
    for _ in range(15):
        history.append(objective.losses(batch))
        optimiser.zero_grad()
        sum(history[-1].values()).backward()
        optimiser.step()

    assert all(history[-1][name] < 0.8 * first for name, first in history[0].items())


@pytest.mark.parametrize(
    ("quiet_thresholds", "threshold", "flagged"),
    [
        (range(99), 94, 4),
        ([0.5, 1.0, 0.2], 2.0, 0),
        ([0.5, 3.0], 3.0, 0),
    ],
    ids=["plenty", "too few keep the fallback", "too few clear the worst"],
)
def test_the_threshold_meets_the_false_alarm_rate(quiet_thresholds, threshold, flagged):
    calibration = calibrate(list(quiet_thresholds), 0.05, fallback=2.0)

    assert (calibration.threshold, calibration.flagged) == (threshold, flagged)
