"""`import`: check the whole file, then merge it in one transaction for each store.

Nothing is committed before the last line is in. A crash between two stores' commits is mended by
importing again. Very many stores are merged a group at a time, after a trial of every group.
"""

import collections
import contextlib
import os
import stat
import tempfile
from collections.abc import Iterator
from typing import BinaryIO

import apsw

from margent_daemon.runtime.backups import back_up
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.memory import permissions
from margent_daemon.store import merge, page_cache, receipts
from margent_daemon.store.database import Db
from margent_daemon.store.migrations import migrate
from margent_daemon.store.portable import Arrival
from margent_daemon.store.stores import GLOBAL, REGISTRY
from margent_daemon.text.layout import counted
from margent_daemon.transfer.export import file_format, records
from margent_daemon.transfer.export.file_format import Reader
from margent_daemon.transfer.export.project_map import ProjectMap
from margent_daemon.transfer.export.staged import Staged, blaming
from margent_protocol.errors import InputError
from margent_protocol.operations import portable as ops

_COUNTS = [
    "added",
    "changed",
    "unchanged",
    "conflicts",
    "erased",
    "conversations",
    "erased_messages",
]
_MOST_STORES = 16  # in a group, since each takes three descriptors
_MUCH_BYTES = 2**18  # of lines, for each store
_PURGED = "SELECT n FROM records WHERE state = 'purged'"


def import_(op: ops.Import, call: Call) -> Reply[ops.Imported]:
    if not op.dry_run:
        words = ["import", op.file, *(["--here"] if op.here else [])]
        permissions.refuse_agent(call, "import records, which may change the user's rules", *words)
    portables = {each.name: each for each in call.core.schema.portables}
    forms = {file_format.RECORD: records.RecordLine} | {
        n: each.form for n, each in portables.items()
    }
    with contextlib.ExitStack() as stack:
        reader = Reader(op.file, stack.enter_context(_opened(op.file, call)), forms)
        waiting = stack.enter_context(tempfile.TemporaryFile(dir=call.core.data))
        staged = Staged(call, reader, waiting, is_here=op.here)
        placing = staged.placing
        names = sorted(set(placing.instances.values()), key=lambda name: (name == GLOBAL, name))
        groups = [names[at : at + _MOST_STORES] for at in range(0, len(names), _MOST_STORES)]
        counts = collections.Counter[str]()
        for group in groups if op.dry_run or len(groups) > 1 else ():
            with contextlib.ExitStack() as trials:
                stores = {name: trials.enter_context(_trial(call, name)) for name in group}
                counts.update(_merge(call, staged, stores))
        if not op.dry_run:
            counts = _store(call, staged, groups, is_much=waiting.tell() > _MUCH_BYTES * len(names))
    result = ops.Imported(
        dry_run=op.dry_run,
        instances=placing.instances,
        notes=placing.notes(),
        **{name: counts[name] for name in _COUNTS},
    )
    return Reply(result, _told(result, names, call))


def _store(
    call: Call, staged: Staged, groups: list[list[str]], *, is_much: bool
) -> collections.Counter[str]:
    counts = collections.Counter[str]()
    for number, group in enumerate(groups or [[]]):
        call.commit()
        for name in group:
            back_up(call, name, "before-import", if_changed=True)
            if is_much:
                call.core.stores.open(name).expect_much()
        counts.update(merged := _merge(call, staged, {name: call.write(name) for name in group}))
        if number == 0:  # so that importing again finds the same instances
            staged.placing.register(call.write(REGISTRY))
        for name in group if merged["erased"] or merged["erased_messages"] else ():
            call.after_commit(call.core.stores.open(name).scrub)
    return counts


def _opened(typed: str, call: Call) -> BinaryIO:
    try:
        status = os.stat(path := call.path(typed))
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{typed} is not a regular file")
        if status.st_size > file_format.LARGEST_FILE:
            raise InputError(f"{typed} is over {file_format.LARGEST_FILE // 10**9} GB")
        return open(path, "rb")
    except OSError as error:
        raise InputError(f"{typed} cannot be read: {error.strerror}") from None


@contextlib.contextmanager
def _trial(call: Call, name: str) -> Iterator[Db]:
    """The store, or an empty stand-in, with all that is done to it undone afterwards."""
    if store := call.core.stores.find(name):
        with store.writing(durable=False) as db:
            db.execute("SAVEPOINT trial")
            yield db
            db.execute("ROLLBACK TO trial")
        return
    with contextlib.closing(apsw.Connection("")) as db:
        migrate(db, call.core.stores.format_of(name).migrations, back_up=None)
        with db:
            yield db


def _merge(call: Call, staged: Staged, stores: dict[str, Db]) -> collections.Counter[str]:
    with contextlib.ExitStack() as stack:
        for db in stores.values():
            stack.enter_context(page_cache.enlarged(db, page_cache.MOST_KIB // len(stores)))
        return _merge_lines(call, staged, stores)


def _merge_lines(call: Call, staged: Staged, stores: dict[str, Db]) -> collections.Counter[str]:
    portables = {each.name: each for each in call.core.schema.portables}
    arrival = Arrival(call.stamp(), staged.placing.project, is_replica=False)
    counts, kinds = collections.Counter[str](), call.core.schema.kinds
    for db in stores.values():
        _rebind(db, staged.placing, kinds)
    before = {name: (_last_number(db), set(db.execute(_PURGED))) for name, db in stores.items()}
    for line in staged.lines({name: each.form for name, each in portables.items()}, stores):
        db = stores[line.instance]
        with blaming(staged.reader, line):
            if line.item == file_format.RECORD:
                counts.update(vars(merge.merge(db, [line.content], kinds)))
            elif (portable := portables[line.item]).is_erasure:
                counts["erased_messages"] += _messages_in(db)
                portable.merge(db, line.content, arrival)
                counts["erased_messages"] -= _messages_in(db)
            elif portable.merge(db, line.content, arrival):
                counts["conversations"] += portable.is_conversation
    for name, (last, purged) in before.items():
        if erased := sum(n <= last for (n,) in set(stores[name].execute(_PURGED)) - purged):
            counts["erased"] += erased
            receipts.erase_all(stores[name])
    return counts


def _last_number(db: Db) -> int:
    return db.execute("SELECT max(n) FROM records").get or 0


def _rebind(db: Db, placing: ProjectMap, kinds: merge.Kinds) -> None:
    """Moves records to their project's new id, which a merge would leave unchanged."""
    for project in placing.replaced():
        for history in merge.histories(db, "project = ?", (project,)):
            merge.remove(db, history.id, kinds)
            merge.merge(db, [merge.with_projects(history, placing.ids)], kinds)


def _messages_in(db: Db) -> int:
    return db.execute("SELECT sum(messages) FROM chat_sessions").get or 0


def _told(result: ops.Imported, names: list[str], call: Call) -> str:
    if not names:
        return "The export holds nothing."
    parts = [
        counted(result.added, "new record"),
        f"{result.changed:,} changed",
        f"{result.unchanged:,} already here",
    ]
    parts += [counted(result.conversations, "conversation")] if result.conversations else []
    verb = "This would import" if result.dry_run else "Imported"
    told = [f"{verb} into {', '.join(names)}: {', '.join(parts)}."]
    if result.erased or result.erased_messages:
        gone = (
            f"{counted(result.erased, 'record')} and {counted(result.erased_messages, 'message')}"
        )
        told.append(f"Erased where the export was made, and so here too: {gone}.")
        told += [f"The backup {each.id} still holds them." for each in call.backups.values()]
    if result.conflicts:
        told.append(f"Changed on both sides: {result.conflicts:,}. `margent review` shows them.")
    return "\n".join([*told, *result.notes])
