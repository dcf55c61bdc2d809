"""Keeping one memory for each rule file. What a person has done to it since is respected."""

import enum

import msgspec
from msgspec.structs import replace

from margent_daemon.runtime.call import Call
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.index import MEMORIES, with_term
from margent_daemon.sources.memory.rule_files import origins
from margent_daemon.store.database import Db
from margent_daemon.store.records import Record, Revision, State, history
from margent_protocol.errors import InputError

# As `history` shows them.
_IMPORTED = "imported again"
_FILE_GONE = "forgotten with its file"

_EDITABLE = ("kind", "term", "value", "paths")
_SAID = ("kind", "value", "paths", "imported")
_FROM_THE_FILE = (*_EDITABLE, "origin", "anchor", "imported")


class Change(enum.Enum):
    ADDED = enum.auto()
    UPDATED = enum.auto()
    UNCHANGED = enum.auto()


def keep(call: Call, db: Db, project: str, draft: MemoryBody) -> Change:
    """Stores a file's rule. Raises InputError if a person has forgotten it."""
    as_read, draft = draft, MEMORIES.redacted(draft)
    call.has_redacted |= draft != as_read
    old = origins.from_file(db, project, draft.source or "")
    twin = with_term(db, project, draft.kind, draft.term)
    if twin and twin != old:
        draft = replace(draft, term=f"{draft.term} ({draft.source})")
    if old is None:
        MEMORIES.create(db, project, draft, call.stamp())
        return Change.ADDED
    revisions = history(db, old.id)
    if old.state != State.LIVE and revisions[-1].change != _FILE_GONE:
        raise InputError(f"its rule was forgotten; `margent unforget {old.id}` brings it back")
    before = _as_last_imported(revisions)
    body = old.body if _refreshed(before, draft) == before else _refreshed(old.body, draft)
    if body is old.body and old.state == State.LIVE:
        return Change.UNCHANGED
    change = "restored" if body is old.body else _IMPORTED
    MEMORIES.revise(db, old, change, call.stamp(), body, State.LIVE)
    return Change.UPDATED if old.state == State.LIVE else Change.ADDED


def retire(call: Call, db: Db, project: str, file: str) -> Record[MemoryBody] | None:
    """Forget the file's rule, if it has one, until the file can be imported again."""
    old = origins.from_file(db, project, file)
    if old is None or old.state != State.LIVE:
        return None
    return MEMORIES.revise(db, old, _FILE_GONE, call.stamp(), state=State.FORGOTTEN)


def is_edited(db: Db, project: str, file: str) -> bool:
    """Whether someone has changed, in Margent, what the file's rule says or covers."""
    if (rule := origins.from_file(db, project, file)) is None:
        return False
    before = _as_last_imported(history(db, rule.id))
    return any(getattr(rule.body, name) != getattr(before, name) for name in _EDITABLE)


def is_binding(db: Db, project: str, file: str) -> bool:
    """Whether a hold or a ban was put on the file's rule."""
    rule = origins.from_file(db, project, file)
    return bool(rule and (rule.body.hold or rule.body.forbid))


def has_rule(db: Db, project: str, file: str) -> bool:
    """Whether the file was ever imported."""
    return origins.from_file(db, project, file) is not None


def is_nothing_new(db: Db, project: str, draft: MemoryBody) -> bool:
    """Whether the file's rule has said just this before, or was forgotten and so stays unused."""
    if (rule := origins.from_file(db, project, draft.source or "")) is None:
        return False
    revisions, draft = history(db, rule.id), MEMORIES.redacted(draft)
    if rule.state != State.LIVE and revisions[-1].change != _FILE_GONE:
        return True
    terms = (draft.term, f"{draft.term} ({draft.source})")
    return any(
        body.term in terms and all(getattr(body, name) == getattr(draft, name) for name in _SAID)
        for body in map(_body_of, revisions)
    )


def _body_of(revision: Revision) -> MemoryBody:
    return msgspec.json.decode(msgspec.json.encode(revision.body), type=MemoryBody)


def _as_last_imported(revisions: list[Revision]) -> MemoryBody:
    last = next((r for r in reversed(revisions) if r.change == _IMPORTED), revisions[0])
    return _body_of(last)


def _refreshed(old: MemoryBody, draft: MemoryBody) -> MemoryBody:
    """Returns a rule with its file's new text, and its hold, ban, weight and cues kept."""
    summary = old.imported and old.imported.summary
    cues = dict.fromkeys([*draft.cues, *(cue for cue in old.cues if cue != summary)])
    return replace(old, cues=tuple(cues), **{name: getattr(draft, name) for name in _FROM_THE_FILE})
