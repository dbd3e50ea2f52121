"""In a real browser: teaching, confirming a view, a part's past, and the site's page."""

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.site.yard import Yard, moved, scene
from tests.web.pages import showing, stored, told
from tests.web.servers import MARKUP


@pytest.fixture
def yard(tmp_path):
    return Yard(tmp_path)


def open_tab(page, name):
    page.locator("#side-tabs").get_by_role("tab", name=name).click()


def test_one_click_teaches_a_view_whose_defect_is_then_handled(tab, yard):
    yard.command("create")
    yard.visit(scene(30), names=["gate"])
    with showing(tab, yard.out) as page:
        open_tab(page, "Image")
        page.get_by_role("button", name="Teach this view").click()
        told(page, "Taught the view gate")
        expect(page.get_by_label("View", exact=True)).to_have_value("gate")
        page.get_by_role("button", name="Site").click()
        expect(page.get_by_role("heading", name="Defects (1)")).to_be_visible()
        page.get_by_label("Work order of defect 1").fill(MARKUP)
        page.keyboard.press("Enter")
        expect(page.get_by_text("Work ordered")).to_be_visible()
        page.get_by_role("button", name="Mark repaired").click()
        expect(page.get_by_role("button", name="Not repaired")).to_be_visible()
        page.once("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name="Begin a new round").click()
        expect(page.get_by_role("heading", name="Not yet visited in this round (1)")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("link", name="Export").click()
        download.value.save_as(yard.root / "defects.xlsx")
    defect = dict(zip(*openpyxl.load_workbook(yard.root / "defects.xlsx")["Defects"].values, strict=True))
    assert (defect["View"], defect["State"], defect["Work order"]) == ("gate", "Repaired", MARKUP)


def test_a_confirmed_view_shows_its_trend_and_last_times_picture(tab, yard):
    yard.teach({"view": "East"}, {"view": MARKUP})
    yard.visit(scene(20), names=["east"])
    yard.visit(moved(scene(45), 8, 4))
    with showing(tab, yard.out) as page:
        expect(page.get_by_role("button", name=MARKUP)).to_be_visible()
        page.get_by_role("button", name="East", exact=True).click()
        expect(page.locator("#panel figure")).to_have_count(3)
        expect(page.locator("#panel figure").first).to_contain_text("Trend")
        for picture in page.locator("#panel figure img").all():
            expect(picture).not_to_have_js_property("naturalWidth", 0)
        expect(page.get_by_role("link", name="Defect 1")).to_be_visible()
    assert stored(yard.out, 1).findings[0].change == "worse"


def test_a_survey_with_no_site_has_none_to_teach(shared_client):
    assert shared_client.get("/review/site/images/1").json() == {"views": None, "defect": None, "captions": []}
    assert "no site" in shared_client.post("/review/site/images/1/teach", json={}).json()["detail"]
