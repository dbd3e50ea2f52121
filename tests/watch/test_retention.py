import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.command import run_command
from tests.survey.cards import results, save, stored, survey
from tests.watch.site import SERIOUS_K, shot, view
from thermovolt.records.context import Context
from thermovolt.records.corrections import AssignContext
from thermovolt.report.pictures import render_pictures
from thermovolt.store import pruning, schema
from thermovolt.store.store import Store
from thermovolt.survey.measuring import content_digest
from thermovolt.survey.review import Reviewer
from thermovolt.watch import alarms, retention
from thermovolt.watch.retention import DAY_S, Keeping
from thermovolt.watch.webhook import Webhook

WEEK, NOTHING = Keeping(days=7), Keeping(days=0, findings_days=0)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(day=0, time=lambda: 1.8e9 + clock.day * DAY_S)
    monkeypatch.setattr(retention, "time", clock)
    monkeypatch.setattr(schema, "time", clock)
    monkeypatch.setattr(pruning, "ROWS_PER_STEP", 3)
    return clock


def kept(site):
    return [int(Path(name).stem) for name in stored(site.out)]


def rows(site, *tables):
    with Store(site.out) as store:
        return [store.database.value(f"SELECT count(*) FROM {table}") for table in tables]


def test_each_kind_of_frame_stays_for_its_time(site, clock):
    site.shoot(0, *[SERIOUS_K] * 4, *[0] * 7)
    assert site.run(keeping=WEEK) == [("raised", "4.npy"), ("cleared", "10.npy")]
    for clock.day, keeping, expected in [
        (6.9, WEEK, list(range(1, 13))),  # Although the files' own times are in 1970.
        (29, Keeping(), list(range(1, 13))),
        (29, Keeping(7, findings_days=30), [2, 3, 4, 5, 10, 12]),
        (999, WEEK, [2, 3, 4, 5, 10, 12]),
        (999, Keeping(7, findings_days=30), [4, 10, 12]),
    ]:
        assert (site.run(keeping=keeping), kept(site)) == ([], expected)
    assert run_command("report", site.out).exit_code == 0
    assert results(site.out)["counts"]["images"] == 3


def test_pruning_changes_no_alarm(site):
    for fault_k in [SERIOUS_K] * 4 + [0] * 5:
        site.shoot(fault_k)
        site.run(keeping=NOTHING)
    site.save((site.folder / "5.npy").read_bytes())
    site.run(keeping=NOTHING)
    events = [(event["event"], event["file"]) for event in site.events()]
    assert (events, kept(site)) == ([("raised", "3.npy"), ("cleared", "9.npy"), ("frozen", "10.npy")], [3, 9, 10])


def test_a_pruned_file_is_not_inspected_again_when_it_moves_or_its_share_is_away(site, clock, tmp_path):
    first, *_ = site.shoot(0, 0, 0, name="share/{}.npy")
    site.run(keeping=NOTHING)
    first.rename(first.with_name("0.npy"))
    for clock.day in (1, 20):
        (site.folder / "share").rename(tmp_path / "away")
        site.run(keeping=NOTHING)
        clock.day += 6
        site.run(keeping=NOTHING)
        (tmp_path / "away").rename(site.folder / "share")
        assert (site.run(), kept(site)) == ([], [3])
        site.run(keeping=NOTHING)


def test_a_running_watch_stops_growing(site, clock):
    sizes = []
    with site.watching(keeping=Keeping(1)) as watcher:
        for clock.day in range(40):
            for path in site.folder.iterdir():
                path.unlink()
            site.shoot(0)
            site.save(b"")
            for _ in range(8):
                watcher.look(clock.day)
            sizes.append(
                (*rows(site, "files", "images", "glances", "events"), watcher.store.database.path.stat().st_size)
            )
    assert all(late <= middle for late, middle in zip(sizes[-1], map(max, *sizes[10:20]), strict=True))
    assert len(site.events()) == 40


def test_what_was_reviewed_stays_with_the_twin_that_it_was_compared_with(site):
    site.shoot(0, 0, SERIOUS_K, 0)
    site.run()
    with Store(site.out) as store:
        Reviewer(store, render_pictures).apply(AssignContext(context=Context(asset="Q1")), [3])
        store.database.run("UPDATE findings SET json = json_set(json, '$.reference.file', '2.npy')")
    site.run(keeping=NOTHING)
    assert kept(site) == [2, 3, 4]


def test_an_event_that_waits_for_the_webhook_stays(site, monkeypatch):
    site.save(b"")
    monkeypatch.setattr(Webhook, "deliver_waiting", lambda *_: None)
    site.run(keeping=NOTHING, webhook=Webhook("http://127.0.0.1/never-called"))
    assert (rows(site, "events WHERE to_post"), kept(site)) == ([1], [1])


def test_uploaded_images_stay_and_a_pruned_file_may_be_uploaded(site, tmp_path):
    pruned, _ = site.shoot(0, 0)
    site.run()
    survey([save(tmp_path / "9.jpg")], site.out, add=True)
    site.run(keeping=NOTHING)
    assert kept(site) == [2, 9]
    with Store(site.out) as store:
        (row,) = store.files.holding(pruned.stat().st_size, content_digest(pruned))
        assert not store.files.has_results(row.id)


def test_a_store_from_before_retention_opens_whole_and_ages_from_then(site, clock):
    site.shoot(0, *[SERIOUS_K] * 3, 0, 0)
    site.save(b"")
    site.run()
    released = Path(__file__).parents[1] / "stored" / "format-1" / "survey.db"
    with closing(sqlite3.connect(shutil.copy(released, site.folder.parent))) as old, Store(site.out) as store:
        names = {name for (name,) in old.execute("SELECT name FROM sqlite_master")}
        for kind, name in store.database.run("SELECT type, name FROM sqlite_master WHERE sql NOT NULL"):
            if name not in names:
                store.database.run(f"DROP {kind} IF EXISTS {name}")
        for table in ("files", "images"):
            columns = f"SELECT name FROM pragma_table_info('{table}')"
            for column in set(store.database.column(columns)) - {name for (name,) in old.execute(columns)}:
                store.database.run(f"ALTER TABLE {table} DROP COLUMN {column}")
        store.database.run_script("CREATE INDEX absent_by_size ON files (size); PRAGMA user_version = 1")
        store.database.run("DELETE FROM settings WHERE name = 'home'")
        store.database.run("UPDATE images SET error = 'the file is empty' WHERE error NOT NULL")
    clock.day = 100
    before = stored(site.out)
    assert (site.run(keeping=WEEK), stored(site.out)) == ([], before)
    clock.day += 7
    assert (site.run(keeping=WEEK), kept(site)) == ([], [2, 3, 4, 6])


def test_an_overwritten_name_leaves_a_bounded_trace(site, monkeypatch):
    monkeypatch.setattr(alarms, "MOST_VERSIONS_PER_FILE", 3)
    for content in [shot(view()) for _ in range(7)]:
        site.save(content, "latest.npy")
        site.run()
    site.save(content, "latest.npy")
    assert (site.run(), rows(site, "glances")) == ([("frozen", "latest.npy")], [1])


def test_the_command_takes_the_options(site):
    site.shoot(0, SERIOUS_K, 0)
    command = ("watch", site.folder, "--out", site.out, "--once", "--settle", 0, "--segmenter", "otsu", "--workers", 1)
    wrong = run_command(*command, "--keep-days", 30, "--keep-findings-days", 7)
    assert (wrong.exit_code, "--keep-findings-days needs" in wrong.output) == (2, True)
    assert (run_command(*command, "--keep-days", 0).exit_code, kept(site)) == (0, [2, 3])
