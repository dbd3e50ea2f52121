"""In a real browser: nothing that a reviewer does is lost, and nothing is claimed that did not happen."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.formats import build
from tests.survey.cards import save, scene, survey
from tests.web.pages import FAULT, SKY, STEEL, click, drag, press, showing, shows, stored, submit, told, write_note
from tests.web.servers import HOT, HOTTER, SOUND, app_for, running
from thermovolt import open_survey, read


def steps(folder):
    with open_survey(folder) as opened:
        return opened.steps()


def test_a_change_in_view_of_an_old_state_is_refused_and_the_tab_catches_up(page, folder):
    held = []
    page.route("**/review/revision", lambda route: held.append(route))
    write_note(page, "Mine")
    other = page.context.new_page()
    other.goto(page.url)
    shows(other, "b_hotter.jpg")
    write_note(other, "Theirs")
    press(other, "Enter", "1")
    told(other, "Regraded")
    other.close()

    press(page, "Enter")
    told(page, "b_hotter.jpg was changed elsewhere")
    press(page, "Escape", "a")
    told(page, "was changed elsewhere")
    finding = stored(folder, HOTTER).findings[0]
    assert (finding.severity, finding.note) == ("minor", "Theirs")
    page.unroute("**/review/revision")
    expect(page.locator("#panel .badge").first).to_have_text("Minor")
    expect(page.locator("#note")).to_have_value("Mine")
    press(page, "n", "Enter")
    told(page, "Saved the note")
    press(page, "a")
    told(page, "left as it was")
    finding = stored(folder, HOTTER).findings[0]
    assert (finding.severity, finding.note) == ("minor", "Mine")


def test_a_tab_keeps_current_through_a_restart(tab, folder):
    with running(app_for(folder)) as address:
        tab.goto(address)
        shows(tab, "b_hotter.jpg")
    expect(tab.locator("#offline")).to_contain_text("does not answer")
    with open_survey(folder) as opened:
        opened.dismiss(opened.findings()[0], "The sun")
    with running(app_for(folder), urlsplit(address).port):
        expect(tab.locator("#note")).to_have_value("The sun")
        expect(tab.locator("#offline")).to_be_hidden()
        tab.goto("about:blank")


def test_what_is_typed_is_saved(page, folder):
    write_note(page, "Left by a click")
    page.get_by_role("option", name="a_hot.jpg").click(delay=100)
    shows(page, "a_hot.jpg")
    told(page, "Saved the note")
    write_note(page, "Left by a reload")
    page.wait_for_url(lambda url: "image=1" in url)
    page.reload()
    shows(page, "a_hot.jpg")
    expect(page.locator("#note")).to_have_value("Left by a reload")
    assert stored(folder, HOTTER).findings[0].note == "Left by a click"

    press(page, "m")
    page.get_by_label("Client").fill("Northern Grid")
    theirs = {"value": "Theirs", "was": ""}
    for name in ("job", "weather"):
        page.request.put(
            page.url.replace(f"#{urlsplit(page.url).fragment}", f"review/presentation/{name}"), data=theirs
        )
    page.get_by_label("Weather").fill("Dry")
    page.get_by_label("Title").click()
    expect(page.locator("dialog [role=alert]")).to_contain_text("changed elsewhere to “Theirs”")
    page.get_by_label("Title").fill("May")
    press(page, "Escape")
    expect(page.locator("dialog")).to_have_count(0)
    press(page, "m")
    for label, value in {"Client": "Northern Grid", "Job number": "Theirs", "Weather": "Dry", "Title": "May"}.items():
        expect(page.get_by_label(label)).to_have_value(value)


def test_a_run_is_decided_in_one_step_and_nothing_unseen_is(page, folder):
    press(page, "Shift+J")
    shows(page, "a_hot.jpg")
    press(page, "d")
    told(page, "Dismissed 2 findings")
    assert [len(stored(folder, image).dismissed) for image in (HOT, HOTTER)] == [1, 1]
    press(page, "z")
    told(page, "Undone")
    expect(page.locator("#progress")).to_have_text("Reviewed 0 of 2")

    page.get_by_label("Search").fill("nothing like this")
    press(page, "Enter", "d")
    expect(page.get_by_role("button", name="Dismiss")).to_be_disabled()
    page.get_by_label("Search").fill("")
    page.get_by_role("option", name="b_hotter.jpg").click()
    shows(page, "b_hotter.jpg")
    page.get_by_role("button", name="Accept").click()
    told(page, "Accepted")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    press(page, "Shift+L")
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    assert (len(steps(folder)), stored(folder, HOT).findings[0].review) == (2, None)


def test_an_accepted_finding_is_measured_again_at_its_place(tab, tmp_path):
    survey([path := save(tmp_path / "warm.jpg", fault_k=45)], tmp_path / "out")
    with showing(tab, tmp_path / "out") as page:
        shows(page, "warm.jpg")
        press(page, "a")
        told(page, "Accepted")
        # A region that is taken to mirror something hot reads cold, so the software finds no fault there.
        press(page, "Shift+E")
        drag(page, [75, 45], [135, 100])
        page.locator("dialog").get_by_label("Emissivity").fill("0.9")
        page.get_by_label("Reflected").fill("225")
        submit(page, "for a region")
        x, y = FAULT
        now_c = read(path, emissivity=0.9, reflected_c=225).celsius[y, x]
        finding = next(found for found in stored(tmp_path / "out", 1).findings if found.review)
        assert (finding.review.software_severity, finding.max_c) == (None, pytest.approx(now_c, abs=0.01))


def test_what_cannot_happen_is_refused_with_its_reason(page, folder):
    press(page, "d")
    told(page, "Dismissed")
    press(page, "k")
    shows(page, "b_hotter.jpg")
    press(page, "f")
    click(page, FAULT, STEEL)
    page.locator("dialog button.primary").click()
    expect(page.locator("dialog [role=alert]")).to_contain_text("was dismissed; accept or regrade it")
    press(page, "Escape")
    expect(page.locator("dialog")).to_have_count(0)
    press(page, "2")
    told(page, "Regraded")
    press(page, "Shift+L")
    page.locator(".card", has_text="Dismissed").get_by_role("button", name="Undo").click()
    told(page, "A later step builds on this one or has replaced it")
    assert [step.undone for step in steps(folder)] == [False, False]


def test_a_reference_is_checked_and_may_lie_in_another_image(page, folder):
    press(page, "r")
    click(page, SKY)
    told(page, "sky or background")
    press(page, "i")
    page.get_by_role("option", name="c_sound.jpg").click()
    shows(page, "c_sound.jpg")
    click(page, FAULT)
    told(page, "(critical) and is now")
    shows(page, "b_hotter.jpg")
    expect(page.locator("#panel")).to_contain_text("Software’s reference")
    finding = stored(folder, HOTTER).findings[0]
    assert (finding.reference.file, finding.before_move.severity) == ("c_sound.jpg", "critical")


def test_keys_while_drawing_take_back_corners_and_nothing_else(page, folder):
    press(page, "a")
    told(page, "Accepted")
    click(page, STEEL)
    page.get_by_role("button", name="Redraw").click()
    click(page, [5, 5])
    press(page, "Backspace", "Backspace")
    click(page, [10, 10], [60, 10], [90, 90])
    press(page, "Control+z")
    click(page, [60, 50])
    press(page, "Enter")
    told(page, "Redrew an outline")
    (item,) = stored(folder, HOT).equipment
    assert [round(value) for point in item.outline for value in point] == [10, 10, 60, 10, 60, 50]
    assert [step.undone for step in steps(folder)] == [False, False]


def test_a_load_is_read_as_in_a_sheet_and_a_wrong_name_can_be_cleared(page, folder):
    press(page, "t")
    page.get_by_label("Phase").fill("B")
    page.get_by_label("Load, A").fill("1,200")
    page.locator("dialog button.primary").click()
    expect(page.locator("dialog [role=alert]")).to_contain_text("thousands separator")
    page.get_by_label("Load, A").fill("1 200 A")
    submit(page, "Assigned phase B")
    press(page, "t")
    page.get_by_label("Phase").fill("")
    submit(page, "Cleared phase")
    assert stored(folder, HOTTER).context.model_dump(exclude_none=True) == {"load_a": 1200}


def test_emissivity_names_its_files_and_a_region_can_be_removed(tab, folder, tmp_path):
    (tmp_path / "table.tiff").write_bytes(build.tiff(scene().thermogram.celsius))
    survey([tmp_path / "table.tiff"], folder, add=True)
    with showing(tab, folder) as page:
        shows(page, "b_hotter.jpg")
        before = stored(folder, HOTTER)
        press(page, "Shift+E")
        drag(page, [90, 60], [120, 90])
        page.get_by_text("Oxidised copper").click()
        submit(page, "for a region")
        page.get_by_role("tab", name="Image", exact=True).click()
        page.locator(".line", has_text="R1 emissivity 0.6").get_by_role("button", name="Remove").click()
        told(page, "Removed a region")

        press(page, "i")
        for name in ("c_sound.jpg", "table.tiff", "b_hotter.jpg"):
            page.get_by_role("option", name=name).click(modifiers=["Control"])
        shows(page, "table.tiff")
        press(page, "e")
        expect(page.locator("dialog .names")).to_have_text("c_sound.jpg, table.tiff")
        page.get_by_text("Oxidised copper").click()
        submit(page, "stayed the same: table.tiff")
        assert (stored(folder, HOTTER), stored(folder, SOUND).capture.scene.emissivity) == (before, 0.6)
