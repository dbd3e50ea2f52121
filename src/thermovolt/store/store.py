"""An open `survey.db`, and the lists that reports and the review page are made from."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator

from thermovolt.messages import Words, message
from thermovolt.records.base import Record
from thermovolt.records.corrections import Correction, Measured
from thermovolt.records.errors import InputError
from thermovolt.records.inspection import SEVERITY_RANK, Finding, Inspection, Severity, Verdict
from thermovolt.records.results import Counts
from thermovolt.records.thermogram import Source
from thermovolt.store.database import ALL, Database
from thermovolt.store.files import Files
from thermovolt.store.folder import STORE_FILE
from thermovolt.store.grades import Grades
from thermovolt.store.log import ReviewLog
from thermovolt.store.moving import follow_move
from thermovolt.store.pruning import Pruning
from thermovolt.store.recalling import Recalling
from thermovolt.store.schema import SURVEY
from thermovolt.store.settings import KeptSettings
from thermovolt.store.watching import Events, Outbox, Sightings, StoredPresets
from thermovolt.store.words import unpacked

Group = Literal["findings", "not_judged", "healthy", "failed"]
"""An image's verdict, with failed images set apart from those that were read but not judged."""

SKETCH, THERMAL = "sketch", "thermal"
"""Two of an image's pictures."""

_GROUP = "iif(error IS NULL, verdict, 'failed')"
_BY_FILE = "sort_key, file, frame"


class ImageRow(Record):
    """An image in a list. Its id stays the same through reruns, and when its file moves."""

    id: int
    file: str
    frame: int
    verdict: Verdict
    error: Annotated[Words | None, BeforeValidator(unpacked)]
    severity: Severity | None
    asset: str | None
    bay: str | None
    phase: str | None
    version: int = 0
    """Rises whenever its result or its pictures change."""
    seen: bool = False
    """A reviewer has looked it over."""


class FindingRow(Record):
    image: ImageRow
    source: Source
    """Of the image's temperatures."""
    finding: Finding


_IMAGE_COLUMNS = ", ".join(f"shown.{name}" for name in ImageRow.model_fields)


class Store:
    """An open survey, for one thread at a time. Use it in a `with` block."""

    def __init__(self, folder: Path, *, create: bool = False, snapshot: bool = False) -> None:
        """A `snapshot` can only be read, holds up no one, and leaves the file as it is, even in an older format."""
        self.folder, path = folder, folder / STORE_FILE
        if not create:
            if not path.is_file():
                raise InputError(f"{folder} holds no {STORE_FILE}: name the --out folder of `thermovolt inspect`")
            snapshot = snapshot or not (os.access(path, os.W_OK) and os.access(folder, os.W_OK))
        self.database = database = Database(path, copy=snapshot)
        try:
            SURVEY.bring_up_to_date(database, create=create)
            follow_move(database, folder)
            database.run(f"PRAGMA query_only = {snapshot}")
        except BaseException:
            self.close()
            raise
        self.settings = KeptSettings(database)
        self.files = Files(database)
        self.grades = Grades(database)
        self.log = ReviewLog(database)
        self.sightings = Sightings(database)
        self.presets = StoredPresets(database)
        self.events = Events(database)
        self.recalling = Recalling(database)
        self.outbox = Outbox(database)
        self.pruning = Pruning(database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def transaction(self) -> AbstractContextManager[None]:
        return self.database.transaction()

    def counts(self) -> Counts:
        groups = {row[0]: row[1] for row in self.database.run(f"SELECT {_GROUP}, count(*) FROM shown GROUP BY 1")}
        findings = self.database.run(
            "SELECT findings.severity, count(*) AS total, count(*) - count(decision) AS unreviewed"
            " FROM findings JOIN shown ON shown.id = image_id WHERE decision IS NOT 'dismissed' GROUP BY 1"
        )
        return Counts(
            healthy=groups.get("healthy", 0),
            with_findings=groups.get("findings", 0),
            not_judged=groups.get("not_judged", 0),
            failed=groups.get("failed", 0),
            images=sum(groups.values()),
            unreviewed=sum(row["unreviewed"] for row in findings),
            **dict.fromkeys(SEVERITY_RANK, 0) | {row["severity"]: row["total"] for row in findings},
        )

    def images(
        self, group: Group | None = None, *, worst_first: bool = False, offset: int = 0, limit: int = ALL
    ) -> list[ImageRow]:
        """A page of images, in the order of their names unless `worst_first`."""
        order = f"rank DESC, score DESC, verdict = 'healthy', {_BY_FILE}" if worst_first else _BY_FILE
        rows = self.database.run(
            f"SELECT {_IMAGE_COLUMNS} FROM shown WHERE ? IS NULL OR {_GROUP} = ? ORDER BY {order} LIMIT ? OFFSET ?",
            *(group, group, limit, offset),
        )
        return [ImageRow(**row) for row in rows]

    def findings(
        self, *, unreviewed: bool = False, dismissed: bool = False, offset: int = 0, limit: int = ALL
    ) -> list[FindingRow]:
        """A page of findings, by grade and then by difference: only the `unreviewed`, or the `dismissed` too."""
        rows = self.database.run(
            f"SELECT {_IMAGE_COLUMNS}, findings.json, json_extract(inspections.json, '$.source') AS source"
            " FROM findings JOIN inspections USING (image_id) JOIN shown ON shown.id = image_id"
            " WHERE (NOT ? OR decision IS NULL) AND (? OR decision IS NOT 'dismissed')"
            " ORDER BY findings.rank DESC, abs(json_extract(findings.json, '$.difference_k')) DESC,"
            f" findings.score DESC, {_BY_FILE}, finding LIMIT ? OFFSET ?",
            *(unreviewed, dismissed, limit, offset),
        )
        return [
            FindingRow(
                image=ImageRow(**{name: row[name] for name in ImageRow.model_fields}),
                source=row["source"],
                finding=Finding.model_validate_json(row["json"]),
            )
            for row in rows
        ]

    def inspections(self) -> Iterator[tuple[int, Inspection]]:
        """Each image's id and result, loaded one at a time."""
        for image in self.images():
            yield image.id, self.inspection(image.id)

    def inspection(self, image: int) -> Inspection:
        text: str | None = self.database.value("SELECT json FROM inspections WHERE image_id = ?", image)
        if text is None:
            raise InputError(message("the survey has no image {image}", image=image))
        return Inspection.model_validate_json(text)

    def measured(self, image: int) -> Measured | None:
        """None for an image that failed."""
        text = self.database.value("SELECT json FROM measurements WHERE image_id = ?", image)
        return None if text is None else Measured.model_validate_json(text)

    def pictures(self, image: int) -> dict[str, bytes]:
        """What the renderer made of the image, by name."""
        return {
            row[0]: row[1] for row in self.database.run("SELECT name, jpeg FROM pictures WHERE image_id = ?", image)
        }

    def sketch(self, image: int) -> bytes | None:
        """An image that was measured before there were sketches has its thermal picture in place of one."""
        jpeg: bytes | None = self.database.value(
            "SELECT jpeg FROM pictures WHERE image_id = ? AND name IN (?, ?) ORDER BY name = ? DESC",
            *(image, SKETCH, THERMAL, SKETCH),
        )
        return jpeg

    def corrections(self, image: int) -> list[Correction]:
        """The corrections that hold for an image, oldest first."""
        return self.log.corrections(image)

    def source_path(self, image: int) -> Path:
        """Where the image's file lay when it was last inspected."""
        return Path(self.files.of_image(image).path)

    def reading_notes(self) -> dict[str, int]:
        """What the readers said about the files, such as an option that did not apply, each with how many images."""
        rows = self.database.run(
            "SELECT iif(note.type = 'text', note.value, CAST(note.value AS BLOB)), count(*) FROM"
            " shown JOIN inspections ON image_id = shown.id,"
            " json_each(inspections.json, '$.capture.notes') AS note GROUP BY 1"
        )
        # Notes whose values differ may still read the same.
        counts: Counter[str] = Counter()
        for note, count in rows:
            counts[unpacked(note) or ""] += count
        return dict(counts.most_common())

    def count_views(self) -> tuple[int, int]:
        """The images that show a view of the site, and those that may."""
        ((sure, doubtful),) = self.database.run(
            "SELECT count(json_extract(json, '$.view')), count(json_extract(json, '$.possible_views[0]'))"
            " FROM shown JOIN inspections ON image_id = shown.id"
        )
        return sure, doubtful

    def image_id(self, file: str, frame: int) -> int | None:
        image: int | None = self.database.value("SELECT id FROM shown WHERE file = ? AND frame = ?", file, frame)
        return image

    def shows(self, image: int) -> bool:
        return bool(self.database.value("SELECT 1 FROM shown WHERE id = ?", image))

    def displayed_by_hand(self) -> list[int]:
        """The images that a reviewer marked or tuned, in the order of their names."""
        return self.database.column(
            "SELECT id FROM shown JOIN measurements ON image_id = id"
            " WHERE id IN (SELECT image_id FROM step_images) AND json_extract(json, '$.display') NOT NULL"
            f" ORDER BY {_BY_FILE}"
        )

    def version(self, image: int) -> int | None:
        """None if the survey does not show the image."""
        version: int | None = self.database.value("SELECT version FROM shown WHERE id = ?", image)
        return version

    def mark_seen(self, images: Iterable[int], *, seen: bool = True) -> None:
        with self.transaction():
            for image in images:
                self.database.run("UPDATE images SET seen = ? WHERE id = ?", seen, image)

    def revision(self) -> tuple[float, ...]:
        """Cheap to ask for, and other than before when the lists or the log are."""
        (row,) = self.database.run(
            "SELECT count(*), total(id), total(version), total(seen * id), (SELECT count(*) FROM files),"
            " (SELECT count(*) FROM steps), (SELECT count(*) FROM reversals) FROM shown"
        )
        return tuple(row)

    def named_images(self) -> list[ImageRow]:
        """Those whose asset is known, in the order of their names."""
        rows = self.database.run(f"SELECT {_IMAGE_COLUMNS} FROM shown WHERE asset IS NOT NULL ORDER BY {_BY_FILE}")
        return [ImageRow(**row) for row in rows]
