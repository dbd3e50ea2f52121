"""What is the same for every survey, with its names in the page's language."""

from fastapi import APIRouter

from thermovolt.formats import SUFFIXES
from thermovolt.messages import message
from thermovolt.palettes import PALETTE_NAMES, palette
from thermovolt.records import terms
from thermovolt.records.base import Record
from thermovolt.records.equipment import FAMILY_OF_KIND, UNKNOWN_KIND
from thermovolt.report import wording
from thermovolt.web.review.language import PageLanguage
from thermovolt.web.review.materials import MATERIALS, Material

router = APIRouter()

SHAPES = {"spot": message("spot"), "box": message("box"), "ellipse": message("ellipse"), "line": message("line")}
_PALETTES = {
    "iron": message("Iron"),
    "white_hot": message("White hot"),
    "black_hot": message("Black hot"),
    "rainbow": message("Rainbow"),
    "rainbow_hc": message("Rainbow HC"),
    "spectrum": message("Spectrum"),
    "lava": message("Lava"),
    "arctic": message("Arctic"),
    "amber": message("Amber"),
}
"""The cameras' palettes. Those of plotting libraries have proper names."""


class Catalogue(Record):
    palettes: dict[str, list[int]]
    """Red, green and blue of each level, coldest first."""
    palette_names: dict[str, str]
    kinds: dict[str, str]
    families: dict[str, str]
    """By kind."""
    parts: dict[str, str]
    """What can be heating."""
    words: dict[str, str]
    """For the other codes, in lower case."""
    materials: list[Material]
    suffixes: frozenset[str] = SUFFIXES


@router.get("/catalogue")
def catalogue(language: PageLanguage) -> Catalogue:
    def title(words: str) -> str:
        return wording.title(words, language)

    parts = terms.PARTS | {"insulation": message("insulation (voltage heating)")}
    words = terms.SEVERITIES | terms.VERDICTS | terms.DECISIONS | terms.CHANGES | SHAPES | {"seen": message("seen")}
    return Catalogue(
        palettes={name: palette(name).ravel().tolist() for name in PALETTE_NAMES},
        palette_names={name: title(_PALETTES[name]) if name in _PALETTES else name.title() for name in PALETTE_NAMES},
        kinds={kind: title(terms.KINDS[kind]) for kind in (*FAMILY_OF_KIND, UNKNOWN_KIND)},
        families={kind: title(terms.KINDS[family]) for kind, family in FAMILY_OF_KIND.items()},
        parts={part: title(name) for part, name in parts.items()},
        words={code: language.say(name) for code, name in words.items()},
        materials=[material.said_in(language) for material in MATERIALS],
    )
