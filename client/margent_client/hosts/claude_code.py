"""Claude Code: hooks and the allow rule in `settings.json`, the MCP server in `.claude.json`."""

import shutil
from pathlib import Path

from margent_client import claude_files
from margent_client.hosts.entries import Hooks, Server
from margent_client.hosts.host import (
    ALLOW_RULE,
    SERVER,
    Host,
    Part,
    Registration,
    ServerTable,
    ensure,
    existing,
)
from margent_client.hosts.json_file import Document
from margent_protocol import catalogue, file_tools, mcp_switch
from margent_protocol.address import data_folder

# Each event, and the tools that it is for.
_ACTS = f"Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|{file_tools.PATTERN}"
HOOKS: dict[str, str | None] = {
    "SessionStart": None,
    "SubagentStart": None,
    "UserPromptSubmit": None,
    "PreToolUse": f"^({_ACTS})$",
    # A batch's results do not tell a refusal from an output.
    "PostToolUse": f"^(Read|{_ACTS})$",
    "PostToolUseFailure": "Bash|PowerShell",
    "PostToolBatch": None,
    "Stop": None,
    "PreCompact": None,
    "SessionEnd": None,
}
ALLOW_ALL = f"mcp__{SERVER}"  # which would also cover the tools of the gateway's servers
ALLOW_RULES = [f"{ALLOW_ALL}__{tool}" for tool in (*catalogue.TOOLS, catalogue.MORE)]


def _settings_file() -> Path:
    return Path(claude_files.settings_file()).absolute()


def _state_file() -> Path:
    return Path(claude_files.state_file()).absolute()


def _is_present() -> bool:
    return (
        bool(shutil.which("claude")) or _settings_file().parent.exists() or _state_file().exists()
    )


def _add_rule(settings: Document, _: Registration) -> None:
    rules = ensure(ensure(settings, "permissions", {}), "allow", [])
    if ALLOW_ALL not in rules:
        rules.extend(rule for rule in ALLOW_RULES if rule not in rules)


def _remove_rule(settings: Document) -> None:
    rules = existing(existing(settings, "permissions", {}), "allow", [])
    # Which operations are tools differs between versions.
    for tool in (*map(catalogue.tool_name, catalogue.OPERATIONS), catalogue.MORE):
        rule = f"{ALLOW_ALL}__{tool}"
        if rule in rules:
            rules.remove(rule)


_SERVERS = ServerTable(_state_file, type="stdio")
_SERVER = Server(_SERVERS).part


def _add_server(state: Document, registration: Registration) -> None:
    if not mcp_switch.is_off(data_folder()):
        _SERVER.add(state, registration)


HOST = Host(
    "Claude Code",
    _is_present,
    (
        Hooks(_settings_file, HOOKS).part,
        Part(ALLOW_RULE, _settings_file, _add_rule, _remove_rule, grants_permission=True),
        _SERVER._replace(add=_add_server),
    ),
    "claude-code",
    _SERVERS,
)
