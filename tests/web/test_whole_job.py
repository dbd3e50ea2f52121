"""In a real browser: the steps of a survey that once needed a terminal."""

import re

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect

from tests.formats import build
from tests.report.readers import docx_text, html_source, pdf_text, squeezed
from tests.survey.cards import save, scene, survey
from tests.web.pages import (
    CUT_OFF,
    choose_file,
    click,
    downloaded,
    drag,
    drop,
    press,
    showing,
    shows,
    stored,
    submit,
    told,
    write_note,
)
from tests.web.servers import HOT, HOTTER, SOUND
from thermovolt import AddEquipment, AssignContext, open_survey
from thermovolt.palettes import colourise
from thermovolt.report.pictures import THERMAL, display_of, display_range_c
from thermovolt.store.store import Store


def test_the_standard_the_conditions_and_an_earlier_survey(page, folder, card):
    survey([card / "a_hot.jpg"], folder.with_name("may"))
    for surveyed, image in ((folder.with_name("may"), 1), (folder, HOTTER)):
        with open_survey(surveyed) as opened:
            opened.correct(AssignContext(context={"asset": "Q1"}), image)
    press(page, "v")
    page.get_by_label("Standard").select_option("neta")
    for label, text in {
        "Ambient": "50 F",
        "Load": "60",
        "Wind": "7,2 km/h",
        "Earlier survey": "may",
        "Site": "north",
    }.items():
        page.get_by_role("combobox" if text in ("may", "north") else "textbox", name=label).fill(text)
    submit(page, "Ambient from its default to 10 °C")
    image = stored(folder, HOTTER)
    assert (image.context.load_pct, image.context.wind_m_s, image.findings[0].change) == (60, 2, "worse")
    press(page, "v")
    expect(page.get_by_label("Site")).to_have_value("north")
    expect(page.get_by_label("Standard")).to_have_value("neta")
    page.locator("dialog").get_by_label("Wind").fill("")
    submit(page, "Wind from 2 m/s to its default")


def test_every_dropped_file_is_accounted_for_and_can_be_mended_or_removed(page, folder, card):
    celsius = scene().thermogram.celsius
    files = {
        "again.jpg": (card / "a_hot.jpg").read_bytes(),
        "notes.docx": b"words",
        "bays.csv": b"File,Asset\nb_hotter.jpg,Q7\n",
        "cut.jpg": (card / "a_hot.jpg").read_bytes()[:500],
        "screen.png": build.encode(colourise(celsius, 5, 15, "iron"), "PNG"),
    }
    drop(page, files)
    for name, outcome in {
        "again.jpg": "holds it, as a_hot.jpg",
        "notes.docx": "Not added",
        "bays.csv": "Read 1 row",
    }.items():
        expect(page.locator("dialog tr", has_text=name)).to_contain_text(outcome)
    told(page, "Not inspected: cut.jpg")
    expect(page.locator("dialog tr", has_text="cut.jpg")).to_contain_text("Failed")
    assert not re.search(r"--[a-z]|uploads|drop-\d", page.locator("body").inner_text())
    press(page, "Escape")
    expect(page.locator("#panel")).to_contain_text("Q7")

    page.get_by_label("Search").fill("screen")
    shows(page, "screen.png")
    page.get_by_role("button", name="Scale or unit").click()
    page.get_by_label("Bottom of its scale").fill("5")
    page.get_by_label("Top of its scale").fill("59 F")
    page.get_by_label("Its palette").select_option("iron")
    submit(page, "Read screen.png again")
    with open_survey(folder) as opened:
        (screen,) = (image.id for image in opened.images() if image.file == "screen.png")
        assert np.nanmedian(abs(opened.thermogram(screen).celsius - celsius)) < 0.2

    page.get_by_label("Search").fill("cut")
    shows(page, "cut.jpg")
    choose_file(page, "Replace file", "whole.jpg", save(folder.with_name("whole.jpg"), second=500).read_bytes())
    told(page, "whole.jpg has replaced cut.jpg")
    page.get_by_label("Search").fill("")
    expect(page.get_by_role("option", name="whole.jpg")).to_be_visible()
    expect(page.get_by_role("option", name="cut.jpg")).to_have_count(0)
    page.get_by_role("option", name="a_hot.jpg").click()
    shows(page, "a_hot.jpg")
    page.get_by_role("tab", name="Image", exact=True).click()
    page.get_by_role("button", name="Remove file").click()
    expect(page.get_by_role("tab", name="Findings 1")).to_be_visible()
    press(page, "Shift+U")
    page.locator("dialog tr", has_text="a_hot.jpg").get_by_role("button", name="Bring back").click()
    expect(page.locator("#queue-tabs")).to_contain_text("Findings2")


def test_a_file_with_work_that_its_successor_cannot_take_goes_only_when_asked(page, folder):
    write_note(page, "Loose bolt")
    press(page, "Enter")
    told(page, "Saved the note")
    page.get_by_role("tab", name="Image", exact=True).click()
    choose_file(page, "Replace file", "retake.jpg", save(folder.with_name("retake.jpg"), 120, 500).read_bytes())
    expect(page.locator("dialog li")).to_have_text(["Wrote a note · Loose bolt"])
    expect(page.get_by_role("option", name="b_hotter.jpg")).to_have_count(1)
    submit(page, "retake.jpg has replaced b_hotter.jpg")
    shows(page, "retake.jpg")
    expect(page.get_by_role("option", name="b_hotter.jpg")).to_have_count(0)


def test_a_template_comes_back_with_headings_of_its_own(page, folder, tmp_path):
    press(page, "v")
    workbook = openpyxl.load_workbook(downloaded(page, "Download a template", tmp_path / "context.xlsx"))
    assert [cell.value for cell in workbook.active["A"]][1:] == ["a_hot.jpg", "b_hotter.jpg", "c_sound.jpg"]
    rows = [["Bild", "Feld", "Strom (kA)"], ["a_hot.jpg", "Nord", 1.2], ["IR_9.jpg", "Süd", 0.4]]
    choose_file(page, "Import a sheet", "felder.xlsx", build.xlsx(rows))
    for heading, meaning in {"Bild": "File", "Feld": "Bay", "Strom (kA)": "Load (A)"}.items():
        page.get_by_label(heading).select_option(meaning)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("dialog .tables")).to_contain_text("IR_9.jpg, fits no image")
    assert stored(folder, HOT).context.model_dump(exclude_none=True) == {"bay": "Nord", "load_a": 1200}


def test_a_kept_view_and_dragged_marks_reach_every_report(page, folder, tmp_path):
    page.get_by_label("Search").fill("sound")
    shows(page, "c_sound.jpg")
    press(page, "Enter", "l")
    drag(page, [70, 60], [120, 60])
    told(page, "Added a mark")
    drag(page, [95, 60], [95, 80])
    told(page, "Moved a mark")
    (line,) = stored(folder, SOUND).marks
    assert line.points == ((70, 80), (120, 80))
    assert line.along_c == pytest.approx(scene().thermogram.celsius[80, 70:121], abs=0.05)
    page.get_by_label("Palette").select_option("white_hot")
    press(page, "[", "+", "Shift+S")
    told(page, "Kept this view")
    span = page.locator("#range").inner_text()
    page.reload()
    shows(page, "c_sound.jpg")
    expect(page.get_by_label("Palette")).to_have_value("white_hot")
    expect(page.locator("#range")).to_have_text(span)
    with Store(folder) as store:
        picture = store.pictures(SOUND)[THERMAL]
    assert (display_of(picture).zoom, display_of(picture).span) == (1.4, display_range_c(picture))

    press(page, "m")
    for button, name in (("PDF", "report.pdf"), ("Word", "report.docx")):
        downloaded(page, button, tmp_path / name)
    for text in (pdf_text(tmp_path), docx_text(tmp_path), html_source(folder)):
        assert squeezed("Temperature along M1") in squeezed(text)


def test_images_without_findings_are_ticked_off_in_a_grid(page, folder):
    press(page, "Shift+I")
    expect(page.locator("#grid-count")).to_contain_text("Seen 0 of 1")
    expect(page.get_by_role("img", name="c_sound.jpg")).to_have_js_property("naturalWidth", 192)
    press(page, "d", "a")
    told(page, "Seen 1 of 1")
    with open_survey(folder) as opened:
        assert ([image.seen for image in opened.images()], opened.steps()) == ([False, False, True], [])
    press(page, "Shift+I")
    page.get_by_label("Seen c_sound.jpg").click()
    expect(page.locator("#grid-count")).to_contain_text("Seen 0 of 1")
    page.get_by_role("img", name="c_sound.jpg").click()
    shows(page, "c_sound.jpg")


def test_a_kind_is_corrected_once_for_its_twins_and_a_run_of_images(page, folder):
    with open_survey(folder) as opened:
        for image, left, height in (
            (HOTTER, 10, 50),
            (HOTTER, 40, 50),
            (HOTTER, 70, 8),
            (SOUND, 10, 50),
            (HOT, 10, 50),
        ):
            outline = ((left, 5), (left + 10, 5), (left + 10, 5 + height), (left, 5 + height))
            opened.correct(AddEquipment(kind="bushing", outline=outline), image)
    page.reload()
    shows(page, "b_hotter.jpg")
    press(page, "i")
    page.get_by_role("option", name="c_sound.jpg").click()
    page.get_by_role("option", name="b_hotter.jpg").click(modifiers=["Shift"])
    shows(page, "b_hotter.jpg")
    click(page, [15, 30])
    page.get_by_label("Kind", exact=True).select_option("arrester")
    told(page, "Named 3 outlines as arrester · 2 images")
    kinds = [[item.kind for item in stored(folder, image).equipment[1:]] for image in (HOT, HOTTER, SOUND)]
    assert kinds == [["bushing"], ["arrester", "arrester", "bushing"], ["arrester"]]


def test_all_findings_of_an_image_are_accepted_at_once(tab, tmp_path):
    celsius = scene(45).thermogram.celsius
    for name, values in (("one.tiff", celsius), ("two.tiff", np.hstack([scene(120).thermogram.celsius] * 2))):
        (tmp_path / name).write_bytes(build.tiff(values))
    survey([tmp_path], tmp_path / "out")
    with showing(tab, tmp_path / "out") as page:
        shows(page, "two.tiff")
        press(page, "Shift+A")
        told(page, "Accepted 2 findings")
        shows(page, "one.tiff")
        expect(page.locator("#progress")).to_have_text("Reviewed 2 of 3")


def test_a_decision_does_not_wait_for_the_lists(page, folder):
    held = []
    page.route("**/review/survey", lambda route: held.append(route))
    press(page, "a")
    told(page, "Accepted")
    shows(page, "a_hot.jpg")
    press(page, "d")
    told(page, "Dismissed")
    expect(page.locator("#list .decided")).to_have_text(["✓", "✕"])
    page.unroute_all()
    press(page, "z")
    told(page, "Undone: Dismissed")
    expect(page.locator("#progress")).to_have_text("Reviewed 1 of 2")


def test_a_long_list_of_files_is_drawn_whole_only_when_asked(page):
    drop(page, {f"{number}.docx": b"" for number in range(205)})
    expect(page.locator("dialog td:first-child")).to_have_count(200)
    page.get_by_role("button", name="Show all 208").click()
    expect(page.locator("dialog td:first-child")).to_have_count(208)


def test_nothing_is_cut_off_on_a_small_screen_in_a_wide_font(page):
    usual = page.viewport_size
    page.evaluate("document.documentElement.style.fontFamily = 'DejaVu Sans'")
    try:
        for width in (1366, 1024):
            page.set_viewport_size({"width": width, "height": 768})
            for name in ("Image", "Equipment", "Finding"):
                page.get_by_role("tab", name=name, exact=True).click()
                assert page.evaluate(CUT_OFF) == []
            for key in ("m", "v", "t", "?", "Shift+U"):
                press(page, key)
                expect(page.locator("dialog")).to_be_visible()
                assert page.evaluate(CUT_OFF) == []
                press(page, "Escape")
                expect(page.locator("dialog")).to_have_count(0)
    finally:
        page.set_viewport_size(usual)
