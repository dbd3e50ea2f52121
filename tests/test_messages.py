import pickle
from datetime import date, datetime

import numpy as np
import pytest
from pydantic import TypeAdapter, ValidationError

from thermovolt.languages import Language, language_named
from thermovolt.messages import WITH_CODES, Words, either, message, plural
from thermovolt.records.base import Record

NESTED = message(
    "{part} of {name} was {low_k:.0f} to {high_k:.1f} K over {air_c:.0f} °C on {day}, at {when}, in {images}",
    part=message("the joint"),
    name="{bay} 1.5",
    low_k=5,
    high_k=np.float32(10),
    air_c=-40.0,
    day=date(2026, 5, 4),
    when=datetime(2026, 5, 4, 9, 30),
    images=plural("{count:,} image", "{count:,} images", 1200),
)


class Remark(Record):
    words: tuple[Words, ...]


def test_a_message_is_its_english_text():
    english = "the joint of {bay} 1.5 was 5 to 10.0 K over -40 °C on 2026-05-04, at 2026-05-04 09:30, in 1,200 images"
    assert english == NESTED
    assert Remark(words=(NESTED,)).model_dump(mode="json") == {"words": [english]}


@pytest.mark.parametrize(
    "travel",
    [
        lambda remark: pickle.loads(pickle.dumps(remark)),
        lambda remark: Remark.model_validate_json(remark.model_dump_json(context=WITH_CODES)),
    ],
)
def test_codes_and_values_survive_workers_and_stores(travel):
    coded, plain = travel(Remark(words=(NESTED, "as typed {x}"))).words
    assert (coded.code, coded.values, plain) == (NESTED.code, NESTED.values, "as typed {x}")
    assert coded.values["images"].values == {"count": 1200}


@pytest.mark.parametrize("stored", [3, {"values": {}}, {"code": "{a}", "values": {"b": 1}}, {"code": "a", "values": 1}])
def test_damaged_words_are_refused(stored):
    with pytest.raises(ValidationError):
        Remark(words=(stored,))


def test_figures_are_local_and_the_users_text_is_not():
    said = Language("es", fahrenheit=True).say(NESTED)
    assert "{bay} 1.5 was 9 to 18,0 °F over −40 °F on 4 may 2026, at 4 may 2026 09:30, in 1.200 " in said


def test_an_option_is_named_at_the_terminal_only():
    inner = message("given by the user").at_terminal("given with --ambient")
    kept = TypeAdapter(Words)
    whole = kept.validate_json(kept.dump_json(either([inner, "mine"]), context=WITH_CODES))
    assert whole == pickle.loads(pickle.dumps(whole)) == "given with --ambient or mine"
    assert Language().say(whole) == "given by the user or mine"
    assert Language("es").say(whole) == "dato del usuario o mine"


@pytest.mark.parametrize(
    ("code", "celsius", "fahrenheit"),
    [
        ("en", "at 100 °C, 10 K above", "at 100 °C (212 °F), 10 K (18 °F) above"),
        ("en", "a sky of -40 °C or −20.5 °C", "a sky of -40 °C (−40 °F) or −20.5 °C (−4.9 °F)"),
        ("en", "0.5–1 K, from 80 to 110 °C", "0.5–1 K (0.9–1.8 °F), from 80 to 110 °C (176 to 230 °F)"),
        ("en", "220 kV, 5 KV, bay B5 K, 85 %", "220 kV, 5 KV, bay B5 K, 85 %"),
        ("es", "de 0,5 a 1 K", "de 0,5 a 1 K (0,9 a 1,8 °F)"),
        ("zh", "温差2 K以上", "温差2 K (3.6 °F)以上"),
    ],
)
def test_fixed_figures_stay_and_have_their_conversion_beside_them(code, celsius, fahrenheit):
    assert Language(code, fahrenheit=True).say(celsius) == fahrenheit
    assert Language(code).say(celsius) == celsius


def test_only_a_value_named_as_a_temperature_loses_its_unit():
    words = message("{max_c:.0f} °C is over {limit:g} °C at {name}", max_c=120, limit=110, name="bay 5 K")
    assert Language(fahrenheit=True).say(words) == "248 °F is over 110 °C (230 °F) at bay 5 K"


def test_a_tiny_negative_figure_has_no_sign():
    assert Language().difference(-0.04) == "0.0 K"


@pytest.mark.parametrize(
    ("typed", "code"), [("ES", "es"), ("zh-CN", "zh"), ("pt_BR.UTF-8", "pt"), (" Spanish", "es"), ("中文", "zh")]
)
def test_a_language_is_known_as_people_write_it(typed, code):
    assert language_named(typed) == code
