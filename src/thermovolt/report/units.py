"""Temperatures and differences in the reader's units."""

import re
from dataclasses import dataclass

UNKNOWN = "–"
_FAHRENHEIT_PER_KELVIN = 1.8
_FREEZING_F = 32
_NUMBER = r"[-−]?\d+(?:\.\d+)?"
_QUANTITY = re.compile(rf"(?<![\w.])(?:({_NUMBER})(–| to | and ))?({_NUMBER})\s(°C|K)(?!\w)")


def number(value: float, decimals: int = 1, *, signed: bool = False) -> str:
    return f"{value:{'+' if signed else ''}z.{decimals}f}".replace("-", "−")


@dataclass(frozen=True)
class Units:
    fahrenheit: bool = False

    @property
    def temperature_symbol(self) -> str:
        return "°F" if self.fahrenheit else "°C"

    @property
    def difference_symbol(self) -> str:
        return "°F" if self.fahrenheit else "K"

    def from_celsius(self, celsius: float) -> float:
        return celsius * _FAHRENHEIT_PER_KELVIN + _FREEZING_F if self.fahrenheit else celsius

    def from_kelvin(self, difference_k: float) -> float:
        """A difference is scaled and never shifted."""
        return difference_k * _FAHRENHEIT_PER_KELVIN if self.fahrenheit else difference_k

    def temperature(self, celsius: float | None) -> str:
        return UNKNOWN if celsius is None else self.temperature_range(celsius, celsius)

    def difference(self, difference_k: float | None, *, signed: bool = False) -> str:
        if difference_k is None:
            return UNKNOWN
        return f"{number(self.from_kelvin(difference_k), signed=signed)} {self.difference_symbol}"

    def temperature_range(self, low_c: float, high_c: float) -> str:
        return _span(self.from_celsius(low_c), self.from_celsius(high_c), self.temperature_symbol)

    def difference_range(self, low_k: float, high_k: float) -> str:
        return _span(self.from_kelvin(low_k), self.from_kelvin(high_k), self.difference_symbol)

    def prose(self, text: str) -> str:
        """Convert the figures in a sentence of the software's, which gives temperatures in °C and differences in K."""
        return _QUANTITY.sub(self._convert, text) if self.fahrenheit else text

    def rule(self, text: str) -> str:
        """A standard's figures stay as it states them, with their conversion beside them."""
        return _QUANTITY.sub(lambda found: f"{found[0]} ({self._convert(found)})", text) if self.fahrenheit else text

    def _convert(self, quantity: re.Match[str]) -> str:
        first, joiner, last, symbol = quantity.groups()
        convert = self.from_celsius if symbol == "°C" else self.from_kelvin
        figures = (number(convert(float(text.replace("−", "-")))).removesuffix(".0") for text in (first, last) if text)
        return f"{(joiner or '').join(figures)} °F"


def _span(low: float, high: float, symbol: str) -> str:
    return f"{' to '.join(dict.fromkeys((number(low), number(high))))} {symbol}"
