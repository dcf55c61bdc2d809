"""Margent's hooks and its server, in the shapes that hosts' files give them."""

import re
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from margent_client import programs
from margent_client.hosts.host import (
    ALLOW_RULE,
    DATA_VARIABLE,
    INSTANCE_VARIABLE,
    SERVER,
    Command,
    Part,
    Registration,
    ServerTable,
    ensure,
    existing,
)
from margent_client.hosts.json_file import Document
from margent_protocol.wire import HOST_VARIABLE

HOOK_SECONDS = 5  # a backstop: the hook gives up by itself within two

_OUR_ASSIGNMENT = re.compile(rf"(?:{DATA_VARIABLE}|{HOST_VARIABLE})=")
_SUCCEED = " ; exit 0"  # in POSIX shells and in PowerShell
_PLAIN = re.compile(r"[\w./:=-]+")


def hook_variables(registration: Registration, host: str | None) -> dict[str, str]:
    variables = {DATA_VARIABLE: registration.data, HOST_VARIABLE: host}
    return {name: value for name, value in variables.items() if value}


@dataclass(frozen=True)
class Hooks:
    """Lists under `hooks`, one for each event."""

    file: Callable[[], Path]
    events: Mapping[str, str | None]  # with the tools that each is for
    host: str | None = None  # tells the daemon whose payload it gets
    timeout: int = HOOK_SECONDS  # in the host's unit
    shorter: Mapping[str, int] = field(default_factory=dict)  # timeouts of single events
    is_grouped: bool = True  # handlers stand in groups that share a matcher
    required: Document = field(default_factory=dict)
    is_shared: bool = False  # another host reads the file too
    failure_denies: bool = False  # so the line must succeed even if the hook is missing

    @property
    def part(self) -> Part:
        return Part(
            "hooks",
            self.file,
            self.add,
            self.remove,
            find=self.find,
            required=self.required,
            is_shared=self.is_shared,
        )

    def add(self, settings: Document, registration: Registration) -> None:
        # The shell form, which is the one that every host has.
        variables = hook_variables(registration, self.host)
        command = _line(registration.hook, variables) + (_SUCCEED if self.failure_denies else "")
        handler = {"type": "command", "command": command, "timeout": self.timeout}
        if self.failure_denies and sys.platform == "win32":
            handler["powershell"] = f"& {command}"  # a quoted program alone is a syntax error
        for key, value in self.required.items():
            settings.setdefault(key, value)
        hooks = ensure(settings, "hooks", {})
        for event in hooks.keys() - self.events.keys():
            _remove_handlers(existing(hooks, event, []))
        for event, matcher in self.events.items():
            entries = ensure(hooks, event, [])
            handler = handler | {"timeout": self.shorter.get(event, self.timeout)}
            wanted: Document = {"matcher": matcher} if matcher else {}
            wanted |= {"hooks": [handler]} if self.is_grouped else handler
            if [entry for entry in entries if _our_handlers(entry)] != [wanted]:
                _remove_handlers(entries)
                entries.append(wanted)

    def remove(self, settings: Document) -> None:
        hooks = existing(settings, "hooks", {})
        for event in hooks:
            _remove_handlers(existing(hooks, event, []))

    def find(self, settings: Document) -> Iterator[Command]:
        hooks = existing(settings, "hooks", {})
        for event in hooks:
            for entry in existing(hooks, event, []):
                for handler in _our_handlers(entry):
                    line, matcher = handler["command"], str(entry.get("matcher") or "")
                    yield Command(*_parsed(line), event, line, matcher)


def _line(words: Sequence[str], variables: Mapping[str, str]) -> str:
    """Writes the hook's command line. On Windows, where shells differ, variables are arguments."""
    if sys.platform == "win32":
        given = [f"{name}={Path(value).as_posix()}" for name, value in variables.items()]
        return " ".join(
            word if _PLAIN.fullmatch(word) else f'"{word}"' for word in (*words, *given)
        )
    prefix = "".join(f"{name}={shlex.quote(value)} " for name, value in variables.items())
    return prefix + shlex.join(words)


def _parsed(line: str) -> tuple[list[str], dict[str, str]]:
    words = shlex.split(line.removesuffix(_SUCCEED))
    assigned = list(filter(_OUR_ASSIGNMENT.match, words))
    return [w for w in words if w not in assigned], dict(w.split("=", 1) for w in assigned)


def _remove_handlers(entries: list[Any]) -> None:
    for entry in list(filter(_our_handlers, entries)):
        if theirs := [each for each in existing(entry, "hooks", []) if not _is_our_hook(each)]:
            entry["hooks"] = theirs
        else:
            entries.remove(entry)


def _our_handlers(entry: Any) -> list[Document]:
    return list(filter(_is_our_hook, existing(entry, "hooks", [entry])))


def _is_our_hook(handler: Any) -> bool:
    """Whether a command is Margent's hook, and not one that mentions or wraps it."""
    line = handler.get("command", "") if isinstance(handler, dict) else ""
    try:
        *before, program = _parsed(str(line))[0]
    except ValueError:
        return False
    return Path(program).name == programs.HOOK and all(
        Path(word).name.startswith("python") for word in before
    )


@dataclass(frozen=True)
class Server:
    table: ServerTable
    variables: Mapping[str, str] = field(default_factory=dict)

    @property
    def part(self) -> Part:
        return Part("MCP server", self.table.file, self.add, self.remove, find=self.find)

    def add(self, document: Document, registration: Registration) -> None:
        """Adds Margent's entry, and keeps whatever else the user has set on it."""
        table = self.table
        servers = ensure(document, table.key, {})
        if table.name not in servers and self._ours(document, SERVER):
            servers[table.name] = servers.pop(SERVER)
        server = ensure(servers, table.name, {})
        if server and not self._ours(document):
            raise ValueError(f'it has another MCP server named "{table.name}"')
        words = [registration.server, *table.command_of(server).words[1:]]
        server.update({"type": table.type} if table.type else {})
        server.update(
            {"command": words} if table.joins_words else {"command": words[0], "args": words[1:]}
        )
        chosen = {DATA_VARIABLE: registration.data, INSTANCE_VARIABLE: registration.instance}
        if variables := {**self.variables, **{name: v for name, v in chosen.items() if v}}:
            ensure(server, table.variables_key, {}).update(variables)
        if not registration.data:
            existing(server, table.variables_key, {}).pop(DATA_VARIABLE, None)

    def remove(self, document: Document) -> None:
        for name in (self.table.name, SERVER):
            if self._ours(document, name):
                del document[self.table.key][name]

    def find(self, document: Document) -> Iterator[Command]:
        if server := self._ours(document) or self._ours(document, SERVER):
            yield self.table.command_of(server)

    def permission(self, key: str, value: object) -> Part:
        """Sets the trust field, for a host that keeps it in the server's entry."""

        def grant(document: Document, _: Registration) -> None:
            self._ours(document).setdefault(key, value)

        def withdraw(document: Document) -> None:
            self._ours(document).pop(key, None)

        return Part(ALLOW_RULE, self.table.file, grant, withdraw, grants_permission=True)

    def _ours(self, document: Document, name: str = "") -> Document:
        """Returns Margent's entry, or an empty one if it is missing or someone else's."""
        server = existing(existing(document, self.table.key, {}), name or self.table.name, {})
        words = self.table.command_of(server).words
        return server if words and programs.is_named(words[0], programs.MCP_SERVER) else {}
