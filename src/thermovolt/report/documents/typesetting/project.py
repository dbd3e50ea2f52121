"""Running Typst on a report's pieces."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import typst

from thermovolt.report.documents.typesetting.pieces import Json, Piece, grouped

PART_MB = 45
_COMPILATIONS_REMEMBERED = 11
"""Typst's Python binding drops what it has cached only once ten further compilations have not used it."""


@dataclass(frozen=True)
class Place:
    page: int
    """From 0."""
    down_pt: float


@dataclass(frozen=True)
class Part:
    pdf: bytes
    page_count: int
    """Any later page of the PDF is unfinished, and is set again in the next part."""
    pieces: Sequence[Piece]
    places: dict[int, Place]
    """By the piece's index; of headings, findings, figures and rows."""


class Project:
    """The folder that Typst reads."""

    def __init__(self, folder: Path, fonts: typst.Fonts, common: Json, stand_ins: dict[int, str]) -> None:
        self._folder, self._fonts, self._common, self._stand_ins = folder, fonts, common, stand_ins
        self._main = folder / "report.typ"
        self._main.write_bytes((files("thermovolt.report.documents") / "templates" / self._main.name).read_bytes())

    def whole(self, pieces: Sequence[Piece]) -> bytes:
        return self._compiled("whole", grouped(pieces, marked=False))[0]

    def footers(self, page_count: int) -> bytes:
        """Pages that are empty but for their footers, which no part can number."""
        return self._compiled("footers", [], page_count)[0]

    def parts(self, pieces: Sequence[Piece]) -> Iterator[Part]:
        """Each ends where a page of the whole would."""
        start = 0
        while start < len(pieces):
            end, memory_mb = start, 0.0
            while end < len(pieces) and memory_mb < PART_MB:
                memory_mb, end = memory_mb + pieces[end].memory_mb, end + 1
            some = pieces[start:end]
            pdf, layout = self._compiled("part", grouped(some))
            places = {index: Place(page - 1, down_pt) for index, page, down_pt in layout["places"]}
            cut = None if end == len(pieces) or pieces[end].new_page else _last_page_start(some, places)
            yield Part(pdf, places[cut].page if cut else layout["pages"], some[:cut], places)
            start += cut or len(some)

    def _compiled(self, mode: str, items: list[Json], page_count: int = 0) -> tuple[bytes, Json]:
        data = self._common | {"mode": mode, "items": items, "page_count": page_count}
        text = json.dumps(data, ensure_ascii=False)
        (self._folder / "report.json").write_text(text.translate(self._stand_ins) if self._stand_ins else text, "utf-8")
        compiler = typst.Compiler(self._main, root=self._folder, font_paths=self._fonts)
        pdf = compiler.compile(pdf_tags=mode == "whole")
        assert isinstance(pdf, bytes)
        layout = json.loads(compiler.query("<layout>", "value", one=True)) if mode == "part" else {}
        for _ in range(_COMPILATIONS_REMEMBERED):
            typst.compile(b"", font_paths=self._fonts, format="svg")
        return pdf, layout


def _last_page_start(pieces: Sequence[Piece], places: dict[int, Place]) -> int | None:
    """The last piece that opens a page, with nothing running on from the page before."""
    for index in range(len(pieces) - 1, 0, -1):
        follows_whole = pieces[index - 1].unbroken and index in places
        if pieces[index].new_page or (follows_whole and places[index].page > places[index - 1].page):
            return index
    return None
