"""The text of a file before and after an editing tool runs."""

import os
from pathlib import Path
from typing import Any

from margent_daemon.hook_events.hosts import mcp_tools
from margent_daemon.hook_events.payload import Event

_LARGEST_FILE_BYTES = 4 * 2**20


def before_and_after(event: Event, path: str) -> tuple[str, str]:
    """Returns the text before and after an edit: the whole file, if the edit applies to it."""
    given, current = event.tool_input, current_text(path)
    if source := _text(given, mcp_tools.SOURCE):
        return current, current_text(os.path.join(event.cwd or "", os.path.expanduser(source)))
    if event.tool_name == "Write":
        return current, _text(given, "content")
    if event.tool_name == "NotebookEdit":
        return "", "" if given.get("edit_mode") == "delete" else _text(given, "new_source")
    listed = given.get("edits")
    edits = [e for e in listed if isinstance(e, dict)] if isinstance(listed, list) else [given]
    pairs = [(_text(edit, "old_string"), _text(edit, "new_string")) for edit in edits]
    after = current
    for edit, (old, new) in zip(edits, pairs, strict=True):
        times = after.count(old) if edit.get("replace_all") else 1
        if not old or old not in after or times * len(new) > _LARGEST_FILE_BYTES:
            return "\n".join(old for old, _ in pairs), "\n".join(new for _, new in pairs)
        after = after.replace(old, new, times)
    return current, after


def _text(given: dict[str, Any], name: str) -> str:
    value = given.get(name)
    return value.replace("\r\n", "\n") if isinstance(value, str) else ""


def current_text(path: str) -> str:
    try:
        if os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_FILE_BYTES:
            return Path(path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        pass  # then only the edit's own text is judged
    return ""
