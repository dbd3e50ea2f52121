"""`report.docx`: the same report with real headings and tables, to edit in Word or LibreOffice."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice, zip_longest
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import typst
from PIL import Image

from thermovolt.messages import message
from thermovolt.report.content import blocks
from thermovolt.report.content.sections import build_report
from thermovolt.report.content.survey import Survey
from thermovolt.report.documents import typography
from thermovolt.report.documents.raster import rasterised
from thermovolt.report.documents.typography import SMALL_PT, TEXT_PT, THUMBNAIL_PT
from thermovolt.report.documents.wordml.blank import blank_template
from thermovolt.report.documents.wordml.markup import CELL_PADDING_PT, TWIPS_PER_PT, Markup
from thermovolt.report.documents.wordml.template import Template
from thermovolt.report.options import TEMPLATE_FIELDS, remembered_template
from thermovolt.report.wording import plain

_GAP_PT = 2 * CELL_PADDING_PT
_LOGO_BOUNDS_PT, _CARD_BOUNDS_PT = (136, 45), (68, 51)
_CARD_WIDTH_PT, _LEAST_LABEL_PT = 84, 76
_TILE_PT = 12
_FIGURE_SHARE_OF_PAGE = 0.4


def write_docx(survey: Survey, path: Path) -> str | None:
    """Returns a notice if the template has a field with nothing to put in it."""
    report, own = build_report(survey), remembered_template(survey.store)
    template = Template.unzipped(own, TEMPLATE_FIELDS) if own else blank_template(report)
    values = dict(survey.presentation.details) | {"title": report.title, "date": report.issued}
    template.fill({name: plain(value or "") for name, value in values.items()})
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        template.save(archive, _Writer(report, template, archive).whole())
    if empty := sorted({field.name for field in template.fields if not values[field.name]}):
        fields, options = (", ".join(form % name for name in empty) for form in ("{{%s}}", "--%s"))
        notice = message("The template has fields that report.docx leaves empty: {fields}.", fields=fields)
        return notice.at_terminal(f"; give {options}", instead_of=f": {fields}")
    return None


class _Writer:
    """Gives the report as paragraphs and tables, and puts each picture into the archive as it comes."""

    def __init__(self, report: blocks.Report, template: Template, archive: ZipFile) -> None:
        self._report, self._template, self._archive = report, template, archive
        self._markup = Markup(template, report.language)
        self._width_pt = template.width_twips / TWIPS_PER_PT
        self._fonts = typst.Fonts()
        stem = template.package.unused("word/media/report")
        self._picture_names = (f"{stem}-{number}" for number in count(1))

    def whole(self) -> Iterator[str]:
        return self._markup.spaced(self._elements())

    def _elements(self) -> Iterator[str]:
        report, markup = self._report, self._markup
        if report.logo_png:
            yield markup.paragraph(self._picture(report.logo_png, _LOGO_BOUNDS_PT, report.words.logo), keep=True)
        if not self._template.shows_title:
            yield markup.paragraph(markup.run(report.title), "Title")
            if report.subtitle:
                yield markup.paragraph(markup.run(report.subtitle), "Subtitle")
        for section in report.sections:
            yield markup.paragraph(markup.run(section.title), "heading 1", keep=True, new_page=section.new_page)
            if section.introduction:
                yield markup.paragraph(markup.run(section.introduction), None, keep=True)
            yield from self._blocks(section.blocks)

    def _blocks(self, content: Iterable[blocks.Block]) -> Iterator[str]:
        for index, group in enumerate(typography.page_groups(content)):
            elements = (element for block in group for element in self._block(block, is_first=index == 0))
            yield from elements if len(group) == 1 else [self._markup.on_one_page(elements, self._width_pt)]

    def _block(self, block: blocks.Block, *, is_first: bool) -> Iterator[str]:
        match block:
            case blocks.FindingPage():
                yield from self._finding(block, new_page=not is_first)
            case blocks.Table():
                yield from self._table(block)
            case blocks.SideBySide():
                yield self._facts(block.lists)
            case blocks.Callout():
                yield self._callout(block)
            case blocks.Tiles():
                yield self._tiles(block.tiles)
            case blocks.ShareBar():
                words = block.title + self._report.words.colon + " · ".join(share.text for share in block.shares)
                yield self._markup.paragraph(self._markup.run(words), None)
            case blocks.Figures():
                yield self._figures(block.figures)
            case blocks.Gallery():
                yield self._gallery(block)
            case blocks.Signatures():
                yield from self._signatures(block)

    def _finding(self, page: blocks.FindingPage, *, new_page: bool) -> Iterator[str]:
        markup = self._markup
        title = markup.bookmark(page.anchor, markup.run(f"{page.number}. {page.title}"))
        yield markup.paragraph(title, "heading 2", keep=True, new_page=new_page, unnumbered=True)
        badges = "".join(self._badge(badge, TEXT_PT) + markup.run("  ") for badge in page.badges)
        yield markup.paragraph(badges + markup.run(page.subtitle, "muted"), keep=True)
        yield markup.paragraph("", "Report Gap", keep=True)
        yield from self._blocks(page.blocks)

    def _table(self, table: blocks.Table) -> Iterator[str]:
        markup, rows = self._markup, list(table.rows)
        widths = typography.table_widths(table.columns, rows, self._width_pt, _GAP_PT)
        if table.title:
            yield markup.paragraph(markup.run(table.title), "heading 3", keep=True, unnumbered=True)
        if table.note:
            yield markup.paragraph(markup.run(table.note), "Report Note", keep=True)

        def row(cells: Sequence[blocks.Cell]) -> str:
            contents = (self._contents(cell, column) for cell, column in zip(cells, table.columns, strict=True))
            return markup.row(map(markup.cell, contents, widths), may_break=typography.is_long(cells))

        titles = (
            markup.paragraph(markup.run(column.title, bold=True), "Report Note", keep=True, right=column.numeric)
            for column in table.columns
        )
        header = markup.row(map(markup.cell, titles, widths), is_header=True)
        yield markup.table(widths, chain([header], map(row, rows)), ruled=True)

    def _contents(self, cell: blocks.Cell, column: blocks.Column) -> str:
        markup = self._markup
        if cell.jpeg:
            runs = self._picture(cell.jpeg, (THUMBNAIL_PT, THUMBNAIL_PT), column.title)
        elif cell.tone:
            runs = self._badge(cell, SMALL_PT)
        elif cell.link:
            runs = markup.link(cell.link, markup.run(cell.text, "accent", bold=True))
        else:
            runs = markup.run(cell.text, bold=cell.bold)
        return markup.paragraph(runs, right=column.numeric) + self._under(cell.detail, right=column.numeric)

    def _badge(self, cell: blocks.Cell, size_pt: float) -> str:
        """Not white on its colour, since LibreOffice cuts a run's fill short at the end of a cell."""
        return self._markup.run(f"\xa0{cell.text}\xa0", cell.tone, size_pt, bold=True, tint=cell.tone)

    def _under(self, text: str, *, right: bool = False) -> str:
        return self._markup.paragraph(self._markup.run(text), "Report Note", right=right) if text else ""

    def _facts(self, lists: Sequence[blocks.FactList]) -> str:
        markup, each_pt = self._markup, self._width_pt / len(lists)
        widths = [width for facts in lists for width in typography.fact_widths(facts, each_pt, _GAP_PT)]
        titles = (markup.paragraph(markup.run(facts.title, "accent", bold=True), keep=True) for facts in lists)
        rows = [markup.row(markup.cell(title, each_pt, span=2) for title in titles)]
        for facts in zip_longest(*(each.facts for each in lists), fillvalue=blocks.Fact("", "")):
            runs = (run for fact in facts for run in (markup.run(fact.name, "muted"), markup.run(fact.value)))
            cells = map(markup.cell, (markup.paragraph(run) for run in runs), widths)
            rows.append(markup.row(cells, may_break=typography.is_long(blocks.Cell(fact.value) for fact in facts)))
        return markup.table(widths, rows, ruled=True)

    def _callout(self, callout: blocks.Callout) -> str:
        markup = self._markup
        label_pt = max(_LEAST_LABEL_PT, typography.width_em(callout.title) * TEXT_PT + _GAP_PT)
        widths = label_pt, self._width_pt - label_pt
        label = markup.paragraph(markup.run(callout.title, callout.tone, bold=True))
        lines = "".join(markup.paragraph(markup.run(line)) for line in callout.lines or [""])
        cells = (markup.cell(*cell, tint=callout.tone) for cell in zip((label, lines), widths, strict=True))
        may_break = typography.is_long([blocks.Cell("\n".join(callout.lines))])
        return markup.table(widths, [markup.row(cells, may_break=may_break)])

    def _tiles(self, tiles: Sequence[blocks.Tile]) -> str:
        markup, widths = self._markup, typography.tile_widths(tiles, _TILE_PT, self._width_pt, _GAP_PT)
        cells = (
            markup.cell(
                markup.paragraph(markup.run(tile.value, tile.tone, _TILE_PT, bold=True)) + self._under(tile.name),
                width,
                tint=tile.tone or "neutral",
            )
            for tile, width in zip(tiles, widths, strict=True)
        )
        return markup.table(widths, [markup.row(cells)])

    def _figures(self, figures: Sequence[blocks.Figure]) -> str:
        markup = self._markup
        scale = min(
            (self._width_pt - _GAP_PT * len(figures)) / sum(figure.width for figure in figures),
            _FIGURE_SHARE_OF_PAGE * self._template.height_twips / TWIPS_PER_PT / max(each.height for each in figures),
        )
        widths, contents = [scale * figure.width + _GAP_PT for figure in figures], []
        for figure in figures:
            bounds = scale * figure.width, scale * figure.height
            picture = self._picture(rasterised(figure, self._fonts), bounds, figure.caption)
            contents.append(markup.paragraph(picture) + self._under(figure.caption))
        return markup.table(widths, [markup.row(map(markup.cell, contents, widths))])

    def _gallery(self, gallery: blocks.Gallery) -> str:
        markup, cards, rows = self._markup, iter(gallery.cards), []
        across = 1 if gallery.wordy else int(self._width_pt / _CARD_WIDTH_PT)
        widths = (
            [_CARD_WIDTH_PT, self._width_pt - _CARD_WIDTH_PT] if gallery.wordy else [self._width_pt / across] * across
        )
        while some := list(islice(cards, across)):
            contents = []
            for card in some:
                picture = markup.paragraph(self._picture(card.jpeg, _CARD_BOUNDS_PT, card.name) if card.jpeg else "")
                words = markup.paragraph(markup.run(card.name, None, SMALL_PT, bold=True))
                words += self._under("\n".join(card.lines))
                contents += [picture, words] if gallery.wordy else [picture + words]
            contents += [markup.paragraph("")] * (across - len(some))
            rows.append(markup.row(map(markup.cell, contents, widths)))
        return markup.table(widths, rows)

    def _signatures(self, block: blocks.Signatures) -> Iterator[str]:
        markup, widths = self._markup, [self._width_pt / len(block.signers)] * len(block.signers)
        yield markup.paragraph(markup.run(block.title), "heading 3", keep=True, unnumbered=True)
        yield markup.paragraph(markup.run(block.statement), None, keep=True)
        room = markup.row(markup.cell(markup.paragraph(markup.run("\n\n"), keep=True), width) for width in widths)
        names = (
            markup.paragraph(markup.run(f"{signer.name}  ", bold=True) + markup.run(signer.value), overlined=True)
            + self._under(block.caption)
            for signer in block.signers
        )
        yield markup.table(widths, [room, markup.row(map(markup.cell, names, widths))])

    def _picture(self, content: bytes, bounds_pt: tuple[float, float], about: str) -> str:
        with Image.open(io.BytesIO(content)) as picture:
            kind, (width, height) = (picture.format or "").lower(), picture.size
        name = f"{next(self._picture_names)}.{kind}"
        self._archive.writestr(name, content, ZIP_STORED)
        link_id = self._template.package.link("image", name, f"image/{kind}")
        scale = min(bounds_pt[0] / width, bounds_pt[1] / height)
        return self._markup.picture(link_id, scale * width, scale * height, about)
