"""`chat parity` and `chat import-missing`: this store beside another."""

import contextlib
import shlex
from collections.abc import Iterator
from pathlib import Path

import apsw

from margent_daemon.indexing.throttle import paced
from margent_daemon.projects import registry
from margent_daemon.projects.registry import Use
from margent_daemon.runtime.backups import back_up
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.conversations import copy
from margent_daemon.store.database import Db
from margent_daemon.store.stores import STORE_FILE
from margent_daemon.text.layout import columns, counted
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.operations import chat_upkeep as ops

_SESSIONS_SHOWN = 10


def parity(op: ops.ChatParity, call: Call) -> Reply[ops.Parity]:
    db = call.read(call.instance)
    with _other_store(call, op.old) as old:
        sessions = _compared(call, old)
    gaps = [ops.SessionGap(s.id, len(s.missing)) for s in sessions if s.missing]
    gaps.sort(key=lambda gap: -gap.missing)
    missing = sum(gap.missing for gap in gaps)
    shared, erased = sum(s.shared for s in sessions), sum(s.erased for s in sessions)
    here = db.execute("SELECT count(*) FROM chat_messages").get if db else 0
    result = ops.Parity(shared + missing + erased, shared, missing, erased, here - shared, gaps)
    lines = [
        f"{op.old} has {counted(result.old, 'message')}: {shared:,} also here, {missing:,} missing"
        f", {erased:,} erased here. Only here: {result.only_here:,}."
    ]
    if gaps:
        lines.append(
            columns([(g.session, f"{g.missing:,} missing") for g in gaps[:_SESSIONS_SHOWN]])
        )
        if more := len(gaps[_SESSIONS_SHOWN:]):
            lines.append(f"and {counted(more, 'more session')}")
        lines.append(f"To copy them: margent chat import-missing --old {shlex.quote(op.old)}")
    return Reply(result, "\n".join(lines), status=int(bool(gaps)))


def import_missing(op: ops.ChatImportMissing, call: Call) -> Reply[ops.MissingImported]:
    with _other_store(call, op.old) as old:
        compared = _compared(call, old)
        lacking, erased = [s for s in compared if s.missing], sum(s.erased for s in compared)
        left_out = f" Left out {counted(erased, 'message')} erased here." if erased else ""
        if not lacking:
            return Reply(ops.MissingImported(0, 0, erased, None), f"Nothing is missing.{left_out}")
        call.core.projects.claim(call.checkout, Use.CONVERSED)
        here = call.checkout.project.id
        known = {project.id for project in registry.projects(call.registry())}
        call.core.stores.open(call.instance)
        backup = (made := back_up(call, call.instance, "before-import")) and made.path
        imported = 0
        for done, session in enumerate(paced(call, lacking)):
            call.progress("Importing conversations", done, len(lacking))
            db = call.write(call.instance)
            # An ingest or an erasure may have come in between.
            current = copy.compare_session(old, db, session.n, session.id)
            copy.copy(old, db, current, lambda project: project if project in known else here)
            imported += len(current.missing)
    what = f"{counted(imported, 'message')} of {counted(len(lacking), 'conversation')}"
    result = ops.MissingImported(imported, len(lacking), erased, str(backup))
    return Reply(result, f"Imported {what}.{left_out} The backup is {backup}")


def _compared(call: Call, old: Db) -> list[copy.Comparison]:
    total, sessions = old.execute("SELECT count(*) FROM chat_sessions").get, []
    for done, session in enumerate(copy.compare(old, call.read(call.instance))):
        call.progress("Comparing conversations", done, total)
        sessions.append(session)
    return sessions


@contextlib.contextmanager
def _other_store(call: Call, typed: str) -> Iterator[Db]:
    path = Path(call.path(typed))
    if path.is_dir():
        path /= STORE_FILE
    if not path.is_file():
        raise NotFoundError(f"there is no file {path}")
    # Even a read-only connection would leave a log and its index beside a store that has none.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
    try:
        with contextlib.closing(apsw.Connection(f"{path.as_uri()}?{mode}", flags)) as old, old:
            if not old.table_exists("main", "chat_messages"):
                raise InputError(f"{typed} is not a Margent store that holds conversations")
            known = call.core.stores.format_of(call.instance).migrations[-1].number
            if old.pragma("user_version") > known:
                raise InputError(f"{typed} was written by a newer Margent; upgrade to read it")
            yield old
    except (apsw.NotADBError, apsw.CantOpenError) as error:
        raise InputError(f"{typed} cannot be read as a Margent store: {error}") from None
