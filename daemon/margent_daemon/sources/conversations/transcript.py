"""Reading on from where a transcript was left. Worker processes import this, so it stays light."""

import contextlib
import itertools
import re
import sys
import zlib
from collections.abc import Iterator
from typing import BinaryIO, cast

from msgspec import Struct

from margent_daemon.sources.conversations import opencode_store
from margent_daemon.sources.conversations.readers import (
    claude_code,
    codex,
    copilot,
    gemini,
    opencode,
    replies,
)
from margent_daemon.sources.conversations.readers import cursor as cursor_reader
from margent_daemon.sources.conversations.readers.model import (
    Command,
    Context,
    Message,
    Reader,
    Record,
    record_in,
    text_at,
)
from margent_daemon.text.clock import seconds_of, timestamp
from margent_daemon.text.layout import one_line
from margent_daemon.text.redaction import redact
from margent_daemon.text.words import stems_of

COMPRESSED = ".jsonl.zst"

_HOSTS = {
    "gemini": gemini,
    "codex": codex,
    "claude-code": claude_code,
    "copilot": copilot,
    "vscode": copilot,
    "cursor": cursor_reader,
}

_LONGEST_LINE = 64 * 2**20
_LONGEST_TEXT = 100_000
_LONGEST_GIST = 1_000
_SECRET_MARGIN = 20_000  # redacted beyond a cut, so that the cut cannot disguise a secret
_PIECE_CHARS = 2_000_000  # of kept text, which bounds the daemon's memory
_MOST_REMEMBERED, _LONGEST_REMEMBERED = 30_000, 100
_BUFFER_BYTES = 2**18
_MARKED_BYTES = 4_096
_OPENING_RECORDS = 200
_RECORD_START = re.compile(rb'\{"(parentUuid|type|timestamp|id)":')
_STARTS_TRIED = 8
_STORED_TIME = re.compile(r"2\d{3}-\d\d-\d\dT(?!24)\d\d:\d\d:\d\d\.\d{3}Z")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,40}m")  # its `m` would join the word after it


class Cursor(Struct):
    path: str
    context: Context
    size: int  # these two are the file's, before it was read
    modified: int
    offset: int = 0
    mark: int = 0  # of what was read, to notice a rewritten file
    is_at_end: bool = False


class Piece(Struct):
    cursor: Cursor  # after these messages
    messages: list[Message] = []
    damaged: int = 0  # lines
    problem: str = ""
    commands: list[Command] = []


def opening_of(path: str) -> Context | None:
    """Whose transcript it is, when it began and in which folder. None for any other file."""
    if opencode_store.is_session(path):
        return opencode_store.opening_of(path)
    context, began = None, ""
    with _opened(path) as file:
        for record in filter(None, itertools.islice(_records(file), _OPENING_RECORDS)):
            began = began or text_at(record, "timestamp", "startTime")
            hosts = (name for name, reader in _HOSTS.items() if reader.recognises(record))
            if context is None and (host := next(hosts, None)):
                context = Context(host)
            if context and (list(_HOSTS[context.host].read(record, context)) or context.folder):
                break
    return context and Context(context.host, at=began, folder=context.folder, agent=context.agent)


def read_on(cursor: Cursor) -> Piece:
    piece = Piece(cursor)
    try:
        if cursor.context.host == opencode_store.HOST:
            with contextlib.closing(opencode_store.records(cursor.path, cursor.offset)) as records:
                _fill(piece, records, opencode.read)
            return piece
        with _opened(cursor.path) as file:
            if cursor.offset and _mark(file, cursor.offset) != cursor.mark:
                cursor.offset = 0
                cursor.context = Context(cursor.context.host, folder=cursor.context.folder)
            if cursor.context.host == "cursor":
                cursor_reader.identify(cursor.path, cursor.context)
            file.seek(cursor.offset)
            lines = ((file.tell(), record) for record in _records(file))
            _fill(piece, lines, _HOSTS[cursor.context.host].read)
            cursor.mark = _mark(file, cursor.offset)
    except OSError as error:
        return Piece(cursor, problem=error.strerror or "it cannot be read")
    return piece


def read_whole(cursor: Cursor) -> Piece:
    """Reads a transcript to its end, but for the documents in it."""
    whole = Piece(cursor)
    while not cursor.is_at_end:
        if (piece := read_on(cursor)).problem:
            return piece
        whole.messages += (said for said in piece.messages if said.kind != "tool_result_doc")
        whole.commands += piece.commands
    return whole


@contextlib.contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    """Opens a transcript, compressed or not. Damaged compression raises OSError."""
    with open(path, "rb", _BUFFER_BYTES) as file:
        if not path.endswith(COMPRESSED):
            yield file
            return
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        try:
            with zstd.ZstdFile(file) as unpacked:
                yield cast(BinaryIO, unpacked)
        except (zstd.ZstdError, EOFError):
            raise OSError(0, "its compression is damaged") from None


def _fill(piece: Piece, records: Iterator[tuple[int, Record | None]], read: Reader) -> None:
    """Reads records, each with the offset from which to go on, until the piece is full."""
    cursor, context, kept = piece.cursor, piece.cursor.context, 0
    start = cursor.offset
    cursor.is_at_end = False
    for offset, record in records:
        cursor.offset = offset
        if record is None:
            piece.damaged += 1
            continue
        context.at = text_at(record, "timestamp") or context.at
        for message in read(record, context):
            if message.kind == "human" and not (message.tool or context.agent):
                context.running.clear()  # a new turn, so their results will never come
            if context.session and message.text.strip():
                piece.messages.append(_finished(message, cursor))
                kept += len(message.text) + 200
        for command in context.finished if context.session else ():
            command.at = _time_of(command.at, cursor)
            piece.commands.append(command)
        context.finished.clear()
        if kept > _PIECE_CHARS and offset > start and not cursor.path.endswith(".json"):
            break
    else:
        cursor.is_at_end = True
    context.title = _as_title(context.title)
    context.summaries = {leaf: _as_title(text) for leaf, text in context.summaries.items()}


def _as_title(text: str) -> str:
    return one_line(redact(text))[:_LONGEST_GIST]


def _finished(message: Message, cursor: Cursor) -> Message:
    context, is_call = cursor.context, message.kind == "tool_call"
    limit = _LONGEST_GIST if is_call and message.tool != "TodoWrite" else _LONGEST_TEXT
    text = message.text[: limit + _SECRET_MARGIN]
    text = redact(_COLOUR.sub("", text) if "\x1b" in text else text).replace("\0", "").strip()
    text = one_line(text) if is_call else text
    message.text = text if len(text) <= limit else text[:limit] + "…"
    message.stems = _stems.of(message.text)
    message.session, message.folder = context.session, context.folder
    if context.agent:
        message.agent = context.agent
        if message.kind != "tool_result_doc" and not replies.is_reply(message):
            message.kind = "sidechain"
    message.at = _time_of(context.at, cursor)
    return message


def _time_of(written: str, cursor: Cursor) -> str:
    try:
        seconds = seconds_of(written)
        return written if _STORED_TIME.fullmatch(written) else timestamp(seconds)
    except (ValueError, OverflowError):
        return timestamp(cursor.modified / 1e9)


class _Stems(dict[str, str]):
    """A cache of each word's stems, since most words have been seen before."""

    def __missing__(self, word: str) -> str:
        stems = " ".join(stems_of(word))
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        if len(word) <= _LONGEST_REMEMBERED:
            self[word] = stems
        return stems

    def of(self, text: str) -> str:
        return " ".join(filter(None, map(self.__getitem__, text.split())))


_stems = _Stems()


def _is_one_document(file: BinaryIO) -> bool:
    return str(file.name).endswith(".json")


def _records(file: BinaryIO) -> Iterator[Record | None]:
    """Yields each whole line's record, or None for a damaged one."""
    if _is_one_document(file):
        file.seek(0)
        yield record_in(file.read(_LONGEST_LINE))
        return
    while line := file.readline(_LONGEST_LINE):
        record = None if line.isspace() else record_in(line) or _after_a_cut(line)
        while len(line) == _LONGEST_LINE and not line.endswith(b"\n"):
            line = file.readline(_LONGEST_LINE)
        if record is None and not line.endswith(b"\n"):
            return
        if not line.isspace():
            yield record


def _after_a_cut(line: bytes) -> Record | None:
    """Recovers the record that a killed host wrote straight after the stump of a line."""
    starts = itertools.islice(_RECORD_START.finditer(line, 1), _STARTS_TRIED)
    rests = (record_in(line[start.start() :]) for start in starts)
    return next((rest for rest in rests if rest and "timestamp" in rest), None)


def _mark(file: BinaryIO, offset: int) -> int:
    length = min(offset, _MARKED_BYTES)
    file.seek(0)
    start = file.read(length)
    file.seek(offset - length)
    return zlib.crc32(start + file.read(length))
