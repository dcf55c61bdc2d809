"""Picking up where earlier conversations stopped."""

from typing import Annotated, Literal

from msgspec import Struct

from margent_protocol.declaration import (
    Count,
    Effect,
    Line,
    Mcp,
    Operation,
    ProjectFilter,
    argument,
    operation,
    option,
)


class RecentSession(Struct):
    session: str
    instance: str
    host: str
    projects: list[str]  # first the one that it is filed under
    branch: str | None
    worktree: str | None  # its folder, if that is a linked worktree
    title: str
    started: str
    ended: str
    messages: int


class RecentSessions(Struct):
    sessions: list[RecentSession]


@operation("recent", Effect.READS, "5", mcp=Mcp.BY_NAME)
class Recent(Operation[RecentSessions]):
    """List the latest conversations: for a person in all projects, for an agent in this instance.

    Leaves out the calling session and scripted runs.
    """

    n: Annotated[Count, argument("How many", also="--limit")] = 10
    all: Annotated[bool, option("In every instance", also="--all-instances")] = False


class Orientation(Struct):
    project: str
    sessions: list[RecentSession]
    decisions: list[str]
    files: list[str]
    todos: list[str]
    outcome: str | None = None  # how the last conversation ended


@operation("reorient", Effect.READS, "shop", mcp=Mcp.BY_NAME)
class Reorient(Operation[Orientation]):
    """Say where work on a project stopped: conversations, decisions, files and open todos.

    Takes under 300 tokens. Leaves out the calling session and scripted runs. Exits 1 if there is
    nothing to tell.
    """

    project: Annotated[
        Line | None, argument("By name or folder; this one by default", also="--project")
    ] = None


UseKind = Literal["file", "search", "command"]


class Pattern(Struct):
    kind: UseKind
    text: str
    project: str
    count: int
    sessions: int
    last: str
    failures: int = 0  # of a command
    works: bool | None = None  # as it is written; None if no outcome is known


class Suggestion(Struct):
    pattern: Pattern
    advice: str


class PatternList(Struct):
    files: list[Pattern]
    searches: list[Pattern]
    commands: list[Pattern]
    suggestions: list[Suggestion]


@operation("patterns", Effect.READS, "--limit 5", mcp=Mcp.BY_NAME)
class Patterns(Operation[PatternList]):
    """Show the files, searches and commands that keep coming back, and what could become a fact."""

    project: ProjectFilter = None
    limit: Annotated[Count, option("How many of each kind at most")] = 10
    min_count: Annotated[Count, option("Only what was used this often")] = 2
