"""What the launchers run, unless the hook's environment is built and there is nothing to tell."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path

from margent_client import claude_files
from margent_hooks.plugin import build, stand_in, warm
from margent_hooks.plugin.folder import PluginFolder
from margent_protocol import mcp_switch
from margent_protocol.address import data_folder

_WARM_HOOK = "from margent_hooks.plugin.warm import main; main()"
_WATCHED_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")  # the user is looking
_BUILDING = (
    "Margent is setting itself up in the background, which takes a minute or two."
    " It will say when it is ready."
)
_INSTRUCTIONS = (
    "Margent is this project's long-term memory. Its tools appear once it has set itself up."
    " Then `query` it before you guess at a convention or a past decision, `pulse` a new topic,"
    " and `add` what a later session would need."
)


def main(source: str, data: str, role: str) -> None:
    manifest = json.loads(Path(source, ".claude-plugin/plugin.json").read_bytes())
    folder = PluginFolder(Path(data), manifest["version"])
    try:
        {"hook": _hook, "mcp": _serve}[role](Path(source), folder)
    except KeyboardInterrupt:
        pass  # how Claude Code ends its servers


def _hook(source: Path, folder: PluginFolder) -> None:
    if warm.steps_aside():
        return
    payload = sys.stdin.buffer.read()
    event = json.loads(payload).get("hook_event_name")
    is_starting, has_failed = event == "SessionStart", folder.failure.exists()
    notice = folder.take_notice() if event in _WATCHED_EVENTS else ""
    if not folder.is_built() and (is_starting or not has_failed):
        trouble = _start_build(source, folder)
        if is_starting and not notice:
            notice = trouble or ("" if has_failed or folder.usable() else _BUILDING)
    answer = {}
    if environment := folder.usable():
        command = [str(environment / "bin/python"), "-I", "-c", _WARM_HOOK]
        answer = json.loads(subprocess.check_output(command, input=payload) or "{}")
    if notice:
        answer["systemMessage"] = f"{notice}\n{answer.get('systemMessage', '')}".strip()
    if answer:
        print(json.dumps(answer))


def _serve(source: Path, folder: PluginFolder) -> None:
    if mcp_switch.is_off(data_folder()) or claude_files.has_installed_server():
        stand_in.serve_until(lambda: False, folder.version, "")
    if not folder.is_built():
        _start_build(source, folder)
    stand_in.serve_until(folder.usable, folder.version, _INSTRUCTIONS)
    programs = (folder.usable() or folder.environment) / "bin"
    os.execv(programs / "python", [str(programs / "python"), "-I", str(programs / "margent-mcp")])


def _start_build(source: Path, folder: PluginFolder) -> str:
    """Starts building the environment, and returns what prevented that, if anything."""
    try:
        build.start(source, folder)
    except OSError as error:
        return f"Margent could not be set up: {error}"
    return ""
