from types import SimpleNamespace

from thermovolt.survey import workers


def test_windows_gets_no_more_processes_than_it_allows(monkeypatch):
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform="win32"))
    with workers.local_processes(128) as pool:
        assert pool._max_workers == 61
