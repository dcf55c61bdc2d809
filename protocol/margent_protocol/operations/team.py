"""Sharing memories with a team, as files in the repository."""

from typing import Annotated

from msgspec import Struct

from margent_protocol.declaration import Effect, Id, Operation, operation, option
from margent_protocol.operations.rules import Remark

FOLDER = ".shared"  # in the data folder: a store for each checkout that has shared memories


class SharedFile(Struct):
    id: str
    file: str
    kind: str
    term: str


class SharedFiles(Struct):
    trusted: bool
    files: list[SharedFile]
    skipped: list[Remark]
    waiting: int = 0  # files that are not used until `trust`


@operation("share", Effect.WRITES, "7k2m")
class Share(Operation[SharedFile]):
    """Move a memory into a Markdown file under .margent/, to commit for your team.

    From then on the file is the memory, and it travels with the branch. Preferences, memories from
    conversations, and those with a secret or a path of this machine are refused.
    """

    id: Id
    anyway: Annotated[
        bool,
        option(
            "Even if it quotes or cites a conversation, or names a path of this machine",
            also="--force",
        ),
    ] = False


@operation("unshare", Effect.WRITES, "7k2m")
class Unshare(Operation[SharedFile]):
    """Delete a shared memory's file, and keep the memory for yourself."""

    id: Id


@operation("shared", Effect.READS)
class Shared(Operation[SharedFiles]):
    """List this checkout's shared memories. Exits 1 if a file is skipped."""


@operation("trust", Effect.WRITES, "--dry-run")
class Trust(Operation[SharedFiles]):
    """Let agents use the memories in this repository's .margent/ folder, and show what they say.

    It covers later changes and the repository's worktrees, but no other clone.
    """

    dry_run: Annotated[bool, option("Only show what would be trusted")] = False
    undo: Annotated[bool, option("Withdraw the trust")] = False
