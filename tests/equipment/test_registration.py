from dataclasses import replace

import cv2
import numpy as np
import pytest

import thermovolt
from thermovolt.equipment.registration import TRUSTED_CONFIDENCE, register, trusted_photo
from thermovolt.records.thermogram import Capture
from thermovolt.simulate.scenes import render_scene

CORNERS = np.array([[40, 40, 1], [344, 40, 1], [344, 248, 1], [40, 248, 1]])


def with_photo(thermogram, photo, photo_box=None):
    return replace(thermogram, capture=Capture(photo_box=photo_box), load_visible=lambda _: photo)


@pytest.fixture(scope="module")
def scene():
    return render_scene(3, kind="current_transformer", weather="day").thermogram


@pytest.mark.parametrize(
    ("scale", "degrees", "shift"), [(1.4, 0, (60, 20)), (0.9, 1.5, (170, 90)), (1.8, -1, (-30, -10))]
)
def test_a_known_warp_is_recovered(scene, scale, degrees, shift):
    warp = cv2.getRotationMatrix2D((0, 0), degrees, scale)
    warp[:, 2] = shift
    same_view = cv2.resize(scene.visible, (384, 288), interpolation=cv2.INTER_AREA)
    photo = cv2.warpAffine(same_view, warp, (640, 480), borderMode=cv2.BORDER_REPLICATE)

    registration = register(with_photo(scene, photo))

    assert registration.confidence > TRUSTED_CONFIDENCE
    assert np.abs(CORNERS @ (registration.matrix - warp).T).max() / scale < 1.5
    assert np.abs(registration.aligned(photo).astype(int) - same_view)[40:-40, 40:-40].mean() < 6


def test_wrong_stored_offsets_are_overruled(scene):
    registration = register(with_photo(scene, scene.visible, (0.3, 0.3, 0.7, 0.7)))
    assert registration.matrix[0, 0] == pytest.approx(2, abs=0.03)


def test_a_dark_photo_falls_back_on_the_stored_offsets_and_is_not_trusted(scene):
    dark = with_photo(scene, np.zeros((576, 768, 3), np.uint8), (0.25, 0.25, 0.75, 0.75))
    registration = register(dark)
    assert registration.confidence == 0
    np.testing.assert_allclose(registration.matrix, [[1, 0, 192], [0, 1, 144]])
    assert trusted_photo(dark, (384, 288)) is None


def test_the_photo_of_another_scene_is_not_trusted(scene):
    other = render_scene(8, kind="disconnector", weather="day").thermogram.visible
    assert trusted_photo(with_photo(scene, other), (384, 288)) is None


def test_no_photo_gives_no_registration(scene):
    assert register(with_photo(scene, None)) is None


@pytest.mark.parametrize("shape", [(1, 1), (2, 500), (500, 3), (60, 80)])
def test_a_blank_image_of_any_shape_is_not_trusted(scene, shape):
    assert (
        trusted_photo(with_photo(thermovolt.Thermogram.from_celsius(np.zeros(shape)), scene.visible), (32, 32)) is None
    )


def test_real_pairs_of_one_camera_agree_on_its_scale(real_data):
    registrations = [
        register(thermovolt.read(path)) for path in sorted(real_data.glob("substations/frames/*.tiff"))[::25]
    ]
    scales = [np.hypot(*found.matrix[:, 0]) for found in registrations if found and found.confidence > 0.9]
    assert len(scales) >= 6
    assert np.mean(np.abs(scales / np.median(scales) - 1) < 0.03) > 0.8
