"""Questions about a project's code."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from margent_protocol.declaration import (
    Effect,
    Limit,
    Line,
    Mcp,
    Operation,
    Page,
    ProjectFilter,
    argument,
    operation,
    option,
)

_File = Annotated[Line, argument("A path from here, or from the project's root")]
_Name = Annotated[Line, argument("Such as save, Order.save or shop/order.py::Order.save")]
_Defining = Annotated[Line | None, option("The file that defines it")]
_All = Annotated[bool, option("Search every instance")]


class Answer(Struct, kw_only=True):
    scanning: bool = False  # a scan is still running, so the answer may lack something


# A program's text includes templates and configuration. Bulk is what is generated, or data.
TextKind = Literal["program", "test", "prose", "bulk"]


class TextMention(Struct):
    file: str
    project: str
    line: int
    text: str
    kind: TextKind = "program"
    within: str | None = None  # the definition that holds the line


class Doubts(Answer, kw_only=True):
    """Why what the graph shows as unused may not be."""

    implicit: list[str] = []  # how a language or a framework reaches it
    mentions: list[TextMention] = []  # its name in strings, templates and other text
    unread: list[str] = []  # what was not parsed, or not searched


class Defined(Struct):
    name: str
    kind: str
    file: str
    line: int
    last_line: int
    signature: str
    project: str


class Definitions(Answer):
    total: int
    definitions: list[Defined]


@operation("code find", Effect.READS, "OrderTotal", mcp=Mcp.TOOL)
class CodeFind(Operation[Definitions]):
    """Find definitions by name, or a part of it, in the scanned projects."""

    name: Annotated[Line, argument("The name, or words from it")]
    kind: Annotated[Line | None, option("Such as class or function")] = None
    project: ProjectFilter = None
    all: _All = False
    limit: Limit = 20
    page: Page = 1


@operation("code outline", Effect.READS, "shop/order.py", mcp=Mcp.BY_NAME)
class CodeOutline(Operation[Definitions]):
    """List a file's definitions, with their signatures and lines."""

    file: _File
    project: ProjectFilter = None
    page: Page = 1


class Body(Answer):
    definition: Defined | None
    candidates: list[Defined]  # when the name is ambiguous
    body: str | None


@operation("code body", Effect.READS, "Order.save", mcp=Mcp.BY_NAME)
class CodeBody(Operation[Body]):
    """Show one definition's source, as it is on disk, without secrets."""

    name: _Name
    file: _Defining = None
    project: ProjectFilter = None
    page: Page = 1


class Link(Struct):
    file: str
    project: str
    line: int  # of the import, in the importing file


class Links(Doubts):
    files: list[str]  # in the same project
    elsewhere: list[Link]  # in other projects


class Imports(Answer):
    files: list[str]
    elsewhere: list[Link]
    external: list[str]  # modules outside the scanned code


@operation("code imports", Effect.READS, "shop/order.py", mcp=Mcp.BY_NAME)
class CodeImports(Operation[Imports]):
    """List the files that a file imports."""

    file: _File
    project: ProjectFilter = None
    page: Page = 1


@operation("code importers", Effect.READS, "shop/order.py", mcp=Mcp.BY_NAME)
class CodeImporters(Operation[Links]):
    """List the files that import a file, in other projects too."""

    file: _File
    project: ProjectFilter = None
    page: Page = 1


class Used(Struct):
    file: str
    line: int
    certain: bool  # false when only the name matches
    kind: str
    within: str | None  # the definition that holds the line
    project: str


class Uses(Doubts):
    definition: Defined | None
    candidates: list[Defined]  # when the name is ambiguous
    total: int
    uncertain: int  # of the total
    uses: list[Used]


@operation("code uses", Effect.READS, "Order.save", mcp=Mcp.TOOL)
class CodeUses(Operation[Uses]):
    """Find every use of a definition, through imports and aliases, across projects.

    Lines that match only by name are shown apart. With none, it searches strings and templates.
    """

    name: _Name
    file: _Defining = None
    project: Annotated[Line | None, option("The project that defines it")] = None
    limit: Limit = 100
    page: Page = 1


class ServedRoute(Struct):
    method: str
    path: str
    handler: str | None
    file: str
    line: int
    project: str


class Routes(Answer):
    total: int
    routes: list[ServedRoute]


@operation("code routes", Effect.READS, "/orders", mcp=Mcp.BY_NAME)
class CodeRoutes(Operation[Routes]):
    """List HTTP routes and their handlers."""

    text: Annotated[Line | None, argument("A part of the path or the handler's name")] = None
    project: ProjectFilter = None
    page: Page = 1


class DeclaredTable(Struct):
    name: str
    action: str  # create, alter or drop
    columns: list[str]
    model: str | None
    file: str
    line: int
    project: str


class Tables(Answer):
    total: int
    tables: list[DeclaredTable]


@operation("code tables", Effect.READS, "orders", mcp=Mcp.BY_NAME)
class CodeTables(Operation[Tables]):
    """List database tables, and the SQL, migrations and models that declare them."""

    text: Annotated[Line | None, argument("A part of the table's or the model's name")] = None
    project: ProjectFilter = None
    page: Page = 1


class Central(Struct):
    file: str
    importers: int
    names: list[str]  # its most imported definitions


class Map(Answer):
    total: int
    files: list[Central]  # those that fit the budget


@operation("code map", Effect.READS, "--budget 500", mcp=Mcp.BY_NAME)
class CodeMap(Operation[Map]):
    """Show a project's most central files, and what others take from them."""

    project: ProjectFilter = None
    budget: Annotated[int, Meta(ge=50, le=100_000), option("Tokens to spend at most")] = 1_000


class Match(Struct):
    file: str
    line: int
    text: str
    before: list[str]
    after: list[str]
    within: str | None  # the definition that holds the line
    project: str


class Matches(Answer):
    total: int
    matches: list[Match]


@operation("code grep", Effect.READS, '"TODO|FIXME" --context 2', mcp=Mcp.BY_NAME)
class CodeGrep(Operation[Matches]):
    """Search the text of the scanned projects' files, without what is ignored or secret."""

    pattern: Annotated[Line, Meta(min_length=1), argument("A regular expression, in RE2 syntax")]
    context: Annotated[int, Meta(ge=0, le=50), option("Lines to show around each match")] = 1
    glob: Annotated[Line | None, option("Only files that match this glob", also="--path")] = None
    ignore_case: Annotated[bool, option("Match capitals and small letters alike")] = False
    fixed: Annotated[bool, option("Take the pattern as plain text")] = False
    project: ProjectFilter = None
    all: _All = False
    limit: Limit = 30
    page: Page = 1
