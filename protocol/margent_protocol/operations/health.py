"""Finding out whether Margent works, mending it and updating it."""

from typing import Annotated, Literal

from msgspec import Struct

from margent_protocol.declaration import Count, DryRun, Effect, Operation, operation, option
from margent_protocol.operations.local import Log

# A hook's session or a request's text that starts so is echoed by the daemon, which keeps nothing.
PROBE = "margent-doctor:"
REPAIR = "margent repair"

State = Literal["ok", "note", "fault"]


class Check(Struct, frozen=True):
    """`name` and `summary` go into bug reports, so they hold only Margent's words and numbers."""

    name: str
    state: State
    summary: str
    detail: str = ""  # the names, paths and quoted errors
    fix: str = ""  # the command that mends it


class Checks(Struct):
    checks: list[Check]
    conversations: dict[str, float] = {}  # when each host last began one, in epoch seconds


class Diagnosis(Struct):
    healthy: bool
    versions: dict[str, str]
    checks: list[Check]
    errors: list[str]  # the log's latest: a time, a type and lines of code


@operation("doctor", Effect.READS, "--report", local=True)
class Doctor(Operation[Diagnosis]):
    """Test each link from the hosts to the stores, and say how to mend each fault.

    It runs the registered hooks and MCP server as their host would. Exits 1 on a fault.
    """

    report: Annotated[bool, option("Leave out all names and paths, for a bug report")] = False


class Overview(Struct):
    version: str
    data: str
    running: bool
    pid: int | None
    hosts: list[str]  # the connected ones
    instances: int
    bytes: int  # of the stores
    failing: list[str]


@operation("status", Effect.READS, local=True)
class Status(Operation[Overview]):
    """Show the daemon, hosts and stores at a glance, without starting anything.

    Exits 1 while a failure persists.
    """


class Pong(Struct):
    pid: int
    version: str
    milliseconds: float
    started: bool  # by this call


@operation("ping", Effect.READS, local=True)
class Ping(Operation[Pong]):
    """Time one request to the daemon, which is started if need be."""


@operation("logs", Effect.READS, "--lines 20", local=True)
class Logs(Operation[Log]):
    """Print the end of the daemon's log, as `service logs` does."""

    lines: Annotated[Count, option("How many lines", also="--limit")] = 50


class Step(Struct, frozen=True):
    """`withheld` may lose data, and waits for consent."""

    what: str
    outcome: Literal["done", "planned", "withheld", "failed"]
    detail: str = ""


class Steps(Struct):
    steps: list[Step]


Salvage = Annotated[bool, option("Also replace a damaged store with what can be read of it")]


@operation("repair", Effect.WRITES, "--dry-run", local=True)
class Repair(Operation[Steps]):
    """Register with the connected hosts again, rebuild the indexes and clear leftovers.

    Only salvaging a damaged store can lose data. That needs --yes, or consent on a terminal.
    Exits 1 if a step failed or was withheld.
    """

    dry_run: DryRun = False
    yes: Salvage = False
    hosts_only: Annotated[bool, option("Only register again")] = False


class Upgraded(Struct):
    done: bool
    installed_by: str
    commands: list[str]
    before: str
    after: str | None


@operation("upgrade", Effect.WRITES, "--dry-run", local=True)
class Upgrade(Operation[Upgraded]):
    """Update this installation from where it came, and register again.

    If the new version does not install or does not work, the old one is put back.
    """

    dry_run: DryRun = False


@operation("health check", Effect.READS)
class HealthCheck(Operation[Checks]):
    """Run the daemon's part of `doctor`: settings, stores, indexes and capture."""


@operation("health rebuild", Effect.WRITES, "--dry-run")
class HealthRebuild(Operation[Steps]):
    """Run the daemon's part of `repair`, in every instance."""

    dry_run: DryRun = False
    yes: Salvage = False
