import numpy as np
import pytest

from thermovolt.equipment.regions import Region
from thermovolt.records.equipment import FAMILY_OF_KIND
from thermovolt.simulate.scenes import SCENE_KINDS, Fault, render_scene
from thermovolt.simulate.weather import add_fog


def test_a_seed_gives_one_scene():
    first, again, other = render_scene(3), render_scene(3), render_scene(4)
    np.testing.assert_array_equal(first.thermogram.celsius, again.thermogram.celsius)
    np.testing.assert_array_equal(first.thermogram.visible, again.thermogram.visible)
    assert not np.array_equal(first.thermogram.celsius, other.thermogram.celsius)


def test_the_scenes_show_every_kind_on_all_three_phases():
    seen = set()
    for seed, kind in enumerate(SCENE_KINDS):
        outlines = render_scene(seed, kind=kind).outlines
        assert {outline.phase for outline in outlines if outline.kind == kind} == {0, 1, 2}
        seen |= {outline.kind for outline in outlines}
    assert seen == set(FAMILY_OF_KIND)


@pytest.mark.parametrize(
    ("kind", "fault", "part", "change_k"),
    [
        ("breaker", Fault("hot_spot", 40, phase=0), "joint", 40),
        ("disconnector", Fault("hot_spot", 25, phase=2), "disconnector", 25),
        ("arrester", Fault("whole_unit", 0.5), "arrester", 0.5),
        ("current_transformer", Fault("local_band", 3), "current_transformer", 3),
        ("cable_termination", Fault("local_spot", 2), "cable_termination", 2),
        ("insulator_string", Fault("cold_disc", 1.5), "insulator_string", -1.5),
        ("bushing", Fault("oil_level", 2), "bushing", -2),
    ],
)
def test_a_fault_changes_the_image_by_its_size_inside_its_outline(kind, fault, part, change_k):
    sound, faulty = render_scene(5, kind=kind), render_scene(5, kind=kind, faults=[fault])
    change = faulty.thermogram.celsius - sound.thermogram.celsius
    (planted,) = faulty.faults
    (outline,) = (outline for outline in faulty.outlines if outline.id == planted.equipment)
    region = Region.inside(outline.points, change.shape)
    inside = np.zeros(change.shape, bool)
    inside[region.window] = region.mask

    assert (outline.kind, outline.phase) == (part, fault.phase)
    assert inside[planted.y, planted.x]
    assert change[planted.y, planted.x] == pytest.approx(change_k, abs=1e-3)
    np.testing.assert_allclose(change, planted.added_k, atol=1e-3)


def test_on_an_even_night_sound_phases_agree_well_within_half_a_kelvin():
    for seed in range(5):
        scene = render_scene(seed, kind="arrester", weather="even_night", size=(640, 480))
        means_c = [unit.mean_c for unit in scene.equipment if unit.kind == "arrester"]
        assert np.ptp(means_c) < 0.15
        assert np.mean(means_c) == pytest.approx(scene.air_c, abs=1)


def test_a_fault_that_the_scene_cannot_show_is_refused():
    with pytest.raises(ValueError, match="no part that can show oil_level"):
        render_scene(0, kind="fuse", faults=[Fault("oil_level", 2)])


def test_fog_takes_more_contrast_from_the_photo_than_from_the_thermogram():
    clear = render_scene(1, weather="day").thermogram
    thermal, photo = add_fog(clear.celsius, clear.visible, density=0.7)
    assert 0.4 < thermal.std() / clear.celsius.std() < 0.7
    assert photo.std() / clear.visible.std() < 0.25
    np.testing.assert_array_equal(add_fog(clear.celsius, clear.visible, density=0)[1], clear.visible)


def test_insulation_leaves_out_the_head_and_the_flange_between_sections():
    for kind, stretches, most in (("current_transformer", 1, 0.65), ("breaker", 2, 0.93)):
        for unit in render_scene(2, kind=kind).equipment:
            if unit.family != "column":
                assert unit.insulation is None
                continue
            assert len(unit.insulation) == stretches
            length = sum(np.hypot(*np.subtract(*stretch)) for stretch in unit.insulation)
            assert 0.4 < length / np.ptp(np.array(unit.outline)[:, 1]) < most
