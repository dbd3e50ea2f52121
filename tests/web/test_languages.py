"""The page in other languages."""

import html
import re
from pathlib import Path
from urllib.parse import urljoin

import pytest
from babel.messages.extract import extract_from_file
from playwright.sync_api import expect

import thermovolt.web
from tests.formats import build
from tests.site.yard import Yard, scene
from tests.survey import cards
from tests.survey.cards import survey
from tests.test_catalogues import KEYWORDS
from tests.web.pages import CUT_OFF, click, downloaded, drag, drop, press, showing, stored, submit, told, write_note
from tests.web.servers import HOT, client_for

STATIC = Path(thermovolt.web.__file__).parent / "static"
SPANISH = {"X-Language": "es"}
NOTING_WORDS = """() => {
    const fillText = CanvasRenderingContext2D.prototype.fillText;
    window.painted = new Set();
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
        painted.add(String(text));
        fillText.call(this, text, ...place);
    };
}"""
ALL_WORDS = """() => [...document.querySelectorAll("body :not(kbd, .language *, [name=language] *)")].flatMap((el) => [
    ...[...el.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE).map((node) => node.data),
    ...["title", "aria-label", "placeholder", "alt"].map((name) => el.getAttribute(name) ?? ""),
]).concat(...(window.painted ?? []))"""
NOT_ENGLISH = re.compile(
    r"\w+\.(?:npy|docx|jpg|html)|survey\d|joint \d|\{\{\w+\}\}|Shift\+|Esc|Enter|Del|thermovolt|PDF|Word|Excel|HTML"
    r"|CSV|XLSX|JSON|NETA|ANSI|IEC|MTS|ATS|Hot$|Inferno|Jet|Magma|Plasma|Turbo|Viridis|^site$"
)
"""The test's own files and folders, a template's fields, keys, and proper names."""


def english_in(page):
    return {text for text in page.evaluate(ALL_WORDS) if re.search("[A-Za-z]{3}", NOT_ENGLISH.sub("", text))}


def test_the_extractor_sees_every_message_of_the_scripts():
    """It passes over one that stands inside another."""
    for path in STATIC.glob("[!v]*/**/*.js"):
        calls = re.findall(r"(?<!function )\b(?:message|plural)\(", path.read_text("utf-8"))
        seen = list(extract_from_file("javascript", path, KEYWORDS, options={"parse_template_string": True}))
        assert len(seen) == len(calls), path


@pytest.mark.parametrize("name", ["review.html", "site.html"])
def test_the_markup_holds_no_words(name):
    markup = html.unescape((STATIC / name).read_text("utf-8"))
    words = re.findall(r'>\s*([^<\s][^<]*)<|(?:title|aria-label|placeholder|alt)="([^"]*)"', markup)
    assert {"".join(found) for found in words} == {"thermovolt"}


def test_the_page_is_answered_in_its_language_and_the_api_in_english(shared_client):
    def said(method, path, **request):
        return shared_client.request(method, path, headers=SPANISH, **request).json()

    assert re.fullmatch(r"\d+,\d K", said("GET", "/review/survey")["findings"][1]["difference"])
    assert said("GET", f"/review/images/{HOT}/photo") == {"detail": "esta imagen no tiene foto"}
    assert said("GET", f"/review/images/{HOT}/pictures/none") == {"detail": "la inspección no tiene esa imagen"}
    assert said("POST", "/api/v1/inspect") == shared_client.post("/api/v1/inspect").json()


def test_a_point_is_a_point_on_every_keyboard_and_nothing_else_is_guessed(shared_client):
    def read(**texts):
        typed = [{"field": field, "title": "It", "text": text} for field, text in texts.items()]
        return shared_client.post("/review/numbers", json=typed).json()

    for field in ("ambient_c", "load_a", "distance_m", "kelvin_per_count"):
        for text in ("18,5", "18.5", "18。5", "18\N{FULLWIDTH COMMA}5"):
            assert read(**{field: text}) == {field: 18.5}
        for text in ("18'5", "18 5", "1 2000", "1e999"):
            assert read(**{field: text}) == {"detail": f"It: “{text}” is not a number"}
    assert read(load_a="1 200,5", ambient_c="18,5 ºC") == {"load_a": 1200.5, "ambient_c": 18.5}
    assert "two fields give the load" in read(load_a="60 %", load_pct="50")["detail"]


def test_a_cameras_own_readings_are_translated(tmp_path):
    (tmp_path / "uni.bmp").write_bytes(build.uni_t())
    survey([tmp_path / "uni.bmp"], tmp_path / "out")
    view = client_for(tmp_path / "out").get("/review/images/1", headers=SPANISH).json()
    assert view["mark_labels"] == ["Máximo 100,0 °C", "Mínimo 0,0 °C", "Centro 37,0 °C"]
    assert "máximo 100,0 °C, mínimo 0,0 °C, centro 37,0 °C" in str(view["blocks"])


def test_an_answer_quotes_figures_and_fields_in_its_language(client, tmp_path):
    def said(**changes):
        return client.put("/review/settings", json=changes, headers=SPANISH).text

    assert "a 18,5 °C" in said(ambient_c=18.5)
    assert "−1,5 m/s" in said(wind_m_s=-1.5)
    (tmp_path / "plain.tiff").write_bytes(build.tiff(cards.scene().thermogram.celsius))
    survey([tmp_path / "plain.tiff"], tmp_path / "out")
    order = {"correction": {"type": "set_scene", "scene": {"emissivity": 0.9}}, "images": [1]}
    assert "emisividad" in client_for(tmp_path / "out").post("/review/steps", json=order, headers=SPANISH).text


def test_a_scale_that_a_file_cannot_take_is_not_passed_over(client):
    answer = client.put("/review/files/1/reading", json={"scale_c": [20, 30]}, headers=SPANISH)
    assert "no se usaron los extremos" in answer.json()["detail"]


@pytest.mark.parametrize(
    ("text", "amperes"),
    [("12,5", 12.5), ("12.5", 12.5), ("1.200,5", 1200.5), ("0,125", 0.125), ("1.200", None), ("1,200", None)],
)
def test_a_number_is_read_with_either_mark_or_refused(shared_client, text, amperes):
    typed = [{"field": "load_a", "title": "Carga", "text": text}]
    answer = shared_client.post("/review/numbers", json=typed, headers=SPANISH).json()
    assert answer == {"load_a": amperes} if amperes else "decimal o de miles" in answer["detail"]


def test_the_reports_language_is_offered_once_it_is_chosen(folder):
    with client_for(folder, language="pt") as client:
        assert client.get("/review/languages").json()["of_reports"] is None
        client.put("/review/presentation/language", json={"value": "zh", "was": ""}).raise_for_status()
        offer = client.get("/review/languages").json()
        client.post("/review/documents/report.html").raise_for_status()
    assert (offer["asked_for"], offer["of_reports"]) == ("pt", "zh")
    assert "紧急缺陷" in (folder / "report.html").read_text("utf-8")


def test_no_english_is_left_and_no_work_is_lost(tab, tmp_path):
    yard = Yard(tmp_path)
    yard.teach({"view": "东"}, only=lambda item: item.kind == "joint")
    yard.visit(scene(30), scene(seed=5), names=["hot", "sound"])
    with showing(tab, yard.out, language="es") as page:
        expect(page.locator("#range")).to_contain_text(re.compile(r"^Nivel −?\d+,\d °C"))
        write_note(page, "螺栓松动")
        press(page, "Enter", "g")
        click(page, [5, 5], [40, 5])
        page.get_by_label("Idioma").select_option("zh")
        expect(page.locator("#panel")).to_contain_text("温差")
        page.evaluate(NOTING_WORDS)
        click(page, [40, 30], [5, 5])
        left = english_in(page)
        submit(page, "轮廓")
        image = stored(yard.out, 1)
        assert (image.findings[0].note, len(image.equipment[-1].outline)) == ("螺栓松动", 3)

        press(page, "l")
        drag(page, [10, 10], [60, 10])
        told(page, "标记")
        click(page, [32, 12])
        for side in page.locator("#side-tabs button").all():
            side.click()
            left |= english_in(page)
            assert page.evaluate(CUT_OFF) == []
        drop(page, {"notes.docx": b"words", "empty.jpg": b""})
        told(page, "未检测")
        for key in ("", "m", "v", "e", "?", "t"):
            press(page, *filter(None, [key]))
            expect(page.locator("dialog")).to_be_visible()
            if key == "t":
                page.get_by_label("湿度").fill("140")
                press(page, "Enter")
                expect(page.locator("dialog [role=alert]")).to_contain_text("140")
            if key == "v":
                page.get_by_label("负荷率").fill("600 A")
                press(page, "Enter")
                expect(page.locator("dialog [role=alert]")).to_contain_text("负荷")
            left |= english_in(page)
            press(page, "Escape")
            expect(page.locator("dialog")).to_have_count(0)
        press(page, "m")
        assert page.request.get(urljoin(page.url, "review/languages")).json()["of_reports"] is None
        assert "温差" in downloaded(page, "HTML", tmp_path / "report.html").read_text("utf-8")
        expect(page.locator("dialog footer")).to_contain_text("已生成")
        left |= english_in(page)
        press(page, "Escape")
        expect(page.locator("dialog")).to_have_count(0)
        press(page, "i", "Shift+I")
        left |= english_in(page)

        press(page, "Shift+V")
        expect(page.locator("#site tr").nth(1)).to_be_visible()
        expect(page.locator("#site")).to_contain_text("译文由语言模型生成")
        page.get_by_label("东 的名称").fill("")
        press(page, "Enter")
        expect(page.get_by_role("alert")).to_contain_text("名称")
        assert left | english_in(page) == set()
