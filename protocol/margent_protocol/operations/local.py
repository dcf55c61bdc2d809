"""Verbs that the caller handles itself. They are never tools."""

from typing import Annotated, Any

from msgspec import Struct

from margent_protocol.declaration import (
    Count,
    DryRun,
    Effect,
    Line,
    Lines,
    Operation,
    argument,
    operation,
    option,
)
from margent_protocol.operations.memory import Memory
from margent_protocol.operations.pitfalls import Pitfall
from margent_protocol.operations.suggestions import Suggestion


class ProjectStarted(Struct):
    dir: str
    imports: dict[str, Any]  # each source's own result, by its name


class Proof(Struct):
    question: str
    answer: Memory
    scratch: bool  # asked in a scratch data folder, for want of a memory to ask about


class Learnt(Struct):
    dir: str
    pitfalls: list[Pitfall]  # the first few
    suggestions: list[Suggestion]
    brief: str  # what the next session is told first


class Initialised(Struct):
    data: str
    projects: list[ProjectStarted]
    starter_lessons: int  # those that were new
    hosts: dict[str, str]  # "connected", "outdated", "unconnected", "unreadable" or "absent"
    problems: list[str]
    proof: Proof | None  # only where there was no conversation to learn from
    learnt: list[Learnt] = []


@operation("init", Effect.WRITES, "--yes --project ~/code/shop --install", local=True)
class Init(Operation[Initialised]):
    """Make a guided first start: the data folder, your projects, their imports and lessons.

    On a terminal it asks what the flags leave open, before it changes anything. Otherwise it takes
    the defaults. It is safe to run again, and exits 1 if it had to leave something out.
    """

    yes: Annotated[bool, option("Ask nothing, and take the defaults")] = False
    data: Annotated[Line | None, option("Keep the data in this folder, moving what there is")] = (
        None
    )
    projects: Annotated[
        Lines, option("A project's folder; the current one by default", "--project")
    ] = []
    imports: Annotated[
        Lines, option("A source to import, such as rules, or none; all by default", "--import")
    ] = []
    starter_lessons: Annotated[
        bool | None, option("Add a few lessons that hold in any project; off by default")
    ] = None
    install: Annotated[bool | None, option("Connect the hosts found. A terminal offers this")] = (
        None
    )


Hosts = Annotated[
    list[str],
    option(
        "Only this host: claude-code, codex, gemini, copilot, cursor, claude-desktop, vscode,"
        " continue or opencode",
        "--host",
    ),
]


class HostChange(Struct):
    host: str
    file: str
    added: list[str]
    removed: list[str]


class Installed(Struct):
    done: bool
    changes: list[HostChange]


@operation("install", Effect.WRITES, "--dry-run", local=True)
class Install(Operation[Installed]):
    """Connect the hosts on this machine: register the hooks and the MCP server.

    It edits each host's settings, after a backup, and leaves all else in them as it was.
    --instance chooses the memory of a host that has no project folder.
    """

    dry_run: DryRun = False
    allow_tools: Annotated[
        bool | None, option("Let the agent use Margent's tools unasked. A terminal offers this")
    ] = None
    if_present: Annotated[bool, option("Skip a host that is not on this machine")] = False
    hosts: Hosts = []


class Uninstalled(Installed):
    data: str
    purged: bool
    deleted: list[str] = []  # the launcher, and counts of failures outside the data folder


@operation("uninstall", Effect.DESTROYS, "--yes", local=True)
class Uninstall(Operation[Uninstalled]):
    """Undo `install`, delete the web page's launcher and stop the daemon.

    On a terminal it asks whether to delete the memories. Otherwise they stay, unless both
    --purge-data and --yes are given.
    """

    yes: Annotated[bool, option("Ask nothing")] = False
    dry_run: DryRun = False
    purge_data: Annotated[bool, option("Delete the memories, settings and backups too")] = False
    hosts: Hosts = []


class Demonstration(Struct):
    on_edit: str
    on_prompt: str
    on_failure: str
    on_start: str


@operation("demo", Effect.READS, local=True)
class Demo(Operation[Demonstration]):
    """Show what an agent is told, of a past mistake, a rule and a fact, in a scratch folder."""


class Service(Struct):
    running: bool
    pid: int | None
    version: str | None
    data: str


@operation("service status", Effect.READS, local=True)
class ServiceStatus(Operation[Service]):
    """Say whether the daemon runs, without starting it."""


@operation("service start", Effect.WRITES, local=True)
class ServiceStart(Operation[Service]):
    """Start the daemon. Any other call does so too."""


@operation("service stop", Effect.WRITES, local=True)
class ServiceStop(Operation[Service]):
    """Stop the daemon, and wait until it has gone."""


@operation("service restart", Effect.WRITES, local=True)
class ServiceRestart(Operation[Service]):
    """Stop the daemon and start it again."""


class Log(Struct):
    file: str
    lines: list[str]


@operation("service logs", Effect.READS, "--lines 20", local=True)
class ServiceLogs(Operation[Log]):
    """Print the end of the daemon's log, which holds no stored text."""

    lines: Annotated[Count, option("How many lines", also="--limit")] = 50


class Nothing(Struct):
    """The result of a verb that has printed all it has to say."""


@operation("batch", Effect.WRITES, local=True)
class Batch(Operation[Nothing]):
    """Run one JSON request a line from stdin, and print one JSON reply a line.

    A request is an operation's fields plus "op", its verb with a dot for a space, and
    optionally "instance".
    """


@operation("help", Effect.READS, "add", local=True)
class Help(Operation[Nothing]):
    """List the verbs of daily use or of a topic, or explain one."""

    verb: Annotated[list[str], argument("The verb or topic to explain")] = []
    all: Annotated[bool, option("List every verb")] = False
