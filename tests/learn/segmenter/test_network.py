import copy

import cv2
import numpy as np
import pytest
import torch
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss

from thermovolt.equipment.settings import PRESETS, SegmenterSettings
from thermovolt.learn.export import count_parameters
from thermovolt.learn.labels import Outline
from thermovolt.learn.segmenter import polygons
from thermovolt.learn.segmenter.augment import Frame, cropped
from thermovolt.learn.segmenter.contour_losses import dynamic_matching_loss, overlaps
from thermovolt.learn.segmenter.data import Crops, balanced, simulated_frames
from thermovolt.learn.segmenter.detector import box_loss
from thermovolt.learn.segmenter.frequency import dct_kernels
from thermovolt.learn.segmenter.model_folder import export_network, inherit, load_network
from thermovolt.learn.segmenter.network import ContourNetwork
from thermovolt.learn.segmenter.objective import SegmenterObjective
from thermovolt.learn.segmenter.sampling import FeatureMap
from thermovolt.learn.segmenter.targets import BACKGROUND, IGNORED, Batch, Sample, collate
from thermovolt.networks import Network, shipped_folder
from thermovolt.records.equipment import FAMILY_OF_KIND
from thermovolt.records.errors import InputError

CLASSES = tuple(FAMILY_OF_KIND)
TINY = SegmenterSettings(
    backbone="test_resnet",
    working_pixels=192 * 128,
    pyramid_channels=16,
    fine_channels=8,
    contour_channels=32,
    insulation=True,
)
VARIANTS = [
    {"fusion": "tri", "assignment": "centre", "detection_strides": (8, 16, 32, 64)},
    {"fusion": "concatenation", "deformation": "circular"},
    {"fusion": "addition", "detection_strides": (4, 8, 16, 32)},
]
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
    torch.testing.assert_close(FeatureMap(maps[:1], 4)._sample_one_image(points[:1]), expected[:1])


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


def test_overlaps_of_polygons():
    square = torch.from_numpy(SQUARE)
    triangle, beside = square[[0, 1, 2, 2]], square + torch.tensor([5, 0])
    found = overlaps(square.expand(4, -1, -1), torch.stack([square.flip(0), triangle, beside, square + 20]))
    np.testing.assert_allclose(found, [1, 1 / 2, 1 / 3, 0], atol=0.03)


def test_the_box_loss_agrees_with_torchvision():
    corners = torch.rand(2, 50, 2) * 20
    first, second = torch.cat([corners, corners + 1 + torch.rand(2, 50, 2) * 10], dim=-1)
    torch.testing.assert_close(box_loss(first, second), generalized_box_iou_loss(first, second))


def simulated_batch(settings, places=20):
    crops = Crops(simulated_frames(2, settings), [1, 1], settings, 3)
    return collate([crops[index] for index in range(3)], CLASSES, settings.contour_points, places)


def learned(objective, batch):
    """The names of the losses that fall in a few steps."""
    optimiser, history = torch.optim.Adam(objective.parameters(), 3e-3), []
    for _ in range(12):
        losses = objective.losses(batch)
        optimiser.zero_grad()
        sum(losses.values()).backward()
        optimiser.step()
        history.append({name: value.item() for name, value in losses.items()})
    return {name for name, first in history[0].items() if history[-1][name] < first}


@pytest.mark.parametrize("changes", VARIANTS)
def test_every_variant_learns_a_batch(changes):
    settings = TINY.model_copy(update=changes)
    objective = SegmenterObjective(ContourNetwork(settings, CLASSES))
    assert learned(objective, simulated_batch(settings)) >= {"box", "class", "cells", "deformation", "insulation"}


@pytest.mark.parametrize("changes", VARIANTS)
def test_a_step_can_be_recorded_for_a_gpu(changes):
    """Tensors on the meta device have no values, so any step that depends on one raises."""
    settings = TINY.model_copy(update=changes)
    batch = Batch(*(part if part is None else part.to("meta") for part in simulated_batch(settings)))
    objective = SegmenterObjective(*(ContourNetwork(settings, CLASSES) for _ in range(2))).to("meta")
    sum(objective.losses(batch).values()).backward()
    assert objective.network.detector.reach.weight.grad is not None


def test_outlines_that_find_no_place_are_ignored_and_not_taken_for_background():
    outlines = [Outline("joint", SQUARE + offset) for offset in (np.float32(4), np.float32(40))]
    sample = Sample(np.zeros((64, 64, 3), np.float32), None, outlines, np.zeros((64, 64), np.bool_))
    batch = collate([sample], CLASSES, 48, places=1)
    assert batch.owners[0, [2, 11, 7], [2, 11, 7]].tolist() == [0, IGNORED, BACKGROUND]
    assert batch.cell_kinds[0, [2, 11, 7], [2, 11, 7]].tolist() == [CLASSES.index("joint") + 1, IGNORED, 0]


def test_insulation_follows_its_column_into_the_targets_of_every_crop():
    """The sheds are the upper half of the column, and a joint marks that end."""
    tone = np.zeros((128, 192), np.float32)
    tone[24:104, 88:104] = 1
    column = Outline(
        "bushing", SQUARE * np.float32([1.6, 8]) + np.float32([88, 24]), True, np.float32([[[96, 24], [96, 64]]])
    )
    frame = Frame(tone, None, (column, Outline("joint", SQUARE + np.float32([91, 12]))))
    samples = [cropped(frame, (192, 192), False, np.random.default_rng(seed)) for seed in range(12)]
    whole = [sample for sample in samples if len(sample.outlines) == 2]
    assert len(whole) > 5
    for sample, (share, _, _, known) in zip(whole, collate(whole, CLASSES, 48, 2).insulation.numpy(), strict=True):
        joint = sample.outlines[1].points.mean(axis=0)
        sheds, metal = (np.argwhere(cells).mean(axis=0)[::-1] * 4 for cells in (share > 0.5, known > share + 0.5))
        assert np.hypot(*(sheds - joint)) < np.hypot(*(metal - joint))


def test_a_small_set_is_not_drowned_by_a_large_one():
    frame = Frame(np.zeros((2, 2), np.float32), None, (Outline("joint", SQUARE),))
    assert [share for _, share in balanced([[frame] * 900, [frame] * 100])] == [0.75, 0.25]


@pytest.mark.parametrize("fusion", ["tri", "concatenation", "addition"])
def test_a_photos_stream_joins_a_trained_network_without_upsetting_it(fusion):
    parent = ContourNetwork(TINY, CLASSES).eval()
    network = ContourNetwork(TINY.model_copy(update={"fusion": fusion}), CLASSES).eval()
    inherit(network, parent)
    thermal, photo = torch.randn(2, 1, 3, 64, 64)
    with torch.no_grad():
        fused, alone = network.encoder(thermal, photo).fine, parent.encoder(thermal, None).fine
    assert (fused - alone).norm() < 0.05 * alone.norm()


def test_a_student_learns_from_its_teacher_alone_on_images_with_no_labels():
    teacher = load_network(shipped_folder("segmenter"))
    before = copy.deepcopy(teacher.state_dict())
    objective = SegmenterObjective(ContourNetwork(TINY, teacher.classes), teacher)
    crops = Crops(simulated_frames(2, TINY), [1, 1], TINY, 3, blended_share=1)
    batch = collate([crops[index] for index in range(3)], teacher.classes, TINY.contour_points, 4)

    assert learned(objective, batch) == {"taught quality", "taught box", "taught class", "taught features"}
    torch.testing.assert_close(teacher.state_dict(), before)


@pytest.mark.parametrize(("changes", "classes"), [({"detection_strides": (8, 16)}, CLASSES), ({}, CLASSES[1:])])
def test_a_teacher_that_does_not_fit_is_refused(changes, classes):
    with pytest.raises(InputError, match="the teacher must"):
        SegmenterObjective(ContourNetwork(TINY, CLASSES), ContourNetwork(TINY.model_copy(update=changes), classes))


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


def test_a_vision_transformer_exports_for_any_size(tmp_path):
    settings = TINY.model_copy(update={"backbone": "vit_tiny_patch16_224", "working_pixels": 64 * 64})
    network = ContourNetwork(settings, CLASSES).eval()
    export_network(network, tmp_path / "model.onnx", full_precision=True)
    thermal, one = torch.randn(1, 3, 96, 32), torch.ones(())
    with torch.no_grad():
        expected = network(thermal, one)

    exported = Network(tmp_path / "model.onnx")(thermal=thermal.numpy(), min_quality=one.numpy())

    np.testing.assert_allclose(exported[2], expected[2], atol=0.01)
