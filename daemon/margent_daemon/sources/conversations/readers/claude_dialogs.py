"""The person's part in Claude Code's tool results: rejections, answers and approved plans."""

import re
from collections.abc import Iterator

from margent_daemon.sources.conversations.readers import replies
from margent_daemon.sources.conversations.readers.markup import without_injections
from margent_daemon.sources.conversations.readers.model import (
    Message,
    Record,
    prose_of,
    record_at,
    text_at,
)

ASKING, PROPOSING = "AskUserQuestion", "ExitPlanMode"

_REJECTED = re.compile(
    r"(?:The user doesn't want to |Permission for this tool use was denied)[^\n]{0,300}?"
    r"(?:[Tt]he user said|following reason for the rejection):"
)
_HOSTS_NOTE = "\n\nNote: The user's next message may contain"
# The host writes this in the person's name when they leave its questions to talk them over.
_UNFINISHED = "The user wants to clarify these questions."
_GIVEN = re.compile(r"^  (?:Answer|User notes): ", re.MULTILINE)
_ANSWERS_END = re.compile(r"\. (?:You can now continue with|Read the answers carefully)")
_NOTES, _PREVIEW = " user notes: ", '" selected preview:'
_APPROVED = re.compile(r"^## Approved Plan[^\n]{0,40}:\n", re.MULTILINE)
_PLAN_PROMPT = "Implement the following plan:"  # opens a session after "clear context"


def is_plan(prompt: str) -> bool:
    return prompt.startswith(_PLAN_PROMPT)


def replies_in(result: Record, record: Record, tool: str, proposed: str) -> Iterator[Message]:
    """The replies in one tool result. `proposed` is the plan that its call put forward."""
    if text_at(record, "toolDenialKind") not in ("", "user-rejected"):
        return
    if not (result.get("is_error") or tool):
        return
    text, fields = prose_of(result.get("content")), record_at(record, "toolUseResult")
    if result.get("is_error"):
        if start := _REJECTED.match(text):
            yield _rejection(without_injections(text[start.end() :]).partition(_HOSTS_NOTE)[0])
    elif tool == ASKING:
        yield replies.answers(_answers_in(fields) or _answers_told(without_injections(text)))
    elif tool == PROPOSING and "approved" in text.partition("\n")[0] and not fields.get("isAgent"):
        # The person may have edited the plan, so the call's is the last resort.
        told = without_injections("".join(_APPROVED.split(text, maxsplit=1)[1:]))
        yield replies.reply(replies.PLAN, text_at(fields, "plan") or told or proposed)


def _rejection(typed: str) -> Message:
    if not typed.startswith(_UNFINISHED):
        return replies.reply(replies.REJECTION, typed)
    asked = (_GIVEN.split(each) for each in typed.split('\n- "')[1:])
    return replies.answers((q.rstrip().removesuffix('"'), "".join(given)) for q, *given in asked)


def _answers_in(fields: Record) -> list[tuple[str, str]]:
    notes, found = record_at(fields, "annotations"), []
    for question, given in record_at(fields, "answers").items():
        answer = ", ".join(prose_of(given).split("\n")) if isinstance(given, list) else given
        if isinstance(answer, str):
            note = text_at(notes.get(question), "notes")
            found.append((question, replies.with_note(answer, note)))
    return found


def _answers_told(text: str) -> Iterator[tuple[str, str]]:
    """From the sentence for the model, `…: "Question"="Answer", …`, which escapes no quote."""
    listed = _ANSWERS_END.split(text.partition(': "')[2])[0]
    question, *rests = listed.split('"="')
    for left, rest in zip(range(len(rests), 0, -1), rests, strict=True):
        given, following = _cut_before_question(rest) if left > 1 else (rest, "")
        answer, _, note = given.partition(_NOTES)
        answer = answer.partition(_PREVIEW)[0].removesuffix('".').removesuffix('"')
        yield question, replies.with_note(answer, note)
        question = following


def _cut_before_question(text: str) -> tuple[str, str]:
    has_more = _NOTES in text or _PREVIEW in text
    given, _, question = text.rpartition(', "') if has_more else text.partition('", "')
    return given, question
