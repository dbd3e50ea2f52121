from datetime import datetime, timedelta

import pytest

from tests.heating.columns.stage import draw, heat
from tests.heating.drawn import bay, measured, with_joints
from thermovolt.grading.image import suspects_of
from thermovolt.heating.like_parts import Shot, neighbours_in_bay
from thermovolt.records.context import Context
from thermovolt.records.thermogram import Capture

PHASES = [Context(phase=phase) for phase in "ABC"]
NOON = datetime(2024, 5, 1, 12)


def joint(joint_c, air_c=20, taken=NOON):
    """One phase alone in its image."""
    alone = measured(*with_joints(bay((None, joint_c, None), air_c=air_c), phases=[1]))
    return alone.model_copy(update={"capture": Capture(taken=taken)})


def column(rise_k, kind="arrester"):
    celsius, equipment = draw(kind=kind)
    heat(celsius, 40, rise_k)
    return measured(celsius, equipment)


def compared(measurements, contexts=PHASES):
    named = (each.model_copy(update={"file": name}) for each, name in zip(measurements, "abc", strict=False))
    shots = list(map(Shot, named, contexts))
    return list(map(suspects_of, shots, neighbours_in_bay(shots)))


def test_a_hot_joint_takes_its_reference_from_the_coolest_other_phase():
    (), (suspect,), () = compared([joint(23), joint(60), joint(22)])

    assert (suspect.reference.basis, suspect.reference.file) == ("twin", "c")
    assert suspect.reference.celsius == pytest.approx(22, abs=0.3)


def test_a_joint_in_an_image_that_reads_warm_all_over_is_no_suspect():
    assert compared([joint(21), joint(29, air_c=28), joint(21)]) == [[], [], []]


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
    (suspect,), () = compared([joint(60), joint(21, taken=NOON + timedelta(hours=gap_h))], contexts)

    assert suspect.reference.basis == "surroundings"


@pytest.mark.parametrize(("contexts", "basis"), [(PHASES, "twin"), ([Context()] * 3, "surroundings")])
def test_one_fault_taken_three_times_is_not_mistaken_for_balanced_load(contexts, basis):
    found = compared([joint(40)] * 3, contexts)

    assert [suspect.reference.basis for (suspect,) in found] == [basis] * 3


def test_a_column_that_is_warm_all_over_is_found_against_the_other_images():
    (), (), (suspect,) = compared([column(0), column(0.05), column(2)])

    assert (suspect.pattern, suspect.reference.file) == ("whole_unit", "a")
    assert suspect.max_c - suspect.reference.celsius == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize(("rise_k", "kind"), [(1.7, "arrester"), (0, "bushing")], ids=["camera drift", "another kind"])
def test_an_unfit_twin_in_another_image_raises_nothing(rise_k, kind):
    assert compared([column(2), column(rise_k, kind)]) == [[], []]
