"""Time, memory and size of the reports, for surveys of 400 and 4,000 images in which one image in ten has a finding.

Real frames are inspected once and their results repeated. The peer for the PDF is Chromium printing `report.html`.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import docx
from playwright.sync_api import Browser, sync_playwright

import thermovolt
from benchmarks.timing import REAL_DATA, cpu_ms, print_table
from tests.report.surveys import build_survey
from thermovolt.grading.image import grade_image
from thermovolt.pipeline import MeasureSettings
from thermovolt.records.context import Context
from thermovolt.report.pictures import render_pictures
from thermovolt.survey.measuring import FrameResult, Job, run_job

SURVEY_SIZES = (400, 4000)
FRAMES = sorted((REAL_DATA / "substations" / "frames").glob("s*.tiff"))[::8]
CHROMIUM = "/usr/bin/chromium"
# The peak is read inside the process because a child's own count starts from its parent's.
MEASURED_COMMAND = """
import pathlib, re, sys, time
from thermovolt.cli.main import app
app(sys.argv[1:], standalone_mode=False)
print(time.process_time(), int(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]) / 1024)
"""


def inspect_frames() -> tuple[list[FrameResult], list[FrameResult]]:
    """The results with no finding, and those with one."""
    results: dict[int, list[FrameResult]] = {0: [], 1: []}
    for path in FRAMES:
        job = Job(0, str(path), named=True)
        (frame,) = run_job(job, MeasureSettings(), render_pictures).frames
        results.get(len(grade_image(frame.measured.current, Context(ambient_c=25)).findings), []).append(frame)
    return results[0], results[1]


def unique(frame: FrameResult, number: int) -> FrameResult:
    """With a trailer on each picture, so that no writer can store a repeated one once."""
    return replace(frame, pictures={name: jpeg + number.to_bytes(4) for name, jpeg in frame.pictures.items()})


def time_report(survey: Path, *flags: str) -> tuple[float, int]:
    """Processor seconds and peak megabytes of `thermovolt report`, start-up included."""
    command = [sys.executable, "-c", MEASURED_COMMAND, "report", str(survey), *flags]
    cpu_s, peak_mb = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()[-2:]
    return float(cpu_s), round(float(peak_mb))


def time_documents(survey: Path) -> Iterator[tuple[str, float, int, float]]:
    """Each command also writes the HTML, CSV and JSON. A survey remembers its options, so every one is given."""
    letterhead, template = docx.Document(), survey / "letterhead.docx"
    letterhead.sections[0].header.paragraphs[0].text = "{{title}}, {{date}}"
    letterhead.add_paragraph("{{report}}")
    letterhead.save(str(template))
    cases = [(kind, language, "") for language in ("zh", "en") for kind in ("pdf", "docx")]
    for kind, language, own in [*cases, ("docx", "zh", str(template)), ("xlsx", "en", ""), ("html", "en", "")]:
        figures = time_report(survey, "--language", language, "--template", own, *[f"--{kind}"] * (kind != "html"))
        name = f"{kind}, {language}{', template' * bool(own)}"
        yield name, *figures, (survey / f"report.{kind}").stat().st_size / 1e6


def time_browser(browser: Browser, survey: Path, *, printing: bool) -> Iterator[tuple[str, float]]:
    """Processor seconds of Chromium's rendering process, to load the whole page and then to print it."""
    page = browser.new_page()
    page.set_default_timeout(0)
    tools = page.context.new_cdp_session(page)

    def used_s() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")

    tools.send("Performance.enable")
    page.goto((survey / "report.html").as_uri())
    yield "Chromium loads the HTML", used_s()
    if printing:
        page.pdf()
        yield "Chromium loads and prints it", used_s()
    page.close()


def time_pictures(sound: FrameResult, faulty: FrameResult) -> None:
    celsius = thermovolt.read(FRAMES[0]).celsius.repeat(2, axis=0).repeat(2, axis=1)[:480, :640]
    plain = thermovolt.Thermogram.from_celsius(celsius)
    cases = {
        "640 x 480, no suspect": lambda: render_pictures(plain, sound.measured.current),
        "640 x 480, a suspect": lambda: render_pictures(plain, faulty.measured.current),
        "384 x 288, a suspect, reading file and photo": lambda: render_pictures(
            thermovolt.read(FRAMES[0]), faulty.measured.current
        ),
    }
    print_table(("Pictures", "CPU ms"), [(name, cpu_ms(job, repeats=30)) for name, job in cases.items()])


def main() -> None:
    sound, faulty = inspect_frames()
    time_pictures(sound[0], faulty[0])
    writing, browsing = [], []
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        for size in SURVEY_SIZES:
            sources = cycle([cycle(faulty), *[cycle(sound)] * 9])
            frames = {f"IR_{number:04}.tiff": unique(next(next(sources)), number) for number in range(size)}
            survey = build_survey(Path(scratch) / str(size), frames)
            writing += [(size, *timed) for timed in time_documents(survey)]
            browsing += [(size, *timed) for timed in time_browser(browser, survey, printing=size == SURVEY_SIZES[0])]
    print_table(("Images", "Report", "CPU s", "Peak MB", "File MB"), writing)
    print_table(("Images", "Browser", "CPU s"), browsing)


if __name__ == "__main__":
    main()
