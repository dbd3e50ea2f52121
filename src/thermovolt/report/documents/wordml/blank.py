"""The template of those who bring none."""

from html import escape

from thermovolt.report.content.blocks import Report
from thermovolt.report.documents.wordml.markup import LANGUAGE_TAGS, Markup
from thermovolt.report.documents.wordml.package import MAIN, PACKAGE, RELATIONS, WORD_TYPE, Package, W
from thermovolt.report.documents.wordml.styles import CHINESE_FONT
from thermovolt.report.documents.wordml.template import Template
from thermovolt.report.theme import INK
from thermovolt.report.wording import plain

_PAPER_TWIPS = {"a4": (11906, 16838), "letter": (12240, 15840)}
_MARGIN_TWIPS = 907
_TYPES = f"""<Types xmlns="{PACKAGE}/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/word/document.xml" ContentType="{WORD_TYPE.format("document.main")}"/>
<Override PartName="/docProps/core.xml" ContentType="application/vnd.openxmlformats-package.core-properties+xml"/>
</Types>"""
_LINKS = f"""<Relationships xmlns="{PACKAGE}/relationships">
<Relationship Id="main" Type="{RELATIONS}/officeDocument" Target="word/document.xml"/>
<Relationship Id="core" Type="{PACKAGE}/relationships/metadata/core-properties" Target="docProps/core.xml"/>
</Relationships>"""
_PROPERTIES = f"""<cp:coreProperties xmlns:cp="{PACKAGE}/metadata/core-properties"
xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{{title}}</dc:title></cp:coreProperties>"""
_DOCUMENT = f"""<w:document xmlns:w="{MAIN}" xmlns:r="{RELATIONS}"><w:body><w:sectPr>
<w:pgSz w:w="{{0}}" w:h="{{1}}"/>
<w:pgMar w:top="{{2}}" w:right="{{2}}" w:bottom="{{2}}" w:left="{{2}}" w:header="454" w:footer="454" w:gutter="0"/>
</w:sectPr></w:body></w:document>"""
_STYLES = f"""<w:styles xmlns:w="{MAIN}"><w:docDefaults><w:rPrDefault><w:rPr>
<w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:eastAsia="{CHINESE_FONT}" w:cs="Arial"/><w:sz w:val="19"/>
<w:lang w:val="{{language}}" w:eastAsia="zh-CN"/></w:rPr></w:rPrDefault></w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/>
<w:pPr><w:spacing w:after="100"/></w:pPr><w:rPr><w:color w:val="{INK[1:]}"/></w:rPr></w:style></w:styles>"""
_SETTINGS = f"""<w:settings xmlns:w="{MAIN}"><w:compat>
<w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/>
</w:compat></w:settings>"""


def blank_template(report: Report) -> Template:
    parts = {
        "[Content_Types].xml": _TYPES,
        "_rels/.rels": _LINKS,
        "docProps/core.xml": _PROPERTIES.format(title=escape(plain(report.title)[:255])),
        "word/document.xml": _DOCUMENT.format(*_PAPER_TWIPS[report.paper], _MARGIN_TWIPS),
    }
    package = Package({name: xml.encode() for name, xml in parts.items()})
    package.add("styles", _STYLES.format(language=LANGUAGE_TAGS[report.language]))
    package.add("settings", _SETTINGS)
    # The footer comes after the search for fields, since it holds the user's own text.
    template = Template(package, known=())
    _, link_id = package.add("footer", _footer(report, Markup(template, report.language)))
    section = package.xml(package.main).findall(f"{W}body/{W}sectPr")[0]
    section.insert(
        0, section.makeelement(f"{W}footerReference", {f"{W}type": "default", f"{{{RELATIONS}}}id": link_id})
    )
    return template


def _footer(report: Report, markup: Markup) -> str:
    fields = {"page": "PAGE", "pages": "NUMPAGES"}
    pieces = report.words.page_of.replace(" ", "\xa0").replace("}", "{").split("{")
    numbering = (markup.field(fields[piece]) if piece in fields else markup.run(piece) for piece in pieces)
    line = markup.paragraph(markup.run(f"{report.footer} · ") + "".join(numbering), "Report Note")
    return f'<w:ftr xmlns:w="{MAIN}">{line}</w:ftr>'
