"""A tool call as a gist. Only listed fields are read, so no file's body can slip in."""

import os
import re

from margent_daemon.sources.conversations.readers.model import Message, Record, blocks_of, text_at

READING = frozenset({"Read", "NotebookRead", "read_file"})
_CHANGING = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit", "write_file", "replace"})
_PATH_FIELDS = ("file_path", "notebook_path", "absolute_path", "path")
_GIST_FIELDS = ("pattern", "query", "url", "subject", "description", "skill", *_PATH_FIELDS)
_OWN_TOOL = re.compile(r"(mcp_+)?(plugin_margent_)?margent_")
_HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]{0,9}["'\\]?([A-Za-z_]\w{0,60})""")
_HERE_STRING = re.compile(r"""(?<![\w'"])@(['"])[ \t\r]{0,9}$""")  # PowerShell's
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)

_DOCUMENTS = (".md", ".markdown", ".mdx", ".txt", ".rst", ".adoc", ".org", ".pdf")
# Code with a document's ending, and the host's copies of tools' output, Margent's included.
_NOT_DOCUMENTS = re.compile(r"/(cmakelists|requirements[^/]*)\.txt$|/tool-results/")


def call_of(name: str, given: Record, id_: str = "") -> Message | None:
    """Returns a tool call as a message, or None for Margent's own tools."""
    if not name or _OWN_TOOL.match(name):
        return None
    files: tuple[tuple[str, bool], ...] = ()
    command = command_in(given)
    if name in READING or name in _CHANGING:
        gist = text_at(given, *_PATH_FIELDS)
        files = ((gist, name in _CHANGING),) if gist else ()
    elif name == "apply_patch" or command.startswith("apply_patch"):
        paths = _PATCHED.findall(command or text_at(given, "input", "patch"))
        gist, files = " ".join(paths), tuple((path, True) for path in paths)
    elif name == "TaskUpdate":
        gist = f"#{given.get('taskId')} {text_at(given, 'status', 'subject')}"
    elif todos := blocks_of(given.get("todos")):
        gist = "; ".join(map(_todo, todos))
    else:
        gist = without_heredocs(command) or text_at(given, *_GIST_FIELDS)
    return Message("tool_call", gist or name, name, files, id_ or None)


def document_read_by(call: Message) -> str | None:
    if call.tool not in READING or not call.files:
        return None
    path = call.files[0][0]
    return path if is_document(path) else None


def is_document(path: str) -> bool:
    plain = path.lower().replace("\\", "/")
    return plain.endswith(_DOCUMENTS) and not _NOT_DOCUMENTS.search(plain)


def document(path: str, text: str) -> Message:
    return Message("tool_result_doc", text, files=((path, False),))


def without_heredocs(command: str) -> str:
    if "\n" not in command:
        return command
    kept: list[str] = []
    ends: list[str] = []
    closing = ""
    for line in command.split("\n"):
        if closing and not line.startswith(closing):
            continue
        if not ends:
            kept.append(line)
            ends = _HEREDOC.findall(line)[::-1]
            closing = f"{opened[1]}@" if (opened := _HERE_STRING.search(line)) else ""
        elif line.strip() == ends[-1]:
            ends.pop()
    return "\n".join(kept)


def command_in(given: Record) -> str:
    words = given.get("command")
    if not isinstance(words, list):
        return text_at(given, "command", "cmd")
    words = [str(word) for word in words]
    is_script = len(words) == 3 and os.path.basename(words[0]).endswith("sh")
    return words[2] if is_script else " ".join(words)


def _todo(todo: Record) -> str:
    box = "[x]" if todo.get("status") == "completed" else "[ ]"
    return f"{box} {text_at(todo, 'content', 'description')}"
