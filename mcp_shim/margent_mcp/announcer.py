"""Keeping a session's list of the gateway's tools current.

The daemon replaces a file when the list may have changed. Watching that, and not a connection,
lets the daemon leave when it is idle, and costs nothing to a user who has no gateway.
"""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from margent_client.connection import Connection
from margent_client.requests import send
from margent_mcp import gateway
from margent_mcp.roots import Roots
from margent_protocol import frames
from margent_protocol.address import data_folder
from margent_protocol.operations.gateway import CHANGED, FOLDER

_WATCH_SECONDS = 0.25
_RETRY_SECONDS = 15.0
_PATIENCE_SECONDS = 2.0  # for a cold daemon; what comes later is announced as a change


class Announcer(threading.Thread):
    def __init__(self, roots: Roots, on_change: Callable[[], None]) -> None:
        super().__init__(daemon=True)
        self._roots = roots
        self._on_change = on_change
        self._lock = threading.Lock()
        self._has_looked = threading.Event()
        self._tools: list[dict[str, Any]] = []
        self._is_told = False

    @contextlib.contextmanager
    def telling(self) -> Iterator[list[dict[str, Any]]]:
        """Answer `tools/list` inside this, so that no notice precedes the list that it outdates."""
        if self.ident is None:
            self.start()
            self._has_looked.wait(_PATIENCE_SECONDS)
        with self._lock:
            self._is_told = True
            yield self._tools

    def run(self) -> None:
        seen = None
        while True:
            version = _version()
            now = None if version is None else (version, self._roots.chosen)
            is_current = now in (None, seen) or self._refresh(new_session=seen is None)
            seen = now if is_current else seen
            self._has_looked.set()
            time.sleep(_WATCH_SECONDS if is_current else _RETRY_SECONDS)

    def _refresh(self, *, new_session: bool) -> bool:
        connection, order = Connection(), gateway.listing(new_session=new_session)
        answer = send(connection, self._roots.request_for(order))
        connection.close()
        tools = gateway.definitions(answer)
        with self._lock:
            is_news, self._tools = self._is_told and tools != self._tools, tools
            if is_news:
                self._on_change()
        return isinstance(answer, frames.Result)


def _version() -> bytes | None:
    try:
        with open(os.path.join(data_folder(), FOLDER, CHANGED), "rb") as file:
            return file.read()
    except OSError:
        return None
