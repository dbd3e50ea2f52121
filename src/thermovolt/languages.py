"""Putting the software's messages, numbers and dates into the reader's language and units."""

import io
import re
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from thermovolt.messages import Message, Value, filled, iso_moment

if TYPE_CHECKING:
    from babel.messages import Catalog

LanguageCode = Literal["en", "zh", "es", "pt"]
LANGUAGE_NAMES: dict[LanguageCode, str] = {"en": "English", "zh": "中文", "es": "Español", "pt": "Português"}
CATALOGUES = Path(__file__).parent / "locales"

_FAHRENHEIT_PER_KELVIN = 1.8
_FREEZING_F = 32


@dataclass(frozen=True)
class Language:
    """Babel is imported only for a language other than English, which keeps the usual start quick."""

    code: LanguageCode = "en"
    fahrenheit: bool = False

    def say(self, words: str) -> str:
        """A message, or fixed text such as a standard's rule. What no catalogue holds stays as it is."""
        translations = _translations(self.code)
        if not isinstance(words, Message):
            return translations.gettext(words) if words else words
        count = words.values.get("count")
        if words.plural and isinstance(count, int):
            return filled(translations.ngettext(words.code, words.plural, count), words.values, self._word)
        template = translations.gettext(words.code)
        return filled(template, words.values, self._word) if words.values else template

    def number(self, value: float, python_format: str) -> str:
        """As Python formats it, with this language's separators and a true minus sign."""
        return format(value, python_format).translate(_number_symbols(self.code))

    def moment(self, when: date) -> str:
        """English keeps the ISO order, which neither side of the Atlantic misreads."""
        if self.code == "en":
            return iso_moment(when)
        from babel.dates import format_date

        day = format_date(when, "medium", locale=self.code)
        return f"{day} {when:%H:%M %Z}".rstrip() if isinstance(when, datetime) else day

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
        return self.number(value, place["format"] or "") + unit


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
