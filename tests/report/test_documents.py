import json
import shutil
from datetime import datetime

import openpyxl
import pytest

from tests.command import run_command
from tests.report.readers import csv_rows, docx_text, html_source, html_text, pdf_pages, pdf_text, sheet_rows, squeezed
from tests.report.surveys import HOSTILE_NAME, HOSTILE_NOTE, build_survey, healthy, hot_joint
from thermovolt.records.inspection import MarkReading
from thermovolt.records.results import Results

SHOWN_NOTE = HOSTILE_NOTE.replace("\x07", "\\x07")


@pytest.fixture(scope="module")
def reports(reviewed_survey, tmp_path_factory):
    folder = shutil.copytree(reviewed_survey, tmp_path_factory.mktemp("reports") / "survey")
    result = run_command("report", folder, "--pdf", "--xlsx", "--docx", "--thermographer", "María Peña")
    assert result.exit_code == 0, result.output
    return folder


@pytest.mark.parametrize("read", [html_text, pdf_text, docx_text])
def test_every_document_tells_the_whole_survey_in_order(reports, read):
    text = squeezed(read(reports))
    expected = [
        "3 findings in 3 of 7 images. 1 is critical",
        "What to repair first",
        "1 Critical Worse 1号主变 · phase B Joint: hot spot",
        "85.0 K at 115.0 °C Report at once, cut the load",
        "Thermographer María Peña",
        "Not yet reviewed: 2 of 3 findings",
        "Signature and date",
        "115.0 °C Hot spot, T1 30.0 °C Reference, T2 25.0 °C Ambient, T0 85.0 K Difference, T1 − T2 90.0 K",
        "94 % Relative difference",
        "The same place on the coolest like part",
        "Emissivity 0.92 · distance 8 m · reflected 20.0 °C",
        "DL/T 664-2016 sets the severity Critical Hot spot > 110 °C DL/T 664-2016, annex H two sources",
        "254.6 to 360.0 K",  # 90 K at half load, times 2 to the power of 1.5 and of 2
        "Bx1 · box drawn in the camera 33.5 °C",
        "2025 Serious 60.0 °C 25.0 °C 400 A · 50 % 30.0 K ≈ 30 K",
        "Arrester: whole unit warm",
        "Temperature along the unit’s axis",
        HOSTILE_NAME,
        "Software’s grade Serious",
        "Regraded as minor",
        SHOWN_NOTE,
        "reflection.tiff Joint: hot spot 35.0 K Serious a lamp",
        "phase B Worse",
        "Pararrayos Ñuñoa New",
        "Q4 breaker Repaired",
        "no image shows them. Asset Bay Phase Spare CT",
        "No abnormal heating was found in 2 images",
        "must not be taken as healthy. blurred.tiff The image is blurred,",
        "broken.tiff The table is cut off in line 7.",
        "read low or vanish. Focus on the equipment",
    ]
    position = 0
    for words in expected:
        position = text.find(squeezed(words), position)
        assert position >= 0, words


def test_results_json_holds_every_image(reports):
    text = (reports / "results.json").read_text("utf-8")
    results = Results.model_validate_json(text)
    assert json.loads(text)["format"] == 1
    assert len(results.images) == results.counts.images == 7
    assert {image.file: image.findings[0].max_c for image in results.images if image.findings} == {
        "arrester.tiff": 27,
        "critical.tiff": 115,
        HOSTILE_NAME: 60,
    }


def test_the_csv_lists_the_findings_worst_first_and_holds_no_formula(reports):
    critical, arrester, regraded = csv_rows(reports)
    columns = ("number", "severity", "asset", "max_c", "difference_k", "load_pct", "change", "standard")
    assert [critical[name] for name in columns] == [
        "1",
        "critical",
        "1号主变",
        "115.0",
        "85.0",
        "50.0",
        "worse",
        "DL/T 664-2016",
    ]
    assert (arrester["heating"], arrester["difference_k"]) == ("voltage", "2.0")
    assert (regraded["severity"], regraded["software_severity"], regraded["review"]) == ("minor", "serious", "regraded")
    assert (regraded["file"], regraded["review_note"]) == (f"'{HOSTILE_NAME}", f"'{SHOWN_NOTE}")


def test_the_spreadsheet_holds_numbers_dates_and_text(reports):
    book = openpyxl.load_workbook(reports / "report.xlsx")
    assert book.sheetnames == ["Findings", "Summary", "Images", "Dismissed", "History", "Not inspected", "To retake"]
    assert "f" not in {cell.data_type for sheet in book for row in sheet.rows for cell in row}
    critical, _, regraded = sheet_rows(reports, "Findings")
    assert list(critical.items())[:5] == [
        ("No.", 1),
        ("Severity", "Critical"),
        ("Asset", "1号主变"),
        ("Phase", "B"),
        ("Finding", "Joint: hot spot · middle of the three pictured"),
    ]
    assert (critical["Temperature (°C)"], critical["Taken"]) == (115, datetime(2026, 5, 4, 21, 30))
    assert (regraded["File"], regraded["Reviewer’s note"]) == (HOSTILE_NAME, SHOWN_NOTE)
    verdicts = {row["File"]: row["Outcome"] for row in sheet_rows(reports, "Images")}
    assert [verdicts[f"{name}.tiff"] for name in ("blurred", "broken", "healthy")] == [
        "Not judged",
        "Not read",
        "Healthy",
    ]


def test_the_page_loads_nothing_and_runs_nothing(reports):
    source = html_source(reports)
    assert "<script" not in source
    assert source.count('src="') == source.count('src="data:') > 0
    assert source.count('href="') == source.count('href="#') > 0


def test_each_finding_starts_a_page_of_the_pdf(reports):
    pages = [squeezed(page) for page in pdf_pages(reports)]
    assert [page.count("Hotspot,T1") for page in pages if "Hotspot,T1" in page] == [1, 1, 1]
    assert all(f"Page{number}of{len(pages)}" in page for number, page in enumerate(pages, 1))


def test_marks_on_a_picture_are_shown_as_estimates(tmp_path):
    marks = [MarkReading(shape="spot", points=[(40, 90)], label="Sp1", origin="reviewer", max_c=33.5)]
    frames = {
        "a.png": hot_joint(90, source="colour_bar", marks=marks),
        "b.png": healthy(source="colour_bar", marks=marks),
    }
    out = build_survey(tmp_path / "out", frames)
    run_command("report", out)
    assert html_text(out).count("≈ 33.5 °C") == 2
