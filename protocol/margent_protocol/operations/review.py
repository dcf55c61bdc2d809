"""Finding the memories that are stale, in conflict or unused."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from margent_protocol.declaration import (
    Count,
    Effect,
    Id,
    Limit,
    Line,
    Mcp,
    Operation,
    ProjectFilter,
    operation,
    option,
)
from margent_protocol.operations.memory import BasedOn, Memory
from margent_protocol.operations.suggestions import Suggestion


class Verified(Struct):
    checked: int
    total: int
    stale: list[Memory]


@operation("verify", Effect.READS, mcp=Mcp.BY_NAME)
class Verify(Operation[Verified]):
    """List the memories whose source lines have changed or gone, and exit 1 if there are any."""

    project: ProjectFilter = None
    limit: Limit = 50


@operation("confirm", Effect.WRITES, "k3j9", mcp=Mcp.BY_NAME)
class Confirm(Operation[Memory]):
    """Say that a memory still holds, and anchor it to its source as that is now."""

    id: Id
    source: Annotated[Line | None, option("Where it stands now, if that is elsewhere")] = None
    beside: Annotated[Line | None, option("Only say that it does not clash with this id")] = None
    revision: BasedOn = None


class Mend(Struct):
    when: str
    command: str
    op: str  # with `fields`, the same as a request
    fields: dict[str, Any]
    needs: list[str]  # the options that are left to fill in


class Side(Struct):
    at: str
    deleted: bool
    values: dict[str, str | None]  # of the fields in dispute


class Concern(Struct):
    # "secret", "private", "stale", "contradiction", "duplicate", "same_subject", "suggestion",
    # "unused", "conflict"
    problem: str
    memories: list[Memory]
    mends: list[Mend]
    versions: list[str] = []  # of a conflict: the record, and then how each version differs
    subject: str | None = None  # of a conflict: the record's type and title; else a file or a quote
    sides: list[Side] = []  # of a conflict: one for each mend, the one in force first
    suggestion: Suggestion | None = None


class Reviewed(Struct):
    concerns: list[Concern]
    has_more: bool
    uncompared: int = 0  # memories that `seconds` left no time to look for overlaps with


@operation("review", Effect.READS, mcp=Mcp.BY_NAME)
class Review(Operation[Reviewed]):
    """List what is secret, in conflict, stale, overlapping, suggested or unused, with its mends.

    Exits 1 if it finds anything.
    """

    unused_days: Annotated[Count, option("Days that a memory gets to be used in")] = 30
    project: ProjectFilter = None
    limit: Annotated[Count, option("How many of each sort at most")] = 20
    seconds: Annotated[
        Annotated[float, Meta(ge=0)] | None, option("Look for overlaps no longer than this")
    ] = None
