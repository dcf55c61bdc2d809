"""`export`: one snapshot of each store, written to a file that appears whole or not at all."""

import collections
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from margent_daemon.projects.peer_projects import Known
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.conversations.documents import Screen
from margent_daemon.sources.conversations.portable import without_withheld
from margent_daemon.store import merge, page_cache
from margent_daemon.store.database import Db
from margent_daemon.store.records import State
from margent_daemon.store.stores import GLOBAL, REGISTRY
from margent_daemon.text.layout import counted
from margent_daemon.transfer.export import file_format, markdown, records
from margent_daemon.transfer.export.file_format import Line
from margent_protocol import VERSION
from margent_protocol.errors import InputError
from margent_protocol.files import replacing
from margent_protocol.operations import portable as ops

_RECORDS_PER_PROGRESS = 1_000


def export(op: ops.Export, call: Call) -> Reply[ops.Exported]:
    path = _target(op, call)
    format_ = op.format or ("markdown" if path.suffix.lower() in (".md", ".markdown") else "jsonl")
    stores = call.core.stores
    names = {call.instance, *(stores.names() + stores.aside() if op.all else ())}
    sources = call.stores(*sorted(names - {GLOBAL, REGISTRY}))
    counts = collections.Counter[str]()

    def content() -> Iterator[Line]:
        header = file_format.Header(
            file_format.FORMAT, VERSION, call.now(), call.checkout.project.id, op.all
        )
        yield Line(0, file_format.HEADER, call.instance, header)
        yield from _projects(call, [db for _, db in sources], names, op.conversations)
        for instance, db in sources:
            yield from _items(call, instance, db, op.conversations, counts)
        yield Line(0, file_format.END, call.instance, file_format.End())

    if format_ == "markdown":
        pieces = (piece.encode() for piece in markdown.pieces(content(), str(call.core.data)))
    else:
        pieces = (file_format.encoded(*line[1:]) for line in content())
    try:
        with replacing(path, is_private=True) as file, contextlib.ExitStack() as stack:
            for _, db in sources:
                stack.enter_context(page_cache.enlarged(db))
            file.writelines(pieces)
            if (size := file.tell()) > file_format.LARGEST_FILE:
                raise InputError("it would be too large to import; export one instance at a time")
    except OSError as error:
        raise InputError(f"{op.file} cannot be written: {error.strerror}") from None
    held = [instance for instance, _ in sources]
    totals = counts["records"], counts["memories"], counts["conversations"]
    result = ops.Exported(str(path), format_, held, *totals, size)
    return Reply(result, _told(op, result))


def _told(op: ops.Export, result: ops.Exported) -> str:
    what = counted(result.memories, "memory", "memories")
    if result.format == "jsonl":
        what += f", {counted(result.records - result.memories, 'other record')}"
    if op.conversations:
        what += f", {counted(result.conversations, 'conversation')}"
    source = f" from {', '.join(result.instances)}" if result.instances else ""
    more = "" if op.conversations else " Conversations are left out without --conversations."
    return f"Wrote {what}{source} to {op.file}.{more}"


def _target(op: ops.Export, call: Call) -> Path:
    if op.file in ("", "-") or os.path.normpath(op.file).startswith(("/dev/std", "/dev/fd/")):
        raise InputError("give the name of a file; an export cannot go to standard output")
    path = Path(call.path(op.file))
    if path.is_relative_to(call.core.data.resolve()):
        raise InputError(f"{op.file} is inside Margent's data folder; keep an export elsewhere")
    try:
        if op.file.endswith("/") or (path.exists() and not path.is_file()):
            raise InputError(f"{op.file} is a folder or a device; give the name of a file")
        if path.exists() and not (op.force or _is_replaceable(path)):
            raise InputError(f"{op.file} exists and is not an export; add --force to replace it")
    except OSError as error:
        raise InputError(f"{op.file} cannot be written: {error.strerror}") from None
    return path


def _is_replaceable(path: Path) -> bool:
    with path.open("rb") as file, file_format.as_text(file) as text:
        try:
            first = text.readline(file_format.LONGEST_HEADER)
        except UnicodeError:
            return False
    return not first or file_format.is_header(first) or first.rstrip() == markdown.TITLE


def _projects(call: Call, stores: list[Db], names: set[str], with_chat: bool) -> Iterator[Line]:
    """Yields the projects of these instances, and the others that their contents name."""
    query = "SELECT project FROM records UNION SELECT body ->> 'source_project' FROM records"
    query += (
        " UNION SELECT project FROM chat_sessions UNION SELECT project FROM chat_files"
        if with_chat
        else ""
    )
    named = {id_ for db in stores for (id_,) in db.execute(query)}
    known = Known(call.registry(), call.home)
    for project in known.projects.values():
        if project.instance in names or project.id in named:
            content = file_format.Project(project.id, project.name, *known.identity_of(project))
            yield Line(0, file_format.PROJECT, project.instance, content)


def _items(
    call: Call, instance: str, db: Db, with_chat: bool, counts: collections.Counter[str]
) -> Iterator[Line]:
    # In the order of their adding, which breaks ties in lists and searches.
    numbers = [n for (n,) in db.execute("SELECT n FROM records ORDER BY n")]
    for done, n in enumerate(numbers):
        if done % _RECORDS_PER_PROGRESS == 0:
            call.progress(f"Exporting {instance}", done, len(numbers))
        (record,) = map(records.line_of, merge.histories(db, "n = ?", (n,)))
        counts["records"] += 1
        counts["memories"] += (record.type, record.state) == ("memory", State.LIVE)
        yield Line(0, file_format.RECORD, instance, record)
    screen = Screen(call)
    for portable in call.core.schema.portables:
        for item in portable.read(db, {}) if with_chat or not portable.is_conversation else ():
            call.end_if_cancelled()
            counts["conversations"] += portable.is_conversation
            yield Line(0, portable.name, instance, without_withheld(screen, db, item))
