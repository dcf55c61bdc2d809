"""How a shell command ended, read from what its host told the model."""

import re
from typing import Any, NamedTuple

from margent_daemon.sources.conversations.readers.model import prose_of, text_at

_KEPT_AT_EACH_END = 16_000  # characters of an output
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (\d{1,10})(?:\n|$)")
_SIGNALLED = ("130", "137", "143")
# What Claude Code says of a command that was refused, stopped or left running.
_UNFINISHED = re.compile(
    r"<tool_use_error>|The user doesn't want to|\[Request interrupted|Permission (?:to|for) "
    r"|PreToolUse:|Hook PreToolUse|Claude requested permissions|Command running in background"
    r"|Command was manually backgrounded|Command timed out|Command did not complete"
    r"|Interrupted by user|This (?:Bash )?command (?:requires|contains)|User rejected"
)


class Outcome(NamedTuple):
    """A finished command. Its text is as the host gave it, so it is not yet redacted."""

    call: str | None  # the tool call's id
    command: str
    output: str  # a long one without its middle
    has_failed: bool


def ending_of(response: Any, is_error: bool | None) -> tuple[str, bool] | None:
    """Returns a Claude Code command's output and whether it failed, or None if it did not end.

    `is_error` is None where the host does not say.
    """
    if isinstance(response, dict) and "stdout" in response:
        if response.get("interrupted") or response.get("backgroundTaskId"):
            return None
        streams = (clipped(text_at(response, name)) for name in ("stdout", "stderr"))
        return "\n".join(filter(None, streams)), bool(is_error)
    text = prose_of(response)
    if _UNFINISHED.match(text):
        return None
    if is_error is not False and (status := _EXIT_CODE.match(text)):
        return None if status[1] in _SIGNALLED else (clipped(text[status.end() :]), True)
    return clipped(text), bool(is_error)


def clipped(output: str) -> str:
    """Drops the middle of a long output, in whole lines so that no secret is cut in two."""
    if len(output) <= 2 * _KEPT_AT_EACH_END:
        return output
    start, end = output[:_KEPT_AT_EACH_END], output[-_KEPT_AT_EACH_END:]
    return start.rpartition("\n")[0] + "\n" + end.partition("\n")[2]
