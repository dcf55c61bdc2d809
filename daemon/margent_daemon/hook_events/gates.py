"""Pausing the hooks. Every flip, a pause's own end included, goes to the instance's gates.log."""

from typing import NamedTuple

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.runtime.settings import LONGEST_PAUSE_HOURS
from margent_daemon.sources.memory import permissions
from margent_daemon.store.database import Db
from margent_daemon.store.stores import REGISTRY
from margent_daemon.text.clock import HOUR, for_reading, timestamp
from margent_daemon.text.layout import one_line
from margent_protocol.errors import InputError
from margent_protocol.operations import hooks as ops

_EVERYWHERE = "all instances"  # no instance can have this name


class _Pause(NamedTuple):
    scope: str
    asked_in: str
    reason: str
    until: str


def off(op: ops.GatesOff, call: Call) -> Reply[ops.Gates]:
    if not (reason := call.redacted(one_line(op.reason))):
        raise InputError("give a reason for the pause")
    words = ["gates", "off", reason, *(["--all"] if op.all else [])]
    permissions.refuse_agent(call, "pause the user's rules, holds and bans", *words)
    until = timestamp(call.core.clock() + call.settings.pause_hours * HOUR)
    pause = _Pause(_EVERYWHERE if op.all else call.instance, call.instance, reason, until)
    end_expired(call)
    call.write(REGISTRY).execute("INSERT OR REPLACE INTO pauses VALUES (?, ?, ?, ?)", pause)
    _log(call, pause, call.now(), f"off for {pause.scope} until {until}: {reason}")
    return _state(call)


def on(op: ops.GatesOn, call: Call) -> Reply[ops.Gates]:
    scopes = (call.instance, _EVERYWHERE)
    end_expired(call)
    for pause in _pauses(call):
        if op.all or pause.scope in scopes:
            _end(call, pause, call.now(), f"on for {pause.scope}")
    return _state(call)


def status(_: ops.GatesStatus, call: Call) -> Reply[ops.Gates]:
    return _state(call)


def are_paused(call: Call, instance: str) -> bool:
    return _covering(call, instance) is not None


def move_instance(db: Db, old: str, new: str | None) -> None:
    """Renames an instance's pause, or ends it where it would spread to other projects."""
    if new and not db.execute("SELECT 1 FROM projects WHERE instance = ?", (new,)).get:
        db.execute("UPDATE OR IGNORE pauses SET scope = ? WHERE scope = ?", (new, old))
    db.execute("DELETE FROM pauses WHERE scope = ?", (old,))
    db.execute("UPDATE pauses SET asked_in = coalesce(?, ?2) WHERE asked_in = ?2", (new, old))


def end_expired(call: Call) -> None:
    for pause in _pauses(call):
        if not _is_running(call, pause):
            at = min(pause.until, call.now())
            _end(call, pause, at, f"on for {pause.scope}: the pause ran out")


def _is_running(call: Call, pause: _Pause) -> bool:
    """Whether a pause is in force. A clock that goes back does not lengthen it."""
    return call.now() < pause.until <= timestamp(call.core.clock() + LONGEST_PAUSE_HOURS * HOUR)


def _state(call: Call) -> Reply[ops.Gates]:
    pause = _covering(call, call.instance)
    end_expired(call)
    if pause is None:
        return Reply(ops.Gates(on=True), "Gates are on.")
    text = f"Gates are off for {pause.scope} until {for_reading(pause.until)}: {pause.reason}"
    return Reply(ops.Gates(False, pause.scope, pause.reason, pause.until), text)


def _pauses(call: Call) -> list[_Pause]:
    return [_Pause(*row) for row in call.registry().execute("SELECT * FROM pauses")]


def _covering(call: Call, instance: str) -> _Pause | None:
    scopes = (instance, _EVERYWHERE)
    running = [p for p in _pauses(call) if p.scope in scopes and _is_running(call, p)]
    return max(running, key=lambda pause: pause.until, default=None)


def _end(call: Call, pause: _Pause, at: str, line: str) -> None:
    db = call.write(REGISTRY)
    db.execute("DELETE FROM pauses WHERE scope = ? AND until = ?", (pause.scope, pause.until))
    if db.changes():
        _log(call, pause, at, line)


def _log(call: Call, pause: _Pause, at: str, line: str) -> None:
    folder = call.core.stores.path_of(pause.asked_in).parent
    folder.mkdir(exist_ok=True)
    with (folder / "gates.log").open("a", encoding="utf-8") as log:
        log.write(f"{at} {line}\n")
