import numpy as np
import pytest

from thermovolt.learn.labels import Outline
from thermovolt.learn.segmenter.matching import insulation_overlap, matches
from thermovolt.records.equipment import Equipment

SQUARE = np.float32([[0, 0], [0, 10], [10, 10], [10, 0]])


def upright(*spans, x=0):
    return np.float32([[(x, top), (x, bottom)] for top, bottom in spans]).reshape(-1, 2, 2)


@pytest.mark.parametrize(
    ("found", "true", "overlap"),
    [
        (upright((100, 0), x=3), upright((0, 100)), 1),
        (upright((0, 100)), upright((0, 40), (60, 100)), 0.8),
        (upright((50, 150)), upright((0, 100)), 1 / 3),
        (upright(), upright((0, 100)), 0),
        (upright(), upright(), 1),
    ],
)
def test_insulation_is_compared_along_the_axis(found, true, overlap):
    assert insulation_overlap(found, true) == pytest.approx(overlap, abs=0.01)


def test_a_label_goes_to_the_first_outline_that_covers_it():
    found = [Equipment(id=1, kind="joint", score=1, outline=(SQUARE + shift).tolist()) for shift in (8, 1, 0)]
    label = Outline("fuse", SQUARE)
    assert list(matches(found, [label])) == [(1, label)]
