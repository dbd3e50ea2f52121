from datetime import datetime, timedelta

import pytest

from tests.heating.drawn import bay, with_joints
from thermovolt.heating.across_frames import compare_across_frames
from thermovolt.heating.columns.examiner import ColumnExaminer
from thermovolt.heating.examine import examine
from thermovolt.records.context import Context
from thermovolt.records.thermogram import Capture

COLUMNS = ColumnExaminer()
PHASES = [Context(phase=phase) for phase in "ABC"]
NOON = datetime(2024, 5, 1, 12)


def shot(name, joint_c, air_c=20, taken=NOON, **changes):
    """One phase alone in its image."""
    measured = examine(*with_joints(bay((None, joint_c, None), air_c=air_c), phases=[1]), COLUMNS)
    return measured.model_copy(update={"file": name, "capture": Capture(taken=taken), **changes})


def test_a_hot_joint_takes_its_reference_from_another_phase():
    shots = [shot("a", 24), shot("b", 60), shot("c", 24)]
    assert shots[1].suspects[0].reference.basis == "surroundings"

    (suspect,) = compare_across_frames(shots, PHASES)[1].suspects

    assert (suspect.reference.basis, suspect.reference.celsius) == ("twin", pytest.approx(24, abs=0.3))
    assert suspect.reference.file in ("a", "c")


@pytest.mark.parametrize(("air_c", "suspects"), [(20, [0, 1, 0]), (27, [0, 0, 0])])
def test_a_joint_warm_only_by_comparison_is_a_suspect_unless_its_whole_image_is_warm(air_c, suspects):
    shots = [shot("a", 21, suspects=()), shot("b", 29, air_c, suspects=()), shot("c", 21, suspects=())]

    assert [len(image.suspects) for image in compare_across_frames(shots, PHASES)] == suspects


@pytest.mark.parametrize(
    ("contexts", "gap_h"),
    [
        ([Context(phase="A"), Context(phase="a ")], 0),
        ([Context(load_a=400), Context(load_a=100)], 0),
        ([Context(load_pct=80), Context(load_pct=0)], 0),
        (PHASES[:2], 30),
    ],
)
def test_images_of_one_phase_or_another_load_or_day_are_not_compared(contexts, gap_h):
    shots = [shot("a", 60), shot("b", 21, taken=NOON + timedelta(hours=gap_h))]

    assert compare_across_frames(shots, contexts) == shots


@pytest.mark.parametrize(("contexts", "basis"), [(PHASES, "twin"), ([Context()] * 3, "surroundings")])
def test_one_fault_taken_three_times_is_not_mistaken_for_balanced_load(contexts, basis):
    compared = compare_across_frames([shot(name, 50) for name in "abc"], contexts)

    assert [image.suspects[0].reference.basis for image in compared] == [basis] * 3
