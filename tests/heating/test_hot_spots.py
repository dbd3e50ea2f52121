"""What is a hot spot, what it is compared with, and what is only warm."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.heating.drawn import (
    AIR_C,
    HEALTHY_C,
    JOINT_Y,
    PHASE_X,
    bay,
    box,
    glow,
    inspected,
    measured,
    outlined,
    suspects,
    with_joints,
)
from thermovolt.equipment.otsu import outline_by_otsu
from thermovolt.grading.rules import load_rulebook
from thermovolt.heating.doubts import NO_PARTS
from thermovolt.records.thermogram import Capture, SceneParameters, Thermogram
from thermovolt.simulate.scenes import SCENE_KINDS, Fault, render_scene

TANK = ("transformer_tank", box(250, 110, 311, 224))


def test_a_hot_joint_is_one_suspect_compared_with_its_twin():
    found = inspected(*with_joints(bay((23, 60, 23))))

    (suspect,) = found.findings
    assert (suspect.equipment, suspect.heating, suspect.part, suspect.twins) == (2, "current", "joint", (1, 3))
    assert suspect.max_c == pytest.approx(60, abs=0.3)
    assert suspect.reference.basis == "twin"
    assert suspect.reference.celsius == pytest.approx(23, abs=0.3)
    assert (found.ambient.celsius, found.ambient.origin) == (pytest.approx(AIR_C, abs=0.2), "scene")


def test_the_readings_are_those_of_the_pixels_named():
    celsius = cv2.resize(glow(bay(), PHASE_X[1], JOINT_Y, 30), (1280, 960))

    (suspect,) = suspects(celsius)

    assert suspect.max_c == round(float(celsius.max()), 2) == round(float(celsius[suspect.y, suspect.x]), 2)
    assert suspect.reference.celsius == round(float(celsius[suspect.reference.y, suspect.reference.x]), 2)


def test_two_faulty_phases_are_both_compared_with_the_healthy_one():
    found = suspects(*with_joints(bay((70, 55, 23))))

    assert {(suspect.equipment, suspect.reference.equipment) for suspect in found} == {(1, 3), (2, 3)}


def test_a_twin_that_mirrors_the_sky_is_no_reference():
    (suspect,) = suspects(*with_joints(bay((8, 60, 23))))

    assert suspect.reference.equipment == 3


@pytest.mark.parametrize(
    ("joints_c", "air_c", "kind", "faulty"),
    [
        ((23, 23, 38), 20, "joint", [3]),  # beside a tank that is warmer still
        ((95, 95, 95), 20, "joint", [1, 2, 3]),  # no twin differs, but all are past the limit
        ((58, 58, 58), 40, "fuse", [1, 2, 3]),
    ],
)
def test_a_fault_is_reported_beside_a_warm_tank_and_where_all_phases_are_past_the_limit(joints_c, air_c, kind, faulty):
    scene = with_joints(bay(joints_c, air_c=air_c, tank_c=60), TANK, kind=kind)

    assert sorted(suspect.equipment for suspect in suspects(*scene)) == faulty


@pytest.mark.parametrize("size", [(80, 60), (160, 120), (640, 480), (1280, 1024), (240, 320)])
@pytest.mark.parametrize("noise_k", [0, 0.5])
def test_a_hot_spot_is_found_without_outlines_at_any_size(size, noise_k):
    celsius = cv2.resize(glow(bay(noise_k=0), PHASE_X[2], JOINT_Y, 30), size, interpolation=cv2.INTER_AREA)
    celsius += np.random.default_rng(1).normal(0, noise_k, celsius.shape)

    (suspect,) = suspects(celsius)

    assert (suspect.x / size[0], suspect.y / size[1]) == pytest.approx((PHASE_X[2] / 320, JOINT_Y / 240), abs=0.02)
    assert (suspect.equipment, suspect.reference.basis) == (None, "surroundings")
    assert suspect.reference.celsius == pytest.approx(AIR_C, abs=1.5)


@pytest.mark.parametrize("side", [4, 30])
def test_a_lone_hot_part_before_a_wall_is_compared_with_the_wall(side):
    celsius = np.random.default_rng(0).normal(24, 0.05, (240, 320))
    celsius[60 : 60 + side, 100 : 100 + side] += 45

    found = inspected(celsius)

    assert [round(suspect.max_c - suspect.reference.celsius) for suspect in found.findings] == [45]
    assert found.ambient.celsius == pytest.approx(24, abs=0.2)


def test_ripples_on_a_large_hot_part_do_not_hide_a_second_fault():
    celsius = glow(bay(noise_k=0.3, tank_c=95), PHASE_X[0], JOINT_Y, 25)

    assert any(
        abs(suspect.x - PHASE_X[0]) < 3
        for suspect in suspects(celsius, outlined(Thermogram.from_celsius(celsius), TANK))
    )


def vignetted(celsius):
    rows, columns = np.indices(celsius.shape)
    return celsius + 90 * (np.hypot(rows - 120, columns - 160) / 200) ** 4


def on_hot_ground(celsius):
    celsius[215:] = np.linspace(45, 58, 25)[:, None]
    return celsius


def with_stuck_pixel(celsius):
    celsius[JOINT_Y, PHASE_X[1]] = 150
    return celsius


def with_sun(celsius):
    return celsius + cv2.GaussianBlur(cv2.circle(np.zeros_like(celsius), (190, 35), 4, 300, -1), (0, 0), 1)


@pytest.mark.parametrize("spoil", [np.copy, vignetted, on_hot_ground, with_stuck_pixel, with_sun])
@pytest.mark.parametrize("outline", [lambda thermogram: with_joints(thermogram)[1], outline_by_otsu])
def test_warmth_that_is_no_fault_is_not_reported(spoil, outline):
    thermogram = Thermogram.from_celsius(spoil(bay((AIR_C,) * 3)))

    assert suspects(thermogram, outline(thermogram)) == []


def test_the_top_pixel_of_a_flat_hot_part_is_not_taken_for_a_stuck_one():
    celsius = bay((23, 70, 23), noise_k=0)
    celsius[JOINT_Y, PHASE_X[1]] += 0.1

    assert [suspect.max_c for suspect in suspects(*with_joints(celsius))] == [70.1]


def test_a_hot_splice_on_a_faint_wire_is_not_taken_for_the_sun():
    celsius = with_sun(bay((AIR_C,) * 3))
    celsius[35] += 6

    (suspect,) = suspects(celsius)

    assert (suspect.x, suspect.y) == pytest.approx((190, 35), abs=2)


def test_an_image_with_only_a_tank_says_how_little_was_checked():
    found = inspected(*with_joints(bay(tank_c=45), TANK, phases=()))

    assert (found.checked, found.doubts) == ((), (NO_PARTS.reason,))


def test_a_warm_tank_is_normal_and_a_patch_on_it_is_not():
    assert suspects(*with_joints(bay(tank_c=60), TANK)) == []

    (suspect,) = suspects(*with_joints(glow(bay(tank_c=60), 280, 150, 18), TANK))
    assert (suspect.part, suspect.reference.basis) == ("tank", "same_unit")
    assert suspect.reference.celsius == pytest.approx(60, abs=0.3)


@pytest.mark.parametrize(
    ("kind", "y", "heating", "part"),
    [
        ("bushing", 92, "current", "bushing_head"),
        ("current_transformer", 92, "current", "ct_connection"),
        ("breaker", 92, "current", "breaker_contact"),
        ("post_insulator", 84, "current", "joint"),
        ("disconnector", 92, "current", "disconnector"),
        ("fuse", 130, "current", "fuse"),
        ("arrester", 130, "voltage", "insulation"),
    ],
)
def test_the_part_follows_from_the_kind_and_the_place(kind, y, heating, part):
    thermogram = Thermogram.from_celsius(glow(bay((None,) * 3), PHASE_X[1], y, 25, sigma=3))

    (suspect,) = suspects(thermogram, outlined(thermogram, (kind, box(153, 80, 167, 184))))

    assert (suspect.heating, suspect.part) == (heating, part)


def test_a_capacitor_far_warmer_than_its_twins_is_reported():
    (suspect,) = suspects(*with_joints(bay((30, 30, 40)), kind="capacitor"))

    assert (suspect.equipment, suspect.heating, suspect.reference.basis) == (3, "voltage", "twin")


def test_outlines_that_the_segmenter_doubts_change_nothing():
    thermogram, equipment = with_joints(bay((23, 60, 23)), ("fuse", box(150, 70, 165, 90)))
    doubted = equipment[-1].model_copy(update={"score": 0.06})

    assert suspects(thermogram, (*equipment[:3], doubted)) == suspects(thermogram, equipment[:3])


def test_a_relative_image_gives_a_suspect_with_no_temperatures():
    counts = (glow(bay(), PHASE_X[1], JOINT_Y, 30) * 137 + 9000).astype(np.float32)

    found = inspected(*with_joints(Thermogram(None, counts, "relative")))

    assert [(suspect.equipment, suspect.max_c, suspect.reference.celsius) for suspect in found.findings] == [
        (2, None, None)
    ]
    assert found.ambient is None


def test_clipping_and_uncertainty_go_with_the_suspect_and_gaps_are_avoided():
    celsius = np.minimum(bay((23, 90, 23)), 50)
    celsius[100:180] = np.nan
    uncertainty_k = np.where(celsius > 40, 2.5, 0.5).astype(np.float32)
    clipping = (celsius >= 50).astype(np.int8)
    thermogram = Thermogram(celsius, celsius, "colour_bar", uncertainty_k=uncertainty_k, clipping=clipping)

    (suspect,) = suspects(*with_joints(thermogram))

    assert (suspect.max_c, suspect.clipped, suspect.uncertainty_k) == (50, True, 2.5)
    assert (suspect.x, suspect.y) == pytest.approx((PHASE_X[1], JOINT_Y), abs=3)
    assert suspect.reference.celsius == pytest.approx(HEALTHY_C, abs=0.3)


@pytest.mark.parametrize(
    ("structure", "camera_c", "expected"),
    [(True, 32.0, (AIR_C, "scene")), (False, 12.0, (12, "camera")), (False, 20.0, None), (False, None, None)],
)
def test_ambient_is_never_the_sky_or_a_default_of_the_camera(structure, camera_c, expected):
    celsius = bay(noise_k=0) if structure else np.full((240, 320), -25.0)
    thermogram = replace(Thermogram.from_celsius(celsius), capture=Capture(scene=SceneParameters(air_c=camera_c)))

    ambient = measured(thermogram).ambient

    assert (ambient and (ambient.celsius, ambient.origin)) == expected


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(SCENE_KINDS)))
def test_a_simulated_fault_is_found_and_its_healthy_scene_is_not_flagged(seed, kind):
    healthy = render_scene(seed, kind=kind)
    faulty = render_scene(seed, kind=kind, faults=[Fault("hot_spot", 20, phase=seed % 3)])

    assert suspects(healthy.thermogram, healthy.equipment) == []
    (suspect,) = suspects(faulty.thermogram, faulty.equipment)
    assert faulty.faults[0].added_k[suspect.y, suspect.x] > 15
    assert suspect.max_c - suspect.reference.celsius == pytest.approx(20, abs=4)


def test_limits_need_no_contrast_and_come_from_the_rulebook(tmp_path):
    celsius = bay((AIR_C,) * 3)
    scene = with_joints(np.where(celsius > 10, celsius + 84, celsius))
    lenient = tmp_path / "rules.toml"
    lenient.write_text('name = "Lenient"\nextends = "dlt664-2016"\nremove = ["joint-serious"]\n')

    assert [finding.severity for finding in inspected(*scene, ambient_c=25).findings] == ["serious"] * 3
    assert inspected(*scene, load_rulebook(files=[lenient]), ambient_c=25).findings == ()


def test_every_outlined_part_is_stored_with_its_reading():
    readings = measured(*with_joints(bay((22, 23, 24)))).readings

    warmest = [max(reading.value for reading in readings if reading.equipment == number) for number in (1, 2, 3)]
    assert warmest == pytest.approx([22, 23, 24], abs=0.3)


def test_a_fault_is_never_a_reference_and_a_hotter_one_is_never_milder():
    hotter, cooler = inspected(*with_joints(bay((65, 48, None)), phases=(0, 1))).findings

    assert [(found.severity, found.reference.basis) for found in (hotter, cooler)] == [("serious", "surroundings")] * 2
    assert not any("like part" in grade.standard for grade in hotter.grades)


def test_the_coolest_credible_twin_is_the_reference():
    (suspect,) = suspects(*with_joints(bay((22, 60, 21))))

    assert suspect.reference.equipment == 3


def test_the_top_of_a_fuse_is_not_compared_with_the_bottom_of_another():
    celsius = glow(bay((None,) * 3), PHASE_X[1], 90, 30)
    celsius[80:110, PHASE_X[0] - 7 : PHASE_X[0] + 8] += 2
    thermogram = Thermogram.from_celsius(celsius)

    (suspect,) = suspects(
        thermogram, outlined(thermogram, *(("fuse", box(x - 7, 80, x + 7, 180)) for x in PHASE_X[:2]))
    )

    assert (suspect.reference.basis, suspect.reference.y) == ("twin", pytest.approx(95, abs=16))


@pytest.mark.parametrize(("other_kind", "basis"), [("current_transformer", "twin"), ("breaker", "surroundings")])
def test_terminals_are_alike_only_on_one_kind_of_apparatus(other_kind, basis):
    posts = [
        (kind, box(x - 7, 87, x + 7, 184))
        for kind, x in zip((other_kind, "current_transformer"), PHASE_X, strict=False)
    ]

    (suspect,) = suspects(*with_joints(bay((23, 60, None)), *posts, phases=(0, 1)))

    assert suspect.reference.basis == basis


def test_the_place_in_the_picture_does_not_matter():
    scores = [suspects(*with_joints(bay(np.roll((29, 22, 22), phase))))[0].score for phase in range(3)]

    assert max(scores) - min(scores) < 0.05


@pytest.mark.parametrize(("apart_px", "count"), [(10, 1), (30, 2)])
def test_two_bolts_of_one_warm_part_are_one_fault_and_its_two_ends_are_two(apart_px, count):
    celsius = bay()
    celsius[60:74, 150:196] = 38
    celsius[65:69, 155:159], celsius[65:69, 155 + apart_px : 159 + apart_px] = 70, 55

    found = suspects(cv2.GaussianBlur(celsius, (0, 0), 0.6))

    assert [round(suspect.max_c) for suspect in found] == [70, 55][:count]
