"""The report's paragraph styles. Where a template has one of the same name, the template's is used."""

from itertools import count
from typing import Literal

from lxml import etree

from thermovolt.report.documents.wordml.package import MAIN, Element, W
from thermovolt.report.theme import ACCENT, INK, MUTED

Style = Literal["Title", "Subtitle", "heading 1", "heading 2", "heading 3", "Report Table", "Report Note", "Report Gap"]
"""Word stores its own styles under these English names in every language; only their ids are localised."""

CHINESE_FONT = "Microsoft YaHei"
"""Word has it on Windows and macOS. Other programs put the system's Chinese font in its place."""
_NORMAL = f"""<w:style xmlns:w="{MAIN}" w:type="paragraph" w:default="1" w:styleId="Normal">
<w:name w:val="Normal"/></w:style>"""


def _style(size_pt: float, colour: str, before_pt: float, after_pt: float, *, level: int | None = None) -> str:
    """Each undoes what a template's body text may have: indents, justification, wide lines and a line grid."""
    keep, bold = ("", "") if level is None else ("<w:keepNext/><w:keepLines/>", "<w:b/>")
    outline = f'<w:outlineLvl w:val="{level - 1}"/>' if level else ""
    return (
        f'<w:qFormat/><w:pPr>{keep}<w:snapToGrid w:val="0"/><w:spacing w:before="{round(20 * before_pt)}"'
        f' w:after="{round(20 * after_pt)}" w:line="240" w:lineRule="auto"/>'
        '<w:ind w:left="0" w:right="0" w:firstLineChars="0" w:firstLine="0"/>'
        f'<w:jc w:val="left"/>{outline}</w:pPr>'
        f'<w:rPr>{bold}<w:color w:val="{colour[1:]}"/><w:sz w:val="{round(2 * size_pt)}"/></w:rPr>'
    )


_DEFINITIONS: dict[Style, str] = {
    "Title": _style(22, INK, 0, 4, level=0),
    "Subtitle": _style(12, MUTED, 0, 4),
    "heading 1": _style(15, INK, 14, 5, level=1),
    "heading 2": _style(13, INK, 0, 3, level=2),
    "heading 3": _style(9.5, ACCENT, 8, 3, level=3),
    "Report Table": _style(8.5, INK, 0, 0),
    "Report Note": _style(7, MUTED, 1, 1),
    "Report Gap": _style(4, INK, 0, 0),
}


def style_ids(styles: Element) -> dict[Style, str]:
    """Adds those that are missing."""
    taken = {style.get(f"{W}styleId") for style in styles}
    paragraph_styles = [style for style in styles if style.get(f"{W}type") == "paragraph" and style.get(f"{W}styleId")]
    named = {name.get(f"{W}val", "").lower(): style for style in paragraph_styles for name in style.iter(f"{W}name")}
    default = next((style for style in paragraph_styles if style.get(f"{W}default") in ("1", "true", "on")), None)
    if default is None and "Normal" not in taken:
        styles.append(default := etree.fromstring(_NORMAL))
    for name, definition in _DEFINITIONS.items():
        if name.lower() not in named:
            ids = (f"{name.title().replace(' ', '')}{'_' * number}" for number in count())
            named[name.lower()] = style = etree.fromstring(
                f'<w:style xmlns:w="{MAIN}" w:type="paragraph" w:styleId="{next(i for i in ids if i not in taken)}">'
                f'<w:name w:val="{name}"/>{definition}</w:style>'
            )
            if name.startswith("Report"):
                style.set(f"{W}customStyle", "1")
            if default is not None:
                style.insert(1, etree.Element(f"{W}basedOn", {f"{W}val": default.get(f"{W}styleId", "")}))
            styles.append(style)
    return {name: named[name.lower()].get(f"{W}styleId", "") for name in _DEFINITIONS}


def chooses_chinese_font(styles: Element) -> bool:
    """Otherwise Word would set Chinese in a Japanese or a Latin font's stand-in."""
    languages = styles.xpath("(w:docDefaults | w:style[@w:default])//w:lang/@w:eastAsia", namespaces={"w": MAIN})
    return bool(languages) and str(languages[-1]).startswith("zh")
