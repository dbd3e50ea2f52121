import numpy as np
import pytest

from tests.site.yard import motion, moved, rendered, scene
from thermovolt.records.thermogram import Position, Thermogram
from thermovolt.records.views import Placement, Possibility
from thermovolt.site.choosing import Clues, choose
from thermovolt.site.matching import edges
from thermovolt.site.matching.fitting import Pattern
from thermovolt.site.matching.search import Gallery, fit_view
from thermovolt.site.matching.sketch import Sketch
from thermovolt.survey.recognition import by_order

POINTS = [(50, 40), (140, 40), (96, 110)]


def pattern(celsius):
    return Pattern(Sketch.of(Thermogram.from_celsius(celsius)))


@pytest.mark.parametrize("how", [(0, 0), (40, -25), (-12, 9, 1.45), (10, 0, 0.72), (5, 5, 1.1, 6)])
@pytest.mark.parametrize("sign", [1, -1], ids=["alike", "inverted"])
def test_a_view_is_placed_within_a_pixel(how, sign):
    gallery = Gallery.of({7: pattern(scene())})
    fit = gallery.search(pattern(moved(sign * scene(), *how)))[7]
    assert gallery.is_sure(fit)
    assert edges.moved(POINTS, fit.matrix) == pytest.approx(edges.moved(POINTS, motion(*how)), abs=1)


def test_another_bay_of_one_design_is_not_sure_but_the_same_bay_by_day_is():
    gallery = Gallery.of({1: pattern(scene())})
    assert not any(
        gallery.is_sure(fit) for seed in (4, 5, 6) for fit in gallery.search(pattern(scene(seed=seed))).values()
    )
    assert gallery.is_plain(gallery.search(pattern(scene(weather="day")))[1])


def test_the_shortlist_finds_a_view_among_many():
    rng = np.random.default_rng(0)
    others = (moved(scene(seed=6)[::-1], *rng.uniform(-40, 40, 2), roll_deg=rng.uniform(0, 360)) for _ in range(40))
    gallery = Gallery.of(dict(enumerate(map(pattern, [*others, scene()]))))
    assert next(iter(gallery.search(pattern(moved(scene(), 20, 10, 1.2))))) == 40


@pytest.mark.parametrize("celsius", [np.zeros((60, 80)), np.full((60, 80), np.nan), np.ones((1, 900)), np.eye(3)])
def test_a_blank_or_odd_image_shows_no_view(celsius):
    assert not Gallery.of({1: pattern(scene())}).search(pattern(celsius))
    assert not Gallery.of({1: pattern(celsius)}).search(pattern(scene()))


def test_a_part_follows_its_own_parallax_and_is_missed_when_covered():
    outline = np.array(max(rendered().equipment, key=lambda item: np.ptp(item.outline, axis=0)[1]).outline)
    (left, top), (right, bottom) = np.maximum(outline.min(0) - 8, 0).astype(int), (outline.max(0) + 9).astype(int)
    stepped, covered = scene().copy(), scene().copy()
    stepped[top:bottom, left:right] = moved(scene(), 5)[top:bottom, left:right]
    covered[top:bottom, left:right] = np.random.default_rng(0).normal(10, 0.2, covered[top:bottom, left:right].shape)
    matrix, is_in_view = fit_view(pattern(scene()), pattern(stepped)).of_part(outline)
    assert (is_in_view, *edges.moved(outline.mean(0), matrix) - outline.mean(0)) == pytest.approx((True, 5, 0), abs=1)
    assert not fit_view(pattern(scene()), pattern(covered)).of_part(outline)[1]


def test_a_sketch_keeps_the_temperatures():
    sketch = pattern(scene(60)).sketch
    celsius = Sketch.from_jpeg(sketch.jpeg(), sketch.size).celsius()
    assert np.percentile(celsius, [20, 50, 95]) == pytest.approx(np.percentile(scene(60), [20, 50, 95]), abs=0.7)
    assert celsius.max() == pytest.approx(scene(60).max(), abs=10)


def bay(number, likeness, is_sure=True, **more):
    placement = Placement.of_itself((1, 1)).model_copy(update={"likeness": likeness})
    return Possibility(view=number, name=f"Bay {number}", placement=placement, is_sure=is_sure, **more)


def north(metres):
    return Position(latitude_deg=metres / 111_200, longitude_deg=0)


@pytest.mark.parametrize(
    ("possible", "clues", "view"),
    [
        ([bay(1, 0.5), bay(2, 0.3)], Clues(), 1),
        ([bay(1, 0.5), bay(2, 0.45)], Clues(), None),
        ([bay(1, 0.12, is_sure=False)], Clues(), None),
        ([bay(1, 0.12, is_sure=False)], Clues("card/bay_1-0412.jpg"), 1),
        ([bay(1, 0.5), bay(2, 0.35)], Clues("card/BAY 2/0412.jpg"), 2),
        ([bay(1, 0.5), bay(2, 0.45)], Clues("card/bay 21/0412.jpg"), None),
        ([bay(1, 0.5, folder="east"), bay(2, 0.45, folder="west")], Clues("june/West/1.jpg"), 2),
        ([bay(1, 0.5, position=north(0)), bay(2, 0.45, position=north(15))], Clues(position=north(14)), 2),
        ([bay(1, 0.5, position=north(0)), bay(2, 0.45, position=north(15))], Clues(position=north(8)), None),
        ([bay(1, 0.5, position=north(0))], Clues(position=north(900)), None),
        ([bay(1, 0.5, asset="CT"), bay(2, 0.45, asset="ct")], Clues(), 1),
    ],
)
def test_look_alikes_are_told_apart_or_left_in_doubt(possible, clues, view):
    assert choose(possible, clues) == view


@pytest.mark.parametrize(
    ("rivals", "views"),
    [
        ([[1], [2, 3, 4], [], [2, 3, 4], [2, 3, 4], [5]], [2, 3, 4]),
        ([[2, 3], [2, 3]], [2, 3]),
        ([[1], [2, 3, 4], [2, 3, 4], [5]], []),  # One was skipped, and nothing says which.
        ([[2, 3], [2, 3], [2, 3]], []),
        ([[2, 3]], []),
    ],
)
def test_order_settles_only_a_whole_run(rivals, views):
    assert [view for _, view in by_order(dict(enumerate(rivals)))] == views
