"""Projects, instances, settings and totals."""

from typing import Annotated, Any

from msgspec import Struct

from margent_protocol.declaration import (
    Effect,
    Line,
    Mcp,
    Operation,
    Yes,
    argument,
    operation,
    option,
)
from margent_protocol.operations.guard import Logged
from margent_protocol.operations.pitfalls import Pitfall

Folder = Annotated[Line, argument("The project's folder")]


class Project(Struct):
    id: str
    name: str
    instance: str
    folders: list[str]
    home: str = ""  # the folder to ask from; without `has_folder`, a stand-in
    has_folder: bool = True


class ProjectList(Struct):
    projects: list[Project]
    ignored: list[str]


@operation("projects", Effect.READS, mcp=Mcp.BY_NAME)
class Projects(Operation[ProjectList]):
    """List this instance's projects."""

    all: Annotated[bool, option("List those of every instance")] = False


class ProjectAdded(Struct):
    project: Project
    moved: int


@operation("projects add", Effect.WRITES, "../shop-api")
class ProjectsAdd(Operation[ProjectAdded]):
    """Bring a project, with its memories, into this instance.

    With --apart, a clone or a plain subfolder becomes a project of its own instead. Its
    conversations go along, and the memories stay behind. Given the top of a plain project, it
    parts every folder below.
    """

    dir: Folder
    apart: Annotated[bool, option("Part the folder from those that share its project")] = False


class ProjectForgotten(Struct):
    done: bool
    project: Project
    records: int


@operation("projects forget", Effect.DESTROYS, "shop-api --yes")
class ProjectsForget(Operation[ProjectForgotten]):
    """Erase what is stored for a project on this machine, after a backup."""

    project: Annotated[Line, argument("The project, by name or folder", also="--project")] = "."
    yes: Yes = False
    everywhere: Annotated[bool, option("Also erase its records on the machines that sync")] = False


class Ignoring(Struct):
    dir: str
    ignored: bool


@operation("projects ignore", Effect.WRITES, "~/clients/acme")
class ProjectsIgnore(Operation[Ignoring]):
    """Record nothing and say nothing in a folder or below it."""

    dir: Annotated[Line, argument("The folder")]
    undo: Annotated[bool, option("Stop ignoring it")] = False


class Instance(Struct):
    name: str
    projects: list[str]
    bytes: int


class InstanceList(Struct):
    current: str | None
    instances: list[Instance]


@operation("instances", Effect.READS, mcp=Mcp.BY_NAME)
class Instances(Operation[InstanceList]):
    """List the instances, and mark the one in use here."""


Figures = dict[str, int | float]


class Section(Struct):
    name: str
    figures: Figures
    days: dict[str, Figures] = {}  # by UTC date, oldest first, without the idle ones


class Delivery(Struct):
    """A memory that hooks gave to agents."""

    id: str
    kind: str
    term: str
    times: int
    session: str  # the latest to get it


class Cost(Struct):
    """Estimated tokens. What neither pitfalls nor memories took went on headings and notices."""

    tokens: int
    of_pitfalls: int
    of_memories: int
    costliest_session: str | None
    costliest_tokens: int


class Lately(Struct):
    """What the hooks did in the last UTC days. Each list holds its first few."""

    days: int
    sessions: int
    distinct_pitfalls: int
    told: int
    recurred: int  # failures in a session that had been told
    pitfalls: list[Pitfall]  # the most told first
    distinct_memories: int
    delivered: int
    deliveries: list[Delivery]  # the most given first
    blocked: int
    asked: int
    stops: list[Logged]  # the latest first
    cost: Cost


class Totals(Struct):
    instance: str
    counts: dict[str, int]
    sections: list[Section]
    lately: Lately


@operation("stats", Effect.READS, mcp=Mcp.BY_NAME)
class Stats(Operation[Totals]):
    """Show what the hooks did lately and cost, and count what this instance and `global` hold."""


class Setting(Struct):
    key: str
    value: Any
    default: Any
    description: str


class SettingList(Struct):
    settings: list[Setting]
    problems: list[str]


@operation("config list", Effect.READS)
class ConfigList(Operation[SettingList]):
    """List the settings. Exits 1 if config.toml has a mistake."""


@operation("config get", Effect.READS, "hint_budget_chars")
class ConfigGet(Operation[Setting]):
    """Print one setting."""

    key: Annotated[Line, argument("The setting's name")]


@operation("config set", Effect.WRITES, "hint_budget_chars 400")
class ConfigSet(Operation[Setting]):
    """Change one setting, keeping the comments in config.toml.

    TABLE.NAME is one entry of a guard table, which an empty value removes.
    """

    key: Annotated[Line, argument("The setting's name")]
    value: Annotated[Line, argument("Its new value")]


class Embedded(Struct):
    model: str
    made: int  # vectors


@operation("embed", Effect.WRITES)
class Embed(Operation[Embedded]):
    """Fetch the model for searching by meaning, and wait for this instance's vectors.

    Searches never need this: they go by words until the vectors are made in the background.
    It exits 3 if the model cannot be had.
    """

    no_wait: Annotated[bool, option("Leave the vectors to the background")] = False
