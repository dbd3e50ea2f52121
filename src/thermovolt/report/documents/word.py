"""`report.docx`: the same report with real headings and tables, to edit in Word or LibreOffice."""

import io
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from itertools import count, islice
from pathlib import Path
from typing import Any

import docx
import typst
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.image.image import Image as WordImage
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.shape import CT_Inline
from docx.parts.image import ImagePart
from docx.shared import Emu, Mm, Pt, RGBColor
from docx.table import _Cell, _Row
from docx.text.paragraph import Paragraph
from PIL import Image

from thermovolt.report.content import blocks
from thermovolt.report.content.sections import build_report
from thermovolt.report.content.survey import Survey
from thermovolt.report.theme import COLOURS
from thermovolt.report.wording import plain

_PAPER_MM = {"a4": (210, 297), "letter": (215.9, 279.4)}
_MARGIN = Mm(16)
_CELL_PADDING = Mm(4)
_LOGO_BOUNDS = Mm(48), Mm(16)
_THUMBNAIL_BOUNDS = Mm(24), Mm(18)
_SMALL_THUMBNAIL_BOUNDS = Mm(11), Mm(9)
_NO_PICTURE_MARGINS = dict.fromkeys(("distT", "distB", "distL", "distR"), "0")
_CARDS_ACROSS = 6
_STYLES = {"Normal": 8.5, "Footer": 7.5, "Title": 22, "Heading 1": 15, "Heading 2": 13, "Heading 3": 9.5}
_SMALL_PT, _TILE_PT = 7.5, 12
_RASTER_PPI, _RASTER_QUALITY = 90, 88
_RASTER_PAGE = b"#set page(width: auto, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg))"


def write_docx(survey: Survey, path: Path) -> None:
    report = build_report(survey)
    writer = _Writer(report)
    for section in report.sections:
        writer.heading(section.title, 1, new_page=section.new_page)
        if section.introduction:
            writer.paragraph(section.introduction)
        writer.lay_out(section.blocks)
    writer.document.save(str(path))


class _Writer:
    def __init__(self, report: blocks.Report) -> None:
        self.document = docx.Document()
        self._fonts = typst.Fonts()
        self._picture_numbers = count(1)
        page = self.document.sections[0]
        page.page_width, page.page_height = map(Mm, _PAPER_MM[report.paper])
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
        page.footer_distance = Emu(_MARGIN // 2)
        self._width = Mm(_PAPER_MM[report.paper][0]) - 2 * _MARGIN
        for name, size_pt in _STYLES.items():
            font = self.document.styles[name].font
            self.document.styles[name].element.get_or_add_rPr().remove_all("w:rFonts")  # The theme's font would win.
            font.name, font.size, font.color.rgb = (
                "Arial",
                Pt(size_pt),
                _rgb("accent" if name == "Heading 3" else "ink"),
            )
        spacing = self.document.styles["Normal"].paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(2), Pt(2), 1
        properties = self.document.core_properties
        properties.title, properties.author, properties.comments = plain(report.title)[:255], "", ""
        footer = page.footer.paragraphs[0]
        _write(footer, f"{report.footer} · page ")
        footer._p.append(_xml("w:fldSimple", instr="PAGE"))
        if report.logo_png:
            self._add_picture(self.document.add_paragraph(), report.logo_png, _LOGO_BOUNDS)
        self.heading(report.title, 0)
        if report.subtitle:
            _write(self.document.add_paragraph(), report.subtitle, "muted", _TILE_PT)

    def heading(self, text: str, level: int, *, new_page: bool = False) -> None:
        if text:
            self.document.add_heading(plain(text), level).paragraph_format.page_break_before = new_page

    def paragraph(self, text: str) -> None:
        _write(self.document.add_paragraph(), text)

    def lay_out(self, content: Iterable[blocks.Block]) -> None:
        for index, block in enumerate(content):
            match block:
                case blocks.FindingPage():
                    self.heading(f"{block.number}. {block.title}", 2, new_page=index > 0)
                    line = self.document.add_paragraph()
                    for badge in block.badges:
                        _write(line, f"{badge.text}   ", badge.tone, bold=True)
                    _write(line, block.subtitle, "muted")
                    self.lay_out(block.blocks)
                case blocks.Table():
                    self._table(block)
                case blocks.SideBySide():
                    self._facts(block.lists)
                case blocks.Callout():
                    line = self.document.add_paragraph()
                    _write(line, f"{block.title}: ", block.tone, bold=True)
                    _write(line, "\n".join(block.lines))
                case blocks.Tiles():
                    self._tiles(block.tiles)
                case blocks.ShareBar():
                    self.paragraph("Images: " + ", ".join(share.text for share in block.shares))
                case blocks.Figures():
                    self._figures(block.figures)
                case blocks.Gallery():
                    self._gallery(block)
                case blocks.Signatures():
                    self._signatures(block)

    def _rows(self, widths: Sequence[float], *, ruled: bool = False) -> Iterator[_Row]:
        """Start a table, and add a row to it at each step."""
        table = self.document.add_table(0, len(widths))
        table.autofit = False
        if ruled:
            borders = _xml("w:tblBorders")
            borders.extend(
                _xml(edge, val="single", sz="4", color=COLOURS["rule"][1:]) for edge in ("w:bottom", "w:insideH")
            )
            table._tbl.tblPr.insert_element_before(borders, "w:tblLayout")
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Emu(round(self._width * width / sum(widths)))
        # Word joins tables that touch.
        self.document.add_paragraph().paragraph_format.line_spacing = Pt(2)
        blank = table.add_row()._tr
        table._tbl.remove(blank)
        while True:
            row = deepcopy(blank)
            table._tbl.append(row)
            yield _Row(row, table)

    def _add_picture(self, line: Paragraph, content: bytes, bounds: tuple[int, int]) -> None:
        """python-docx's own way searches the whole document for each picture, which takes minutes for thousands."""
        picture, number = WordImage.from_blob(content), next(self._picture_numbers)
        part = ImagePart.from_image(picture, PackURI(f"/word/media/image{number}.{picture.ext}"))
        link = self.document.part.rels.add_relationship(RELATIONSHIP_TYPE.IMAGE, part, f"picture{number}")
        scale = min(bounds[0] / picture.px_width, bounds[1] / picture.px_height)
        width, height = Emu(round(scale * picture.px_width)), Emu(round(scale * picture.px_height))
        inline = CT_Inline.new_pic_inline(number, link.rId, part.filename, width, height)
        inline.attrib.update(_NO_PICTURE_MARGINS)
        line.add_run()._r.add_drawing(inline)

    def _table(self, table: blocks.Table) -> None:
        self.heading(table.title, 3)
        rows = self._rows([column.width for column in table.columns], ruled=True)
        header = next(rows)
        header._tr.get_or_add_trPr().append(_xml("w:tblHeader"))
        for column, cell in zip(table.columns, header.cells, strict=True):
            _write(_line(cell, right=column.numeric), column.title, "muted", bold=True)
        for contents, row in zip(table.rows, rows, strict=False):
            for column, content, cell in zip(table.columns, contents, row.cells, strict=True):
                line = _line(cell, right=column.numeric)
                if content.jpeg:
                    self._add_picture(line, content.jpeg, _SMALL_THUMBNAIL_BOUNDS)
                _write(line, content.text, content.tone, bold=bool(content.tone))
                _write_under(line, content.detail)

    def _facts(self, lists: Sequence[blocks.FactList]) -> None:
        rows = self._rows([1, 2.1] * len(lists), ruled=True)
        for facts, cell in zip(lists, next(rows).cells[::2], strict=True):
            _write(_line(cell), facts.title, "accent", bold=True)
        for index, row in enumerate(islice(rows, max(len(facts.facts) for facts in lists))):
            cells = row.cells
            for facts, name, value in zip(lists, cells[::2], cells[1::2], strict=True):
                for fact in facts.facts[index : index + 1]:
                    _write(_line(name), fact.name, "muted")
                    _write(_line(value), fact.value)

    def _tiles(self, tiles: Sequence[blocks.Tile]) -> None:
        for tile, cell in zip(tiles, next(self._rows([1] * len(tiles))).cells, strict=True):
            cell._tc.get_or_add_tcPr().append(_xml("w:shd", val="clear", fill=COLOURS["wash"][1:]))
            _write(_line(cell), tile.value, tile.tone, _TILE_PT, bold=True)
            _write_under(_line(cell), tile.name)

    def _figures(self, figures: Sequence[blocks.Figure]) -> None:
        for figure, cell in zip(figures, next(self._rows([figure.width for figure in figures])).cells, strict=True):
            # Word cannot be relied on to show SVG.
            png = typst.compile(
                _RASTER_PAGE, font_paths=self._fonts, format="png", ppi=_RASTER_PPI, sys_inputs={"svg": figure.svg}
            )
            jpeg = io.BytesIO()
            Image.open(io.BytesIO(png)).convert("RGB").save(jpeg, "JPEG", quality=_RASTER_QUALITY)
            self._add_picture(_line(cell), jpeg.getvalue(), ((cell.width or 0) - _CELL_PADDING, self._width))
            _write_under(_line(cell), figure.caption)

    def _gallery(self, gallery: blocks.Gallery) -> None:
        rows = self._rows([1, 5] if gallery.wordy else [1] * _CARDS_ACROSS)
        cells = (cell for row in rows for cell in row.cells)
        for card, cell in zip(gallery.cards, cells, strict=False):
            if card.jpeg:
                self._add_picture(_line(cell), card.jpeg, _THUMBNAIL_BOUNDS)
            line = _line(next(cells)) if gallery.wordy else cell.add_paragraph()
            _write(line, card.name, size_pt=_SMALL_PT, bold=True)
            _write_under(line, "\n".join(card.lines))

    def _signatures(self, block: blocks.Signatures) -> None:
        self.heading("Sign-off", 3)
        self.paragraph(block.statement)
        for signer, cell in zip(block.signers, next(self._rows([1] * len(block.signers))).cells, strict=True):
            _write(_line(cell), f"\n\n\n{'_' * 44}\n{signer.name}  ", bold=True)
            _write(_line(cell), signer.value)
            _write_under(_line(cell), "Signature and date")


def _line(cell: _Cell, *, right: bool = False) -> Paragraph:
    paragraph: Paragraph = cell.paragraphs[0]
    if right:
        paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    return paragraph


def _write(
    line: Paragraph, text: str, colour: str | None = None, size_pt: float | None = None, *, bold: bool = False
) -> None:
    font = line.add_run(plain(text)).font
    if bold:
        font.bold = True
    if colour:
        font.color.rgb = _rgb(colour)
    if size_pt:
        font.size = Pt(size_pt)


def _write_under(line: Paragraph, text: str) -> None:
    if text:
        _write(line, f"\n{text}", "muted", _SMALL_PT)


def _rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(COLOURS[colour][1:])


def _xml(tag: str, **attributes: str) -> Any:
    return OxmlElement(tag, {qn(f"w:{name}"): value for name, value in attributes.items()})
