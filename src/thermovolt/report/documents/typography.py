"""What the paged documents share: where a line may not break, how wide a column must be, what stays on one page."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from thermovolt.report.content import blocks
from thermovolt.report.wording import plain

TEXT_PT, SMALL_PT = 8.4, 7.2
THUMBNAIL_PT = 28.5

_BINDING_SPACE = re.compile(
    r""" [ ] (?:
        (?<=\d[ ]) (?=(?:°[CF]|K|%|k?[AV]|m/s|m|px) (?![A-Za-zÀ-ÿ]))  # before a unit
        | (?<=[≈≥≤±<>][ ]) (?=[−+]?\d)  # after a sign
        | (?<=T\d[ ]) (?=−) | (?<=−[ ]) (?=T\d) | (?=δ$)  # in a symbol
        | (?=·[ ]) | (?=[A-Z](?:$|[ ]·)) | (?<=[A-Z][ ]) (?=相)  # before a list's dot, and in a phase's name
    )""",
    re.VERBOSE,
)
_WORD = re.compile(r"[^ \n\u2e80-\uffff]+")
"""Chinese breaks anywhere."""
_LONGEST_UNBROKEN = 18
"""Characters. A longer word is a file's name or the like, and is broken to fit."""
_EM_OF_CHARACTER = (
    dict.fromkeys("ijlíI.,:;'’ \xa0", 0.36) | dict.fromkeys("frt()/-°", 0.5) | dict.fromkeys("mwMW%≈≥≤", 1.05)
)
_CAPITAL_EM, _OTHER_EM, _REGULAR_PER_BOLD = 0.82, 0.71, 0.94
"""As in DejaVu Sans Bold, the widest of the report's fonts."""
_BADGE_PADDING_PT = 8
_NAME_AND_VALUE = (1, 2.2)
_LONG_TEXT, _MOST_SIGNED, _LINE = 600, 2200, 30
"""Characters."""


def printed(text: str) -> str:
    """With control characters spelled out, and each figure bound to its sign and its unit."""
    return _BINDING_SPACE.sub("\xa0", plain(text))


@lru_cache(maxsize=4096)
def width_em(text: str) -> float:
    """At most, in bold."""
    return sum(_EM_OF_CHARACTER.get(character) or _width_em(character) for character in text)


def table_widths(
    columns: Sequence[blocks.Column], rows: Iterable[Sequence[blocks.Cell]], total_pt: float, gap_pt: float
) -> list[float]:
    least_pt = [_widest_word_em(column.title) * SMALL_PT for column in columns]
    for row in rows:
        least_pt = [max(least, _least_pt(cell)) for least, cell in zip(least_pt, row, strict=True)]
    return _shared_out(total_pt, [column.width for column in columns], [least + gap_pt for least in least_pt])


def fact_widths(facts: blocks.FactList, total_pt: float, gap_pt: float) -> list[float]:
    """Of the names and of the values."""
    name_em = max((_widest_word_em(fact.name) for fact in facts.facts), default=0)
    return _shared_out(total_pt, _NAME_AND_VALUE, [name_em * _REGULAR_PER_BOLD * TEXT_PT + gap_pt, 0])


def tile_widths(tiles: Sequence[blocks.Tile], value_pt: float, total_pt: float, gap_pt: float) -> list[float]:
    least_pt = [max(_widest_word_em(tile.value) * value_pt, _widest_word_em(tile.name) * SMALL_PT) for tile in tiles]
    return _shared_out(total_pt, [1] * len(tiles), [least + gap_pt for least in least_pt])


def is_long(cells: Iterable[blocks.Cell]) -> bool:
    """Whether a row may run over the end of a page, and not move whole to the next."""
    return any(
        len(cell.text) + len(cell.detail) + _LINE * (cell.text + cell.detail).count("\n") > _LONG_TEXT for cell in cells
    )


def page_groups(content: Iterable[blocks.Block]) -> Iterator[list[blocks.Block]]:
    """Each block by itself, but signatures with the short blocks before them: alone on a page they sign nothing."""
    held: list[blocks.Block] = []
    for block in content:
        if isinstance(block, blocks.Signatures):
            while sum(map(_characters, held)) > _MOST_SIGNED:
                yield [held.pop(0)]
            yield [*held, block]
            held = []
        elif isinstance(block, blocks.SideBySide | blocks.Callout):
            held.append(block)
        else:
            yield from ([each] for each in (*held, block))
            held = []
    yield from ([each] for each in held)


def _characters(block: blocks.Block) -> int:
    """A line's end counts as several."""
    if isinstance(block, blocks.SideBySide):
        return sum(len(fact.value) + _LINE for each in block.lists for fact in each.facts)
    return sum(len(line) + _LINE for line in block.lines) if isinstance(block, blocks.Callout) else 0


def _least_pt(cell: blocks.Cell) -> float:
    if cell.jpeg:
        return THUMBNAIL_PT
    detail_pt = _widest_word_em(cell.detail) * _REGULAR_PER_BOLD * SMALL_PT
    if cell.tone:
        badge_em = width_em(cell.text) if len(cell.text) <= _LONGEST_UNBROKEN else _widest_word_em(cell.text)
        return max(detail_pt, badge_em * SMALL_PT + _BADGE_PADDING_PT)
    return max(detail_pt, _widest_word_em(cell.text) * TEXT_PT * (1 if cell.bold or cell.link else _REGULAR_PER_BOLD))


@lru_cache(maxsize=4096)
def _widest_word_em(text: str) -> float:
    words = _WORD.findall(printed(text))
    return max((width_em(word) for word in words if len(word) <= _LONGEST_UNBROKEN), default=2)


def _width_em(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1
    return _CAPITAL_EM if character.isupper() else _OTHER_EM


def _shared_out(total: float, shares: Sequence[float], least: Sequence[float]) -> list[float]:
    """In proportion to the shares, but none under its least while there is room."""
    if sum(least) >= total:
        return [total * each / sum(least) for each in least]
    free = set(range(len(shares)))
    while True:
        spare = total - sum(each for index, each in enumerate(least) if index not in free)
        per_share = spare / sum(shares[index] for index in free)
        if not (short := {index for index in free if shares[index] * per_share < least[index]}):
            return [share * per_share if index in free else least[index] for index, share in enumerate(shares)]
        free -= short
