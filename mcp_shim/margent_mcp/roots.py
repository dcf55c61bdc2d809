"""Following the folders that the host says are open, which MCP calls roots.

They are asked for before each call, since Claude Code enters a worktree without a notice.
"""

import codecs
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec

from margent_client.requests import request_for
from margent_mcp import folder
from margent_mcp.tools import Order
from margent_protocol import frames

_PATIENCE_SECONDS = 2.0
_ID = "roots-"
_NEWS = ("notifications/initialized", "notifications/roots/list_changed")


class _Root(msgspec.Struct):
    uri: str


class _Listed(msgspec.Struct):
    roots: list[_Root]


class _Heard(msgspec.Struct):
    id: Any = None
    method: str = ""
    params: dict[str, Any] | None = None
    result: Any = None


class Roots:
    def __init__(self, write: Callable[[dict[str, Any]], None]) -> None:
        self.chosen: Path | None = None  # None for the server's own folder
        self._write = write
        self._changed = threading.Condition()
        self._are_offered = False
        self._is_answering = True
        self._asked = self._answered = 0

    def hear(self, line: bytes) -> None:
        """Takes what concerns roots from one of the host's lines."""
        try:
            heard = msgspec.json.decode(line.removeprefix(codecs.BOM_UTF8), type=_Heard)
        except (ValueError, RecursionError):
            return
        if heard.method == "initialize":
            offers = (heard.params or {}).get("capabilities")
            self._are_offered = isinstance(offers, dict) and offers.get("roots") is not None
        elif heard.method in _NEWS and self._are_offered:
            self._ask()
        elif not heard.method and (number := _number_in(heard.id)) is not None:
            self._take(number, heard.result)

    def refresh(self) -> None:
        """Asks for the roots. A host that left a request unanswered is not waited for."""
        if not self._are_offered:
            return
        number = self._ask()
        with self._changed:
            if self._is_answering:
                self._is_answering = self._changed.wait_for(
                    lambda: self._answered >= number, _PATIENCE_SECONDS
                )

    def request_for(self, order: Order) -> frames.Request:
        """Returns the daemon's request for an order, as if made in the chosen root."""
        request = request_for(*order, channel="mcp")
        if not (chosen := self.chosen):
            return request
        variables = folder.variables_in_project(request.variables)
        return msgspec.structs.replace(request, folder=os.fsencode(chosen), variables=variables)

    def _ask(self) -> int:
        with self._changed:
            number = self._asked = self._asked + 1
        self._write({"id": f"{_ID}{number}", "method": "roots/list"})
        return number

    def _take(self, number: int, result: object) -> None:
        try:
            listed = msgspec.convert(result, _Listed).roots
            chosen = folder.among([path for root in listed if (path := _path_of(root.uri))])
        except (ValueError, OSError):
            chosen = self.chosen
        with self._changed:
            if self._answered < number <= self._asked:
                self.chosen, self._answered, self._is_answering = chosen, number, True
                self._changed.notify_all()


def _number_in(request_id: object) -> int | None:
    before, _, digits = str(request_id).partition(_ID)
    return int(digits[:20]) if not before and digits.isdecimal() else None


def _path_of(uri: str) -> Path | None:
    """Returns the folder of this machine that a `file:` URI names."""
    # Some hosts encode nothing, so `#` and `?` belong to the name.
    parts = urlsplit(uri.replace("#", "%23").replace("?", "%3F"))
    if parts.scheme != "file":
        return None
    path = unquote(parts.path, errors="surrogateescape")
    if parts.netloc not in ("", "localhost"):
        if os.name != "nt":
            return None
        host = unquote(parts.netloc)
        path = f"{host}{path}" if host[1:2] == ":" else f"//{host}{path}"
    elif os.name == "nt" and path[2:3] == ":":
        path = path[1:]
    return Path(path).resolve() if os.path.isabs(path) and os.path.isdir(path) else None
