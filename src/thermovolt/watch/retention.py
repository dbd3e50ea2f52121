"""Pruning a watch's old frames, a few at each look, so that its store stops growing.

A pruned file keeps its row in `files`, which is what stops it from being inspected again, until it has left the disk.
"""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from thermovolt.records.errors import InputError
from thermovolt.store import pruning
from thermovolt.store.store import Store

DAY_S = 86_400
FORGET_AFTER_S = 7 * DAY_S
"""A share that is not mounted looks like an empty folder, and its files must be known when it is back."""


@dataclass(frozen=True)
class Keeping:
    """How long a frame stays after it was inspected; None is for ever."""

    days: float | None = None
    """For frames with no finding."""
    findings_days: float | None = None

    def __post_init__(self) -> None:
        if self.findings_days is not None and (self.days is None or self.days > self.findings_days):
            raise InputError("--keep-findings-days needs a --keep-days that is no longer than it")


@dataclass(frozen=True)
class Retention:
    store: Store
    keeping: Keeping

    def start_ageing(self, images: Iterable[int]) -> None:
        """By this computer's clock, since a camera's may be years out."""
        for image in images:
            self.store.pruning.start_ageing(image, time.time())

    def prune_some(self, arrivals: int) -> None:
        """Twice as fast as files arrive, so that a watch that is never idle keeps up."""
        self._prune(steps=1 + 2 * arrivals // pruning.ROWS_PER_STEP)

    def prune_all(self) -> None:
        self._prune(steps=self.store.pruning.begin_lap())

    def _prune(self, steps: int) -> None:
        if self.keeping.days is None:
            return
        now_s, spans = time.time(), (self.keeping.days, self.keeping.findings_days)
        plain_s, with_findings_s = (None if days is None else now_s - days * DAY_S for days in spans)
        for _ in range(steps):
            with self.store.transaction():
                self.store.events.drop_delivered_states()
                self.store.pruning.drop_next_frames(plain_s, with_findings_s)
                self.store.pruning.forget_next_files(now_s, FORGET_AFTER_S)
