"""The guard on edits and shell commands."""

from typing import Annotated, Literal

from msgspec import Struct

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

Outcome = Literal["silent", "warn", "ask", "block"]  # the mildest first


class Objection(Struct, frozen=True):
    rule: str
    outcome: Outcome
    reason: str
    safer: str
    file: str | None = None
    set_by: str | None = None  # the file that chose the outcome, if it is not the default


class Verdict(Struct):
    outcome: Outcome
    findings: list[Objection]  # the strictest first
    on: bool
    problems: list[str]  # in the files that set the policy


@operation("guard check", Effect.READS, '"git push --force"', mcp=Mcp.BY_NAME)
class GuardCheck(Operation[Verdict]):
    """Explain what the guard would do about a command or a write, without running anything.

    Exits 1 if the guard would warn, ask or block.
    """

    command: Annotated[Text | None, argument("A shell command, in quotes")] = None
    path: Annotated[Line | None, option("A file that might be written")] = None


class Logged(Struct):
    at: str
    outcome: Outcome
    tool: str
    subject: str  # the command or the file
    rule: str
    reason: str
    project: str | None
    session: str
    tool_use_id: str | None


class Log(Struct):
    total: int
    verdicts: list[Logged]


@operation("guard log", Effect.READS, mcp=Mcp.BY_NAME)
class GuardLog(Operation[Log]):
    """List what the guard warned about, asked about or blocked, newest first."""

    project: ProjectFilter = None
    limit: Limit = 20


class Rule(Struct):
    name: str
    outcome: Outcome
    default: Outcome


class Rules(Struct):
    rules: list[Rule]


@operation("guard rules", Effect.READS, mcp=Mcp.BY_NAME)
class GuardRules(Operation[Rules]):
    """List the guard's rules, each with its outcome here."""


class Switch(Struct):
    on: bool
    unguarded: int  # recent calls that went ahead because nothing answered in time
    problems: list[str]


@operation("guard off", Effect.WRITES)
class GuardOff(Operation[Switch]):
    """Turn the guard off, in every project, until `guard on`."""


@operation("guard on", Effect.WRITES)
class GuardOn(Operation[Switch]):
    """Turn the guard on again."""


@operation("guard status", Effect.READS, mcp=Mcp.BY_NAME)
class GuardStatus(Operation[Switch]):
    """Say whether the guard is on, and whether any call went ahead unchecked."""
