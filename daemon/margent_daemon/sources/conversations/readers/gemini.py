"""Gemini CLI. A message is written again, under the same id, each time that it gains a tool call.

Older versions wrote one JSON document, which is the header with all the messages inside.

`$rewindTo` and `$patch` only change what the model is shown, and what was said stays said. To
compress, the host writes a summary, the latest messages again under new ids, and then a `$patch`.
"""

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
    record_in,
    text_at,
)

_KINDS = {"user": "human", "gemini": "assistant", "error": "system"}
_ATTACHED_FILES = "--- Content from referenced files ---"
SUMMARY_END = "</state_snapshot>"
_HOOKS_NOTES = "\n\n<hook_context>"  # appended to a tool's output
_APPROVED, _FEEDBACK = "Plan approved.", "Plan rejected. User feedback:"
_AFTER_FEEDBACK = "\n\nThe plan is stored at:"
_PLAN_FILE = re.compile(r"\.gemini[/\\]tmp[/\\].{1,300}[/\\]plans[/\\][^/\\]+$")


def recognises(record: Record) -> bool:
    return "sessionId" in record and "projectHash" in record


def read(record: Record, context: Context) -> Iterator[Message]:
    header = record_at(record, "$set") or record
    context.session = context.session or text_at(header, "sessionId")
    context.title = text_at(header, "summary") or context.title
    if header.get("kind") == "subagent":
        context.agent = text_at(header, "sessionId") or context.agent
    if target := text_at(record, "$rewindTo"):
        context.rewound[target] = context.at
    context.is_replaying = context.is_replaying and "id" in record
    if context.is_replaying:
        return
    for said in blocks_of(header.get("messages")) or [record]:
        context.at = text_at(said, "timestamp", "startTime") or context.at
        if uuid := text_at(said, "id"):
            for part, message in _parts(said, context):
                message.uuid, message.part = uuid, part
                context.is_replaying |= said is record and message.kind == "compaction"
                yield message


def _parts(said: Record, context: Context) -> Iterator[tuple[int, Message]]:
    if kind := _KINDS.get(text_at(said, "type")):
        text = prose_of(said.get("displayContent") or said.get("content"))
        if kind == "human" and text.rstrip().endswith(SUMMARY_END):
            kind = "compaction"
        yield 0, Message(kind, without_injections(text.partition(_ATTACHED_FILES)[0]))
    for index, made in enumerate(blocks_of(said.get("toolCalls"))):
        if call := tools.call_of(text_at(made, "name"), record_at(made, "args")):
            yield 2 * index + 1, call
            for result in blocks_of(made.get("result"))[:1]:
                output = text_at(record_at(result, "functionResponse").get("response"), "output")
                output = output.partition(_HOOKS_NOTES)[0]
                if made.get("status") != "cancelled":
                    commands.start(
                        context, id_ := text_at(made, "id"), call, record_at(made, "args")
                    )
                    if id_ in context.running:
                        commands.finish(context, id_, outcomes.of_gemini(output))
                if message := _outcome(call, record_at(made, "args"), output, context):
                    yield 2 * index + 2, message


def _outcome(call: Message, given: Record, output: str, context: Context) -> Message | None:
    """What is kept of a tool's output: a document, or the person's reply."""
    if path := tools.document_read_by(call):
        return tools.document(path, output)
    if call.tool == "ask_user":
        answers = record_at(record_in(output.encode()) or {}, "answers")
        asked = enumerate(blocks_of(given.get("questions")))
        return replies.answers((text_at(q, "question"), text_at(answers, str(n))) for n, q in asked)
    if call.tool == "exit_plan_mode":
        if output.startswith(_FEEDBACK):
            typed = output.removeprefix(_FEEDBACK).partition(_AFTER_FEEDBACK)[0]
            return replies.reply(replies.REJECTION, typed)
        if output.startswith(_APPROVED):
            name = _name_of(text_at(given, "plan_filename", "plan_path"))
            plan, context.proposed = context.proposed.get(name, ""), {}
            return replies.reply(replies.PLAN, plan)
    elif output and call.files and _PLAN_FILE.search(call.files[0][0]):
        _draft(_name_of(call.files[0][0]), given, context)
    return None


def _draft(name: str, given: Record, context: Context) -> None:
    """Follows the edits of a plan, since its approval names only the file."""
    old, new = text_at(given, "old_string"), text_at(given, "new_string")
    if content := text_at(given, "content"):
        context.proposed[name] = content
    # An edit is met again each time that its message is written again.
    elif old and (plan := context.proposed.get(name)) and not (old in new and new in plan):
        context.proposed[name] = plan.replace(old, new)


def _name_of(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
