import pytest

from tests.heating.drawn import box
from thermovolt.heating.twins import group_twins
from thermovolt.records.equipment import Equipment


def groups(*kinds_and_boxes):
    equipment = [
        Equipment(id=number, kind=kind, score=1, outline=box(*corners))
        for number, (kind, corners) in enumerate(kinds_and_boxes, start=1)
    ]
    return [[item.id for item in group] for group in group_twins(equipment)]


def test_three_phases_that_shrink_with_distance_are_twins_from_left_to_right():
    phases = [(200, 50, 214, 120), (20, 20, 42, 140), (110, 35, 128, 130)]

    assert groups(*(("arrester", corners) for corners in phases)) == [[2, 3, 1]]


@pytest.mark.parametrize(
    "other",
    [
        ("bushing", (100, 20, 120, 120)),
        ("arrester", (100, 20, 106, 50)),  # in a bay far behind
        ("arrester", (100, 20, 200, 40)),  # lying level
        ("arrester", (100, 20, 160, 120)),  # squat
        ("arrester", (22, 22, 42, 122)),  # the same one outlined again
    ],
)
def test_unlike_units_are_not_twins(other):
    assert groups(("arrester", (20, 20, 40, 120)), other) == []


def test_regions_of_no_known_kind_are_not_twins():
    assert groups(("unknown", (20, 20, 40, 120)), ("unknown", (100, 20, 120, 120))) == []
