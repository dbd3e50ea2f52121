"""Fields such as {{client}} in a template's text, which Word splits over runs wherever the typing paused."""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass

from lxml import etree

from thermovolt.messages import message
from thermovolt.records.errors import InputError
from thermovolt.report.documents.wordml.package import Element, W

# A Chinese keyboard types the full-width braces.
_FIELD = re.compile(r"[{\uff5b]{2}(?P<name>[^{}\uff5b\uff5d]*)(?P<end>[}\uff5d]{2})?")
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_LONGEST_QUOTED = 40


@dataclass(frozen=True)
class Field:
    name: str
    text: Element
    """A `w:t` that holds the field and nothing else, in the format of its first character."""

    def fill(self, value: str) -> None:
        first, *more = value.split("\n")
        _set(self.text, first)
        for line in reversed(more):
            self.text.addnext(_new_text(line))
            self.text.addnext(etree.Element(f"{W}br"))
        # Word would refill a content control from the document's properties, or treat the value as a prompt.
        for control in self.text.iterancestors(f"{W}sdt"):
            for properties in control.iterchildren(f"{W}sdtPr"):
                etree.strip_elements(properties, "{*}dataBinding", f"{W}showingPlcHdr")


def fields_in(part: Element) -> Iterator[Field]:
    """Each is moved into a text element of its own."""
    texts_of: dict[Element | None, list[Element]] = {}
    for text in part.iter(f"{W}t"):  # A text box has paragraphs within a paragraph.
        texts_of.setdefault(next(text.iterancestors(f"{W}p"), None), []).append(text)
    for texts in texts_of.values():
        yield from _gathered(texts)


def halves(marker: Field) -> tuple[Element, Element]:
    """Cut a field's paragraph in two at the field, which is dropped."""
    after = next(marker.text.iterancestors(f"{W}p"))
    marker.fill("")
    before = deepcopy(after)
    _cut(list(before.iter())[list(after.iter()).index(marker.text)], before, preceding=False)
    _cut(marker.text, after, preceding=True)
    after.addprevious(before)
    before.attrib.clear()  # They identify the paragraph.
    for half, unwanted in ((before, "sectPr"), (after, "pageBreakBefore")):
        for properties in half.iterchildren(f"{W}pPr"):
            etree.strip_elements(properties, f"{W}{unwanted}")
    return before, after


def _gathered(texts: list[Element]) -> Iterator[Field]:
    start_of, whole = [], ""
    for text in texts:
        start_of.append(len(whole))
        whole += text.text or ""
    # From the end, so that what is still to do stays where it was.
    for found in reversed(list(_FIELD.finditer(whole))):
        if not found["end"]:
            opening = found[0][:_LONGEST_QUOTED]
            raise InputError(message("the field that starts with “{start}” has no closing }}", start=opening))
        while start_of[-1] > found.start():
            text, start = texts.pop(), start_of.pop()
            if start < found.end():
                _set(text, (text.text or "")[found.end() - start :])
        text, start, own = texts[-1], start_of[-1], _new_text(found[0])
        if rest := (text.text or "")[found.end() - start :]:
            text.addnext(_new_text(rest))
        text.addnext(own)
        _set(text, (text.text or "")[: found.start() - start])
        yield Field(found["name"].strip().lower()[:_LONGEST_QUOTED], own)


def _cut(node: Element, paragraph: Element, *, preceding: bool) -> None:
    """Remove all that lies on one side of a node, but for the properties of what holds it."""
    while node is not paragraph and (parent := node.getparent()) is not None:
        for sibling in list(node.itersiblings(preceding=preceding)):
            if not str(sibling.tag).endswith("Pr"):
                parent.remove(sibling)
        node = parent


def _new_text(words: str) -> Element:
    _set(text := etree.Element(f"{W}t"), words)
    return text


def _set(text: Element, words: str) -> None:
    text.text = words
    text.set(_SPACE, "preserve")
