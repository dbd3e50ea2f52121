"""Who may use the server.

On loopback the danger is another site in the user's own browser, which gives itself away by its Host or Origin. On
any other address it is anyone on the network, so every request needs the token.
"""

import re
import secrets
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus
from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from thermovolt.records.errors import InputError

_TOKEN = re.compile(r"[A-Za-z0-9._~-]{16,}")
_HOST_HEADER = re.compile(r"(?:\[(?P<bracketed>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+))(?::(?P<port>\d+))?")
_PAGES = ("/", "/docs")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none';"
    " frame-ancestors 'none'; "
)
DOCS_HEADERS = {"Content-Security-Policy": f"{_POLICY}img-src 'self' data:"}
"""Swagger UI has icons in its style sheet, and sets sanitised HTML without Trusted Types."""
_PROTECTIVE_HEADERS = {
    "Content-Security-Policy": f"{_POLICY}img-src 'self'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


@dataclass(frozen=True)
class Access:
    names: frozenset[str] = frozenset({"localhost"})
    """What the server may be called, besides its numeric addresses."""
    token: str | None = None
    is_local: bool = True

    @classmethod
    def on(cls, address: str, token: str | None = None, other_names: Sequence[str] = ()) -> "Access":
        """For a server that listens on `address`. If others can reach it and no token is given, one is made."""
        if token is not None and not _TOKEN.fullmatch(token):
            raise InputError("a token needs 16 or more characters: letters, digits and . _ ~ -")
        # Another name for a loopback server means that a proxy passes the network on to it.
        if _is_loopback(address.lower()) and not other_names:
            return cls(token=token)
        machine = socket.gethostname()
        names = ("localhost", address, machine, f"{machine}.local", *other_names)
        return cls(frozenset(name.lower() for name in names), token or secrets.token_urlsafe(24), is_local=False)

    def answers_to(self, name: str) -> bool:
        """Unlike a name, a numeric address cannot be pointed at this server by a stranger's DNS."""
        return name in self.names or (_is_loopback(name) if self.is_local else _numeric(name) is not None)

    def accepts(self, offered: str | None) -> bool:
        return self.token is None or secrets.compare_digest((offered or "").encode(), self.token.encode())


@dataclass(frozen=True)
class Guard:
    """Middleware that turns away what `access` does not allow, and confines what a page may do."""

    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _PROTECTIVE_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._own_answer(Request(scope)) if scope["type"] == "http" else None
        await (answer or self.app)(scope, receive, send_protected)

    def _own_answer(self, request: Request) -> Response | None:
        authority = request.headers.get("host", "").lower()
        host = _HOST_HEADER.fullmatch(authority)
        if not host or not self.access.answers_to(host["name"] or host["bracketed"]):
            return _refusal(HTTPStatus.FORBIDDEN, "this is not the server's name; a true one needs --allow-host")
        origin = request.headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{authority}", f"https://{authority}"):
            return _refusal(HTTPStatus.FORBIDDEN, "pages of other sites may not use this server")
        if self.access.token is None:
            return None
        # A browser sends a host's cookies to all its ports.
        cookie = f"thermovolt-{host['port'] or 'default'}"
        if request.scope["path"] in _PAGES and self.access.accepts(request.query_params.get("token")):
            signed_in = RedirectResponse(request.scope["path"], HTTPStatus.SEE_OTHER)
            signed_in.set_cookie(cookie, self.access.token, httponly=True, samesite="lax")
            return signed_in
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if self.access.accepts(bearer if scheme.lower() == "bearer" else request.cookies.get(cookie)):
            return None
        advice = "open the address that `thermovolt serve` printed, or send `Authorization: Bearer TOKEN`"
        return _refusal(HTTPStatus.UNAUTHORIZED, f"a token is needed: {advice}", {"WWW-Authenticate": "Bearer"})


def _refusal(status: HTTPStatus, reason: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": reason}, status, headers)


def _numeric(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _numeric(name)
    return address.is_loopback if address else name == "localhost"
