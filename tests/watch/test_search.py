import os
import sys

import pytest

from thermovolt.store.store import Store
from thermovolt.survey.discovery import stamp_of, walk
from thermovolt.watch import arrivals, search
from thermovolt.watch.arrivals import Arrivals
from thermovolt.watch.search import Search


@pytest.fixture
def look(site, monkeypatch):
    """Over a folder of 100 files that are done, with budgets for a tenth of that. Gives the names that are ready."""
    for module, budget, size in (
        (search, "CHANGED_NAMES_PER_LOOK", 50),
        (search, "ALL_NAMES_PER_LOOK", 10),
        (search, "OLD_FILES_PER_LOOK", 5),
        (arrivals, "NEWEST_FILES", 5),
    ):
        monkeypatch.setattr(module, budget, size)
    for _ in range(100):
        site.save(b"", "old/{}.npy")
    done = set()
    monkeypatch.setattr(Arrivals, "_is_done", lambda _, path, stamp: (path, stamp) in done)
    site.out.mkdir()
    with Store(site.out, create=True) as store:
        folder = Arrivals(site.folder, store.files, settle_s=0, excluded=())

        def look():
            ready = folder.settled(0)
            done.update((file.path, stamp_of(file.path)) for file in ready)
            return [file.name for file in ready]

        assert (len(look()), look()) == (100, [])
        yield look


def within(looks, look):
    return next(filter(None, (look() for _ in range(looks))), [])


@pytest.mark.skipif(sys.platform == "win32", reason="makes links")
def test_it_finds_what_a_survey_finds_as_the_folder_changes(site, tmp_path):
    finder, found = Search(str(site.folder)), set()
    (tmp_path / "outside" / "deep").mkdir(parents=True)
    for change in (
        lambda: [site.save(b"", name) for name in ("a/1.JPG", "a/.2.jpg", "a/3.exe", ".cache/4.jpg", "report.jpg")],
        lambda: [site.save(b"", f"out/{name}") for name in ("survey.db", "findings.csv", "uploads/5.jpg")],
        lambda: [(site.folder / name).symlink_to(to) for name, to in (("0", "a"), ("up", "."), ("loop", "loop"))],
        lambda: [(site.folder / name).symlink_to(tmp_path / "outside") for name in "yz"],
        lambda: (tmp_path / "outside" / "deep" / "6.jpg").touch(),
        lambda: (site.folder / "out").rename(site.folder / "moved"),
        lambda: site.save(b"", "out/7.jpg"),
    ):
        change()
        found = set(filter(os.path.exists, found | finder.new_files()))
        assert found == set(walk(str(site.folder), set())) == finder.all_files()
    assert len(found) == 5


def test_a_look_touches_few_files_of_a_large_folder(site, look, monkeypatch):
    touched, listed, listdir = [], [], os.listdir
    monkeypatch.setattr(arrivals, "stamp_of", lambda path: touched.append(path) or stamp_of(path))
    monkeypatch.setattr(os, "listdir", lambda path: listed.extend(names := listdir(path)) or names)
    found = []
    for _ in range(30):
        site.save(b"", "old/{}.npy")
        found += look()
    assert (len(touched) / 30 < 15, len(listed) / 30 < 60) == (True, True)
    assert found + within(12, look) == [f"old/{number}.npy" for number in range(101, 131)]


def test_a_new_folder_and_a_name_that_is_being_overwritten_are_seen_at_once(site, look):
    os.utime(site.folder, (1, 1))
    for _ in range(3):
        site.save(b"", "new/latest.npy")
        assert look() == ["new/latest.npy"]


def test_a_share_that_does_not_stamp_its_folders_is_still_searched(site, look, monkeypatch):
    monkeypatch.setattr(search, "stamp_of", lambda path: None)
    within(12, look)
    site.save(b"", "old/late.npy")
    assert within(12, look) == ["old/late.npy"]


def test_a_ring_of_names_is_seen_in_its_order(site, look):
    names = [f"old/{number}.npy" for number in range(1, 41)]
    for name in names:
        site.save(b"", name)
    assert within(21, look) == names
