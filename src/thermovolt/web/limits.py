"""Bounds on the size of a request."""

from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from thermovolt.messages import message

MIB = 2**20
USUAL_BODY_BYTES = MIB


@dataclass(frozen=True)
class BodyLimits:
    """Middleware that refuses a body as soon as its stated or its real length is over the limit for its path."""

    app: ASGIApp
    bytes_by_path: Mapping[str, int]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        limit = self.bytes_by_path.get(scope["path"], USUAL_BODY_BYTES)
        stated, received = int(Headers(scope=scope).get("content-length", 0)), 0

        def check(length: int) -> None:
            if length > limit:
                why = message("this may be {size:,} MiB at most", size=limit // MIB)
                raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, why)

        async def receive_bounded() -> Message:
            nonlocal received
            check(stated)
            event = await receive()
            received += len(event.get("body", b""))
            check(received)
            return event

        return await self.app(scope, receive_bounded, send)
