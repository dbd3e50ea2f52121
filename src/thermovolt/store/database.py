"""The SQLite file behind a survey: its tables, its format version and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from thermovolt.records.errors import InputError

STORE_FILE = "survey.db"
FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"TVLT")
_WAIT_FOR_OTHER_WRITER_S = 60

# Columns of large text or bytes have tables of their own, so that listing images reads few pages.
_TABLES = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL,
    name TEXT NOT NULL,
    sort_key TEXT NOT NULL,
    size INTEGER NOT NULL,
    modified TEXT NOT NULL,
    photo TEXT,
    digest TEXT,
    measured_with TEXT,
    skipped TEXT,
    added INTEGER NOT NULL,
    pending INTEGER NOT NULL DEFAULT 0,
    present INTEGER NOT NULL
);
CREATE INDEX files_by_path ON files (path);
CREATE INDEX absent_by_size ON files (size, digest) WHERE NOT present;
CREATE TABLE images (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    frame INTEGER NOT NULL,
    current INTEGER NOT NULL,
    stale INTEGER NOT NULL,
    error TEXT,
    taken TEXT,
    verdict TEXT NOT NULL DEFAULT 'not_judged',
    severity TEXT,
    rank INTEGER NOT NULL DEFAULT 0,
    score REAL NOT NULL DEFAULT 0,
    asset TEXT,
    bay TEXT,
    bay_key TEXT,
    phase TEXT,
    UNIQUE (file_id, frame)
);
CREATE INDEX images_by_bay ON images (bay_key);
CREATE INDEX stale_images ON images (id) WHERE stale;
CREATE TABLE measurements (image_id INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE, json TEXT NOT NULL);
CREATE TABLE inspections (image_id INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE, json TEXT NOT NULL);
CREATE TABLE pictures (
    image_id INTEGER NOT NULL REFERENCES images ON DELETE CASCADE,
    name TEXT NOT NULL,
    jpeg BLOB NOT NULL,
    PRIMARY KEY (image_id, name)
);
CREATE TABLE findings (
    image_id INTEGER NOT NULL REFERENCES images ON DELETE CASCADE,
    finding TEXT NOT NULL,
    severity TEXT NOT NULL,
    rank INTEGER NOT NULL,
    score REAL NOT NULL,
    decision TEXT,
    json TEXT NOT NULL,
    PRIMARY KEY (image_id, finding)
);
CREATE TABLE steps (id INTEGER PRIMARY KEY, made TEXT NOT NULL, author TEXT NOT NULL, correction TEXT NOT NULL);
CREATE TABLE step_images (
    image_id INTEGER NOT NULL REFERENCES images,
    step_id INTEGER NOT NULL REFERENCES steps,
    PRIMARY KEY (image_id, step_id)
);
CREATE INDEX images_by_step ON step_images (step_id);
CREATE TABLE reversals (id INTEGER PRIMARY KEY, made TEXT NOT NULL, step_id INTEGER NOT NULL REFERENCES steps);
CREATE INDEX reversals_by_step ON reversals (step_id);
CREATE TABLE earlier (id INTEGER PRIMARY KEY, asset_key TEXT NOT NULL, json TEXT NOT NULL);
CREATE INDEX earlier_by_asset ON earlier (asset_key);
CREATE INDEX files_by_time ON files (modified);
CREATE TABLE sources (key TEXT PRIMARY KEY, state TEXT NOT NULL, file_id INTEGER NOT NULL);
CREATE TABLE glances (
    source TEXT NOT NULL,
    digest BLOB NOT NULL,
    file_id INTEGER NOT NULL,
    frame INTEGER NOT NULL,
    PRIMARY KEY (source, digest, file_id, frame)
) WITHOUT ROWID;
CREATE TABLE views (id INTEGER PRIMARY KEY, source TEXT NOT NULL, sketch BLOB NOT NULL, json TEXT NOT NULL);
CREATE INDEX views_by_source ON views (source);
CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, json TEXT NOT NULL, to_post INTEGER NOT NULL);
CREATE INDEX events_to_post ON events (id) WHERE to_post;
CREATE VIEW log AS
    SELECT steps.*, (SELECT count(*) FROM reversals WHERE step_id = steps.id) % 2 AS undone FROM steps;
CREATE VIEW shown AS
    SELECT images.*, name AS file, sort_key, path FROM images JOIN files ON files.id = file_id
    WHERE present AND NOT pending AND current;
"""


class Database:
    """One connection, for one thread at a time. It keeps SQLite's rollback journal, which works on network drives."""

    def __init__(self, folder: Path, *, create: bool) -> None:
        self.path = folder / STORE_FILE
        if not create and not self.path.is_file():
            raise InputError(f"{folder} holds no {STORE_FILE}: name the --out folder of `thermovolt inspect`")
        with self._plain_errors():
            self._connection = sqlite3.connect(
                self.path, timeout=_WAIT_FOR_OTHER_WRITER_S, isolation_level=None, check_same_thread=False
            )
        self._connection.row_factory = sqlite3.Row
        try:
            self._prepare(create)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def run(self, statement: str, *values: object) -> list[sqlite3.Row]:
        with self._plain_errors():
            return self._connection.execute(statement, values).fetchall()

    def value(self, statement: str, *values: object) -> Any:
        """The first column of the first row, or None if there is no row."""
        rows = self.run(statement, *values)
        return rows[0][0] if rows else None

    def column(self, statement: str, *values: object) -> list[Any]:
        return [row[0] for row in self.run(statement, *values)]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all of the block's changes or none. Inside another transaction it is a part of that one."""
        if self._connection.in_transaction:
            yield
            return
        try:
            self.run("BEGIN IMMEDIATE")
            yield
            self.run("COMMIT")
        finally:
            self._connection.rollback()

    def _prepare(self, create: bool) -> None:
        self.run("PRAGMA foreign_keys = ON")
        if create and not self.value("SELECT count(*) FROM sqlite_master"):
            marks = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
            with self._plain_errors():
                self._connection.executescript(f"BEGIN IMMEDIATE; {_TABLES} {marks} COMMIT;")
        if self.value("PRAGMA application_id") != _APPLICATION_ID:
            raise InputError(f"{self.path} is not a thermovolt survey; use another folder")
        if (found := self.value("PRAGMA user_version")) > FORMAT:
            raise InputError(f"{self.path} has format {found} and this thermovolt reads up to {FORMAT}: upgrade it")

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise OSError(f"cannot use {self.path}: {error}. What it already holds is safe") from error
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:
                raise
            raise InputError(f"{self.path} is damaged ({error}); restore it or use another folder") from error
