"""What a watch announces, and the file of JSON lines that holds it."""

import json
import os
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Literal
from urllib.parse import quote

from thermovolt.records.base import Record
from thermovolt.records.context import Context
from thermovolt.records.inspection import Finding, Inspection, Severity
from thermovolt.site.trends import read_parts
from thermovolt.store.folder import EVENTS_FILE
from thermovolt.store.store import Store
from thermovolt.watch.tracks import AlarmChange

FrameState = Literal["frozen", "blurred", "target_missing", "not_judged", "unreadable", "restored"]
_NOT_IN_TOPICS = re.compile(r"[^\w .,()-]")


class Event(Record):
    format: Literal[1] = 1
    id: str
    """The same in every delivery of this event."""
    event: AlarmChange | FrameState
    time: datetime
    """When it was inspected, in UTC."""
    file: str
    frame: int
    image: int
    """The image's id in the survey."""
    taken: datetime | None
    context: Context
    view: str | None = None
    """The site's view that the frame shows."""
    part: str | None = None
    """The name of the taught part that an alarm is on."""
    reasons: tuple[str, ...]
    """What limited the judgement of this frame, or why it could not be read."""
    alarm: str | None = None
    """The same from when an alarm is raised until it is cleared."""
    severity: Severity | None = None
    finding: Finding | None = None


def part_messages(inspection: Inspection) -> Iterator[tuple[str, str]]:
    """A topic and a message with the readings of each taught part."""
    taken = inspection.capture.taken if inspection.capture else None
    items = {item.taught_part: item for item in inspection.equipment}
    for part, reading in read_parts(inspection, datetime.now(UTC)).items() if inspection.view else ():
        item = items[part]
        about = {"format": 1, "view": inspection.view, "part": item.name, "kind": item.kind, "phase": item.phase}
        about |= {"file": inspection.file, "taken": taken.isoformat() if taken else None, "verdict": inspection.verdict}
        levels = (
            _NOT_IN_TOPICS.sub(lambda found: quote(found[0], safe=""), name)
            for name in (inspection.view or "", item.name or str(part))
        )
        yield (
            "/".join(("parts", *levels)),
            json.dumps(about | reading.model_dump(mode="json", exclude={"survey", "backdrop_c"})),
        )


def write_out(store: Store, echo: Callable[[str], None]) -> None:
    """Append the stored events that the file lacks, each exactly once, even after a kill in mid-line."""
    last, length = store.events.written()
    rows = store.events.after(last)
    if not rows:
        return
    lines = "".join(f"{row.json}\n" for row in rows).encode()
    with (store.folder / EVENTS_FILE).open("a+b") as file:
        # A file that is shorter than we left it has been rotated.
        file.seek(length if file.tell() >= length else 0)
        already = file.read(len(lines))
        file.seek(0, os.SEEK_END)
        file.write(lines.removeprefix(already))
        file.flush()
        os.fsync(file.fileno())
        length = file.tell()
    for row in rows:
        echo(row.json)
    store.events.mark_written(rows[-1].id, length)
