"""The review page in a real browser. Each test is one stretch of a thermographer's work."""

import re
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from tests.report.readers import pdf_text, squeezed
from tests.web.pages import (
    ON_SCREEN,
    STEEL,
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
from tests.web.servers import HOT, HOTTER, MARKUP, SOUND
from thermovolt import read

MANY_IMAGES = 4000
COLOUR_AT = """async ([x, y]) => {
    await new Promise(requestAnimationFrame);
    const canvas = document.getElementById("canvas");
    const { left, top } = canvas.getBoundingClientRect();
    return [...canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data.slice(0, 3)];
}"""


def test_from_findings_to_a_report_by_keyboard(page, folder, tmp_path):
    write_note(page, MARKUP)
    press(page, "Enter", "2")
    told(page, "Regraded a finding as serious")
    expect(page.locator("#image-name")).to_have_text("a_hot.jpg")
    press(page, "d")
    told(page, "Dismissed a finding")
    expect(page.locator("#progress")).to_have_text("Reviewed 2 of 2")
    assert stored(folder, HOT).verdict == "healthy"
    press(page, "z")
    told(page, "Undone: Dismissed")
    press(page, "a")
    told(page, "Accepted")
    press(page, "Shift+L")
    expect(page.locator("#panel .card").first).to_contain_text(re.compile(r"Accepted.*No\. \d .*hot spot · a_hot.jpg"))
    expect(page.get_by_role("option", name="b_hotter.jpg")).to_contain_text("was critical")
    expect(page.locator(".row .noted")).to_have_attribute("title", MARKUP)
    expect(page.locator(".row .number")).to_have_text(["1", "2"])
    expect(page.locator("#panel")).to_contain_text(MARKUP)

    press(page, "m")
    page.get_by_label("Thermographer").fill("Ana Núñez")
    downloaded(page, "PDF", tmp_path / "report.pdf")
    text = squeezed(pdf_text(tmp_path))
    for words in ("Ana Núñez", "Software’s grade Critical", "Regraded as serious", "<img src=x onerror=alert(1)>"):
        assert squeezed(words) in text
    assert stored(folder, HOT).findings[0].review.decision == "accepted"


def test_looking_and_measuring(page, folder, card):
    celsius, point = read(card / "b_hotter.jpg").celsius, STEEL
    page.mouse.move(*page.evaluate(ON_SCREEN, point))
    expect(page.locator("#cursor")).to_have_text(f"20, 130 · {celsius[130, 20]:.1f} °C".replace("-", "−"))
    page.get_by_label("Palette").select_option("white_hot")
    for end, value in (("Bottom", celsius[130, 20] - 50), ("Top", celsius[130, 20] + 150)):
        page.get_by_label(f"{end} of the scale").fill(f"{value:.1f}")
        with page.expect_response("**/numbers"):
            press(page, "Enter")
    expect(page.locator("#range")).to_contain_text("span 200.0 K")
    assert page.evaluate(COLOUR_AT, page.evaluate(ON_SCREEN, point)) == pytest.approx([255 / 4] * 3, abs=3)
    press(page, "p", "p", "h")
    expect(page.locator("#notice")).to_contain_text(re.compile("The photo.*The heating map is blank"))
    assert len(set(page.evaluate(COLOUR_AT, page.evaluate(ON_SCREEN, point)))) > 1

    press(page, "+", "b")
    drag(page, [70, 50], [120, 90])
    told(page, "Added a mark (box)")
    press(page, "0", "l")
    drag(page, [10, 10], [60, 10])
    expect(page.locator("#chart")).to_be_visible()
    box, line = stored(folder, HOTTER).marks
    assert box.max_c == pytest.approx(celsius[50:91, 70:121].max(), abs=0.01)
    assert line.points == ((10, 10), (60, 10))
    press(page, "Delete")
    told(page, "Removed a mark (line)")

    press(page, "r")
    click(page, point)
    told(page, "Moved a reference")
    before = stored(folder, HOTTER).findings[0]
    assert before.reference_c == pytest.approx(celsius[129:132, 19:22].max(), abs=0.01)
    press(page, "Shift+E")
    drag(page, [before.x - 8, before.y - 8], [before.x + 8, before.y + 8])
    page.get_by_text("Oxidised copper").click()
    submit(page, "Set emissivity 0.6 for a region")
    duller_c = read(card / "b_hotter.jpg", emissivity=0.6).celsius[before.y, before.x]
    expect(page.locator(".tiles b").first).to_contain_text(f"{duller_c:.1f} °C")


def test_correcting_images(page, folder):
    press(page, "i")
    page.get_by_role("option", name="c_sound.jpg").click(modifiers=["Shift"])
    expect(page.locator("#image-name")).to_have_text("c_sound.jpg")
    press(page, "t")
    page.get_by_label("Asset", exact=True).fill(MARKUP)
    page.get_by_label("Ambient").fill("12,5")
    submit(page, "2 images")
    assert [stored(folder, image).context.ambient_c for image in (HOT, HOTTER, SOUND)] == [None, 12.5, 12.5]
    expect(page.locator("#panel h2")).to_have_text(MARKUP)

    press(page, "g")
    click(page, [5, 5], [40, 5], [40, 30], [5, 5])
    page.locator("dialog select").select_option("fuse")
    submit(page, "Outlined equipment as fuse")
    click(page, [32, 12])
    page.get_by_label("Kind", exact=True).select_option("bushing")
    told(page, "Named equipment as bushing")
    drag(page, [40, 30], [50, 40])
    told(page, "Redrew an outline")
    added = stored(folder, SOUND).equipment[-1]
    assert (added.kind, [round(value) for point in added.outline for value in point]) == (
        "bushing",
        [5, 5, 40, 5, 50, 40],
    )

    press(page, "f")
    click(page, [100, 70], [20, 130])
    page.locator("dialog").get_by_label("Note").fill("Cracked")
    submit(page, "Added a finding")
    (finding,) = stored(folder, SOUND).findings
    assert (finding.review.decision, finding.review.note, finding.reference.x) == (
        "added",
        "Cracked",
        pytest.approx(20, abs=1),
    )


def test_dropping_files_into_a_new_folder(tab, card, tmp_path):
    with showing(tab, tmp_path / "new"):
        expect(tab.get_by_text("Drop camera files")).to_be_visible()
        drop(tab, {"<b>IR.jpg": (card / "a_hot.jpg").read_bytes()})
        expect(tab.locator("#panel .badge").first).to_have_text("Serious")
        shows(tab, "_b_IR.jpg")


def test_a_long_list_holds_only_the_rows_in_sight(page):
    def lengthen(route):
        survey = route.fetch().json()
        more = [survey["images"][0] | {"id": 10 + n, "file": f"IR_{n}.jpg"} for n in range(MANY_IMAGES)]
        route.fulfill(json=survey | {"images": survey["images"] + more})

    page.route("**/review/survey", lengthen, times=1)
    page.reload()
    page.get_by_role("tab", name="Images 4,003").click()
    page.locator("#list").evaluate("(list) => list.scrollTo(0, list.scrollHeight)")
    expect(page.get_by_text(f"IR_{MANY_IMAGES - 1}.jpg")).to_be_in_viewport()
    assert page.locator(".row").count() < 30


def test_the_api_docs_work_offline(page, card):
    page.goto(urljoin(page.url, "docs"))
    section = page.locator(".opblock", has_text="Inspect a camera file")
    section.get_by_text("Inspect a camera file").click()
    section.get_by_role("button", name="Try it out").click()
    section.locator("input[type=file]").first.set_input_files(card / "a_hot.jpg")
    section.get_by_role("button", name="Execute").click()
    expect(section.locator(".live-responses-table")).to_contain_text('"severity": "serious"')
