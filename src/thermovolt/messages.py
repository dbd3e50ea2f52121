"""The software's own sentences, kept as a code with values so that they can be put into any language later.

The code is the English template, which is also the id in the gettext catalogues.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from functools import reduce
from numbers import Integral
from typing import Annotated, Any, Self

from pydantic import PlainValidator, SerializationInfo, WithJsonSchema
from pydantic.functional_serializers import PlainSerializer

Value = str | int | float | date
"""A plain string is the user's own text and is never translated; a `Message` is. A number whose name ends in `_c` or
`_k` is a temperature or a difference, and is converted for readers of Fahrenheit."""

PLACEHOLDER = re.compile(r"\{(?P<name>\w+)(?::(?P<format>[+z,]*(?:\.\d)?[dfg]?))?\}(?P<unit>\s(?:°C|K)(?![A-Za-z]))?")
WITH_CODES = {"codes": True}
"""As Pydantic's `context`, it dumps each message with its code and values, and not as English text."""


class Message(str):
    """English text that remembers how it was made. Any string operation on it gives plain text again."""

    __slots__ = ("code", "plural", "terminal", "values")
    code: str
    plural: str | None
    terminal: str | None
    values: Mapping[str, Value]

    def __new__(
        cls, code: str, values: Mapping[str, Value], plural: str | None = None, terminal: str | None = None
    ) -> Self:
        template = plural if plural and values["count"] != 1 else code
        self = super().__new__(cls, terminal or (filled(template, values, _in_english) if values else template))
        self.code, self.plural, self.values, self.terminal = code, plural, values, terminal
        return self

    def at_terminal(self, text: str, *, instead_of: str | None = None) -> Self:
        """The same message, whose plain text names a command or an option, as a whole or `instead_of` some words.

        Readers of a report or the page, who have no use for one, still get the message.
        """
        return type(self)(self.code, self.values, self.plural, self.replace(instead_of, text) if instead_of else text)

    def __reduce__(self) -> tuple[type[Self], tuple[str, Mapping[str, Value], str | None, str | None]]:
        return type(self), (self.code, self.values, self.plural, self.terminal)


def message(code: str, /, **values: Value) -> Message:
    """`message("{rise_k:.1f} K over the air", rise_k=12.34)`. The code must be a literal, or no catalogue gets it."""
    return Message(code, values)


def plural(one: str, many: str, count: int, /, **values: Value) -> Message:
    """`plural("{count:,} image", "{count:,} images", 2)`."""
    return Message(one, {"count": count, **values}, many)


def either(words: Iterable[str]) -> str:
    """One or more alternatives."""
    return reduce(lambda first, second: message("{first} or {second}", first=first, second=second), words)


def both(words: Iterable[str]) -> str:
    """One or more things that all hold."""
    return reduce(lambda first, second: message("{first} and {second}", first=first, second=second), words)


def sentences_of(words: Iterable[str | None]) -> str:
    """Whole sentences as one text. Chinese puts no space between them."""
    given = [each for each in words if each] or [""]
    return reduce(lambda first, second: message("{first} {second}", first=first, second=second), given)


def as_typed(text: str) -> Message:
    """Someone else's words in a field of ours, which no catalogue may touch."""
    return message("{text}", text=text)


def quantity(value: float, unit: str, digits: int) -> Message:
    """To so many significant digits, with the reader's decimal mark. `unit` brings its own space."""
    text = f"{value:.{digits}g}"
    return message("{figure}{unit}", figure=int(text) if text.lstrip("-").isdigit() else float(text), unit=unit)


def words_of(error: BaseException) -> str:
    """What an error says, as the message that it was raised with, if it was."""
    return error.args[0] if len(error.args) == 1 and isinstance(error.args[0], Message) else str(error)


def with_texts(words: str, change: Callable[[str], str]) -> str:
    """The words with a change to each plain text in them, such as a file's name."""
    if not isinstance(words, Message):
        return change(words)
    values = {name: with_texts(each, change) if isinstance(each, str) else each for name, each in words.values.items()}
    return Message(words.code, values, words.plural, words.terminal and change(words.terminal))


def listed_words(words: Iterable[str]) -> str:
    """One or more items, with commas between them."""
    return reduce(lambda first, second: message("{first}, {second}", first=first, second=second), words)


def filled(template: str, values: Mapping[str, Value], word: Callable[[re.Match[str], Value], str]) -> str:
    return PLACEHOLDER.sub(lambda place: word(place, values[place["name"]]), template)


def iso_moment(when: date) -> str:
    return f"{when:%Y-%m-%d %H:%M %Z}".rstrip() if isinstance(when, datetime) else when.isoformat()


def _in_english(place: re.Match[str], value: Value) -> str:
    text = iso_moment(value) if isinstance(value, date) else format(value, place["format"] or "")
    return text + (place["unit"] or "")


def coded(value: Value) -> Any:
    """As a store keeps it in JSON."""
    if isinstance(value, Message):
        values = {name: coded(each) for name, each in value.values.items()}
        stored = {"code": value.code, "plural": value.plural, "terminal": value.terminal, "values": values}
        return {key: item for key, item in stored.items() if item}
    if isinstance(value, date):
        return {"moment" if isinstance(value, datetime) else "day": value.isoformat()}
    if isinstance(value, str):
        return value
    # NumPy's numbers are no JSON, and nor is what a damaged file can state.
    if isinstance(value, Integral):
        return int(value)
    return float(value) if math.isfinite(value) else {"number": str(value)}


def _decoded(stored: Any) -> Any:
    match stored:
        case {"code": str(code)}:
            values = {name: _decoded(value) for name, value in stored.get("values", {}).items()}
            return Message(code, values, stored.get("plural"), stored.get("terminal"))
        case {"moment": str(moment)}:
            return datetime.fromisoformat(moment)
        case {"number": str(number)}:
            return float(number)
        case {"day": str(day)}:
            return date.fromisoformat(day)
    return stored


def _validated(stored: object) -> str:
    try:
        words = _decoded(stored)
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError("its code and its values do not fit together") from error
    if not isinstance(words, str):
        raise ValueError("it should be text")
    return words


def _serialised(words: str, info: SerializationInfo) -> Any:
    return coded(words) if info.context == WITH_CODES else str(words)


Words = Annotated[str, PlainValidator(_validated), PlainSerializer(_serialised), WithJsonSchema({"type": "string"})]
"""A record's field that holds the software's words: a `Message`, or plain text where there is none."""
