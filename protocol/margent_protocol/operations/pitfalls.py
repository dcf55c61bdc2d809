"""Pitfalls: wrong ways to run something, with what worked next."""

from typing import Annotated

from msgspec import Struct

from margent_protocol.declaration import (
    Effect,
    Limit,
    Line,
    Operation,
    ProjectFilter,
    argument,
    operation,
    option,
)


class Evidence(Struct, frozen=True):
    session: str
    call: str  # the host's id of the tool call
    at: str
    command: str
    worked: str | None  # the command that mended it
    was_told: bool  # its session had heard of the pitfall


class Pitfall(Struct, frozen=True):
    id: str  # the same in each project that has this mistake
    project: str
    text: str  # as an agent is told it
    command: str
    error: str
    cure: str
    sessions: int
    failures: int
    told: int  # in the sessions that `why` still knows
    recurred: int  # failures in a session that had been told
    retired: bool  # the failing form has worked since
    dismissed: bool
    evidence: list[Evidence]  # the latest five failures at most


class PitfallList(Struct):
    total: int
    pitfalls: list[Pitfall]


@operation("pitfalls", Effect.READS, "--limit 5")
class Pitfalls(Operation[PitfallList]):
    """List the commands that agents got wrong, and what worked next."""

    all: Annotated[bool, option("Include those that are retired or dismissed")] = False
    project: ProjectFilter = None
    limit: Limit = 20


@operation("pitfalls dismiss", Effect.WRITES, "7k2m")
class PitfallsDismiss(Operation[Pitfall]):
    """Stop telling agents of a pitfall."""

    id: Annotated[Line, argument("The pitfall's id, or any unique start of it")]
    project: ProjectFilter = None
    undo: Annotated[bool, option("Tell of it again")] = False
