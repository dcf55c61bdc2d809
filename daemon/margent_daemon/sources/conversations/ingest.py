"""From transcripts to the stores.

A cursor is saved with the last of the messages that it covers, and storing twice changes nothing.
So a run can be interrupted anywhere, and runs may overlap.
"""

import contextlib
import itertools
import math
from collections.abc import Generator, Iterable, Mapping

from margent_daemon.indexing import workers
from margent_daemon.indexing.throttle import paced
from margent_daemon.projects.registry import Use
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import (
    backlog,
    command_import,
    copy,
    cursors,
    tombstones,
    transcript,
    transcript_files,
    writer,
)
from margent_daemon.sources.conversations.readers import replies
from margent_daemon.sources.conversations.readers.model import Message
from margent_daemon.sources.conversations.router import Router, Shelf
from margent_daemon.sources.conversations.transcript import Cursor, Piece
from margent_daemon.store.database import Db
from margent_protocol.operations.chat_ingest import ChatIndexed, Unread

_BATCH_MESSAGES = 200
_REST = 0.2  # short, since a batch is spent in SQLite and leaves the interpreter to hooks
_IN_PROCESS_BYTES = 256 * 2**10  # less work than starting a worker


def ingest(call: Call, paths: Iterable[str], filing: Router, *, is_sweep: bool) -> ChatIndexed:
    """Keeps what is new in these transcripts. A sweep also takes on the rest of the backlog."""
    run, paths = _Run(call, filing), [*paths]
    run.read(run.behind(paths))
    run.count(backlog.catch_up(call, filing, None if is_sweep else paths))
    return run.result


class _Run:
    def __init__(self, call: Call, filing: Router) -> None:
        self.result = ChatIndexed()
        self._call = call
        self._filing = filing
        self._sessions: set[str] = set()
        self._claimed: set[str] = set()
        self._shelves: dict[str, Shelf] = {}  # by transcript

    def behind(self, paths: Iterable[str]) -> list[Cursor]:
        """Lists the transcripts with news, oldest first, so a fork's copy stays its original's."""
        paths, found = list(dict.fromkeys(paths)), []
        saved = cursors.of_instance if self._filing.is_here else cursors.of_filed
        known = saved(self._call, paths)
        for path in paths:
            self._call.end_if_cancelled()
            try:
                path.encode()
                found.append(self._cursor_for(path, known.get(path)))
            except FileNotFoundError:
                continue  # not written yet, or swept away by its host
            except OSError as error:
                self.result.unread.append(Unread(path, error.strerror or "it cannot be read"))
            except UnicodeEncodeError:
                self.result.unread.append(Unread(ascii(path), "its name is not valid UTF-8"))
        self._call.commit()
        return sorted(filter(None, found), key=lambda cursor: (cursor.context.at, cursor.modified))

    def read(self, pending: list[Cursor]) -> None:
        total, done = len(pending), 0
        while pending:
            with contextlib.closing(_pieces(pending)) as pieces:
                pending = []
                for piece in pieces:
                    self._call.progress("Reading conversations", done, total)
                    self.result.damaged += piece.damaged
                    if piece.problem:
                        self.result.unread.append(Unread(piece.cursor.path, piece.problem))
                    else:
                        self._keep(piece)
                    if piece.problem or piece.cursor.is_at_end:
                        done += 1
                    else:
                        pending.append(piece.cursor)

    def count(self, gained: Mapping[str, int]) -> None:
        """Adds to the result how many messages each of these sessions has gained."""
        self._sessions.update(session for session, added in gained.items() if added)
        self.result.messages += sum(gained.values())
        self.result.sessions = len(self._sessions)

    def _cursor_for(self, path: str, cursor: Cursor | None) -> Cursor | None:
        if not (status := transcript_files.status_of(path)):
            return None
        size, modified = status
        if cursor and cursor.is_at_end and (cursor.size, cursor.modified) == (size, modified):
            self.result.transcripts += self._filing.wants(cursor.context.folder)
            return None
        if not (opening := transcript_files.context_of(self._call, path)):
            return None
        if not self._filing.wants(opening.folder):
            return None
        self.result.transcripts += 1
        if not (shelf := self._filing.shelf_for(opening.folder)):
            self.result.skipped += 1
            return None
        self._shelves[path] = shelf
        if cursor and cursor.offset and (size > cursor.size or modified == cursor.modified):
            return Cursor(path, cursor.context, size, modified, cursor.offset, cursor.mark)
        return Cursor(path, opening, size, modified)

    def _keep(self, piece: Piece) -> None:
        call, filing, context = self._call, self._filing, piece.cursor.context
        instance, checkout, _ = shelf = self._shelves[piece.cursor.path]
        project = checkout.project.id
        # Places are resolved before the store is locked, since that may run git.
        kept = [(m, filing.files_of(m)) for m in filing.admitted(piece.messages, shelf)]
        runs = command_import.runs_of(piece.commands, filing, project)
        if kept and project not in self._claimed:
            call.core.projects.claim(checkout, Use.CONVERSED)
            self._claimed.add(project)
        if not (kept or call.core.stores.find(instance)):
            return
        folder = context.folder if filing.shelf_for(context.folder) else None
        about = (folder or None, context.branch or None, context.title or None)
        latest = writer.Session(context.session, context.host, project, *about, context.is_scripted)
        # Of equal sizes: a short last batch would cost nearly as much to commit as a full one.
        size = math.ceil(len(kept) / max(round(len(kept) / _BATCH_MESSAGES), 1)) or 1
        for start in paced(call, range(0, len(kept) or 1, size), _REST):
            db = call.write(instance, durable=False)
            if not start:
                command_import.store(db, runs, piece.messages)
            batch = kept[start : start + size]
            for session, messages in itertools.groupby(batch, lambda pair: pair[0].session):
                self.count({session: _store(db, latest._replace(id=session), [*messages])})
            if start + size >= len(kept):
                if not context.agent:
                    writer.describe(db, latest)
                writer.add_titles(db, context.summaries)
                cursors.save(db, piece.cursor, project, is_filed=not filing.is_here)


def _store(
    db: Db, session: writer.Session, messages: list[tuple[Message, list[writer.File]]]
) -> int:
    """Stores a transcript's messages, and returns how many were new."""
    if not any(replies.is_reply(said) for said, _ in messages):
        return writer.store(db, session, messages)
    new = [] if tombstones.has_session(db, session.id) else writer.new_among(db, messages)
    if new:
        copy.weave_in(db, session, new)
    return len(new)


def _pieces(pending: list[Cursor]) -> Generator[Piece, None, None]:
    if sum(cursor.size - cursor.offset for cursor in pending) <= _IN_PROCESS_BYTES:
        return (transcript.read_on(cursor) for cursor in pending)
    return workers.mapped(
        transcript.read_on, pending, lambda cursor: Piece(cursor, problem="its reader crashed")
    )
