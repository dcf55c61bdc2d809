"""Codex CLI's rollouts.

A message may be written twice: as the model saw it, and as an event. Records have no ids, so each
gets a hash of all that was said up to it. A fork repeats its parent's header and history, and so
arrives at the same ids. Stored ids must not change, so what is dropped or trimmed is hashed whole,
and what is read beside that chain of hashes does not join it.

In code mode the model's only call is a script. What the script did is told by events.
"""

import os
import re
import uuid
from collections.abc import Iterator
from urllib.parse import unquote

from margent_daemon.sources.conversations.readers import commands, outcomes, replies, tools
from margent_daemon.sources.conversations.readers.markup import (
    inside,
    without_editor_context,
    without_injections,
)
from margent_daemon.sources.conversations.readers.model import (
    Context,
    Message,
    Record,
    blocks_of,
    prose_of,
    record_at,
    record_in,
    text_at,
)
from margent_daemon.text.redaction import REDACTED

_SPEAKERS = {
    **dict.fromkeys(["user", "user_message", "UserMessage"], "human"),
    **dict.fromkeys(["assistant", "agent_message", "AgentMessage"], "assistant"),
}
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_ASKING, _NOTE = "request_user_input", "user_note: "
_PLAN = "plan"  # its key among what is proposed
# The host sends one of these in the person's name when they approve a plan.
_APPROVAL, _PLAN_PROMPT = "Implement the plan.", "A previous agent produced the plan below"
_SCRIPT_TOOLS, _SCRIPTS_CALL = ("exec", "wait"), "exec-"  # the latter starts an id
_OWN_NAMESPACE = "mcp__margent"
_INJECTED = re.compile(r"\s*(</?[a-z_]+( [^<>]*)?>|# AGENTS\.md instructions)")


def recognises(record: Record) -> bool:
    return "payload" in record and "type" in record


def read(record: Record, context: Context) -> Iterator[Message]:
    layer, payload = text_at(record, "type"), record_at(record, "payload")
    _follow_commands(payload, context)
    if layer == "session_meta":
        _open(payload, context)
    elif layer == "turn_context":
        context.folder = text_at(payload, "cwd") or context.folder
    elif layer == "response_item" and payload.get("type") == "function_call_output":
        yield from _answers(payload, context)
    elif payload.get("type") == "item_completed" and (
        deed := _deed(item := record_at(payload, "item"), context)
    ):
        deed.uuid = _hash(context.last_id + text_at(item, "id"))
        yield deed
    elif (message := _message(layer, payload)) and message.text:
        said = _hash(message.kind + message.text)
        is_echo = context.last_said[1] == said and context.last_said[0] != layer
        context.last_said = ("", "") if is_echo else (layer, said)
        if context.agent and message.tool == replies.PLAN:  # its parent's words
            message.tool = None
        if not is_echo:
            message.uuid = context.last_id = _hash(context.last_id + said)
            if message.kind == "human":
                message.text = without_editor_context(message.text)
            if not _is_plumbing(message, payload):
                yield message
            yield from _follow_dialogs(message, payload, context)


def _deed(item: Record, context: Context) -> Message | None:
    """Reads an edit or an MCP call that no record of a tool call has told of."""
    kind, id_ = text_at(item, "type"), text_at(item, "id")
    if kind == "McpToolCall" and id_.startswith(_SCRIPTS_CALL):
        name = f"mcp__{text_at(item, 'server')}__{text_at(item, 'tool')}"
        return tools.call_of(name, record_at(item, "arguments"), id_)
    if kind != "FileChange" or item.get("status") != "completed" or id_ in context.ended_calls:
        return None
    changes = record_at(item, "changes").items()
    paths = [p for path, change in changes for p in (path, text_at(change, "move_path")) if p]
    names = " ".join(path.removeprefix(os.path.join(context.folder, "")) for path in paths)
    return Message("tool_call", names, "apply_patch", tuple((p, True) for p in paths), id_ or None)


def _is_plumbing(message: Message, payload: Record) -> bool:
    """Whether it is a script, a call to Margent, or the envelope of an encrypted message."""
    return (
        (message.tool in _SCRIPT_TOOLS and message.text == message.tool)
        or text_at(payload, "namespace").rstrip("_") == _OWN_NAMESPACE
        or any("encrypted_content" in block for block in blocks_of(payload.get("content")))
    )


def _follow_commands(payload: Record, context: Context) -> None:
    item = record_at(payload, "item") if payload.get("type") == "item_completed" else payload
    kind, id_ = text_at(item, "type"), text_at(item, "call_id", "id")
    if kind in _CALLS:
        if call := tools.call_of(text_at(item, "name") or "shell", given := _arguments(item)):
            commands.start(context, id_, call, given)
    elif kind == "function_call_output" and id_ in context.running:
        commands.finish(context, id_, outcomes.of_codex(prose_of(item.get("output"))))
    elif kind == "FileChange" and id_ not in context.ended_calls:
        context.has_edited = True
    elif kind == "CommandExecution":
        if id_ not in context.running and (call := tools.call_of("shell", item)):
            folder = unquote(text_at(item, "cwd").removeprefix("file://"))
            commands.start(context, id_, call, item | {"workdir": folder})
        has_run = item.get("status") != "declined"
        commands.finish(context, id_, outcomes.of_fields(item) if has_run else None)


def _follow_dialogs(message: Message, payload: Record, context: Context) -> Iterator[Message]:
    """Notes the questions and plans that await the person, and gives a plan once approved."""
    if message.tool == _ASKING:
        context.proposed[text_at(payload, "call_id")] = text_at(payload, "arguments")
    elif message.kind == "assistant" and (plan := inside("proposed_plan", message.text)):
        context.proposed[_PLAN] = plan
    elif message.kind == "human":
        plan, context.proposed = context.proposed.get(_PLAN, ""), {}
        if plan and message.text == _APPROVAL:
            yield Message("human", plan, replies.PLAN, uuid=message.uuid, part=1)


def _answers(output: Record, context: Context) -> Iterator[Message]:
    """Reads the person's answers, with ids that leave those of later messages unchanged."""
    call = text_at(output, "call_id")
    if not (asked := context.proposed.pop(call, "")):
        return
    given = record_at(record_in(prose_of(output.get("output")).encode()) or {}, "answers")
    pairs = []
    for question in blocks_of((record_in(asked.encode()) or {}).get("questions")):
        chosen = blocks_of(record_at(given, text_at(question, "id")).get("answers"))
        answer = "\n".join(text_at(each, "text").removeprefix(_NOTE) for each in chosen)
        is_secret = answer and question.get("isSecret")
        pairs.append((text_at(question, "question"), REDACTED if is_secret else answer))
    message = replies.answers(pairs)
    message.uuid = _hash(context.last_id + call)
    yield message


def _open(header: Record, context: Context) -> None:
    own = text_at(header, "id")
    if not context.session:
        source = record_at(header, "source")
        spawn = record_at(record_at(source, "subagent"), "thread_spawn")
        context.session = text_at(spawn, "parent_thread_id") or own
        context.agent = own if "subagent" in source else ""
        context.folder = text_at(header, "cwd")
        context.branch = text_at(header.get("git"), "branch")
        context.is_scripted = header.get("source") == "exec"
    elif own == context.session:  # resumed
        return
    context.last_id = text_at(header, "forked_from_id") or own


def _message(layer: str, payload: Record) -> Message | None:
    if layer == "compacted":
        return Message("compaction", text_at(payload, "message"))
    if layer not in ("response_item", "event_msg"):
        return None
    item = record_at(payload, "item") if payload.get("type") == "item_completed" else payload
    kind, id_ = text_at(item, "type"), text_at(item, "call_id", "id")
    if kind in _CALLS:
        return tools.call_of(text_at(item, "name") or "shell", _arguments(item), id_)
    if kind == "CommandExecution":
        return tools.call_of("shell", item, id_)
    if not (speaker := _SPEAKERS.get(text_at(item, "role") or kind)):
        return None
    blocks = blocks_of(item.get("content") or item.get("message"))
    if speaker == "human" and layer == "response_item":
        blocks = [block for block in blocks if not _INJECTED.match(text_at(block, "text"))]
    text = without_injections(prose_of(blocks))
    is_plan = speaker == "human" and text.startswith(_PLAN_PROMPT)
    return Message(speaker, text, replies.PLAN if is_plan else None)


def _arguments(call: Record) -> Record:
    given = record_in(text_at(call, "arguments").encode())
    return (record_at(call, "action") or call) if given is None else given


def _hash(text: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, text))
