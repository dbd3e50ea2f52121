"""Reading a survey's `survey.db`: what reports and the review page are made from."""

import os
import secrets
from collections.abc import Iterator
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Literal, Self, TypeVar, cast

from pydantic import TypeAdapter

from thermovolt.grading.rules import Rulebook
from thermovolt.names import ASSET_JOINER, asset_key, printable
from thermovolt.records.base import Record
from thermovolt.records.context import Context
from thermovolt.records.corrections import Correction, Measured
from thermovolt.records.errors import InputError
from thermovolt.records.history import AssetHistory, Observation
from thermovolt.records.inspection import SEVERITY_RANK, Finding, Inspection, Severity, Verdict
from thermovolt.records.results import Counts, Overview, SkippedFile
from thermovolt.records.thermogram import Source
from thermovolt.store import history
from thermovolt.store.database import Database

Group = Literal["findings", "not_judged", "healthy", "failed"]
"""An image's verdict, with failed images set apart from those that were read but not judged."""
R = TypeVar("R", bound=Record)

CORRECTION: TypeAdapter[Correction] = TypeAdapter(Correction)
_GROUP = "iif(error IS NULL, verdict, 'failed')"
_BY_FILE = "sort_key, file, frame"
_ALL = -1
_PENDING = "not inspected yet, because the run has not finished"


class ImageRow(Record):
    """An image in a list. Its id stays the same through reruns, and when its file moves."""

    id: int
    file: str
    frame: int
    verdict: Verdict
    error: str | None
    severity: Severity | None
    asset: str | None
    bay: str | None
    phase: str | None


class FindingRow(Record):
    image: ImageRow
    source: Source
    """Of the image's temperatures."""
    finding: Finding


_IMAGE_COLUMNS = ", ".join(f"shown.{name}" for name in ImageRow.model_fields)


class Store:
    """An open survey, for one thread at a time. Use it in a `with` block."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        self.database = Database(folder, create=create)
        if create:
            self.database.run("INSERT OR IGNORE INTO settings VALUES ('id', ?)", secrets.token_hex(8))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def overview(self) -> Overview:
        skipped = self.database.run(
            "SELECT name, iif(pending, ?, skipped) AS reason FROM files"
            " WHERE present AND reason != '' ORDER BY sort_key",
            _PENDING,
        )
        return Overview(
            software=f"thermovolt {version('thermovolt')}",
            standards=tuple(standard.name for standard in self.setting("rulebook", Rulebook).standards),
            counts=self.counts(),
            not_inspected=self.not_inspected(),
            skipped=tuple(SkippedFile(file=name, reason=reason) for name, reason in skipped),
            history=self.history(),
        )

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
        self, group: Group | None = None, *, worst_first: bool = False, offset: int = 0, limit: int = _ALL
    ) -> list[ImageRow]:
        """A page of images, in the order of their names unless `worst_first`."""
        order = f"rank DESC, score DESC, verdict = 'healthy', {_BY_FILE}" if worst_first else _BY_FILE
        rows = self.database.run(
            f"SELECT {_IMAGE_COLUMNS} FROM shown WHERE ? IS NULL OR {_GROUP} = ? ORDER BY {order} LIMIT ? OFFSET ?",
            *(group, group, limit, offset),
        )
        return [ImageRow(**row) for row in rows]

    def findings(
        self, *, unreviewed: bool = False, dismissed: bool = False, offset: int = 0, limit: int = _ALL
    ) -> list[FindingRow]:
        """A page of findings, worst first: only the `unreviewed`, or with the `dismissed` too, if asked."""
        rows = self.database.run(
            f"SELECT {_IMAGE_COLUMNS}, findings.json, json_extract(inspections.json, '$.source') AS source"
            " FROM findings JOIN inspections USING (image_id) JOIN shown ON shown.id = image_id"
            " WHERE (NOT ? OR decision IS NULL) AND (? OR decision IS NOT 'dismissed')"
            f" ORDER BY findings.rank DESC, findings.score DESC, {_BY_FILE}, finding LIMIT ? OFFSET ?",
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

    def inspections(self, group: Group | None = None, *, worst_first: bool = False) -> Iterator[tuple[int, Inspection]]:
        """Each image's id and result, loaded one at a time."""
        for image in self.images(group, worst_first=worst_first):
            yield image.id, self.inspection(image.id)

    def inspection(self, image: int) -> Inspection:
        return Inspection.model_validate_json(self.inspection_json(image))

    def inspection_json(self, image: int) -> str:
        """The image's element of `results.json`, as stored."""
        text: str | None = self.database.value("SELECT json FROM inspections WHERE image_id = ?", image)
        if text is None:
            raise InputError(f"the survey has no image {image}")
        return text

    def measured(self, image: int) -> Measured | None:
        """None for an image that failed."""
        text = self.database.value("SELECT json FROM measurements WHERE image_id = ?", image)
        return None if text is None else Measured.model_validate_json(text)

    def pictures(self, image: int) -> dict[str, bytes]:
        """What the renderer made of the image, by name."""
        return {
            row[0]: row[1] for row in self.database.run("SELECT name, jpeg FROM pictures WHERE image_id = ?", image)
        }

    def corrections(self, image: int) -> list[Correction]:
        """The corrections that hold for an image, oldest first."""
        texts = self.database.column(
            "SELECT correction FROM step_images JOIN log ON log.id = step_id"
            " WHERE image_id = ? AND NOT undone ORDER BY step_id",
            image,
        )
        return [CORRECTION.validate_json(text) for text in texts]

    def source_path(self, image: int) -> Path:
        """Where the image's file lay when it was last inspected."""
        path = self.database.value(
            "SELECT path FROM files JOIN images ON files.id = file_id WHERE images.id = ?", image
        )
        if path is None:
            raise InputError(f"the survey has no image {image}")
        return Path(os.fsdecode(path))

    def reading_notes(self) -> dict[str, int]:
        """What the readers said about the files, such as an option that did not apply, each with how many images."""
        rows = self.database.run(
            "SELECT note.value, count(*) FROM shown JOIN inspections ON image_id = shown.id,"
            " json_each(inspections.json, '$.capture.notes') AS note GROUP BY 1 ORDER BY 2 DESC"
        )
        return {row[0]: row[1] for row in rows}

    def not_inspected(self) -> tuple[Context, ...]:
        """The context sheet's assets that no readable image shows."""
        rows = self.database.run("SELECT DISTINCT asset, phase FROM shown WHERE asset IS NOT NULL AND error IS NULL")
        seen = [(asset, phase) for names, phase in rows for asset in (names, *names.split(ASSET_JOINER))]
        # An image with no phase shows them all, and an asset listed with none is shown by any.
        shown = {asset_key(asset, phase) for asset, phase in seen}
        assets = {asset_key(asset, None) for asset, _ in seen}
        listed = self.database.column(
            "SELECT each.value FROM settings, json_each(settings.value, '$.assets') AS each WHERE name = 'context'"
        )
        return tuple(
            context
            for context in map(Context.model_validate_json, listed)
            if context.asset
            and asset_key(context.asset, context.phase) not in shown
            and asset_key(context.asset, None) not in (shown if context.phase else assets)
        )

    def observations(self, key: str | None = None) -> list[Observation]:
        """The state of each named asset in this survey, or of the one with this `asset_key`."""
        name, survey_id = printable(self.folder.resolve().name), self.text_setting("id") or ""
        rows = self.database.run(f"SELECT id, asset, phase FROM shown WHERE asset IS NOT NULL ORDER BY {_BY_FILE}")
        images = [image for image, asset, phase in rows if key is None or key == asset_key(asset, phase)]
        return history.observe(map(self.inspection, images), name, survey_id)

    def earlier(self, asset: str | None = None, phase: str | None = None) -> list[Observation]:
        """What earlier surveys saw, oldest first: of one asset, or of all."""
        if asset is None:
            texts = self.database.column("SELECT json FROM earlier ORDER BY id")
        else:
            key = asset_key(asset, phase)
            texts = self.database.column("SELECT json FROM earlier WHERE asset_key = ? ORDER BY id", key)
        return [Observation.model_validate_json(text) for text in texts]

    def history(self) -> tuple[AssetHistory, ...]:
        earlier = self.earlier()
        return history.trace(earlier, self.observations()) if earlier else ()

    def asset_history(self, asset: str, phase: str | None) -> AssetHistory | None:
        """None if no earlier survey saw the asset."""
        earlier = self.earlier(asset, phase)
        return history.trace(earlier, self.observations(asset_key(asset, phase)))[0] if earlier else None

    def image_id(self, file: str, frame: int) -> int | None:
        image: int | None = self.database.value("SELECT id FROM shown WHERE file = ? AND frame = ?", file, frame)
        return image

    def copies(self, size: int, digest: str | None) -> list[Path]:
        """The survey's files that have this size and `content_digest`."""
        paths = self.database.column(
            "SELECT path FROM files WHERE present AND size = ? AND digest = ?"
            " AND EXISTS (SELECT 1 FROM images WHERE file_id = files.id)",  # A watch may have pruned them.
            *(size, digest),
        )
        return [Path(os.fsdecode(path)) for path in paths]

    def text_setting(self, name: str) -> str | None:
        text: str | None = self.database.value("SELECT value FROM settings WHERE name = ?", name)
        return text

    def set_setting(self, name: str, text: str) -> None:
        self.database.run("REPLACE INTO settings VALUES (?, ?)", name, text)

    def setting(self, name: str, record: type[R]) -> R:
        text = self.text_setting(name)
        if text is None:
            raise InputError(f"the survey in {self.folder} is empty: run `thermovolt inspect` into it")
        return cast(R, _parsed(record, text))


@lru_cache(maxsize=4)
def _parsed(record: type[Record], text: str) -> Record:
    """Every correction needs the rules and the context sheet, which may be long and seldom change."""
    return record.model_validate_json(text)
