"""From a released store of format 1 to the present one."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from tests.sentences import stored_texts, untranslatable
from thermovolt.languages import Language
from thermovolt.messages import Words
from thermovolt.store import schema
from thermovolt.store.store import Store

RELEASED = Path(__file__).parent / "format-1" / "survey.db"
WORDS = TypeAdapter(Words)


@pytest.fixture
def old(tmp_path):
    (tmp_path / "may").mkdir()
    return Path(shutil.copyfile(RELEASED, tmp_path / "may" / "survey.db"))


def run(path, statement, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def contents(path):
    tables = run(path, "SELECT name FROM sqlite_master WHERE type = 'table'")
    return {table: {tuple(map(meaning, row)) for row in run(path, f"SELECT * FROM {table}")} for (table,) in tables}


def meaning(cell):
    """With any JSON in one spelling, and its messages in English."""
    if not isinstance(cell, str | bytes) or cell[:2] not in ('{"', b'{"'):
        return cell
    content = json.loads(cell, object_hook=lambda item: WORDS.validate_python(item) if "code" in item else item)
    return content if isinstance(content, str) else json.dumps(content)


def test_every_decision_note_and_picture_is_kept(old):
    before = contents(old)
    Store(old.parent).close()
    after = contents(old)
    assert (len(before["steps"]), len(before["reversals"]), len(before["pictures"])) == (5, 1, 2)
    # Columns are only ever added at the end.
    kept = {
        table: {row[: len(one)] for row in after[table] for one in list(rows)[:1]} for table, rows in before.items()
    }
    assert [table for table, rows in before.items() if not rows <= kept[table]] == []
    assert run(old, "PRAGMA user_version") == [(3,)]


def test_it_has_the_tables_of_a_new_store(old, tmp_path):
    Store(old.parent).close()
    Store(tmp_path, create=True).close()
    listing = "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert run(old, listing) == run(tmp_path / "survey.db", listing)


def test_a_migration_that_fails_and_a_snapshot_leave_the_file_as_it_was(old, monkeypatch):
    with Store(old.parent, snapshot=True) as snapshot:
        assert snapshot.findings()[0].finding.review.note == "Arcing heard"
    monkeypatch.setattr(schema, "_FORMAT_2", f"{schema._FORMAT_2}; DROP TABLE absent")
    with pytest.raises(OSError, match="What it already holds is safe"):
        Store(old.parent)
    assert old.read_bytes() == RELEASED.read_bytes()


def test_its_uploads_follow_a_move_and_its_documents_are_still_known(old):
    run(old, "UPDATE files SET added = 1, path = ? WHERE id = 2", b"/srv/old name/uploads/drop-3/a.tiff")
    run(old, "INSERT INTO settings VALUES ('digest of report.pdf', 'abc')")
    with Store(old.parent) as store:
        assert store.source_path(2) == old.parent / "uploads" / "drop-3" / "a.tiff"
        assert store.settings.output_digest("report.pdf") == "abc"


@pytest.mark.parametrize(
    ("sample", "no_longer_said"), [("format-1", {("why", "the same point on a like unit")}), ("format-2/second", set())]
)
def test_its_sentences_can_be_translated_without_its_images(sample, no_longer_said, tmp_path):
    shutil.copy(Path(__file__).parent / sample / "survey.db", tmp_path)
    with Store(tmp_path) as store:
        assert untranslatable(stored_texts(store)) == no_longer_said
        assert Language("zh").say(store.findings()[0].finding.grades[0].source) == "DL/T 664-2016 附录 H"


@pytest.mark.parametrize(
    ("english", "spanish"),
    [
        ("Noise of 5.5 K could hide a hot spot.", "Un ruido de 5,5 K podría ocultar un punto caliente."),
        ("Repair at once. Which is it: fuse or joint?", "Repare de inmediato. ¿Qué equipo es: fusible o conexión?"),
        ("not reached: δ ≥ 35 % and rise < 15 K", "no se alcanza: δ ≥ 35 % y elevación < 15 K"),
        (
            "the file states an impossible distance; give the right one with --distance",
            "el archivo indica una distancia imposible; indique el valor correcto",
        ),
        ("it is a copy of open", "es una copia de open"),
        ("Move the load from A to B, or call Ana", "Move the load from A to B, or call Ana"),
    ],
)
def test_a_sentence_is_recognised_and_keeps_its_english(old, english, spanish):
    run(old, "UPDATE images SET error = ? WHERE error NOT NULL", english)
    with Store(old.parent) as store:
        [failed] = store.images("failed")
    assert (failed.error, Language("es").say(failed.error)) == (english, spanish)


def test_the_words_of_a_users_rules_are_not_taken_for_ours(old):
    own = {"source": "repaired", "action": "Noise of 5.5 K could hide a hot spot."}
    for key, text in own.items():
        rows = "rules" if key == "source" else "grades"
        edit = "UPDATE settings SET value = json_set(value, ?, ?) WHERE name = 'rulebook'"
        run(old, edit, f"$.standards[0].{rows}[0].{key}", text)
        run(old, "UPDATE findings SET json = json_set(json, ?, ?)", f"$.grades[0].{key}", text)
    run(old, "UPDATE findings SET json = json_set(json, '$.action', ?)", f"{own['action']} Retake after sunset.")
    with Store(old.parent) as store:
        finding = store.findings()[0].finding
    say = Language("es").say
    assert {key: say(getattr(finding.grades[0], key)) for key in own} == own
    assert say(finding.action) == f"{own['action']} {say('Retake after sunset.')}" != finding.action


def test_a_survey_that_lost_all_its_codes_gets_them_back(tmp_path):
    """As format 2 kept it, with doubts, notes, failures and corrections."""
    store = Path(shutil.copy(Path(__file__).parent / "format-3" / "survey.db", tmp_path))

    def in_chinese():
        with Store(tmp_path) as opened:
            return {Language("zh").say(text) for _, text in stored_texts(opened) if " " in text}

    before = in_chinese()
    columns = (
        "measurements.json",
        "inspections.json",
        "findings.json",
        "steps.correction",
        "images.error",
        "files.skipped",
    )
    for table, column in (each.split(".") for each in columns):
        for row, cell in run(store, f"SELECT rowid, {column} FROM {table} WHERE {column} NOT NULL"):
            run(store, f"UPDATE {table} SET {column} = ? WHERE rowid = ?", meaning(cell)[:], row)
    assert in_chinese() != before
    run(store, "PRAGMA user_version = 2")
    assert in_chinese() == before
