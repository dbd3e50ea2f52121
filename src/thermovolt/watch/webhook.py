"""Posting the stored events in order, each until it is taken."""

import threading
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit

from thermovolt.records.errors import InputError
from thermovolt.store.store import Store

FIRST_RETRY_S = 1.0
_LONGEST_RETRY_S = 60.0
_LOOK_EVERY_S = 0.2
_ANSWER_WITHIN_S = 10
_REFUSALS = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)
"""These are about one event, which must not hold up those after it."""


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirected POST would become a GET without the event, and seem to succeed."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


@dataclass(frozen=True)
class Webhook:
    """The address may hold a secret, so no message shows it."""

    url: str = field(repr=False)
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
        except ValueError:
            is_valid = False
        if not (is_valid and _is_one_word(self.url)):
            raise InputError("a webhook's address must be like https://host/path, in ASCII and with no user name")
        if self.token and not _is_one_word(self.token):
            raise InputError("a webhook's token must be ASCII, with no spaces")

    def post_waiting(self, store: Store, warn: Callable[[str], None]) -> None:
        """Raises OSError at the first event that may be taken later."""
        while event := store.events.next_to_post():
            if refusal := self._post(event.json):
                warn(f"the webhook refused an event for good, with status {refusal}")
            store.events.mark_posted(event.id)

    @contextmanager
    def posting(self, out: Path, warn: Callable[[str], None]) -> Iterator[None]:
        """Post in the background, so that a slow receiver delays no inspection."""
        stop = threading.Event()
        thread = threading.Thread(target=self._keep_posting, args=(out, warn, stop), daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join(_ANSWER_WITHIN_S)

    def _keep_posting(self, out: Path, warn: Callable[[str], None], stop: threading.Event) -> None:
        retry_s = 0.0
        while not stop.wait(retry_s or _LOOK_EVERY_S):
            try:
                with Store(out) as store:
                    self.post_waiting(store, warn)
                retry_s = 0.0
            except (OSError, InputError) as error:
                if not retry_s:
                    warn(f"{error}; trying again until it works")
                retry_s = min(2 * retry_s or FIRST_RETRY_S, _LONGEST_RETRY_S)

    def _post(self, line: str) -> int | None:
        """The status of a lasting refusal, or None if the event was taken."""
        headers = {"Content-Type": "application/json", "User-Agent": "thermovolt"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        request = urllib.request.Request(self.url, line.encode(), headers)
        try:
            urllib.request.build_opener(_NoRedirects).open(request, timeout=_ANSWER_WITHIN_S).close()
        except HTTPError as error:
            error.close()
            if error.code in _REFUSALS:
                return error.code
            raise OSError(f"the webhook answered with status {error.code}") from None
        except (OSError, HTTPException, UnicodeError) as error:
            raise OSError(f"cannot reach the webhook ({getattr(error, 'reason', type(error).__name__)})") from None
        return None


def _is_one_word(text: str) -> bool:
    return text.isascii() and text.isprintable() and " " not in text
