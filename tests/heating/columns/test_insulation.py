from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from tests.heating.columns.stage import BODY_C, LENGTH, ROWS, TOP, WIDTH, band, draw, heat
from tests.heating.drawn import inspected, measured, suspects
from thermovolt.heating.columns.fault_maps import HeatingModel
from thermovolt.heating.examine import heating_map
from thermovolt.records.equipment import Equipment
from thermovolt.records.errors import InputError
from thermovolt.records.thermogram import Capture, Position, Thermogram
from thermovolt.simulate.scenes import Fault, render_scene

THREE = (40, 140, 240)
ACROSS = np.arange(WIDTH)
SPOT = band(90, 4, sigma=6) * np.exp(-0.5 * ((ACROSS - 12) / 5) ** 2)


@pytest.mark.parametrize(
    ("rise_k", "pattern", "row", "difference_k"),
    [(band(90, 3), "local_band", 90, 3), (SPOT, "local_spot", 90, 4), (band(120, -3, sigma=6), "cold_disc", 120, -3)],
    ids=["band", "spot", "cold"],
)
def test_a_fault_on_a_lone_column_is_placed_named_and_measured(rise_k, pattern, row, difference_k):
    celsius, equipment = draw(kind="insulator_string")
    heat(celsius, 40, rise_k)

    (suspect,) = suspects(celsius, equipment)

    assert (suspect.heating, suspect.pattern, suspect.reference.basis) == ("voltage", pattern, "same_unit")
    assert suspect.y == pytest.approx(row, abs=4)
    assert suspect.max_c == pytest.approx(celsius[suspect.y, suspect.x], abs=0.01)
    assert suspect.max_c - suspect.reference.celsius == pytest.approx(difference_k, abs=0.3)


@pytest.mark.parametrize("kind", ["breaker", "post_insulator", "arrester"])
def test_a_cold_disc_exists_only_on_a_string(kind):
    celsius, equipment = draw(kind=kind)
    heat(celsius, 40, band(120, -4, sigma=6))

    assert not suspects(celsius, equipment)


def test_a_warm_flange_is_no_fault_and_a_band_at_the_end_of_the_sheds_is():
    celsius, (column,) = draw()
    stack = column.model_copy(update={"insulation": (((55, 36), (55, 95)), ((55, 125), (55, 184)))})
    heat(celsius, 40, 3.0 * (abs(ROWS - 110) < 10))
    assert not suspects(celsius, [stack])

    heat(celsius, 40, band(40, 6, sigma=4))
    assert [(suspect.heating, suspect.y) for suspect in suspects(celsius, [stack])] == [
        ("voltage", pytest.approx(40, abs=3))
    ]


LIMA = Position(latitude_deg=-12, longitude_deg=-77)


@pytest.mark.parametrize(
    ("hour", "position", "photo_grey", "rise_k", "severity"),
    [
        (13, LIMA, None, 3, "undetermined"),
        (22, None, 150, 3, "undetermined"),
        (22, LIMA, 15, 3, "serious"),
        (13, None, None, 3, "serious"),  # A clock alone does not tell.
        (13, LIMA, 150, 8, "serious"),
    ],
)
def test_by_day_small_voltage_heating_must_be_retaken(hour, position, photo_grey, rise_k, severity):
    celsius, equipment = draw()
    heat(celsius, 40, band(90, rise_k))
    photo = photo_grey and np.full((48, 64, 3), photo_grey, np.uint8)
    capture = Capture(taken=datetime(2024, 3, 1, hour), position=position)
    thermogram = replace(Thermogram.from_celsius(celsius), capture=capture, load_visible=lambda _: photo)

    (finding,) = inspected(thermogram, equipment).findings

    assert (finding.severity, finding.action == "Retake after sunset.") == (severity, severity == "undetermined")


def test_sky_between_the_sheds_does_not_spoil_the_readings_of_a_cold_disc():
    celsius, equipment = draw(kind="insulator_string")
    heat(celsius, 40, band(120, -4, sigma=6))
    celsius[TOP : TOP + LENGTH : 8, 40:52] = 0

    (suspect,) = suspects(celsius, equipment)

    assert suspect.reference.celsius == pytest.approx(BODY_C, abs=0.3)
    assert suspect.max_c == pytest.approx(BODY_C - 4, abs=0.5)


def test_a_sharp_step_is_an_oil_level_only_on_oil_filled_kinds():
    patterns = []
    for kind in ("bushing", "post_insulator"):
        celsius, equipment = draw(kind=kind)
        heat(celsius, 40, 3.0 * (ROWS > 115))
        patterns += [suspect.pattern for suspect in suspects(celsius, equipment)]

    assert patterns == ["oil_level", "local_band"]


@pytest.mark.parametrize("seed", range(3))
def test_half_a_kelvin_between_arresters_shows_on_an_even_night(seed):
    healthy = render_scene(seed, kind="arrester", weather="even_night")
    faulty = render_scene(seed, kind="arrester", weather="even_night", faults=[Fault("whole_unit", 0.5, phase=seed)])

    (suspect,) = suspects(faulty.thermogram, faulty.equipment)

    assert not suspects(healthy.thermogram, healthy.equipment)
    assert (suspect.equipment, suspect.pattern) == (faulty.faults[0].equipment, "whole_unit")
    assert suspect.reference.equipment in suspect.twins
    assert suspect.max_c - suspect.reference.celsius == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize("seed", range(3))
def test_a_band_of_one_kelvin_shows_on_a_quiet_arrester(seed):
    scene = render_scene(seed, kind="arrester", weather="even_night", faults=[Fault("local_band", 1, phase=seed)])

    (suspect,) = suspects(scene.thermogram, scene.equipment)

    assert (suspect.equipment, suspect.heating) == (scene.faults[0].equipment, "voltage")
    assert suspect.max_c - suspect.reference.celsius == pytest.approx(1, abs=0.25)


def test_a_shiny_band_on_a_twin_is_no_fault_of_its_neighbour():
    celsius, equipment = draw(THREE[:2])
    heat(celsius, 140, band(90, -7))

    assert 1 not in [suspect.equipment for suspect in suspects(celsius, equipment)]


def test_a_plain_band_is_found_even_if_all_three_phases_have_it():
    celsius, equipment = draw(THREE)
    for left in THREE:
        heat(celsius, left, band(110, 8))

    assert sorted(suspect.equipment for suspect in suspects(celsius, equipment)) == [1, 2, 3]


@pytest.mark.parametrize(
    "rise_k", [6.0 * (ROWS < TOP + 12), 3 * (1 + np.tanh((ACROSS - 18) / 4))], ids=["warm cap", "sunlit side"]
)
def test_caps_and_sun_are_not_voltage_heating(rise_k):
    celsius, equipment = draw(THREE)
    heat(celsius, 140, rise_k)

    assert "voltage" not in [suspect.heating for suspect in suspects(celsius, equipment)]


def test_heat_conducted_from_a_hot_joint_is_not_voltage_heating_but_a_band_further_down_is():
    celsius, equipment = draw(THREE)
    heat(celsius, 140, 12 * np.exp(-np.maximum(ROWS - TOP, 0) / 14))
    celsius[TOP - 12 : TOP, 148:162] += 55
    assert [suspect.heating for suspect in suspects(celsius, equipment)] == ["current"]

    heat(celsius, 140, band(140, 4))
    assert [suspect.y for suspect in suspects(celsius, equipment)][1:] == [pytest.approx(140, abs=4)]


def test_a_fault_is_found_through_noise_a_printed_label_and_a_loose_outline():
    celsius, (column,) = draw()
    heat(celsius, 40, band(90, 4))
    celsius += np.random.default_rng(1).normal(0, 0.25, celsius.shape).astype(np.float32)
    celsius[140:150, 30:60] = np.nan
    loose = column.model_copy(update={"outline": ((36, 27), (70, 33), (73, 193), (42, 186))})

    (suspect,) = suspects(celsius, [loose])

    assert suspect.y == pytest.approx(90, abs=6)


def test_the_heating_map_is_high_on_the_fault_alone():
    celsius, equipment = draw(THREE)
    heat(celsius, 140, band(90, 3))

    heating = heating_map(Thermogram.from_celsius(celsius), equipment, HeatingModel())

    assert heating[85:96, 142:168].min() > 0.6
    heating[70:110, 140:170] = 0
    assert heating.max() < 0.4


def test_the_smallest_visible_fault_grows_with_unevenness_and_with_uncertainty():
    celsius, equipment = draw()
    rough = celsius + np.random.default_rng(1).normal(0, 1.5, celsius.shape).astype(np.float32)
    coarse = replace(Thermogram.from_celsius(celsius), uncertainty_k=4.5)

    even_k, rough_k, coarse_k = (
        measured(image, equipment).equipment[0].smallest_visible_fault_k for image in (celsius, rough, coarse)
    )

    assert even_k < rough_k
    assert even_k < coarse_k == 4.5


TINY = Equipment(id=9, kind="bushing", score=0.9, outline=((5, 5), (9, 5), (9, 12), (5, 12)))


def test_a_column_that_cannot_be_judged_blocks_the_image_only_if_it_is_the_main_subject():
    celsius, (column,) = draw()
    end_on = column.model_copy(update={"insulation": ()})

    main, lesser = (inspected(celsius, shown) for shown in ([end_on, TINY], [column, TINY]))

    assert (main.verdict, "too little of its insulation" in main.doubts[0]) == ("not_judged", True)
    assert (lesser.verdict, lesser.retake) == ("healthy", ())


@pytest.mark.parametrize("cause", ["top of the scale", "no temperatures", "uncertain by 6 K"])
def test_saturated_unmeasured_and_coarse_columns_are_not_called_healthy(cause):
    celsius, equipment = draw()
    sound = Thermogram.from_celsius(celsius)
    thermogram = {
        "top of the scale": replace(sound, clipping=(celsius > 10).astype(np.int8)),
        "no temperatures": Thermogram.from_celsius(np.where(ROWS < TOP + LENGTH * 0.9, np.nan, celsius)),
        "uncertain by 6 K": replace(sound, uncertainty_k=6.0),
    }[cause]

    assert any(cause in doubt.reason and doubt.blocking for doubt in measured(thermogram, equipment).doubts)


def test_weak_outlines_and_images_without_temperatures_are_left_alone():
    celsius, (column,) = draw()
    heat(celsius, 40, band(90, 5))
    weak = column.model_copy(update={"score": 0.06})

    assert measured(celsius, [weak]).equipment == (weak,)
    assert measured(Thermogram(None, celsius, "relative"), [column]).equipment == (column,)


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(InputError, match="not a model folder"):
        HeatingModel(tmp_path).load()


@pytest.mark.parametrize("row", [TOP + 12, TOP + LENGTH - 12], ids=["head", "foot"])
@pytest.mark.parametrize(
    ("kind", "rise_k", "heating"),
    [("bushing", 4, []), ("breaker", 4, []), ("bushing", 30, ["current"]), ("post_insulator", 4, ["voltage"])],
)
def test_warmth_at_the_end_of_a_column_that_carries_load_is_its_fittings(row, kind, rise_k, heating):
    celsius, (column,) = draw(kind=kind)
    all_sheds = column.model_copy(update={"insulation": (((55, TOP), (55, TOP + LENGTH)),)})
    heat(celsius, 40, band(row, rise_k, sigma=5))

    assert [suspect.heating for suspect in suspects(celsius, [all_sheds])] == heating
