import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import pytest

from tests.command import run_command
from tests.formats import build
from tests.report.readers import html_text, squeezed
from tests.survey.cards import flir_frame, results, save, scene, survey
from thermovolt.store.store import Store
from thermovolt.survey import measuring

SCHEMA = Path(__file__).parents[2] / "docs" / "results.schema.json"


def inspect(*arguments):
    return run_command("inspect", "--segmenter", "otsu", *arguments)


def files(out):
    return [image["file"] for image in results(out)["images"]]


def test_a_folder_becomes_a_report(card, out):
    before = {path: path.read_bytes() for path in card.rglob("*.jpg")}
    run = inspect(card, "--out", out, "--ambient", scene().air_c, "--load", 50)
    hot, sound = results(out)["images"]
    assert run.exit_code == 0
    assert (hot["file"], hot["verdict"], sound["file"], sound["findings"]) == (
        "bay1/hot.jpg",
        "findings",
        "bay2/sound.jpg",
        [],
    )
    assert (hot["findings"][0]["severity"], hot["ambient"]["origin"]) == ("serious", "user")
    assert hot["findings"][0]["projections"][0]["condition"] == "full load"
    assert f"{hot['findings'][0]['max_c']:.1f} °C" in run.output
    assert "2 images: 1 with findings" in run.output
    assert {"report.html", "findings.csv", "results.json", "survey.db"} <= {path.name for path in out.iterdir()}
    assert {path: path.read_bytes() for path in card.rglob("*") if path.is_file()} == before
    jsonschema.validate(results(out), json.loads(SCHEMA.read_text(encoding="utf-8")))


def test_the_published_schema_is_current():
    """To renew it: thermovolt schema > docs/results.schema.json"""
    assert json.loads(run_command("schema").output) == json.loads(SCHEMA.read_text(encoding="utf-8"))


def test_a_shot_counts_once_for_as_long_as_its_camera_file_is_there(card, out):
    camera_file, export = card / "bay1" / "hot.jpg", card / "bay1" / "hot.csv"
    content = camera_file.read_bytes()
    export.write_text("\n".join(build.lines(scene(45).thermogram.celsius)))
    camera_file.unlink()
    inspect(card, "--out", out)
    assert files(out) == ["bay1/hot.csv", "bay2/sound.jpg"]
    for name in ("hot.jpg", "hot - Copy.jpg"):
        camera_file.with_name(name).write_bytes(content)
    assert inspect(card, "--out", out).exit_code == 0
    assert files(out) == ["bay1/hot.jpg", "bay2/sound.jpg"]
    assert {file["file"]: file["reason"] for file in results(out)["skipped"]} == {
        "bay1/hot - Copy.jpg": "it is a copy of bay1/hot.jpg",
        "bay1/hot.csv": "it shows the same shot as bay1/hot.jpg",
    }
    inspect(export, "--out", out, "--replace")
    assert files(out) == ["hot.csv"]


@pytest.mark.parametrize("order", [("X_T.jpg", "X_V.jpg"), ("X_V.jpg", "X_T.jpg")])
def test_a_photo_is_paired_whichever_comes_first(card, out, order):
    hot = card / "bay1" / "hot.jpg"
    contents = {"X_T.jpg": hot.read_bytes(), "X_V.jpg": build.photo(144, 192)}
    hot.unlink()
    for name in order:
        (card / name).write_bytes(contents[name])
        inspect(card, "--out", out)
    assert (files(out), results(out)["skipped"]) == (["bay2/sound.jpg", "X_T.jpg"], [])
    with Store(out) as store:
        assert "photo" in store.pictures(next(image.id for image in store.images() if image.file == "X_T.jpg"))


def test_an_assumed_unit_is_in_the_report_of_an_image_with_no_findings(tmp_path, out):
    (tmp_path / "a.tiff").write_bytes(build.tiff(scene().thermogram.celsius))
    inspect(tmp_path / "a.tiff", "--out", out)
    assert results(out)["images"][0]["verdict"] == "healthy"
    assert squeezed("Celsius was assumed; if that is wrong, give its unit. (a.tiff)") in squeezed(html_text(out))


def test_a_bad_file_gets_its_cause_and_stops_nothing(card, out):
    (card / "empty.jpg").touch()
    run = inspect(card, "--out", out)
    *good, bad = results(out)["images"]
    assert run.exit_code == 1
    assert (bad["status"], bad["verdict"], bad["error"]) == ("failed", "not_judged", "the file is empty")
    assert [image["status"] for image in good] == ["ok", "ok"]
    assert "Failed: empty.jpg: the file is empty" in run.output


def test_photos_and_other_files_are_not_thermograms(card, out):
    (card / "bay1" / "hot.visible.jpg").write_bytes(build.photo())
    (card / "bay1" / "._hot.jpg").write_bytes(b"a resource fork")
    (card / "notes.txt").write_text("Gate code is on the door.\n")
    run = inspect(card, "--out", out)
    assert (run.exit_code, files(out)) == (0, ["bay1/hot.jpg", "bay2/sound.jpg"])
    assert [file["file"] for file in results(out)["skipped"]] == ["notes.txt"]
    assert inspect(card / "notes.txt", "--out", out / "notes").exit_code == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.jpg"], "no file or folder missing.jpg"),
        (["--standard", "iso"], "choose from dlt664-2008"),
        (["--ambient", "900"], "ambient of 900 °C is impossible"),
        (["--wind", "nan"], "--wind cannot be nan"),
        (["--min-score", "2"], "--min-score cannot be 2: it must be at most 1"),
        (["--emissivity", "2"], "emissivity cannot be 2"),
        (["--scale", "60", "20"], "--scale must be LOW then HIGH"),
        (["--palette", "irn"], "no palette 'irn'"),
        (["--model", "nowhere"], "not a model folder"),
        (["--context", "nowhere.csv"], "nowhere.csv: cannot read"),
        (["--previous", "nowhere"], "holds no survey.db"),
    ],
)
def test_a_wrong_call_writes_nothing(card, out, arguments, message):
    run = inspect(card, "--out", out, *arguments)
    assert (run.exit_code, out.exists()) == (2, False)
    assert message in run.output


def test_an_option_that_a_file_cannot_take_is_mentioned(tmp_path, out):
    (tmp_path / "a.tiff").write_bytes(build.tiff(scene().thermogram.celsius))
    run = inspect(tmp_path / "a.tiff", "--out", out, "--emissivity", 0.8)
    assert "emissivity could not be applied" in run.output


def test_a_rerun_on_other_paths_says_what_it_left_out(card, out):
    assert "of the last run" not in inspect(card, "--out", out).output
    assert "1 file of the last run" in inspect(card / "bay2", "--out", out, "--replace").output
    assert "of the last run" not in inspect(card, "--out", out).output


def test_the_summary_marks_an_ambient_from_the_scene_as_an_estimate(card, out):
    inspect(card, "--out", out)
    assert squeezed("Ambient ≈") in squeezed(html_text(out)).partition("Sign-off")[0]
    inspect(card, "--out", out, "--ambient", 18)
    assert squeezed("Ambient 18.0 °C") in squeezed(html_text(out))


def test_wildcards_that_the_shell_left_are_expanded(card, out):
    inspect(card / "*" / "h*.jpg", card / "bay1" / "hot.jpg", "--out", out)
    assert files(out) == ["hot.jpg"]


@pytest.mark.parametrize("inside", ["out", "."])
def test_output_inside_the_input_is_not_inspected(card, inside):
    inspect(card, "--out", card / inside)
    run = inspect(card, "--out", card / inside)
    assert (run.exit_code, len(files(card / inside)), results(card / inside)["skipped"]) == (0, 2, [])


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")
def test_links_are_followed_once_and_broken_ones_reported(card, out):
    (card / "bay1" / "up").symlink_to(card)
    (card / "again").symlink_to(card / "bay2")
    (card / "loop.jpg").symlink_to(card / "loop.jpg")
    os.mkfifo(card / "pipe.jpg")
    inspect(card, "--out", out)
    statuses = {image["file"]: image["status"] for image in results(out)["images"]}
    assert statuses == {"bay1/hot.jpg": "ok", "bay2/sound.jpg": "ok", "loop.jpg": "failed", "pipe.jpg": "failed"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse these names")
def test_odd_names_stay_text(tmp_path, out):
    names = ["[red]a[x] 主变.JPG", "=1+1\n\x1b[2J.jpg", "it's 100%?.jpg", os.fsdecode(b"caf\xe9.jpg")]
    for second, name in enumerate(names):
        save(tmp_path / "card" / name, fault_k=45, second=second)
    run = inspect(tmp_path / "card", "--out", out)
    assert (run.exit_code, set(files(out))) == (0, {*names[:3], "caf\\udce9.jpg"})
    assert "[red]a[x]" in run.output
    assert "\x1b[2J" not in run.output
    assert "4 files unchanged" in inspect(tmp_path / "card", "--out", out).output


def test_a_long_sequence_is_taken_in_pieces(tmp_path, out, monkeypatch):
    monkeypatch.setattr(measuring, "FEWEST_FRAMES_PER_JOB", 2)
    (tmp_path / "round.seq").write_bytes(b"".join(flir_frame(45 * (frame == 6), frame) for frame in range(9)))
    inspect(tmp_path / "round.seq", "--out", out, "--every", 2)
    found = {image["frame"]: bool(image["findings"]) for image in results(out)["images"]}
    assert found == {0: False, 2: False, 4: False, 6: True, 8: False}
    inspect(tmp_path / "round.seq", "--out", out, "--every", 5)
    assert [image["frame"] for image in results(out)["images"]] == [0, 5]


def test_a_context_sheet_reaches_the_results(card, out):
    (card / "bays.csv").write_text("Folder,Asset,Load (%),Colour\nbay1,DS 1,60,red\nbay9,DS 9,60,red\n")
    run = inspect(card, "--out", out, "--context", card / "bays.csv", "--load", 40)
    contexts = [(image["context"]["asset"], image["context"]["load_pct"]) for image in results(out)["images"]]
    assert contexts == [("DS 1", 60), (None, 40)]
    assert [asset["asset"] for asset in results(out)["not_inspected"]] == ["DS 9"]
    for line in ("Not inspected: DS 9", "columns not used: Colour", "Context: row 3, bay9, fits no image"):
        assert line in run.output


def test_a_sequence_is_shared_among_workers_up_to_where_it_is_cut(tmp_path, out):
    frames = [flir_frame(45 * (frame == 30), frame) for frame in range(38)]
    (tmp_path / "round.seq").write_bytes(b"".join(frames)[:-1000])
    threads, meeting = set(), threading.Barrier(2, timeout=60)

    def render(thermogram, measurement, _):
        if thermogram.frame in (8, 16):  # Passes only if two pieces are in hand at once.
            threads.add(meeting.wait())
        return {}

    survey([tmp_path / "round.seq"], out, render=render, workers=2, executor=ThreadPoolExecutor)
    with Store(out) as store:
        images = store.images()
    assert threads == {0, 1}
    assert [image.frame for image in images] == list(range(38))
    assert [image.frame for image in images if image.severity] == [30]
    assert [image.frame for image in images if image.error] == [37]
