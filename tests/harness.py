"""A scratch machine to run Margent on. Nothing of the real environment reaches it."""

import functools
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

from margent_client import launch, programs
from margent_daemon.runtime.call import Caller
from margent_daemon.runtime.core import Core
from margent_daemon.search.embeddings import model_files, models
from margent_daemon.service.areas import SCHEMA
from margent_daemon.service.dispatch import Dispatcher
from margent_protocol import frames

REPOSITORY = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
# For what must happen, on a busy machine. Wine takes seconds to start each program.
PATIENCE_SECONDS = 400 if "WINEPREFIX" in os.environ else 60
DOWNLOAD_SECONDS = 900
# `scripts/test` fetches the model into this folder.
MODELS = Path(os.environ.get("MARGENT_MODELS_DIR") or REPOSITORY / ".models")
MODEL = models.Model(model_files.DEFAULT, model_files.folder_of(model_files.DEFAULT, MODELS, "."))
models.Model.read = functools.cache(models.Model.read)  # once for all machines in this process

IS_WINDOWS = sys.platform == "win32"


def only_on(*systems):
    return pytest.mark.skipif(sys.platform not in systems, reason=f"for {' and '.join(systems)}")


posix_only = only_on("linux", "darwin")


class Output(NamedTuple):
    status: int
    stdout: str
    stderr: str


class Heard(NamedTuple):
    """What a hook told the host. Empty texts for silence."""

    context: str
    decision: str
    reason: str
    message: str  # for the user only


SILENCE = Heard("", "", "", "")


def eventually(condition, seconds=PATIENCE_SECONDS):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


class Machine:
    """An empty home, in which the installed commands start a real daemon."""

    def __init__(self, root):
        self.root = root.resolve()
        self.home = self.root / "home"
        self.home.mkdir(parents=True)
        self.data = self.home / ".margent"
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{BIN}{os.pathsep}/usr/local/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "MARGENT_IDLE_MINUTES": "2",
            "MARGENT_MODELS_DIR": str(MODELS),
            "HF_HUB_OFFLINE": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_AUTHOR_NAME": "test",
            "GIT_AUTHOR_EMAIL": "test@example.com",
            "GIT_COMMITTER_NAME": "test",
            "GIT_COMMITTER_EMAIL": "test@example.com",
        }
        if IS_WINDOWS:
            self.env |= launch.environment_with(()) | {
                "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
                "USERPROFILE": str(self.home),
                "APPDATA": str(self.home / "AppData/Roaming"),
                "LOCALAPPDATA": str(self.home / "AppData/Local"),
            }

    def folder(self, name):
        """A plain folder below the home folder, or at an absolute path."""
        (self.home / name).mkdir(parents=True, exist_ok=True)
        return Folder(self, self.home / name)

    def repository(self, name):
        folder = self.folder(name)
        folder.git("init", "-q", "-b", "main")
        folder.git("commit", "-q", "--allow-empty", "-m", f"Start {folder.path}")
        return folder

    def execute(self, command, folder=None, stdin=b"", env=None, seconds=PATIENCE_SECONDS):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=folder or self.home,
            env=self.env | (env or {}),
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            timeout=seconds,
        )
        return Output(done.returncode, done.stdout.decode(), done.stderr.decode())

    def margent(self, words, folder=None, stdin=b"", env=None):
        return self.execute([BIN / "margent", *words], folder, stdin, env)

    def margent_hook(self, payload, folder=None, env=None):
        return self.execute(programs.words_for(programs.HOOK), folder, payload, env)

    def daemons(self):
        """Those whose data folder is on this scratch machine."""
        found = [
            process
            for process in psutil.process_iter(["cmdline", "ppid"] if IS_WINDOWS else ["cmdline"])
            if (words := process.info["cmdline"] or [])[-2:-1] == ["margent_daemon"]
            and Path(words[-1]).is_relative_to(self.root)
        ]
        # On Windows an environment's `python.exe` only launches the real one.
        launchers = {process.info.get("ppid") for process in found}
        return [process for process in found if process.pid not in launchers]

    def shut_down(self):
        for daemon in self.daemons():
            try:
                daemon.kill()
            except psutil.NoSuchProcess:
                pass


class ClockedMachine(Machine):
    """The daemon's dispatcher and real stores in this process, under a clock that a test moves.

    It starts in a few milliseconds, so it also suits tables of cases. Local verbs do not run here.
    """

    def __init__(self, root):
        super().__init__(root)
        self.now = 1_800_000_000.0
        self.drains_jobs = True  # after each call; that hides races, so some tests turn it off
        self.data.mkdir()
        self._start()

    def restart(self):
        self.shut_down()
        self._start()

    def _start(self):
        self.core = Core(self.data, lambda: self.now, SCHEMA, lambda: self.now)
        self._dispatcher = Dispatcher(self.core)
        if MODEL.is_present:  # or each job would start a worker for its few vectors
            models.of(self.core).load(MODEL)

    def margent(self, words, folder=None, stdin=b"", env=None):
        line = "\0".join(map(str, words)).encode()
        return self.ask(frames.Argv(os.urandom(16), b"", b"", line), folder, env)

    def margent_hook(self, payload, folder=None, env=None):
        return self.ask(frames.Hook(os.urandom(16), b"", b"", payload), folder, env)

    def shut_down(self):
        self.core.close(PATIENCE_SECONDS)

    def ask(self, request, folder, env=None):
        caller = Caller(str(folder or self.home), self.env | (env or {}))
        printed = self._dispatcher.answer(request, caller).frame
        assert isinstance(printed, frames.Printed), "bad usage, or a local verb"
        if self.drains_jobs:
            self.core.jobs.wait(PATIENCE_SECONDS)
        return Output(printed.status, printed.stdout.decode(), printed.stderr.decode())


class Folder:
    """Where a user types commands, or an agent works."""

    def __init__(self, machine, path):
        self.machine = machine
        self.path = path

    def at(self, name):
        return self.machine.folder(self.path / name)

    def write(self, name, content=""):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def git(self, *words):
        done = self.machine.execute(["git", *words], self.path)
        assert done.status == 0, done.stderr
        return done.stdout.strip()

    def commit(self, message="Change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def run(self, *words, stdin=b"", env=None):
        return self.machine.margent(words, self.path, stdin, env)

    def text(self, *words, env=None):
        """What a verb prints. It may find nothing, but not fail."""
        done = self.run(*words, env=env)
        assert done.status in (0, 1), done.stderr
        return done.stdout

    def json(self, *words, env=None):
        return json.loads(self.text(*words, "--json", env=env))

    def error(self, *words, status=2, env=None):
        done = self.run(*words, env=env)
        assert done.status == status, done
        return done.stderr

    def add(self, term, value, *options):
        return self.json("add", "--term", term, "--value", value, *options)["id"]

    def rule(self, term, value, *options):
        return self.add(term, value, "--kind", "rule", *options)

    def answer(self, question, *options):
        """The value that `query` answers with, or None."""
        answer = self.json("query", question, *options)["answer"]
        return answer and answer["value"]

    def hook(self, event, session="session-1", env=None, **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.path), **fields}
        done = self.machine.margent_hook(json.dumps(payload).encode(), self.path, env)
        assert (done.status, done.stderr) == (0, "")
        whole = json.loads(done.stdout or "{}")
        output = whole.get("hookSpecificOutput", {})
        names = ("additionalContext", "permissionDecision", "permissionDecisionReason")
        return Heard(*(output.get(name, "") for name in names), whole.get("systemMessage", ""))

    def prompt(self, text, **fields):
        return self.hook("UserPromptSubmit", prompt=text, **fields).context

    def read(self, name, **fields):
        given = {"file_path": str(self.path / name)}
        return self.hook("PostToolUse", tool_name="Read", tool_input=given, **fields).context

    def bash(self, command, **fields):
        """Only tells the hook of it. Nothing runs."""
        return self.hook("PreToolUse", tool_name="Bash", tool_input={"command": command}, **fields)

    def edit(self, name, old="a", new="b", **fields):
        given = {"file_path": str(self.path / name), "old_string": old, "new_string": new}
        return self.hook("PreToolUse", tool_name="Edit", tool_input=given, **fields)
