"""The unit that the text around a grid of numbers states."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from thermovolt.messages import both, message
from thermovolt.records.errors import ReadError
from thermovolt.records.read_options import Unit

StatedUnit = Literal[Unit, "counts", "radiance"]

_GLANCE_CHARACTERS = 300
_CODE_PAGES = ("cp1252", "gbk", "big5", "shift_jis", "euc_kr", "cp1251")
"""Makers' programs save in the computer's own code page and do not say which. The words for units differ in each."""
_UNDECODED = re.compile("[\udc80-\udcff]")
_UNIT = r"\b(?:units?|einheit|unidade?|unit[éà]|единиц\w+(?: измерения)?)\b|[单單単]位|단위"
_DEGREES = r"(?:[°º˚\ufffd] ?|(?<![a-z])(?:deg(?:rees?)?|grad(?:os|i)?|graus)[ ._]?)"
_INTRODUCTION = r"[(\[]|\b(?:in|en|em|temp\w*)\W{1,4}|温度\W{1,4}"


def _spelling(words: str, letter: str, after_number: bool = True) -> re.Pattern[str]:
    """The unit's name, or its letter where that can mean nothing else. `C:` is a drive."""
    introduced = _INTRODUCTION + (r"|\.\d+ ?" if after_number else "|^")
    letters = rf"(?:{_DEGREES}|(?:{_UNIT})\W{{1,4}})[{letter}]|(?:{introduced})(?-i:[{letter}])"
    return re.compile(rf"{words}|(?:{letters})(?![a-z\u0430-\u044f\d:])", re.IGNORECASE)


_SPELLINGS: dict[StatedUnit, re.Pattern[str]] = {
    "C": _spelling("celsius|cent[ií]grad|℃|[摄攝摂]氏|섭씨|цельси", "C\N{CYRILLIC CAPITAL LETTER ES}"),
    "F": _spelling("fahrenheit|℉|[华華]氏|화씨|фаренгейт", "F"),
    "K": _spelling(rf"(?:{_UNIT}|{_INTRODUCTION}|^)\W{{0,4}}kelvins?\b|开尔文|开氏|ケルビン", "K", after_number=False),
    "counts": re.compile(
        rf"(?:{_UNIT})\W.*\b(?:counts?|raw|signal|adu|dn|digital levels?)\b|灰度值|AD值", re.IGNORECASE
    ),
    "radiance": re.compile(r"\b(?:ir)?radiance\b|\bW ?/ ?\(?(?:sr|c?m.{0,3}sr)|辐射?亮度", re.IGNORECASE),
}
_ABOUT_THE_UNIT = re.compile(_UNIT, re.IGNORECASE)


def stated_unit(lines: Iterable[str], given: Unit | None) -> StatedUnit | None:
    """A line that is about the unit outranks one that merely has one. A file's path has none."""
    starts = [text for line in lines for text in _readings(line[:_GLANCE_CHARACTERS]) if "\\" not in text]
    for searched in (list(filter(_ABOUT_THE_UNIT.search, starts)), starts):
        units = [unit for unit, spelling in _SPELLINGS.items() if any(map(spelling.search, searched))]
        if len(units) == 1:
            return units[0]
    if units and given is None:
        raise ReadError(
            message("the file's text names the units {units}; say which", units=both(units)).at_terminal(
                "say which with --input-unit", instead_of="say which"
            )
        )
    return None


def _readings(line: str) -> Iterator[str]:
    if not _UNDECODED.search(line):
        return iter([line])
    stored = line.encode("utf-8", "surrogateescape")
    return (stored.decode(page, "ignore") for page in _CODE_PAGES)
