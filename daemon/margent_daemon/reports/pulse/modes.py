"""Which sources take part in an instance's pulses, and whether their answers are joined."""

from typing import NamedTuple

from margent_daemon.reports.pulse import sources
from margent_daemon.runtime.call import Call, Reply
from margent_protocol.errors import NotFoundError
from margent_protocol.messages import suggesting
from margent_protocol.operations import pulse as ops

_MODES = {
    "collaborate": "repeats are removed, and bridges and flashes are added",
    "separate": "each source answers alone, without bridges or flashes",
}


class Choice(NamedTuple):
    mode: str
    isolated: list[str]


def chosen(call: Call) -> Choice:
    if (db := call.read(call.instance)) is None:
        return Choice("collaborate", [])
    isolated = [name for (name,) in db.execute("SELECT source FROM pulse_isolated")]
    return Choice(db.execute("SELECT mode FROM pulse_mode").get, isolated)


def isolate(op: ops.Isolate, call: Call) -> Reply[ops.Participation]:
    return _changed(
        call, "INSERT OR IGNORE INTO pulse_isolated VALUES (?)", _named(call, op.source)
    )


def collaborate(op: ops.Collaborate, call: Call) -> Reply[ops.Participation]:
    return _changed(call, "DELETE FROM pulse_isolated WHERE source = ?", _named(call, op.source))


def mode(op: ops.Mode, call: Call) -> Reply[ops.Participation]:
    return _changed(call, "UPDATE pulse_mode SET mode = ?", op.mode) if op.mode else _told(call)


def _named(call: Call, typed: str) -> str:
    known = sources.available(call)
    for source in known:
        if typed.strip().casefold() in map(str.casefold, (source.name, *source.also_called)):
            return source.name
    names = [source.name for source in known]
    hint = f"The sources are {', '.join(names)}."
    raise NotFoundError(suggesting(f"there is no source {typed!r}", typed, names, hint))


def _changed(call: Call, statement: str, value: str) -> Reply[ops.Participation]:
    call.claim()
    call.write(call.instance).execute(statement, (value,))
    return _told(call)


def _told(call: Call) -> Reply[ops.Participation]:
    mode, isolated = chosen(call)
    asked = [source.name for source in sources.available(call) if source.name not in isolated]
    lines = [f"Mode {mode}: {_MODES[mode]}.", f"Taking part: {', '.join(asked) or 'nothing'}."]
    if isolated:
        lines.append(f"Isolated: {', '.join(isolated)}. `margent collaborate SOURCE` undoes that.")
    return Reply(ops.Participation(mode, asked, isolated), "\n".join(lines))
