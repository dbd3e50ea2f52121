"""What a watch remembers of each source, and its queue of events."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from thermovolt.records.views import Features
from thermovolt.store.database import Database

Position = tuple[int, int]
"""A file's id, and a frame of it."""

_WRITTEN = "events written"


class Reference(NamedTuple):
    """The frame that a watched view is recognised by."""

    features: Features
    sketch: bytes
    size: tuple[int, int]


class StoredEvent(NamedTuple):
    id: int
    json: str


class Message(NamedTuple):
    id: int
    topic: str
    json: str
    is_retained: bool


class Sightings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def state(self, source: str) -> str | None:
        state: str | None = self._database.value("SELECT state FROM sources WHERE key = ?", source)
        return state

    def set_state(self, source: str, state: str, file_id: int) -> None:
        self._database.run("REPLACE INTO sources VALUES (?, ?, ?)", source, state, file_id)

    def expect_repeat(self, path: str) -> None:
        """If this is a source's latest file, have it measured again even with the same content."""
        self._database.run(
            "UPDATE files SET measured_with = NULL WHERE path = ? AND id IN (SELECT file_id FROM sources)",
            os.fsencode(path),
        )

    def note_pixels(self, source: str, digest: bytes, position: Position, most_versions: int) -> Position | None:
        """Returns a position that had these pixels before: this one, if it did."""
        rows = self._database.run(
            "SELECT file_id, frame FROM glances WHERE source = ? AND digest = ?"
            " ORDER BY (file_id, frame) = (?, ?) DESC LIMIT 1",
            *(source, digest, *position),
        )
        versions = "FROM glances WHERE file_id = ? AND frame = ?"
        if self._database.value(f"SELECT count(*) {versions}", *position) >= most_versions:
            self._database.run(f"DELETE {versions}", *position)
        self._database.run("INSERT OR IGNORE INTO glances VALUES (?, ?, ?, ?)", source, digest, *position)
        return (rows[0]["file_id"], rows[0]["frame"]) if rows else None


class StoredPresets:
    """The views of each source. One that a site was taught has that site as its source, and no reference."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def signatures(self, source: str) -> dict[int, bytes]:
        rows = self._database.run("SELECT id, signature FROM watched_views WHERE source = ? AND taught IS NULL", source)
        return {row[0]: row[1] for row in rows}

    def of_taught(self, site: str, view: int) -> int | None:
        row: int | None = self._database.value(
            "SELECT id FROM watched_views WHERE source = ? AND taught = ?", site, view
        )
        return row

    def add(self, source: str, taught: int | None) -> int:
        self._database.run(
            "INSERT INTO watched_views (source, taught, seen, json) VALUES (?, ?, 0, '{}')", source, taught
        )
        return int(self._database.value("SELECT last_insert_rowid()"))

    def json(self, row: int) -> str:
        return str(self._database.value("SELECT json FROM watched_views WHERE id = ?", row))

    def put(self, row: int, json: str) -> None:
        self._database.run(
            "UPDATE watched_views SET json = ?, seen = (SELECT max(id) FROM images) WHERE id = ?", json, row
        )

    def reference(self, row: int) -> Reference:
        query = "SELECT signature, rough, sketch, width, height FROM watched_views WHERE id = ?"
        ((signature, rough, sketch, width, height),) = self._database.run(query, row)
        return Reference(Features(signature, rough), sketch, (width, height))

    def set_reference(self, row: int, reference: Reference) -> None:
        self._database.run(
            "UPDATE watched_views SET signature = ?, rough = ?, sketch = ?, width = ?, height = ? WHERE id = ?",
            *(*reference.features, reference.sketch, *reference.size, row),
        )

    def forget_oldest(self, source: str) -> None:
        """One with an alarm goes last."""
        self._database.run(
            "DELETE FROM watched_views WHERE id = (SELECT id FROM watched_views WHERE source = ?"
            " ORDER BY json_array_length(json, '$.tracks') > 0, seen LIMIT 1)",
            source,
        )

    def round(self, source: str) -> str | None:
        json: str | None = self._database.value("SELECT json FROM rounds WHERE source = ?", source)
        return json

    def set_round(self, source: str, json: str) -> None:
        self._database.run("REPLACE INTO rounds VALUES (?, ?)", source, json)

    def forget_rounds(self) -> None:
        self._database.run("DELETE FROM rounds")

    def take_old_views(self) -> list[tuple[str, str]]:
        """Format 1's, each as its source and its tracks."""
        rows = self._database.run("SELECT source, json FROM views")
        self._database.run("DELETE FROM views")
        return [(source, json) for source, json in rows]

    def last_of_alarm(self, source: str, alarm: str) -> tuple[str | None, int | None]:
        """Its last event, and that event's image; or the source's latest, if that one was overwritten."""
        event = self._database.value(
            "SELECT json FROM events WHERE json_extract(json, '$.alarm') = ? ORDER BY id DESC LIMIT 1", alarm
        )
        image = self._database.value(
            "SELECT id FROM images WHERE id = json_extract(?, '$.image')"
            " UNION ALL SELECT max(id) FROM images JOIN sources USING (file_id) WHERE key = ?",
            *(event, source),
        )
        return event, image


class Events:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, json: str, *, to_post: bool) -> None:
        self._database.run("INSERT INTO events (json, to_post) VALUES (?, ?)", json, to_post)

    def after(self, event: int) -> list[StoredEvent]:
        rows = self._database.run("SELECT id, json FROM events WHERE id > ? ORDER BY id", event)
        return [StoredEvent(*row) for row in rows]

    def written(self) -> tuple[int, int]:
        """The id of the last event in the file of events, and the file's length in bytes after it."""
        text = self._database.value("SELECT value FROM settings WHERE name = ?", _WRITTEN)
        last, length = map(int, (text or "0 0").split())
        return last, length

    def mark_written(self, last: int, length: int) -> None:
        self._database.run("REPLACE INTO settings VALUES (?, ?)", _WRITTEN, f"{last} {length}")

    def next_to_post(self) -> StoredEvent | None:
        rows = self._database.run("SELECT id, json FROM events WHERE to_post ORDER BY id LIMIT 1")
        return StoredEvent(*rows[0]) if rows else None

    def mark_posted(self, event: int) -> None:
        self._database.run("UPDATE events SET to_post = 0 WHERE id = ?", event)

    def drop_delivered_states(self) -> None:
        """Their file holds them. The events that remain, alarms and what is yet to be sent, keep their frames."""
        self._database.run(
            "DELETE FROM events INDEXED BY state_events"
            " WHERE json_extract(json, '$.alarm') IS NULL AND NOT to_post AND id <= ?",
            self.written()[0],
        )


class Outbox:
    """What awaits an MQTT broker."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, topic: str, json: str, *, is_retained: bool = False) -> None:
        """A retained message replaces the one that waits on its topic, so an outage piles up no readings."""
        self._database.run("REPLACE INTO outbox VALUES (NULL, ?, ?, ?)", topic, json, is_retained)

    def first(self, count: int) -> list[Message]:
        rows = self._database.run("SELECT * FROM outbox ORDER BY id LIMIT ?", count)
        return [Message(number, topic, json, bool(is_retained)) for number, topic, json, is_retained in rows]

    def drop(self, messages: Sequence[int]) -> None:
        self._database.run(f"DELETE FROM outbox WHERE id IN ({', '.join('?' * len(messages))})", *messages)
