"""The document that a report is written into: a firm's own, or a blank one."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from math import isfinite
from shutil import copyfileobj
from tempfile import TemporaryFile
from zipfile import ZipFile

from lxml import etree

from thermovolt.messages import message
from thermovolt.records.errors import InputError
from thermovolt.report.documents.wordml.fields import fields_in, halves
from thermovolt.report.documents.wordml.package import MAIN, Element, Package, W, serialised

MARKER = "report"

_PLACE = "the report"
"""The XML comment that stands where the report goes. The template's own comments are dropped."""
_STORIES = ("header", "footer", "footnotes", "endnotes")
_A4_TWIPS, _INCH_TWIPS = (11906, 16838), 1440
_LEAST_WIDTH_TWIPS, _TWIPS_PER_MM = 4535, 56.7
_VISIBLE = ("br", "drawing", "pict", "object", "sym", "fldChar", "fldSimple")
_UNSEEN = f'<w:spacing xmlns:w="{MAIN}" w:before="0" w:after="0" w:line="20" w:lineRule="exact"/>'
_AFTER_UPDATE_FIELDS = (
    *("hdrShapeDefaults", "footnotePr", "endnotePr", "compat", "docVars", "rsids", "mathPr", "attachedSchema"),
    *("themeFontLang", "clrSchemeMapping", "shapeDefaults", "decimalSymbol", "listSeparator"),
)


class Template:
    def __init__(self, package: Package, known: Collection[str]) -> None:
        """Raises InputError for a field that is not `known`, and for a marker where no report can go."""
        self.package = package
        self._body = package.xml(package.main).findall(f"{W}body")[0]
        self._stories = [self._body, *(package.xml(name) for kind in _STORIES for name in package.related(kind))]
        in_body, *elsewhere = (list(fields_in(story)) for story in self._stories)
        fields = [field for some in (in_body, *elsewhere) for field in some]
        if unknown := sorted({field.name for field in fields} - {*known, MARKER}):
            names = {"unknown": _listed(unknown[:5]), "known": _listed([MARKER, *known])}
            raise InputError(message("there is no field {unknown}; the fields are {known}", **names))
        self.fields = [field for field in fields if field.name != MARKER]
        self.shows_title = any(field.name == "title" for field in in_body)
        markers = [field for field in fields if field.name == MARKER]
        for marker in markers:
            around = [holder.tag for holder in marker.text.iterancestors(f"{W}p", f"{W}tc", f"{W}body")]
            if len(markers) > 1 or around != [f"{W}p", f"{W}body"]:
                raise InputError(
                    message(
                        "{field} must stand once, and outside tables, text boxes, headers and footers",
                        field=_listed([MARKER]),
                    )
                )
        after = self._open_at(*halves(markers[0])) if markers else self._open_at_end()
        self.width_twips, self.height_twips = _text_area(after)
        if self.width_twips < _LEAST_WIDTH_TWIPS:
            raise InputError(
                message(
                    "its text is {width:.0f} mm wide, and the report's tables need {least:.0f} mm",
                    width=self.width_twips / _TWIPS_PER_MM,
                    least=_LEAST_WIDTH_TWIPS / _TWIPS_PER_MM,
                )
            )
        self._prepare_settings()
        self.styles = package.sole("styles")

    @classmethod
    def unzipped(cls, content: bytes, known: Collection[str]) -> "Template":
        return cls(Package.unzipped(content), known)

    def fill(self, values: Mapping[str, str]) -> None:
        for field in self.fields:
            field.fill(values[field.name])

    def save(self, archive: ZipFile, report: Iterable[str]) -> None:
        """`report` gives paragraphs and tables, and may add to the archive and the package as it goes."""
        root = self.package.xml(self.package.main)
        before, after = serialised(root).split(f"<!--{_PLACE}-->".encode())
        with TemporaryFile() as main:
            main.write(before)
            # Every word processor calls the namespace "w", but another program may not.
            declared = "" if root.nsmap.get("w") == MAIN else f'\\g<0> xmlns:w="{MAIN}"'
            main.writelines((re.sub("<w:(p|tbl)(?=>)", declared, xml) if declared else xml).encode() for xml in report)
            main.write(after)
            main.seek(0)
            with archive.open(self.package.main, "w") as zipped:
                copyfileobj(main, zipped)
        for name, content in self.package.beside_main():
            archive.writestr(name, content)

    def used_ids(self) -> set[str | None]:
        """Of its drawings and bookmarks."""
        marked = (each for story in self._stories for each in story.iter("{*}docPr", f"{W}bookmarkStart"))
        return {each.get("id") or each.get(f"{W}id") for each in marked}

    def _open_at(self, before: Element, after: Element) -> Element:
        after.addprevious(etree.Comment(_PLACE))
        for half in (before, after):
            _hide_if_empty(half)
        return after

    def _open_at_end(self) -> Element:
        """A document may not end with a table, so a paragraph follows the report."""
        ending = self._body.findall(f"{W}sectPr")
        before, after = (etree.SubElement(self._body, f"{W}p") for _ in range(2))
        self._body.extend(ending)
        return self._open_at(before, after)

    def _prepare_settings(self) -> None:
        settings = self.package.sole("settings")
        # Word would load this other file, with any macros in it, on the reader's computer.
        etree.strip_elements(settings, f"{W}attachedTemplate")
        self.package.unlink("attachedTemplate", of=next(self.package.related("settings")))
        codes = [code.text for code in self._body.iter(f"{W}instrText")]
        codes += [field.get(f"{W}instr") for field in self._body.iter(f"{W}fldSimple")]
        if any((code or "").split()[:1] == ["TOC"] for code in codes):
            etree.strip_elements(settings, f"{W}updateFields")
            later = next(settings.iterchildren(*(f"{{*}}{tag}" for tag in _AFTER_UPDATE_FIELDS)), None)
            update = etree.Element(f"{W}updateFields", {f"{W}val": "true"})
            settings.insert(len(settings) if later is None else settings.index(later), update)


def _listed(names: Collection[str]) -> str:
    return ", ".join(f"{{{{{name}}}}}" for name in names)


def _hide_if_empty(paragraph: Element) -> None:
    """It stays, since it may hold a bookmark or end a page or a section."""
    has_words = any((text.text or "").strip() for text in paragraph.iter(f"{W}t"))
    if has_words or any(True for _ in paragraph.iter(*(f"{W}{tag}" for tag in _VISIBLE))):
        return
    breaks = [paragraph.findall(f"{W}pPr/{W}{tag}") for tag in ("pageBreakBefore", "sectPr")]
    properties = etree.Element(f"{W}pPr")
    properties.extend([*breaks[0], etree.fromstring(_UNSEEN), *breaks[1]])
    etree.strip_elements(paragraph, f"{W}pPr")
    paragraph.insert(0, properties)


def _text_area(paragraph: Element) -> tuple[int, int]:
    """Of one column of the paragraph's section, whose properties stand at its end."""
    sections = paragraph.xpath("(w:pPr/w:sectPr | following::w:sectPr)[1]", namespaces={"w": MAIN})

    def measure(tag: str, name: str, otherwise: float) -> float:
        with suppress(IndexError, ValueError):
            if isfinite(value := abs(float(sections[0].findall(f"{W}{tag}")[0].get(f"{W}{name}", "")))):
                return value
        return otherwise

    left, right, top, bottom = (measure("pgMar", side, _INCH_TWIPS) for side in ("left", "right", "top", "bottom"))
    width = measure("pgSz", "w", _A4_TWIPS[0]) - left - right - measure("pgMar", "gutter", 0)
    columns, gap = max(1, measure("cols", "num", 1)), measure("cols", "space", _INCH_TWIPS / 2)
    return round((width + gap) / columns - gap), round(measure("pgSz", "h", _A4_TWIPS[1]) - top - bottom)
