"""The whole heating stage: its doubts, its merging, and real cases."""

from dataclasses import replace
from typing import get_args

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from tests.heating.drawn import PHASE_X, bay, box, glow, inspected, measured, outlined, suspects, with_joints
from thermovolt.equipment.otsu import outline_by_otsu
from thermovolt.equipment.segmenter import Segmenter
from thermovolt.grading.image import grade_shot
from thermovolt.heating.like_parts import Shot
from thermovolt.heating.model import Weights, shipped_model
from thermovolt.reading import read
from thermovolt.records.measurement import Aspect
from thermovolt.records.thermogram import Capture, Thermogram


@pytest.mark.parametrize(
    ("joints_c", "severities"),
    [
        ((23, 23, 23), []),
        ((45, 46, 45), []),  # balanced load
        ((23, 32, 23), ["minor"]),
        ((23, 60, 23), ["serious"]),
        ((23, 120, 23), ["critical"]),
        ((95, 96, 95), ["critical"] * 3),  # None is a reference, so δ is taken over the structure.
    ],
)
def test_joints_are_graded_by_their_twins_and_by_the_limits(joints_c, severities):
    inspection = inspected(*with_joints(bay(joints_c)))

    assert [finding.severity for finding in inspection.findings] == severities
    assert inspection.verdict == ("findings" if severities else "healthy")


@pytest.mark.parametrize(("hot_c", "verdict"), [(23, "not_judged"), (60, "findings")])
def test_weak_outlines_alone_cannot_make_an_image_healthy_or_hide_a_fault(hot_c, verdict):
    thermogram, equipment = with_joints(bay((23, hot_c, 23)))

    assert inspected(thermogram, [item.model_copy(update={"score": 0.45}) for item in equipment]).verdict == verdict


@pytest.mark.parametrize("y", [88, 130])
def test_a_hot_spot_on_a_column_is_one_finding_at_its_hottest_point(y):
    thermogram = Thermogram.from_celsius(glow(bay((None,) * 3), PHASE_X[1], y, 25, sigma=6))
    columns = outlined(thermogram, *(("arrester", box(x - 7, 80, x + 7, 184)) for x in PHASE_X))

    (finding,) = inspected(thermogram, columns).findings

    assert (finding.equipment, finding.max_c) == (2, pytest.approx(45, abs=0.5))


@pytest.mark.parametrize(("spoil", "clipped"), [(lambda celsius: np.minimum(celsius, 100), True), (np.round, False)])
def test_a_flat_top_is_saturation_and_rounding_is_not(spoil, clipped):
    (finding,) = inspected(*with_joints(spoil(bay((23, 130, 23), noise_k=0.6)))).findings

    assert finding.clipped == clipped


def with_lone_pixel(thermogram):
    celsius = thermogram.celsius.copy()
    celsius[80, PHASE_X[1]] = 150
    return Thermogram.from_celsius(celsius)


def masked(thermogram):
    celsius = thermogram.celsius.copy()
    celsius[60:100] = np.nan
    return Thermogram.from_celsius(celsius)


@pytest.mark.parametrize(
    ("spoil", "doubt"),
    [
        (lambda sound: Thermogram.from_celsius(cv2.GaussianBlur(sound.celsius, (0, 0), 4)), "blurred"),
        (lambda sound: Thermogram.from_celsius(cv2.GaussianBlur(sound.celsius / 4, (0, 0), 8)), "blurred"),
        (lambda sound: Thermogram.from_celsius(bay(noise_k=2)), "Noise of 2."),
        (lambda sound: Thermogram.from_celsius(np.full((240, 320), 25.0)), "no detail"),
        (lambda sound: replace(sound, uncertainty_k=6.0), "uncertain by 6 K"),
        (lambda sound: replace(sound, uncertainty_k=np.full((240, 320), 8, np.float32)), "uncertain by 8 K"),
        (lambda sound: replace(sound, clipping=(sound.celsius > 22).astype(np.int8)), "top of the scale"),
        (lambda sound: replace(sound, celsius=None, source="relative"), "no temperatures"),
        (lambda sound: Thermogram.from_celsius(np.minimum(sound.celsius, 22)), "top of the scale"),
        (with_lone_pixel, "One pixel at 160, 80"),
        (masked, "no temperatures"),
    ],
)
def test_an_image_that_could_hide_a_fault_is_not_healthy(spoil, doubt):
    inspection = inspected(*with_joints(spoil(Thermogram.from_celsius(bay()))))

    assert inspection.verdict == "not_judged"
    assert any(doubt in reason for reason in inspection.doubts)
    assert inspection.retake


@pytest.mark.parametrize(
    ("outlines", "doubt"), [([], "No high-voltage equipment"), ([("joint", box(90, 80, 91, 81))], "too few")]
)
def test_an_image_without_measurable_equipment_is_not_healthy(outlines, doubt):
    thermogram = Thermogram.from_celsius(bay((20, 20, 20)))

    inspection = inspected(thermogram, outlined(thermogram, *outlines))

    assert inspection.verdict == "not_judged"
    assert any(doubt in reason for reason in inspection.doubts)


def test_an_image_says_what_was_checked_and_does_not_blame_the_photographer_for_a_missed_outline():
    post = ("post_insulator", box(153, 87, 167, 184))
    both, joints, nothing = (inspected(*scene) for scene in (with_joints(bay(), post), with_joints(bay()), (bay(),)))

    assert [(check.what, check.parts) for check in both.checked] == [("connections", 3), ("insulation", 1)]
    assert all(0.5 < check.smallest_fault_k < 10 for check in both.checked)
    assert [check.what for check in joints.checked] == ["connections"]
    assert (nothing.verdict, nothing.checked, nothing.retake) == ("not_judged", (), ())


@pytest.mark.parametrize(
    ("doubted_from", "reported_from", "verdict"),
    [(0.1, 0.2, "findings"), (0.1, 1.1, "not_judged"), (1.05, 1.1, "healthy")],
)
def test_heat_that_just_fails_to_be_believed_is_not_called_healthy(doubted_from, reported_from, verdict):
    model = shipped_model().model_copy(update={"doubted_from": doubted_from, "reported_from": reported_from})

    inspection = grade_shot(Shot(measured(*with_joints(glow(bay(), 290, 192, 10))), model=model))

    assert inspection.verdict == verdict
    assert any("at 290, 192" in doubt for doubt in inspection.doubts) == (verdict == "not_judged")


def test_a_joint_well_above_all_its_twins_is_reported_whatever_the_model_says():
    deaf = shipped_model().model_copy(update={"log_odds": dict.fromkeys(get_args(Aspect), Weights(offset=-20))})

    (finding,) = grade_shot(Shot(measured(*with_joints(bay((23, 31, 23)))), model=deaf)).findings

    assert (finding.equipment, finding.difference_k) == (2, pytest.approx(8, abs=0.3))


@pytest.mark.parametrize(
    ("air_c", "context", "verdict"), [(52, {}, "healthy"), (75, {}, "not_judged"), (65, {"ambient_c": 25}, "findings")]
)
def test_a_limit_that_is_passed_only_because_all_reads_hot_is_a_doubt_until_the_ambient_is_given(
    air_c, context, verdict
):
    inspection = inspected(*with_joints(bay((air_c + 4,) * 3, air_c=air_c), kind="fuse"), **context)

    assert inspection.verdict == verdict
    assert any("past a limit" in doubt for doubt in inspection.doubts) == (not context)


def test_what_the_file_casts_doubt_on_is_not_healthy():
    thermogram = replace(Thermogram.from_celsius(bay()), capture=Capture(doubts=("The unit is not known.",)))

    inspection = inspected(*with_joints(thermogram))

    assert (inspection.verdict, inspection.doubts) == ("not_judged", ("The unit is not known.",))


@given(
    arrays(
        np.float32,
        array_shapes(min_dims=2, max_dims=2, max_side=40),
        elements=st.floats(-100, 2000, width=32) | st.just(np.nan),
    )
)
def test_any_array_gives_suspects_that_agree_with_its_pixels(celsius):
    thermogram = Thermogram.from_celsius(celsius)

    for suspect in suspects(thermogram, outline_by_otsu(thermogram)):
        assert suspect.max_c == pytest.approx(celsius[suspect.y, suspect.x], abs=0.01)
        assert suspect.reference.celsius == pytest.approx(celsius[suspect.reference.y, suspect.reference.x], abs=0.01)


@pytest.mark.parametrize("outline", [outline_by_otsu, Segmenter().outline], ids=["otsu", "network"])
@pytest.mark.parametrize(("name", "hot_c", "printed_reference_c"), [("std1", 49.7, 21.3), ("std3", 46.8, 22.0)])
def test_real_cases_agree_with_the_readings_printed_on_them(real_data, outline, name, hot_c, printed_reference_c):
    thermogram = read(real_data / "cameras" / "dlt664" / f"C600_{name}.jpg")

    worst = inspected(thermogram, outline(thermogram)).findings[0]

    assert (worst.max_c, worst.severity) == (pytest.approx(hot_c, abs=0.06), "serious")
    assert worst.reference_c == pytest.approx(printed_reference_c, abs=2.5)
