import io
from dataclasses import replace

import numpy as np
import pytest
import typst
from PIL import Image

from tests.command import run_command
from tests.report.readers import html_source, html_text
from tests.report.surveys import build_survey, warm_arrester
from thermovolt.languages import Language
from thermovolt.palettes import colourise
from thermovolt.records.measurement import Measurement, Reference, Suspect
from thermovolt.records.thermogram import Thermogram
from thermovolt.report.drawing.annotated import Annotations, Pin, draw_thermogram
from thermovolt.report.pictures import display_range_c, render_pictures


def measured(celsius, heating=None, max_c=None, reference_c=None):
    reference = Reference(celsius=reference_c, x=0, y=0, basis="twin", why="")
    fields = {"equipment": None, "part": "joint", "pattern": "hot_spot", "x": 0, "y": 0, "score": 1}
    suspects = [Suspect(heating=heating, max_c=max_c, reference=reference, **fields)] if heating else []
    return Measurement(source="radiometric", width=celsius.shape[1], height=celsius.shape[0], suspects=suspects)


def pixels(picture):
    return np.asarray(Image.open(io.BytesIO(picture)).convert("RGB")).astype(int)


def test_the_picture_is_painted_on_the_range_that_it_states():
    celsius = np.tile(np.linspace(10, 30, 200), (150, 1))
    picture = render_pictures(Thermogram.from_celsius(celsius), measured(celsius))["thermal"]
    assert display_range_c(picture) == (12, 30)
    assert np.abs(pixels(picture) - colourise(celsius, 12, 30)).mean() < 3


def test_voltage_heating_gets_a_narrow_span_despite_a_cold_sky():
    celsius = np.tile(np.linspace(-40, 60, 200), (150, 1))
    pictures = render_pictures(Thermogram.from_celsius(celsius), measured(celsius, "voltage", 21, 20))
    assert display_range_c(pictures["thermal"]) == (14, 22)


@pytest.mark.parametrize(("lit_grey", "is_kept"), [(0, False), (60, True)])
def test_a_photo_that_shows_only_noise_is_left_out(lit_grey, is_kept):
    celsius, photo = np.full((120, 160), 20.0), np.random.default_rng(0).integers(0, 30, (480, 640, 3), np.uint8)
    photo[200:240, 300:340] += lit_grey
    thermogram = replace(Thermogram.from_celsius(celsius), load_visible=lambda _: photo)
    assert ("photo" in render_pictures(thermogram, measured(celsius, "current", 50, 20))) == is_kept


def test_only_an_image_with_suspects_gets_a_large_picture_and_its_photo():
    celsius, decoded = np.full((1024, 1280), 20.0), []

    def load_photo(_):
        decoded.append(True)
        return np.full((1500, 2000, 3), 90, np.uint8)

    thermogram = replace(Thermogram.from_celsius(celsius), load_visible=load_photo)
    widths = {name: pixels(jpeg).shape[1] for name, jpeg in render_pictures(thermogram, measured(celsius)).items()}
    assert (widths, decoded) == ({"thumbnail": 144, "thermal": 320}, [])
    pictures = render_pictures(thermogram, measured(celsius, "current", 50, 20))
    assert (pixels(pictures["thermal"]).shape[1], pixels(pictures["photo"]).shape[1]) == (640, 640)


@pytest.mark.parametrize("values", [np.full((5, 5), np.nan), np.zeros((1, 900)), np.full((3, 3), 3e38)])
@pytest.mark.parametrize("relative", [False, True])
def test_any_grid_can_be_drawn(values, relative):
    thermogram = Thermogram.from_celsius(values)
    picture = render_pictures(replace(thermogram, celsius=None) if relative else thermogram, measured(values))[
        "thermal"
    ]
    drawn = draw_thermogram(picture, Annotations(values.shape[::-1], []), Language())
    assert ("warm" in drawn, "°C" in drawn) == (relative, not relative)


@pytest.mark.parametrize("shape", [(120, 160), (640, 480), (300, 1200)])
def test_the_ring_surrounds_its_point(shape):
    celsius, (x, y) = np.full(shape, 20.0), (shape[1] // 4, shape[0] // 3)
    reach = max(shape) // 150
    celsius[y - reach : y + reach + 1, x - reach : x + reach + 1] = 30
    picture = render_pictures(Thermogram.from_celsius(celsius), measured(celsius, "current", 30, 20))["thermal"]

    def rendered(pins):
        svg = draw_thermogram(picture, Annotations(shape[::-1], pins), Language())
        page = b"#set page(width: auto, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg), width: 612pt)"
        return pixels(typst.compile(page, format="png", ppi=72, sys_inputs={"svg": svg}))[:, :540]

    bare = rendered([])
    spot = np.argwhere(bare[..., 1] > 150).mean(axis=0)
    changed = np.argwhere(np.abs(rendered([Pin((x, y), "T1", "suspect")]) - bare).max(axis=2) > 60)
    ring = changed[np.linalg.norm(changed - spot, axis=1) < 15]
    assert len(ring) > 100
    assert np.abs(ring.mean(axis=0) - spot).max() < 1


def test_a_columns_profile_is_drawn_over_its_twins(survey):
    run_command("report", survey)
    assert all(f">{name}</text>" in html_source(survey) for name in ("This unit", "Reference unit", "Like unit 1"))


def test_a_reference_in_another_image_is_marked_there_and_only_there(tmp_path):
    survey = build_survey(tmp_path / "out", {"a.tiff": warm_arrester(reference_in="b.tiff"), "b.tiff": warm_arrester()})
    run_command("report", survey)
    page = html_source(survey).split("<article")[1]
    own, other, _photo, profiles = page.split("<figure")[1:]
    assert ("T1 27.0 °C" in own, "T2 25.0 °C" in own, "T2 25.0 °C" in other) == (True, False, True)
    assert "Reference unit" in profiles
    assert "The reference, in b.tiff" in html_text(survey)
