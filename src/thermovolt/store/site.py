"""An open `site.db`: views, the visits to them, their parts' readings, and defects.

A moment is text that sorts by when an image was taken, and then by when, in UTC, it was first inspected.
"""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Self

from thermovolt.messages import message
from thermovolt.names import folded, name_key
from thermovolt.records.context import Context
from thermovolt.records.errors import InputError
from thermovolt.records.views import Features, View
from thermovolt.records.visits import Deadlines, Handling, PartReading, Spot, Visit
from thermovolt.store.database import Database
from thermovolt.store.migrating import Schema

SITE_FILE = "site.db"
_VISITS_PER_SURVEY = 4
"""Of one view. Older ones leave only their readings, so that a watch does not fill the site with pictures."""
_VISITS_CONSULTED = 16
_END_OF_TIME = "~"
_FIRST_READINGS = 10
"""These are all milestones. After them, one survey or watch adds at most one an hour."""
_HOUR = len("2025-03-04T01")

_FORMAT_1 = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO settings VALUES ('id', lower(hex(randomblob(8))));
CREATE TABLE views (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name_key TEXT UNIQUE,
    asset_key TEXT NOT NULL,
    visited TEXT,
    signature BLOB NOT NULL
);
CREATE INDEX views_by_asset ON views (asset_key);
CREATE TABLE view_contents (
    id INTEGER PRIMARY KEY REFERENCES views ON DELETE CASCADE,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    rough BLOB NOT NULL,
    json TEXT NOT NULL,
    sketch BLOB NOT NULL
);
CREATE TABLE parts (id INTEGER PRIMARY KEY AUTOINCREMENT);
CREATE TABLE surveys (id TEXT PRIMARY KEY, begun TEXT NOT NULL);
CREATE TABLE visits (
    survey TEXT NOT NULL,
    image INTEGER NOT NULL,
    view_id INTEGER NOT NULL REFERENCES views,
    moment TEXT NOT NULL,
    inspected TEXT NOT NULL,
    asset_key TEXT NOT NULL,
    json TEXT NOT NULL,
    sketch BLOB NOT NULL,
    PRIMARY KEY (survey, image)
);
CREATE INDEX visits_by_view ON visits (view_id, moment, survey);
CREATE INDEX visits_by_asset ON visits (asset_key, view_id);
CREATE TABLE readings (
    part_id INTEGER NOT NULL REFERENCES parts,
    moment TEXT NOT NULL,
    survey TEXT NOT NULL,
    image INTEGER NOT NULL,
    shot TEXT NOT NULL,
    milestone INTEGER NOT NULL,
    json TEXT NOT NULL,
    UNIQUE (part_id, shot)
);
CREATE INDEX readings_by_part ON readings (part_id, moment);
CREATE INDEX milestones ON readings (part_id, moment) WHERE milestone;
CREATE INDEX readings_by_image ON readings (survey, image);
CREATE TABLE defects (number INTEGER PRIMARY KEY AUTOINCREMENT, handling TEXT NOT NULL);
CREATE TABLE places (
    view_id INTEGER NOT NULL REFERENCES views,
    defect INTEGER NOT NULL REFERENCES defects,
    part_id INTEGER,
    spot TEXT NOT NULL
);
CREATE INDEX places_by_view ON places (view_id, defect);
CREATE INDEX places_by_part ON places (part_id);
CREATE TABLE evidence (
    defect INTEGER NOT NULL REFERENCES defects,
    moment TEXT NOT NULL,
    occasion TEXT NOT NULL,
    survey TEXT NOT NULL,
    image INTEGER NOT NULL,
    view_id INTEGER NOT NULL REFERENCES views,
    file TEXT NOT NULL,
    spot TEXT
);
CREATE INDEX evidence_by_defect ON evidence (defect, moment);
CREATE INDEX evidence_by_image ON evidence (survey, image);
"""
_SCHEMA = Schema("site", b"TVLS", (lambda database: database.run_script(_FORMAT_1), lambda database: None))
"""Format 2 adds only optional fields to a view's parts."""


class ImageKey(NamedTuple):
    survey: str
    image: int


class Evidence(NamedTuple):
    """An image that shows a defect, or that shows its place to be sound."""

    defect: int
    moment: str
    occasion: str
    """The images of one occasion cannot show both a fault and its repair."""
    view: int
    file: str
    spot: Spot | None


class Place(NamedTuple):
    id: int
    defect: int
    view: int
    spot: Spot


def time_of(moment: str) -> datetime:
    return datetime.fromisoformat(moment.partition("|")[0])


class SiteStore:
    """For one thread at a time. Use it in a `with` block."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        if create:
            folder.mkdir(parents=True, exist_ok=True)
        elif not (folder / SITE_FILE).is_file():
            raise InputError(
                message("there is no site in {folder}", folder=str(folder)).at_terminal(
                    f"there is no site in {folder}; start one with `thermovolt site teach` or `site create`, or, if a"
                    " survey's site has moved, give --site DIR or --clear site"
                )
            )
        self.database = database = Database(folder / SITE_FILE)
        try:
            _SCHEMA.bring_up_to_date(database, create=create)
        except BaseException:
            self.close()
            raise
        self.views, self.visits = Views(database), Visits(database)
        self.readings, self.defects = Readings(database), Defects(database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def id(self) -> str:
        """Stays the same when the site is moved."""
        return str(self.database.value("SELECT value FROM settings WHERE name = 'id'"))

    def close(self) -> None:
        self.database.close()

    def transaction(self) -> AbstractContextManager[None]:
        return self.database.transaction()


class _Table:
    def __init__(self, database: Database) -> None:
        self._database = database

    def _setting(self, name: str) -> str | None:
        text: str | None = self._database.value("SELECT value FROM settings WHERE name = ?", name)
        return text

    def _set(self, name: str, text: str) -> None:
        self._database.run("REPLACE INTO settings VALUES (?, ?)", name, text)


class Views(_Table):
    """A view that is not taught, or no longer, has no name to be found by, and keeps its history."""

    @property
    def revision(self) -> str:
        """Changes with anything that is taught."""
        return self._setting("revision") or ""

    def taught(self) -> list[View]:
        return self._select("name_key NOT NULL ORDER BY id")

    def find(self, view: int) -> View | None:
        return next(iter(self._select("id = ?", view)), None)

    def get(self, view: int) -> View:
        return self._select("id = ?", view)[0]

    def named(self, name: str) -> View | None:
        return next(iter(self._select("name_key = ?", folded(name))), None)

    def of_asset(self, asset: str, phase: str | None) -> list[View]:
        return self._select("asset_key = ? ORDER BY id", name_key(asset, phase))

    def names(self) -> dict[str, int]:
        """Folded."""
        return {row[0]: row[1] for row in self._database.run("SELECT name_key, id FROM views WHERE name_key NOT NULL")}

    def signatures(self, *, taught: bool) -> dict[int, bytes]:
        """Of the taught views, or of the others that hold a defect."""
        which = "name_key NOT NULL" if taught else "name_key IS NULL AND id IN (SELECT view_id FROM places)"
        return {row[0]: row[1] for row in self._database.run(f"SELECT id, signature FROM views WHERE {which}")}

    def rough(self, view: int) -> tuple[bytes, tuple[int, int]]:
        ((rough, width, height),) = self._database.run(
            "SELECT rough, width, height FROM view_contents WHERE id = ?", view
        )
        return rough, (width, height)

    def sketch(self, view: int) -> bytes:
        return bytes(self._database.value("SELECT sketch FROM view_contents WHERE id = ?", view))

    def new_part(self) -> int:
        self._database.run("INSERT INTO parts VALUES (NULL)")
        return int(self._database.value("SELECT last_insert_rowid()"))

    def put(self, view: View, sketch: bytes, features: Features) -> View:
        """Add a view whose id is 0, or replace another."""
        if not view.id:
            self._database.run("INSERT INTO views (asset_key, signature) VALUES ('', '')")
            view = view.model_copy(update={"id": self._database.value("SELECT last_insert_rowid()")})
        self._database.run("UPDATE views SET signature = ? WHERE id = ?", features.signature, view.id)
        self._database.run(
            "REPLACE INTO view_contents VALUES (?, ?, ?, ?, '', ?)", view.id, *view.size, features.rough, sketch
        )
        self.update(view)
        return view

    def update(self, view: View) -> None:
        """Keep a change to anything but its image and outlines."""
        if view.taught or self._database.value("SELECT name_key FROM views WHERE id = ?", view.id):
            self._set("revision", secrets.token_hex(8))
        self._database.run(
            "UPDATE views SET name_key = ?, asset_key = ? WHERE id = ?",
            *(folded(view.name) if view.taught else None, name_key(view.asset or view.name, view.phase), view.id),
        )
        self._database.run("UPDATE view_contents SET json = ? WHERE id = ?", view.model_dump_json(), view.id)

    def _select(self, clauses: str, *values: object) -> list[View]:
        query = f"SELECT json FROM views JOIN view_contents USING (id) WHERE {clauses}"
        return list(map(View.model_validate_json, self._database.column(query, *values)))


class Visits(_Table):
    def put(self, view: int, moment: str, visit: Visit, sketch: bytes, inspected: datetime) -> None:
        seen = visit.observation
        survey, now = seen.survey_id, inspected.isoformat()
        self._database.run("INSERT OR IGNORE INTO surveys VALUES (?, ?)", survey, now)
        self._database.run(
            "REPLACE INTO visits VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(
                survey,
                visit.image,
                view,
                moment,
                now,
                name_key(seen.asset, seen.phase),
                visit.model_dump_json(),
                sketch,
            ),
        )
        self._database.run("UPDATE views SET visited = max(coalesce(visited, ''), ?) WHERE id = ?", now, view)
        self._database.run(
            "DELETE FROM visits WHERE rowid IN"
            " (SELECT rowid FROM visits WHERE view_id = ? AND survey = ? ORDER BY moment DESC LIMIT -1 OFFSET ?)",
            *(view, survey, _VISITS_PER_SURVEY),
        )

    def forget(self, image: ImageKey) -> None:
        """All that an image has told the site."""
        for table in ("visits", "readings", "evidence"):
            self._database.run(f"DELETE FROM {table} WHERE survey = ? AND image = ?", *image)

    def before(self, view: int, moment: str, survey: str) -> list[tuple[str, Visit]]:
        """The latest visits of other surveys with their moments, the latest first."""
        rows = self._database.run(
            "SELECT moment, json FROM visits WHERE view_id = ? AND moment < ? AND survey != ?"
            " ORDER BY moment DESC LIMIT ?",
            *(view, moment, survey, _VISITS_CONSULTED),
        )
        return [(moment, Visit.model_validate_json(text)) for moment, text in rows]

    def before_survey(self, survey: str, like: Context | None = None) -> Iterator[tuple[str, Visit]]:
        """To each view, or to those of one name and phase, the latest visits before this survey's own."""
        last = self._database.value("SELECT max(moment) FROM visits WHERE survey = ?", survey) or _END_OF_TIME
        if like:
            key = name_key(like.asset, like.phase)
            views = self._database.column("SELECT DISTINCT view_id FROM visits WHERE asset_key = ?", key)
        else:
            views = self._database.column(
                "SELECT id FROM views WHERE name_key NOT NULL UNION SELECT view_id FROM places"
            )
        for view in views:
            own = self._database.value("SELECT max(moment) FROM visits WHERE view_id = ? AND +survey = ?", view, survey)
            yield from self.before(view, own or last, survey)

    def rename(self, view: int, before: Context, after: Context) -> None:
        """The visits that went by the view's names follow them."""
        self._database.run(
            "UPDATE visits SET asset_key = ?,"
            " json = json_set(json, '$.observation.asset', ?, '$.observation.bay', ?, '$.observation.phase', ?)"
            " WHERE view_id = ? AND asset_key = ?",
            *(name_key(after.asset, after.phase), after.asset, after.bay, after.phase),
            *(view, name_key(before.asset, before.phase)),
        )

    def sketch(self, image: ImageKey) -> bytes | None:
        sketch: bytes | None = self._database.value("SELECT sketch FROM visits WHERE survey = ? AND image = ?", *image)
        return sketch

    def last_inspected(self) -> dict[int, datetime]:
        """By view."""
        rows = self._database.run("SELECT id, visited FROM views WHERE visited NOT NULL")
        return {view: datetime.fromisoformat(visited) for view, visited in rows}

    @property
    def round_begun(self) -> datetime | None:
        """Until a round is begun by hand, each survey is one."""
        begun = self._setting("round") or self._database.value("SELECT max(begun) FROM surveys")
        return datetime.fromisoformat(begun) if begun else None

    def begin_round(self, now: datetime) -> None:
        self._set("round", now.isoformat())


class Readings(_Table):
    """Trends and baselines read milestones alone, so they cost the same however many readings there are."""

    def put(self, part: int, moment: str, image: ImageKey, shot: str, reading: PartReading) -> None:
        """A `shot` that was inspected before counts once."""
        self._database.run("DELETE FROM readings WHERE part_id = ? AND shot = ?", part, shot)
        latest = self._database.run(
            "SELECT survey, moment FROM readings INDEXED BY milestones"
            " WHERE part_id = ? AND milestone AND moment < ? ORDER BY moment DESC LIMIT ?",
            *(part, moment, _FIRST_READINGS),
        )
        is_repeat = len(latest) == _FIRST_READINGS and (latest[0][0], latest[0][1][:_HOUR]) == (
            image.survey,
            moment[:_HOUR],
        )
        self._database.run(
            "INSERT INTO readings VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(part, moment, *image, shot, not is_repeat, reading.model_dump_json()),
        )

    def earliest(
        self, part: int, count: int, before: str = _END_OF_TIME, other_than_shot: str = ""
    ) -> list[PartReading]:
        """Milestones, oldest first."""
        texts = self._database.column(
            "SELECT json FROM readings INDEXED BY milestones"
            " WHERE part_id = ? AND milestone AND moment < ? AND shot != ? ORDER BY moment LIMIT ?",
            *(part, before, other_than_shot, count),
        )
        return list(map(PartReading.model_validate_json, texts))

    def trend(self, part: int, count: int, until: str = _END_OF_TIME) -> list[PartReading]:
        """The latest milestones and the very latest reading, oldest first."""
        latest = "SELECT moment, json FROM readings {} part_id = ? AND moment <= ? ORDER BY moment DESC LIMIT ?"
        rows = self._database.run(latest.format("INDEXED BY milestones WHERE milestone AND"), part, until, count)
        rows += self._database.run(latest.format("WHERE"), part, until, 1)
        return [PartReading.model_validate_json(text) for _, text in sorted(set(map(tuple, rows)))]

    def count_earlier_in_survey(self, part: int, moment: str, survey: str) -> int:
        """Of the latest few milestones."""
        surveys = self._database.column(
            "SELECT survey FROM readings INDEXED BY milestones"
            " WHERE part_id = ? AND milestone AND moment < ? ORDER BY moment DESC LIMIT ?",
            *(part, moment, _FIRST_READINGS),
        )
        return surveys.count(survey)


class Defects(_Table):
    @property
    def deadlines(self) -> Deadlines:
        return Deadlines.model_validate_json(self._setting("deadlines") or "{}")

    def set_deadlines(self, deadlines: Deadlines) -> None:
        self._set("deadlines", deadlines.model_dump_json())

    def new(self) -> int:
        self._database.run("INSERT INTO defects VALUES (NULL, '{}')")
        return int(self._database.value("SELECT last_insert_rowid()"))

    def handlings(self, number: int | None = None) -> dict[int, Handling]:
        rows = self._database.run("SELECT * FROM defects WHERE number = coalesce(?, number) ORDER BY 1", number)
        return {number: Handling.model_validate_json(text) for number, text in rows}

    def set_handling(self, number: int, handling: Handling) -> None:
        self._database.run("UPDATE defects SET handling = ? WHERE number = ?", handling.model_dump_json(), number)

    def places(self, view: int, parts: Sequence[int]) -> list[Place]:
        """Where defects were last seen: in a view, and on some parts in any view."""
        rows = self._database.run(
            "SELECT rowid, defect, view_id, spot FROM places"
            f" WHERE view_id = ? OR part_id IN ({', '.join('?' * len(parts))}) ORDER BY rowid",
            *(view, *parts),
        )
        return [Place(place, defect, of, Spot.model_validate_json(spot)) for place, defect, of, spot in rows]

    def set_place(self, place: int | None, defect: int, view: int, spot: Spot) -> None:
        self._database.run(
            "REPLACE INTO places (rowid, view_id, defect, part_id, spot) VALUES (?, ?, ?, ?, ?)",
            *(place, view, defect, spot.taught_part, spot.model_dump_json()),
        )

    def add_evidence(self, image: ImageKey, evidence: Evidence) -> None:
        defect, moment, occasion, view, file, spot = evidence
        self._database.run(
            "INSERT INTO evidence VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(defect, moment, occasion, *image, view, file, spot and spot.model_dump_json()),
        )

    def evidence(self, defect: int) -> list[Evidence]:
        """Oldest first."""
        return self._evidence("defect = ? ORDER BY moment", defect)

    def shown_by(self, image: ImageKey) -> list[Evidence]:
        return self._evidence("survey = ? AND image = ?", *image)

    def verified_since(self, inspected: datetime | None) -> set[int]:
        """Those whose place was seen to be sound by a visit that the site has had since then."""
        rows = self._database.column(
            "SELECT defect FROM evidence JOIN visits USING (survey, image) WHERE spot IS NULL AND inspected >= ?",
            inspected.isoformat() if inspected else "",
        )
        return set(rows)

    def merge(self, defect: int, into: int) -> None:
        for table in ("places", "evidence"):
            self._database.run(f"UPDATE {table} SET defect = ? WHERE defect = ?", into, defect)

    def _evidence(self, clauses: str, *values: object) -> list[Evidence]:
        rows = self._database.run(
            f"SELECT defect, moment, occasion, view_id, file, spot FROM evidence WHERE {clauses}", *values
        )
        return [Evidence._make([*known, spot and Spot.model_validate_json(spot)]) for *known, spot in rows]
