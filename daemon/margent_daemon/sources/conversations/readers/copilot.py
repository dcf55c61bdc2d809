"""Copilot CLI's session events, which VS Code's own agent writes too."""

from collections.abc import Iterator
from typing import Any

from margent_daemon.sources.conversations.readers import commands, outcomes, replies, tools
from margent_daemon.sources.conversations.readers.markup import without_injections
from margent_daemon.sources.conversations.readers.model import (
    Context,
    Message,
    Record,
    blocks_of,
    record_at,
    record_in,
    text_at,
)

_TOOLS = {
    **dict.fromkeys(["view", "read_file"], "Read"),
    **dict.fromkeys(["create", "create_file"], "Write"),
    **dict.fromkeys(["edit", "str_replace", "insert", "insert_edit_into_file"], "Edit"),
    **dict.fromkeys(["replace_string_in_file", "multi_replace_string_in_file"], "Edit"),
    **dict.fromkeys(["bash", "powershell", "run_in_terminal"], "Bash"),
}
_PLACE_EVENTS = ("session.start", "session.resume", "session.context_changed")
_HOOKS_NOTES = '" succeeded. Additional guidance from postToolUse hooks:'
_REFUSED = "Denied by user"
_FEEDBACK = "The user provided the following feedback:"
_ANSWERS = ("User selected", "User responded")
_UNATTENDED = "You are running in non-interactive mode"


def recognises(record: Record) -> bool:
    return record.get("type") == "session.start" and "sessionId" in record_at(record, "data")


def read(record: Record, context: Context) -> Iterator[Message]:
    kind, data = text_at(record, "type"), record_at(record, "data")
    context.agent = text_at(record, "agentId") or text_at(data, "parentToolCallId")
    if kind in _PLACE_EVENTS and not context.agent:
        place = record_at(data, "context") or data
        context.session = context.session or text_at(data, "sessionId")
        context.folder = text_at(place, "cwd") or context.folder
        context.branch = text_at(place, "branch") or context.branch
        context.host = "vscode" if "vscodeVersion" in data else context.host
    elif kind == "system.message" and not context.agent:
        context.is_scripted |= _UNATTENDED in text_at(data, "content").partition("\n")[0]
    elif uuid := text_at(record, "id"):
        for part, message in enumerate(_messages(kind, data, context)):
            message.uuid, message.part = uuid, part
            yield message


def _messages(kind: str, data: Record, context: Context) -> Iterator[Message]:
    if kind == "user.message":
        # Skills and notices arrive as the user's messages, with a source.
        if context.agent or text_at(data, "source") in ("", "user"):
            yield Message("human", without_injections(text_at(data, "content")))
    elif kind == "assistant.message":
        yield Message("assistant", text_at(data, "content"))
        for request in blocks_of(data.get("toolRequests")):
            yield from _calls(request, context)
    elif kind == "tool.execution_complete":
        if message := _outcome(data, context):
            yield message
    elif kind == "session.compaction_complete":
        yield Message("compaction", text_at(data, "summaryContent"))


def _calls(request: Record, context: Context) -> Iterator[Message]:
    name, id_ = text_at(request, "name"), text_at(request, "toolCallId")
    given = _arguments(request.get("arguments"))
    if name.startswith("margent-"):
        return
    if name == "str_replace_editor":
        name = text_at(given, "command")
    if name == "ask_user":
        context.proposed[id_] = text_at(given, "question", "message")
    for each in blocks_of(given.get("replacements")) or [given]:
        if call := tools.call_of(_TOOLS.get(name, name), {"path": each.get("filePath"), **each}):
            commands.start(context, id_, call, each)
            if path := tools.document_read_by(call):
                context.awaited[id_] = path
            yield call


def _arguments(given: Any) -> Record:
    """Returns a call's arguments, which may be an object, its JSON, or a bare patch."""
    if isinstance(given, str):
        return record_in(given.encode()) or {"input": given}
    return given if isinstance(given, dict) else {}


def _outcome(data: Record, context: Context) -> Message | None:
    """Ends a command, and returns what is kept of a result: a document, or the person's reply."""
    id_ = text_at(data, "toolCallId")
    output, notes, _ = text_at(data.get("result"), "content").partition(_HOOKS_NOTES)
    output = output.rpartition('\n\nTool "')[0] if notes else output
    commands.finish(context, id_, outcomes.of_copilot(output))
    question, path = context.proposed.pop(id_, ""), context.awaited.pop(id_, "")
    if (error := text_at(data.get("error"), "message")).startswith(_REFUSED):
        return replies.reply(replies.REJECTION, error.partition(_FEEDBACK)[2])
    if question and output.startswith(_ANSWERS):
        return replies.answers([(question, output.partition(":")[2])])
    return tools.document(path, output) if path and data.get("success") else None
