"""Whole conversations, whole documents and neighbourhoods, for a person who is looking around."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from margent_protocol.declaration import (
    Effect,
    Limit,
    Line,
    Operation,
    Page,
    ProjectFilter,
    Text,
    argument,
    operation,
    option,
)
from margent_protocol.operations.concepts import Concept, ConceptLink
from margent_protocol.operations.docs import End
from margent_protocol.operations.hooks import Injection
from margent_protocol.operations.pulse import Bridge, LeftOut

_PageSize = Annotated[int, Meta(ge=1, le=1_000), option("How many on a page", also="--limit")]


class Finding(Struct):
    source: str  # memories, docs, chats, code, concepts or a gateway server
    instance: str
    project: str | None
    project_id: str | None
    item: Any  # as `pulse` gives it
    title: str | None = None  # of a message's conversation


class Findings(Struct):
    findings: list[Finding]  # by source, the best first
    left_out: list[LeftOut]


@operation("find", Effect.READS, '"refund policy"')
class Find(Operation[Findings]):
    """Search every source of every instance, and say where each finding is kept.

    It records no use, bridge or gap.
    """

    topic: Annotated[Text, argument("A few words")]
    project: ProjectFilter = None
    limit: Annotated[int, Meta(ge=1), option("The most from each source")] = 5


class Match(Struct):
    uuid: str
    text: str  # the part of the message that has the words


class Session(Struct):
    id: str
    title: str | None
    opening: str | None  # the start of its first prompt
    host: str
    project: str | None
    branch: str | None
    started: str
    ended: str
    messages: int
    project_id: str
    match: Match | None = None


class Sessions(Struct):
    total: int
    page: int
    pages: int
    sessions: list[Session]


@operation("chat sessions", Effect.READS, "--match redis")
class ChatSessions(Operation[Sessions]):
    """List the stored conversations, the latest first."""

    match: Annotated[Line | None, option("Only those with a message that has these words")] = None
    project: ProjectFilter = None
    page: Page = 1
    page_size: _PageSize = 30


class Note(Injection):
    value: str | None = None  # the start of the memory's, as it was then


class Turn(Struct):
    uuid: str
    part: int  # a record may hold both text and tool calls
    at: str
    kind: str
    tool: str | None
    agent: str | None
    text: str
    call: str | None  # a tool call's id
    injections: list[Note] = []


class Turns(Struct):
    session: Session
    total: int
    page: int
    pages: int
    turns: list[Turn]
    injections: int  # in the whole session
    tokens: int
    unplaced: list[Note]  # whose turn is not stored


@operation("chat turns", Effect.READS, "3f2a9c1e")
class ChatTurns(Operation[Turns]):
    """Read a conversation with what the hooks injected at each turn, and why.

    What the guard stopped is there too, with the kind `guard`.
    """

    session: Annotated[Line, argument("The id of a session, or of a message to find its page")]
    page: Annotated[Annotated[int, Meta(ge=1)] | None, option("Which page")] = None
    page_size: _PageSize = 100
    injected: Annotated[bool, option("Only the turns at which something was injected")] = False
    call: Annotated[Line | None, option("The id of a tool call, to find its page")] = None


class Listed(Struct):
    id: str
    title: str
    file: str | None  # null for an added node
    project: str | None
    project_id: str | None


class Documents(Struct):
    total: int
    documents: list[Listed]


@operation("docs list", Effect.READS)
class DocsList(Operation[Documents]):
    """List the indexed documents and added nodes, with their titles."""

    limit: Limit = 200
    project: ProjectFilter = None


class Section(Struct):
    id: str
    trail: list[str]
    line: int
    text: str
    links: dict[str, End]  # by the target as it is written


class Document(Struct):
    document: Listed
    format: str
    updated: str
    sections: list[Section]
    linked_from: list[End]  # one for each other document


@operation("docs read", Effect.READS, "docs/guide.md")
class DocsRead(Operation[Document]):
    """Read a whole document as it is indexed, with where its links lead and what links to it."""

    node: Annotated[Line, argument("A file, an added node's title, or the id of any section")]
    project: ProjectFilter = None


class Neighbourhood(Struct):
    focus: str | None  # the id of a concept or a document
    concepts: list[Concept]  # the nearest first
    links: list[ConceptLink]
    bridges: list[Bridge]
    left_out: int  # nearby concepts and bridges past the limit
    half_life_days: float  # of a bridge's strength


@operation("bridges map", Effect.READS, "dunning")
class BridgesMap(Operation[Neighbourhood]):
    """Show the concepts, links and bridges within two steps of a concept or a document.

    Without either, it starts from the strongest bridges and the most salient concepts.
    Looking does not count as a use.
    """

    concept: Annotated[Line | None, argument("Its name or id")] = None
    document: Annotated[Line | None, option("A file, or a node's id")] = None
    limit: Annotated[int, Meta(ge=1, le=200), option("The most concepts, and the most bridges")] = (
        20
    )
