import cv2
import numpy as np
import pytest

from thermovolt.records.equipment import FAMILY_OF_KIND
from thermovolt.simulate.canvas import Canvas, Frame, View
from thermovolt.simulate.designs import Design, Piece
from thermovolt.simulate.parts import STEEL
from thermovolt.simulate.scenes import varied_scene
from thermovolt.simulate.solids import Finish, draw_design
from thermovolt.simulate.truth import trace_outlines


@pytest.fixture(scope="module")
def scenes():
    return [varied_scene(seed) for seed in range(60)]


def ringed_arrester(view=None):
    """20 pixels wide, from y = 250 up to 50 on the sheet, with sheds from 240 to 60."""
    canvas = Canvas(400, 300, 0.2, view)
    design = Design("arrester", (Piece("drum", 1), Piece("sheds", 18), Piece("drum", 1)), 0.3, 0.9, ring=(4, 0.5))
    draw_design(canvas, Frame((200, 250), 200), design, Finish(0.01, 0, 0, 0, 0))
    return canvas


def test_a_seed_gives_one_varied_scene(scenes):
    again = varied_scene(3).thermogram
    np.testing.assert_array_equal(again.celsius, scenes[3].thermogram.celsius)
    np.testing.assert_array_equal(again.visible, scenes[3].thermogram.visible)


def test_varied_scenes_show_every_kind_in_both_formats_and_some_have_holes(scenes):
    assert {outline.kind for scene in scenes for outline in scene.outlines} == set(FAMILY_OF_KIND)
    assert {(288, 384), (384, 288)} <= {scene.thermogram.celsius.shape for scene in scenes}
    missing = [np.isnan(scene.thermogram.celsius).mean() for scene in scenes]
    assert min(missing) == 0 < max(missing) < 0.3


def test_columns_alone_have_insulation_and_it_lies_inside_their_outlines(scenes):
    for scene in scenes:
        for outline in scene.outlines:
            assert (outline.insulation is not None) == (FAMILY_OF_KIND[outline.kind] == "column")
            for stretch in outline.insulation or ():
                assert cv2.pointPolygonTest(outline.points, np.mean(stretch, axis=0), measureDist=True) > -1


def test_a_grading_ring_is_outside_the_outline_and_the_fittings_are_outside_the_insulation():
    (outline,) = trace_outlines(ringed_arrester())
    assert np.ptp(outline.points, axis=0) == pytest.approx((20, 200), abs=1.5)
    np.testing.assert_allclose(outline.insulation, [[(200, 240), (200, 60)]], atol=1.5)


def test_the_truth_turns_with_the_camera():
    (outline,) = trace_outlines(ringed_arrester(View((200, 150), 1.5, np.pi / 2)))
    np.testing.assert_allclose(outline.insulation, [[(65, 150), (335, 150)]], atol=2)


def test_a_beam_or_a_hole_across_a_column_breaks_its_insulation_but_not_its_outline():
    canvas, holes = ringed_arrester(), np.zeros((300, 400), bool)
    canvas.box(Frame((0, 200)), 0, 0, 400, 10, STEEL)
    holes[100:120] = True
    (outline,) = trace_outlines(canvas, holes)
    assert np.ptp(outline.points[:, 1]) == pytest.approx(200, abs=1.5)
    np.testing.assert_allclose(np.array(outline.insulation)[..., 1], [(240, 200), (190, 120), (100, 60)], atol=1.5)
