"""A connection to one SQLite file: its statements, its transactions, and its errors in plain words."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from thermovolt.messages import message
from thermovolt.records.errors import InputError

ALL = -1
"""As a limit."""
_WAIT_FOR_OTHER_WRITER_S = 60
_TEMPORARY = ""
"""SQLite's name for a file that is deleted when its connection closes."""


class Database:
    """For one thread at a time. It keeps SQLite's rollback journal, so that the one file is always the whole of it."""

    def __init__(self, path: Path, *, copy: bool = False) -> None:
        """With `copy`, work on a temporary copy, which holds up no writer and sees no later change."""
        self.path = path
        with self._plain_errors():
            self._connection = _connect(_TEMPORARY if copy else path)
            if copy:
                with closing(_connect(path)) as original:
                    original.backup(self._connection)
        self.run("PRAGMA foreign_keys = ON")

    def close(self) -> None:
        self._connection.close()

    def run(self, statement: str, *values: object) -> list[sqlite3.Row]:
        with self._plain_errors():
            return self._connection.execute(statement, values).fetchall()

    def run_script(self, script: str) -> None:
        """Unlike `executescript`, this stays within a transaction."""
        for statement in script.split(";"):
            self.run(statement)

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

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise OSError(f"cannot use {self.path}: {error}. What it already holds is safe") from error
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:
                raise
            why = message(
                "{file} is damaged ({cause}); restore it or use another folder", file=str(self.path), cause=str(error)
            )
            raise InputError(why) from error


def _connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=_WAIT_FOR_OTHER_WRITER_S, isolation_level=None, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    return connection
