"""What the hooks say and why, and how to quiet them."""

from typing import Annotated

from msgspec import Struct

from margent_protocol.declaration import (
    Count,
    Effect,
    Id,
    Line,
    Mcp,
    Operation,
    Text,
    argument,
    operation,
    option,
)
from margent_protocol.operations.memory import Memory


class Hints(Struct):
    hints: list[Memory]


@operation("hint", Effect.READS, '"connect the report to staging"', mcp=Mcp.BY_NAME)
class Hint(Operation[Hints]):
    """Show the hints that a prompt would get in a new session."""

    text: Annotated[Text, argument("The prompt")]


class Injection(Struct):
    id: str | None  # of the memory or todo
    kind: str
    title: str
    reason: str
    tokens: int
    # The rest is for one that took place. The three ids are the host's.
    at: str | None = None
    event: str | None = None
    agent: str | None = None
    prompt_id: str | None = None
    tool_use_id: str | None = None


class Account(Struct):
    session: str | None = None
    total: int = 0
    tokens: int = 0  # headings included
    injections: list[Injection] = []
    missed: list[Injection] = []
    text: str = ""  # as a new session would read it


@operation("why", Effect.READS, "--path pay/tax.py", mcp=Mcp.BY_NAME)
class Why(Operation[Account]):
    """Show what the hooks injected in a session, for what reason and at what cost.

    With --path, --command, --prompt or --start, show what a new session would get and what just
    missed. That records nothing.
    """

    session: Annotated[
        Line | None, argument("Its id, or any unique start of it; by default the latest here")
    ] = None
    path: Annotated[Line | None, option("A file that the agent might read or edit")] = None
    command: Annotated[Text | None, option("A shell command that the agent might run")] = None
    prompt: Annotated[Text | None, option("A prompt that you might send")] = None
    limit: Annotated[Count, option("How many of a session's latest injections to show")] = 100
    start: Annotated[bool, option("Show what a new session is told first, word for word")] = False


class Gates(Struct):
    on: bool
    scope: str | None = None
    reason: str | None = None
    until: str | None = None


@operation("gates off", Effect.WRITES, '"bulk rename"')
class GatesOff(Operation[Gates]):
    """Pause the hooks, but for the guard, for 12 hours at most."""

    reason: Annotated[Line, argument("Why, for gates.log")]
    all: Annotated[bool, option("Pause every instance")] = False


@operation("gates on", Effect.WRITES)
class GatesOn(Operation[Gates]):
    """End the pause that covers this instance."""

    all: Annotated[bool, option("End the pauses of every instance")] = False


@operation("gates status", Effect.READS, mcp=Mcp.BY_NAME)
class GatesStatus(Operation[Gates]):
    """Say whether the hooks are paused here."""


@operation("mute", Effect.WRITES, "k3j9")
class Mute(Operation[Memory]):
    """Keep one memory out of the hooks. A query still finds it."""

    id: Id


@operation("unmute", Effect.WRITES, "k3j9")
class Unmute(Operation[Memory]):
    """Let the hooks use a muted memory again."""

    id: Id
