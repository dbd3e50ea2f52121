"""A report as `report.typ` reads it: a flat list of pieces, so that it can be cut at almost any page."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass
from itertools import count, groupby, islice
from pathlib import Path
from typing import Any

from thermovolt.report.content import blocks
from thermovolt.report.documents import typography

Json = dict[str, Any]

_TEXT_WIDTH_PT = {"a4": 504.5, "letter": 521.2}
_GAP_PT, _LIST_GAP_PT, _TILE_GAP_PT = 10, 16, 16
_TILE_PT, _FINDING_TILE_PT = 22, 11.5
_CARDS_ACROSS, _WORDY_CARDS_ACROSS = 7, 2
_SUFFIX_OF_FIELD = {"svg": ".svg", "jpeg": ".jpg", "logo_png": ".png"}
_MB_OF_FIELD = {"svg": 1.1, "jpeg": 0.15, "logo_png": 1.1}
_MB_PER_TEXT, _MB_PER_CHARACTER = 0.004, 0.0004
"""Roughly what Typst holds for each. It keeps every picture decoded."""


@dataclass(frozen=True)
class Bookmark:
    title: str
    is_finding: bool
    anchor: str


@dataclass(frozen=True)
class Piece:
    data: Json
    memory_mb: float = 0
    """0 for what must not be the last of a part."""
    new_page: bool = False
    unbroken: bool = False
    """It lies on one page."""
    bookmark: Bookmark | None = None
    table: Json | None = None
    """If it is a row."""


class Flattener:
    """Each picture becomes a file in the folder."""

    def __init__(self, report: blocks.Report, folder: Path) -> None:
        self.characters: set[str] = set()
        """All that the pieces print."""
        self._report, self._folder = report, folder
        self._width_pt = _TEXT_WIDTH_PT[report.paper]
        self._numbers = count()
        self._memory_mb = 0.0

    def pieces(self) -> Iterator[Piece]:
        report = self._report
        logo = self.as_json(report.logo_png, "logo_png")
        yield Piece({"block": "Banner", "logo_png": logo, "subtitle": self.as_json(report.subtitle)})
        for section in report.sections:
            words = {name: self.as_json(getattr(section, name)) for name in ("anchor", "title", "introduction")}
            bookmark = Bookmark(words["title"], False, section.anchor)
            yield Piece({"block": "Heading"} | words, new_page=section.new_page, bookmark=bookmark)
            yield from self._pieces(section.blocks, _TILE_PT)

    def as_json(self, value: object, field_name: str = "") -> Any:
        if isinstance(value, str | bytes) and field_name in _SUFFIX_OF_FIELD:
            return self._file(value, field_name)
        if isinstance(value, str):
            self.characters.update(text := typography.printed(value))
            self._memory_mb += _MB_PER_TEXT + _MB_PER_CHARACTER * len(text) if text else 0
            return text
        if is_dataclass(value):
            return {"block": type(value).__name__} | self._members(value)
        return [self.as_json(item) for item in value] if isinstance(value, Iterable) else value

    def _file(self, content: str | bytes, field_name: str) -> str:
        name = f"{next(self._numbers)}{_SUFFIX_OF_FIELD[field_name]}"
        if isinstance(content, str) and not content.isascii():
            self.characters.update(content)
        (self._folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        self._memory_mb += _MB_OF_FIELD[field_name]
        return name

    def _members(self, record: Any, without: str = "") -> Json:
        names = (field.name for field in fields(record) if field.name != without)
        return {name: self.as_json(getattr(record, name), name) for name in names}

    def _piece(self, data: Json, **properties: Any) -> Piece:
        """It weighs what was converted since the last."""
        memory_mb, self._memory_mb = self._memory_mb, 0
        return Piece(data, memory_mb, **properties)

    def _pieces(self, content: Iterable[blocks.Block], tile_pt: float) -> Iterator[Piece]:
        kept = ((block, block is not group[-1]) for group in typography.page_groups(content) for block in group)
        for index, (block, keep) in enumerate(kept):
            match block:
                case blocks.FindingPage():
                    yield self._finding(block, new_page=index > 0)
                case blocks.Table():
                    yield from self._rows(block)
                case blocks.Gallery():
                    across, cards = _WORDY_CARDS_ACROSS if block.wordy else _CARDS_ACROSS, iter(block.cards)
                    while some := self.as_json(islice(cards, across)):
                        data = {"block": "Cards", "cards": some, "across": across, "wordy": block.wordy}
                        yield self._piece(data, unbroken=True)
                case _:
                    data = self.as_json(block) | self._measures(block, tile_pt) | {"keep": keep}
                    yield Piece(data) if keep else self._piece(data, unbroken=isinstance(block, blocks.Figures))

    def _measures(self, block: blocks.Block, tile_pt: float) -> Json:
        if isinstance(block, blocks.SideBySide):
            each_pt = (self._width_pt + _LIST_GAP_PT) / len(block.lists) - _LIST_GAP_PT
            return {"widths": [typography.fact_widths(facts, each_pt, _GAP_PT) for facts in block.lists]}
        if isinstance(block, blocks.Tiles):
            widths = typography.tile_widths(block.tiles, tile_pt, self._width_pt, _TILE_GAP_PT)
            return {"widths": widths, "size": tile_pt}
        return {}

    def _finding(self, page: blocks.FindingPage, *, new_page: bool) -> Piece:
        within = list(self._pieces(page.blocks, _FINDING_TILE_PT))
        self._memory_mb += sum(piece.memory_mb for piece in within)
        data = self._members(page, without="blocks") | {"block": "FindingPage", "blocks": grouped(within, marked=False)}
        return self._piece(
            data, new_page=new_page, bookmark=Bookmark(f"{page.number}. {data['title']}", True, page.anchor)
        )

    def _rows(self, table: blocks.Table) -> Iterator[Piece]:
        rows = list(table.rows)
        widths = typography.table_widths(table.columns, rows, self._width_pt + _GAP_PT, _GAP_PT)
        widths[-1] -= _GAP_PT
        head = self._members(table, without="rows") | {"block": "Table", "widths": widths}
        for index, cells in enumerate(rows):
            is_long = typography.is_long(cells)
            data = {"cells": self.as_json(cells), "is_first": index == 0, "is_long": is_long}
            yield self._piece(data, unbroken=not is_long, table=head)


def grouped(pieces: Sequence[Piece], *, marked: bool = True) -> list[Json]:
    """With rows back in their tables. A piece's `mark` is its index, under which Typst says where it lies."""
    items: list[Json] = []
    for _, run in groupby(enumerate(pieces), key=lambda entry: id(entry[1].table)):
        entries = list(run)
        data = [
            piece.data | {"mark": index if marked else None, "new_page": piece.new_page} for index, piece in entries
        ]
        table = entries[0][1].table
        items += [table | {"rows": data, "new_page": False}] if table else data
    return items
