"""The last step of an erasure: clearing what quoted the text, and naming what still holds it."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

import apsw

from margent_daemon.admin.erasure import copies, logs
from margent_daemon.admin.erasure.logs import Clues, Erased
from margent_daemon.runtime.backups import JOB
from margent_daemon.runtime.call import Call
from margent_daemon.store import receipts, snapshots
from margent_daemon.store.backup_folder import Backup
from margent_daemon.store.database import DAMAGE, Db
from margent_daemon.store.stores import GLOBAL, REGISTRY, STORE_FILE, is_mirror
from margent_daemon.text.layout import counted, gist
from margent_daemon.text.phrases import Phrases
from margent_protocol import address
from margent_protocol.errors import DamagedError
from margent_protocol.operations import sync, team

_NAMES_CHARS = 300
# Backups and sync's repository are named apart. The others hold nothing of a user's.
_UNSEARCHED = (address.BACKUPS, "backups", sync.FOLDER, "models", address.LOCK)
_OF_PROJECT = "SELECT 1 FROM records WHERE project = ?1 AND body != '{}' LIMIT 1"
_CHAT_OF_PROJECT = "SELECT 1 FROM chat_sessions WHERE project = ?1 LIMIT 1"
_RECORD_TEXTS = """
SELECT type, id, body FROM records WHERE body != '{}' UNION ALL
SELECT type, record, v.body FROM revisions v JOIN records r ON r.id = record
WHERE v.body != '{}' AND v.id != r.revision
"""
_WORD_INDEXES = "SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL TABLE % USING fts5%'"


def clear(
    call: Call, clues: Clues, erased: Erased, backups: Sequence[Backup], changed: Sequence[str]
) -> list[str]:
    """Commits the call, clears the traces, and returns a line for each place that keeps the text.

    `backups` are known to keep it. `changed` are the stores from which it has just gone.
    """
    call.commit()
    stores, scope = call.core.stores, [*dict.fromkeys([*clues.instances, GLOBAL, REGISTRY])]
    stale = [*changed, *(_mirrors(call) if erased.records else ())]
    for name in scope:
        with contextlib.suppress(DamagedError):  # which `traces.told` names
            if store := stores.find(name):
                with store.writing() as db:  # not the call's, which might back it up first
                    if logs.erase(db, clues) or changed:
                        receipts.erase_all(db)
                        stale.append(name)
    unwritten = [name for name in dict.fromkeys(stale) if not _rewritten(call, name)]
    call.core.jobs.wait_for(JOB, copies.DAILY_SECONDS)
    with call.core.stores.backups.lock:
        files = [each for each in stores.backups.files() if each not in backups]
        backups = [*backups, *(b for b in files if b.store in scope and not _cleared(b, clues))]
    backups += [each for each in _backups_with(call, clues.phrases) if each not in backups]
    lines = copies.told(call, backups, erased)
    if clues.phrases:
        lines += [*_stores_with(call, clues.phrases), *_files_with(call, clues.phrases)]
    lines += [
        f"A long read keeps old pages in {stores.path_of(name)} until `margent service stop`."
        for name in unwritten
    ]
    return lines


def of_project(call: Call, project: str, instance: str) -> list[str]:
    """Ends `projects forget`. It commits the call, and returns lines for the answer."""
    call.commit()
    if store := call.core.stores.find(instance):
        with store.writing() as db:
            for (index,) in db.execute(_WORD_INDEXES).fetchall():  # deleted words stay until this
                db.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")

    def holds(backup: Db) -> bool:
        return any(
            backup.execute(query, (project,)).get for query in (_OF_PROJECT, _CHAT_OF_PROJECT)
        )

    backups = copies.holding(call, holds, Phrases([project]))
    return clear(call, Clues([instance], project=project), Erased([instance]), backups, [instance])


def of_instance(call: Call, name: str) -> list[str]:
    """Ends `instances remove`. It commits the call, and returns lines for the answer."""
    backups = call.core.stores.backups.files(name)
    return clear(call, Clues([], removed=name), Erased([name]), backups, [REGISTRY])


def _mirrors(call: Call) -> list[str]:
    found = (call.core.data / team.FOLDER).glob(f"*/{STORE_FILE}")
    return [f"{team.FOLDER}/{path.parent.name}" for path in sorted(found)]


def _rewritten(call: Call, name: str) -> bool:
    store = call.core.stores.find(name)
    return not store or store.rewrite()


def _cleared(backup: Backup, clues: Clues) -> bool:
    """Erases the traces in a backup. False if it has some that stay."""
    if backup.is_damaged or (clues.project and backup.store != REGISTRY):
        return True  # a forgotten project's backup is there to bring all of it back

    def erase(db: Db) -> bool:
        return logs.erase(db, clues) | (backup.store == REGISTRY and _drop_verdicts(db))

    try:
        copies.erase_in(backup, erase)
    except DAMAGE:
        return True  # its bytes are searched
    except (apsw.Error, OSError):
        return False
    return True


def _drop_verdicts(db: Db) -> bool:
    """Empties the guard's log in a backup, which only earlier versions put there."""
    db.execute("DELETE FROM verdicts")
    return db.changes() > 0


def _backups_with(call: Call, phrases: Phrases) -> list[Backup]:
    if not phrases:
        return []

    def holds(db: Db) -> bool:
        return bool(_tables_with(call, db, phrases))

    return copies.holding(call, holds, phrases, with_registry=True)


def _tables_with(call: Call, db: Db, phrases: Phrases) -> set[str]:
    """Searches by rows, since a file may split a text between pages."""
    found = set()
    for table in snapshots.tables(db):
        call.end_if_cancelled()
        if "_vectors" in table:
            continue
        with contextlib.closing(db.execute(f'SELECT * FROM "{table}"')) as rows:
            if any(phrases.are_in(*row) for row in rows):
                found.add(table)
    return found


def _stores_with(call: Call, phrases: Phrases) -> list[str]:
    lines, stores = [], call.core.stores
    for name in [*stores.names(), *_mirrors(call), REGISTRY]:
        with contextlib.suppress(DamagedError):
            if (db := call.read(name)) and (tables := _tables_with(call, db, phrases)):
                what = _described(db, name, tables, phrases)
                lines.append(f"The text is also in {stores.path_of(name)}: {what}.")
        call.commit()
    return lines


def _described(db: Db, store: str, tables: set[str], phrases: Phrases) -> str:
    """What holds the text in a store, and how to erase it. It quotes nothing."""
    if is_mirror(store):
        return "a copy of a repository's shared memories, which follows its files"
    if store == REGISTRY:
        return "the names of projects, folders or remotes"
    parts = []
    if tables & {"records", "revisions"}:
        rows = db.execute(_RECORD_TEXTS)
        held = {f"{kind} {id_}": kind for kind, id_, body in rows if phrases.are_in(body)}
        advice = " (`margent forget ID`, then `purge`)" if "memory" in held.values() else ""
        parts += [gist(", ".join(held), _NAMES_CHARS) + advice] if held else []
    if "chat_messages" in tables:
        texts = db.execute("SELECT text FROM chat_messages")
        amount = counted(sum(phrases.are_in(text) for (text,) in texts), "message")
        parts.append(f"{amount} (`margent chat forget --match TEXT --instance {store}`)")
    if any(table.startswith(("docs_", "code_")) for table in tables):
        parts.append("the index of the project's files")
    return "; ".join(parts) or f"its tables {', '.join(sorted(tables))}"


def _files_with(call: Call, phrases: Phrases) -> list[str]:
    """Names the logs, reports and other plain files. Opening a store's would drop its locks."""

    def is_plain(path: Path) -> bool:
        parts = path.relative_to(call.core.data).parts
        is_apart = parts[0] in _UNSEARCHED
        is_store = path.name.startswith((STORE_FILE, REGISTRY))
        return path.is_file() and not (is_apart or is_store)

    files = filter(is_plain, sorted(call.core.data.rglob("*")))
    return [f"The text is also in {file}." for file in files if copies.has_any(file, phrases)]
