import cv2
import numpy as np
import pytest
import torch
from torch.nn import functional

from thermovolt.equipment.settings import PRESETS, SegmenterSettings
from thermovolt.learn.export import count_parameters
from thermovolt.learn.segmenter import polygons
from thermovolt.learn.segmenter.contour_losses import dynamic_matching_loss
from thermovolt.learn.segmenter.data import Crops, simulated_frames
from thermovolt.learn.segmenter.frequency import dct_kernels
from thermovolt.learn.segmenter.model_folder import export_network
from thermovolt.learn.segmenter.network import ContourNetwork
from thermovolt.learn.segmenter.objective import SegmenterObjective
from thermovolt.learn.segmenter.sampling import FeatureMap
from thermovolt.learn.segmenter.targets import collate
from thermovolt.networks import Network
from thermovolt.records.equipment import FAMILY_OF_KIND

CLASSES = tuple(FAMILY_OF_KIND)
TINY = SegmenterSettings(
    backbone="test_resnet", working_pixels=192 * 128, pyramid_channels=16, fine_channels=8, contour_channels=32
)
SQUARE = np.array([[0, 0], [0, 10], [10, 10], [10, 0]], np.float32)


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def test_the_paper_preset_has_the_papers_size():
    with torch.device("meta"):
        network = ContourNetwork(PRESETS["paper"], CLASSES)
    assert count_parameters(network) == pytest.approx(62.12e6, rel=0.02)


def test_block_dct_agrees_with_opencv_in_zigzag_order():
    block = np.random.default_rng(0).random((8, 8), np.float32)
    bands = (dct_kernels()[:, 0] * torch.from_numpy(block)).sum((1, 2)).numpy()
    np.testing.assert_allclose(bands[[0, 1, 2, 3, 4, 5, 63]], cv2.dct(block).flat[[0, 1, 8, 16, 9, 2, 63]], atol=1e-5)


def test_sampling_agrees_with_grid_sample():
    maps, points = torch.randn(2, 5, 6, 8), torch.rand(2, 40, 2) * 44 - 6
    grid = points[:, None] / torch.tensor([32, 24]) * 2 - 1
    expected = functional.grid_sample(maps, grid, padding_mode="border", align_corners=False)[:, :, 0].transpose(1, 2)
    torch.testing.assert_close(FeatureMap(maps, 4).sample(points, torch.arange(2)), expected)


def test_aligned_contours_start_below_the_centre_and_wind_clockwise():
    for square in (SQUARE, SQUARE[::-1].copy()):
        aligned = polygons.direction_aligned(polygons.evenly_spaced(square, 64), 16)
        np.testing.assert_allclose(aligned[::4], [[5, 10], [0, 5], [5, 0], [10, 5]], atol=0.01)


@pytest.mark.parametrize(("box", "area"), [((-1, -1, 11, 11), 100), ((4, 5, 20, 20), 30), ((2, 2, 4, 5), 6)])
def test_clipping(box, area):
    assert cv2.contourArea(polygons.clipped(SQUARE, box)) == pytest.approx(area)


def test_matching_loss_forgives_sliding_along_the_outline_but_not_leaving_it():
    dense = torch.from_numpy(polygons.evenly_spaced(SQUARE, 64))[None]
    corners, slid = torch.from_numpy(SQUARE)[None], dense[:, ::4].roll(3, 1)
    assert dynamic_matching_loss(slid, slid, dense, corners, torch.ones(1)) == 0
    assert dynamic_matching_loss(slid, slid + 2, dense, corners, torch.ones(1)) == pytest.approx(2, abs=0.02)


@pytest.mark.parametrize(
    "changes",
    [
        {"fusion": "tri", "assignment": "centre", "detection_strides": (8, 16, 32, 64)},
        {"fusion": "concatenation", "deformation": "circular"},
        {"fusion": "addition", "detection_strides": (4, 8, 16, 32)},
    ],
)
def test_every_variant_learns_a_batch(changes):
    settings = TINY.model_copy(update=changes)
    crops = Crops(simulated_frames(2, settings), [1, 1], settings, 3)
    batch = collate([crops[index] for index in range(3)], CLASSES, settings.contour_points, 20)
    objective = SegmenterObjective(ContourNetwork(settings, CLASSES))
    optimiser, history = torch.optim.Adam(objective.parameters(), 3e-3), []
    for _ in range(12):
        losses = objective.losses(batch)
        optimiser.zero_grad()
        sum(losses.values()).backward()
        optimiser.step()
        history.append({name: value.item() for name, value in losses.items()})
    assert all(history[-1][name] < history[0][name] for name in ("box", "class", "cells", "deformation"))


def test_an_exported_rgb_thermal_network_takes_any_size_and_a_missing_photo_is_thermal_only(tmp_path):
    network = ContourNetwork(TINY.model_copy(update={"fusion": "tri"}), CLASSES).eval()
    export_network(network, tmp_path / "model.onnx", full_precision=True)
    thermal, photo, one = torch.randn(1, 3, 96, 160), torch.randn(1, 3, 96, 160), torch.ones(())
    with torch.no_grad():
        fused, blank, alone = (network(thermal, one, image) for image in (photo, torch.zeros_like(photo), None))

    exported = Network(tmp_path / "model.onnx")(thermal=thermal.numpy(), min_quality=one.numpy(), photo=photo.numpy())

    np.testing.assert_allclose(exported[2], fused[2], atol=0.01)
    torch.testing.assert_close(blank, alone)
    assert not torch.allclose(fused[3], alone[3])
