"""What is known about a command line after reading it."""

from typing import Literal, NamedTuple

from margent_daemon.guard.shell.invocation import Invocation

Outcome = Literal["warn", "ask", "block"]


class Folders(NamedTuple):
    """Where a line would run. Every path is absolute."""

    cwd: str
    home: str
    root: str | None  # the project's
    temp: tuple[str, ...] = ("/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/dev/shm")


class Finding(NamedTuple):
    rule: str  # a key of `RULES`, by which users set another outcome
    outcome: Outcome
    reason: str
    safer: str
    command: str  # the simple command at fault
    memory: str | None = None  # the id of a memory, if the finding holds only for a rule
    step: int | None = None  # its place among the steps, if it arises only once


class Insertion(NamedTuple):
    """Text that the line itself gives, and puts into a file."""

    path: str
    text: str
    replaced: str | None  # the text whose place it takes; None for the whole file


class Analysis(NamedTuple):
    """What a line would do. Paths are absolute, may hold globs, and have no unknown part."""

    findings: tuple[Finding, ...] = ()  # the gravest first
    written: tuple[str, ...] = ()
    deleted: tuple[str, ...] = ()  # also what is moved away
    read: tuple[str, ...] = ()
    commands: tuple[tuple[str, ...], ...] = ()  # each wrapper, and what it wraps
    is_parsed: bool = True  # if not, a finding of the rule `unparsed` says so
    inserted: tuple[Insertion, ...] = ()
    # What runs, in order, with `> FILE` for a redirection. Empty unless that order is sure.
    steps: tuple[Invocation, ...] = ()
