"""What a survey keeps in its folder, and who may write there."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from thermovolt.messages import message
from thermovolt.records.errors import InputError

STORE_FILE = "survey.db"
EVENTS_FILE = "alarms.jsonl"
UPLOADS_FOLDER = "uploads"

_OWN_NAME = re.compile(
    r"report(-edited-\d+)?\.(html|pdf|docx|xlsx)|findings(-edited-\d+)?\.csv|(results|labels)(-edited-\d+)?\.json"
)
_SET_ASIDE = re.compile(r"replaced-\d+")
_RUN_LOCK, _WATCH_LOCK = ".survey.lock", ".watch.lock"
"""A watch holds only the second, so that reports can be written while it runs."""
_WAIT_FOR_LOCK_S = 2.0


def is_output_name(name: str) -> bool:
    return bool(_OWN_NAME.fullmatch(name))


def is_surveys_own(folder: str, name: str) -> bool:
    """Whether this is a survey's report, or a survey that it replaced, and so no input."""
    if is_output_name(name):
        return Path(folder, STORE_FILE).exists()
    return bool(_SET_ASIDE.fullmatch(name)) and Path(folder, name, STORE_FILE).exists()


def set_aside(folder: Path) -> Path:
    """Move the survey whole into a new folder within its own, which is then free for another."""
    target = next(path for number in count(1) if not (path := folder / f"replaced-{number}").exists())
    own = [path for path in folder.iterdir() if is_output_name(path.name) or path.name == EVENTS_FILE]
    for path in (folder / STORE_FILE, *own, *folder.glob(f"{UPLOADS_FOLDER}/drop-*")):
        moved = target / path.relative_to(folder)
        moved.parent.mkdir(parents=True, exist_ok=True)
        path.rename(moved)
    return target


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out of a folder. The lock ends with its process, however that ends; a thread may nest it."""
    refusal = message("another run is writing to {folder}; wait for it, or choose another folder", folder=str(folder))
    with _holding(folder, _RUN_LOCK, refusal, may_nest=True):
        yield


@contextmanager
def locked_against_watch(folder: Path) -> Iterator[None]:
    """For a watch, and for whatever changes the settings or the files that its alarms rest on."""
    refusal = message(
        "another run is writing to {folder}, such as a watch; stop it first, or choose another folder",
        folder=str(folder),
    )
    with _holding(folder, _WATCH_LOCK, refusal, may_nest=False):
        yield


@contextmanager
def _holding(folder: Path, name: str, refusal: str, *, may_nest: bool) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.resolve() / name, is_singleton=may_nest)
        lock.acquire(timeout=_WAIT_FOR_LOCK_S, poll_interval=0.01)
    except Timeout:
        raise InputError(refusal) from None
    except OSError as error:
        raise InputError(
            message("cannot write to {folder}: {cause}", folder=str(folder), cause=str(error.strerror))
        ) from error
    try:
        yield
    finally:
        lock.release()
