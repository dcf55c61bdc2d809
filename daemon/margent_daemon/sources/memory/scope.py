"""Which memories are about the same files and commands, and so which one a term means."""

from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.index import namesakes
from margent_daemon.store.database import Db
from margent_daemon.store.records import Record
from margent_daemon.text import globs
from margent_daemon.text.layout import gist
from margent_protocol.errors import InputError

_OCCASIONS_CHARS = 60
_MOST_NAMED = 5


def are_disjoint(a: MemoryBody, b: MemoryBody) -> bool:
    """Whether they are for different files or commands. One that names neither is for all."""
    if not (a.occasions and b.occasions):
        return False
    verdicts = []
    if a.paths and b.paths:
        verdicts.append(globs.overlap(a.paths, b.paths))
    if a.commands and b.commands:
        verdicts.append(globs.commands_overlap(a.commands, b.commands))
    return not (verdicts and all(verdicts))


def twins(db: Db, project: str | None, body: MemoryBody) -> list[Record[MemoryBody]]:
    """The live memories with this kind and term, but for those whose occasions are disjoint."""
    found = namesakes(db, project, body.kind, body.term)
    return [record for record in found if not are_disjoint(record.body, body)]


def replaced_by(db: Db, project: str | None, new: MemoryBody) -> Record[MemoryBody] | None:
    """The memory of which `new` is the next version. Raises InputError if that could be several."""
    found = [
        record
        for record in namesakes(db, project, new.kind, new.term)
        if not are_disjoint(record.body, new) or _extends(new, record.body)
    ]
    found = [record for record in found if record.body.occasions == new.occasions][:1] or found
    if len(found) > 1:
        named = "; ".join(
            f"{record.id} for {_occasions(record.body)}" for record in found[:_MOST_NAMED]
        )
        raise InputError(
            f"several {new.kind}s have that term: {named}. Give the paths or commands of the one "
            "to replace, or use another term."
        )
    return found[0] if found else None


def _extends(new: MemoryBody, old: MemoryBody) -> bool:
    """Whether it says the same, and only gives commands to one with paths, or the reverse."""
    takes_place = (new.paths and old.paths) or (new.commands and old.commands)
    return new.value == old.value and not takes_place


def _occasions(body: MemoryBody) -> str:
    return gist(", ".join([*body.paths, *body.commands]), _OCCASIONS_CHARS) or "every file"
