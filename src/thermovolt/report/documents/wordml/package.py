"""A Word file: a zip of parts, which name each other through relationships."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import count
from typing import TypeAlias
from urllib.parse import unquote

from lxml import etree

from thermovolt.messages import message
from thermovolt.records.errors import InputError

Element: TypeAlias = etree._Element

MIB = 2**20
MOST_UNPACKED_MIB, MOST_XML_MIB, MOST_PARTS = 128, 16, 2000
MAIN = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.{}+xml"
W = f"{{{MAIN}}}"
"""Before a tag or an attribute's name."""

_TYPES = "[Content_Types].xml"
_MACROS = re.compile(r"vbaProject|macroEnabled(Template)?\.main", re.IGNORECASE)
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_SAVE_AS = message("save it as a Word document (.docx) or template (.dotx)")
_NOT_WORD = message("it is not a whole Word file; {remedy}", remedy=_SAVE_AS)


class Package:
    def __init__(self, parts: dict[str, bytes]) -> None:
        """Raises InputError unless the parts make a Word document or template without macros."""
        self._parts: dict[str, bytes | Element] = {
            name: _parsed(name, content) if _is_xml(name) else content for name, content in parts.items()
        }
        if _TYPES not in parts:
            raise InputError(_NOT_WORD)
        types = {entry.get("ContentType", ""): entry for entry in self.xml(_TYPES)}
        if any(map(_MACROS.search, (*types, *parts))):
            raise InputError(
                message("it can hold macros, which would go to everyone who gets the report; {remedy}", remedy=_SAVE_AS)
            )
        self.main = next(self.related("officeDocument", of=""), "")
        if not self.main or self.xml(self.main).find(f"{W}body") is None:
            is_strict = self.main and "purl.oclc.org/ooxml/wordprocessingml" in self.xml(self.main).tag
            strict = message("it is in the Strict Open XML format; {remedy}", remedy=_SAVE_AS)
            raise InputError(strict if is_strict else _NOT_WORD)
        if (as_template := types.get(WORD_TYPE.format("template.main"))) is not None:
            as_template.set("ContentType", WORD_TYPE.format("document.main"))

    @classmethod
    def unzipped(cls, content: bytes) -> "Package":
        if content.startswith(_COMPOUND_FILE):
            raise InputError(
                message("it has a password, or is in the old .doc format; {remedy} with no password", remedy=_SAVE_AS)
            )
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                entries = [entry for entry in archive.infolist() if not entry.is_dir()]
                _check_size(entries)
                # Given a length, zipfile unpacks no more than that, whatever the entry really holds.
                return cls({entry.filename: archive.open(entry).read(entry.file_size + 1) for entry in entries})
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise InputError(_NOT_WORD) from error

    def xml(self, name: str) -> Element:
        """Changes to it are saved."""
        part = self._parts[name]
        if isinstance(part, bytes):
            raise InputError(_NOT_WORD)
        return part

    def related(self, kind: str, of: str | None = None) -> Iterator[str]:
        """The parts of one kind, such as "header", that the main part names; or `of` another, with "" for the file."""
        source = self.main if of is None else of
        for link in self._links(source):
            if link.get("Type", "").endswith(f"/{kind}") and link.get("TargetMode") != "External":
                target = posixpath.join("/", posixpath.dirname(source), unquote(link.get("Target", "")))
                if (name := posixpath.normpath(target).lstrip("/")) not in self._parts:
                    raise InputError(message("it is damaged: its part {name} is missing", name=name))
                yield name

    def sole(self, kind: str) -> Element:
        """The "styles" or the "settings", which are added if there are none."""
        name = next(self.related(kind), None)
        return self.xml(name or self.add(kind, f'<w:{kind} xmlns:w="{MAIN}"/>')[0])

    def add(self, kind: str, xml: str) -> tuple[str, str]:
        """Add a part of Word's own to the main one. Returns its name and the id of the link to it."""
        name = self.unused(f"word/{kind}") + ".xml"
        self._parts[name] = _parsed(name, xml.encode())
        return name, self.link(kind, name, WORD_TYPE.format(kind))

    def link(self, kind: str, name: str, content_type: str) -> str:
        """Declare a part and link the main one to it. `name` must be unused, and may be written to the zip directly."""
        types, link_id = self.xml(_TYPES), f"to-{posixpath.basename(name)}"
        etree.SubElement(types, f"{{{PACKAGE}/content-types}}Override", PartName=f"/{name}", ContentType=content_type)
        target = posixpath.relpath(f"/{name}", posixpath.dirname(f"/{self.main}"))
        attributes = {"Id": link_id, "Type": f"{RELATIONS}/{kind}", "Target": target}
        etree.SubElement(self._links(self.main), f"{{{PACKAGE}/relationships}}Relationship", attributes)
        return link_id

    def unlink(self, kind: str, of: str) -> None:
        links = self._links(of)
        links[:] = [link for link in links if not link.get("Type", "").endswith(f"/{kind}")]

    def unused(self, stem: str) -> str:
        """A beginning that no part's name has."""
        stems = (f"{stem}{number or ''}" for number in count())
        return next(each for each in stems if not any(name.lower().startswith(each) for name in self._parts))

    def beside_main(self) -> Iterator[tuple[str, bytes]]:
        for name, part in self._parts.items():
            if name == self.main:
                continue
            if isinstance(part, bytes):
                yield name, part
            elif len(part) or not name.endswith(".rels"):
                yield name, serialised(part)

    def _links(self, source: str) -> Element:
        name = posixpath.join(posixpath.dirname(source), "_rels", f"{posixpath.basename(source)}.rels")
        if name not in self._parts:
            self._parts[name] = etree.fromstring(f'<Relationships xmlns="{PACKAGE}/relationships"/>')
        return self.xml(name)


def serialised(part: Element) -> bytes:
    xml: bytes = etree.tostring(part, encoding="UTF-8", xml_declaration=True, standalone=True)
    return xml


def _is_xml(name: str) -> bool:
    return name.lower().endswith((".xml", ".rels"))


def _check_size(entries: list[zipfile.ZipInfo]) -> None:
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise InputError(_NOT_WORD)
    if len(entries) > MOST_PARTS:
        raise InputError(message("it has over {number:,} parts", number=MOST_PARTS))
    if sum(entry.file_size for entry in entries) > MOST_UNPACKED_MIB * MIB:
        raise InputError(message("it unpacks to over {size} MiB", size=MOST_UNPACKED_MIB))
    if sum(entry.file_size for entry in entries if _is_xml(entry.filename)) > MOST_XML_MIB * MIB:
        raise InputError(message("its text unpacks to over {size} MiB", size=MOST_XML_MIB))


def _parsed(name: str, content: bytes) -> Element:
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))
    except etree.XMLSyntaxError as error:
        raise InputError(message("it is damaged: its part {name} cannot be read", name=name)) from error
    if root.getroottree().docinfo.internalDTD is not None:
        raise InputError(
            message("it is damaged: its part {name} has a document type declaration, which Word forbids", name=name)
        )
    return root
