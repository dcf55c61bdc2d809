"""Keeping the hosts' conversations."""

from typing import Annotated

from msgspec import Struct, field

from margent_protocol.declaration import Effect, Line, Operation, operation, option


class Unread(Struct):
    file: str
    reason: str


class ChatIndexed(Struct):
    sessions: int = 0  # that gained a message
    messages: int = 0  # new ones
    transcripts: int = 0  # found, whether or not they had changed
    skipped: int = 0  # transcripts of ignored or skipped folders
    damaged: int = 0  # lines
    unread: list[Unread] = []


@operation("index-chat", Effect.WRITES, "--from ~/old-laptop/.claude/projects")
class IndexChat(Operation[ChatIndexed]):
    """Keep past conversations with Claude Code and the other hosts.

    Alone, it finds the hosts' history and files each conversation under its project. It reads
    only what is new, so it resumes after an interruption. Exits 1 if a file could not be read.
    """

    from_: Annotated[
        Line | None, option("Put this folder's or file's transcripts in the current instance")
    ] = field(default=None, name="from")
    project: Annotated[Line | None, option("Only the conversations held in this project")] = None
