"""How a host is described: the parts of its files that register Margent."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from margent_client.hosts import formats
from margent_client.hosts.json_file import Document

DATA_VARIABLE = "MARGENT_DATA_DIR"
INSTANCE_VARIABLE = "MARGENT_INSTANCE"
SERVER = "margent"
ALLOW_RULE = "allow rule"  # the name of a part

_Container = TypeVar("_Container", list[Any], Document)


class Registration(NamedTuple):
    """What a host must know to run this installation."""

    hook: list[str]
    server: str
    data: str | None  # None for the default folder
    instance: str | None = None  # for a host with no project folder


class Command(NamedTuple):
    """A program that a host starts."""

    words: list[str]
    variables: dict[str, str]
    event: str | None = None  # of a hook, by the host's name for it
    line: str | None = None  # if the host gives it to a shell
    matcher: str = ""  # the tools that a hook is for; empty for all


class ServerTable(NamedTuple):
    """Where a host's MCP servers stand, by name, and how an entry is written."""

    file: Callable[[], Path]
    key: str = "mcpServers"
    type: str | None = None  # of a stdio server, if the host wants one
    variables_key: str = "env"
    joins_words: bool = False  # `command` is a list that holds the arguments too
    name: str = SERVER  # of Margent's entry

    def command_of(self, server: Document) -> Command:
        """Returns a server's command, which has no words if the server is remote."""
        program = server.get("command") or []
        words = program if isinstance(program, list) else [program, *existing(server, "args", [])]
        variables = existing(server, self.variables_key, {})
        return Command(list(map(str, words)), {name: str(v) for name, v in variables.items()})


class Part(NamedTuple):
    """`add` and `remove` change a document in place. `add` raises ValueError if it cannot.

    `remove` knows Margent's entries from any installation, and leaves emptied containers.
    """

    name: str
    file: Callable[[], Path]
    add: Callable[[Document, Registration], None]
    remove: Callable[[Document], None]
    grants_permission: bool = False  # so it needs the user's consent
    find: Callable[[Document], Iterable[Command]] | None = None
    required: Mapping[str, Any] = {}  # what the file must say once it says anything
    is_shared: bool = False  # another host reads it too


class Host(NamedTuple):
    name: str
    is_present: Callable[[], bool]
    parts: tuple[Part, ...]
    key: str  # for --host
    servers: ServerTable
    allows_comments: bool = False  # in its JSON files
    has_folder: bool = True  # it works in a project
    next_step: str = ""  # what the user must still do after `install`

    def format_of(self, file: Path) -> formats.Format:
        return formats.of(file, comments=self.allows_comments)


def ensure(document: Document, key: str, empty: _Container) -> _Container:
    """The container under `key`, made if it is missing."""
    value = document.setdefault(key, empty)
    if not isinstance(value, type(empty)):
        raise ValueError(f'"{key}" is not {"a list" if empty == [] else "an object"}')
    return value


def existing(document: Any, key: str, empty: _Container) -> _Container:
    """The container under `key`, or `empty` if anything else or nothing is there."""
    value = document.get(key) if isinstance(document, dict) else None
    return value if isinstance(value, type(empty)) else empty
