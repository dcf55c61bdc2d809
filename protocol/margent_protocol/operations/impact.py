"""What a change would reach."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from margent_protocol.declaration import (
    Effect,
    Line,
    Mcp,
    Operation,
    argument,
    operation,
    option,
)
from margent_protocol.operations import code
from margent_protocol.operations.alerts import Commit
from margent_protocol.operations.chat import Hit
from margent_protocol.operations.memory import Memory


class Changed(Struct):
    file: str
    project: str
    symbols: list[str]  # the one asked about, or those that the diff touches
    deleted: bool


class Dependent(Struct):
    file: str
    project: str
    line: int  # the first of `lines`
    lines: list[int]
    depth: int  # 1 for a direct one
    via: str  # the file through which the change reaches it
    via_project: str


class AffectedTest(Struct):
    file: str
    project: str
    reason: str


class CoChange(Struct):
    file: str
    project: str
    together: int  # how many of `changes` changed this file too
    changes: int  # the last commits of `changed` that were counted
    changed: str


class Reach(code.Doubts):
    changed: list[Changed] = []
    candidates: list[code.Defined] = []  # when the name is ambiguous
    places: list[code.TextMention] = []  # all that name a constant, a key or a string
    direct: list[Dependent] = []
    transitive: list[Dependent] = []
    possible: list[Dependent] = []  # matched by name only
    tests: list[AffectedTest] = []
    co_changes: list[CoChange] = []  # the files that usually change with it
    commits: list[Commit] = []  # the last to change a symbol's lines
    memories: list[Memory] = []
    conversations: list[Hit] = []


@operation("impact", Effect.READS, "shop/order.py::Order.save", mcp=Mcp.TOOL)
class Impact(Operation[Reach]):
    """What breaks if a file or symbol changes: dependents, tests to run, mentions and notes.

    To add another like X, ask about X: for a constant, enum member, key or string, it lists every
    place that names it. With --diff, it starts from the uncommitted changes.
    """

    target: Annotated[Line | None, argument("A file, a symbol, FILE::SYMBOL, or any text")] = None
    diff: Annotated[bool, option("Start from what git shows as changed")] = False
    base: Annotated[Line | None, option("With --diff: also the commits since this branch")] = None
    project: Annotated[Line | None, option("The project that has it")] = None
    budget: Annotated[int, Meta(ge=100, le=100_000), option("Tokens to spend at most")] = 1_200
    format: Annotated[Literal["text", "mermaid"], option("How to show it")] = "text"


@operation("code dependents", Effect.READS, "shop/order.py")
class CodeDependents(Operation[Reach]):
    """Show only the dependents and tests that `impact` would, which is quicker."""

    target: Annotated[Line, argument("A file, a symbol, or FILE::SYMBOL")]
    project: Annotated[Line | None, option("The project that has it")] = None
