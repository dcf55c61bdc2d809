"""What is left on the agent's own todo list, from the gists of the tool calls that keep it."""

import re
from collections.abc import Iterable

from margent_daemon.store.database import Db

TOOLS = ("TodoWrite", "write_todos", "TaskCreate", "TaskUpdate")

_BOX = re.compile(r"(?:^|; )\[([ x])\] ")
_CLOSING = re.compile(r"#(\d{1,9}) (completed|deleted|pending|in_progress)")


def after(calls: Iterable[tuple[str, str]]) -> list[str]:
    """Replays (tool, gist) calls into the open todos. The host numbers tasks from 1."""
    listed: list[str] = []
    tasks: list[str] = []
    is_closed: dict[int, bool] = {}
    for tool, gist in calls:
        if tool == "TaskCreate":
            tasks.append(gist)
        elif tool != "TaskUpdate":
            parts = _BOX.split(gist)
            listed = [
                text for box, text in zip(parts[1::2], parts[2::2], strict=True) if box == " "
            ]
        elif update := _CLOSING.match(gist):
            is_closed[int(update[1])] = update[2] in ("completed", "deleted")
    return listed + [task for n, task in enumerate(tasks, 1) if not is_closed.get(n)]


def of_session(db: Db, session: int) -> list[str]:
    query = (
        "SELECT tool, text FROM chat_messages WHERE session = ? AND kind = 'tool_call'"
        f" AND tool IN ({', '.join('?' * len(TOOLS))}) ORDER BY n"
    )
    return after(db.execute(query, (session, *TOOLS)))
