"""A firm's own Word file, built here in the shapes that Word and LibreOffice save."""

import io
import zipfile
from itertools import pairwise

import docx
import pytest
from docx.enum.section import WD_SECTION
from docx.enum.text import WD_BREAK
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, nsmap
from docx.shared import Mm
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.command import run_command
from tests.report.readers import docx_text
from tests.report.surveys import build_survey, hot_joint
from thermovolt.records.errors import InputError
from thermovolt.report.documents.wordml.fields import fields_in
from thermovolt.report.options import ReportOptions, remembered_template
from thermovolt.store.store import Store

MAIN, TYPES, STYLES = "word/document.xml", "[Content_Types].xml", "word/styles.xml"
TEXT_BOX = f"""<w:r {nsdecls("w")} xmlns:v="urn:schemas-microsoft-com:vml"><w:pict><v:shape><v:textbox><w:txbxContent>
<w:p><w:r><w:t>Box {{{{</w:t></w:r><w:r><w:t>NAME}}}}</w:t></w:r></w:p>
</w:txbxContent></v:textbox></v:shape></w:pict></w:r>"""


@pytest.fixture
def out(tmp_path):
    return build_survey(tmp_path / "out", {"a.tiff": hot_joint(115)})


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def with_lines(*lines):
    document = docx.Document()
    for line in lines:
        document.add_paragraph(line)
    return document


def parts_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def replaced(content, part, old, new):
    parts = parts_of(content)
    assert old.encode() in parts[part]
    return zipped(parts | {part: parts[part].replace(old.encode(), new.encode())})


def write(out, template, *options):
    (path := out.parent / "firm.docx").write_bytes(template)
    result = run_command("report", out, "--template", path, *options)
    assert result.exit_code == 0, result.output
    path.unlink()
    return docx.Document(out / "report.docx")


def lines_of(document):
    return [paragraph.text for paragraph in document.paragraphs if paragraph.text.strip()]


def letterhead():
    document = with_lines("{{title}}")
    cover = document.add_paragraph("For {")
    cover.add_run("{Cli").bold = True
    cover.add_run("ent }} at {{site}}.")
    cover._p.append(parse_xml(TEXT_BOX.replace("NAME", "job")))
    document.add_table(1, 1).cell(0, 0).text = "{{remarks}}"
    Image.new("RGB", (8, 8), "navy").save(logo := io.BytesIO(), "PNG")
    document.sections[0].header.paragraphs[0].add_run("Job {{job}}").add_picture(logo)
    middle = document.add_section(WD_SECTION.NEW_PAGE)
    middle.page_width, middle.left_margin, middle.right_margin = Mm(200), Mm(40), Mm(30)
    document.add_paragraph("{{report}}")
    document.add_section(WD_SECTION.NEW_PAGE).page_width = Mm(297)
    document.add_paragraph("Terms of {{date}}")
    return saved(document)


def test_the_report_goes_between_the_cover_and_the_closing_pages(out):
    client = "A & <B> {{job}}"
    details = ("--client", client, "--site", "Ñuñoa", "--job", "TR-7", "--remarks", "One\nTwo", "--title", "Spring")
    document = write(out, letterhead(), *details)

    lines = lines_of(document)
    assert lines[:3] == ["Spring", f"For {client} at Ñuñoa.", "Summary"]
    assert lines[-1].startswith("Terms of 20")
    assert "Box TR-7" in "".join(document.element.xpath("//w:txbxContent//w:t/text()"))
    assert document.tables[0].cell(0, 0).text == "One\nTwo"
    assert document.sections[1].header.paragraphs[0].text == "Job TR-7"
    assert [round(section.page_width.mm) for section in document.sections] == [216, 200, 297]
    assert {round(sum(column.width.mm for column in table.columns)) for table in document.tables[1:]} == {130}
    header = document.sections[0].header._element
    drawings = [*document.element.xpath("//wp:docPr/@id"), *header.xpath("//wp:docPr/@id")]
    assert len(set(drawings)) == len(drawings) > 2


def test_a_template_is_remembered_until_removed_and_empty_fields_are_named(out):
    write(out, saved(with_lines("Acme for {{client}}")))
    result = run_command("report", out, "--docx")
    assert "leaves empty; give --client" in result.output
    assert lines_of(docx.Document(out / "report.docx"))[:2] == ["Acme for ", "Thermal inspection report"]

    run_command("report", out, "--docx", "--template", "", "--company", "{{report}} {{nothing}}")
    assert "Acme for" not in docx_text(out)
    assert "{{report}} {{nothing}}" in docx.Document(out / "report.docx").sections[0].footer.paragraphs[0].text


def test_what_shares_the_markers_paragraph_keeps_its_side(out):
    document = docx.Document()
    run = document.add_paragraph().add_run("Before {{report}}")
    run.add_break(WD_BREAK.PAGE)
    run.add_text("After {{title}}")
    paragraphs = write(out, saved(document)).paragraphs
    assert (paragraphs[0].text, paragraphs[-1].text) == ("Before ", "After Thermal inspection report")
    assert [len(paragraphs[index]._p.xpath(".//w:br[@w:type='page']")) for index in (0, -1)] == [0, 1]


def test_a_dotx_from_a_spanish_word_gives_its_own_headings(out):
    template = replaced(saved(with_lines()), STYLES, '"Heading1"', '"Ttulo1"')
    document = write(out, replaced(template, TYPES, "document.main", "template.main"))
    summary = next(paragraph for paragraph in document.paragraphs if paragraph.text == "Summary")
    assert summary.style.style_id == "Ttulo1"
    assert [style.name for style in document.styles].count("Heading 1") == 1


def test_a_file_with_no_styles_and_another_prefix_gets_real_headings(out):
    parts = parts_of(replaced(saved(with_lines("Acme")), "word/_rels/document.xml.rels", '/styles"', '/other"'))
    parts[MAIN] = parts[MAIN].replace(b"<w:", b"<x:").replace(b"</w:", b"</x:").replace(b" w:", b" x:")
    parts[MAIN] = parts[MAIN].replace(b"xmlns:w=", b"xmlns:x=")
    styles = {paragraph.text: paragraph.style.name for paragraph in write(out, zipped(parts)).paragraphs}
    assert (styles["Summary"], styles["1. Joint: hot spot"]) == ("Heading 1", "Heading 2")


def test_word_is_asked_to_fill_a_table_of_contents_and_to_leave_a_filled_control_alone(out):
    document = with_lines()
    document.add_paragraph()._p.append(parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr=" TOC \\o "/>'))
    control = '<w:sdtPr><w:dataBinding w:xpath="/title"/></w:sdtPr><w:sdtContent><w:r><w:t>{{title}}</w:t></w:r>'
    document.add_paragraph()._p.append(parse_xml(f"<w:sdt {nsdecls('w')}>{control}</w:sdtContent></w:sdt>"))
    link = document.part._settings_part.relate_to("firm.dotm", f"{nsmap['r']}/attachedTemplate", is_external=True)
    document.settings.element.append(parse_xml(f'<w:attachedTemplate {nsdecls("w", "r")} r:id="{link}"/>'))

    written = write(out, saved(document))
    assert written.settings.element.xpath("w:updateFields/@w:val") == ["true"]
    assert not written.element.xpath("//w:dataBinding")
    assert not any(b"attachedTemplate" in part for part in parts_of((out / "report.docx").read_bytes()).values())


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.integers(0, 30), max_size=12))
def test_fields_are_filled_wherever_the_runs_end(cuts):
    text, ends = "a {{job}}{{ Site }} b \uff5b\uff5bjob\uff5d\uff5d.", [0, *sorted(cuts), None]
    runs = "".join(f'<w:r><w:t xml:space="preserve">{text[start:end]}</w:t></w:r>' for start, end in pairwise(ends))
    paragraph = parse_xml(f"<w:p {nsdecls('w')}>{runs}</w:p>")
    for field in list(fields_in(paragraph)):
        field.fill(field.name.upper())
    assert "".join(paragraph.xpath("//w:t/text()")) == "a JOBSITE b JOB."


def marker_in_a_table():
    document = with_lines()
    document.add_table(1, 1).cell(0, 0).text = "{{report}}"
    return saved(document)


def plain():
    return saved(with_lines("Acme"))


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        (lambda: saved(with_lines("{{cliente}}")), r"no field \{\{cliente\}\}; the fields are .*\{\{client\}\}"),
        (lambda: saved(with_lines("{{client} and")), "has no closing"),
        (lambda: saved(with_lines("{{report}}", "{{report}}")), "must stand once"),
        (marker_in_a_table, "outside tables"),
        (lambda: replaced(plain(), MAIN, 'w:w="12240"', 'w:w="6000"'), "42 mm wide"),
        (lambda: b"%PDF-1.7", "not a whole Word file"),
        (lambda: plain()[:-100], "not a whole Word file"),
        (lambda: zipped({"mimetype": "application/vnd.oasis.opendocument.text"}), r"save it as a Word document"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "password, or is in the old .doc format"),
        (lambda: replaced(plain(), MAIN, "</w:body>", ""), "word/document.xml cannot be read"),
        (lambda: zipped({n: p for n, p in parts_of(plain()).items() if n != STYLES}), "styles.xml is missing"),
        (lambda: replaced(plain(), MAIN, "<w:document", '<!DOCTYPE a [<!ENTITY b "c">]><w:document'), "declaration"),
        (lambda: zipped(parts_of(plain()) | {"word/vbaProject.bin": b""}), "macros"),
        (
            lambda: replaced(plain(), TYPES, "wordprocessingml.document.main", "template.macroEnabledTemplate.main"),
            "macros",
        ),
        (lambda: zipped(parts_of(plain()) | {"word/media/a.png": bytes(129 * 2**20)}), "unpacks to over 128 MiB"),
        (lambda: zipped(parts_of(plain()) | {MAIN: bytes(17 * 2**20)}), "text unpacks to over 16 MiB"),
        (lambda: bytes(33 * 2**20), "over 32 MiB"),
    ],
)
def test_a_template_that_cannot_be_used_is_refused_with_its_cause(template, cause):
    with pytest.raises(InputError, match=f"cannot use the template: .*{cause}"):
        ReportOptions(template=template()).check()


def test_a_refused_template_stops_the_work_and_loses_nothing(out, tmp_path):
    write(out, kept := plain(), "--client", "First")
    before = (out / "report.docx").read_bytes()
    (wrong := tmp_path / "wrong.docx").write_bytes(saved(with_lines("{{cliente}}")))

    result = run_command("report", out, "--template", wrong, "--client", "Second")
    assert (result.exit_code, "{{cliente}}" in result.output) == (2, True)
    assert (out / "report.docx").read_bytes() == before
    with Store(out) as store:
        assert remembered_template(store) == kept

    result = run_command("inspect", tmp_path / "out-card", "--out", tmp_path / "new", "--template", "absent.docx")
    assert (result.exit_code, "No such file" in result.output, (tmp_path / "new").exists()) == (2, True, False)
