"""Posting the stored events in order, each until it is taken."""

import urllib.request
from collections.abc import Callable
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import urlsplit

from thermovolt.records.errors import InputError
from thermovolt.store.store import Store
from thermovolt.watch.delivery import ANSWER_WITHIN_S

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

    def deliver_waiting(self, store: Store, warn: Callable[[str], None]) -> None:
        while event := store.events.next_to_post():
            if refusal := self._post(event.json):
                warn(f"the webhook refused an event for good, with status {refusal}")
            store.events.mark_posted(event.id)

    def _post(self, line: str) -> int | None:
        """The status of a lasting refusal, or None if the event was taken."""
        headers = {"Content-Type": "application/json", "User-Agent": "thermovolt"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        request = urllib.request.Request(self.url, line.encode(), headers)
        try:
            urllib.request.build_opener(_NoRedirects).open(request, timeout=ANSWER_WITHIN_S).close()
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
