"""Asking, what could not be answered, and the user's own vocabulary."""

from typing import Annotated, Literal

from msgspec import Struct, field

from margent_protocol.declaration import (
    Effect,
    Limit,
    Line,
    Mcp,
    Operation,
    ProjectFilter,
    Text,
    argument,
    operation,
    option,
)
from margent_protocol.operations.memory import Memory


class OtherInstance(Struct):
    instance: str


class Quotation(Struct):
    kind: Literal["rule file", "document", "command", "conversation"]
    text: str
    source: str  # a file with its headings, or who spoke
    at: str  # when it was said, run or last read
    next: str | None  # the verb and arguments that read more


class Answer(Struct):
    answer: Memory | None
    nearest: list[Memory]
    elsewhere: list[OtherInstance]  # that have an answer, which only `--instance` shows
    quotations: list[Quotation] = []  # that may hold the answer, when no memory surely does


@operation("query", Effect.READS, '"staging database port"', mcp=Mcp.ALWAYS_LOADED)
class Query(Operation[Answer]):
    """Ask anything about this project: a sure answer from memory, or else dated quotations.

    The quotations come from conversations, documents, rule files and commands that worked.
    Without a sure answer it also lists the nearest memories, logs the gap and exits 1.
    """

    text: Annotated[Text, argument("The question, or a few words")]
    project: ProjectFilter = None
    match: Annotated[bool, option("Take the text as FTS5 syntax")] = False


class Gap(Struct):
    text: str
    count: int
    last_asked: str
    also_asked: list[str]
    project: str  # the id of the one that asked


class GapList(Struct):
    total: int
    gaps: list[Gap]


@operation("gaps", Effect.READS, mcp=Mcp.BY_NAME)
class Gaps(Operation[GapList]):
    """List the questions that still have no answer, most asked first."""

    project: ProjectFilter = None
    limit: Limit = 50


@operation("gaps dismiss", Effect.WRITES, '"staging database port"')
class GapsDismiss(Operation[Gap]):
    """Drop a question that needs no answer. It comes back if it is asked again."""

    text: Annotated[Line, argument("The question, in one of the wordings that `gaps` shows")]
    project: ProjectFilter = None


class Synonym(Struct):
    word: str
    meaning: str
    instance: str


@operation("alias", Effect.WRITES, 'bo "back office"', mcp=Mcp.BY_NAME)
class Alias(Operation[Synonym]):
    """Make every search take two words or phrases as the same."""

    word: Annotated[Line, argument("Your word")]
    meaning: Annotated[Line, argument("What it stands for")]
    is_global: Annotated[bool, option("For every project")] = field(default=False, name="global")


class Synonyms(Struct):
    aliases: list[Synonym]


@operation("alias remove", Effect.WRITES, "bo", mcp=Mcp.BY_NAME)
class AliasRemove(Operation[Synonyms]):
    """Remove an alias."""

    word: Annotated[Line, argument("The word that was given a meaning")]


@operation("aliases", Effect.READS, mcp=Mcp.BY_NAME)
class Aliases(Operation[Synonyms]):
    """List the aliases."""
