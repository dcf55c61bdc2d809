"""Checking the documents' index, and making it anew from files and records."""

import json
import os

from margent_daemon.indexing import rebuild
from margent_daemon.indexing.rebuild import Index
from margent_daemon.projects import registry
from margent_daemon.runtime.call import Call
from margent_daemon.sources.docs import followed, refresh, update, writer
from margent_daemon.sources.docs.added_nodes import NODES
from margent_daemon.store.database import Db

_CHUNKS = """
SELECT c.n, c.text, d.trail, d.given, f.path, f.title
FROM docs_chunks c JOIN docs_nodes d ON d.n = c.node JOIN docs_files f ON f.n = d.file
"""


def _is_whole(db: Db) -> bool:
    has_words = rebuild.have_equal_rows(db, "docs_chunks", "docs_words_docsize")
    authored = "docs_nodes WHERE file IS NULL"
    return has_words and rebuild.have_equal_rows(db, authored, rebuild.live(NODES))


def _files_behind(call: Call, db: Db) -> int:
    count = 0
    for one in followed.every(db):
        for checkout in registry.checkouts(call.registry(), "root = ?", one.root):
            if os.path.isdir(one.root) and (found := update.listing(call, checkout, one.paths)):
                failures = followed.failures(db, one.project)
                known = writer.stamps(db, one.project) | {f: failures[f].stamp for f in failures}
                count += len({file for file, _ in known.items() ^ found.stamps.items()})
    return count


def _rebuild(call: Call, instance: str) -> None:
    """Rebuilds the index, from the stored chunks first, in case their folder is away."""
    db = call.write(instance, durable=False)
    rebuild.empty_words(db, "docs_words")
    for (node,) in list(db.execute("SELECT n FROM docs_nodes WHERE file IS NULL")):
        writer.remove_node(db, node)
    db.execute(f"DELETE FROM docs_chunks WHERE n NOT IN (SELECT n FROM ({_CHUNKS}))")
    for chunk, text, trail, given, path, title in list(db.execute(_CHUNKS)):
        name = writer.name_of(path, title)
        about = writer.words_about(json.loads(trail), writer.Given(*json.loads(given)), name)
        writer.add_words(db, chunk, about, text)
    for record in NODES.in_state(db):
        NODES.index(db, record)
    db.execute("UPDATE docs_files SET stamp = ''; DELETE FROM docs_failures")
    for one in followed.every(db):
        refresher = refresh.refresher_of(call, instance, one.project)
        with refresher.held(call):
            refresher.catch_up(call)


INDEX = Index("documents", _is_whole, _rebuild, _files_behind)
