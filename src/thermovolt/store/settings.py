"""What a survey remembers: its settings, what earlier surveys saw, and which reports it wrote."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, TypeVar, cast

from thermovolt.names import name_key
from thermovolt.records.base import Record
from thermovolt.records.errors import InputError
from thermovolt.records.history import Observation
from thermovolt.store.database import Database

R = TypeVar("R", bound=Record)
Name = Literal["measuring", "rulebook", "context", "origins", "report", "template"]

_GRADED_BY: tuple[Name, ...] = ("measuring", "rulebook", "context")


class KeptSettings:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def survey_id(self) -> str:
        return self._text("id") or ""

    def find(self, name: Name, record: type[R]) -> R | None:
        text = self._text(name)
        return None if text is None else cast(R, _parsed(record, text))

    def get(self, name: Name, record: type[R]) -> R:
        if (found := self.find(name, record)) is None:
            raise InputError(f"the survey in {self._database.path.parent} is empty: run `thermovolt inspect` into it")
        return found

    def put(self, name: Name, record: Record) -> None:
        if self._text(name) != (text := record.model_dump_json()):
            with self._database.transaction():
                self._database.run("REPLACE INTO settings VALUES (?, ?)", name, text)
                if name in _GRADED_BY:
                    self._database.run("UPDATE images SET stale = 1")

    def earlier(self, asset: str | None = None, phase: str | None = None) -> list[Observation]:
        """What earlier surveys saw, oldest first: of all assets, or of those with one name and phase, in any bay."""
        if asset is None:
            texts = self._database.column("SELECT json FROM earlier ORDER BY id")
        else:
            key = name_key(asset, phase)
            texts = self._database.column("SELECT json FROM earlier WHERE asset_key = ? ORDER BY id", key)
        return [Observation.model_validate_json(text) for text in texts]

    def replace_earlier(self, observations: Iterable[Observation]) -> None:
        with self._database.transaction():
            self._database.run("DELETE FROM earlier")
            for seen in observations:
                key = name_key(seen.asset, seen.phase)
                self._database.run("INSERT INTO earlier (asset_key, json) VALUES (?, ?)", key, seen.model_dump_json())
            self._database.run("UPDATE images SET stale = 1")

    def output_digest(self, name: str) -> str | None:
        """Of a file in the survey's folder, as the survey last wrote it."""
        digest: str | None = self._database.value("SELECT digest FROM outputs WHERE name = ?", name)
        return digest

    def note_output(self, name: str, digest: str) -> None:
        self._database.run("REPLACE INTO outputs VALUES (?, ?)", name, digest)

    def _text(self, name: str) -> str | None:
        text: str | None = self._database.value("SELECT value FROM settings WHERE name = ?", name)
        return text


@lru_cache(maxsize=8)
def _parsed(record: type[Record], text: str) -> Record:
    """Every correction needs the rules and the context sheet, which may be long and seldom change."""
    return record.model_validate_json(text)
