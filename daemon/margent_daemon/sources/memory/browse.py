"""`list`: a page of the memories that pass some filters, newest first."""

import itertools
import json
import re
from collections import Counter
from typing import NamedTuple

from msgspec.structs import asdict

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.runtime.lookup import Found
from margent_daemon.sources.memory import gaps, ids, notes, secrets, view
from margent_daemon.sources.memory.anchors import excerpt, freshness, verify
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.store.database import Db
from margent_daemon.store.records import Record, State
from margent_daemon.text.layout import listing
from margent_daemon.text.words import key_of, stems_of, terms_of
from margent_protocol.operations import memory as ops

_LIVE = """
FROM memories INDEXED BY memories_by_time
WHERE (:kind IS NULL OR kind = :kind) AND (:category IS NULL OR category_key = :category)
    AND (:project IS NULL OR project IS NULL OR project = :project)
"""
# The index's column also covers those that are silent because they are secrets.
_MUTED = "SELECT n FROM memories JOIN records USING (n) WHERE muted AND records.body ->> '$.muted'"
_WORDED = "SELECT rowid FROM memory_text WHERE memory_text MATCH :words"
# The expression is that of the index `records_located`, so no body is read. `instr` is quicker
# than GLOB, and spares it most rows.
_PLACES = "lower(' ' || coalesce(body ->> '$.source', '') || coalesce(body ->> '$.paths', ''))"
_LOCATED = f"""
SELECT n FROM records WHERE {_PLACES} > ' ' AND instr({_PLACES}, lower(:text))
    AND {_PLACES} GLOB lower(:place) AND +n NOT IN memory_secrets
UNION ALL SELECT n FROM records WHERE id >= :id AND id < :id || '~'
"""
_SHORTEST_ID = 4
_LONGEST_ENDING = 4  # that stemming takes off, as in "deploym(ent)" or "migrati(on)"
_SHORTEST_STEM = 4

_NONE_YET = "No memories yet. `margent add --term T --value V` adds one."


class _Wanted(NamedTuple):
    kind: str | None
    category: str | None
    project: str | None
    text: str
    muted: bool


class _Row(NamedTuple):
    updated: str
    instance: str
    n: int


def list_(op: ops.List, call: Call) -> Reply[ops.Memories]:
    category, project = op.category and key_of(op.category), call.narrowed_to(op.project)
    wanted = _Wanted(op.kind, category, project, (op.text or "").strip(), op.muted)
    stale = _stale(call, project) if op.stale and not op.forgotten else []
    sources, end = dict(memory_stores(call)), op.offset + op.limit
    total, rows = 0, list[_Row]()
    for instance, db in sources.items():
        if op.forgotten:
            located = (
                {n for (n,) in db.execute(_LOCATED, _clues(wanted.text))} if wanted.text else ()
            )
            found = [
                (record.updated, record.n)
                for record in MEMORIES.in_state(db, State.FORGOTTEN)
                if _passes(record, wanted._replace(text="") if record.n in located else wanted)
                and (not op.stale or freshness.staleness(call, Found(instance, record)))
            ]
            count = len(found)
        else:
            among = [n for name, n in stale if name == instance] if op.stale else None
            count, found = _live(db, wanted, among, end)
        total += count
        rows += [_Row(updated, instance, n) for updated, n in found]
    rows.sort(key=lambda row: row.updated, reverse=True)
    memories = [
        view.shown(call, Found(instance, record))
        for instance, run in itertools.groupby(rows[op.offset : end], lambda row: row.instance)
        for record in MEMORIES.numbered(sources[instance], [row.n for row in run])
    ]
    is_filtered = op.forgotten or op.stale or op.offset or any(wanted)
    empty = "No memory matches." if is_filtered else _NONE_YET
    text = listing([*map(view.listed, memories)], max(total - op.offset, 0), empty)
    return Reply(ops.Memories(total, memories), text)


def _stale(call: Call, project: str | None) -> list[tuple[str, int]]:
    anchored = verify.anchored(call, project)
    return [(each.instance, each.record.n) for each in anchored if freshness.staleness(call, each)]


def _live(
    db: Db, wanted: _Wanted, among: list[int] | None, limit: int
) -> tuple[int, list[tuple[str, int]]]:
    words = " AND ".join(
        "(" + " OR ".join([*(f'"{start}"*' for start in starts), *map('"{}"'.format, stems)]) + ")"
        for starts, stems in _words(wanted.text)
    )
    narrowings = {
        f"{_WORDED} UNION ALL {_LOCATED}" if words else _LOCATED: bool(wanted.text),
        _MUTED: wanted.muted,
        "SELECT value FROM json_each(:among)": among is not None,
    }
    chosen = _LIVE + "".join(f" AND +n IN ({query})" for query, on in narrowings.items() if on)
    values = wanted._asdict() | _clues(wanted.text) | {"words": words, "among": json.dumps(among)}
    total = db.execute(f"SELECT count(*) {chosen}", values).get
    newest = f"SELECT updated, n {chosen} ORDER BY updated DESC, n DESC LIMIT :limit"
    return total, list(db.execute(newest, values | {"limit": min(limit, total)}))


def _clues(text: str) -> dict[str, str | None]:
    """The text as part of a path or source, from the start of a word, and as an id's start."""
    start = "[^a-z0-9]" if text[:1].isalnum() else ""
    literal = re.sub(r"[*?[]", r"[\g<0>]", text)
    return {
        "text": text,
        "place": f"*{start}{literal}*",
        "id": text.lower() if len(text) >= _SHORTEST_ID else None,
    }


def _passes(record: Record[MemoryBody], wanted: _Wanted) -> bool:
    """Applies the filters of `_live` to a record that is not in the index."""
    body = record.body
    is_of_the_sort = (
        not body.shared
        and wanted.kind in (None, body.kind)
        and wanted.category in (None, key_of(body.category or ""))
        and (wanted.project is None or record.project in (None, wanted.project))
        and (body.muted or not wanted.muted)
    )
    if not (is_of_the_sort and wanted.text):
        return is_of_the_sort
    body = secrets.masked(body)
    held = stems_of(" ".join([body.term, *body.cues, body.value, body.category or ""]))
    line, words = f" {' '.join(held)} ", _words(wanted.text)
    return bool(words) and all(
        any(f" {start}" in line for start in starts) or any(stem in held for stem in stems)
        for starts, stems in words
    )


def _words(text: str) -> list[tuple[list[str], list[str]]]:
    """For each word, what a stem may start with, and what it may be.

    The last word may be half typed, and so be longer than its stem without having that stem.
    """
    words = [(sorted(term.forms), list[str]()) for term in terms_of(text)]
    if words and (last := key_of(text).split()[-1]).isalpha():
        shortest = max(_SHORTEST_STEM, len(last) - _LONGEST_ENDING)
        words[-1][0].append(last)
        words[-1][1].extend(last[:end] for end in range(shortest, len(last)))
    return words


def show(op: ops.Show, call: Call) -> Reply[ops.Shown]:
    found = ids.by_id(call, op.id)
    memory = ops.Shown(**asdict(view.shown(call, found)))
    # A source may be any file, even one that the agent's host would not let it read.
    if memory.stale and not secrets.is_kept_from(call):
        memory.source_lines = excerpt.lines_now(call, found.record.body)
    return Reply(memory, view.in_full(memory))


def count_by_kind(call: Call) -> Counter[str]:
    counts: Counter[str] = Counter()
    for _, db in memory_stores(call):
        counts.update(dict(db.execute("SELECT kind, count(*) FROM memories GROUP BY kind")))
    return counts


def count(call: Call) -> dict[str, int]:
    kinds = count_by_kind(call)
    return {
        "memories": kinds.total(),
        **{f"{kind}s": count for kind, count in sorted(kinds.items())},
        "todos": len(notes.stored(call, notes.TODOS)),
        "findings": len(notes.stored(call, notes.FINDINGS)),
        "gaps": len(gaps.open_gaps(call)),
    }
