"""The registered servers, in files that only the user can read.

Their environments hold secrets, so they are in no store: no backup, export or sync sees them.
"""

import contextlib
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from margent_protocol.errors import StoreError
from margent_protocol.files import replace_file
from margent_protocol.operations.gateway import CHANGED, FOLDER

Definition = dict[str, Any]  # of a tool, as its server gave it


class Registration(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    name: str
    command: list[str]
    env: dict[str, str] = {}
    folder: str | None = None  # relative only when it is per worktree
    project: str | None = None  # its id
    per_worktree: bool = False
    pulse_tool: str | None = None
    origin: str | None = None


class Register:
    def __init__(self, data: Path) -> None:
        self.folder = data / FOLDER
        self._file = self.folder / "servers.json"
        self._changing = threading.Lock()

    def servers(self) -> list[Registration]:
        try:
            return msgspec.json.decode(self._file.read_bytes(), type=list[Registration])
        except FileNotFoundError:
            return []
        except ValueError as error:
            raise StoreError(f"{self._file} is damaged: {error}") from None

    @contextlib.contextmanager
    def changing(self) -> Iterator[list[Registration]]:
        with self._changing:
            yield (servers := self.servers())
            self._write(self._file, msgspec.json.format(msgspec.json.encode(servers)))
        self.announce()

    def announce(self) -> None:
        """Touches the file that every session's `margent-mcp` watches for changes."""
        self._write(self.folder / CHANGED, os.urandom(8).hex().encode())

    def tools(self, server: Registration) -> list[Definition] | None:
        """Returns a server's tools as last seen, so that it need not be started."""
        try:
            return msgspec.json.decode(self._tools(server).read_bytes(), type=list[Definition])
        except (FileNotFoundError, ValueError):
            return None

    def keep_tools(self, server: Registration, tools: list[Definition]) -> None:
        if tools != self.tools(server):
            self._write(self._tools(server), msgspec.json.encode(tools))

    def forget_tools(self, server: Registration) -> None:
        self._tools(server).unlink(missing_ok=True)

    def _tools(self, server: Registration) -> Path:
        return self.folder / f"tools-{server.id}.json"

    def _write(self, file: Path, content: bytes) -> None:
        self.folder.mkdir(0o700, exist_ok=True)
        replace_file(file, content)
