"""The file-writing tools of common MCP servers, as one edit for each file that they change."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from margent_daemon.hook_events.payload import Event, ToolCall
from margent_protocol import file_tools

BY_SERVER = "by_mcp_server"  # marks such an edit, in its input
SOURCE = "source_path"  # of a file that is moved or copied

_NAME = re.compile(file_tools.PATTERN)
_PATH = ("path", "file_path", "relative_path", "pathInProject")
_OLD = ("oldText", "old_string", "needle", "find")
_NEW = ("newText", "new_string", "repl", "replace", "body", "content", "text")


def as_edits(event: Event) -> Event:
    """Returns the event in the terms of Write and Edit, if its tool is one of these."""
    named = _NAME.fullmatch(event.tool_name)
    if not (named and (calls := list(_calls(named[1], event.tool_input)))):
        return event
    return msgspec.structs.replace(
        event,
        tool_name=calls[0].tool_name,
        tool_input=calls[0].tool_input,
        tool_calls=calls if calls[1:] else [],
    )


def _calls(tool: str, given: dict[str, Any]) -> Iterator[ToolCall]:
    if given.get("dryRun") is True:
        return
    source, destination = _first(given, "source"), _first(given, "destination")
    if tool in file_tools.TRANSFERS and source and destination:
        yield _call("Write", destination, **{SOURCE: source})
        if tool == "move_file":
            yield _call("Write", source)
    elif not (path := _first(given, *_PATH)):
        return
    elif tool in file_tools.WRITES and given.get("mode") != "append":
        yield _call("Write", path, content=_first(given, *_NEW))
    else:
        listed = given["edits"] if isinstance(given.get("edits"), list) else [given]
        is_everywhere = any(given.get(name) for name in ("replaceAll", "all_occurrences"))
        edits = [
            {
                "old_string": _first(each, *_OLD),
                "new_string": _first(each, *_NEW),
                "replace_all": is_everywhere,
            }
            for each in listed
            if isinstance(each, dict)
        ]
        yield _call("Edit", path, edits=edits)


def _call(tool: str, path: str, **fields: object) -> ToolCall:
    return ToolCall(tool, {"file_path": path, BY_SERVER: True, **fields})


def _first(given: dict[str, Any], *names: str) -> str:
    return next((given[name] for name in names if isinstance(given.get(name), str)), "")
