"""Finding and reading past conversations."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from margent_protocol.declaration import (
    Count,
    Effect,
    Limit,
    Line,
    Mcp,
    Operation,
    Page,
    ProjectFilter,
    Text,
    argument,
    operation,
    option,
)
from margent_protocol.operations.memory import Added

MessageKind = Literal[
    "human", "assistant", "tool_call", "tool_result_doc", "compaction", "sidechain", "system"
]
Grouping = Literal["day", "month", "session", "kind"]

_Positive = Annotated[int, Meta(ge=1)]
_From = Annotated[Line | None, option("From this time: 2026-03-01, 7d, last week")]
_To = Annotated[Line | None, option("Up to and including this time")]
_Reference = Annotated[Line, argument("The id of a session or a message, or a unique start of it")]


class Message(Struct):
    session: str
    uuid: str
    at: str
    kind: str
    tool: str | None
    text: str


class Hit(Message):
    score: float
    instance: str
    project: str | None
    before: Message | None  # what the person or the assistant said just before
    after: Message | None
    passage: str = ""  # the part of the text that answers, on one line
    is_earlier: bool = False  # a hit ahead of it states a later change


class Step(Struct):
    """A further read, and what it would cost."""

    command: str
    tokens: int


class Hits(Struct):
    hits: list[Hit]
    next: list[Step]
    unknown: list[str] = []  # the question's subjects that no conversation mentions
    is_weak: bool = False  # no hit is close to the question, by words or by meaning


@operation("recall", Effect.READS, '"what did we decide about auth last week"', mcp=Mcp.TOOL)
class Recall(Operation[Hits]):
    """Find what was said in past conversations. A date in the text raises the rank."""

    text: Annotated[Text, argument("What it was about")]
    limit: Limit = 5
    project: ProjectFilter = None
    since: _From = field(default=None, name="from")
    until: _To = field(default=None, name="to")
    file: Annotated[
        Line | None, option("Only sessions that touched this file or folder", also="--path")
    ] = None
    all_instances: Annotated[bool, option("Search every instance", also="--all")] = False


class Quote(Struct):
    id: str  # what `focus` and `decisions promote` take
    session: str
    uuid: str
    at: str
    kind: str
    text: str
    whole: str  # the text with no sentence cut short


class Summary(Struct):
    session: str
    title: str | None
    started: str
    ended: str
    messages: int
    sentences: list[Quote]
    next: list[Step]


@operation("digest", Effect.READS, "3f2a9c1e", mcp=Mcp.BY_NAME)
class Digest(Operation[Summary]):
    """Sum up a conversation in about 100 tokens of its own sentences."""

    session: _Reference


class Decided(Struct):
    total: int
    decisions: list[Quote]
    next: list[Step]


@operation("decisions", Effect.READS, "3f2a9c1e", mcp=Mcp.BY_NAME)
class Decisions(Operation[Decided]):
    """Quote the sentences of a conversation that state a decision."""

    session: Annotated[Line | None, argument("Its id; without one, the latest sessions")] = None
    limit: Limit = 10


@operation("decisions promote", Effect.WRITES, '9b1c44d0 --term "session store"', mcp=Mcp.BY_NAME)
class Promote(Operation[Added]):
    """Keep a decision from a conversation as a memory, word for word."""

    id: Annotated[Line, argument("Its id, as `decisions` shows it")]
    term: Annotated[Line | None, option("What it is about; by default, the sentence")] = None


class Exchange(Struct):
    session: str
    uuid: str
    messages: list[Message]
    next: list[Step]


@operation("focus", Effect.READS, "9b1c44d0", mcp=Mcp.TOOL)
class Focus(Operation[Exchange]):
    """Read the exchange around a message that another answer quoted."""

    id: _Reference
    about: Annotated[Line | None, argument("For a session: words that find the place")] = None
    around: Annotated[Count, Meta(le=100), option("How many turns on each side")] = 2


class Transcript(Struct):
    session: str
    page: int
    pages: int
    messages: list[Message]  # a long one goes on over several pages
    next: list[Step]


@operation("full", Effect.READS, "3f2a9c1e --page 2", mcp=Mcp.BY_NAME)
class Full(Operation[Transcript]):
    """Read a conversation word for word, about 2,000 tokens a page."""

    session: _Reference
    page: Page = 1


_Session = Annotated[Line | None, option("Only this session")]
_Kind = Annotated[MessageKind | None, option("Only this kind")]
_Path = Annotated[Line | None, option("Only messages that touched this file or folder")]
_Match = Annotated[Line | None, option('Words, "a phrase", prefix*, AND, OR, NOT')]
_PageSize = Annotated[_Positive, option("Messages on a page", also="--limit")]
_Whole = Annotated[bool, option("Show whole texts")]


class Rows(Struct):
    total: int
    shown: int
    remaining: int  # after this page
    page: int
    rows: list[Message]


@operation("chat list", Effect.READS, "--kind human --from 2026-03-01", mcp=Mcp.BY_NAME)
class ChatList(Operation[Rows]):
    """List every stored message that fits, oldest first, with exact totals."""

    session: _Session = None
    kind: _Kind = None
    since: _From = field(default=None, name="from")
    until: _To = field(default=None, name="to")
    path: _Path = None
    match: _Match = None
    project: ProjectFilter = None
    page: Page = 1
    page_size: _PageSize = 20
    full: _Whole = False


class Earliest(Struct):
    total: int
    first: Message | None


@operation("chat first", Effect.READS, "--match redis", mcp=Mcp.BY_NAME)
class ChatFirst(Operation[Earliest]):
    """Show the earliest message that fits. Without words, a kind or a path: the first prompt."""

    match: _Match = None
    session: _Session = None
    kind: _Kind = None
    since: _From = field(default=None, name="from")
    until: _To = field(default=None, name="to")
    path: _Path = None
    project: ProjectFilter = None


class Counts(Struct):
    total: int
    sessions: int
    groups: dict[str, int]


@operation("chat count", Effect.READS, '--match "redis OR valkey" --by month', mcp=Mcp.BY_NAME)
class ChatCount(Operation[Counts]):
    """Count the stored messages that fit, exactly."""

    match: _Match = None
    by: Annotated[Grouping | None, option("Count for each of these")] = None
    session: _Session = None
    kind: _Kind = None
    since: _From = field(default=None, name="from")
    until: _To = field(default=None, name="to")
    project: ProjectFilter = None


class Uses(Rows):
    commands: dict[str, int]


@operation("chat commands", Effect.READS, "--command /review", mcp=Mcp.BY_NAME)
class ChatCommands(Operation[Uses]):
    """Count and list the slash commands that were typed.

    A name without a slash, under which none was typed, is looked for in the agent's shell commands.
    """

    command: Annotated[Line | None, option("Only this command")] = None
    session: _Session = None
    since: _From = field(default=None, name="from")
    until: _To = field(default=None, name="to")
    project: ProjectFilter = None
    page: Page = 1
    page_size: _PageSize = 20
    full: _Whole = False
