"""File and asset names as they are shown, compared and sorted."""

import re
import unicodedata

ASSET_JOINER = " + "
"""Stands between the names of assets that share an image."""
_DIGITS = 20


def printable(text: str) -> str:
    """The text, with any bytes of a file name that are not UTF-8 spelled out so that it can be stored and shown."""
    return text.encode("utf-8", "backslashreplace").decode()


def folded(text: str) -> str:
    """Equal for names that differ only in letter case, spacing or how their characters are composed."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def asset_key(asset: str, phase: str | None) -> str:
    return f"{folded(asset)}\n{folded(phase or '')}"


def sort_key(name: str) -> str:
    """Sorts IR_9 before IR_10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(_DIGITS), folded(name))
