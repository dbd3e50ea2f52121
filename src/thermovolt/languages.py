"""Putting the software's messages, numbers and dates into the reader's language and units."""

import io
import re
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from thermovolt.messages import Message, Value, filled, iso_moment, message

if TYPE_CHECKING:
    from babel.messages import Catalog

LanguageCode = Literal["en", "zh", "es", "pt"]
LANGUAGE_NAMES: dict[LanguageCode, str] = {"en": "English", "zh": "中文", "es": "Español", "pt": "Português"}
CATALOGUES = Path(__file__).parent / "locales"

UNKNOWN = "–"

_OTHER_NAMES: dict[LanguageCode, tuple[str, ...]] = {
    "en": (),
    "zh": ("chinese", "简体中文"),
    "es": ("spanish", "espanol"),
    "pt": ("portuguese", "portugues"),
}
_CHINESE_MARKS = {".": "。", ",": "、", ";": "\N{FULLWIDTH SEMICOLON}", ":": "\N{FULLWIDTH COLON}"}
_FAHRENHEIT_PER_KELVIN = 1.8
_FREEZING_F = 32
_FIGURE = r"[-−]?\d+(?:[.,]\d+)?"
_QUANTITY = re.compile(
    rf"(?<![\w.])(?:({_FIGURE})([–\uff5e]| ?至 ?| (?:to|and|a|y|e) ))?({_FIGURE})\s(°C|K)(?!\w)", re.ASCII
)


def language_named(name: str) -> LanguageCode:
    """From a code in any case and with any region, such as `pt_BR`, or from the language's name."""
    typed = re.split("[-_.]", name.strip().lower())[0]
    for code, own_name in LANGUAGE_NAMES.items():
        if typed in (code, own_name.lower(), *_OTHER_NAMES[code]):
            return code
    raise ValueError(f"it must be one of {', '.join(LANGUAGE_NAMES)}")


@dataclass(frozen=True)
class Language:
    """Babel is imported only for a language other than English, which keeps the usual start quick."""

    code: LanguageCode = "en"
    fahrenheit: bool = False

    def say(self, words: str) -> str:
        """A message, or fixed text such as a standard's rule. What no catalogue holds stays as it is.

        For readers of Fahrenheit, a figure that is not a temperature by its value's name has its conversion beside it.
        """
        translations = _translations(self.code)
        if not isinstance(words, Message):
            return self._with_conversions(translations.gettext(words)) if words else words
        count = words.values.get("count")
        if words.plural and isinstance(count, int):
            template = self._with_conversions(translations.ngettext(words.code, words.plural, count))
        else:
            template = self._with_conversions(translations.gettext(words.code))
        return filled(template, words.values, self._word) if words.values else template

    def number(self, value: float, python_format: str) -> str:
        """As Python formats it, with this language's separators and a true minus sign."""
        return format(value, python_format).translate(_number_symbols(self.code))

    def moment(self, when: date) -> str:
        """English keeps the ISO order, which neither side of the Atlantic misreads."""
        if self.code == "en":
            return iso_moment(when)
        from babel.dates import format_date

        # The medium form in Portuguese, "4 de mai. de 2026", is too long for a table.
        day = format_date(when, "short" if self.code == "pt" else "medium", locale=self.code)
        return f"{day} {when:%H:%M %Z}".rstrip() if isinstance(when, datetime) else day

    def punctuation(self, mark: Literal[".", ",", ";", ":"]) -> str:
        """With the space that follows it, if any does."""
        return _CHINESE_MARKS[mark] if self.code == "zh" else f"{mark} "

    def span(self, low: str, high: str) -> str:
        return low if low == high else self.say(message("{low} to {high}", low=low, high=high))

    @property
    def temperature_symbol(self) -> str:
        return "°F" if self.fahrenheit else "°C"

    @property
    def difference_symbol(self) -> str:
        return "°F" if self.fahrenheit else "K"

    def temperature(self, celsius: float | None) -> str:
        return UNKNOWN if celsius is None else self.temperature_range(celsius, celsius)

    def difference(self, difference_k: float | None, *, signed: bool = False) -> str:
        if difference_k is None:
            return UNKNOWN
        return f"{self.number(self.from_kelvin(difference_k), '+z.1f' if signed else 'z.1f')} {self.difference_symbol}"

    def temperature_range(self, low_c: float, high_c: float) -> str:
        ends = (self.number(self.from_celsius(end_c), "z.1f") for end_c in (low_c, high_c))
        return f"{self.span(*ends)} {self.temperature_symbol}"

    def difference_range(self, low_k: float, high_k: float) -> str:
        ends = (self.number(self.from_kelvin(end_k), "z.1f") for end_k in (low_k, high_k))
        return f"{self.span(*ends)} {self.difference_symbol}"

    def from_celsius(self, celsius: float) -> float:
        return celsius * _FAHRENHEIT_PER_KELVIN + _FREEZING_F if self.fahrenheit else celsius

    def from_kelvin(self, difference_k: float) -> float:
        """A difference is scaled and never shifted."""
        return difference_k * _FAHRENHEIT_PER_KELVIN if self.fahrenheit else difference_k

    def _word(self, place: re.Match[str], value: Value) -> str:
        unit = place["unit"] or ""
        if isinstance(value, str):
            return (self.say(value) if isinstance(value, Message) else value) + unit
        if isinstance(value, date):
            return self.moment(value) + unit
        if self.fahrenheit and place["name"].endswith(("_c", "_k")):
            value = self.from_celsius(value) if place["name"].endswith("_c") else self.from_kelvin(value)
            return self.number(value, place["format"] or "g") + (unit and f"{unit[0]}°F")
        beside = f" ({self._in_fahrenheit(value, unit[1:])} °F)" if self.fahrenheit and unit else ""
        return self.number(value, place["format"] or "") + unit + beside

    def _with_conversions(self, text: str) -> str:
        def beside(quantity: re.Match[str]) -> str:
            first, joiner, last, symbol = quantity.groups()
            figures = (float(each.replace("−", "-").replace(",", ".")) for each in (first, last) if each)
            return f"{quantity[0]} ({(joiner or '').join(self._in_fahrenheit(each, symbol) for each in figures)} °F)"

        return _QUANTITY.sub(beside, text) if self.fahrenheit else text

    def _in_fahrenheit(self, figure: float, symbol: str) -> str:
        return self.number(round(self.from_celsius(figure) if symbol == "°C" else self.from_kelvin(figure), 1), "zg")


ENGLISH = Language()


@cache
def catalogue(code: LanguageCode) -> "Catalog":
    """All the catalogues of one language as one."""
    from babel.messages.pofile import read_po

    paths = sorted(CATALOGUES.glob(f"{code}/*.po"))
    whole, *others = (read_po(io.BytesIO(path.read_bytes()), abort_invalid=True) for path in paths)
    for other in others:
        for entry in other:
            if entry.id:
                whole[entry.id] = entry
    return whole


@cache
def _translations(code: LanguageCode) -> NullTranslations:
    if code == "en":
        return NullTranslations()
    from babel.messages.mofile import write_mo

    compiled = io.BytesIO()
    write_mo(compiled, catalogue(code))
    return GNUTranslations(io.BytesIO(compiled.getvalue()))


@cache
def _number_symbols(code: LanguageCode) -> dict[int, str]:
    symbols = {"-": "−"}
    if code != "en":
        from babel.numbers import get_decimal_symbol, get_group_symbol

        symbols |= {".": get_decimal_symbol(code), ",": get_group_symbol(code)}
    return str.maketrans(symbols)
