"""The changes that an adoption makes to a host's files. Undoing one twice, or one that was never
made, does no harm, so a release also clears up after an adoption that was cut short.
"""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from margent_client.hosts import manifest, table
from margent_client.hosts.claude_code import HOST as CLAUDE_CODE
from margent_client.hosts.host import Host, ensure, existing
from margent_client.hosts.json_file import Document
from margent_client.hosts.plan import read, refusing
from margent_protocol.files import replace_file
from margent_protocol.operations.adoption import Scope


class Entry(msgspec.Struct):
    """A server as a host has it."""

    host: str
    scope: Scope
    project: str | None  # its folder
    file: str
    keys: list[str]  # lead to the table of servers
    name: str
    value: Any

    def take_out(self, document: Document) -> None:
        servers = at(document, self.keys, {})
        if servers.get(self.name) != self.value:
            raise ValueError(f'another program has just changed "{self.name}"; try again')
        del servers[self.name]

    def put_back(self, document: Document) -> None:
        for key in self.keys:
            document = ensure(document, key, {})
        document.setdefault(self.name, self.value)


class Swap(msgspec.Struct, tag=True):
    """In the list that `keys` lead to, the rules `new` take the place of `old`, if any."""

    file: str
    keys: list[str]
    old: str | None
    new: list[str]

    def make(self, document: Document) -> None:
        items = at(document, self.keys, [])
        if self.old is not None and self.old not in items:
            return
        place = items.index(self.old) if self.old in items else len(items)
        items[place : place + 1] = self.new

    def undo(self, document: Document) -> None:
        items = at(document, self.keys, [])
        if self.old is not None:
            if not all(rule in items for rule in self.new):
                return  # the user has since withdrawn some, so it is not granted again
            if self.old not in items:
                items.insert(items.index(self.new[0]) if self.new else len(items), self.old)
        items[:] = [rule for rule in items if rule not in self.new]


class Widening(msgspec.Struct, tag=True):
    """A group of hooks gains alternatives at the end of its matcher."""

    file: str
    event: str
    group: dict[str, Any]
    ending: str

    def make(self, document: Document) -> None:
        for group in at(document, ["hooks", self.event], []):
            if group == self.group:
                group["matcher"] += self.ending

    def undo(self, document: Document) -> None:
        ending = re.compile(re.escape(self.ending) + r"(?=\||$)")
        for group in at(document, ["hooks", self.event], []):
            if existing(group, "hooks", []) == self.group.get("hooks") and "matcher" in group:
                group["matcher"] = ending.sub("", group["matcher"], count=1)


Change = Swap | Widening


class Adoption(msgspec.Struct):
    """All that a release needs."""

    entry: Entry
    changes: list[Change]
    backups: dict[str, str]  # by file

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys([self.entry.file, *(change.file for change in self.changes)]))


def at(document: Document, keys: Sequence[str], empty: Any) -> Any:
    """The container that the keys lead to, or `empty`."""
    for key in keys[:-1]:
        document = existing(document, key, {})
    return existing(document, keys[-1], empty)


def host_of(entry: Entry) -> Host:
    return table.named([entry.host])[0]


def load(file: Path, host: Host = CLAUDE_CODE) -> Document:
    with refusing(file, "read", ending=""):
        return host.format_of(file).parse(read(file) or b"")


def back_up(files: Sequence[str], data: Path) -> dict[str, str]:
    backups = {}
    for file in map(Path, files):
        with refusing(file, "back up", ending=""):
            manifest.back_up(data, file, content := file.read_bytes())
            backups[str(file)] = manifest.backup_name(file, content)
    return backups


def edit(
    entry: Entry, name: str, change: Callable[[Document], None], backup: Path | None = None
) -> None:
    """Edits a host's file. If it then equals its backup, it gets the backup's exact bytes."""
    file, host = Path(name), host_of(entry)
    parse, rewrite = host.format_of(file)
    with refusing(file, ending=""):
        before = read(file) or b""
        change(document := parse(before))
        if document == parse(before):
            return
        if file.exists() and not os.access(file, os.W_OK):
            raise ValueError("it is read-only")
        original = read(backup) if backup else None
        # Only Claude Code's files cannot have gained a comment meanwhile.
        if (
            original
            and parse(original) == document
            and (host is CLAUDE_CODE or rewrite(original, parse(before)) == before)
        ):
            after = original
        else:
            after = rewrite(before, document)
        replace_file(file, after)
