"""Where the hosts keep their transcripts."""

import contextlib
import fnmatch
import hashlib
import os
import re
import stat
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from margent_daemon.projects import registry
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import opencode_store, project_slugs
from margent_daemon.sources.conversations.readers.model import Context
from margent_daemon.sources.conversations.transcript import COMPRESSED, opening_of

# The variable that moves a host's folder, its default, and the history inside it.
_CLAUDE = ("CLAUDE_CONFIG_DIR", "~/.claude", "projects")
_CURSOR = ("", "~/.cursor", "projects")
_HISTORIES = (
    _CLAUDE,
    ("", "~/.config/claude", "projects"),  # some 1.0 versions
    ("CODEX_HOME", "~/.codex", "sessions"),
    ("CODEX_HOME", "~/.codex", "archived_sessions"),
    ("COPILOT_HOME", "~/.copilot", "session-state"),
    _CURSOR,
    ("GEMINI_CLI_HOME", "~", ".gemini/tmp"),
    ("GEMINI_CLI_HOME", "~", ".cache/.gemini/tmp"),  # in its sandbox on macOS
)
_OPENCODE = ("XDG_DATA_HOME", "~/.local/share", "opencode")
_LONGEST_SLUG = 200  # beyond it, Claude Code cuts the name and adds a hash


def everywhere(call: Call) -> list[str]:
    files = [path for history in _HISTORIES for path in below(_folder(call, *history))]
    stores = filter(opencode_store.is_store, map(str, Path(_folder(call, *_OPENCODE)).glob("*.db")))
    return files + [path for store in stores for path in opencode_store.sessions_in(store)]


def status_of(path: str) -> tuple[int, int] | None:
    """A transcript's end and the nanosecond of its last change. None for what is no file."""
    if opencode_store.is_session(path):
        return (changed := opencode_store.changed(path)), changed * 10**6
    status = os.stat(path)
    return (status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None


def modified(path: str) -> float:
    """When a transcript last changed, in seconds. 0 if that cannot be told."""
    with contextlib.suppress(OSError):
        if status := status_of(path):
            return status[1] / 1e9
    return 0


def of_callers_folder(call: Call) -> list[str]:
    folders = claude_project_folders(call, call.caller.folder)
    return [path for folder in folders for path in below(call.path(str(folder)))]


def claude_folder(call: Call) -> str:
    return call.path(call.caller.variables.get(_CLAUDE[0]) or _CLAUDE[1])


def claude_project_folders(call: Call, folder: str) -> list[Path]:
    """Where Claude Code keeps, or would keep, the transcripts and auto-memory of a folder."""
    projects, places = Path(claude_folder(call), "projects"), []
    for slug in _slugs(folder):
        cut = slug[:_LONGEST_SLUG]
        found = [] if cut == slug else list(projects.glob(f"{cut}-*"))
        places.append(found[0] if len(found) == 1 else projects / cut)
    return places


def with_subagents(transcript: str) -> list[str]:
    if opencode_store.is_store(transcript):
        return opencode_store.sessions_in(transcript)
    if opencode_store.is_session(transcript):
        return opencode_store.with_subagents(transcript)
    cursors = os.path.join(os.path.dirname(transcript), "subagents")
    return [transcript, *below(os.path.splitext(transcript)[0]), *below(cursors)]


def beside(transcript: str) -> list[str]:
    """The transcripts in the same folder."""
    if opencode_store.is_session(transcript):
        return opencode_store.beside(transcript)
    return [
        path
        for file in Path(transcript).parent.glob("*.jsonl")
        for path in with_subagents(str(file))
    ]


def below(folder: str) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        for name in names:
            if name.endswith((".jsonl", COMPRESSED)) or fnmatch.fnmatch(name, "session-*.json"):
                yield os.path.join(parent, name)
            elif opencode_store.is_store(name):
                yield from opencode_store.sessions_in(os.path.join(parent, name))


def context_of(call: Call, path: str) -> Context | None:
    """How a transcript begins, with what only its place tells. None for any other file."""
    opening = opening_of(path)
    if opening and opening.host == "gemini":
        opening.folder = _gemini_folder(call, path)
        if opening.agent:  # its file lies in a folder named after the parent session
            opening.session = os.path.basename(os.path.dirname(path))
    elif opening and opening.host == "vscode":  # only its hook, or the user, names such a file
        opening.folder = opening.folder or call.caller.folder
    elif opening and opening.host == "cursor":
        if (folder := _cursor_folder(call, path)) is None:
            return None  # it could be of an ignored folder
        opening.folder = folder
    return opening


def _cursor_folder(call: Call, transcript: str) -> str | None:
    """Finds a Cursor chat's project. Empty for a copy that lies elsewhere, None if in doubt."""
    projects = Path(_folder(call, *_CURSOR))
    if not Path(transcript).is_relative_to(projects):
        return ""
    name = Path(transcript).relative_to(projects).parts[0]
    return project_slugs.folder_named(name, call.caller.folder)


def _gemini_folder(call: Call, transcript: str) -> str:
    """Reads a Gemini CLI chat's project from the file beside it, which old versions lack."""
    for parent in Path(transcript).parents[1:3]:
        with contextlib.suppress(OSError):
            return os.fsdecode((parent / ".project_root").read_bytes()).strip()
    db = call.registry()
    known = [*registry.ignored(db), *(checkout.root for checkout in registry.checkouts(db))]
    for folder in [*known, call.caller.folder]:
        if hashlib.sha256(os.fsencode(folder)).hexdigest() in transcript:
            return folder
    return ""


def _folder(call: Call, variable: str, default: str, history: str) -> str:
    return call.path(os.path.join(call.caller.variables.get(variable) or default, history))


def _slugs(folder: str) -> list[str]:
    """Returns the names that Claude Code may give a folder, the likelier first."""
    spellings = dict.fromkeys([unicodedata.normalize("NFC", folder), folder])
    return [re.sub(r"[^A-Za-z0-9]", _dashes, spelling) for spelling in spellings]


def _dashes(character: re.Match[str]) -> str:
    """Returns a dash for each UTF-16 unit of a match."""
    return "--" if character[0] > "\uffff" else "-"
