"""The images that a survey keeps of earlier ones, and how its own are related to them and to its site."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from thermovolt.names import name_key
from thermovolt.records.views import Features
from thermovolt.records.visits import Visit
from thermovolt.store.database import Database


class EarlierImage(NamedTuple):
    visit: Visit
    """Its view is the image itself."""
    features: Features
    sketch: bytes


class Recalled(NamedTuple):
    moment: str
    links: str | None


class Recalling:
    def __init__(self, database: Database) -> None:
        self._database = database

    def replace_earlier(self, images: Iterable[EarlierImage]) -> None:
        self._database.run("DELETE FROM earlier_images")
        for visit, (signature, rough), sketch in images:
            seen = visit.observation
            self._database.run(
                "INSERT INTO earlier_images VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                *(seen.survey_id, visit.image, name_key(seen.asset, seen.asset and seen.phase)),
                *(signature, visit.model_dump_json(), rough, sketch),
            )
        self._database.run("UPDATE recalled SET links = NULL")

    def earlier_surveys(self) -> list[str]:
        """Their ids, the latest first."""
        return self._database.column("SELECT survey_id FROM earlier_images GROUP BY 1 ORDER BY max(id) DESC")

    def signatures(self, survey: str, asset: str | None, phase: str | None) -> dict[int, bytes]:
        """Of a survey's images of one asset and of none; with no `asset`, of all."""
        rows = self._database.run(
            "SELECT id, signature FROM earlier_images WHERE survey_id = ? AND (? IS NULL OR asset_key IN (?, ?))",
            *(survey, asset, name_key(asset, phase), name_key(None, None)),
        )
        return {row[0]: row[1] for row in rows}

    def earlier(self, number: int) -> EarlierImage:
        return next(self._select("WHERE id = ?", number))

    def all_earlier(self) -> Iterator[EarlierImage]:
        return self._select("ORDER BY id")

    def earlier_sketch(self, survey: str, image: int) -> bytes | None:
        sketch: bytes | None = self._database.value(
            "SELECT sketch FROM earlier_images WHERE survey_id = ? AND image = ?", survey, image
        )
        return sketch

    def get(self, image: int) -> Recalled | None:
        rows = self._database.run("SELECT moment, links FROM recalled WHERE image_id = ?", image)
        return Recalled(*rows[0]) if rows else None

    def put(self, image: int, recalled: Recalled, *, to_share: bool) -> None:
        self._database.run("REPLACE INTO recalled VALUES (?, ?, ?, ?)", image, *recalled, to_share)

    def withhold(self, image: int) -> None:
        self._database.run("UPDATE recalled SET to_share = 0 WHERE image_id = ?", image)

    def to_share(self) -> list[int]:
        """The images whose grades the site has yet to be told, oldest first."""
        return self._database.column("SELECT image_id FROM recalled WHERE to_share ORDER BY moment")

    def _select(self, clauses: str, *values: object) -> Iterator[EarlierImage]:
        rows = self._database.run(f"SELECT json, signature, rough, sketch FROM earlier_images {clauses}", *values)
        for text, signature, rough, sketch in rows:
            yield EarlierImage(Visit.model_validate_json(text), Features(signature, rough), sketch)
