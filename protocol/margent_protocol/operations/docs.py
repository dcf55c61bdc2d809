"""Asking about documents, and adding knowledge that has no file."""

from typing import Annotated

from msgspec import Meta, Struct

from margent_protocol.declaration import (
    Count,
    Effect,
    Id,
    Limit,
    Line,
    Lines,
    Mcp,
    Operation,
    ProjectFilter,
    Text,
    argument,
    operation,
    option,
)

_NODE = "A node's id or any unique start of it, a file, or an added node's title"
_Chunks = Annotated[list[Text], Meta(max_length=200)]


class Passage(Struct):
    node: str  # its id
    file: str | None  # null for an added node
    line: int
    trail: list[str]  # of headings, outermost first
    text: str
    project: str | None
    instance: str
    updated: str  # when its file was read, or it was written
    score: float = 0.0
    project_id: str | None = None


class Hits(Struct):
    hits: list[Passage]


@operation("docs search", Effect.READS, '"how are refunds retried"', mcp=Mcp.TOOL)
class DocsSearch(Operation[Hits]):
    """Find the sections of the project's documents that answer a question, by meaning too."""

    text: Annotated[Text, argument("A question or a few words")]
    limit: Limit = 5
    project: ProjectFilter = None


class Shown(Struct):
    node: Passage
    children: list[str]  # ids


@operation("docs show", Effect.READS, "k3j9", mcp=Mcp.TOOL)
class DocsShow(Operation[Shown]):
    """Read a document's section, or an added node, in full."""

    node: Annotated[Line, argument(_NODE)]


class Branch(Struct):
    id: str | None  # null for a folder
    kind: str  # folder, document, section or added
    title: str
    depth: int
    file: str | None
    line: int | None
    tags: list[str]
    triggers: list[str]


class Tree(Struct):
    total: int
    nodes: list[Branch]  # each after its parent


@operation("docs tree", Effect.READS, "docs/guide.md", mcp=Mcp.BY_NAME)
class DocsTree(Operation[Tree]):
    """Show folders, documents and sections, with their tags and trigger words."""

    under: Annotated[Line | None, argument("A folder, a file or a node's id")] = None
    depth: Annotated[Count | None, option("How many levels to show")] = None
    limit: Limit = 200
    project: ProjectFilter = None


class Added(Struct):
    id: str
    title: str
    chunks: int


@operation(
    "docs add-node",
    Effect.WRITES,
    '"On call" --text "Page Mia first" --trigger pager',
    mcp=Mcp.BY_NAME,
)
class DocsAddNode(Operation[Added]):
    """Add knowledge that has no file. It is kept as a memory is, with its history."""

    title: Annotated[Line, argument("Its heading")]
    text: Annotated[Text, option("What it says")] = ""
    parent: Annotated[Line | None, option(f"Where it belongs. {_NODE}")] = None
    tags: Annotated[Lines, option("What it is about", "--tag")] = []
    triggers: Annotated[Lines, option("Words that should find it", "--trigger")] = []


@operation("docs add-chunks", Effect.WRITES, 'k3j9 "Then page Noor"', mcp=Mcp.BY_NAME)
class DocsAddChunks(Operation[Added]):
    """Add passages to a node. Those for a file's section are kept in a node below it."""

    node: Annotated[Line, argument(_NODE)]
    chunks: Annotated[_Chunks, argument("The passages")]


@operation("docs remove-node", Effect.WRITES, "k3j9", mcp=Mcp.BY_NAME)
class DocsRemoveNode(Operation[Added]):
    """Take an added node out of use. `docs restore-node` brings it back."""

    node: Annotated[Line, argument("Its id, any unique start of that, or its title")]


@operation("docs restore-node", Effect.WRITES, "k3j9", mcp=Mcp.BY_NAME)
class DocsRestoreNode(Operation[Added]):
    """Bring back a node that was removed."""

    id: Id


class End(Struct):
    node: str
    file: str | None
    line: int
    trail: list[str]


class Link(Struct):
    kind: str  # reference or tags
    source: End
    target: End
    tags: list[str] = []


class Links(Struct):
    total: int
    links: list[Link]


@operation("docs links", Effect.READS, "docs/guide.md", mcp=Mcp.BY_NAME)
class DocsLinks(Operation[Links]):
    """Show cross-links: explicit references first, then sections that share tags."""

    node: Annotated[Line | None, argument(f"Only to and from here. {_NODE}")] = None
    limit: Limit = 50
    project: ProjectFilter = None


class Rebuilt(Struct):
    nodes: int
    references: int
    shared_tags: int


@operation("docs rebuild-links", Effect.WRITES, mcp=Mcp.BY_NAME)
class DocsRebuildLinks(Operation[Rebuilt]):
    """Choose every node's tags again, and count the links that follow."""


class Broken(Struct):
    file: str
    line: int
    target: str


class Health(Struct):
    broken_references: list[Broken]
    orphans: list[End]
    duplicates: list[list[End]]
    missing_files: list[str]


@operation("docs health", Effect.READS, mcp=Mcp.BY_NAME)
class DocsHealth(Operation[Health]):
    """Find broken references, orphans, duplicates and missing files. Exits 1 if there are any."""

    limit: Annotated[Count, option("How many of each to print")] = 20
    project: ProjectFilter = None
