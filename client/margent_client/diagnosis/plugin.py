"""The Claude Code plugin's hook and server, found as the host finds them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from margent_client import claude_files
from margent_client.diagnosis import probes
from margent_client.diagnosis.fixes import on_file
from margent_protocol import mcp_switch
from margent_protocol.operations.health import Check

NAME = "Claude Code plugin"
_ROOT = "CLAUDE_PLUGIN_ROOT"


class _Copy(msgspec.Struct, rename="camel"):
    install_path: str
    scope: str = "user"


class _Installed(msgspec.Struct):
    plugins: dict[str, list[_Copy]]


class _Entry(msgspec.Struct):
    command: str
    args: list[str] = []


class _Group(msgspec.Struct):
    hooks: list[_Entry]


class _Hooks(msgspec.Struct):
    hooks: dict[str, list[_Group]]


class _Manifest(msgspec.Struct, rename="camel"):
    mcp_servers: dict[str, _Entry]


def check(data: str, *, is_answering: bool) -> Iterator[Check]:
    if not claude_files.has_plugin():
        return
    plugins = Path(claude_files.settings_file()).with_name("plugins")
    try:
        id_, root = _installed(plugins)
        hooks = msgspec.json.decode((root / "hooks/hooks.json").read_bytes(), type=_Hooks).hooks
        manifest = (root / ".claude-plugin/plugin.json").read_bytes()
        server = msgspec.json.decode(manifest, type=_Manifest).mcp_servers[claude_files.SERVER]
        hook = hooks["PreToolUse"][0].hooks[0]  # on this event it tells and takes no notice
    except (OSError, msgspec.DecodeError, LookupError) as error:
        fix = "claude plugin uninstall margent; claude plugin install margent"
        yield Check(NAME, "fault", "is enabled, but its files are missing", str(error), fix)
        return
    folder = plugins / "data" / re.sub(r"[^\w-]", "-", id_)
    # The next session builds the environment anew. No memory is in it.
    rebuild = f"{on_file('rm -rf', folder / 'environments')} && claude"
    if (folder / "failed").exists():
        yield Check(NAME, "fault", "its set-up failed", f"See {folder / 'build.log'}", rebuild)
    if not (folder / "current/built").exists():
        yield Check(NAME, "note", "is not set up yet; a session does that in the background")
    elif is_answering:
        if not claude_files.has_installed_hooks():  # or it stands back, as its server does
            outcome = probes.hook(_program(hook, root, folder), "PreToolUse", data)
            yield probes.as_check(f"{NAME} hooks", outcome, rebuild)
        if not (claude_files.has_installed_server() or mcp_switch.is_off(data)):
            outcome = probes.server(_program(server, root, folder), data)
            yield probes.as_check(f"{NAME} MCP server", outcome, rebuild)


def _installed(plugins: Path) -> tuple[str, Path]:
    known = msgspec.json.decode((plugins / "installed_plugins.json").read_bytes(), type=_Installed)
    for id_, copies in known.plugins.items():
        if id_.startswith("margent@") and copies:
            return id_, Path(max(copies, key=lambda copy: copy.scope == "user").install_path)
    raise LookupError("Claude Code does not list it as installed")


def _program(entry: _Entry, root: Path, folder: Path) -> probes.Program:
    words = (word.replace(f"${{{_ROOT}}}", str(root)) for word in (entry.command, *entry.args))
    # The plugin registers no data folder, so the host's own environment decides.
    chosen = {name: os.environ[name] for name in ["MARGENT_DATA_DIR"] if name in os.environ}
    variables = {_ROOT: str(root), "CLAUDE_PLUGIN_DATA": str(folder), **chosen}
    return probes.Program(tuple(words), variables)
