"""Making one PDF of a report's parts, with the links, bookmarks and page numbers of the whole."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from pypdf import PageObject, PdfReader, PdfWriter
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    Fit,
    FloatObject,
    IndirectObject,
    NameObject,
    NullObject,
    StreamObject,
    TextStringObject,
)

from thermovolt.report.documents.typesetting.pieces import Piece
from thermovolt.report.documents.typesetting.project import Project

_LINK_SCHEME = "anchor:"
"""A part cannot link into another, so it links to an address that names the target."""
_HEADROOM_PT = 24


def write_joined(project: Project, pieces: Sequence[Piece], path: Path) -> None:
    writer, section = PdfWriter(), None
    targets: dict[str, ArrayObject] = {}
    for part in project.parts(pieces):
        with PdfReader(content := io.BytesIO(part.pdf)) as reader, content:
            pages = [writer.add_page(page) for page in reader.pages[: part.page_count]]
            writer.reset_translation(reader)  # Or the writer keeps every part.
        for index, piece in enumerate(part.pieces):
            if bookmark := piece.bookmark:
                page = pages[part.places[index].page]
                top = page.mediabox.height - part.places[index].down_pt + _HEADROOM_PT
                parent = section if bookmark.is_finding else None
                item = writer.add_outline_item(
                    title=bookmark.title, page_number=page, parent=parent, fit=Fit.xyz(0, top), is_open=False
                )
                section = parent or item
                view = NameObject("/XYZ"), FloatObject(0), FloatObject(top), NullObject()
                targets[bookmark.anchor] = ArrayObject([page.indirect_reference, *view])
    footers = PdfReader(io.BytesIO(project.footers(len(writer.pages))))
    for page, footer in zip(writer.pages, footers.pages, strict=True):
        _aim_links(page, targets)
        _lay_over(writer, page, footer)
    writer.pdf_header = footers.pdf_header
    writer.add_metadata(dict(footers.metadata or {}))
    writer.root_object[NameObject("/Lang")] = TextStringObject(footers.root_object["/Lang"])
    writer.write(path)


def _lay_over(writer: PdfWriter, page: PageObject, overlay: PageObject) -> None:
    """As a form XObject, since pypdf's `merge_page` takes as long to rewrite the pages as Typst to set them."""
    form = cast(StreamObject, overlay["/Contents"]).clone(writer)
    form.update(_named(Subtype=NameObject("/Form"), BBox=page.mediabox, Resources=overlay["/Resources"].clone(writer)))
    resources = DictionaryObject(cast(DictionaryObject, page["/Resources"]).items())
    forms = DictionaryObject(resources.get("/XObject", DictionaryObject()).get_object().items())
    forms.update(_named(Overlay=form.indirect_reference))
    resources.update(_named(XObject=forms))
    contents = [_stream(writer, b"q\n"), page.raw_get("/Contents"), _stream(writer, b"\nQ /Overlay Do")]
    page.update(_named(Resources=resources, Contents=ArrayObject(contents)))


def _stream(writer: PdfWriter, operators: bytes) -> IndirectObject:
    stream = StreamObject()
    stream.set_data(operators)
    return writer._add_object(stream)


def _named(**entries: object) -> dict[NameObject, object]:
    return {NameObject(f"/{name}"): value for name, value in entries.items()}


def _aim_links(page: PageObject, targets: dict[str, ArrayObject]) -> None:
    for link in (each.get_object() for each in page.annotations or ()):
        link[NameObject("/Dest")] = targets[link.pop("/A").get_object()["/URI"].removeprefix(_LINK_SCHEME)]
