"""How a shell command ended, read from what its host told the model."""

import re
from typing import Any, NamedTuple

from margent_daemon.sources.conversations.readers.model import (
    prose_of,
    record_at,
    record_in,
    text_at,
)

_KEPT_AT_EACH_END = 16_000  # characters of an output
_STATUS_CHARS = 500  # at an end of an output, where a host tells its status
_INTERRUPTED = (130, 137, 143)
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (\d{1,10})(?:\n|$)")
# What Claude Code says of a command that was refused, stopped or left running.
_UNFINISHED = re.compile(
    r"<tool_use_error>|The user doesn't want to|\[Request interrupted|Permission (?:to|for) "
    r"|PreToolUse:|Hook PreToolUse|Claude requested permissions|Command running in background"
    r"|Command was manually backgrounded|Command timed out|Command did not complete"
    r"|Interrupted by user|This (?:Bash |PowerShell )?command (?:requires|contains)|User rejected"
)
_CODEX_STATUS = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_COPILOT_STATUS = re.compile(r"<(?:exited|shellId: \S{1,80} completed) with exit code (\d{1,10})>")
_GEMINI_OUTPUT = re.compile(r"^(?:Output|Stdout): ", re.MULTILINE)
_GEMINI_FIELDS = ("Error", "Exit Code", "Signal", "Background PIDs", "Process Group PGID")
_NONE = "(none)"


class Ending(NamedTuple):
    output: str  # a long one without its middle
    has_failed: bool


class Outcome(NamedTuple):
    """A finished command. Its text is as the host gave it, so it is not yet redacted."""

    call: str | None  # the tool call's id
    command: str
    output: str
    has_failed: bool


def of_claude(response: Any, is_error: bool) -> Ending | None:
    """Reads Claude Code's result."""
    if isinstance(response, dict) and "stdout" in response:
        if response.get("interrupted") or response.get("backgroundTaskId"):
            return None
        return Ending(_streams(response), is_error)
    text = prose_of(response)
    if _UNFINISHED.match(text):
        return None
    if is_error and (status := _EXIT_CODE.match(text)):
        return of_status(text[status.end() :], int(status[1]))
    return Ending(clipped(text), is_error)


def of_codex(text: str) -> Ending | None:
    """Reads the output of a Codex tool call, which older versions wrote as JSON."""
    if text.startswith("{") and (given := record_in(text.encode())):
        return of_status(text_at(given, "output"), record_at(given, "metadata").get("exit_code"))
    head, _, output = text.partition("\nOutput:\n")
    status = _CODEX_STATUS.search(head[:_STATUS_CHARS])
    return of_status(output, int(status[1])) if status else None


def of_copilot(text: str) -> Ending | None:
    """Reads Copilot CLI's result, whose last line has the exit code."""
    output, _, last = text.rstrip().rpartition("\n")
    status = _COPILOT_STATUS.fullmatch(last)
    return of_status(output, int(status[1])) if status else None


def of_gemini(text: str) -> Ending | None:
    """Reads Gemini CLI's labelled lines, which name an exit code only if it matters."""
    text = text.removesuffix("\n</untrusted_context>")
    if text.startswith("Command was") or not (start := _GEMINI_OUTPUT.search(text)):
        return None
    output, fields = text[start.end() :], {}
    for name in reversed(_GEMINI_FIELDS):
        before, _, last = output.rpartition("\n")
        if last.startswith(f"{name}: "):
            output, fields[name] = before, last.removeprefix(f"{name}: ")
    code = fields.get("Exit Code", "0")
    if fields.get("Signal", _NONE) != _NONE or not re.fullmatch(r"\d{1,10}", code):
        return None
    return of_status(output, int(code))


def of_fields(given: dict[str, Any]) -> Ending | None:
    """Reads a result that has a field for its exit code."""
    output = text_at(given, "aggregated_output", "output") or _streams(given)
    return of_status(output, given.get("exit_code", given.get("exitCode")))


def of_status(output: str, code: Any) -> Ending | None:
    """Returns None for a command that has no exit code, or was interrupted."""
    if not isinstance(code, int) or code < 0 or code in _INTERRUPTED:
        return None
    return Ending(clipped(output), code != 0)


def clipped(output: str) -> str:
    """Drops the middle of a long output, in whole lines so that no secret is cut in two."""
    if len(output) <= 2 * _KEPT_AT_EACH_END:
        return output
    start, end = output[:_KEPT_AT_EACH_END], output[-_KEPT_AT_EACH_END:]
    return start.rpartition("\n")[0] + "\n" + end.partition("\n")[2]


def _streams(given: dict[str, Any]) -> str:
    return "\n".join(filter(None, (clipped(text_at(given, name)) for name in ("stdout", "stderr"))))
