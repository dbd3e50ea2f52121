"""Handing what is queued in the store to a receiver, in the background and until it is taken."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from thermovolt.records.errors import InputError
from thermovolt.store.store import Store

ANSWER_WITHIN_S = 10
FIRST_RETRY_S = 1.0
_LONGEST_RETRY_S = 60.0
_LOOK_EVERY_S = 0.2


class Receiver(Protocol):
    def deliver_waiting(self, store: Store, warn: Callable[[str], None]) -> None:
        """In order. Raises OSError at the first thing that may be taken later."""


@contextmanager
def delivering(receiver: Receiver, out: Path, warn: Callable[[str], None]) -> Iterator[None]:
    """In a thread of its own, so that a slow receiver delays neither the inspection nor another receiver."""
    stop = threading.Event()
    thread = threading.Thread(target=_keep_delivering, args=(receiver, out, warn, stop), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(ANSWER_WITHIN_S)


def _keep_delivering(receiver: Receiver, out: Path, warn: Callable[[str], None], stop: threading.Event) -> None:
    retry_s = 0.0
    while not stop.wait(retry_s or _LOOK_EVERY_S):
        try:
            with Store(out) as store:
                receiver.deliver_waiting(store, warn)
            retry_s = 0.0
        except (OSError, InputError) as error:
            if not retry_s:
                warn(f"{error}; trying again until it works")
            retry_s = min(2 * retry_s or FIRST_RETRY_S, _LONGEST_RETRY_S)
