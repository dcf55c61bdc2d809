"""What a person says through a host's dialogs rather than its prompt.

Each is a `human` message whose `tool` tells which it is, so older readers take it for a prompt.
"""

import re
from collections.abc import Iterable

from margent_daemon.sources.conversations.readers.model import Message
from margent_daemon.text.redaction import REDACTED, is_secret_value

REJECTION = "rejection"  # typed when refusing a tool call or a plan
APPROVAL = "approval"  # typed when allowing a tool call
ANSWER = "answer"  # to the agent's questions
PLAN = "plan"  # that the person approved
ALL = (REJECTION, APPROVAL, ANSWER, PLAN)


def is_reply(message: Message) -> bool:
    return message.kind == "human" and message.tool in ALL


def speaker(kind: str, tool: str | None) -> str:
    """A message's label for reading, such as `human (answer)`."""
    return f"{kind} ({tool})" if kind == "human" and tool in ALL else kind


def reply(sort: str, text: str) -> Message:
    return Message("human", text.strip(), sort)


def answers(pairs: Iterable[tuple[str, str]]) -> Message:
    """One message of questions and answers. A question is the agent's, so it is set as a quote."""
    told = (
        f"> {' '.join(question.split())}\n{_kept(question, answer.strip())}"
        for question, answer in pairs
        if answer.strip()
    )
    return reply(ANSWER, "\n\n".join(told))


def _kept(question: str, answer: str) -> str:
    """Returns an answer as it may be stored: redacted, if its question asks for a secret."""
    is_plain = all(word.isalpha() for word in re.split(r"[\s(),.-]+", answer) if word)
    return REDACTED if not is_plain and is_secret_value(question, answer) else answer


def with_note(answer: str, note: str) -> str:
    """An answer and what was typed beside it, which a host may also have made the answer."""
    answer, note = answer.strip(), note.strip()
    return answer if note in answer else f"{answer}\n{note}".strip()
