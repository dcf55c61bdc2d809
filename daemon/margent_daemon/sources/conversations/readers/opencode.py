"""OpenCode 1 and 2. A record is a finished message, with the results of its tool calls."""

import re
from collections.abc import Iterator

from margent_daemon.sources.conversations.readers import commands, outcomes, replies, tools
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
    "read": "Read",
    "write": "Write",
    "edit": "Edit",
    "multiedit": "MultiEdit",
    "patch": "apply_patch",
    "bash": "Bash",
    "shell": "Bash",
    "todowrite": "TodoWrite",
}
_FIELDS = {"filePath": "file_path", "patchText": "patch"}
_UNTITLED = re.compile(r"(New|Child) session - \d{4}-")
_NUMBERED_LINE = re.compile(r"^\d{1,9}[:|] ?(.*)$", re.MULTILINE)
_FILE_END = re.compile(r"^</(?:content|file)>$", re.MULTILINE)  # notes may follow it
_FEEDBACK = "with the following feedback: "


def read(record: Record, context: Context) -> Iterator[Message]:
    if not _UNTITLED.match(title := text_at(record, "title")):
        context.title = title
    for part, message in enumerate(_messages(record, context)):
        message.uuid, message.part = text_at(record, "id"), part
        yield message


def _messages(record: Record, context: Context) -> Iterator[Message]:
    blocks = blocks_of(record.get("content"))
    prose = prose_of([block for block in blocks if block.get("type") == "text"])
    match record.get("type"):
        case "user":
            yield Message("human", without_injections(text_at(record, "text") or prose))
        case "compaction":
            yield Message("compaction", without_injections(text_at(record, "summary") or prose))
        case "shell":
            yield Message("system", f"! {tools.without_heredocs(text_at(record, 'command'))}")
        case "assistant":
            for block in blocks:
                if block.get("type") == "text":
                    yield Message("assistant", text_at(block, "text"))
                elif block.get("type") == "tool":
                    id_, name = text_at(block, "callID", "id"), text_at(block, "tool", "name")
                    yield from _tool_call(id_, name, record_at(block, "state"), context)


def _tool_call(id_: str, name: str, state: Record, context: Context) -> Iterator[Message]:
    metadata = record_at(state, "metadata")
    if name == "execute":  # a script, which calls the tools of MCP servers
        for made in blocks_of(metadata.get("toolCalls")):
            tool = text_at(made, "tool").replace(".", "_")
            if inner := tools.call_of(tool, record_at(made, "input")):
                yield inner
        return
    given = {_FIELDS.get(key, key): value for key, value in record_at(state, "input").items()}
    if not (call := tools.call_of(_TOOLS.get(name, name), given, id_)):
        return
    if state.get("status") != "completed":
        call.files = tuple((path, False) for path, _ in call.files)
        yield call
        error = text_at(state, "error") or text_at(state.get("error"), "message")
        if error.startswith("The user rejected"):
            yield replies.reply(replies.REJECTION, error.partition(_FEEDBACK)[2])
        return
    yield call
    # Margent's notes are in later blocks, or after `output`, of which the metadata has a copy.
    output = prose_of(blocks_of(state.get("content"))[:1]) or text_at(state, "output")
    commands.start(context, id_, call, given)
    if id_ in context.running:
        printed = metadata["output"] if isinstance(metadata.get("output"), str) else output
        commands.finish(context, id_, outcomes.of_status(printed, metadata.get("exit")))
    elif path := tools.document_read_by(call):
        yield tools.document(path, "\n".join(_NUMBERED_LINE.findall(_FILE_END.split(output)[0])))
    elif name == "question" and isinstance(answers := metadata.get("answers"), list):
        asked = zip(blocks_of(given.get("questions")), answers, strict=False)
        yield replies.answers((text_at(q, "question"), prose_of(chosen)) for q, chosen in asked)
