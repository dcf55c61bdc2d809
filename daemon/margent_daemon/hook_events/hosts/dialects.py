"""How other hosts' hooks differ from Claude Code's, whose terms the rest of the daemon uses."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from margent_protocol.wire import HOST_VARIABLE


class Dialect(NamedTuple):
    events: Mapping[str, str] = {}  # its name for an event, where that differs
    tools: Mapping[str, str] = {}  # and for a tool
    shape: Literal["claude", "gemini", "cursor", "copilot"] = "claude"  # of the answer
    can_ask: bool = False  # it can put a question about a tool call to the user
    tells_before_tool: bool = False  # context given before a tool call reaches the model
    deaf_to: tuple[str, ...] = ()  # events after which the model is told nothing
    restarts_after_compaction: bool = True  # with a SessionStart whose source is `compact`
    shows_notices: bool = True  # to the user
    forgets_on_resume: bool = False  # what hooks told the model
    writes_late: bool = False  # a turn reaches its transcript only after the Stop hook
    loads: tuple[str, ...] = ()  # the formats of rule files that it gives its model by itself
    # For a host that also runs Claude Code's hooks: a field that only its payloads have, and
    # its own file of hooks, below the home folder.
    mark: str = ""
    own_hooks: str = ""


PATCH = "apply_patch"  # it becomes an Edit or a Write for each file

# Copilot CLI and VS Code read one file of hooks, and VS Code may run the former as its agent.
_COPILOT = Dialect(
    tools={
        "read_file": "Read",
        "create_file": "Write",
        "replace_string_in_file": "Edit",
        "multi_replace_string_in_file": "Edit",
        "insert_edit_into_file": "Edit",
        "editFiles": "Edit",
        "run_in_terminal": "Bash",
    },
    shape="copilot",
    can_ask=True,
    tells_before_tool=True,
    restarts_after_compaction=False,
    forgets_on_resume=True,
    writes_late=True,
    loads=("agents-md", "copilot", "copilot-repository"),
    mark="timestamp",
    own_hooks=".copilot/hooks/margent.json",
)

DIALECTS: Mapping[str, Dialect] = {
    "codex": Dialect(tells_before_tool=True, loads=("agents-md", "agents-override")),
    "gemini": Dialect(
        events={
            "BeforeAgent": "UserPromptSubmit",
            "BeforeTool": "PreToolUse",
            "AfterTool": "PostToolUse",
            "AfterAgent": "Stop",
        },
        tools={
            "read_file": "Read",
            "write_file": "Write",
            "replace": "Edit",
            "run_shell_command": "Bash",
        },
        shape="gemini",
        loads=("gemini-md",),
        can_ask=False,  # it takes `ask`, but under --prompt then waits for ever
    ),
    "cursor": Dialect(
        events={
            "sessionStart": "SessionStart",
            "beforeSubmitPrompt": "UserPromptSubmit",
            "preCompact": "PreCompact",
            "stop": "Stop",
            "sessionEnd": "SessionEnd",
            "preToolUse": "PreToolUse",
            "postToolUse": "PostToolUse",
            "postToolUseFailure": "PostToolUseFailure",
        },
        tools={"Shell": "Bash", "StrReplace": "Edit", "Delete": "Write"},
        shape="cursor",
        shows_notices=False,
        deaf_to=("SubagentStart",),
        restarts_after_compaction=False,
        loads=("agents-md", "cursor", "cursorrules"),
        mark="cursor_version",
        own_hooks=".cursor/hooks.json",
    ),
    "vscode": _COPILOT,
    "copilot": _COPILOT._replace(loads=(*_COPILOT.loads, "claude-md"), shows_notices=False),
    "opencode": Dialect(
        tools={
            "read": "Read",
            "write": "Write",
            "edit": "Edit",
            "bash": "Bash",
            "shell": "Bash",
            "patch": PATCH,
        },
        restarts_after_compaction=False,
        loads=("agents-md",),
    ),
}

# Other names for a payload's fields, and for those of a tool's input.
FIELDS = {
    "hookEventName": "hook_event_name",
    "sessionId": "session_id",
    "conversation_id": "session_id",
}
INPUT_FIELDS = {
    "filePath": "file_path",
    "absolute_path": "file_path",
    "path": "file_path",
    "contents": "content",
    "file_text": "content",
    "old_str": "old_string",
    "new_str": "new_string",
    "oldString": "old_string",
    "newString": "new_string",
    "code": "new_string",
    "replaceAll": "replace_all",
    "allow_multiple": "replace_all",
    "patchText": "command",
    "input": "command",
    "dir_path": "workdir",
    "working_directory": "workdir",
}


def renamed(given: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """Gives a payload's fields their usual names. One that already has that name wins."""
    return {names[name]: value for name, value in given.items() if name in names} | dict(given)


def dialect_of(variables: Mapping[str, str]) -> Dialect | None:
    """Returns the dialect of the host that a hook came from. None for Claude Code."""
    return DIALECTS.get(variables.get(HOST_VARIABLE, ""))
