import numpy as np
import pytest

from thermovolt.heating.columns.like_units import Comparison, suspects_across_frames
from thermovolt.heating.columns.profiles import ALONG
from thermovolt.records.equipment import Equipment, Profile
from thermovolt.records.measurement import Measurement

SLOPE_C = 20 + 4 * ALONG


def profile(celsius, start=(50, 0), end=(50, 320), **fields):
    return Profile(start=start, end=end, celsius=np.broadcast_to(celsius, ALONG.shape).tolist(), **fields)


def image(file, celsius, kind="arrester", **fields):
    column = Equipment(id=1, kind=kind, score=1, outline=(), profile=profile(celsius, **fields))
    return Measurement(file=file, source="radiometric", width=100, height=321, equipment=(column,))


def test_level_columns_traced_from_opposite_ends_still_match():
    own = profile(SLOPE_C, start=(0, 50), end=(100, 51))
    twin = profile(SLOPE_C[::-1], start=(100, 80), end=(0, 81))

    assert not Comparison(own, [twin]).departure_k.any()


def test_a_flange_that_lies_one_step_off_is_no_difference():
    flanged_c = 20 + 3.0 * (abs(ALONG - 0.5) < 0.06)

    assert not Comparison(profile(flanged_c), [profile(np.roll(flanged_c, 1))] * 2).departure_k.any()


def test_twins_that_disagree_raise_the_difference_that_counts():
    assert Comparison(profile(21.5), [profile(20.5), profile(20.45)]).sighting().evidence > 0
    assert Comparison(profile(21.5), [profile(20.5), profile(19.5)]).sighting().evidence < 0


def test_a_warm_phase_is_found_against_the_other_images_of_its_bay():
    first, second, warm = image("a.jpg", SLOPE_C), image("b.jpg", SLOPE_C + 0.05), image("c.jpg", SLOPE_C + 2.05)

    (suspect,) = suspects_across_frames(warm, [first, second])

    assert (suspect.pattern, suspect.x, suspect.reference.file) == ("whole_unit", 50, "b.jpg")
    assert suspect.reference.y == suspect.y
    assert suspect.max_c - suspect.reference.celsius == pytest.approx(2, abs=0.02)
    assert not suspects_across_frames(first, [second, warm])


@pytest.mark.parametrize(
    "other",
    [
        image("a.jpg", 21.5),
        image("a.jpg", 20, kind="bushing"),
        image("a.jpg", 20, uncertainty_k=3),
        image("a.jpg", None),
    ],
    ids=["camera drift", "another kind", "coarse colours", "unmeasured"],
)
def test_an_unfit_twin_in_another_image_raises_nothing(other):
    assert not suspects_across_frames(image("c.jpg", 22), [other])
