"""Repairs to the payloads of Copilot CLI and Cursor, where renaming a field is not enough."""

import os
import re
from collections.abc import Mapping
from typing import Any

from margent_daemon.hook_events.hosts.dialects import INPUT_FIELDS, PATCH, renamed
from margent_daemon.sources.conversations.readers.model import record_at, text_at

_SLASH_BEFORE_DRIVE = re.compile(r"^/(?=[A-Za-z]:(?:[/\\]|$))")
_EDITOR_COMMANDS = {"view": "Read", "create": "Write"}


def of_copilot(fields: dict[str, Any]) -> dict[str, Any] | None:
    """Returns the payload as Claude Code would send it, or None for a subagent's prompt."""
    fields = dict(fields)
    if "agentName" in fields:  # the one event that comes unnamed
        fields.setdefault("hook_event_name", "SubagentStart")
    if parent := text_at(fields, "parent_agent_id"):
        if fields.get("hook_event_name") == "UserPromptSubmit":
            return None
        fields["session_id"] = parent
    if fields.get("tool_name") == "Edit":  # which stands for three tools
        given = fields.get("tool_input")
        if patch := given if isinstance(given, str) else text_at(given, "input", "patch"):
            fields |= {"tool_name": PATCH, "tool_input": {"command": patch}}
        else:
            fields["tool_name"] = _EDITOR_COMMANDS.get(text_at(given, "command"), "Edit")
    return fields


def of_cursor(fields: dict[str, Any], variables: Mapping[str, str]) -> dict[str, Any]:
    """Names the project's folder, since Cursor runs its hooks in a folder of its own."""
    roots, given = fields.get("workspace_roots"), record_at(fields, "tool_input")
    given = renamed(given, INPUT_FIELDS)
    folders = (
        fields.get("cwd"),
        *(roots if isinstance(roots, list) else ()),
        variables.get("CLAUDE_PROJECT_DIR"),
        *filter(
            os.path.isabs, [text_at(given, "workdir"), os.path.dirname(text_at(given, "file_path"))]
        ),
        variables.get("HOME") or os.path.expanduser("~"),
    )
    folder = next(each for each in folders if each and isinstance(each, str))
    return fields | {"cwd": _SLASH_BEFORE_DRIVE.sub("", folder)}
