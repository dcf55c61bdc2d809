"""Where a conversation stands, from its transcript. Worker processes import this."""

from collections.abc import Sequence

from msgspec import Struct

from margent_daemon.sources.conversations import open_todos, outline, transcript
from margent_daemon.sources.conversations.readers.model import Message

_LATEST_INSTRUCTIONS = 5
_MOST_FILES = 12
# The host's own commands, which ask nothing of the agent.
_HOUSEKEEPING = frozenset(
    {"/compact", "/clear", "/rename", "/model", "/effort", "/resume", "/export", "/add-dir"}
    | {"/config", "/context", "/cost", "/mcp", "/memory", "/permissions", "/plugin", "/status"}
)


class Place(Struct):
    goal: str
    instructions: list[str]  # oldest first
    files: list[str]  # latest first
    todos: list[str]


def telling_messages(path: str) -> list[Message]:
    """Reads a transcript's messages that `place_after` needs, redacted, but for rewound ones."""
    context = transcript.opening_of(path)
    cursor = context and transcript.Cursor(path, context, size=0, modified=0)
    kept: list[Message] = []
    rewound: dict[str, str] = {}
    while cursor and not cursor.is_at_end:
        piece = transcript.read_on(cursor)
        kept += filter(_is_telling, piece.messages)
        rewound = piece.cursor.context.rewound
        cursor = None if piece.problem else piece.cursor
    spans = [(said.at, rewound[said.uuid]) for said in kept if said.uuid in rewound]
    return [said for said in kept if not any(first <= said.at <= last for first, last in spans)]


def place_after(messages: Sequence[Message]) -> Place:
    asked = [message for message in messages if message.kind == "human"]
    goal = next((m.text for m in asked if outline.request_in(m.text, m.tool)), "")
    latest = dict.fromkeys(message.text for message in reversed(asked) if message.text != goal)
    files = dict.fromkeys(path for message in reversed(messages) for path, _ in message.files)
    todos = open_todos.after((m.tool, m.text) for m in messages if m.tool in open_todos.TOOLS)
    return Place(goal, [*latest][:_LATEST_INSTRUCTIONS][::-1], [*files][:_MOST_FILES], todos)


def _is_telling(message: Message) -> bool:
    if message.kind == "tool_call":
        return bool(message.files) or message.tool in open_todos.TOOLS
    return message.kind == "human" and message.tool not in _HOUSEKEEPING
