"""Pairing a transcript's shell commands with their results, and what is kept of each."""

import os
import re

from margent_daemon.sources.conversations.error_lines import error_line
from margent_daemon.sources.conversations.readers import tools
from margent_daemon.sources.conversations.readers.markup import without_injections
from margent_daemon.sources.conversations.readers.model import (
    Command,
    Context,
    Message,
    Record,
    text_at,
)
from margent_daemon.sources.conversations.readers.outcomes import Ending
from margent_daemon.text.layout import one_line
from margent_daemon.text.redaction import redact

SHELL_TOOLS = frozenset(
    {"Bash", "PowerShell", "shell", "shell_command", "exec_command", "run_shell_command"}
)
_LONGEST_COMMAND, _LONGEST_ERROR = 1_000, 300
_SECRET_MARGIN = 20_000  # redacted beyond a cut, so that the cut cannot disguise a secret
_MOST_RUNNING, _CALLS_REMEMBERED = 100, 16
_OWN_COMMAND = re.compile(
    r"(?:^|[;&|(`\n]|\b(?:uvx|run|exec|env|time|command|-m)\s|=\S{0,200}\s|\btimeout \d+\w?\s)"
    r"[ \t]{0,20}(?:[^\s;&|(=]{0,200}/)?margent(?:\.exe|_client)?(?![\w./-])"
)


def start(context: Context, id_: str, call: Message, given: Record) -> None:
    """Notes a tool call: an edit, or a command whose result is still to come."""
    if id_ in context.ended_calls:
        return
    if any(is_change for _, is_change in call.files):
        context.has_edited = True
        _remember(context, id_)
    elif call.tool in SHELL_TOOLS and id_ and (line := tools.command_in(given)):
        folder = os.path.join(context.folder, text_at(given, "workdir", "dir_path", "directory"))
        agent = context.agent or None
        context.running[id_] = Command(id_, line, context.at, folder, agent)
        if len(context.running) > _MOST_RUNNING:
            del context.running[next(iter(context.running))]


def finish(context: Context, id_: str, ending: Ending | None) -> None:
    """Gives a running command its result. Without an ending it was refused or interrupted."""
    if (command := context.running.pop(id_, None)) and ending:
        command.session, command.has_failed = context.session, ending.has_failed
        command.is_after_edit, context.has_edited = context.has_edited, False
        command.line, command.error = kept_of(command.line, ending)
        context.finished.append(command)
        _remember(context, id_)


def _remember(context: Context, id_: str) -> None:
    if id_:
        context.ended_calls = [*context.ended_calls[-_CALLS_REMEMBERED:], id_]


def kept_of(line: str, ending: Ending) -> tuple[str, str | None]:
    """Returns a command and the error line of its output, as they are stored."""
    line = tools.without_heredocs(line)[: _LONGEST_COMMAND + _SECRET_MARGIN]
    output, error = without_injections(ending.output), None
    is_own = "margent" in line and _OWN_COMMAND.search(line)
    # Only an output with an error is worth redacting, and that must be done before it is cut.
    if not is_own and error_line(line, output, ending.has_failed):
        error = error_line(line, redact(output), ending.has_failed)
    return kept_texts(line, error)


def kept_texts(line: str, error: str | None) -> tuple[str, str | None]:
    """Redacts and caps a command and its error line."""
    kept = _capped(redact(line), _LONGEST_COMMAND)
    return kept, _capped(one_line(redact(error)), _LONGEST_ERROR) if error else None


def _capped(text: str, limit: int) -> str:
    text = text.replace("\0", "").strip()
    return text if len(text) <= limit else text[:limit] + "…"
