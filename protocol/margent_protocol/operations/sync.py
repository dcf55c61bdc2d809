"""Keeping one person's machines alike through a git remote."""

from typing import Annotated, Literal

from msgspec import Struct

from margent_protocol.address import SYNC_COPY
from margent_protocol.declaration import (
    Effect,
    Id,
    Line,
    Mcp,
    Operation,
    argument,
    operation,
    option,
)

FOLDER = SYNC_COPY

Switch = Literal["on", "off"]


class Synced(Struct):
    received: int  # records and conversations that changed here
    sent: int
    conflicts: int  # open ones, in every instance
    skipped: list[str]  # what could not be read, and why


class Standing(Struct):
    remote: str | None  # without credentials
    auto: bool
    conversations: bool
    last_sync: str | None
    error: str | None  # of the last attempt
    pending: int  # records that were changed here and have yet to be sent
    conflicts: int


class Settled(Struct):
    id: str
    kept: str  # a revision


@operation("sync", Effect.WRITES)
class Sync(Operation[Synced]):
    """Exchange changes with your other machines, for every instance and the global store."""


@operation("sync remote", Effect.WRITES, "git@example.com:me/memory.git")
class SyncRemote(Operation[Standing]):
    """Name the git repository to sync through. Nothing is sent until the first sync.

    It should be private, and may be empty. Only its branch `margent` is used.
    """

    url: Annotated[Line | None, argument("Its URL, or its folder")] = None
    remove: Annotated[bool, option("Stop syncing. What the remote holds stays there")] = False


@operation("sync auto", Effect.WRITES, "on")
class SyncAuto(Operation[Standing]):
    """Sync in the background: after a change, when a session starts, and between turns."""

    switch: Annotated[Switch, argument("on or off")]


@operation("sync conversations", Effect.WRITES, "on")
class SyncConversations(Operation[Standing]):
    """Have this machine send and receive conversations too."""

    switch: Annotated[Switch, argument("on or off")]


@operation("sync status", Effect.READS)
class SyncStatus(Operation[Standing]):
    """Show the remote, the last sync, and what is waiting. It does not use the network."""


@operation("settle", Effect.WRITES, "k3j9 --keep 7fq2", mcp=Mcp.BY_NAME)
class Settle(Operation[Settled]):
    """End a conflict that `review` shows. The other versions stay in the history."""

    id: Id
    keep: Annotated[Line | None, option("The version to keep; by default, the one in force")] = None
