"""What a watch announces, and the file of JSON lines that holds it."""

import os
from collections.abc import Callable
from datetime import datetime
from typing import Literal

from thermovolt.records.base import Record
from thermovolt.records.context import Context
from thermovolt.records.inspection import Finding, Severity
from thermovolt.store.folder import EVENTS_FILE
from thermovolt.store.store import Store
from thermovolt.watch.tracks import AlarmChange

FrameState = Literal["frozen", "blurred", "target_missing", "not_judged", "unreadable", "restored"]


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
    reasons: tuple[str, ...]
    """What limited the judgement of this frame, or why it could not be read."""
    alarm: str | None = None
    """The same from when an alarm is raised until it is cleared."""
    severity: Severity | None = None
    finding: Finding | None = None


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
