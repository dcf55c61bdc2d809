"""Which way Claude Code reaches Margent: by the plugin, by `margent install`, or both.

The plugin's hook asks this on every call, and before anything is installed. So it imports late,
and keeps to the standard library of Python 3.9.
"""

from margent_protocol import bare_os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SERVER = "margent"
_HOOK = "margent-hook"


def settings_file() -> str:
    return (_chosen_folder() or bare_os.expanduser("~/.claude")) + "/settings.json"


def state_file() -> str:
    return (_chosen_folder() or bare_os.expanduser("~")) + "/.claude.json"


def has_plugin() -> bool:
    plugins = _section(_read(settings_file()), "enabledPlugins")
    return any(name.startswith("margent@") and is_on for name, is_on in plugins.items())


def relies_on_plugin() -> bool:
    return has_plugin() and not has_installed_hooks()


def has_installed_hooks() -> bool:
    """Whether Margent's hooks are registered, with a program that still exists."""
    settings = _read(settings_file())
    if _HOOK.encode() not in settings:
        return False
    import shlex

    try:
        return any(
            _is_program(word, _HOOK)
            for groups in _section(settings, "hooks").values()
            for group in groups
            for handler in group.get("hooks", [])
            if _HOOK in handler.get("command", "")
            for word in shlex.split(handler["command"])
        )
    except (AttributeError, TypeError, ValueError):
        return False  # the host cannot run them either


def has_installed_server() -> bool:
    return is_our_server(_section(_read(state_file()), "mcpServers").get(SERVER))


def is_our_server(entry: object) -> bool:
    return isinstance(entry, dict) and _is_program(str(entry.get("command")), "margent-mcp")


def _is_program(word: str, name: str) -> bool:
    import os

    if word == name:
        return any(os.path.exists(os.path.join(folder, name)) for folder in os.get_exec_path())
    is_named = os.path.basename(word) in (name, f"{name}.exe")
    return is_named and os.path.exists(os.path.expanduser(word))


def _chosen_folder() -> str:
    return bare_os.expanduser(bare_os.environ().get("CLAUDE_CONFIG_DIR", ""))


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def _section(content: bytes, key: str) -> "dict[str, Any]":
    import json

    try:
        return dict(json.loads(content)[key])
    except (KeyError, TypeError, ValueError):
        return {}
