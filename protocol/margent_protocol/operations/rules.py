"""Filling the memory from what people already have."""

from typing import Annotated

from msgspec import Struct

from margent_protocol.declaration import Effect, Line, Operation, argument, operation


class Remark(Struct):
    file: str
    reason: str


class RulesImported(Struct):
    project: str
    imported: int = 0  # files, whether they are new, updated or unchanged
    added: int = 0
    updated: int = 0
    removed: list[str] = []  # files whose rules were forgotten
    skipped: list[Remark] = []
    warnings: list[Remark] = []


@operation("rules import", Effect.WRITES, "~/code/shop")
class RulesImport(Operation[RulesImported]):
    """Import a project's rule files for Cursor, Copilot and Claude Code, and its AGENTS.md.

    Each file becomes one memory. From then on your edits and deletions are followed. A new file,
    or a change that git brings, waits until you run this again. Exits 1 if there is nothing to
    import.
    """

    dir: Annotated[Line, argument("The project's folder, or one inside it")] = "."
