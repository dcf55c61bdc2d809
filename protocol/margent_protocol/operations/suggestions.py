"""The lasting instructions that were found in the user's own words."""

from typing import Annotated, Literal

from msgspec import Struct, field

from margent_protocol.declaration import (
    Effect,
    Id,
    Limit,
    Line,
    Mcp,
    Operation,
    operation,
    option,
)
from margent_protocol.operations.memory import Added

Becomes = Literal["rule", "preference"]


class Suggestion(Struct):
    id: str
    uuid: str  # of the transcript's record
    text: str  # the latest wording
    session: str
    at: str
    sessions: int  # in which it was said
    kind: Becomes
    project: str


class SuggestionList(Struct):
    suggestions: list[Suggestion]
    has_more: bool = False


@operation("suggestions", Effect.READS, mcp=Mcp.BY_NAME)
class Suggestions(Operation[SuggestionList]):
    """List the lasting instructions that you gave agents, and that no memory holds yet."""

    project: Annotated[Line | None, option("Another project than this one")] = None
    limit: Limit = 20


@operation("suggestions accept", Effect.WRITES, "k3j9")
class SuggestionsAccept(Operation[Added]):
    """Make a rule or a preference of a suggestion. An agent cannot do this for you."""

    id: Id
    text: Annotated[Line | None, option("Your own wording, in place of the quotation")] = None
    kind: Annotated[Becomes | None, option("What it becomes")] = None
    is_global: Annotated[bool, option("For every project")] = field(default=False, name="global")


@operation("suggestions dismiss", Effect.WRITES, "k3j9")
class SuggestionsDismiss(Operation[Suggestion]):
    """End a suggestion, so that it is neither listed nor quoted to agents."""

    id: Id
    undo: Annotated[bool, option("Suggest it again, even if it was accepted")] = False
