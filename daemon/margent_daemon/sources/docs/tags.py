"""Each node's tags. They depend on every document, so they are chosen when next asked for."""

import json
from collections.abc import Iterator

from margent_daemon.indexing.throttle import paced
from margent_daemon.runtime.call import Call
from margent_daemon.sources.docs import keywords, nodes, writer
from margent_daemon.sources.docs.keywords import Keywords
from margent_daemon.store.database import Db
from margent_daemon.store.write_lock import BusyError

_BATCH = 500


def refresh(call: Call, *, even_if_current: bool = False) -> None:
    """Chooses tags anew where documents changed, unless the store is busy. Commits the call."""
    for instance in [name for name, _ in call.stores()]:
        db = call.read(instance)
        if db and (even_if_current or db.execute("SELECT tagged != writes FROM docs_state").get):
            try:
                _choose(call, instance, db)
            except BusyError:
                if even_if_current:
                    raise


def stored(db: Db) -> dict[int, Keywords]:
    """Returns the stored keywords, by node."""
    rows = db.execute("SELECT node, tags, triggers FROM docs_tags")
    return {node: Keywords(json.loads(tags), json.loads(triggers)) for node, tags, triggers in rows}


def _choose(call: Call, instance: str, db: Db) -> None:
    writes, every = writer.writes(db), nodes.select(db)

    def texts() -> Iterator[tuple[int, str, str]]:
        for node in every:
            call.end_if_cancelled()
            if text := nodes.text_of(db, node):
                yield node.n, " ".join(node.trail[-1:]), text

    found = keywords.chosen(texts())
    rows = []
    for node in every:
        both = zip(node.given, found.get(node.n, Keywords([], [])), strict=True)
        rows.append((node.n, *(json.dumps(list(dict.fromkeys([*a, *b]))) for a, b in both)))
    for start in paced(call, range(0, len(rows), _BATCH)):
        batch = rows[start : start + _BATCH]
        call.write(instance, durable=False).executemany(
            "REPLACE INTO docs_tags VALUES (?, ?, ?)", batch
        )
    call.write(instance, durable=False).execute("UPDATE docs_state SET tagged = ?", (writes,))
    call.commit()
