"""Why a value was refused, in the user's terms. Every error of validation is worded here."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Any, Protocol

from pydantic import ValidationError

from thermovolt.records.errors import InputError

Problem = Mapping[str, Any]
"""One of Pydantic's errors."""

_UNITS = {"_m_s": " m/s", "_c": " °C", "_k": " K", "_m": " m", "_pct": " %", "_a": " A", "_kv": " kV"}
_LONGEST_SHOWN = 50
_DEMANDS = {
    "greater_than": "be more than {gt:g}",
    "greater_than_equal": "be at least {ge:g}",
    "less_than": "be less than {lt:g}",
    "less_than_equal": "be at most {le:g}",
    "string_too_long": "have at most {max_length} characters",
    "too_long": "have at most {max_length} items",
    "too_short": "have at least {min_length} items",
    "literal_error": "be {expected}",
    "union_tag_invalid": "have one of the types {expected_tags}",
    "union_tag_not_found": "have a type",
    "json_invalid": "be JSON ({error})",
    "string_type": "be text",
    "missing": "be given",
    "extra_forbidden": "be left out, since there is nothing of that name",
    **dict.fromkeys(("finite_number", "float_parsing", "float_type"), "be a number"),
    **dict.fromkeys(("int_from_float", "int_parsing", "int_type"), "be a whole number"),
    **dict.fromkeys(("list_type", "tuple_type"), "be a list, in [ ]"),
    **dict.fromkeys(("dict_type", "model_attributes_type", "model_type"), "be names with values, in {{ }}"),
}


class Invalid(Protocol):
    """Pydantic's error, or FastAPI's."""

    def errors(self) -> Sequence[Any]: ...


def name_and_unit(field: str) -> tuple[str, str]:
    """A field's name as users know it, and what follows its value: `wind_m_s` is "wind" and " m/s"."""
    ending = next((ending for ending in _UNITS if field.endswith(ending)), "")
    return field.removesuffix(ending).replace("_", "-"), _UNITS.get(ending, "")


def reason(problem: Problem) -> str:
    """What is wrong, for a caller that says where."""
    if demand := _DEMANDS.get(problem["type"]):
        return f"it must {demand.format(**problem.get('ctx', {}))}"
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
    name += "".join(f"[{place}]" for place in reversed(list(places)))
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**_LONGEST_SHOWN):
        return f"{prefix}{name} cannot be {value:.12g}{unit}: {reason(problem)}"
    is_short_text = isinstance(value, str) and len(value) <= _LONGEST_SHOWN
    return f"{prefix}{name}{f' cannot be {value!r}' if is_short_text else ''}: {reason(problem)}"


@contextmanager
def plainly(prefix: str = "") -> Iterator[None]:
    """Turn an error of validation in the block into an InputError."""
    try:
        yield
    except ValidationError as error:
        raise InputError(worded(error, prefix)) from None
