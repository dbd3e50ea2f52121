"""Working the review page in a browser."""

import base64
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.web.servers import app_for, running
from thermovolt.store.store import Store

PATIENCE_MS = 60_000
STEEL, SKY = [20, 130], [25, 3]
"""Points of the fixtures' images."""
FAULT = [105, 74]
ON_SCREEN = """async (point) => {
    const { projection } = await import("/static/review/viewer/camera.js");
    const { left, top } = document.getElementById("canvas").getBoundingClientRect();
    const [x, y] = projection().toScreen(point);
    return [left + x, top + y];
}"""
DROP = """(files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, base64] of files) {
        dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
    }
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
CUT_OFF = """() => [...document.querySelectorAll("body *:not(svg, svg *, option, .clip, .clip *, #list *)")]
    .filter((each) => each.checkVisibility() && each.clientWidth)
    .filter((each) => each.scrollWidth > each.clientWidth + 1 || each.getBoundingClientRect().right > innerWidth + 1)
    .map((each) => `${each.tagName} ${each.id} ${each.className} ${each.textContent.slice(0, 40)}`)"""


@contextmanager
def showing(tab, folder, **options):
    """Fails the test on any script error, breach of the content policy or request to another server."""
    problems = []
    with running(app_for(folder, **options)) as address:
        listeners = {
            "pageerror": lambda error: problems.append(error.stack),
            "console": lambda message: "Failed to load resource" in message.text or problems.append(message.text),
            "request": lambda request: request.url.startswith(address) or problems.append(request.url),
        }
        for event, listener in listeners.items():
            tab.on(event, listener)
        try:
            tab.goto(address)
            expect(tab.locator("#survey-name")).not_to_be_empty()
            yield tab
        finally:
            tab.unroute_all()
            tab.goto("about:blank")
            for event, listener in listeners.items():
                tab.remove_listener(event, listener)
    assert [problem for problem in problems if "willReadFrequently" not in problem] == []


def shows(page, name):
    expect(page.locator("#image-name")).to_have_text(name)


def drop(page, files):
    page.evaluate(DROP, [[name, base64.b64encode(content).decode()] for name, content in files.items()])


def choose_file(page, button, name, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


def write_note(page, text):
    press(page, "n")
    page.keyboard.insert_text(text)


def downloaded(page, button, target):
    with page.expect_download() as download:
        page.get_by_role("button", name=button, exact=True).click()
    download.value.save_as(target)
    return target


def stored(folder, image):
    with Store(folder) as store:
        return store.inspection(image)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def told(page, words):
    expect(page.locator("#toasts")).to_contain_text(words)


def click(page, *points):
    for point in points:
        page.mouse.click(*page.evaluate(ON_SCREEN, point))


def drag(page, start, end):
    page.mouse.move(*page.evaluate(ON_SCREEN, start))
    page.mouse.down()
    page.mouse.move(*page.evaluate(ON_SCREEN, end))
    page.mouse.up()


def submit(page, words):
    page.locator("dialog button.primary").click()
    told(page, words)
    expect(page.locator("dialog")).to_have_count(0)
