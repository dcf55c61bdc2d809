"""What starts an ingest: `index-chat`, and the hooks. Each leaves a note of how it went."""

import contextlib
import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from margent_daemon.projects.registry import Use
from margent_daemon.projects.resolver import Ignored
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.runtime.log import describe
from margent_daemon.sources.conversations import transcript_files, vectors
from margent_daemon.sources.conversations.ingest import ingest
from margent_daemon.sources.conversations.router import Router
from margent_daemon.store.stores import REGISTRY
from margent_daemon.text.clock import seconds_of
from margent_daemon.text.layout import counted, printable
from margent_protocol import trouble
from margent_protocol.errors import CancelledError, NotFoundError
from margent_protocol.operations.chat_ingest import ChatIndexed, IndexChat

_UNREAD_SHOWN = 10
_FLUSH_SECONDS = 2.0  # Copilot CLI holds its events back for about half a second

_Then = Callable[[Call], object]  # runs in the same job, once the messages are stored


class Health(NamedTuple):
    began: str | None = None
    captured: str | None = None  # when a message was last stored
    failed: str | None = None
    failure: str | None = None


def health(call: Call) -> Health:
    row = call.registry().execute("SELECT began, captured, failed, failure FROM chat_capture")
    return Health(*row.fetchone() or ())


def count(call: Call) -> dict[str, int]:
    db = call.read(call.instance)
    query = "SELECT count(*), coalesce(sum(messages), 0) FROM chat_sessions"
    sessions, messages = db.execute(query).get if db else (0, 0)
    return {"conversations": sessions, "messages": messages}


def index_chat(op: IndexChat, call: Call) -> Reply[ChatIndexed]:
    if op.from_ is None:
        paths = transcript_files.everywhere(call)
    elif os.path.exists(source := call.path(op.from_)):
        call.core.projects.claim(call.checkout, Use.CONVERSED)
        paths = transcript_files.with_subagents(source) if os.path.isfile(source) else []
        paths += transcript_files.below(source)
    else:
        raise NotFoundError(f"there is no file or folder {op.from_}")
    filing = Router(call, is_here=op.from_ is not None, only=call.narrowed_to(op.project))
    result = _noted(call, paths, filing, is_sweep=op.from_ is None)
    with contextlib.suppress(Ignored):  # the caller's folder has no instance
        vectors.start(call, call.instance)
    return Reply(result, _report(result, op.from_), int(bool(result.unread)))


def hand_over(call: Call, transcript: str | None, then: _Then, *, is_late: bool) -> None:
    """Keeps what a session has added, in the background. A late host gets time to write it."""
    if not transcript:
        return

    def added(job: Call) -> list[str]:
        if is_late:
            job.core.jobs.stopping.wait(_FLUSH_SECONDS)
        return transcript_files.with_subagents(job.path(transcript))

    _start(call, transcript, added, then)


def catch_up(call: Call, transcript: str | None, then: _Then) -> None:
    """Keeps this folder's history, and what any host has written since capture began."""

    def missed(job: Call) -> list[str]:
        began = seconds_of(health(job).began or job.now())
        paths = transcript_files.of_callers_folder(job)
        if transcript:
            paths += transcript_files.beside(job.path(transcript))
        others = transcript_files.everywhere(job)
        return paths + [path for path in others if transcript_files.modified(path) >= began]

    _start(call, call.caller.folder, missed, then, is_sweep=True)


def _start(
    call: Call,
    key: str,
    find: Callable[[Call], Iterable[str]],
    then: _Then,
    *,
    is_sweep: bool = False,
) -> None:
    def work(job: Call) -> None:
        _noted(job, find(job), Router(job), is_sweep=is_sweep)
        then(job)
        if is_sweep:  # not after each turn, which would load the model each time
            vectors.start(job, job.instance)

    if call.settings.capture:
        call.in_background(f"capture {key}", work)


def _noted(call: Call, paths: Iterable[str], filing: Router, *, is_sweep: bool) -> ChatIndexed:
    try:
        with call.transaction():
            result = ingest(call, paths, filing, is_sweep=is_sweep)
    except CancelledError:
        raise
    except Exception as error:
        _note(call, stored=False, failure=describe(error))
        raise
    failures = (f"{unread.file}: {unread.reason}" for unread in result.unread)
    _note(call, stored=bool(result.messages), failure=next(failures, None))
    return result


def _note(call: Call, *, stored: bool, failure: str | None) -> None:
    if failure:
        trouble.failed(str(call.core.data), trouble.CAPTURE, call.core.clock())
    else:
        trouble.recovered(str(call.core.data), trouble.CAPTURE)
    with call.core.stores.open(REGISTRY).writing(durable=False) as db:
        now = call.now()
        db.execute("INSERT OR IGNORE INTO chat_capture (one, began) VALUES (1, ?)", (now,))
        if stored:
            db.execute("UPDATE chat_capture SET captured = ?", (now,))
        if failure:
            db.execute("UPDATE chat_capture SET failed = ?, failure = ?", (now, failure))


def _report(result: ChatIndexed, source: str | None) -> str:
    if result.messages:
        sessions = counted(result.sessions, "conversation")
        lines = [f"Kept {counted(result.messages, 'new message')} from {sessions}."]
    elif result.transcripts:
        lines = [f"Nothing new in {counted(result.transcripts, 'transcript')}."]
    else:
        where = f" in {source}" if source else ""
        lines = [f"Found no transcripts of Claude Code or another host{where}."]
    if result.skipped:
        lines.append(
            f"Left out {counted(result.skipped, 'transcript')} of ignored or skipped folders."
        )
    if result.damaged:
        lines.append(f"Passed over {counted(result.damaged, 'damaged line')}.")
    lines += (f"Could not read {u.file}: {u.reason}" for u in result.unread[:_UNREAD_SHOWN])
    return printable("\n".join(lines))
