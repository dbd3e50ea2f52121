import pytest
from numpy.testing import assert_allclose

from tests.formats import build
from tests.survey.cards import OTSU, scene
from thermovolt import ReadError, read
from thermovolt.palettes import colourise
from thermovolt.pipeline import inspect
from thermovolt.records.errors import InputError, NotAThermogramError
from thermovolt.records.read_options import ReadOptions
from thermovolt.records.thermogram import SceneParameters


def test_content_decides_and_not_the_name(tmp_path):
    (tmp_path / "变电站.csv").write_bytes(build.flir_jpeg())
    assert_allclose(read(str(tmp_path / "变电站.csv")).celsius, build.SCENE_C, atol=0.01)


def test_keywords_add_to_options():
    options = ReadOptions(scene=SceneParameters(emissivity=0.5, distance_m=3))
    used = read(build.fff(), options, emissivity=0.7).capture.scene
    assert (used.emissivity, used.distance_m) == (0.7, 3)


@pytest.mark.parametrize("field", [{"emissivity": 95}, {"unit": "R"}, {"kelvin_per_count": 0}, {"emisivity": 0.9}])
def test_impossible_options(field):
    with pytest.raises(InputError, match=next(iter(field)).replace("_", "[-_]")):
        read(build.fff(), **field)


def test_an_override_that_cannot_be_honoured_is_said():
    thermogram = read(build.npy(build.SCENE_C), unit="C", emissivity=0.5, distance_m=3)
    assert_allclose(thermogram.celsius, build.SCENE_C, atol=0.001)
    assert thermogram.capture.notes == ("The given emissivity and distance could not be applied to this kind of file.",)


def test_a_picture_is_read_by_its_colours_and_unknown_data_is_mentioned():
    celsius = build.SCENE_C.repeat(8, 0).repeat(8, 1).clip(20, 45)
    picture = build.encode(colourise(celsius, 20, 45), quality=100, subsampling=0)
    thermogram = read(picture + bytes(20_000), scale_c=(20, 45), palette="iron")
    assert thermogram.source == "colour_bar"
    assert thermogram.celsius[100, 100] == pytest.approx(celsius[100, 100], abs=1.5)
    assert any("Only the picture was read" in note for note in thermogram.capture.notes)


@pytest.mark.parametrize(
    ("data", "cause"),
    [(None, "does not exist"), (b"", "empty"), (bytes(range(256)), "not known"), (b"<h1>404</h1>", "holds text")],
)
def test_unreadable_files_are_failures(tmp_path, data, cause):
    if data is not None:
        (tmp_path / "IR_1.jpg").write_bytes(data)
    with pytest.raises(ReadError, match=cause) as caught:
        read(tmp_path / "IR_1.jpg")
    assert not isinstance(caught.value, NotAThermogramError)


def test_a_doubt_about_the_file_bars_healthy_and_an_assumption_does_not():
    celsius = scene().thermogram.celsius
    whole = build.irg(celsius=celsius, counts_per_kelvin=16, tail=build.encode(celsius * 10))
    for sound in (build.dlt664(celsius), build.tiff(celsius), whole):
        assert inspect(sound, settings=OTSU).verdict == "healthy"
    doubted = {
        "reflected temperature is set to 298 °C": build.dlt664(celsius, reflected_c=298),
        "interrupted copy": whole[:-600] + bytes(600),
        "say which with --input-unit": build.npy(celsius * 1.8 + 62),
    }
    for words, data in doubted.items():
        inspection = inspect(data, settings=OTSU)
        assert inspection.verdict == "not_judged"
        assert words in inspection.doubts[0]
