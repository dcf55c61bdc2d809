"""One run of a worker's process, spoken to through the MCP SDK. Only this module imports the SDK.

Tools and results go by as plain JSON, since the SDK's models would drop what they do not know.
"""

import contextlib
import logging
import os
import re
import sys
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

import mcp_types
import msgspec
import trio
from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.client.subscriptions import listen
from mcp.shared.dispatcher import CallOptions
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher

from margent_daemon.gateway import supervisor
from margent_daemon.gateway.errors import GoneError, WorkerError
from margent_daemon.gateway.register import Definition, Registration
from margent_daemon.text.layout import gist, printable
from margent_daemon.text.redaction import REDACTED, redact
from margent_protocol import VERSION
from margent_protocol.operations.gateway import Called

_KEPT_BYTES = 16_384  # of stderr, in memory only
_TOLD_CHARS = 300
_SHORTEST_SECRET = 4
_LAST_WORDS_SECONDS = 1.0
_MOST_ROUNDS = 10  # of one call that the server hands back for more input
_ROUND_SECONDS = 0.1
_CLIENT = {"name": "margent", "version": VERSION}
_KEEPERS_LINE = re.compile(f"{supervisor.MARK}(pid|end|cut) (.*)\n")


# The SDK would quote a worker's output in the daemon's log.
for _name in ("mcp", "client"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


if sys.platform == "win32":
    from margent_daemon.gateway.threaded_reader import ThreadedReader as _reader
else:
    _reader = trio.lowlevel.FdStream


class _Named(msgspec.Struct):
    name: str


class _Page(msgspec.Struct, rename="camel"):
    tools: list[Definition]
    next_cursor: str | None = None


class _InputRequest(msgspec.Struct):
    method: str


class _Unfinished(msgspec.Struct, rename="camel"):
    input_requests: dict[str, _InputRequest] | None = None
    request_state: str | None = None


class Link:
    _dispatcher: JSONRPCDispatcher[Any]
    _session: ClientSession
    _listeners: trio.Nursery

    def __init__(self, server: Registration, folder: str) -> None:
        self.pid: int | None = None
        self.has_new_tools = False
        self.is_broken = False
        self._server = server
        self._folder = folder
        self._stderr = b""
        self._ending = ""
        self._offence = ""  # for which its keeper stopped listening to it

    @contextlib.asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        program, *words = supervisor.command_for(self._server.command)
        started = StdioServerParameters(
            command=program, args=words, env=self._environment(), cwd=self._folder
        )
        reading, writing = os.pipe()
        with open(writing, "w") as errlog:  # noqa: ASYNC230 - a pipe
            async with _reader(reading) as stderr, trio.open_nursery() as nursery:
                nursery.start_soon(self._overhear, stderr)
                async with stdio_client(started, errlog) as streams:
                    errlog.close()
                    self._dispatcher = JSONRPCDispatcher(*streams)
                    self._session = ClientSession(
                        dispatcher=self._dispatcher,
                        client_info=mcp_types.Implementation.model_validate(_CLIENT),
                        list_roots_callback=self._roots if self._is_in_project() else None,
                        message_handler=self._notified,
                    )
                    async with self._session, trio.open_nursery() as self._listeners:
                        yield
                        self._listeners.cancel_scope.cancel()
                nursery.cancel_scope.relative_deadline = _LAST_WORDS_SECONDS

    async def greet(self) -> None:
        try:
            await self._negotiate()
        except ConnectionClosedError:
            raise GoneError from None
        except (MCPError, RuntimeError, ValueError) as error:
            raise WorkerError(f"its greeting failed: {self._fit_to_show(str(error))}") from None

    async def tools(self) -> list[Definition]:
        self.has_new_tools = False
        offers = self._session.server_capabilities
        tools: dict[str, Definition] = {}
        asking: dict[str, str] | None = {} if offers and offers.tools else None
        while asking is not None:
            answer = await self.ask("tools/list", asking)
            try:
                page = msgspec.convert(answer.result, _Page)
                tools |= {msgspec.convert(tool, _Named).name: tool for tool in page.tools}
            except msgspec.ValidationError as error:
                cause = self._fit_to_show(answer.error["message"] if answer.error else str(error))
                raise WorkerError(f"it did not list its tools: {cause}") from None
            asking = {"cursor": page.next_cursor} if page.next_cursor else None
        return [tool for tool in tools.values() if _is_well_formed(tool)]

    async def ask(
        self,
        method: str,
        params: dict[str, Any],
        on_progress: Callable[[dict[str, Any]], None] | None = None,
    ) -> Called:
        """Sends a request and awaits its answer. Cancelling this tells the worker so."""

        async def report(progress: float, total: float | None, message: str | None) -> None:
            given = {"progress": progress, "total": total, "message": message}
            assert on_progress
            on_progress({key: value for key, value in given.items() if value is not None})

        options: CallOptions = {"on_progress": report} if on_progress else {}
        try:
            if self._session.discover_result:
                return Called(await self._ask_in_rounds(method, params, options))
            return Called(await self._dispatcher.send_raw_request(method, params, options))
        except ConnectionClosedError:
            self.is_broken = True
            raise GoneError(self._offence) from None
        except MCPError as error:
            return Called(error=error.error.model_dump(mode="json", exclude_none=True))

    def last_words(self) -> str:
        """Once it is closed: how the process ended, and the likeliest cause that it wrote."""
        if self._offence:
            return f"it {self._offence}"
        said = _KEEPERS_LINE.sub("", self._stderr.decode(errors="replace"))
        lines = self._masked(said).strip().splitlines()
        telling = [line for line in lines if "error" in line.casefold()] or lines
        return ": ".join([self._ending or "it ended", *map(self._fit_to_show, telling[-1:])])

    async def _negotiate(self) -> None:
        """Tries the older handshake first, since some servers end at a method they do not know."""
        try:
            await self._session.initialize()
        except ConnectionClosedError:
            raise
        except MCPError as refusal:
            try:
                offers = (await self._session.discover()).capabilities
            except (MCPError, ValueError):
                raise refusal from None
            if offers.tools and offers.tools.list_changed:
                self._listeners.start_soon(self._listen)

    async def _listen(self) -> None:
        """Subscribes to changes of the tools, which MCP 2026-07-28 tells only on request."""
        with contextlib.suppress(MCPError, RuntimeError, TimeoutError):
            async with listen(self._session, tools_list_changed=True) as changes:
                async for _ in changes:
                    self.has_new_tools = True

    async def _ask_in_rounds(
        self, method: str, params: dict[str, Any], options: CallOptions
    ) -> dict[str, Any]:
        """Asks as MCP 2026-07-28 does, and returns a result that earlier revisions can carry."""
        meta = params.get("_meta", {}) | {
            mcp_types.PROTOCOL_VERSION_META_KEY: self._session.protocol_version,
            mcp_types.CLIENT_INFO_META_KEY: _CLIENT,
            mcp_types.CLIENT_CAPABILITIES_META_KEY: {"roots": {}} if self._is_in_project() else {},
        }
        given: dict[str, Any] = {}
        for _ in range(_MOST_ROUNDS):
            sent = params | given | {"_meta": meta}
            result = await self._dispatcher.send_raw_request(method, sent, options)
            if result.pop("resultType", None) != "input_required":
                return result
            given = await self._input_for(result)
            await trio.sleep(_ROUND_SECONDS)
        raise WorkerError(f"{self._server.name} keeps asking for more input")

    async def _input_for(self, result: dict[str, Any]) -> dict[str, Any]:
        try:
            wanted = msgspec.convert(result, _Unfinished)
        except msgspec.ValidationError as error:
            raise WorkerError(f"{self._server.name} gave a malformed answer: {error}") from None
        requests = wanted.input_requests or {}
        if any(each.method != "roots/list" for each in requests.values()):
            raise WorkerError(f"{self._server.name} asks for input that the gateway cannot give")
        roots = [{"uri": Path(self._folder).as_uri()}] if self._is_in_project() else []
        given: dict[str, Any] = {"inputResponses": {key: {"roots": roots} for key in requests}}
        state = wanted.request_state
        return given if state is None else given | {"requestState": state}

    def _is_in_project(self) -> bool:
        return self._server.per_worktree or self._server.project is not None

    def _environment(self) -> dict[str, str]:
        """Returns the worker's variables, besides the few that the SDK passes on."""
        locale = {name: os.environ[name] for name in ("LANG", "LC_ALL", "TZ") if name in os.environ}
        place = {"PWD": self._folder}
        if self._server.per_worktree and not self._server.folder:
            place["CLAUDE_PROJECT_DIR"] = self._folder  # as Claude Code tells its own servers
        return locale | place | self._server.env

    def _masked(self, text: str) -> str:
        for value in sorted(self._server.env.values(), key=len, reverse=True):
            if len(value) >= _SHORTEST_SECRET:
                text = text.replace(value, REDACTED)
        return redact(text)

    def _fit_to_show(self, text: str) -> str:
        return gist(printable(self._masked(text)), _TOLD_CHARS)

    async def _overhear(self, stderr: trio.abc.ReceiveStream) -> None:
        async for chunk in stderr:
            heard = self._stderr + chunk
            self._stderr = heard[-_KEPT_BYTES:]
            for kind, news in _KEEPERS_LINE.findall(heard.decode(errors="replace")):
                if kind == "end":
                    self._ending = news
                elif kind == "cut":
                    self._offence = news
                elif news.isdecimal():
                    self.pid = int(news)
        self.is_broken = True

    async def _roots(self, context: object) -> mcp_types.ListRootsResult:
        return mcp_types.ListRootsResult.model_validate(
            {"roots": [{"uri": Path(self._folder).as_uri()}]}
        )

    async def _notified(self, message: object) -> None:
        self.has_new_tools |= isinstance(message, mcp_types.ToolListChangedNotification)


def _is_well_formed(tool: Definition) -> bool:
    """Whether a tool is valid. For one that is not, a host drops Margent's whole list."""
    try:
        mcp_types.Tool.model_validate(tool, by_name=False)
    except ValueError:
        return False
    schemas = (tool["inputSchema"], tool.get("outputSchema", {"type": "object"}))
    return all(isinstance(each, dict) and each.get("type") == "object" for each in schemas)
