"""Standards as data: their rows, and reading them from TOML files."""

import operator
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, PlainSerializer, ValidationError, model_validator

from thermovolt.messages import Message, as_typed, both, message
from thermovolt.records.base import Record
from thermovolt.records.equipment import FAMILY_OF_KIND, UNKNOWN_KIND, kind_named
from thermovolt.records.errors import InputError
from thermovolt.records.measurement import Heating, Part, Pattern
from thermovolt.records.problems import reason

DEFAULT_STANDARDS = ("dlt664-2016", "neta", "neta-ambient")
MAX_RULES_BYTES = 1 << 20
Quantities = Mapping[str, float | None]

_SHIPPED = Path(__file__).parent / "standards"
_TABLES = ("grades", "rules", "causes", "conditions")
_TEST = re.compile(r"\s*(\w+)\s*(<=|>=|<|>)\s*(-?\d+(?:\.\d+)?)\s*")
_COMPARISONS: dict[str, tuple[Callable[[float, float], bool], str]] = {
    "<": (operator.lt, "<"),
    "<=": (operator.le, "≤"),
    ">": (operator.gt, ">"),
    ">=": (operator.ge, "≥"),
}
_FINDING_QUANTITIES = ("max_c", "difference_k", "rise_k", "delta_pct", "load_pct")
_SURVEY_QUANTITIES = ("wind_m_s", "load_pct", "humidity_pct", "air_c")
_TEST_WORDS: dict[str, Callable[..., str]] = {
    "max_c": lambda **test: message("hot spot {sign} {limit:g} °C", **test),
    "difference_k": lambda **test: message("difference {sign} {limit:g} K", **test),
    "rise_k": lambda **test: message("rise {sign} {limit:g} K", **test),
    "delta_pct": lambda **test: message("δ {sign} {limit:g} %", **test),
    "load_pct": lambda **test: message("load {sign} {limit:g} % of rating", **test),
    "wind_m_s": lambda **test: message("wind {sign} {limit:g} m/s", **test),
    "humidity_pct": lambda **test: message("humidity {sign} {limit:g} %", **test),
    "air_c": lambda **test: message("air {sign} {limit:g} °C", **test),
}
TEXT_KEYS = ("name", "action", "source", "trust", "cause", "follow_up", "effect", "retake")


@cache
def _parsed(test: str) -> tuple[str, str, float]:
    parts = _TEST.fullmatch(test)
    if parts is None:
        raise ValueError(f"{test!r} is not a test such as 'max_c > 80'")
    return parts[1], parts[2], float(parts[3])


def _about(quantities: Sequence[str]) -> AfterValidator:
    def check(test: str) -> str:
        if _parsed(test)[0] not in quantities:
            raise ValueError(f"{test!r} must be about one of {', '.join(quantities)}")
        return test

    return AfterValidator(check)


def passes(tests: Sequence[str], quantities: Quantities) -> bool:
    """Whether every test holds. A test of an unknown quantity does not."""
    for test in tests:  # Run for every reading and limit, where `all` takes twice as long.
        name, sign, limit = _parsed(test)
        if (value := quantities[name]) is None or not _COMPARISONS[sign][0](value, limit):
            return False
    return True


def may_pass(tests: Sequence[str], highest: Quantities) -> bool:
    """Whether the tests could hold of any figures up to some highest ones."""
    return passes([test for test in tests if ">" in test], highest)


def is_testable(tests: Sequence[str], quantities: Quantities) -> bool:
    return all(quantities[name] is not None for name, _, _ in map(_parsed, tests))


@cache
def in_words(tests: tuple[str, ...]) -> str:
    words = [_TEST_WORDS[name](sign=_COMPARISONS[sign][1], limit=limit) for name, sign, limit in map(_parsed, tests)]
    return both(words) if words else ""


@cache
def shipped_texts() -> frozenset[str]:
    """All that the shipped standards say, which the catalogues translate."""
    files = [tomllib.loads(path.read_text("utf-8")) for path in _SHIPPED.glob("*.toml")]
    rows = (*files, *(row for file in files for table in _TABLES for row in file.get(table, ())))
    return frozenset(row[key] for row in rows for key in TEXT_KEYS if key in row)


def _worded(text: str) -> str:
    return Message(text, {}) if text in shipped_texts() else text and as_typed(text)


Text = Annotated[str, AfterValidator(_worded), PlainSerializer(str)]
"""A standard's own words. Those of a user's file stay as they were typed."""


class Case(NamedTuple):
    """What rows select by."""

    heating: Heating
    part: Part
    kind: str | None
    pattern: Pattern


class Row(Record):
    id: str
    source: Text
    trust: Text


class SelectiveRow(Row):
    """A row for some suspects only. A list left empty selects all."""

    heating: Heating | None = None
    parts: tuple[Part, ...] = ()
    kinds: tuple[str, ...] = ()
    patterns: tuple[Pattern, ...] = ()

    def covers(self, case: Case) -> bool:
        # A kind from a user's own model goes by the rows for unknown equipment.
        names = {case.kind} if case.kind in FAMILY_OF_KIND else {case.kind, UNKNOWN_KIND}
        return (
            self.heating in (None, case.heating)
            and (not self.parts or case.part in self.parts)
            and (not self.kinds or not names.isdisjoint((*self.kinds, *map(kind_named, self.kinds))))
            and (not self.patterns or case.pattern in self.patterns)
        )


class GradeName(Record):
    id: str
    name: Text
    severity: Literal["minor", "serious", "critical"]
    action: Text
    days: int | None = Field(default=None, ge=0, le=3650)
    """From the image to the due date, where the standard gives its action a period."""


class Rule(SelectiveRow):
    grade: str
    when: tuple[Annotated[str, _about(_FINDING_QUANTITIES)], ...]

    @property
    def is_absolute(self) -> bool:
        """Whether it is a limit on the part itself, which needs no reference."""
        return bool(self.when) and not any(_parsed(test)[0] in ("difference_k", "delta_pct") for test in self.when)


class Cause(SelectiveRow):
    cause: Text
    follow_up: Text


class Condition(Row):
    """A state of load or weather in which the survey is not valid."""

    when: tuple[Annotated[str, _about(_SURVEY_QUANTITIES)], ...] = Field(min_length=1)
    effect: Text
    retake: Text
    blocking: bool = False
    """An image without findings cannot be called healthy."""
    columns_only: bool = False


class Standard(Record):
    format: Literal[1] = 1
    name: Text
    needs_like_part: bool = False
    """It says nothing of heating that was compared with its own conductor or unit."""
    grades: tuple[GradeName, ...]
    """From mildest to worst."""
    rules: tuple[Rule, ...] = Field(min_length=1)
    causes: tuple[Cause, ...] = ()
    conditions: tuple[Condition, ...] = ()

    @model_validator(mode="after")
    def _rules_name_known_grades(self) -> Self:
        known = [grade.id for grade in self.grades]
        for rule in self.rules:
            if rule.grade not in known:
                raise ValueError(f"rule {rule.id!r} gives the grade {rule.grade!r}; the grades are {', '.join(known)}")
        return self


class Rulebook(Record):
    """The standards of a survey. The first that has rules for a suspect gives its severity."""

    standards: tuple[Standard, ...] = Field(min_length=1)

    def absolute_limits(self) -> list[Rule]:
        """Those of the first standard that has any."""
        limits = ([rule for rule in standard.rules if rule.is_absolute] for standard in self.standards)
        return next(filter(None, limits), [])


def standard_names() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("*.toml"))


@cache
def default_rulebook() -> Rulebook:
    return load_rulebook()


def load_rulebook(names: Sequence[str] = (), files: Sequence[Path] = ()) -> Rulebook:
    """The user's files, then the named standards, then the default ones beside them."""
    shipped = dict.fromkeys((*map(str.lower, names), *DEFAULT_STANDARDS))
    return Rulebook(standards=tuple(map(_load, (*files, *map(_shipped_path, shipped)))))


def _shipped_path(name: object) -> Path:
    if name not in standard_names():
        raise InputError(f"there is no standard {name!r}; choose from {', '.join(standard_names())}")
    return _SHIPPED / f"{name}.toml"


def _load(path: Path) -> Standard:
    content = _content(path)
    try:
        return Standard.model_validate(content)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{path}: {_place(content, problem['loc'])}: {reason(problem)}") from None


def _place(content: dict[str, Any], location: Sequence[int | str]) -> str:
    """A row goes by its id, since its number also counts the rows of an extended standard."""
    match location:
        case (str(table), int(row), *rest):
            return " ".join([table, repr(content[table][row]["id"]), *map(str, rest[:1])])
    return " ".join(map(str, location)) or "rules"


def _content(path: Path) -> dict[str, Any]:
    """A file's tables, laid over those of the standard that it extends: a row replaces the one with its id."""
    try:
        if path.stat().st_size > MAX_RULES_BYTES:
            raise InputError(f"{path} is too large for a rules file, which may have {MAX_RULES_BYTES >> 20} MiB")
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"cannot read the rules in {path}: save it as UTF-8") from None
    except (OSError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"cannot read the rules in {path}: {error}") from None
    own = {table: _rows_by_id(path, table, content.get(table, [])) for table in _TABLES}
    if "extends" not in content:
        return content
    base = _content(_shipped_path(content.pop("extends")))
    removed = content.pop("remove", [])
    if not isinstance(removed, list):
        raise InputError(f"{path}: `remove` must be a list of ids, in [ ]")
    known = [row["id"] for table in _TABLES for row in base.get(table, ())]
    if unknown := [name for name in removed if name not in known]:
        raise InputError(f"{path}: cannot remove {unknown[0]!r}, because {base['name']} has no such row")
    for table in _TABLES:
        kept = {row["id"]: row for row in base.get(table, ()) if row["id"] not in removed}
        content[table] = list((kept | own[table]).values())
    return {"needs_like_part": base.get("needs_like_part", False)} | content


def _rows_by_id(path: Path, table: str, rows: object) -> dict[str, dict[str, Any]]:
    if not isinstance(rows, list) or not all(isinstance(row, dict) and isinstance(row.get("id"), str) for row in rows):
        raise InputError(f"{path}: each row must be a [[{table}]] with an id in quotes")
    if repeated := [name for name, count in Counter(row["id"] for row in rows).items() if count > 1]:
        raise InputError(f"{path}: two {table} have the id {repeated[0]!r}; give each its own")
    return {row["id"]: row for row in rows}
