import pytest

from tests.heating.drawn import box
from thermovolt.heating.shapes import Unit
from thermovolt.records.equipment import Equipment


def are_alike(*kinds_and_boxes, **fields):
    first, second = (
        Unit(Equipment(id=number, kind=kind, score=1, outline=box(*corners), **fields))
        for number, (kind, corners) in enumerate(kinds_and_boxes, start=1)
    )
    assert first.is_like(second) == second.is_like(first)
    return first.is_like(second)


def test_phases_that_shrink_with_distance_are_twins():
    assert are_alike(("arrester", (200, 50, 214, 120)), ("arrester", (20, 20, 42, 140)))


def test_units_of_unsure_kinds_are_twins_if_they_may_be_of_one_kind():
    either = [{"kind": "arrester", "probability": 0.5}, {"kind": "post_insulator", "probability": 0.4}]
    pair = ("arrester", (20, 20, 40, 120)), ("post_insulator", (100, 20, 120, 120))

    assert (are_alike(*pair), are_alike(*pair, kind_sure=False, candidates=either)) == (False, True)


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
    assert not are_alike(("arrester", (20, 20, 40, 120)), other)


def test_regions_of_no_known_kind_are_not_twins():
    assert not are_alike(("unknown", (20, 20, 40, 120)), ("unknown", (100, 20, 120, 120)))
