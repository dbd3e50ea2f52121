"""What HTTP adds to an inspection, and what the review page costs as a survey grows: `python -m benchmarks.http_api`.

Client and server share this process and talk over loopback, so the times include both. The frames are simulated.
"""

import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import httpx
from playwright.sync_api import Browser, sync_playwright

import thermovolt
from benchmarks.survey import fill
from benchmarks.timing import cpu_ms, print_table
from tests.formats import build
from tests.survey.cards import survey
from tests.web.servers import running
from thermovolt.simulate.scenes import Fault, render_scene
from thermovolt.survey.workers import use_one_thread
from thermovolt.web.api.routes import ARRAY_PATH, FILE_PATH
from thermovolt.web.app import create_app

FRAME_SIZES = ((160, 120), (640, 480))
SURVEY_SIZES = (400, 4000)
REPEATS = 15
TIMEOUT_S = 120


def time_api(client: httpx.Client, size: tuple[int, int]) -> list[object]:
    scene = render_scene(3, kind="disconnector", faults=[Fault("hot_spot", 45, phase=1)], size=size)
    celsius = scene.thermogram.celsius.astype(float).round(2)
    flir = build.flir_jpeg(build.fff(build.flir_counts(celsius)), piece_bytes=60_000)
    npy, text = build.npy(celsius.astype("float32")), json.dumps({"celsius": celsius.tolist()}).encode()
    ways = (
        lambda: thermovolt.inspect(flir),
        lambda: client.post(FILE_PATH, files={"file": flir}).raise_for_status(),
        lambda: client.post(FILE_PATH, files={"file": npy}).raise_for_status(),
        lambda: client.post(ARRAY_PATH, content=text).raise_for_status(),
    )
    return ["{} × {}".format(*size), *(cpu_ms(way, REPEATS) for way in ways)]


def time_server(client: httpx.Client) -> list[float]:
    worst = client.get("/review/survey").json()["findings"][0]
    image = f"/review/images/{worst['image']}"
    decision = {"type": "decide", "finding": worst["finding"], "decision": "accepted"}
    order = {"correction": decision, "images": [worst["image"]]}
    return [
        cpu_ms(lambda: client.get("/review/survey").raise_for_status()),
        cpu_ms(lambda: [client.get(path).raise_for_status() for path in (image, f"{image}/pixels")]),
        cpu_ms(lambda: client.post("/review/steps", json=order).raise_for_status()),
    ]


def time_page(browser: Browser, address: str) -> list[float]:
    """Processor time of the page's own thread: scripts, layout and painting."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(1000 * TIMEOUT_S)
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.goto(address)
    page.wait_for_selector(".tiles")

    def busy_ms() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    def press(key: str) -> None:
        with page.expect_response("**/pixels"):
            page.keyboard.press(key)
        page.wait_for_timeout(500)

    def mean_ms(action: Callable[[], None]) -> float:
        before = busy_ms()
        for _ in range(REPEATS):
            action()
        return (busy_ms() - before) / REPEATS

    times = [mean_ms(lambda: press("j")), mean_ms(lambda: press("a"))]
    page.close()
    return times


def time_review(browser: Browser, images: int) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        card, out = Path(folder, "card"), Path(folder, "out")
        fill(card, images)
        survey([card], out, workers=1)
        with running(create_app(out)) as address, httpx.Client(base_url=address, timeout=TIMEOUT_S) as client:
            return [images, *time_server(client), *time_page(browser, address)]


def main() -> None:
    use_one_thread()
    with running(create_app()) as address, httpx.Client(base_url=address, timeout=TIMEOUT_S) as client:
        rows = [time_api(client, size) for size in FRAME_SIZES]
    print_table(["Frame", "Library, FLIR file, ms", "HTTP, FLIR file, ms", "HTTP, .npy, ms", "HTTP, JSON, ms"], rows)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        rows = [time_review(browser, images) for images in SURVEY_SIZES]
    server = [f"Server: {job}, ms" for job in ("the list", "an image", "a decision")]
    print_table(["Images", *server, "Page: next image, ms", "Page: decide and go on, ms"], rows)


if __name__ == "__main__":
    main()
