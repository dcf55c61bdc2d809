"""Listening first and serving after, so that the caller can say where, or why not."""

import contextlib
import ipaddress
import signal
import socket
from collections.abc import Callable
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

from margent_client.web.gate import Gate, Policy
from margent_protocol.errors import InputError

_FAREWELL_SECONDS = 3  # an open event stream never ends by itself


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, on_stop: Callable[[], None]) -> None:
        super().__init__(config)
        self._on_stop = on_stop

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        _die_on_ctrl_c()
        super().handle_exit(sig, frame)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._on_stop()
        await super().shutdown(sockets)


def _die_on_ctrl_c() -> None:
    """A second Ctrl-C ends the process at once, with no traceback."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Listener:
    """Connections queue from now on. Port 0 picks a free one."""

    def __init__(self, address: str, port: int) -> None:
        try:
            family, *_, where = socket.getaddrinfo(address, port, type=socket.SOCK_STREAM)[0]
            self._socket = socket.create_server(where, family=family)
        except (OSError, UnicodeError) as error:
            cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
            raise InputError(f"cannot listen on {address!r}, port {port}: {cause}") from None
        self.address: str = self._socket.getsockname()[0]
        self.port: int = self._socket.getsockname()[1]

    @property
    def is_loopback(self) -> bool:
        return ipaddress.ip_address(self.address).is_loopback

    @property
    def url(self) -> str:
        host = f"[{self.address}]" if ":" in self.address else self.address
        return f"http://{host}:{self.port}"

    def serve(
        self, app: ASGIApp, policy: Policy, on_stop: Callable[[], None] = lambda: None
    ) -> None:
        """Serves until SIGINT or SIGTERM. `on_stop` then ends the answers that are under way."""
        config = uvicorn.Config(
            Gate(app, policy),
            log_level="warning",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=_FAREWELL_SECONDS,
        )
        with contextlib.suppress(KeyboardInterrupt):
            _Server(config, on_stop).run([self._socket])
        _die_on_ctrl_c()
