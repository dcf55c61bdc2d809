"""What every host's records are turned into."""

import contextlib
import json
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
from msgspec import Struct

Record = dict[str, Any]


class Command(Struct):
    """A shell command. It is redacted once it has finished."""

    call: str  # the tool call's id
    line: str
    at: str
    folder: str
    agent: str | None
    session: str = ""
    has_failed: bool = False
    error: str | None = None
    is_after_edit: bool = False


class Context(Struct):
    """What a transcript has said so far. It is saved with the cursor."""

    host: str
    session: str = ""
    at: str = ""
    folder: str = ""
    branch: str = ""
    title: str = ""
    is_renamed: bool = False  # by a person, whose title outranks the host's
    summaries: dict[str, str] = {}  # titles of any session, by its last message; never saved
    agent: str = ""
    is_scripted: bool = False
    awaited: dict[str, str] = {}  # documents being read, by the id of their tool call
    dialogs: dict[str, str] = {}  # the tools that await the person, by the id of their call
    proposed: dict[str, str] = {}  # plans and questions that await the person; never saved
    last_id: str = ""  # these two serve a host whose records have no ids
    last_said: tuple[str, str] = ("", "")
    is_replaying: bool = False  # the host is writing earlier messages again, under new ids
    rewound: dict[str, str] = {}  # the first message that a rewind took back, and the last's time
    running: dict[str, Command] = {}  # by the id of their tool call; never saved
    finished: list[Command] = []  # until the reader's caller takes them
    has_edited: bool = False  # since the last command
    ended_calls: list[str] = []  # the latest, for a host that tells of a result twice


class Message(Struct, gc=False):  # it is in no cycle, and an ingest makes very many
    kind: str
    text: str
    tool: str | None = None
    files: tuple[tuple[str, bool], ...] = ()  # each path, and whether it was changed
    call: str | None = None  # a tool call's id, which its hooks are given too
    uuid: str = ""
    part: int = 0
    # From the context.
    session: str = ""
    at: str = ""
    folder: str = ""
    agent: str | None = None
    stems: str = ""


Reader = Callable[[Record, Context], Iterator[Message]]


_decode = msgspec.json.Decoder(dict).decode


def record_in(line: bytes) -> Record | None:
    """Parses a line, and returns None unless it is a JSON object."""
    try:
        record: Record = _decode(line)
    except (ValueError, RecursionError):
        return _mended(line)
    return record


def _mended(line: bytes) -> Record | None:
    """Replaces the halves of characters that JavaScript cut, which strict parsers refuse."""
    with contextlib.suppress(ValueError, RecursionError):
        lenient = json.loads(line.decode("utf-8-sig", "replace"), strict=False)
        record: Record = _decode(json.dumps(lenient, ensure_ascii=False).encode(errors="replace"))
        return record
    return None


def text_at(value: Any, *keys: str) -> str:
    """The first of these fields that holds text. No host promises its records' shape."""
    if isinstance(value, dict):
        for key in keys:
            if (found := value.get(key)) and isinstance(found, str):
                return found
    return ""


def record_at(value: Record, key: str) -> Record:
    found = value.get(key)
    return found if isinstance(found, dict) else {}


def blocks_of(content: Any) -> list[Record]:
    """Returns content as blocks, whether it was a string, one block or a list of either."""
    blocks = []
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict):
            blocks.append(block)
        elif isinstance(block, str):
            blocks.append({"type": "text", "text": block})
    return blocks


def prose_of(content: Any) -> str:
    """Returns a content's text, without images and reasoning."""
    texts = (text_at(block, "text") for block in blocks_of(content) if not block.get("thought"))
    return "\n".join(filter(None, texts))
