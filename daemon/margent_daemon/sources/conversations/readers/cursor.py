"""Cursor's agent transcripts. Records have no ids and no tool output, and only prompts a time."""

import contextlib
import re
import uuid
from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePath

from margent_daemon.sources.conversations.readers import tools
from margent_daemon.sources.conversations.readers.markup import without_injections
from margent_daemon.sources.conversations.readers.model import (
    Context,
    Message,
    Record,
    blocks_of,
    prose_of,
    record_at,
    text_at,
)

_TOOLS = {
    "Shell": "Bash",
    "ReadFile": "Read",
    "StrReplace": "Edit",
    "Delete": "Write",
    "ApplyPatch": "apply_patch",
}
_TIME = re.compile(
    r"<timestamp>\w{1,9}, ([^<(]{1,40}) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)</timestamp>"
)
_HIDDEN_REASONING = "[REDACTED]"


def recognises(record: Record) -> bool:
    has_content = "content" in record_at(record, "message")
    return has_content and "role" in record and "sessionId" not in record


def identify(path: str, context: Context) -> None:
    """Takes the session's id, and a subagent's, from the transcript's path."""
    file = PurePath(path)
    if file.parent.name == "subagents":
        context.session, context.agent = file.parent.parent.name, file.stem
    else:
        context.session = file.stem


def read(record: Record, context: Context) -> Iterator[Message]:
    blocks = blocks_of(record_at(record, "message").get("content"))
    for message in _messages(text_at(record, "role"), blocks, context):
        if message.text:
            before = context.last_id or context.session + context.agent
            message.uuid = context.last_id = str(
                uuid.uuid5(uuid.NAMESPACE_OID, before + message.text)
            )
            yield message


def _messages(role: str, blocks: list[Record], context: Context) -> Iterator[Message]:
    text = prose_of(blocks)
    if role == "user":
        envelope, has_query, rest = text.partition("<user_query>")
        context.at = _time_in(envelope) or context.at
        typed = rest.rsplit("</user_query>", 1)[0] if has_query else _TIME.sub("", text)
        yield Message("human", without_injections(typed))
    elif role == "assistant":
        yield Message("assistant", text.rstrip().removesuffix(_HIDDEN_REASONING).rstrip())
        for block in blocks:
            name, given = text_at(block, "name"), block.get("input")
            given = given if isinstance(given, dict) else {"input": given}
            is_own = text_at(given, "server").endswith("margent")
            if not is_own and (call := tools.call_of(_TOOLS.get(name, name), given)):
                yield call


def _time_in(envelope: str) -> str:
    """Reads a time such as `Tuesday, Jul 21, 2026, 1:11 PM (UTC+3)`. Empty if there is none."""
    if found := _TIME.search(envelope):
        local, sign, hours, minutes = found.groups("0")
        offset = f"{'-' if sign == '-' else '+'}{hours:0>2}{minutes:0>2}"
        with contextlib.suppress(ValueError):
            return datetime.strptime(f"{local} {offset}", "%b %d, %Y, %I:%M %p %z").isoformat()
    return ""
