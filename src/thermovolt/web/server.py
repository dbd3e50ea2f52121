"""Listening on an address."""

import os
import socket

import uvicorn
from starlette.types import ASGIApp

from thermovolt.records.errors import InputError

_EVERY_ADDRESS = ("0.0.0.0", "::", "")
_WAIT_FOR_REQUESTS_S = 10


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free one."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise InputError(f"cannot listen on {host} port {port}: {cause}; choose another --host or --port") from None
    # Connections inherit this. Without it, the body of a small answer waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(host: str, listener: socket.socket) -> str:
    name = socket.gethostname() if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    return f"http://{name}:{listener.getsockname()[1]}"


def server_for(app: ASGIApp) -> uvicorn.Server:
    """It keeps no access log, where the token would appear."""
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=_WAIT_FOR_REQUESTS_S
    )
    return uvicorn.Server(config)
