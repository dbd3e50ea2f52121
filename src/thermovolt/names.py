"""File and asset names as they are shown, compared and sorted."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Protocol

from thermovolt.messages import message

ASSET_JOINER = " + "
"""Stands between the names of assets that share an image."""
_DIGITS = 20
_NAMES_SHOWN = 3


def printable(text: str) -> str:
    """The text, with any bytes of a file name that are not UTF-8 spelled out so that it can be stored and shown."""
    return text.encode("utf-8", "backslashreplace").decode()


def folded(text: str) -> str:
    """Equal for names that differ only in letter case, spacing or how their characters are composed."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def name_key(asset: str | None, phase: str | None) -> str:
    return f"{folded(asset or '')}\n{folded(phase or '')}"


class Placed(Protocol):
    """Anything that is about one asset."""

    @property
    def bay(self) -> str | None: ...
    @property
    def asset(self) -> str | None: ...
    @property
    def phase(self) -> str | None: ...


class Assets:
    """Tells assets apart by bay and name. One with no bay is taken to be in the only bay that has its name."""

    def __init__(self, known: Iterable[Placed]) -> None:
        self._bays: defaultdict[str, set[str]] = defaultdict(set)
        for item in known:
            if item.asset and item.bay:
                self._bays[folded(item.asset)].add(folded(item.bay))

    def is_ambiguous(self, item: Placed) -> bool:
        return not item.bay and len(self._bays[folded(item.asset or "")]) > 1

    def key(self, item: Placed) -> str:
        """Equal for the same phase of the same asset."""
        bays = self._bays[folded(item.asset or "")]
        bay = folded(item.bay) if item.bay else min(bays) if len(bays) == 1 else ""
        return f"{bay}\n{name_key(item.asset, item.phase)}"


def some_of(names: Sequence[str]) -> str:
    """The first few, and how many more there are."""
    more = len(names) - _NAMES_SHOWN
    shown = ", ".join(names[:_NAMES_SHOWN])
    return message("{names} and {more} more", names=shown, more=more) if more > 0 else shown


def sort_key(name: str) -> str:
    """Sorts IR_9 before IR_10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(_DIGITS), folded(name))
