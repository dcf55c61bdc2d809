"""Which imported files the host gives its model by itself. Margent does not repeat those.

`tests/host` checks the claims about Claude Code against it. Other hosts are rows in `dialects.py`.
"""

import functools
import os
import re

from margent_daemon.hook_events.hosts.dialects import dialect_of
from margent_daemon.projects.registry import is_within
from margent_daemon.runtime.call import Call
from margent_daemon.sources.memory.anchors import freshness
from margent_daemon.sources.memory.view import Stored

REASON = "Claude Code loads its file by itself"

_OWN_FORMATS = ("claude-md", "claude-rules")
_INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_MEMORY_INDEX = "MEMORY.md"  # of the auto-memory, only this file's start is loaded
_MEMORY_INDEX_LINES = 200
_RULES_FOLDER = re.compile(r"(?:^|/)\.(?:claude|cursor|github)/.*")
_INCLUSION = re.compile(r"(?<!\S)@(\S*\w)")


class HostFiles:
    """The instruction files that the host loads by itself, each read once for a call."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._launched = call.caller.variables.get("CLAUDE_PROJECT_DIR") or call.checkout.root
        self._dialect = dialect_of(call.caller.variables)
        self._instructions_in = functools.cache(_instructions_in)
        self._included_from = functools.cache(_included_from)
        self._reached: dict[str, bool] = {}

    def loads(self, found: Stored) -> bool:
        """Whether the host gives this imported memory to its model by itself."""
        body = found.record.body
        if not (body.imported and body.anchor and (path := freshness.path_of(self._call, body))):
            return False
        if self._dialect:
            return self.owns(
                path.removesuffix(body.anchor.file), body.anchor.file, body.imported.format
            )
        if body.imported.format == "claude-memory":
            is_index = os.path.basename(path) == _MEMORY_INDEX
            is_here = found.record.project == self._call.checkout.project.id
            return is_here and is_index and body.value.count("\n") < _MEMORY_INDEX_LINES
        root = path.removesuffix(body.anchor.file)
        if self.owns(root, body.anchor.file, body.imported.format):
            return True
        folder = _folder_covered(root, body.anchor.file)
        if not (body.imported.always and self._reaches(folder)):
            return False
        # CLAUDE.md is often a copy of another tool's file, a link to it, or includes it.
        beside = self._instructions_in(folder)
        may_include = is_within(path, self._launched)  # beyond it, the host wants approval
        if may_include and path in self._included_from(beside):
            return True
        if any(body.value in text for _, text in beside):
            return True
        return body.imported.format == "agents-md" and not (beside or self._instructions_in(root))

    def owns(self, root: str, file: str, format_name: str) -> bool:
        """Whether the host loads a rule file, as far as its path and format tell."""
        if self._dialect:  # below the project's root, hosts differ
            is_at_root = _folder_covered(root, file) == self._call.checkout.root
            return is_at_root and format_name in self._dialect.loads
        return format_name in _OWN_FORMATS and self._reaches(_folder_covered(root, file))

    def covers_launch(self, root: str, file: str) -> bool:
        """Whether a rule file is for the folder in which the host was launched, or one above."""
        return is_within(self._launched, _folder_covered(root, file))

    def _reaches(self, folder: str) -> bool:
        """Whether a folder lies above or below the one in which the host was launched."""
        if folder not in self._reached:
            launched = self._launched
            self._reached[folder] = is_within(folder, launched) or is_within(launched, folder)
        return self._reached[folder]


@functools.lru_cache(maxsize=4_096)  # asked of every standing rule when a session starts
def _folder_covered(root: str, file: str) -> str:
    folder, count = _RULES_FOLDER.subn("", file)
    return os.path.join(root, folder if count else os.path.dirname(file)).rstrip("/")


def _instructions_in(folder: str) -> tuple[tuple[str, str], ...]:
    """Returns the path and the text of each instruction file in a folder."""
    files = []
    for path in (os.path.join(folder, name) for name in _INSTRUCTIONS):
        try:
            files.append((path, freshness.read(path)))
        except freshness.Unreadable:
            continue
    return tuple(files)


def _included_from(instructions: tuple[tuple[str, str], ...]) -> set[str]:
    return {
        os.path.normpath(os.path.join(os.path.dirname(path), name))
        for path, text in instructions
        for name in _INCLUSION.findall(text)
    }
