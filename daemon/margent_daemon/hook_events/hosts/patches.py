"""The `apply_patch` format of Codex and others, as one edit for each file that it changes."""

import re
from collections.abc import Iterator

from margent_daemon.hook_events.payload import ToolCall

_HEADER = re.compile(r"^[ \t]*\*\*\* (Add|Update|Delete) File: (.+)$", re.MULTILINE)
_MOVE = re.compile(r"^[ \t]*\*\*\* Move to: (.+)$", re.MULTILINE)
_HUNK = re.compile(r"^@@.*$", re.MULTILINE)


def edits_in(patch: str) -> Iterator[ToolCall]:
    _, *pieces = _HEADER.split(patch.replace("\r\n", "\n"))
    for action, file, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        if action != "Update":
            yield ToolCall("Write", {"file_path": file.strip(), "content": _side(body, "+")})
            continue
        edits = [
            {"old_string": _side(hunk, " -"), "new_string": _side(hunk, " +")}
            for hunk in _HUNK.split(body)
            if _side(hunk, "+-")
        ]
        for path in (file, *_MOVE.findall(body)):
            yield ToolCall("Edit", {"file_path": path.strip(), "edits": edits})


def _side(hunk: str, signs: str) -> str:
    return "".join(f"{line[1:]}\n" for line in hunk.split("\n") if line.startswith(tuple(signs)))
