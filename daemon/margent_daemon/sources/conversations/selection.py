"""Which messages a read is about, as a condition on `chat_messages m`, and fetching them."""

import json
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from margent_daemon.runtime.call import Call, InstanceStore
from margent_daemon.sources.conversations import documents, periods
from margent_daemon.store.database import AMONG, Db
from margent_protocol.errors import InputError
from margent_protocol.operations.chat import Message

IS_SPOKEN = "kind IN ('human', 'assistant')"


class Selection(NamedTuple):
    condition: str = "1"
    values: tuple[str | int, ...] = ()

    def where(self, condition: str, *values: str | int) -> "Selection":
        return Selection(f"{self.condition} AND {condition}", (*self.values, *values))

    def in_session(self, id_: str) -> "Selection":
        return self.where("m.session = (SELECT n FROM chat_sessions WHERE id = ?)", id_)


EVERYTHING = Selection()


def sources(call: Call, project: str | None, *, everywhere: bool = False) -> list[InstanceStore]:
    """The stores to read. A project that is asked for may be kept in another instance."""
    instances = call.core.stores.names() if everywhere else [call.instance]
    if project is not None and not call.chosen_instance:
        instances.append(call.project_named(project).instance)
    return call.stores(*instances)


def within(call: Call, project: str | None, since: str | None, until: str | None) -> Selection:
    """Selects by project and period. A session also belongs to the projects that it touched."""
    chosen, now = EVERYTHING, call.core.clock()
    if project_id := call.narrowed_to(project):
        chosen = chosen.where(
            "m.session IN (SELECT n FROM chat_sessions WHERE project = ?"
            " UNION SELECT session FROM chat_files WHERE project = ?)",
            project_id,
            project_id,
        )
    start = None if since is None else periods.bounds("--from", since, now)[0]
    end = None if until is None else periods.bounds("--to", until, now)[1]
    if start and end and start >= end:
        raise InputError(f"--from {since} is later than --to {until}")
    chosen = chosen.where("m.at >= ?", start) if start else chosen
    return chosen.where("m.at < ?", end) if end else chosen


def readable(call: Call, stores: Sequence[Db], chosen: Selection) -> Selection:
    """The chosen messages, less the documents that are withheld."""
    screen = documents.Screen(call)
    query = f"SELECT n FROM chat_messages m WHERE {documents.IS_DOCUMENT} AND {chosen.condition}"
    uuids = [
        copy.uuid
        for db in stores
        for copy in screen.withheld(db, [n for (n,) in db.execute(query, chosen.values)])
    ]
    condition = f"NOT (m.{documents.IS_DOCUMENT} AND m.uuid {AMONG})"
    return chosen.where(condition, json.dumps(uuids)) if uuids else chosen


def touching(call: Call, chosen: Selection, typed: str, *, whole_sessions: bool) -> Selection:
    """Selects the sessions that touched a file or folder, which need not exist any more."""
    path = call.path(typed)
    checkout = call.checkout_of_file(os.path.join(path, "_") if os.path.isdir(path) else path)
    file = checkout.relative(path) if checkout else None
    if checkout is None or file is None:
        raise InputError(f"{typed} is in no project")
    below = f"{file}/" if file else ""
    own, theirs = ("m.session", "session") if whole_sessions else ("m.n", "message")
    return chosen.where(
        f"{own} IN (SELECT {theirs} FROM chat_files"
        " WHERE project = ? AND file BETWEEN ? AND ? AND (file = ? OR file >= ?))",
        checkout.project.id,
        file,
        below + "\U0010ffff",
        file,
        below,
    )


def messages(db: Db, numbers: Iterable[int]) -> dict[int, Message]:
    """Reads these messages, in the order in which they were stored."""
    rows = db.execute(
        "SELECT m.n, s.id, uuid, at, kind, tool, text FROM chat_messages m"
        " JOIN chat_sessions s ON s.n = m.session"
        f" WHERE m.n {AMONG} ORDER BY m.n",
        (json.dumps(list(numbers)),),
    )
    return {n: Message(*fields) for n, *fields in rows}
