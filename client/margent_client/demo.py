"""`margent demo`: the real command, daemon and hook at work in a scratch folder."""

import contextlib
import json
import os
import shlex
import subprocess
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from margent_client import programs, service
from margent_protocol.errors import MargentError
from margent_protocol.messages import last_line
from margent_protocol.operations import local

_MEMORIES = (
    ["add", "--kind", "rule", "--term", "money", "--path", "pay/**",
     "--value", "Keep amounts in integer cents, never floats."],
    ["add", "--term", "staging database port", "--value", "5433", "--source", "deploy notes"],
)  # fmt: skip
_FILE = "pay/refund.py"
_PROMPT = "Which port does the staging database listen on?"
_WRONG = "pytest -q"
_ERROR = "bash: pytest: command not found"
_RIGHT = "uv run pytest -q"
_HOOK_ATTEMPTS = 3  # a hook keeps silent rather than wait for a busy machine
_IDLE_MINUTES = "1"  # ends the daemon even if the demo is killed


def show(_: local.Demo) -> tuple[local.Demonstration, str]:
    with scratch_project() as scratch:
        scratch.run(programs.COMMAND, ["projects", "add", "."])
        _make_the_mistake(scratch, "monday")
        on_failure = _make_the_mistake(scratch, "tuesday")
        on_start = scratch.hook("SessionStart", source="startup")
        for words in _MEMORIES:
            scratch.run(programs.COMMAND, words)
        edit = {"file_path": str(scratch.project / _FILE), "content": "refund = 19.99\n"}
        heard = local.Demonstration(
            on_edit=scratch.hook("PreToolUse", tool_name="Write", tool_input=edit),
            on_prompt=scratch.hook("UserPromptSubmit", prompt=_PROMPT),
            on_failure=on_failure,
            on_start=on_start,
        )
    commands = "\n".join(f"$ {shlex.join([programs.COMMAND, *words])}" for words in _MEMORIES)
    steps = {
        "In a scratch project, an agent gets a command wrong, and then right:": (
            f"$ {_WRONG}\n{_ERROR}\n$ {_RIGHT}"
        ),
        "Nobody writes that down. The next agent to try it is told at once:": heard.on_failure,
        "From then on, each session knows before it tries:": heard.on_start,
        "You can also store a rule and a fact yourself:": commands,
        f"The agent writes {_FILE}, and is told:": heard.on_edit,
        f'You ask "{_PROMPT}", and the agent is told:': heard.on_prompt,
    }
    told = [f"{title}\n\n{textwrap.indent(body, '    ')}" for title, body in steps.items()]
    return heard, "\n\n".join([*told, "The scratch project is gone. Run `margent init` in yours."])


def _make_the_mistake(scratch: "Scratch", session: str) -> str:
    """Reports a failure and its cure as a host would, and returns what the failure was told."""

    def report(event: str, command: str, **outcome: Any) -> str:
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": event}
        return scratch.send(event, session, **call, **outcome)

    told = report("PostToolUseFailure", _WRONG, error=f"Exit code 127\n{_ERROR}")
    report("PostToolUse", _RIGHT, tool_response={"stdout": "12 passed", "stderr": ""})
    scratch.run(programs.COMMAND, ["patterns"])  # waits until both are stored
    return told


@contextlib.contextmanager
def scratch_project() -> Iterator["Scratch"]:
    """Makes a project with its own data folder and daemon, and removes all afterwards."""
    with tempfile.TemporaryDirectory(prefix="margent-demo-") as folder:
        scratch = Scratch(Path(folder).resolve())
        try:
            yield scratch
        finally:
            service.halt(str(scratch.data))


class Scratch:
    def __init__(self, root: Path) -> None:
        self.data = root / "data"
        self.project = root / "shop"
        self.project.mkdir()
        self._environment = {
            **{name: text for name, text in os.environ.items() if not name.startswith("MARGENT_")},
            "HOME": str(root),
            "MARGENT_DATA_DIR": str(self.data),
            "MARGENT_IDLE_MINUTES": _IDLE_MINUTES,
        }

    def run(self, program: str, words: list[str], stdin: bytes = b"") -> bytes:
        done = subprocess.run(
            [*programs.words_for(program), *words],
            cwd=self.project,
            env=self._environment,
            input=stdin,
            capture_output=True,
        )
        if done.returncode:
            cause = last_line(done.stderr).removeprefix("margent: ")
            raise MargentError(f"the demo failed: {cause}")
        return done.stdout

    def send(self, event: str, session: str, **fields: Any) -> str:
        """Sends the hook one event, and returns the context that it adds, if any."""
        common = {"hook_event_name": event, "session_id": session, "cwd": str(self.project)}
        answer = json.loads(
            self.run(programs.HOOK, [], json.dumps(common | fields).encode()) or "{}"
        )
        return str(answer.get("hookSpecificOutput", {}).get("additionalContext", ""))

    def hook(self, event: str, **fields: Any) -> str:
        """Returns the context that the hook must add for an event."""
        for attempt in range(_HOOK_ATTEMPTS):
            if told := self.send(event, f"demo-{attempt}", **fields):
                return told
        raise MargentError(f"the demo failed: the hook did not answer {event}")
