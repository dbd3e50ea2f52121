"""Why a value was refused, in the user's terms. Every error of validation is worded here."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Any, Protocol

from pydantic import ValidationError

from thermovolt.messages import Message, message, quantity, words_of
from thermovolt.records.errors import InputError

Problem = Mapping[str, Any]
"""One of Pydantic's errors."""

_UNITS = {"_m_s": " m/s", "_c": " °C", "_k": " K", "_m": " m", "_pct": " %", "_a": " A", "_kv": " kV"}
_LONGEST_SHOWN = 50
_NAMES = {
    str(name): name
    for name in (
        message("ambient"),
        message("load"),
        message("rating"),
        message("voltage"),
        message("wind"),
        message("humidity"),
        message("emissivity"),
        message("distance"),
        message("reflected"),
        message("air"),
        message("asset"),
        message("bay"),
        message("phase"),
        message("kind"),
        message("name"),
        message("note"),
    )
}
"""Of the fields that people fill in on the page."""
_DEMANDS: dict[str, Callable[[Mapping[str, Any]], str]] = {
    "greater_than": lambda bound: message("it must be more than {limit:g}", limit=bound["gt"]),
    "greater_than_equal": lambda bound: message("it must be at least {limit:g}", limit=bound["ge"]),
    "less_than": lambda bound: message("it must be less than {limit:g}", limit=bound["lt"]),
    "less_than_equal": lambda bound: message("it must be at most {limit:g}", limit=bound["le"]),
    "string_too_long": lambda bound: message("it must have at most {most} characters", most=bound["max_length"]),
    "too_long": lambda bound: message("it must have at most {most} items", most=bound["max_length"]),
    "too_short": lambda bound: message("it must have at least {fewest} items", fewest=bound["min_length"]),
    "missing": lambda _: message("it must be given"),
    **dict.fromkeys(("finite_number", "float_parsing", "float_type"), lambda _: message("it must be a number")),
    **dict.fromkeys(("int_from_float", "int_parsing", "int_type"), lambda _: message("it must be a whole number")),
}
_DEMANDS_ON_PROGRAMS = {
    "literal_error": "be {expected}",
    "union_tag_invalid": "have one of the types {expected_tags}",
    "union_tag_not_found": "have a type",
    "json_invalid": "be JSON ({error})",
    "string_type": "be text",
    "extra_forbidden": "be left out, since there is nothing of that name",
    **dict.fromkeys(("list_type", "tuple_type"), "be a list, in [ ]"),
    **dict.fromkeys(("dict_type", "model_attributes_type", "model_type"), "be names with values, in {{ }}"),
}
"""Nothing that is typed on the page can provoke these, so they stay English."""


class Invalid(Protocol):
    """Pydantic's error, or FastAPI's."""

    def errors(self) -> Sequence[Any]: ...


def name_and_unit(field: str) -> tuple[str, str]:
    """A field's name as users know it, and what follows its value: `wind_m_s` is "wind" and " m/s"."""
    ending = next((ending for ending in _UNITS if field.endswith(ending)), "")
    name = field.removesuffix(ending).replace("_", "-")
    return _NAMES.get(name, name), _UNITS.get(ending, "")


def reason(problem: Problem) -> str:
    """What is wrong, for a caller that says where."""
    details = problem.get("ctx", {})
    if in_words := _DEMANDS.get(problem["type"]):
        return in_words(details)
    if demand := _DEMANDS_ON_PROGRAMS.get(problem["type"]):
        return f"it must {demand.format(**details)}"
    if isinstance(cause := details.get("error"), ValueError) and isinstance(said := words_of(cause), Message):
        return said
    words = re.sub(r"^Value error, ", "", re.sub(r"^\w+ should", "it must", problem["msg"]))
    return words[:1].lower() + words[1:]


def worded(error: Invalid, prefix: str = "") -> str:
    """The first problem, by the name of its field, which `prefix` stands before."""
    problem = error.errors()[0]
    field = next((part for part in reversed(problem["loc"]) if isinstance(part, str) and part != "body"), "")
    value = problem.get("input")
    # A check of a whole record explains itself.
    if not field or (problem["type"] == "value_error" and isinstance(value, dict)):
        return reason(problem)
    if problem["type"] == "extra_forbidden":
        return f"{field[:_LONGEST_SHOWN]!r} is not a known name; check its spelling"
    name, unit = name_and_unit(field)
    places = takewhile(lambda part: isinstance(part, int), reversed(problem["loc"]))
    suffix = "".join(f"[{place}]" for place in reversed(list(places)))
    name = f"{prefix}{name}{suffix}" if prefix or suffix else name
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**_LONGEST_SHOWN):
        shown: str = quantity(value, unit, digits=12)
    elif isinstance(value, str) and len(value) <= _LONGEST_SHOWN:
        shown = repr(value)
    else:
        return message("{subject}: {reason}", subject=name, reason=reason(problem))
    return message("{name} cannot be {value}: {reason}", name=name, value=shown, reason=reason(problem))


@contextmanager
def plainly(prefix: str = "") -> Iterator[None]:
    """Turn an error of validation in the block into an InputError."""
    try:
        yield
    except ValidationError as error:
        raise InputError(worded(error, prefix)) from None
