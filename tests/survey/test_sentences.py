"""Whatever the software says of a survey comes out of its store as a code with values."""

import shutil

from tests.command import run_command
from tests.sentences import stored_texts, untranslatable
from tests.site.yard import Yard, scene
from tests.survey.cards import results, save, stored, survey
from thermovolt import AddEquipment, MoveReference, SetScene, Settings, inspect_survey, open_survey
from thermovolt.languages import Language
from thermovolt.records.thermogram import SceneParameters
from thermovolt.store.store import Store
from thermovolt.survey.workers import local_processes

RULES = """
name = "Rule 7"
[[grades]]
id = "hot"
name = "open"
severity = "{severity}"
action = "Call {{Ana}} at once."
[[rules]]
id = "any"
when = ["difference_k > 5"]
grade = "hot"
source = "our manual"
trust = "one source"
"""


def names_of_sentences(out):
    """The fields that were checked."""
    with Store(out) as store:
        found = stored_texts(store)
    assert untranslatable(found) == set()
    return {name for name, _ in found}


def test_of_a_reviewed_survey_with_broken_and_repeated_files(card, out):
    shutil.copy(card / "bay1/hot.jpg", card / "copy.jpg")
    (card / "cut.jpg").write_bytes(save(card / "cut.jpg", second=9).read_bytes()[:9000])
    (card / "notes.txt").write_text("Nothing to see")
    inspect_survey(card, out, Settings(segmenter="otsu", ambient_c=10, load_pct=40, wind_m_s=6), workers=1)
    with open_survey(out) as opened:
        row = opened.findings()[0]
        image, reference = row.image.id, row.finding.reference
        opened.correct(MoveReference(finding=row.finding.id, to=(reference.x, reference.y)), image)
        opened.correct(AddEquipment(kind="arrester", outline=((2, 2), (14, 2), (14, 60), (2, 60))), image)
        opened.correct(SetScene(scene=SceneParameters(emissivity=0.8, window_transmission=0.9)), image)
        opened.regrade(opened.findings()[0], "undetermined")
        opened.write_reports()
    assert {
        "error",
        "reason",
        "doubts",
        "retake",
        "why",
        "action",
        "rule",
        "basis",
        "corrections",
    } <= names_of_sentences(out)
    assert '"code"' not in (out / "results.json").read_text("utf-8")


def test_of_return_visits_to_a_site(tmp_path):
    yard = Yard(tmp_path)
    yard.teach()
    yard.visit(scene(30), load_pct=90)
    yard.visit(scene(30), load_pct=50)
    assert "change_note" in names_of_sentences(yard.out)


def test_of_real_files(real_data, out):
    misread = (
        "fluke_screen1.jpg",
        "hikmicro1.png",
        "isotherm.jpg",
        "lepton_telemetry.tiff",
        "radiance.csv",
        "topdon.irg",
    )
    files = [*(real_data / "misread" / name for name in misread), real_data / "pictures" / "transformer10.jpg"]
    inspect_survey(files, out, workers=1)
    assert {"notes", "doubts", "retake", "cause", "action"} <= names_of_sentences(out)


def test_an_error_keeps_its_code_on_the_way_from_a_worker(tmp_path, out):
    (tmp_path / "cut.jpg").write_bytes(save(tmp_path / "cut.jpg").read_bytes()[:9000])
    survey([tmp_path / "cut.jpg"], out, workers=1, executor=local_processes)
    error = stored(out)["cut.jpg"].error
    assert error.startswith("this FLIR JPEG file is damaged or cut off (it")
    assert Language("es").say(error).startswith("este archivo (FLIR JPEG) está dañado o incompleto (termina")


def test_a_users_own_rule_stays_as_typed_and_is_read_again_when_edited(card, out, tmp_path):
    (rules := tmp_path / "mine.toml").write_text(RULES.format(severity="minor"))
    run_command("inspect", card, "--out", out, "--segmenter", "otsu", "--workers", 1, "--rules", rules)
    grade = stored(out)["bay1/hot.jpg"].findings[0].grades[0]
    said = [Language("es").say(words) for words in (grade.grade, grade.action, grade.rule)]
    assert said == ["open", "Call {Ana} at once.", "diferencia > 5 K"]

    rules.write_text(RULES.format(severity="critical"))
    assert "the rules in mine.toml have changed" in run_command("report", out).output
    rerun = run_command("inspect", card, "--out", out, "--workers", 1).output
    assert "standard Rule 7 has changed" in rerun
    assert "the rules in" not in rerun
    assert results(out)["images"][0]["findings"][0]["severity"] == "critical"
