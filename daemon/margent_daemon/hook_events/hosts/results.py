"""How a command ended, from the payloads of hosts other than Claude Code."""

from typing import Any

from margent_daemon.sources.conversations.error_lines import error_line
from margent_daemon.sources.conversations.readers import outcomes
from margent_daemon.sources.conversations.readers.model import prose_of, record_in, text_at
from margent_daemon.sources.conversations.readers.outcomes import Ending


def ending_in(fields: dict[str, Any], command: str) -> Ending | None:
    """Returns None unless the payload tells of a command that ran to its end."""
    if "failure_type" in fields:  # Cursor
        has_run = fields["failure_type"] == "error" and not fields.get("is_interrupt")
        return Ending(outcomes.clipped(text_at(fields, "error_message")), True) if has_run else None
    if given := text_at(fields, "tool_output"):  # Cursor
        return outcomes.of_fields(record_in(given.encode()) or {})
    if "tool_result" in fields:
        return outcomes.of_copilot(text_at(fields["tool_result"], "text_result_for_llm"))
    response = fields.get("tool_response")
    if isinstance(response, dict) and "llmContent" in response:
        return outcomes.of_gemini(prose_of(response["llmContent"]))
    if isinstance(response, dict):
        return outcomes.of_fields(response)
    if not isinstance(response, str):
        return None
    # Codex and VS Code tell no exit status, so the output is judged as if a pipe had hidden it.
    output = outcomes.clipped(response)
    return Ending(output, error_line(f"{command} |", output, False) is not None)
