import csv
import html
import re
import shutil
from datetime import date, datetime, timedelta
from typing import get_args
from urllib.parse import unquote

import openpyxl
import pytest
import typst

from tests.command import run_command
from tests.report.readers import csv_rows, docx_text, html_source, html_text, pdf_text, sheet_rows, squeezed
from tests.report.surveys import HOSTILE_NAME, build_survey, healthy, hot_joint
from tests.report.test_documents import SHOWN_NOTE
from tests.site.yard import Yard, scene
from thermovolt.grading.rules import load_rulebook
from thermovolt.records.context import Context
from thermovolt.records.corrections import AddFinding, AddMark, Decide, MoveReference
from thermovolt.records.thermogram import Capture, Mark
from thermovolt.report.content.blocks import Block, FindingPage
from thermovolt.report.content.sections import build_report
from thermovolt.report.content.survey import Survey
from thermovolt.report.options import Presentation
from thermovolt.report.pictures import render_pictures
from thermovolt.store.store import Store
from thermovolt.survey.review import Reviewer

TYPED = (HOSTILE_NAME, SHOWN_NOTE, "Pararrayos Ñuñoa", "Q4 breaker", "Spare CT", "a lamp", "Bx1", "Acme", "thermovolt")
FILE_OR_FOLDER = r"(arrester|blurred|broken|critical|healthy|reflection)\.tiff|\d\.npy|survey\d"
ENGLISH_WORD = re.compile(r"\b(the|and|of|with|is|was|not|in|to|by|from|at|on|it|image|load|grade|phase)\b", re.I)


def as_seen_in_html(folder):
    """With the drawings' labels, and what only a phone or a screen reader shows."""
    source = html_source(folder)
    hidden = re.findall(r'(?:alt|data-title)="([^"]*)"', source)
    drawn = map(unquote, re.findall(r"<text [^>]*>([^<]*)</text>", source))
    return html_text(folder) + html.unescape(" ".join((*hidden, *drawn)))


def in_workbook(path):
    book = openpyxl.load_workbook(path)
    cells = (cell for sheet in book for row in sheet.values for cell in row if isinstance(cell, str))
    return " ".join((*book.sheetnames, *cells))


def without_typed(text):
    for typed in TYPED:
        text = re.sub(r"\s*".join(map(re.escape, squeezed(typed))), " ", text)
    return re.sub(FILE_OR_FOLDER, " ", text)


@pytest.fixture(scope="module")
def site_survey(tmp_path_factory):
    """A second visit to a taught site under another load, with a reviewer's work in it."""
    yard = Yard(tmp_path_factory.mktemp("yard"))
    labels = yard.labels([{"view": "东 1", "asset": "甲"}])
    for annotation in labels["annotations"]:
        del annotation["name"]
    yard.teach(labels=labels)
    sheet = "File,Asset,Phase,Load A,Rating A,Wind,Ambient\n0.npy,甲,B,{},1000,2,18\n1.npy,乙,,,,,18\n"
    other = scene(kind="arrester", seed=5)
    yard.visit(scene(30), other, sheet=sheet.format(500))
    yard.command("defect", 1, "--work-order", "WO-17")
    yard.visit(scene(60), other, other[::-1] + 1, sheet=sheet.format(600))
    with Store(yard.out) as store:
        reviewer, worst = Reviewer(store, render_pictures), store.findings()[0]
        line = AddMark(mark=Mark(shape="line", points=[(10, 10), (60, 60)]))
        for file in ("0.npy", "1.npy"):
            reviewer.apply(line, [store.image_id(file, 0)])
        added = AddFinding(at=(30, 30), reference=(5, 5))
        reviewer.apply(added, [store.image_id("2.npy", 0)])
        reviewer.apply(
            Decide(finding=added.finding, decision="regraded", severity="undetermined"), [store.image_id("2.npy", 0)]
        )
        reviewer.apply(
            MoveReference(finding=worst.finding.id, to=(worst.finding.reference.x, worst.finding.reference.y)),
            [worst.image.id],
        )
    return yard


@pytest.fixture(scope="module")
def surveys(reviewed_survey, site_survey, tmp_path_factory):
    return shutil.copytree(reviewed_survey, tmp_path_factory.mktemp("translated") / "2026"), site_survey.out


def test_the_surveys_hold_every_kind_of_block_and_section(surveys):
    kinds, anchors = set(), set()
    for folder in surveys:
        with Store(folder) as store:
            for section in build_report(Survey(store, Presentation())).sections:
                anchors.add(section.anchor)
                for block in section.blocks:
                    kinds |= {type(block), *map(type, block.blocks if isinstance(block, FindingPage) else ())}
    assert kinds == set(get_args(Block))
    assert anchors >= {"findings", "dismissed", "marked", "history", "defects", "not-inspected", "healthy"}
    assert anchors >= {"not-judged", "failed", "retake"}


def test_a_chinese_report_holds_no_latin_word_but_the_users_own(surveys, site_survey, tmp_path):
    site_survey.command("defects", "--out", tmp_path / "defects.xlsx", "--language", "zh")
    texts = [in_workbook(tmp_path / "defects.xlsx")]
    for folder in surveys:
        result = run_command("report", folder, "--language", "zh-CN", "--xlsx", "--docx", "--pdf")
        assert result.exit_code == 0, result.output
        texts += [as_seen_in_html(folder), in_workbook(folder / "report.xlsx"), docx_text(folder)]
        texts += [pdf_text(folder)] * any("CJK" in family for family in typst.Fonts().families())
        assert '<html lang="zh">' in html_source(folder)
        assert "由语言模型自英文译出" in html_text(folder)
    for text in texts:
        assert re.findall(r"[A-Za-z ]*[a-z]{2}[A-Za-z ]*", without_typed(text)) == []
        assert re.findall(r".{0,9}[\u4e00-\u9fff][.,;:] ", without_typed(text)) == []


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("ES", ["115,0 °C", "4 may 2026", "Qué reparar primero", "por un modelo de lenguaje"]),
        ("pt_BR", ["115,0 °C", "04/05/2026", "O que reparar primeiro", "por um modelo de linguagem"]),
    ],
)
def test_spanish_and_portuguese_have_no_english_and_local_figures(surveys, typed, expected):
    for folder in surveys:
        run_command("report", folder, "--language", typed)
        run_command("report", folder, "--xlsx")
        text = without_typed(as_seen_in_html(folder) + in_workbook(folder / "report.xlsx"))
        assert ENGLISH_WORD.findall(text) == []
        assert re.findall(r"\d\.\d+ (?:°C|K)\b|\d{4}-\d\d-\d\d", text) == []
    assert [words for words in expected if words not in html_text(surveys[0])] == []


def test_the_files_for_programs_are_the_same_in_every_language(surveys, site_survey, tmp_path):
    def written(language):
        run_command("report", surveys[1], "--language", language)
        site_survey.command("defects", "--out", tmp_path / "defects.csv", "--language", language)
        return [
            path.read_bytes() for path in (*surveys[1].glob("*.json"), surveys[1] / "findings.csv", *tmp_path.iterdir())
        ]

    assert written("zh") == written("en")
    assert "language model" not in html_text(surveys[1])
    with (tmp_path / "defects.csv").open(encoding="utf-8-sig") as file:
        assert not any(re.search(r"\d", row["part"]) for row in csv.DictReader(file))


def test_the_users_text_is_neither_translated_nor_converted(tmp_path):
    contexts = {"a.tiff": Context(asset="joint", bay="1.5 K")}
    out = build_survey(tmp_path / "out", {"a.tiff": hot_joint(115), "b.tiff": healthy()}, contexts)
    run_command(
        "report", out, "--language", "es", "--fahrenheit", "--xlsx", "--title", "Summary", "--weather", "20.5 °C"
    )
    text = squeezed(html_text(out))
    for words in ("Summary 4 may 2026", "1.5 K · joint", "Clima 20.5 °C Ambiente 77,0 °F", "> 110 °C (230 °F)"):
        assert squeezed(words) in text
    (row,) = sheet_rows(out, "Hallazgos")
    assert (row["Gravedad"], row["Bahía"], row["Activo"], row["Diferencia (°F)"]) == ("Crítico", "1.5 K", "joint", 153)


@pytest.mark.parametrize("command", ["report", "inspect", "demo"])
def test_an_unknown_language_is_refused_before_any_work(command, tmp_path):
    arguments = {"report": [tmp_path], "inspect": [__file__, "--out", tmp_path], "demo": ["--out", tmp_path]}[command]
    result = run_command(command, *arguments, "--language", "fr")
    assert (result.exit_code, "--language cannot be 'fr': it must be one of en, zh, es, pt" in result.output) == (
        2,
        True,
    )
    assert list(tmp_path.iterdir()) == []


def test_a_repair_has_the_sites_due_date_and_history_has_the_figure_at_todays_load(site_survey):
    run_command("report", site_survey.out, "--language", "en", "--xlsx")
    text, (first, *_) = html_text(site_survey.out), sheet_rows(site_survey.out, "Findings")
    due = date.today() + timedelta({"Critical": 1, "Serious": 7}[first["Severity"]])
    assert (first["By when"].date(), first["Work order"]) == (due, "WO-17")
    assert squeezed(f"{due} work order WO-17") in squeezed(text[: text.rindex("About this survey")])
    before = sheet_rows(site_survey.out, "History")
    before_k, least_k, most_k = next(
        [row[f"{name} (K)"] for name in ("Difference", "At today’s load, at least", "At today’s load, at most")]
        for row in before
        if row["Asset"] == "甲"
    )
    assert (least_k, most_k) == pytest.approx((before_k * 1.2**1.5, before_k * 1.2**2), abs=0.15)
    assert text.count(f"≈ {least_k:.0f} to {most_k:.0f} K") == 2


def test_within_a_grade_the_larger_difference_comes_first_and_no_date_is_invented(tmp_path):
    frames = {"a.tiff": hot_joint(82), "b.tiff": hot_joint(95, reference_c=60), "c.tiff": hot_joint(90, clipped=True)}
    out = build_survey(tmp_path / "out", frames)
    run_command("report", out, "--xlsx")
    assert [(row["file"], row["severity"]) for row in csv_rows(out)] == [(f"{name}.tiff", "serious") for name in "cab"]
    assert "1 with a lower grade may be critical." in html_text(out)
    assert squeezed("1 Serious May be critical c.tiff") in squeezed(html_text(out))
    assert "By when" not in html_text(out) + in_workbook(out / "report.xlsx")
    sheet = openpyxl.load_workbook(out / "report.xlsx").active
    assert ["≥" in cell.number_format for (cell,) in sheet["E2:E4"]] == [True, False, False]


def test_a_standards_period_is_counted_from_the_image_if_that_has_a_date(tmp_path):
    rules = tmp_path / "rules.toml"
    grade = 'id = "serious"\nname = "B"\nseverity = "serious"\naction = "Repair it."\ndays = 30'
    rules.write_text(f'name = "Rule 7"\nextends = "dlt664-2016"\n[[grades]]\n{grade}\n')
    frames = {"a.tiff": hot_joint(115), "b.tiff": hot_joint(90), "c.tiff": hot_joint(85, capture=Capture())}
    out = build_survey(tmp_path / "out", frames, rulebook=load_rulebook(files=[rules]))
    run_command("report", out, "--xlsx")
    assert [row["By when"] for row in sheet_rows(out, "Findings")] == [None, datetime(2026, 6, 3), None]
    for words in ("possible. – 2 Serious", "Repair it. 2026-06-03 30 days from the image", "Repair it. 30 days from"):
        assert squeezed(words) in squeezed(html_text(out))
