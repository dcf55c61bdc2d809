"""Checking the code graph, and making it anew from the files."""

import os

from margent_daemon.indexing import rebuild
from margent_daemon.indexing.project_files import ProjectFiles
from margent_daemon.indexing.rebuild import Index
from margent_daemon.projects import registry
from margent_daemon.projects.registry import Checkout
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code import rows
from margent_daemon.sources.code.discovery import is_scanned
from margent_daemon.sources.code.refresh import refresher_of
from margent_daemon.sources.code.update import stamp_and_size
from margent_daemon.store.database import Db


def _is_whole(db: Db) -> bool:
    dangling = "SELECT 1 FROM code_files WHERE parse NOT IN (SELECT n FROM code_parses)"
    has_names = rebuild.have_equal_rows(db, "code_parses", "code_names_docsize")
    return has_names and not db.execute(f"{dangling} AND parse IS NOT NULL LIMIT 1").get


def _files_behind(call: Call, db: Db) -> int:
    count = 0
    for n, checkout in _present(call, db).items():
        known = dict(db.execute("SELECT path, stamp FROM code_files WHERE checkout = ?", (n,)))
        files = ProjectFiles(call, checkout).walk(is_scanned)
        found = {file: stamp_and_size(status)[0] for file, status in files}
        count += sum(known.get(file) != found.get(file) for file in known.keys() | found.keys())
    return count


def _rebuild(call: Call, instance: str) -> None:
    db = call.write(instance, durable=False)
    rebuild.empty_words(db, "code_names")
    for table in ("code_parses", "code_files", "code_edges", "code_packages"):
        db.execute(f"DELETE FROM {table}")
    db.execute("UPDATE code_checkouts SET is_linked = 0, shape = random()")
    checkouts = _present(call, db)
    call.commit()
    for checkout in checkouts.values():
        refresher = refresher_of(call, instance, checkout)
        with refresher.held(call):
            refresher.catch_up(call, walk=True)


def _present(call: Call, db: Db) -> dict[int, Checkout]:
    return {
        scanned.n: checkout
        for scanned in rows.checkouts(db)
        for checkout in registry.checkouts(call.registry(), "root = ?", scanned.root)
        if os.path.isdir(scanned.root)
    }


INDEX = Index("code", _is_whole, _rebuild, _files_behind)
