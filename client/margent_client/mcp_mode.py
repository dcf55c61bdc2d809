"""`margent mcp enable`, `disable` and `status`.

The plugin and the hooks read the switch file. A server that `install` registered is taken out of
Claude Code's settings, and waits in that file.
"""

import hashlib
from pathlib import Path
from typing import Any

import msgspec

from margent_client import claude_files
from margent_client.claude_files import SERVER
from margent_client.hosts import claude_code, json_file, manifest
from margent_client.hosts.entries import Server
from margent_client.hosts.plan import read, refusing
from margent_client.hosts.verbs import registration_for
from margent_protocol import mcp_switch
from margent_protocol.address import data_folder
from margent_protocol.files import replace_file
from margent_protocol.operations import mcp_mode as ops

_SERVERS = "mcpServers"


class _Parked(msgspec.Struct):
    entry: dict[str, Any] | None = None
    had_hooks: bool = False  # if they have gone since, so has the installation
    backup: str = ""  # of the host's file
    left: str = ""  # the digest of that file without the entry


def disable(_: ops.McpDisable) -> tuple[ops.McpMode, str]:
    data, file = Path(data_folder()), Path(claude_files.state_file())
    was_on = not mcp_switch.is_off(str(data))
    with refusing(file):
        before = read(file) or b""
        state = json_file.parse(before)
        data.mkdir(0o700, parents=True, exist_ok=True)
        if is_registered := claude_files.is_our_server(_servers_in(state).get(SERVER)):
            entry = state[_SERVERS].pop(SERVER)
            after = json_file.rewrite(before, state)
            manifest.back_up(data, file, before)
            backup = manifest.backup_name(file, before)
            _park(data, _Parked(entry, claude_files.has_installed_hooks(), backup, _digest(after)))
            replace_file(file, after)
        elif was_on:
            _park(data, _Parked())
    return _report(changed=was_on or is_registered)


def enable(_: ops.McpEnable) -> tuple[ops.McpMode, str]:
    data, file = Path(data_folder()), Path(claude_files.state_file())
    switch = data / mcp_switch.FILE
    with refusing(switch, "read"):
        if (content := read(switch)) is None:
            return _report(changed=False)
        parked = msgspec.json.decode(content or b"{}", type=_Parked)
    if claude_files.has_installed_hooks() or (parked.entry and not parked.had_hooks):
        with refusing(file):
            _put_back(data, file, parked)
    switch.unlink()
    return _report(changed=True)


def status(_: ops.McpStatus) -> tuple[ops.McpMode, str]:
    return _report(changed=False)


def _park(data: Path, parked: _Parked) -> None:
    replace_file(data / mcp_switch.FILE, msgspec.json.encode(parked))


def _put_back(data: Path, file: Path, parked: _Parked) -> None:
    """Restores the host's file, byte for byte unless the host has written to it since."""
    content = read(file) or b""
    if _digest(content) == parked.left and (original := read(data / parked.backup)):
        replace_file(file, original)
        return
    state = json_file.parse(content)
    if SERVER not in (servers := _servers_in(state)):
        if parked.entry:
            state[_SERVERS] = servers | {SERVER: parked.entry}
        else:  # `install` was run while the tools were off
            Server(claude_code.HOST.servers).add(state, registration_for(str(data)))
        replace_file(file, json_file.rewrite(content, state))


def _servers_in(state: json_file.Document) -> dict[str, Any]:
    if not isinstance(servers := state.get(_SERVERS, {}), dict):
        raise ValueError(f'"{_SERVERS}" is not an object')
    return servers


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _report(*, changed: bool) -> tuple[ops.McpMode, str]:
    enabled = not mcp_switch.is_off(data_folder())
    since = ", from Claude Code's next session on" if changed else ""
    served_by = None
    if claude_files.has_installed_server():
        served_by = "install"
    elif enabled and claude_files.has_plugin():
        served_by = "plugin"
    if not enabled:
        text = f"The MCP tools are off{since}. The agent is told to use the `margent` command."
        if served_by:
            text += "\nThe server is still registered. `margent mcp disable` takes it out."
    elif served_by:
        origin = "the plugin" if served_by == "plugin" else "`margent install`"
        text = f"The MCP tools are on{since}. They come from {origin}."
    else:
        text = "The MCP tools are on, but Claude Code does not have them. Run `margent install`."
    return ops.McpMode(enabled, changed, served_by), text
