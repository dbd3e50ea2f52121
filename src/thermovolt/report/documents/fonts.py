"""Which fonts print a text, and what to say where none can."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

import typst
import uharfbuzz as harfbuzz
from babel import Locale

from thermovolt.messages import message
from thermovolt.report.theme import CHINESE_FONTS, FONTS

_SIMPLIFIED_CHINESE = "热检测严项页。"
"""A Japanese or a traditional font lacks most of these."""
_REGULAR = 400
_TYPST_OWN_FONT = "Libertinus Serif"
_IN_TYPST_OWN_FONTS = re.compile("[\t\n -~\xa0-\u017f\u0391-\u03a1\u03a3-\u03c9\u0400-\u045f–—’“”…ⁿ−≈≤≥]")
_LAST_RESORT = re.compile("last ?resort", re.IGNORECASE)
"""A font, such as macOS has, that claims every character and draws a box for each."""
_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_FONT_OF_SCRIPT: dict[str | None, str] = (
    dict.fromkeys(("Hani", "Hira", "Kana", "Hang", "Bopo"), "Noto Sans CJK")
    | dict.fromkeys(("Latn", "Grek", "Cyrl"), "Noto Sans")
    | {"Beng": "Noto Sans Bengali", "Orya": "Noto Sans Oriya", None: "Noto Sans Symbols / Noto Emoji"}
)
"""By ISO 15924 code. Other scripts have a Noto font under their English name."""


def preferred_families(fonts: typst.Fonts) -> list[str]:
    installed = set(fonts.families())
    return [family for family in (*FONTS, *CHINESE_FONTS, _TYPST_OWN_FONT) if family in installed]


def missing_characters(text: str, fonts: typst.Fonts) -> set[str]:
    """Those that no installed font has. Fonts are opened only until every character is found."""
    missing = {character for character in set(text) if _needs_a_system_font(character)}
    faces = [face for face in fonts.fonts() if face.path and not _LAST_RESORT.search(face.family)]
    preferred = preferred_families(fonts)
    faces.sort(key=lambda face: (face.family not in preferred, face.style != "normal", abs(face.weight - _REGULAR)))
    # A family's upright face has the most characters, so it speaks for the family.
    upright: dict[str, typst.FontInfo] = {}
    for face in faces:
        upright.setdefault(face.family, face)
    for face in upright.values():
        if not missing:
            break
        with suppress(harfbuzz.HarfBuzzError):
            covered = harfbuzz.Face(harfbuzz.Blob.from_file_path(face.path), face.index).unicodes
            missing = {character for character in missing if ord(character) not in covered}
    return missing


def can_print_chinese() -> bool:
    return not missing_characters(_SIMPLIFIED_CHINESE, typst.Fonts())


def code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def missing_font_notice(missing: Iterable[str]) -> str:
    wanted = sorted(set(map(_noto_font_for, missing)))
    return message(
        "No installed font has some of the report’s characters, so the PDF gives their codes, such as {example}."
        " Install {fonts}, then write it again.",
        example=code_point(min(missing)),
        fonts=", ".join(wanted),
    )


def _noto_font_for(character: str) -> str:
    if unicodedata.name(character, "").startswith("COMBINING"):
        return "Noto Sans"
    text = harfbuzz.Buffer()
    text.add_str(character)
    text.guess_segment_properties()
    return _FONT_OF_SCRIPT.get(text.script) or f"Noto Sans {Locale('en').scripts.get(text.script, text.script)}"


def _needs_a_system_font(character: str) -> bool:
    invisible = unicodedata.category(character) in ("Cf", "Zl", "Zp") or _VARIATION_SELECTOR.match(character)
    return not invisible and not _IN_TYPST_OWN_FONTS.match(character)
