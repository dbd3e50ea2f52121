import pytest

from thermovolt.report.units import Units


@pytest.mark.parametrize(
    ("celsius", "fahrenheit"),
    [
        ("at 100 °C, 10 K above", "at 212 °F, 18 °F above"),
        ("a sky of -40 °C or −20.5 °C", "a sky of −40 °F or −4.9 °F"),
        ("0.5–1 K, from 80 to 110 °C", "0.9–1.8 °F, from 176 to 230 °F"),
        ("220 kV, 5 KV, bay B5 K, 85 %", "220 kV, 5 KV, bay B5 K, 85 %"),
    ],
)
def test_figures_in_sentences_are_converted_by_their_kind(celsius, fahrenheit):
    assert Units(fahrenheit=True).prose(celsius) == fahrenheit
    assert Units().prose(celsius) == celsius


def test_a_tiny_negative_figure_has_no_sign():
    assert Units().difference(-0.04) == "0.0 K"
