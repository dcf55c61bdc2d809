"""From a host's entry for a server to the fields of `gateway add`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from margent_client import programs
from margent_client.adoption.changes import Entry
from margent_protocol.errors import InputError
from margent_protocol.messages import invalid_value
from margent_protocol.operations.adoption import GatewayAdopt

# ${VAR}, ${VAR:-default}, ${env:VAR} and {env:VAR}. Gemini CLI also fills in $VAR.
_REFERENCE = (
    r"(?:\$\{(?:env:)?|\{(?=env:|file:)(?:env:)?)(?P<name>[^}]+?)(?::-(?P<default>[^}]*))?\}"
)
_BARE_REFERENCE = r"|\$(?P<bare>[A-Za-z_]\w*)"
_DIFFER_BY_SESSION = ("PWD", "CLAUDE_PROJECT_DIR")


class _Stdio(msgspec.Struct, forbid_unknown_fields=True):
    """Any other setting, such as a filter on tools, would be lost."""

    command: str | list[str]
    args: list[str] = []
    env: dict[str, str] = {}
    environment: dict[str, str] = {}
    cwd: str | None = None
    type: str = "stdio"
    description: str = ""
    enabled: bool = True
    disabled: bool = False


def fields_for(entry: Entry, op: GatewayAdopt, shell: Mapping[str, str]) -> dict[str, Any]:
    server = _read(entry)
    pattern = re.compile(_REFERENCE + (_BARE_REFERENCE if "Gemini" in entry.host else ""))

    def filled(text: str) -> str:
        return pattern.sub(lambda reference: _value_of(reference.groupdict(), shell), text)

    words = [server.command] if isinstance(server.command, str) else server.command
    command = [filled(word) for word in (*words, *server.args)]
    if any(programs.is_named(word, programs.MCP_SERVER) for word in command):
        raise InputError("it is Margent's own server")
    # The daemon's PATH is that of whoever happened to start it.
    env = {"PATH": shell["PATH"]} if "PATH" in shell else {}
    env |= {name: _value_of({"name": name}, shell) for name in op.keep_env}
    env |= {name: filled(value) for name, value in (server.env | server.environment).items()}
    folder = filled(server.cwd) if server.cwd else None
    if folder and not Path(folder).is_absolute():
        if not entry.project:
            raise InputError(f"its folder, {folder}, depends on where the host starts")
        folder = str(Path(entry.project, folder))
    return {
        "name": entry.name,
        "command": command,
        "env": [f"{name}={value}" for name, value in env.items()],
        "folder": folder,
        "project": entry.project,
        "per_worktree": not (folder or op.shared),  # a host starts it in the session's folder
    }


def has_references(entry: Entry) -> bool:
    return bool(re.search(_REFERENCE, msgspec.json.encode(entry.value).decode()))


def _read(entry: Entry) -> _Stdio:
    given = entry.value if isinstance(entry.value, dict) else {}
    if not given.get("command") or given.get("type", "stdio") not in ("stdio", "local"):
        raise InputError("it is not a stdio server, and the gateway runs no others")
    if unknown := sorted(given.keys() - {*_Stdio.__struct_fields__}):
        raise InputError(f"the gateway cannot keep its setting {', '.join(map(repr, unknown))}")
    try:
        server = msgspec.convert(given, _Stdio)
    except msgspec.ValidationError as error:
        raise InputError(
            f"its entry in {entry.file} is malformed: {invalid_value(error)}"
        ) from None
    if server.disabled or not server.enabled:
        raise InputError("it is switched off, and the gateway would switch it on")
    return server


def _value_of(reference: Mapping[str, str | None], shell: Mapping[str, str]) -> str:
    name, default = reference.get("name") or reference.get("bare") or "", reference.get("default")
    if name in _DIFFER_BY_SESSION and default != ".":
        raise InputError(f"it uses {name}, which differs between sessions; write . in its place")
    value = default if name in _DIFFER_BY_SESSION else shell.get(name, default)
    if value is None:
        raise InputError(f"it uses {name}, which is not set in this shell")
    return value
