"""Storing the commands that a transcript tells of."""

import json
from collections.abc import Sequence

from margent_daemon.sources.conversations import command_runs, tombstones
from margent_daemon.sources.conversations.command_runs import Run
from margent_daemon.sources.conversations.readers.model import Command, Message
from margent_daemon.sources.conversations.router import Router
from margent_daemon.store.database import AMONG, Db

_OTHERS = f"""
SELECT uuid FROM chat_messages m JOIN chat_sessions s ON s.n = m.session
WHERE uuid {AMONG} AND s.id != ?
"""


def runs_of(commands: Sequence[Command], filing: Router, project: str) -> list[Run]:
    """Files the commands that ran where conversations are kept."""
    return [
        Run(
            each.session,
            each.call,
            project,
            each.at,
            each.agent,
            folder,
            each.line,
            each.has_failed,
            each.error,
            each.is_after_edit,
        )
        for each in commands
        if (folder := filing.within_checkout(each.folder)) is not None
    ]


def store(db: Db, runs: Sequence[Run], messages: Sequence[Message]) -> None:
    """Stores runs that were read with these messages. Call it before the messages are stored."""
    for session in {run.session for run in runs}:
        closed = _closed_until(db, session, [said for said in messages if said.session == session])
        command_runs.replace(
            db, [run for run in runs if run.session == session and run.at > closed]
        )


def _closed_until(db: Db, session: str, messages: Sequence[Message]) -> str:
    """Returns the time up to which runs are a fork's copies, or could quote what was erased."""
    uuids, pruned = [said.uuid for said in messages], tombstones.pruned_before(db)
    copied = {uuid for (uuid,) in db.execute(_OTHERS, (json.dumps(uuids), session))}
    erased = tombstones.among(db, uuids)
    times = [said.at for said in messages if said.uuid in erased and said.at >= pruned]
    if times:
        times.append(
            db.execute("SELECT ended FROM chat_sessions WHERE id = ?", (session,)).get or ""
        )
    return max([*times, *(said.at for said in messages if said.uuid in copied)], default="")
