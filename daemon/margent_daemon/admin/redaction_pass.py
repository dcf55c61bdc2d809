"""Redacting again, once, the conversations that a store held before the rules were improved.

Progress is saved with each batch, so the pass resumes wherever a daemon's exit leaves it.
"""

import contextlib
import functools
import itertools
import shlex
from collections.abc import Iterator
from pathlib import Path

import apsw

from margent_daemon.indexing.throttle import paced
from margent_daemon.runtime import backup_marks
from margent_daemon.runtime.call import Call, Caller
from margent_daemon.runtime.core import Core
from margent_daemon.sources.concepts import erasure, evidence
from margent_daemon.sources.concepts.bodies import LEARNT
from margent_daemon.sources.conversations import redaction
from margent_daemon.store import receipts, snapshots
from margent_daemon.store.database import Db
from margent_daemon.store.records import Stamp
from margent_daemon.text.layout import counted
from margent_protocol.errors import StoreError
from margent_protocol.operations.health import Check

JOB = "redaction"

_TAUGHT = """
SELECT c.id, c.name FROM concept_evidence e JOIN concepts c ON c.id = e.subject
WHERE e.source = ? AND c.origin = ?
"""


def start(core: Core) -> None:
    """Starts the pass over every store that awaits it, as a job. It returns at once."""
    if not core.jobs.is_running(JOB):
        core.jobs.start(JOB, functools.partial(_run_everywhere, core))


def resume(call: Call, *_: object) -> None:
    """Goes on with the caller's store in the background, if the pass has not finished it."""
    if not call.core.jobs.is_running(JOB):
        call.in_background(f"{JOB} {call.instance}", lambda job: run(job, job.instance))


def run(call: Call, instance: str) -> None:
    """Redacts one store's conversations if it awaits that, and leaves no trace of the old text."""
    db = call.read(instance)
    is_pending = db and redaction.is_pending(db)
    call.commit()
    if not is_pending:
        return
    store = call.core.stores.open(instance)
    _redact_messages(call, instance)
    _redact_sessions(call, instance)
    db = call.read(instance)
    state = db and redaction.progress(db)
    call.commit()
    if state and state.changed and not _scrub(call, instance):
        return  # a long read holds on to the old pages, so the next start tries again
    if call.core.stores.open(instance) is not store:
        return  # a restore has put another in its place
    redaction.finish(call.write(instance))
    call.commit()
    if state and state.changed:
        backup_marks.make_due(call.core, instance)


def check(call: Call) -> Iterator[Check]:
    """Names the stores that await the pass, and the backups that hold what it took out."""
    stores, stale = call.core.stores, []
    for name in stores.names():
        with contextlib.suppress(StoreError, apsw.Error):
            state = (db := call.read(name)) and redaction.progress(db)
            if state and not state.is_finished:
                yield Check(
                    "redaction", "note", f"conversations in {name} are being redacted again"
                )
            elif state and state.changed:
                stale += [each.id for each in stores.backups.sound(name) if _awaits(each.path)]
    if stale:
        summary = f"conversations in {counted(len(stale), 'older backup')} have secrets in clear"
        command = shlex.join(["margent", "backup", "delete", *stale, "--yes"])
        yield Check("redaction", "note", summary, fix=f"margent backup && {command}")


def _run_everywhere(core: Core) -> None:
    for name in core.stores.names():
        if _awaits(core.stores.path_of(name)):
            caller = Caller(str(core.data), {}, name, "job")
            # One that is damaged or busy must not hold up the others.
            with contextlib.suppress(StoreError), Call(core, caller).transaction() as call:
                run(call, name)


def _awaits(path: Path) -> bool:
    """Looks into the file without opening it as a store, which would migrate it and stay open."""
    with contextlib.suppress(apsw.Error), snapshots.connect(path) as db:
        return redaction.is_pending(db)
    return False


def _redact_messages(call: Call, instance: str) -> None:
    for _ in paced(call, itertools.count()):
        db = call.read(instance)
        batch, stamp = db and redaction.next_batch(db), call.stamp()
        call.commit()
        if not batch:
            return
        db = call.write(instance, durable=False)
        if redaction.store_batch(db, batch):
            for change in batch.changes:
                _unlearn(db, change, stamp)


def _unlearn(db: Db, change: redaction.Change, stamp: Stamp) -> None:
    """Purges the concepts that were named after what a message has lost."""
    source = evidence.MESSAGE + change.uuid
    old, new = change.old.casefold(), change.new.casefold()
    doomed = [
        id_
        for id_, name in db.execute(_TAUGHT, (source, LEARNT))
        if any(word in old and word not in new for word in name.casefold().split())
    ]
    erasure.purge(db, doomed, stamp)
    # Evidence holds a hash of a name, from which a short password could be guessed.
    db.execute(
        "DELETE FROM concept_evidence WHERE source = ?"
        " AND subject NOT IN (SELECT id FROM concepts) AND subject NOT IN"
        " (SELECT id FROM concept_links)",
        (source,),
    )


def _redact_sessions(call: Call, instance: str) -> None:
    db = call.read(instance)
    ids = redaction.sessions(db) if db else []
    call.commit()
    for id_ in paced(call, ids):
        db = call.write(instance, durable=False)
        if changed := redaction.redact_session(db, id_):
            redaction.count(db, changed)


def _scrub(call: Call, instance: str) -> bool:
    """Whether the old text has left the index, the kept answers, the log and every page."""
    for step in paced(call, itertools.count()):
        if not redaction.merge_words(call.write(instance, durable=False), is_first=not step):
            break
    receipts.erase_all(call.write(instance))
    call.commit()
    return call.core.stores.open(instance).rewrite()
