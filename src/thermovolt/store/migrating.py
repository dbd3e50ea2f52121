"""Bringing a database to its present format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from thermovolt.records.errors import InputError
from thermovolt.store.database import Database


@dataclass(frozen=True)
class Schema:
    noun: str
    mark: bytes
    """Four letters, as SQLite's application id."""
    migrations: Sequence[Callable[[Database], None]]
    """Each takes a store to the next format. Add to the end, and never change one that was released."""

    def bring_up_to_date(self, database: Database, *, create: bool) -> None:
        """Migrate whole or not at all. A newer or foreign file is refused untouched."""
        if self._format_of(database, create) == len(self.migrations):
            return
        with database.transaction():
            # Read again, since another process may have migrated it meanwhile.
            for migrate in self.migrations[self._format_of(database, create) :]:
                migrate(database)
            database.run(f"PRAGMA application_id = {int.from_bytes(self.mark)}")
            database.run(f"PRAGMA user_version = {len(self.migrations)}")

    def _format_of(self, database: Database, may_be_empty: bool) -> int:
        if may_be_empty and not database.value("SELECT count(*) FROM sqlite_master"):
            return 0
        if database.value("PRAGMA application_id") != int.from_bytes(self.mark):
            raise InputError(f"{database.path} is not a thermovolt {self.noun}; use another folder")
        found: int = database.value("PRAGMA user_version")
        if found > (latest := len(self.migrations)):
            raise InputError(f"{database.path} has format {found} and this thermovolt reads up to {latest}: upgrade it")
        return found
