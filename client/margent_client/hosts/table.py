"""The hosts, one row each. The daemon's `dialects.py` says how each one's hooks speak."""

from collections.abc import Sequence
from pathlib import Path

from margent_client.hosts import claude_code, folders, opencode
from margent_client.hosts.entries import HOOK_SECONDS, Hooks, Server
from margent_client.hosts.folders import Place, in_home, inside
from margent_client.hosts.host import Host, Part, ServerTable
from margent_protocol import file_tools
from margent_protocol.errors import InputError
from margent_protocol.messages import suggesting
from margent_protocol.wire import FOLDER_VARIABLE, HOST_VARIABLE

_CODEX = in_home(".codex", moved_by="CODEX_HOME")
_GEMINI = inside(lambda: folders.chosen("GEMINI_CLI_HOME") or Path.home(), ".gemini")
_COPILOT = in_home(".copilot", moved_by="COPILOT_HOME")
_CURSOR = in_home(".cursor")
_DESKTOP = folders.packaged("Claude", "Claude")
_VSCODE = inside(folders.applications, "Code/User")
_CONTINUE = in_home(".continue", moved_by="CONTINUE_GLOBAL_DIR")
_OPENCODE = inside(folders.dot_config, "opencode")

_CODEX_TOOLS = f"^(Bash|apply_patch|{file_tools.PATTERN})$"
_GEMINI_ACTS = f"write_file|replace|run_shell_command|{file_tools.PATTERN}"
_CURSOR_ACTS = f"Write|Edit|StrReplace|Delete|Shell|{file_tools.PATTERN}"


def _row(
    key: str,
    name: str,
    folder: Place,
    server: Server,
    hooks: Part | None = None,
    *,
    trust: tuple[str, object] | None = None,
    comments: bool = True,
    has_folder: bool = True,
    next_step: str = "",
) -> Host:
    parts = tuple(filter(None, [hooks, server.part, trust and server.permission(*trust)]))
    return Host(
        name, lambda: folder().is_dir(), parts, key, server.table, comments, has_folder, next_step
    )


def _copilot_hooks(folder: Place) -> Part:
    """Returns the hooks of Copilot CLI and VS Code, each of which runs every file in the folder."""
    events = ["SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"]
    return Hooks(
        inside(folder, "hooks/margent.json"),
        dict.fromkeys([*events, "PreCompact", "Stop", "SessionEnd"]),
        "copilot",
        is_grouped=False,
        is_shared=True,
        failure_denies=True,
    ).part


HOSTS = (
    claude_code.HOST,
    _row(
        "codex",
        "Codex CLI",
        _CODEX,
        Server(ServerTable(inside(_CODEX, "config.toml"), "mcp_servers")),
        Hooks(
            inside(_CODEX, "hooks.json"),
            {
                "SessionStart": None,
                "SubagentStart": None,
                "UserPromptSubmit": None,
                "PreToolUse": _CODEX_TOOLS,
                "PostToolUse": _CODEX_TOOLS,
                "Stop": None,
                "SubagentStop": None,
                "PreCompact": None,
                "SessionEnd": None,
            },
            "codex",
            shorter={"SessionEnd": 3},  # of a longer one, it warns at every start
        ).part,
        trust=("default_tools_approval_mode", "approve"),
        comments=False,
        next_step="Codex runs no hook until you trust it: start it, and type /hooks.",
    ),
    _row(
        "gemini",
        "Gemini CLI",
        _GEMINI,
        Server(ServerTable(inside(_GEMINI, "settings.json"))),
        Hooks(
            inside(_GEMINI, "settings.json"),
            {
                "SessionStart": None,
                "BeforeAgent": None,
                "BeforeTool": f"^({_GEMINI_ACTS})$",
                "AfterTool": f"^({_GEMINI_ACTS}|read_file)$",
                "AfterAgent": None,
                "SessionEnd": None,
            },
            "gemini",
            timeout=HOOK_SECONDS * 1000,
        ).part,
        trust=("trust", True),
    ),
    _row(
        "copilot",
        "Copilot CLI",
        inside(_COPILOT, "session-state"),  # VS Code's hooks alone make the folder above
        Server(ServerTable(inside(_COPILOT, "mcp-config.json"), type="stdio")),
        _copilot_hooks(_COPILOT),
    ),
    _row(
        "cursor",
        "Cursor",
        _CURSOR,
        Server(
            ServerTable(inside(_CURSOR, "mcp.json"), type="stdio"),
            {HOST_VARIABLE: "cursor", FOLDER_VARIABLE: "${workspaceFolder}"},
        ),
        Hooks(
            inside(_CURSOR, "hooks.json"),
            {
                "sessionStart": None,
                "beforeSubmitPrompt": None,
                "preToolUse": f"^({_CURSOR_ACTS})$",
                "postToolUse": f"^({_CURSOR_ACTS}|Read)$",
                "postToolUseFailure": "^Shell$",
                "preCompact": None,
                "stop": None,
                "sessionEnd": None,
            },
            "cursor",
            is_grouped=False,
            required={"version": 1},
        ).part,
    ),
    _row(
        "claude-desktop",
        "Claude Desktop",
        _DESKTOP,
        Server(
            # Its Code tab loads this file too, where `margent` would hide Claude Code's entry.
            ServerTable(inside(_DESKTOP, "claude_desktop_config.json"), name="margent-chat"),
            {HOST_VARIABLE: "claude-desktop", FOLDER_VARIABLE: "/"},
        ),
        comments=False,
        has_folder=False,
        next_step="Quit Claude Desktop and start it again.",
    ),
    _row(
        "vscode",
        "VS Code",
        _VSCODE,
        Server(
            ServerTable(inside(_VSCODE, "mcp.json"), "servers", "stdio"), {HOST_VARIABLE: "vscode"}
        ),
        _copilot_hooks(in_home(".copilot")),
    ),
    _row(
        "continue",
        "Continue",
        _CONTINUE,
        # A new config.yaml would take the place of an older config.json.
        Server(
            ServerTable(inside(_CONTINUE, "config.yaml", "mcpServers/margent.json")),
            {HOST_VARIABLE: "continue"},
        ),
    ),
    _row(
        "opencode",
        "OpenCode",
        _OPENCODE,
        Server(
            ServerTable(
                inside(_OPENCODE, "opencode.jsonc", "opencode.json"),
                "mcp",
                "local",
                variables_key="environment",
                joins_words=True,
            )
        ),
        opencode.plugin(inside(_OPENCODE, "plugins/margent.js")),
    ),
)


def named(typed: Sequence[str]) -> list[Host]:
    """Finds hosts by key or name, in any case. Commas may join several."""
    known = {name: host for host in HOSTS for name in (host.key, _as_key(host.name))}
    keys = [host.key for host in HOSTS]
    hosts = {}
    for name in (_as_key(each) for names in typed for each in names.split(",")):
        if name not in known:
            advice = f"The hosts are {', '.join(keys)}."
            raise InputError(suggesting(f"there is no host {name!r}", name, keys, advice))
        hosts[known[name].key] = known[name]
    return list(hosts.values())


def _as_key(name: str) -> str:
    return "-".join(name.casefold().split())
