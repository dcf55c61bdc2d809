"""What hosts' files say today, and Margent's own entries in them."""

import contextlib
from pathlib import Path
from typing import NamedTuple

from margent_client.hosts.host import Command, Host
from margent_client.hosts.json_file import Document
from margent_client.hosts.plan import read, refusing
from margent_protocol.errors import InputError


class Registered(NamedTuple):
    file: Path
    command: Command  # its `event` is None for the MCP server


def registered(host: Host) -> list[Registered]:
    """Margent's hooks and server, of any installation. Raises InputError for a broken file."""
    return [
        Registered(part.file(), command)
        for part in host.parts
        if part.find
        for command in part.find(document_of(host, part.file()))
    ]


def has_entries(host: Host) -> bool:
    """Whether Margent is in a file that only this host reads."""
    with contextlib.suppress(InputError):
        own = tuple(part for part in host.parts if not part.is_shared)
        return bool(registered(host._replace(parts=own)))
    return False


def document_of(host: Host, file: Path) -> Document:
    """Returns a host's parsed file, or an empty document if there is none."""
    with refusing(file, "read", ending=""):
        return host.format_of(file).parse(read(file) or b"")
