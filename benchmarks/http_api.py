"""The HTTP API beside its peer, and the review page as a survey grows: `python -m benchmarks.http_api [api|review]`.

The peer is `http_api_peer`. Each server is a command with two worker processes on two cores, which it shares with this
client. For the review page, client and server share this process, so the times include both. The frames are simulated.
"""

import argparse
import json
import shutil
import socket
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx
import psutil
from playwright.sync_api import Browser, sync_playwright

import thermovolt
from benchmarks.http_api_peer import PROCESSES
from benchmarks.peer import exported_network
from benchmarks.processes import cpu_s, keep_to_cores, running_python
from benchmarks.survey import fill
from benchmarks.throughput import SPARE
from benchmarks.timing import cpu_ms, print_table
from tests.formats import build
from tests.survey.cards import survey
from tests.web.servers import running
from thermovolt.formats.flir.container import COUNTS
from thermovolt.simulate.scenes import Fault, render_scene
from thermovolt.survey.workers import use_one_thread
from thermovolt.web.api.routes import ARRAY_PATH, FILE_PATH
from thermovolt.web.app import create_app

OURS = ("-m", "thermovolt", "serve", "--workers", PROCESSES)
PEER = ("-m", "uvicorn", "benchmarks.http_api_peer:app", "--log-level", "warning")
FRAME_SIZES = ((160, 120), (640, 480), (1280, 960))
SURVEY_SIZES = (400, 4000)
REPEATS = 15
CLIENTS, REQUESTS = 4, 60
TIMEOUT_S = 120
Request = Callable[[httpx.Client], httpx.Response]


@dataclass(frozen=True)
class Server:
    process: psutil.Process
    client: httpx.Client

    def wall_ms(self, request: Request) -> float:
        start = time.perf_counter()
        request(self.client).raise_for_status()
        return 1000 * (time.perf_counter() - start)

    def alone_ms(self, request: Request) -> float:
        return statistics.median(self.wall_ms(request) for _ in range(REPEATS))

    def under_load(self, request: Request) -> tuple[float, float]:
        """Requests a second, and the processor time of each in ms, with the workers' but without the client's."""
        before_s, start = self._cpu_s(), time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as clients:
            list(clients.map(self.wall_ms, [request] * REQUESTS))
        return REQUESTS / (time.perf_counter() - start), 1000 * (self._cpu_s() - before_s) / REQUESTS

    def _cpu_s(self) -> float:
        return cpu_s([self.process, *self.process.children()])


@contextmanager
def serving(command: tuple[object, ...]) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    patient = httpx.HTTPTransport(retries=6)
    with (
        running_python(*command, "--port", port) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=TIMEOUT_S, transport=patient) as client,
    ):
        yield Server(process, client)


def bodies(size: tuple[int, int]) -> tuple[bytes, bytes, bytes]:
    """One frame as a FLIR file, as .npy and as JSON."""
    scene = render_scene(3, kind="disconnector", faults=[Fault("hot_spot", 45, phase=1)], size=size)
    celsius = scene.thermogram.celsius.astype(float).round(2)
    flir = build.flir_jpeg(build.fff(build.flir_counts(celsius), records={COUNTS: b""} | SPARE), piece_bytes=60_000)
    return flir, build.npy(celsius.astype("float32")), json.dumps({"celsius": celsius.tolist()}).encode()


def post_file(content: bytes) -> Request:
    return partial(httpx.Client.post, url=FILE_PATH, files={"file": content})


def compare_api() -> None:
    beside_peer, by_body = [], []
    with exported_network(), serving(OURS) as ours, serving(PEER) as peer:
        for size in FRAME_SIZES:
            name, (flir, npy, text) = "{} × {}".format(*size), bodies(size)
            request = post_file(flir)
            if not beside_peer:  # Every worker loads its models.
                ours.under_load(request)
                peer.under_load(request)
            ours_ms, peer_ms = ours.alone_ms(request), peer.alone_ms(request)
            (rate, used_ms), (peer_rate, peer_used_ms) = ours.under_load(request), peer.under_load(request)
            figures = (ours_ms, peer_ms, peer_ms / ours_ms, rate, peer_rate, rate / peer_rate, peer_used_ms / used_ms)
            beside_peer.append([name, *figures])
            arrays = (post_file(npy), partial(httpx.Client.post, url=ARRAY_PATH, content=text))
            library_ms = cpu_ms(partial(thermovolt.inspect, flir), REPEATS)
            by_body.append([name, library_ms, used_ms, *(ours.under_load(other)[1] for other in arrays)])
    alone, loaded = ["One client, wall ms", "Peer", "Ratio"], [f"{CLIENTS} clients, a second", "Peer", "Ratio"]
    print_table(["FLIR file", *alone, *loaded, "Ratio in processor time"], beside_peer)
    print_table(["Frame", "Library, FLIR file, ms", "HTTP, FLIR file, ms", "HTTP, .npy, ms", "HTTP, JSON, ms"], by_body)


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


def measure_review() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        rows = [time_review(browser, images) for images in SURVEY_SIZES]
    server = [f"Server: {job}, ms" for job in ("the list", "an image", "a decision")]
    print_table(["Images", *server, "Page: next image, ms", "Page: decide and go on, ms"], rows)


def main() -> None:
    parts = {"api": compare_api, "review": measure_review}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts, help="by default both")
    chosen = parser.parse_args().part
    keep_to_cores(PROCESSES)
    use_one_thread()
    for part in [parts[chosen]] if chosen else parts.values():
        part()


if __name__ == "__main__":
    main()
