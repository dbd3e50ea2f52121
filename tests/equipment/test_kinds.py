import numpy as np
import pytest

from thermovolt.equipment.kinds import calibrated, sureness
from thermovolt.records.equipment import Equipment

CLASSES = ("arrester", "breaker", "post_insulator", "joint")


@pytest.mark.parametrize(
    ("probabilities", "shown", "likely", "candidates"),
    [
        ([0.9, 0.08, 0.02, 0], "arrester", ("arrester",), 2),
        ([0.6, 0.05, 0.35, 0], "column", ("arrester", "post_insulator"), 3),
        ([0.4, 0.3, 0.28, 0.02], "column", ("arrester", "breaker", "post_insulator"), 3),
    ],
)
def test_an_unsure_kind_is_shown_by_its_family(probabilities, shown, likely, candidates):
    item = Equipment(id=1, kind="arrester", score=1, outline=(), **sureness(CLASSES, 0, np.float32(probabilities)))
    assert (item.shown_kind, item.likely_kinds, len(item.candidates)) == (shown, likely, candidates)


def test_a_temperature_of_two_takes_the_root_of_the_odds():
    assert calibrated(np.float32([0.9, 0.1]), 2) == pytest.approx([0.75, 0.25])
