"""Exact answers about all the stored messages: `chat list`, `first`, `count` and `commands`."""

import heapq
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import astuple

from margent_daemon.runtime.call import Call, InstanceStore, Reply
from margent_daemon.search import questions
from margent_daemon.sources.conversations import ids, pages, selection
from margent_daemon.sources.conversations.readers.commands import SHELL_TOOLS
from margent_daemon.sources.conversations.readers.replies import speaker
from margent_daemon.sources.conversations.selection import Selection
from margent_daemon.store.database import Db
from margent_daemon.text.clock import day_of, for_reading
from margent_daemon.text.layout import columns, counted, gist, one_line
from margent_daemon.text.page import Page
from margent_daemon.text.words import indexed_phrase
from margent_protocol.errors import InputError
from margent_protocol.operations import chat as ops

_ROW_CHARS = 140
_FIRST_CHARS = 600
_GROUPS_SHOWN = 100
_NOTHING = "No stored message matches."
_DATE_CHARS = {"day": len("2026-03-01"), "month": len("2026-03")}
# Every zone is a whole number of quarter hours from UTC, so no day begins inside one.
_QUARTER_HOUR = "printf('%s%02d:00Z', substr(m.at, 1, 14), substr(m.at, 15, 2) / 15 * 15)"
_GROUPS = {
    "session": "(SELECT id FROM chat_sessions WHERE n = m.session)",
    "kind": "m.kind",
}
_IS_SHELL = f"m.tool IN {tuple(sorted(SHELL_TOOLS))}"
# A quoted phrase, or words joined by marks that FTS5 would take for syntax: pay/tax.py, x-api-key.
_JOINED = re.compile(r'"[^"]*"|(?P<bare>[^\s"()*,]*[^\w\s"()*,][^\s"()*,]*)')
_OPERATOR = re.compile(r"\b(?:AND|OR|NOT|NEAR)\b")


class _Population(NamedTuple):
    sources: Sequence[InstanceStore]
    chosen: Selection

    def where(self, condition: str, *values: str) -> "_Population":
        return self._replace(chosen=self.chosen.where(condition, *values))

    def counts(self, group: str = "''") -> Counter[str]:
        query = f"SELECT {group}, count(*) FROM chat_messages m WHERE {self.chosen.condition}"
        counts: Counter[str] = Counter()
        for _, db in self.sources:
            counts.update(dict(db.execute(f"{query} GROUP BY 1", self.chosen.values)))
        return counts

    def slice(self, start: int, stop: int) -> list[tuple[Db, ops.Message]]:
        """Returns the chosen messages from `start` to `stop`, oldest first."""
        query = f"SELECT at, ?, n FROM chat_messages m WHERE {self.chosen.condition} ORDER BY at, n"
        stores = [db for _, db in self.sources]
        each = [db.execute(query, (at, *self.chosen.values)) for at, db in enumerate(stores)]
        keys = [key[1:] for key in itertools.islice(heapq.merge(*each), start, stop)]
        for cursor in each:
            cursor.close(force=True)
        read = [selection.messages(db, (n for i, n in keys if stores[i] is db)) for db in stores]
        return [(stores[i], read[i][n]) for i, n in keys]


def list_(op: ops.ChatList, call: Call) -> Reply[ops.Rows]:
    return _page(_fitting(op, call, op.kind, op.match, op.path), op)


def first(op: ops.ChatFirst, call: Call) -> Reply[ops.Earliest]:
    kind = op.kind or (None if op.match or op.path else "human")
    everyone = _fitting(op, call, kind, op.match, op.path)
    if not (total := everyone.counts().total()):
        return Reply(ops.Earliest(0, None), _NOTHING, status=1)
    [(db, message)] = everyone.slice(0, 1)
    place = f"The first of {total:,}, in session {ids.short(db, message.session)}."
    text = f"{_label(db, message)}: {gist(message.text, _FIRST_CHARS)}\n{place}"
    return Reply(ops.Earliest(total, message), text)


def count(op: ops.ChatCount, call: Call) -> Reply[ops.Counts]:
    everyone = _fitting(op, call, op.kind, op.match)
    sessions = everyone.counts(_GROUPS["session"])
    counts = sessions if op.by == "session" else _grouped(everyone, op.by)
    is_by_time = op.by in _DATE_CHARS
    groups = sorted(counts.items(), key=lambda g: (0 if is_by_time else -g[1], g[0]))
    shown = groups[-_GROUPS_SHOWN:] if is_by_time else groups[:_GROUPS_SHOWN]
    lines = [
        f"{counted(sessions.total(), 'message')} in {counted(len(sessions), 'session')}.",
        columns([(one_line(name), f"{n:,}") for name, n in shown]),
    ]
    if len(groups) > len(shown):
        lines.append(f"{len(groups) - len(shown):,} more; narrow it with --from and --to.")
    result = ops.Counts(sessions.total(), len(sessions), dict(groups))
    return Reply(result, "\n".join(filter(None, lines)))


def _grouped(everyone: _Population, by: str | None) -> Counter[str]:
    if by in _GROUPS:
        return everyone.counts(_GROUPS[by])
    counts: Counter[str] = Counter()
    if by in _DATE_CHARS:
        for quarter, messages in everyone.counts(_QUARTER_HOUR).items():
            counts[day_of(quarter)[: _DATE_CHARS[by]]] += messages
    return counts


def commands(op: ops.ChatCommands, call: Call) -> Reply[ops.Uses]:
    everyone = _fitting(op, call)
    used = everyone.where("m.kind = 'human' AND m.tool LIKE '/%'")
    if name := (op.command or "").strip():
        used = used.where("m.tool = ?", "/" + name.removeprefix("/"))
    counts = used.counts("m.tool")
    if name and not counts and not name.startswith("/"):
        used = everyone.where(f"{_IS_SHELL} AND instr(' ' || m.text || ' ', ?)", f" {name} ")
        counts = +Counter({name: used.counts().total()})
    listed = _page(used, op)
    tally = ", ".join(f"{one_line(command)} {n:,}" for command, n in counts.most_common())
    result = ops.Uses(*astuple(listed.result), dict(counts.most_common()))  # type: ignore[call-arg]
    return Reply(result, f"{tally}\n{listed.text}" if counts else "No such command was used.")


def _fitting(
    op: ops.ChatList | ops.ChatFirst | ops.ChatCount | ops.ChatCommands,
    call: Call,
    kind: str | None = None,
    match: str | None = None,
    path: str | None = None,
) -> _Population:
    chosen = selection.within(call, op.project, op.since, op.until)
    sources = selection.sources(call, op.project)
    if op.session is not None:
        found = ids.resolve(call, op.session)
        sources, chosen = [found.source], chosen.in_session(found.session_id)
    if kind:
        chosen = chosen.where("m.kind = ?", kind)
    if path is not None:
        chosen = selection.touching(call, chosen, path, whole_sessions=False)
    if match is not None:
        chosen = matching(chosen, match, is_strict=bool(_OPERATOR.search(match)))
    return _Population(sources, selection.readable(call, [db for _, db in sources], chosen))


def matching(chosen: Selection, typed: str, *, is_strict: bool = False) -> Selection:
    """Selects by FTS5 syntax. What is not that is taken as words, unless it `is_strict`."""
    condition = "m.n IN (SELECT rowid FROM chat_words WHERE chat_words MATCH ?)"
    return chosen.where(condition, _expression(typed, is_strict))


def _expression(typed: str, is_strict: bool) -> str:
    if not typed.strip():
        raise InputError("--match is empty")
    try:
        return questions.explicit(_JOINED.sub(lambda m: f'"{m[0]}"' if m["bare"] else m[0], typed))
    except InputError:
        if is_strict:
            raise
        return " ".join(f'"{indexed_phrase(word)}"' for word in typed.split())


def _page(everyone: _Population, op: ops.ChatList | ops.ChatCommands) -> Reply[ops.Rows]:
    total = everyone.counts().total()
    page = Page(total, op.page, op.page_size)
    start, stop = page.span.start, page.span.stop
    rows = everyone.slice(start, stop)
    lines = [
        pages.verbatim(_label(db, m), m.text if op.full else gist(m.text, _ROW_CHARS))
        for db, m in rows
    ]
    lines.append(f"{total:,} in total, {len(rows):,} shown, {total - stop:,} remaining.{page.more}")
    result = ops.Rows(total, len(rows), total - stop, op.page, [message for _, message in rows])
    return Reply(result, "\n".join(lines))


def _label(db: Db, message: ops.Message) -> str:
    who = speaker(message.kind, message.tool)
    return f"[{ids.short(db, message.uuid)}] {for_reading(message.at)} {who}"
