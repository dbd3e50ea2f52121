"""A second run into a folder loses nothing, and changes nothing without saying so."""

import errno
import os
import shutil
from pathlib import Path

import pytest

import thermovolt
from tests.command import run_command
from tests.report.readers import html_text
from tests.survey.cards import results, save, stored, survey
from tests.watch.site import SERIOUS_K, Site
from thermovolt import AssignContext, open_survey
from thermovolt.records.errors import InputError, ResultsAtRiskError


def inspect(*arguments):
    return run_command("inspect", "--segmenter", "otsu", "--workers", 1, *arguments)


def worst(out):
    return results(out)["images"][0]["findings"][0]


@pytest.fixture
def other_card(card, out):
    """In the place of a card that was inspected, reviewed and reported to a client."""
    inspect(card, "--out", out, "--load", 55)
    with open_survey(out) as first:
        first.accept(first.findings()[0], "Seen by Ana")
    run_command("report", out, "--client", "Client A")
    shutil.rmtree(card)
    save(card / "bay1" / "hot.jpg", second=9000)
    return card


def test_another_card_is_refused_and_changes_nothing(other_card, out):
    before = {path: path.read_bytes() for path in out.iterdir()}
    run = inspect(other_card, "--out", out, "--ambient", 3)
    assert run.exit_code == 2
    assert all(words in run.output for words in ("bay1/hot.jpg", "new --out", "--add", "--replace"))
    assert {path: path.read_bytes() for path in out.iterdir()} == before


def test_another_card_can_be_added_under_names_of_its_own(other_card, out):
    for _ in range(2):
        assert inspect(other_card, "--out", out, "--add").exit_code == 0
        notes = {name: [found.review.note for found in image.findings] for name, image in stored(out).items()}
        assert notes == {"bay1/hot.jpg": ["Seen by Ana"], "bay1/hot (2).jpg": [], "bay2/sound.jpg": []}
    run = inspect(other_card, "--out", out, "--add", "--emissivity", 0.7)
    assert ("under earlier settings: 2 files" in run.output, len(stored(out))) == (True, 3)
    assert inspect(other_card, "--out", out).exit_code == 2


def test_a_replaced_survey_is_set_aside_whole_and_lends_the_next_nothing(other_card, out):
    run = inspect(other_card, "--out", out, "--replace")
    assert (run.exit_code, list(stored(out)), "replaced-1" in run.output) == (0, ["bay1/hot.jpg"], True)
    assert "Client A" not in html_text(out)
    assert stored(out)["bay1/hot.jpg"].context.load_pct is None
    assert stored(out / "replaced-1")["bay1/hot.jpg"].findings[0].review.note == "Seen by Ana"
    assert "Client A" in html_text(out / "replaced-1")


def test_a_part_of_the_files_drops_the_rest_only_when_told_to(card, out, tmp_path):
    survey([card], out)
    survey([save(tmp_path / "extra.jpg", second=7)], out, add=True)
    assert (survey([card], out).measured, len(stored(out))) == (0, 3)
    with pytest.raises(ResultsAtRiskError, match=r"shots: bay1/hot\.jpg\."):
        survey([card / "bay2"], out)
    summary = survey([card / "bay2"], out, replace=True)
    assert (summary.left_out, summary.set_aside, list(stored(out))) == (2, None, ["sound.jpg"])
    assert survey([card], out).measured == 0


def test_a_file_that_failed_may_go_or_be_mended_unasked(card, out):
    for name in ("goes.jpg", "mended.jpg"):
        (card / name).touch()
    survey([card], out)
    (card / "goes.jpg").unlink()
    save(card / "mended.jpg", second=7)
    assert (survey([card], out).counts.failed, len(stored(out))) == (0, 3)


def test_settings_are_kept_shown_changed_and_cleared(card, out):
    (sheet := card / "c.csv").write_text("Folder,Asset,Ambient\nbay1,DS 1,9\n")
    inspect(card, "--out", out, "--context", sheet, "--standard", "neta", "--emissivity", 0.5)
    first = results(out)

    again = run_command("inspect", card, "--out", out)
    assert results(out) == first
    assert all(words in again.output for words in ("NETA", "context c.csv", "emissivity 0.5", "2 files unchanged"))
    assert ("Changed" in again.output, "edited" in again.output) == (False, False)

    cleared = run_command("inspect", card, "--out", out, "--clear", "emissivity", "--workers", 1)
    assert "Changed: emissivity from 0.5 to its default\nThat took measuring 2 files" in cleared.output
    assert worst(out)["max_c"] < first["images"][0]["findings"][0]["max_c"] - 10
    assert results(out)["standards"] == first["standards"]

    sheet.write_text("Folder,Asset,Load (%)\nbay1,DS 1,60\n")
    assert "c.csv was edited, and the survey uses its earlier copy" in inspect(card, "--out", out).output
    assert "context c.csv has changed" in inspect(card, "--out", out, "--context", sheet).output
    assert "Settings: standard DL/T 664-2016, segmenter otsu\n" in inspect(card, "--out", out, "--clear", "all").output
    assert results(out)["images"][0]["context"]["asset"] is None
    assert "choose from all, standard" in inspect(card, "--out", out, "--clear", "colour").output


def test_settings_alone_reach_every_file_that_is_at_hand(card, out):
    (card / "empty.jpg").touch()
    survey([card], out)
    before = stored(out)
    (card / "bay2" / "sound.jpg").unlink()
    run = thermovolt.inspect_survey([], out, thermovolt.Settings(reading={"scene": {"emissivity": 0.7}}))
    assert (run.measured, run.out_of_reach, run.counts.images) == (2, 1, 3)
    assert [name for name, image in stored(out).items() if image != before[name]] == ["bay1/hot.jpg"]


def test_a_change_says_how_many_grades_it_moved(card, out):
    inspect(card / "bay1", "--out", out)
    before = worst(out)["severity"]
    assert "measuring 0 files, and gave 0 images another" in inspect(card / "bay1", "--out", out, "--wind", 0).output
    run = inspect(card / "bay1", "--out", out, "--emissivity", 0.2)
    assert (before, worst(out)["severity"]) == ("serious", "critical")
    assert "measuring 1 file, and gave 1 image another grade" in run.output


def test_a_users_rules_are_kept_without_their_file(card, out, tmp_path):
    shutil.copy(Path(thermovolt.__file__).parent / "grading" / "standards" / "neta.toml", rules := tmp_path / "mine")
    inspect(card, "--out", out, "--rules", rules)
    rules.unlink()
    assert "Settings: standard NETA" in inspect(card, "--out", out).output


def test_history_is_kept_until_it_is_cleared(card, out, tmp_path):
    (sheet := tmp_path / "c.csv").write_text("Folder,Asset\nbay1,DS 1\n")
    inspect(card, "--out", tmp_path / "may", "--context", sheet)
    inspect(card, "--out", out, "--context", sheet, "--previous", tmp_path / "may")
    assert "previous may" in inspect(card, "--out", out).output
    assert worst(out)["change"] == "unchanged"
    inspect(card, "--out", out, "--clear", "previous")
    assert (worst(out)["change"], results(out)["history"]) == (None, [])


def test_a_running_watch_keeps_its_folder_to_itself(tmp_path):
    site = Site(tmp_path)
    site.shoot(*[SERIOUS_K] * 3)
    with site.watching() as watcher:
        watcher.run_once()
        run = inspect(site.folder, "--out", site.out, "--standard", "neta", "--add")
        assert (run.exit_code, "such as a watch" in run.output) == (2, True)
        assert run_command("report", site.out).exit_code == 0
    assert results(site.out)["standards"][0] == "DL/T 664-2016"


def test_only_the_surveys_own_files_are_passed_over(card):
    save(card / "reported_faults" / "a.jpg", second=7)
    save(card / "report 3.jpg", second=8)
    save(card / "findings.2024.jpg", second=9)
    for _ in range(2):
        inspect(card, "--out", card, "--xlsx")
        assert (len(stored(card)), results(card)["skipped"]) == (5, [])


@pytest.mark.parametrize("name", ["findings.csv", "results.json", "report.html"])
def test_a_users_own_file_and_an_edited_report_are_kept(card, out, name):
    out.mkdir()
    (path := out / name).write_text("mine")
    assert f"{path.stem}-kept-1" in inspect(card, "--out", out).output
    assert "that copy" not in run_command("report", out).output
    path.write_text("edited")
    run_command("report", out)
    assert [path.with_stem(f"{path.stem}-{kind}-1").read_text() for kind in ("kept", "edited")] == ["mine", "edited"]


def test_a_context_sheet_is_never_mistaken_for_a_report(card, out):
    out.mkdir()
    (sheet := out / "findings.csv").write_text("File,Asset\nhot,DS 1\n")
    assert inspect(card, "--out", out, "--context", sheet).exit_code == 2
    assert list(out.iterdir()) == [sheet]


def test_a_report_that_is_open_in_excel_leaves_them_all_as_they_were(card, out, monkeypatch):
    inspect(card, "--out", out)
    before, move = {path: path.read_bytes() for path in out.glob("[rf]*")}, Path.replace

    def as_on_windows(source, target):
        if target.name == "findings.csv":
            raise PermissionError(errno.EACCES, "Access is denied")
        return move(source, target)

    with (out / "findings.csv").open():  # Which is enough on Windows.
        if os.name != "nt":
            monkeypatch.setattr(Path, "replace", as_on_windows)
        run = inspect(card, "--out", out, "--ambient", 3)
    assert (run.exit_code, "such as Excel, close it" in run.output) == (1, True)
    assert {path: path.read_bytes() for path in out.glob("[rf]*")} == before


@pytest.mark.parametrize(
    ("arguments", "field", "value"),
    [
        (["--ambient", "68F", "--fahrenheit"], "ambient_c", 20),
        (["--ambient", "-4 °F"], "ambient_c", -20),
        (["--ambient", "293.15K"], "ambient_c", 20),
        (["--ambient", "40C", "--fahrenheit"], "ambient_c", 40),
        (["--ambient", "12,5"], "ambient_c", 12.5),
        (["--wind", "18km/h"], "wind_m_s", 5),
        (["--load", "60%"], "load_pct", 60),
    ],
)
def test_options_take_units(card, out, arguments, field, value):
    inspect(card / "bay2", "--out", out, *arguments)
    assert results(out)["images"][0]["context"][field] == pytest.approx(value)


def test_reading_options_take_units(card, out):
    run = inspect(card / "bay2", "--out", out, "--reflected", "50F", "--distance", "100ft", "--scale", "68", "140F")
    assert all(words in run.output for words in ("reflected 10 °C", "distance 30.48 m", "scale 20 60 °C"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--ambient", "68"], "68 °C is impossible; if it is in °F, write 68F"),
        (["--ambient", "68", "--fahrenheit"], "write 68F or 68C"),
        (["--ambient", "20", "--fahrenheit"], "write 20F or 20C"),
        (["--reflected", "0", "--fahrenheit"], "write 0F or 0C"),
        (["--scale", "20", "60", "--fahrenheit"], "write 20 60F or 20 60C"),
        (["--scale", "68", "140", "--input-unit", "F"], "write 68 140F or 68 140C"),
        (["--reflected", "50", "--fahrenheit"], "write 50F or 50C"),
        (["--ambient", "20mph"], "is in 'mph'"),
        (["--load", "400"], "400 % of the rating is impossible"),
        (["--load", "400A"], "give currents in a context sheet"),
        (["--add", "--replace"], "either --add or --replace"),
    ],
)
def test_a_doubtful_option_is_refused(card, out, arguments, message):
    run = inspect(card, "--out", out, *arguments)
    assert (run.exit_code, message in run.output, out.exists()) == (2, True, False)


def test_a_survey_in_fahrenheit_remembers_to_ask_for_the_unit(card, out):
    inspect(card, "--out", out, "--fahrenheit")
    assert "write 50F or 50C" in inspect(card, "--out", out, "--ambient", 50).output
    with open_survey(out) as opened, pytest.raises(InputError, match="impossible"):
        opened.correct(AssignContext(context={"ambient_c": 68}), 1)


@pytest.mark.parametrize("moves", [False, True])
def test_a_new_copy_does_not_bring_a_dismissed_finding_back(card, out, moves):
    survey([card], out)
    with open_survey(out) as opened:
        opened.dismiss(opened.findings()[0])
    shutil.copy(card / "bay1" / "hot.jpg", card / ("bay1/a copy.jpg" if moves else "a.jpg"))
    if moves:
        (card / "bay1").rename(card / "bay3")
    run = survey([card], out)
    assert (run.counts.images, run.counts.with_findings, run.measured) == (2, 0, 0)


def test_a_logo_that_cannot_be_used_stops_the_run_before_it_changes_anything(card, out):
    run = inspect(card, "--out", out, "--logo", "no such.png")
    assert (run.exit_code, "cannot use the logo" in run.output, out.exists()) == (2, True, False)


def test_no_files_make_no_survey(out):
    with pytest.raises(InputError, match="no files were given"):
        thermovolt.inspect_survey([], out)


@pytest.mark.parametrize(
    ("rows", "status"), [("Ambient\nbay2,55", 2), ("Ambient (°F)\nbay2,55", 0), ("Ambient\nbay2,9C", 0)]
)
def test_a_sheet_beside_fahrenheit_must_state_its_unit(card, out, tmp_path, rows, status):
    (sheet := tmp_path / "c.csv").write_text(f"Folder,{rows}\n", "utf-8")
    run = inspect(card / "bay2", "--out", out, "--context", sheet, "--fahrenheit")
    assert (run.exit_code, "could be in either unit" in run.output) == (status, status == 2)
