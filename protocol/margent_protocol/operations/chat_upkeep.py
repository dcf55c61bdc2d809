"""Erasing conversations, and comparing them with another store's."""

from typing import Annotated

from msgspec import Struct

from margent_protocol.declaration import (
    Effect,
    Line,
    Lines,
    Operation,
    Yes,
    argument,
    operation,
    option,
)

_Everywhere = Annotated[bool, option("In every instance, not only this one")]
_Old = Annotated[Line, option("The other store: a margent.db, or a backup of one")]


class ChatErased(Struct):
    done: bool
    messages: int
    sessions: int  # that lose any message
    instances: list[str]
    backups: int  # that held some of it too
    remains: list[str] = []  # where the text still is, and how to delete it there
    commands: int = 0  # whose line or error holds the text of --match


@operation("chat forget", Effect.DESTROYS, "3f2a9c1e --yes", backup=False)
class ChatForget(Operation[ChatErased]):
    """Erase a conversation, or some messages, for good.

    They go from the store, its index and its backups, and are not read in again. An id is looked
    for in every instance, unless you name one. With --match, a session narrows the search.
    """

    id: Annotated[Line | None, argument("A session's or a message's id, or a unique start")] = None
    session: Annotated[Line | None, option("A session, by its id or a unique start of it")] = None
    messages: Annotated[Lines, option("A message, by its uuid", "--message")] = []
    match: Annotated[Line | None, option("Messages that hold this exact text, in any case")] = None
    all: _Everywhere = False
    yes: Yes = False


@operation("chat prune", Effect.DESTROYS, "--before 2025-01-01 --yes", backup=False)
class ChatPrune(Operation[ChatErased]):
    """Erase every message older than a date, for good.

    They go from the store, its index and its backups, and are not read in again.
    """

    before: Annotated[Line, option("A date, a time or an age such as 90d; later messages stay")]
    all: _Everywhere = False
    yes: Yes = False


class SessionGap(Struct):
    session: str
    missing: int


class Parity(Struct):
    old: int  # messages in the other store
    shared: int
    missing: int
    erased: int  # here, on purpose
    only_here: int
    sessions: list[SessionGap]


@operation("chat parity", Effect.READS, "--old laptop/margent.db")
class ChatParity(Operation[Parity]):
    """Count the messages that another Margent store has and this one lacks.

    Exits 1 if any is missing.
    """

    old: _Old


class MissingImported(Struct):
    imported: int
    sessions: int
    erased: int  # and so left out
    backup: str | None


@operation("chat import-missing", Effect.WRITES, "--old laptop/margent.db")
class ChatImportMissing(Operation[MissingImported]):
    """Copy the messages that another Margent store has and this one lacks, after a backup.

    The other store is only read. What was erased here stays erased.
    """

    old: _Old
