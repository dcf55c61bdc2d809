"""Who may change a memory, and whose it is afterwards.

A rule that the user wrote, and any memory of theirs with a hold or a ban, is the user's alone to
change. An agent may change the rest, which is then the agent's.
"""

import shlex
from collections.abc import Iterator

from msgspec.structs import replace

from margent_daemon.runtime.call import Call
from margent_daemon.sources.memory import secrets
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.store.database import Db
from margent_daemon.store.records import Record, State
from margent_protocol.errors import ForbiddenError
from margent_protocol.operations.memory import Edit

BY_AN_AGENT = " by an agent"  # ends the name of a change in the history

_AUTHORED = [name for name in Edit.__struct_fields__ if name not in ("id", "revision")]
_FLAGS = {"paths": "--path", "commands": "--command", "cues": "--cue"}
_LONGEST_QUOTED = 1_000


def revise(
    call: Call,
    db: Db,
    record: Record[MemoryBody],
    change: str,
    body: MemoryBody | None = None,
    state: State | None = None,
) -> Record[MemoryBody]:
    """Stores a caller's change to a memory. Raises InputError for one that is not allowed."""
    old, new = record.body, body or record.body
    if (new.term, new.value) != (old.term, old.value):
        secrets.refuse(new)
    if call.caller.is_agent:
        if words := _same_change(record, new, state):
            protect(call, old, *words)
        if secrets.is_secret(old) and new.value == old.value and not secrets.is_secret(new):
            raise refusal(call, "that would reveal a value that looks like a secret", *words)
        edited = set(_edited(old, new)) - ({"weight"} if change == "reinforced" else set())
        new = replace(new, origin="agent" if edited else old.origin)
        change += BY_AN_AGENT
    return MEMORIES.revise(db, record, change, call.stamp(), new, state)


def protect(call: Call, body: MemoryBody, *words: str) -> None:
    """Refuses an agent if the memory is one of the user's limits. `words` make the command."""
    is_limit = body.kind == "rule" or body.hold or body.forbid
    if call.caller.is_agent and is_limit and body.origin != "agent":
        owner = "the team's" if body.shared else "the user's"
        raise refusal(call, f"this {body.kind} is {owner}, and an agent cannot change it", *words)


def refuse_agent(call: Call, action: str, *words: str) -> None:
    """Refuses an agent an action that could lift many of the user's limits at once."""
    if call.caller.is_agent:
        raise refusal(call, f"an agent cannot {action}", *words)


def refusal(call: Call, cause: str, *words: str) -> ForbiddenError:
    """An error that gives the command with which the user can do what the agent may not."""
    instance = ["--instance", call.chosen_instance] if call.chosen_instance else []
    command = shlex.join(["margent", *words, *instance])
    return ForbiddenError(
        f"{cause}. Tell the user, who can run this in a terminal of their own: {command}"
    )


def _edited(old: MemoryBody, new: MemoryBody) -> list[str]:
    return [name for name in _AUTHORED if getattr(old, name) != getattr(new, name)]


def _same_change(record: Record[MemoryBody], new: MemoryBody, state: State | None) -> list[str]:
    """The words of the command that makes this change. There are none for a new anchor."""
    old = record.body
    if new.shared != old.shared:
        return ["share" if new.shared else "unshare", record.id]
    if state not in (None, record.state):
        return ["unforget" if state == State.LIVE else "forget", record.id]
    if new.muted != old.muted:
        return ["mute" if new.muted else "unmute", record.id]
    if flags := [word for name in _edited(old, new) for word in _flags(name, getattr(new, name))]:
        return ["edit", record.id, *flags]
    if beside := [id_ for id_ in new.beside if id_ not in old.beside]:
        return ["confirm", record.id, "--beside", beside[0]]
    return []


def _flags(name: str, value: object) -> Iterator[str]:
    if isinstance(value, bool):
        yield f"--{name}" if value else f"--no-{name}"
    elif name != "polarity" or value:  # it goes with the kind
        for item in value or [""] if isinstance(value, tuple) else [value or ""]:
            text = str(item)
            yield from (
                _FLAGS.get(name, f"--{name}"),
                text if len(text) <= _LONGEST_QUOTED else "NEW",
            )
