"""Runs, paragraphs and tables as XML text. Building them as elements takes many times the time and the memory."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from html import escape
from itertools import count

from thermovolt.languages import LanguageCode
from thermovolt.report.documents.typography import printed
from thermovolt.report.documents.wordml.package import RELATIONS
from thermovolt.report.documents.wordml.styles import CHINESE_FONT, Style, chooses_chinese_font, style_ids
from thermovolt.report.documents.wordml.template import Template
from thermovolt.report.theme import COLOURS

LANGUAGE_TAGS: dict[LanguageCode, str] = {"en": "en-GB", "zh": "en-GB", "es": "es-419", "pt": "pt-BR"}
"""Of the Latin letters. Chinese has a tag of its own."""
TWIPS_PER_PT = 20
CELL_PADDING_PT = 4

_EMU_PER_PT = 12_700
_CHINESE = re.compile("[\u3000-\u303f\u3400-\u9fff\uff00-\uff60]")
_TEXT = '<w:t xml:space="preserve">'
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006"
_PICTURE = (
    f'<w:r><w:drawing><wp:inline xmlns:wp="{_DRAWING}/wordprocessingDrawing" xmlns:a="{_DRAWING}/main"'
    ' distT="0" distB="0" distL="0" distR="0"><wp:extent {size}/><wp:docPr id="{id}" name="{id}" descr="{about}"/>'
    '<wp:cNvGraphicFramePr><a:graphicFrameLocks noChangeAspect="1"/></wp:cNvGraphicFramePr>'
    f'<a:graphic><a:graphicData uri="{_DRAWING}/picture"><pic:pic xmlns:pic="{_DRAWING}/picture">'
    '<pic:nvPicPr><pic:cNvPr id="{id}" name="{id}"/><pic:cNvPicPr/></pic:nvPicPr>'
    f'<pic:blipFill><a:blip xmlns:r="{RELATIONS}" r:embed="{{link}}"/><a:stretch><a:fillRect/></a:stretch>'
    '</pic:blipFill><pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"/>'
    "</pic:spPr></pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
)
_RULES = "".join(
    f'<w:{edge} w:val="single" w:sz="4" w:color="{COLOURS["rule"][1:]}"/>' for edge in ("bottom", "insideH")
)
_PADDING_PT = {"top": 2, "left": CELL_PADDING_PT, "bottom": 2, "right": CELL_PADDING_PT}
_NEW_PAGE = "<w:pageBreakBefore/>"
_TINT_SHARE = 0.1


class Markup:
    """Only `run` and `picture` take the user's text, and they escape it. The rest take XML."""

    def __init__(self, template: Template, language: LanguageCode) -> None:
        self._styles = {name: escape(style_id) for name, style_id in style_ids(template.styles).items()}
        self._language = f'<w:lang w:val="{LANGUAGE_TAGS[language]}" w:eastAsia="zh-CN"/>'
        font = "" if chooses_chinese_font(template.styles) else f' w:eastAsia="{CHINESE_FONT}"'
        # The hint gives the marks that both scripts have, such as quotes, their Chinese form.
        self._in_chinese = f'<w:rFonts w:hint="eastAsia"{font}/>'
        taken = template.used_ids()
        self._ids = (number for number in map(str, count(1)) if number not in taken)

    def run(
        self,
        text: str,
        colour: str | None = None,
        size_pt: float | None = None,
        *,
        bold: bool = False,
        tint: str | None = None,
    ) -> str:
        """`colour` and `tint` are names from the theme."""
        if not text:
            return ""
        properties = [self._in_chinese * bool(_CHINESE.search(text)), "<w:b/>" * bold]
        if colour:
            properties.append(f'<w:color w:val="{COLOURS[colour][1:]}"/>')
        if size_pt:
            properties.append(f'<w:sz w:val="{round(2 * size_pt)}"/>')
        if tint:
            properties.append(_shading(tint))
        words = escape(printed(text), quote=False).replace("\n", f"</w:t><w:br/>{_TEXT}")
        words = words.replace("\t", f"</w:t><w:tab/>{_TEXT}")
        return f"<w:r><w:rPr>{''.join(properties)}{self._language}</w:rPr>{_TEXT}{words}</w:t></w:r>"

    def field(self, code: str) -> str:
        return f'<w:fldSimple w:instr="{code}">{self.run("1")}</w:fldSimple>'

    def picture(self, link_id: str, width_pt: float, height_pt: float, about: str) -> str:
        size = f'cx="{round(width_pt * _EMU_PER_PT)}" cy="{round(height_pt * _EMU_PER_PT)}"'
        return _PICTURE.format(size=size, id=next(self._ids), link=link_id, about=escape(printed(about)))

    def bookmark(self, anchor: str, runs: str) -> str:
        mark = f'w:id="{next(self._ids)}"'
        return f'<w:bookmarkStart {mark} w:name="{_bookmark_name(anchor)}"/>{runs}<w:bookmarkEnd {mark}/>'

    def link(self, anchor: str, runs: str) -> str:
        return f'<w:hyperlink w:anchor="{_bookmark_name(anchor)}">{runs}</w:hyperlink>'

    def paragraph(
        self,
        runs: str,
        style: Style | None = "Report Table",
        *,
        keep: bool = False,
        new_page: bool = False,
        unnumbered: bool = False,
        overlined: bool = False,
        right: bool = False,
    ) -> str:
        """With no style it is the template's body text. To `keep` it is to put it on the page of the next."""
        properties = (
            f'<w:pStyle w:val="{self._styles[style]}"/>' if style else "",
            "<w:keepNext/>" * keep,
            _NEW_PAGE * new_page,
            '<w:numPr><w:numId w:val="0"/></w:numPr>' * unnumbered,
            '<w:pBdr><w:top w:val="single" w:sz="6" w:space="2" w:color="auto"/></w:pBdr>' * overlined,
            '<w:jc w:val="right"/>' * right,
        )
        return f"<w:p><w:pPr>{''.join(properties)}</w:pPr>{runs}</w:p>"

    def cell(self, paragraphs: str, width_pt: float, *, tint: str | None = None, span: int = 1) -> str:
        properties = f'<w:tcW w:w="{round(width_pt * TWIPS_PER_PT)}" w:type="dxa"/>'
        properties += f'<w:gridSpan w:val="{span}"/>' * (span > 1) + (_shading(tint) if tint else "")
        return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraphs}</w:tc>"

    def row(self, cells: Iterable[str], *, is_header: bool = False, may_break: bool = False) -> str:
        properties = "<w:cantSplit/>" * (not may_break) + "<w:tblHeader/>" * is_header
        return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(cells)}</w:tr>"

    def table(
        self, widths_pt: Sequence[float], rows: Iterable[str], *, ruled: bool = False, padded: bool = True
    ) -> str:
        columns = "".join(f'<w:gridCol w:w="{round(width * TWIPS_PER_PT)}"/>' for width in widths_pt)
        margins = "".join(
            f'<w:{side} w:w="{TWIPS_PER_PT * points * padded}" w:type="dxa"/>' for side, points in _PADDING_PT.items()
        )
        return (
            f'<w:tbl><w:tblPr><w:tblW w:w="{round(sum(widths_pt) * TWIPS_PER_PT)}" w:type="dxa"/>'
            f'<w:jc w:val="center"/>{f"<w:tblBorders>{_RULES}</w:tblBorders>" * ruled}<w:tblLayout w:type="fixed"/>'
            f"<w:tblCellMar>{margins}</w:tblCellMar></w:tblPr><w:tblGrid>{columns}</w:tblGrid>{''.join(rows)}</w:tbl>"
        )

    def spaced(self, elements: Iterable[str]) -> Iterator[str]:
        """Word joins tables that touch. Before a new page there is no gap, since it could spill onto a blank one."""
        follows_table = False
        for element in elements:
            if follows_table and _NEW_PAGE not in element:
                yield self.paragraph("", "Report Gap")
            follows_table = element.endswith("</w:tbl>")
            yield element

    def on_one_page(self, elements: Iterable[str], width_pt: float) -> str:
        """In a row that may not break, since LibreOffice does not keep a table with what follows it."""
        content = "".join(self.spaced(elements)) + self.paragraph("", "Report Gap")
        return self.table([width_pt], [self.row([self.cell(content, width_pt)])], padded=False)


def _bookmark_name(anchor: str) -> str:
    return anchor.replace("-", "_")


@cache
def _shading(tone: str) -> str:
    tint = bytes(round(255 - _TINT_SHARE * (255 - level)) for level in bytes.fromhex(COLOURS[tone][1:]))
    return f'<w:shd w:val="clear" w:color="auto" w:fill="{tint.hex()}"/>'
