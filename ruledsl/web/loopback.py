"""Keeps the workbench to this computer, and to its own page."""

import errno
import socket
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from ruledsl import RuleError

HOST = "127.0.0.1"
# The browser keeps unsaved work by port, so the port should be the same each time that it can be.
_USUAL_PORTS = range(8642, 8652)
_TURNED_AWAY = b"The workbench answers only its own page, at the address that `ruledsl serve` printed.\n"
# Vue compiles its templates in the browser, which takes the two "unsafe" sources.
_POLICY = b"default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'none'; frame-ancestors 'none'"

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


def listen(port: int | None) -> socket.socket:
    """A socket on this port or, with none, on the first of the usual ports that is free."""
    for each in _USUAL_PORTS if port is None else [port]:
        try:
            return socket.create_server((HOST, each))
        except OSError as error:
            reason = "another program is using it" if error.errno == errno.EADDRINUSE else error.strerror
    hint = "pick another with --port, or any free one with --port 0"
    raise RuleError("busy-port", f"the workbench cannot listen on port {each}: {reason}", hint=hint)


class OwnPageOnly:
    """Any web site can make a browser call a loopback port, and can point a name of its own at one.

    The first shows in the Origin header and the second in the Host, on a websocket as on a plain request.
    """

    def __init__(self, app: Callable[[Message, Receive, Send], Awaitable[None]], port: int) -> None:
        self.app = app
        ending = "" if port == 80 else f":{port}"
        self.hosts = {f"{name}{ending}".encode() for name in (HOST, "localhost")}

    def _allows(self, headers: dict[bytes, bytes]) -> bool:
        host = headers.get(b"host", b"").lower()
        return host in self.hosts and headers.get(b"origin") in (None, b"http://" + host)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), (b"content-security-policy", _POLICY)]
            await send(message)

        if scope["type"] == "lifespan" or self._allows(dict(scope["headers"])):
            await self.app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await send({"type": "http.response.start", "status": 403, "headers": [(b"content-type", b"text/plain")]})
            await send({"type": "http.response.body", "body": _TURNED_AWAY})
