import base64
import io
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import docx
import matplotlib
import openpyxl
import pypdf
import pytest
import typst
from PIL import Image

from tests.command import run_command
from tests.report.readers import csv_rows, html_source, html_text, pdf_text, sheet_rows, squeezed
from tests.report.surveys import BLURRED, FAILED, build_survey, healthy, hot_joint
from thermovolt.report.documents import fonts
from thermovolt.report.writing import ReportOptions, write_reports
from thermovolt.store.store import Store


def test_fahrenheit_shifts_temperatures_and_only_scales_differences(survey):
    run_command("report", survey, "--fahrenheit")
    run_command("report", survey, "--xlsx")
    text = squeezed(html_text(survey))
    assert squeezed("239.0 °F Hot spot, T1 86.0 °F Reference, T2 77.0 °F Ambient, T0 153.0 °F Difference") in text
    assert squeezed("Hot spot > 110 °C (230 °F)") in text
    assert "T1 239.0 °F" in html_source(survey)
    assert (csv_rows(survey)[0]["max_f"], csv_rows(survey)[0]["difference_f"]) == ("239.0", "153.0")
    assert sheet_rows(survey, "Findings")[0]["Rise (°F)"] == 162
    assert '"max_c":115.0' in (survey / "results.json").read_text("utf-8")

    run_command("report", survey, "--celsius")
    assert "°F" not in html_source(survey)


def test_details_and_logo_are_remembered_until_removed(survey, tmp_path):
    logo = tmp_path / "logo.jpg"
    Image.new("RGB", (1800, 300), "navy").save(logo)
    run_command("report", survey, "--client", "Red Eléctrica", "--site", "Ñuñoa", "--logo", logo, "--paper", "Letter")
    logo.unlink()
    run_command("report", survey, "--site", "", "--job", "TR-7", "--pdf")

    assert squeezed("Client Red Eléctrica Job TR-7") in squeezed(pdf_text(survey))
    cover = pypdf.PdfReader(survey / "report.pdf").pages[0]
    assert (cover.mediabox.width, cover.mediabox.height) == (612, 792)
    assert (900, 150) in [picture.image.size for picture in cover.images]
    (png,) = re.findall(r'data:image/png;base64,([^"]+)', html_source(survey))
    assert Image.open(io.BytesIO(base64.b64decode(png))).size == (900, 150)

    run_command("report", survey, "--logo", "")
    assert "image/png" not in html_source(survey)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--logo", "absent.png"], "cannot use the logo absent.png: No such file"),
        (["--logo", __file__], "not a whole PNG or JPEG"),
        (["--client", "x" * 301], "--client: it must have at most 300"),
    ],
)
def test_a_wrong_call_names_its_cause_and_writes_nothing(survey, arguments, cause):
    result = run_command("report", survey, *arguments)
    assert (result.exit_code, cause in result.output) == (2, True)
    assert not (survey / "report.html").exists()


def test_a_folder_without_a_survey_is_refused(tmp_path):
    result = run_command("report", tmp_path / "typo")
    assert (result.exit_code, "holds no survey.db" in result.output) == (2, True)
    assert not (tmp_path / "typo").exists()


def test_an_edited_document_is_kept_and_a_stale_one_is_named(tmp_path):
    survey = build_survey(tmp_path / "out", {"a.tiff": healthy()})
    run_command("report", survey, "--docx")
    assert "Note" not in run_command("report", survey, "--docx").output
    document = docx.Document(survey / "report.docx")
    document.add_paragraph("An hour of my own work")
    document.save(survey / "report.docx")

    assert "report-edited-1.docx" in run_command("report", survey, "--docx").output
    assert docx.Document(survey / "report-edited-1.docx").paragraphs[-1].text == "An hour of my own work"
    assert "report.docx is from an earlier run" in run_command("report", survey).output


def test_a_failure_leaves_the_earlier_report_whole(survey, monkeypatch):
    run_command("report", survey)
    before, names = html_source(survey), sorted(survey.iterdir())

    def disk_full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("thermovolt.report.content.sections.finding_page", disk_full)
    assert run_command("report", survey, "--title", "Another").exit_code == 1
    assert (html_source(survey), sorted(survey.iterdir())) == (before, names)


def test_a_survey_with_nothing_judged_is_not_called_healthy(tmp_path):
    survey = build_survey(tmp_path / "out", {"a.tiff": healthy(doubts=[BLURRED]), "b.tiff": FAILED})
    assert run_command("report", survey, "--pdf", "--xlsx", "--docx").exit_code == 0
    assert "No image was judged. 1 image could not be judged. 1 file could not be read." in html_text(survey)
    assert "abnormal" not in html_text(survey)
    assert csv_rows(survey) == []


def test_a_report_of_an_interrupted_run_says_so_first(tmp_path):
    class Interrupted(dict):
        def __getitem__(self, name):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_survey(tmp_path / "out", Interrupted.fromkeys(["a.tiff", "b.tiff"]))
    run_command("report", tmp_path / "out")
    assert squeezed("Summary This survey is incomplete, with 2 files left.") in squeezed(html_text(tmp_path / "out"))


def test_images_to_retake_for_one_cause_share_a_row(tmp_path):
    survey = build_survey(tmp_path / "out", {name: healthy(doubts=[BLURRED]) for name in ("a.tiff", "b.tiff")})
    run_command("report", survey)
    assert squeezed("2 images a.tiff; b.tiff The image is blurred,") in squeezed(html_text(survey))


def test_a_survey_past_the_limits_is_cut_or_refused_in_so_many_words(survey, monkeypatch):
    monkeypatch.setattr("thermovolt.report.writing.MOST_TYPESET_IMAGES", 6)
    for module in ("sections", "repairs"):
        monkeypatch.setattr(f"thermovolt.report.content.{module}.MOST_FINDING_PAGES", 2)
    result = run_command("report", survey, "--pdf")
    assert (result.exit_code, "can hold 6 images and this survey has 7" in result.output) == (2, True)
    assert "The worst 2 have a page each" in html_text(survey)
    assert (html_source(survey).count("<article"), len(csv_rows(survey))) == (2, 3)
    assert "#finding-3" not in html_source(survey)


def test_estimates_and_bounds_are_marked(tmp_path):
    frames = {"a.tiff": hot_joint(61, source="colour_bar"), "b.tiff": hot_joint(62, clipped=True)}
    survey = build_survey(tmp_path / "out", frames)
    run_command("report", survey)
    assert set(re.findall(r"(\S+) (6\d)\.0 °C", html_text(survey))) == {("≈", "61"), ("≥", "62")}


def test_chinese_is_printed_where_a_font_has_it(survey):
    if not any("CJK" in family for family in typst.Fonts().families()):
        pytest.skip("no CJK font is installed")
    assert "Note" not in run_command("report", survey, "--pdf").output
    assert "1号主变" in squeezed(pdf_text(survey))


def test_a_script_that_only_a_familys_upright_face_has_is_not_called_missing():
    dejavu = typst.Fonts(include_system_fonts=False, font_paths=[Path(matplotlib.get_data_path()) / "fonts" / "ttf"])
    assert fonts.missing_characters("محطة ก", dejavu) == {"ก"}


def test_a_missing_font_is_named_and_no_box_is_printed(survey, monkeypatch):
    only_typsts_own, compile_pdf = typst.Fonts(include_system_fonts=False), typst.compile
    monkeypatch.setattr(typst, "Fonts", lambda: only_typsts_own)
    # Under PDF/A, Typst refuses to print a character that no font has.
    monkeypatch.setattr(typst, "compile", lambda *given, **named: compile_pdf(*given, pdf_standards="a-2b", **named))

    result = run_command("report", survey, "--pdf", "--site", "ก Подстанция")
    assert "Install Noto Sans CJK, Noto Sans Thai" in result.output
    assert squeezed("[U+0E01] Подстанция") in squeezed(pdf_text(survey))
    assert squeezed("Install Noto Sans CJK") in squeezed(pdf_text(survey))


def test_typsts_own_fonts_hold_all_that_is_assumed_of_them():
    only_typsts_own, everything = typst.Fonts(include_system_fonts=False), "".join(map(chr, range(0x2300)))
    assumed = "".join(sorted(set(everything) - fonts.missing_characters(everything, only_typsts_own)))
    printed = "".join(filter(str.isprintable, assumed))
    source = b"#set document(date: datetime(year: 2026, month: 1, day: 1))\n#sys.inputs.text"
    assert typst.compile(source, font_paths=only_typsts_own, sys_inputs={"text": printed}, pdf_standards="a-2b")
    assert {"ñ", "δ", "Ж"} <= set(printed)


def test_old_documents_can_go_unmentioned(survey):
    (survey / "report.pdf").write_bytes(b"")
    with Store(survey) as store:
        assert [len(write_reports(store, mention_old=wanted).notices) for wanted in (True, False)] == [1, 0]


def test_an_image_is_loaded_once_for_all_reports_and_they_are_the_same_as_if_none_were_kept(survey, monkeypatch):
    loads, load = Counter(), Store.inspection
    monkeypatch.setattr(Store, "inspection", lambda store, image: loads.update([image]) or load(store, image))

    def written():
        loads.clear()
        with Store(survey) as store:
            write_reports(store, ReportOptions(xlsx=True))
        sheets = [list(sheet.values) for sheet in openpyxl.load_workbook(survey / "report.xlsx")]
        return sheets, html_source(survey), csv_rows(survey)

    with_kept = written()
    assert set(loads.values()) == {1, 2}  # The history loads those of named assets for itself.
    for limit in ("_MOST_KEPT_PARSED", "_MOST_KEPT_IMAGES"):
        monkeypatch.setattr(f"thermovolt.report.content.survey.{limit}", 0)
        assert written() == with_kept
    assert max(loads.values()) > 2


def test_findings_that_share_an_image_say_where_in_it_they_are(tmp_path):
    def frame(*points):
        whole = hot_joint(115)
        (suspect,) = whole.measured.original.suspects
        suspects = [suspect.model_copy(update={"x": x, "y": y, "equipment": None, "twins": ()}) for x, y in points]
        original = whole.measured.original.model_copy(update={"suspects": tuple(suspects)})
        return replace(whole, measured=whole.measured.model_copy(update={"original": original}))

    out = build_survey(tmp_path / "out", {"one.tiff": frame((5, 5)), "two.tiff": frame((383, 0), (190, 287))})
    run_command("report", out, "--xlsx")
    assert {(row["File"], row["Finding"].partition(" · ")[2]) for row in sheet_rows(out, "Findings")} == {
        ("one.tiff", ""),
        ("two.tiff", "top right of the image"),
        ("two.tiff", "bottom of the image"),
    }


def test_a_printed_spreadsheet_has_a_findings_place_and_action_on_one_page(survey):
    run_command("report", survey, "--xlsx")
    sheet = openpyxl.load_workbook(survey / "report.xlsx")["Findings"]
    header, *rows = sheet[sheet.print_area.partition("!")[2]]
    printed = {cell.value for cell in header}
    assert printed >= {"No.", "Asset", "What to do", "Difference (K)"}
    assert ("Emissivity" in printed, len(rows)) == (False, len(csv_rows(survey)))
    assert (sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight) == (True, 0)
