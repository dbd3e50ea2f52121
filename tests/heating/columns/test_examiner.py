from dataclasses import replace

import numpy as np
import pytest

from tests.heating.columns.stage import BODY_C, LENGTH, ROWS, TOP, WIDTH, band, draw, examined, heat
from thermovolt.heating.columns.examiner import ColumnExaminer
from thermovolt.records.equipment import Equipment
from thermovolt.records.errors import InputError
from thermovolt.records.measurement import Reference, Suspect
from thermovolt.records.thermogram import Thermogram
from thermovolt.simulate.scenes import Fault, render_scene

THREE = (40, 140, 240)
ACROSS = np.arange(WIDTH)
SPOT = band(90, 4, sigma=6) * np.exp(-0.5 * ((ACROSS - 12) / 5) ** 2)


@pytest.mark.parametrize(
    ("rise_k", "pattern", "row", "difference_k"),
    [(band(90, 3), "local_band", 90, 3), (SPOT, "local_spot", 90, 4), (band(120, -3, sigma=6), "cold_disc", 120, -3)],
    ids=["band", "spot", "cold"],
)
def test_a_fault_on_a_lone_column_is_placed_named_and_measured(examiner, rise_k, pattern, row, difference_k):
    celsius, equipment = draw()
    heat(celsius, 40, rise_k)

    (suspect,) = examined(examiner, celsius, equipment).suspects

    assert (suspect.heating, suspect.pattern, suspect.reference.basis) == ("voltage", pattern, "same_unit")
    assert suspect.y == pytest.approx(row, abs=4)
    assert suspect.max_c == pytest.approx(celsius[suspect.y, suspect.x], abs=0.01)
    assert suspect.max_c - suspect.reference.celsius == pytest.approx(difference_k, abs=0.3)


def test_a_breakers_cold_metal_housing_is_no_fault_but_a_warm_band_on_it_is(examiner):
    patterns = []
    for rise_k in (-4, 4):
        celsius, equipment = draw()
        heat(celsius, 40, band(120, rise_k, sigma=6))
        breakers = [item.model_copy(update={"kind": "breaker"}) for item in equipment]
        patterns.append([suspect.pattern for suspect in examined(examiner, celsius, breakers).suspects])
    assert patterns == [[], ["local_band"]]


def test_sky_between_the_sheds_does_not_spoil_the_readings_of_a_cold_disc(examiner):
    celsius, equipment = draw()
    heat(celsius, 40, band(120, -4, sigma=6))
    celsius[TOP : TOP + LENGTH : 8, 40:52] = 0

    (suspect,) = examined(examiner, celsius, equipment).suspects

    assert suspect.reference.celsius == pytest.approx(BODY_C, abs=0.3)
    assert suspect.max_c == pytest.approx(BODY_C - 4, abs=0.5)


def test_a_sharp_step_is_an_oil_level_only_on_oil_filled_kinds(examiner):
    patterns = []
    for kind in ("bushing", "post_insulator"):
        celsius, equipment = draw(THREE, kind)
        heat(celsius, 140, 3.0 * (ROWS > 115))
        patterns += [suspect.pattern for suspect in examined(examiner, celsius, equipment).suspects]

    assert patterns == ["oil_level", "local_band"]


@pytest.mark.parametrize("seed", range(3))
def test_half_a_kelvin_between_arresters_shows_on_an_even_night(examiner, seed):
    healthy = render_scene(seed, kind="arrester", weather="even_night")
    faulty = render_scene(seed, kind="arrester", weather="even_night", faults=[Fault("whole_unit", 0.5, phase=seed)])

    (suspect,) = examiner.examine(faulty.thermogram, faulty.equipment).suspects

    assert not examiner.examine(healthy.thermogram, healthy.equipment).suspects
    assert (suspect.equipment, suspect.pattern) == (faulty.faults[0].equipment, "whole_unit")
    assert suspect.reference.equipment in suspect.twins
    assert suspect.max_c - suspect.reference.celsius == pytest.approx(0.5, abs=0.12)


def test_a_shiny_band_on_a_twin_is_neither_a_fault_of_its_neighbour_nor_a_reference(examiner):
    celsius, equipment = draw(THREE[:2])
    heat(celsius, 140, band(90, -7))
    assert 1 not in [suspect.equipment for suspect in examined(examiner, celsius, equipment).suspects]

    heat(celsius, 40, band(90, 3))
    suspect = examined(examiner, celsius, equipment).suspects[0]
    assert suspect.max_c - suspect.reference.celsius == pytest.approx(3, abs=0.3)


def test_what_all_three_phases_show_is_how_they_are_built(examiner):
    celsius, equipment = draw(THREE)
    for left in THREE:
        heat(celsius, left, band(110, 2))

    assert not examined(examiner, celsius, equipment).suspects


@pytest.mark.parametrize(
    "rise_k", [6.0 * (ROWS < TOP + 12), 3 * (1 + np.tanh((ACROSS - 18) / 4))], ids=["warm cap", "sunlit side"]
)
def test_caps_and_sun_are_not_voltage_heating(examiner, rise_k):
    celsius, equipment = draw(THREE)
    heat(celsius, 140, rise_k)

    assert not examined(examiner, celsius, equipment).suspects


def test_heat_conducted_from_a_hot_joint_is_not_voltage_heating_but_a_band_further_down_is(examiner):
    celsius, equipment = draw(THREE)
    heat(celsius, 140, 12 * np.exp(-np.maximum(ROWS - TOP, 0) / 14))
    celsius[TOP - 12 : TOP, 148:162] = 55
    reference = Reference(celsius=BODY_C, x=55, y=24, basis="twin", why="a like unit")
    joint = Suspect(
        equipment=None,
        heating="current",
        part="joint",
        pattern="hot_spot",
        x=155,
        y=24,
        max_c=55,
        reference=reference,
        score=1,
    )
    assert not examined(examiner, celsius, equipment, [joint]).suspects

    heat(celsius, 140, band(140, 4))
    (suspect,) = examined(examiner, celsius, equipment, [joint]).suspects
    assert suspect.y == pytest.approx(140, abs=4)


def test_a_fault_is_found_through_noise_a_printed_label_and_a_loose_outline(examiner):
    celsius, (column,) = draw()
    heat(celsius, 40, band(90, 4))
    celsius += np.random.default_rng(1).normal(0, 0.25, celsius.shape).astype(np.float32)
    celsius[140:150, 30:60] = np.nan
    loose = column.model_copy(update={"outline": ((36, 27), (70, 33), (73, 193), (42, 186))})

    (suspect,) = examined(examiner, celsius, [loose]).suspects

    assert suspect.y == pytest.approx(90, abs=6)


def test_the_heating_map_is_high_on_the_fault_alone(examiner):
    celsius, equipment = draw(THREE)
    heat(celsius, 140, band(90, 3))

    heating = examiner.heating_map(Thermogram.from_celsius(celsius), equipment)

    assert heating[85:96, 142:168].min() > 0.6
    heating[70:110, 140:170] = 0
    assert heating.max() < 0.4


def test_the_smallest_visible_fault_grows_without_twins_with_unevenness_and_with_uncertainty(examiner):
    celsius, equipment = draw(THREE)
    rough = celsius + np.random.default_rng(1).normal(0, 1.5, celsius.shape).astype(np.float32)
    coarse = replace(Thermogram.from_celsius(celsius), uncertainty_k=2.5)

    def smallest_k(findings):
        return findings.equipment[0].smallest_visible_fault_k

    assert smallest_k(examined(examiner, celsius, equipment)) <= 0.5
    assert (
        1
        <= smallest_k(examined(examiner, celsius, equipment[:1]))
        < smallest_k(examined(examiner, rough, equipment[:1]))
    )
    assert smallest_k(examiner.examine(coarse, equipment)) == 2.5


TINY = Equipment(id=9, kind="bushing", score=0.9, outline=((5, 5), (9, 5), (9, 20), (5, 20)))


def test_a_column_that_cannot_be_judged_blocks_the_image_only_if_it_is_all_there_is(examiner):
    celsius, equipment = draw()

    alone, beside = (examined(examiner, celsius, shown) for shown in ([TINY], [*equipment, TINY]))

    assert [(doubt.blocking, doubt.retake) for doubt in alone.doubts] == [(True, "Move closer or use a longer lens.")]
    assert [(doubt.blocking, doubt.retake, doubt.equipment) for doubt in beside.doubts] == [(False, None, 9)]
    assert beside.equipment[1] == TINY


@pytest.mark.parametrize("cause", ["beyond the temperature scale", "no temperatures", "cannot show"])
def test_saturated_unmeasured_and_coarse_columns_are_not_called_healthy(examiner, cause):
    celsius, equipment = draw()
    sound = Thermogram.from_celsius(celsius)
    thermogram = {
        "beyond the temperature scale": replace(sound, clipping=(celsius > 10).astype(np.int8)),
        "no temperatures": Thermogram.from_celsius(np.where(ROWS < TOP + LENGTH * 0.9, np.nan, celsius)),
        "cannot show": replace(sound, uncertainty_k=6.0),
    }[cause]

    (doubt,) = examiner.examine(thermogram, equipment).doubts

    assert cause in doubt.reason
    assert doubt.blocking


def test_weak_outlines_and_images_without_temperatures_are_left_alone(examiner):
    celsius, (column,) = draw()
    heat(celsius, 40, band(90, 5))
    weak = column.model_copy(update={"score": 0.06})

    assert examined(examiner, celsius, [weak]).equipment == (weak,)
    assert not examiner.examine(Thermogram(None, celsius, "relative"), [column]).suspects


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(InputError, match="not a model folder"):
        ColumnExaminer(tmp_path).load()
