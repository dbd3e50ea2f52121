"""The content of `results.json`."""

from typing import Any, Literal

from thermovolt.messages import Words
from thermovolt.records.base import Record
from thermovolt.records.context import Context
from thermovolt.records.history import AssetHistory
from thermovolt.records.inspection import Inspection


class Counts(Record):
    """The first four add up to `images`; the severities count findings, less those dismissed."""

    healthy: int
    with_findings: int
    not_judged: int
    failed: int
    images: int
    critical: int
    serious: int
    undetermined: int
    minor: int
    unreviewed: int
    """Findings that the reviewer has not decided on."""


class SkippedFile(Record):
    """A sound file that is no thermogram, such as a photo that belongs to none."""

    file: str
    reason: Words


class Overview(Record):
    """All of `results.json` but its images."""

    format: Literal[1] = 1
    software: str
    standards: tuple[str, ...]
    """The first gives the severities."""
    counts: Counts
    not_inspected: tuple[Context, ...] = ()
    """Assets of the context sheet that no image shows."""
    skipped: tuple[SkippedFile, ...] = ()
    history: tuple[AssetHistory, ...] = ()
    """Empty unless earlier surveys were given."""


class Results(Overview):
    """A survey's results."""

    images: tuple[Inspection, ...]


def results_schema() -> dict[str, Any]:
    """The published JSON Schema. It allows unknown keys, because later releases may add some within a format."""
    schema = Results.model_json_schema(mode="serialization")
    for record in (schema, *schema["$defs"].values()):
        record.pop("additionalProperties", None)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
