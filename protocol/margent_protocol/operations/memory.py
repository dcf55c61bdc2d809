"""Facts, rules, decisions, lessons and preferences."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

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
    Yes,
    argument,
    operation,
    option,
)

Kind = Literal["fact", "rule", "decision", "lesson", "preference"]
Origin = Literal["person", "agent"]
Polarity = Literal["worked", "burned"]

HEAVIEST = 100.0
Weight = Annotated[float, Meta(gt=0, le=HEAVIEST)]
_Weight = Annotated[Weight | None, option("How much it counts in the brief; 1 is usual")]
_Term = Annotated[Line | None, option("What it is about; the same term again replaces it")]
_Paths = Annotated[Lines, option("Globs of the files that it applies to", "--path")]
_Commands = Annotated[
    Lines, option('Shell commands that it applies to, like "git push*"', "--command")
]
_Cues = Annotated[
    Lines, option("Situations that should bring it back, as someone would put them", "--cue")
]
_Global = Annotated[
    bool | None,
    option("For every project; the default only for a preference without paths"),
]
BasedOn = Annotated[Line | None, option("Refuse unless this is still its latest revision")]


class Memory(Struct, kw_only=True):
    id: str
    kind: str
    term: str
    value: str
    category: str | None
    source: str | None
    stale: bool
    stale_reason: str | None
    paths: list[str]
    commands: list[str]
    cues: list[str]
    hold: bool
    forbid: str | None
    polarity: str | None
    weight: float
    muted: bool
    forgotten: bool
    origin: str
    instance: str
    project: str | None
    created: str
    updated: str
    shared: str | None = None  # the file in the repository that holds it
    revision: str = ""  # its latest in the history


class Overlap(Struct):
    relation: str  # "duplicate", "contradiction" or "same_subject"
    memory: Memory


class Added(Struct):
    id: str
    memory: Memory
    superseded: str | None
    reinforced: bool
    overlaps: list[Overlap]
    closed_gaps: list[str]
    change: str = "added"  # or "edited", "superseded", "reinforced", "unchanged" or "refused"


@operation(
    "add",
    Effect.WRITES,
    '--kind rule --term money --value "Use integer cents" --path "pay/**"',
    mcp=Mcp.ALWAYS_LOADED,
)
class Add(Operation[Added]):
    """Remember a fact, rule, decision, lesson or preference, with cues that bring it back.

    The same term again (same project and kind, any letter case) supersedes the old value, which
    stays in the history, unless it is for other paths or commands. Options stay unless they are
    given again. A file as source marks it stale when the lines that support it change. A secret
    is refused: store where it is kept.
    """

    term: Annotated[Line, option("What it is about, in a few specific words")]
    value: Annotated[Text, option("What to remember")]
    kind: Annotated[Kind, option("What sort of memory it is")] = "fact"
    category: Annotated[Line | None, option("A word to group it by")] = None
    source: Annotated[
        Line | None, option("Where it comes from: path, path:line, path#heading or a note")
    ] = None
    paths: _Paths = []
    cues: _Cues = []
    hold: Annotated[bool | None, option("Deny the first edit made without having seen it")] = None
    forbid: Annotated[Line | None, option("Deny edits that add text matching this regex")] = None
    polarity: Annotated[Polarity | None, option("How a lesson turned out")] = None
    weight: _Weight = None
    commands: _Commands = []
    is_global: _Global = field(default=None, name="global")
    replaces: Annotated[Line | None, option('Replace only this revision; "" for none')] = None


@operation("lesson", Effect.WRITES, '--burned "Mocking the database hid a broken migration"')
class Lesson(Operation[Added]):
    """Remember something that worked or burned.

    It belongs to this project, unless --global is given. Without paths it comes in the brief.
    With paths it arrives like a rule.
    """

    text: Annotated[Line, argument("What was learnt")]
    worked: Annotated[bool, option("It is worth doing again")] = False
    burned: Annotated[bool, option("It went wrong")] = False
    weight: _Weight = None
    term: _Term = None
    paths: _Paths = []
    commands: _Commands = []
    cues: _Cues = []
    is_global: _Global = field(default=None, name="global")


@operation("prefer", Effect.WRITES, '"Keep answers short"')
class Prefer(Operation[Added]):
    """Remember how you like to work together. Saying it again reinforces it."""

    text: Annotated[Line, argument("What you prefer")]
    term: _Term = None
    paths: _Paths = []
    cues: _Cues = []
    is_global: _Global = field(default=None, name="global")


class Memories(Struct):
    total: int
    memories: list[Memory]


@operation("list", Effect.READS, "--kind rule", mcp=Mcp.BY_NAME)
class List(Operation[Memories]):
    """List memories, newest first."""

    kind: Annotated[Kind | None, option("Only this kind")] = None
    category: Annotated[Line | None, option("Only this category")] = None
    forgotten: Annotated[bool, option("List what was forgotten instead")] = False
    project: ProjectFilter = None
    limit: Limit = 50
    text: Annotated[
        Line | None,
        option("Only those with all these words, or this path, source or id", also="--match"),
    ] = None
    muted: Annotated[bool, option("Only those that are muted")] = False
    stale: Annotated[bool, option("Only those whose source has changed")] = False
    offset: Annotated[Count, option("How many to pass over first")] = 0


class Matched(Struct):
    project: str
    total: int
    files: list[str]


@operation("glob", Effect.READS, '--path "pay/**" --path "!*.md"')
class Glob(Operation[Matched]):
    """List the files that a memory with these paths would apply to. Exits 1 if there are none."""

    paths: Annotated[Lines, option("A glob, as `add` takes it", "--path")] = []
    project: Annotated[Line | None, option("This project, by name or folder")] = None
    limit: Limit = 50


class SourceLine(Struct):
    number: int
    text: str
    is_successor: bool  # it seems to stand in place of a line that the memory rested on


class Shown(Memory, kw_only=True):
    source_lines: list[SourceLine] = []  # of a stale memory, as they are now; none for an agent


@operation("show", Effect.READS, "k3j9", mcp=Mcp.TOOL)
class Show(Operation[Shown]):
    """Show one memory in full."""

    id: Id


@operation("edit", Effect.WRITES, 'k3j9 --value "5434"', mcp=Mcp.BY_NAME)
class Edit(Operation[Memory]):
    """Change a memory. An empty text clears an option. Only the user can change their rules."""

    id: Id
    term: Annotated[Line | None, option("A new term")] = None
    value: Annotated[Text | None, option("A new value")] = None
    kind: Annotated[Kind | None, option("A new kind")] = None
    category: Annotated[Line | None, option("A new category")] = None
    source: Annotated[Line | None, option("A new source")] = None
    paths: Annotated[Lines | None, option("Globs, in place of the old ones", "--path")] = None
    commands: Annotated[Lines | None, option("Commands, in place of the old ones", "--command")] = (
        None
    )
    cues: Annotated[Lines | None, option("Cues, in place of the old ones", "--cue")] = None
    hold: Annotated[bool | None, option("Whether it holds the first uninformed edit")] = None
    forbid: Annotated[Line | None, option("A new regex that edits may not add")] = None
    polarity: Annotated[Polarity | None, option("A new polarity, for a lesson")] = None
    weight: Annotated[Weight | None, option("A new weight")] = None
    revision: BasedOn = None


@operation("forget", Effect.WRITES, "k3j9", mcp=Mcp.BY_NAME)
class Forget(Operation[Memory]):
    """Forget a memory. It can be brought back until it is purged."""

    id: Id
    revision: BasedOn = None
    keeping: Annotated[Line | None, option("Refuse if the memory with this id is forgotten")] = None


@operation("unforget", Effect.WRITES, "k3j9", mcp=Mcp.BY_NAME)
class Unforget(Operation[Memory]):
    """Bring back a forgotten memory."""

    id: Id
    revision: BasedOn = None


class Purged(Struct):
    done: bool
    ids: list[str]
    remains: list[str] = []  # where the text still is, and how to delete it there


@operation("purge", Effect.DESTROYS, "k3j9 --yes", backup=False)
class Purge(Operation[Purged]):
    """Erase forgotten memories and their history for good.

    It makes no backup, and names the backups and remotes that still hold the text.
    """

    id: Annotated[Line | None, argument("One forgotten memory; all of them if left out")] = None
    yes: Yes = False


class Change(Struct):
    field: str
    old: Any
    new: Any


class Revision(Struct):
    id: str
    parents: list[str]
    machine: str
    at: str
    change: str
    term: str
    value: str
    changes: list[Change] = []  # from its first parent
    by_agent: bool = False


class Revisions(Struct):
    id: str
    revisions: list[Revision]


@operation("history", Effect.READS, "k3j9", mcp=Mcp.BY_NAME)
class History(Operation[Revisions]):
    """Show every version of a memory, oldest first."""

    id: Id


@operation("undo", Effect.WRITES, "k3j9", mcp=Mcp.BY_NAME)
class Undo(Operation[Memory]):
    """Take back a memory's last change. The history keeps both, so this can be undone too."""

    id: Id
    change: Annotated[Line | None, option("Take back only this one, by its id in `history`")] = None
    to: Annotated[Line | None, option("Go back to this version, by its id in `history`")] = None
    revision: BasedOn = None
