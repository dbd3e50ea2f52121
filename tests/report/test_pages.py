"""How the PDF and the Word file lie on their pages."""

import io
from dataclasses import replace

import docx
import numpy as np
import pypdf
import pytest
import typst
from PIL import Image

from tests.command import run_command
from tests.report.readers import pdf_pages, squeezed
from tests.report.surveys import BLURRED, build_survey, healthy, hot_joint
from thermovolt.report.content.blocks import (
    Callout,
    Cell,
    Column,
    Fact,
    FactList,
    Figure,
    Section,
    SideBySide,
    Signatures,
    Table,
)
from thermovolt.report.content.sections import build_report
from thermovolt.report.content.survey import Survey
from thermovolt.report.documents import fonts, pdf, raster, typography
from thermovolt.report.documents.typesetting import project
from thermovolt.report.drawing import annotated
from thermovolt.report.options import Presentation
from thermovolt.report.pictures import THERMAL
from thermovolt.store.store import Store


@pytest.fixture
def out(tmp_path):
    return build_survey(tmp_path / "out", {"a.tiff": hot_joint(115)})


def layout_of(path):
    reader = pypdf.PdfReader(path)
    numbers = {page.indirect_reference.idnum: number for number, page in enumerate(reader.pages)}

    def target(link):
        destination = link.get_object()["/Dest"]
        named = reader.named_destinations.get(destination) if isinstance(destination, str) else None
        return numbers[(named.page if named else destination[0]).idnum]

    def bookmarks(items):
        return [
            bookmarks(item) if isinstance(item, list) else (item.title, reader.get_destination_page_number(item))
            for item in items
        ]

    return {
        "words": [squeezed(page.extract_text()) for page in reader.pages],
        "pictures": [len(page.images) for page in reader.pages],
        "links": [[target(link) for link in page.annotations or ()] for page in reader.pages],
        "bookmarks": bookmarks(reader.outline),
        "title": reader.metadata.title,
    }


def test_a_pdf_set_in_parts_is_the_same_as_one_set_whole(tmp_path, monkeypatch):
    frames = {f"hot{number}.tiff": hot_joint(60 + number) for number in range(3)}
    frames |= dict.fromkeys((f"blurred{number}.tiff" for number in range(70)), healthy(doubts=[BLURRED]))
    frames |= {
        f"broken{number}.tiff": replace(healthy(), measured=None, pictures={}, error="cut") for number in range(130)
    }
    with Store(build_survey(tmp_path / "out", frames)) as store:
        survey = Survey(store, Presentation())
        pdf.write_pdf(survey, tmp_path / "whole.pdf")
        monkeypatch.setattr(pdf, "WHOLE_MB", 0)
        monkeypatch.setattr(project, "PART_MB", 7)
        pdf.write_pdf(survey, tmp_path / "joined.pdf")
    whole, joined = layout_of(tmp_path / "whole.pdf"), layout_of(tmp_path / "joined.pdf")
    assert joined == whole
    assert len({page for links in whole["links"] for page in links}) == 3
    assert f"Page9of{len(whole['words'])}" in joined["words"][8]
    assert [
        "/StructTreeRoot" in pypdf.PdfReader(tmp_path / f"{name}.pdf").root_object for name in ("whole", "joined")
    ] == [True, False]


def test_the_signatures_never_stand_alone_on_a_page(out, monkeypatch):
    facts = SideBySide([FactList("Particulars", [Fact("Client", "Acme")])])
    signatures = Signatures("Sign-off", "Prepared.", [Fact("Thermographer", "")], "Signature and date")

    def section(rows):
        table = Table("", [Column("Filler", 1)], [[Cell("row")]] * rows)
        return Section(f"s{rows}", "Survey", "", [table, facts, Callout("Key", ["T1"], "neutral"), signatures], True)

    with Store(out) as store:
        survey = Survey(store, Presentation())
        report = replace(build_report(survey), sections=[section(rows) for rows in range(36, 54, 2)])
        monkeypatch.setattr(pdf, "build_report", lambda _: report)
        pdf.write_pdf(survey, out / "report.pdf")
    signed = [page for page in pdf_pages(out) if "Sign-off" in page]
    assert all("Particulars" in page for page in signed)
    assert {"Filler" in page for page in signed} == {True, False}


@pytest.mark.parametrize(
    ("text", "bound"),
    [
        ("≈ 132.3 °C and ≥ −4,5 K", "≈~132.3~°C and ≥~−4,5~K"),
        ("400 A · 50 % · 2 m/s · 8 m, 132 kV", "400~A~· 50~%~· 2~m/s~· 8~m, 132~kV"),
        ("Bay 2 · phase B · C 相 · A joint · fase C", "Bay 2~· phase~B~· C~相~· A joint~· fase~C"),
        ("温差 2.0 K。", "温差 2.0~K。"),
        ("3 more in 2 Áreas and 4 más", "3 more in 2 Áreas and 4 más"),
    ],
)
def test_a_figure_is_bound_to_its_sign_and_its_unit(text, bound):
    assert typography.printed(text) == bound.replace("~", "\xa0")


def widest_pt(word, style):
    """In any of the report's fonts that is installed."""
    installed = typst.Fonts()
    source = f"#set text({style}, font: sys.inputs.font)\n#context [#metadata(measure(sys.inputs.word).width.pt())<w>]"
    return max(
        float(typst.query(source.encode(), "<w>", "value", True, font_paths=installed, sys_inputs=inputs))
        for inputs in ({"font": font, "word": word} for font in fonts.preferred_families(installed))
    )


@pytest.mark.parametrize("word", ["Acompanhamento", "Termógrafo", "Temperaturas", "Uncertainty"])
def test_a_facts_name_fits_its_column_at_words_size(word):
    name_pt, _ = typography.fact_widths(FactList("", [Fact(word, "")]), 120, 0)
    assert name_pt >= widest_pt(word, "8.5pt")


@pytest.mark.parametrize("word", ["Undetermined", "Indeterminado", "紧急缺陷"])
def test_a_column_is_as_wide_as_its_badge_is_printed(word):
    columns, row = [Column("", 1), Column("", 20)], [Cell(word, tone="undetermined"), Cell("")]
    widths = typography.table_widths(columns, [row], 500, 0)
    assert widths[0] >= 8 + widest_pt(word, '7.2pt, weight: "bold"') - 0.01
    assert sum(widths) == pytest.approx(500)


@pytest.mark.parametrize("zoomed", [False, True])
def test_a_figure_in_word_looks_as_typst_draws_it(out, zoomed):
    with Store(out) as store:
        survey = Survey(store, Presentation())
        picture = store.pictures(next(survey.entries()).image_id)[THERMAL]
        (page,) = next(each for each in build_report(survey).sections if each.anchor == "findings").blocks
    close_up = annotated.draw_close_up(picture, (384, 288), (90, 70), ())
    figure = Figure(close_up, annotated.PICTURE_WIDTH, annotated.HEIGHT, "") if zoomed else page.blocks[0].figures[0]
    source = b"#set page(width: auto, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg))"
    drawn = typst.compile(source, format="png", ppi=96, sys_inputs={"svg": figure.svg})
    exact, quick = (
        np.asarray(Image.open(io.BytesIO(content)).convert("L"), float)
        for content in (drawn, raster.rasterised(figure, typst.Fonts()))
    )
    assert np.percentile(np.abs(exact - quick), 99.9) < 60
    assert np.abs(exact - quick).mean() < 3


def test_words_list_of_findings_links_to_their_pages(out):
    run_command("report", out, "--docx")
    body = docx.Document(out / "report.docx").element
    assert set(body.xpath("//w:hyperlink/@w:anchor")) == set(body.xpath("//w:bookmarkStart/@w:name")) == {"finding_1"}


def test_chinese_documents_name_their_language_and_their_font(out):
    if not fonts.can_print_chinese():
        pytest.skip("no Chinese font is installed")
    assert run_command("report", out, "--pdf", "--docx", "--language", "zh").exit_code == 0
    assert pypdf.PdfReader(out / "report.pdf").root_object["/Lang"] == "zh-CN"
    assert "第1页" in squeezed(pdf_pages(out)[0])
    document = docx.Document(out / "report.docx")
    assert set(document.element.xpath("//w:lang/@w:eastAsia")) == {"zh-CN"}
    assert document.element.xpath("//w:rFonts[@w:hint='eastAsia']")
    assert document.styles.element.xpath("w:docDefaults//w:rFonts/@w:eastAsia") == ["Microsoft YaHei"]


@pytest.mark.parametrize("kind", ["pdf", "docx"])
def test_without_a_chinese_font_a_chinese_document_is_refused_and_the_rest_are_written(out, monkeypatch, kind):
    only_typsts_own = typst.Fonts(include_system_fonts=False)
    monkeypatch.setattr(typst, "Fonts", lambda: only_typsts_own)
    result = run_command("report", out, f"--{kind}", "--language", "zh")
    assert (result.exit_code, f"report.{kind} needs a Chinese font" in result.output) == (2, True)
    assert ((out / "report.html").exists(), (out / f"report.{kind}").exists()) == (True, False)
