"""A scratch machine that remembers which writes were acknowledged, and checks the invariants."""

import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

import psutil

from harness import Machine, eventually
from lines import Line
from margent_client.launch import lock_holder
from margent_protocol import frames
from margent_protocol.files import replace_file

_ORPHAN_SECONDS = 20


def result_of(answer):
    assert isinstance(answer, frames.Result), answer
    return json.loads(answer.data)


class Rig:
    def __init__(self, root, pick, preload=()):
        self.machine = Machine(root)
        self.shop = self.machine.repository("shop")
        self.pick = pick
        self.acknowledged = {}  # a value for each memory's id
        self.longest_hook = 0.0
        self.daemon = self.line = None
        self._forker = subprocess.Popen(
            [
                sys.executable,
                "-P",
                Path(__file__).with_name("forking.py"),
                self.machine.data,
                *preload,
            ],
            env=self.machine.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )

    def start(self):
        """Connects to the daemon, which is started unless one runs."""
        self._forker.stdin.write(b"\n")
        assert self._forker.stdout.readline() == b"0\n", "the daemon could not start"
        if self.line:
            self.line.close()
        self.line = Line(self.shop)
        self.daemon = psutil.Process(self.line.greet().pid)

    def kill(self):
        with contextlib.suppress(psutil.NoSuchProcess):
            self.daemon.kill()
        self.check_nothing_is_left()

    def stop(self):
        self.line.send(frames.Stop())
        self.check_nothing_is_left()

    def close(self):
        for process in self.processes():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self._forker.communicate()
        if self.line:
            self.line.close()

    def set_clock(self, seconds_ahead):
        """The first call must come before the daemon starts."""
        replace_file(self.machine.home / "clock", str(seconds_ahead).encode())

    def attempt(self, op, **fields):
        return self.line.outcome(self.line.request(op, **fields))

    def ask(self, op, **fields):
        return result_of(self.attempt(op, **fields))

    def words(self, count):
        return " ".join("".join(self.pick.choices("aeiolmnrst", k=6)) for _ in range(count))

    def a_write(self, words=12):
        return self.line.request("add", term=self.words(3), value=self.words(words))

    def note(self, write, answer):
        self.acknowledged[result_of(answer)["id"]] = json.loads(write.fields)["value"]

    def remember(self, count=1):
        for _ in range(count):
            self.note(write := self.a_write(), self.line.outcome(write))

    def memories(self, instance=None):
        listed = self.ask("list", instance=instance, kind="fact", limit=100_000)["memories"]
        return {memory["id"]: memory["value"] for memory in listed}

    def processes(self):
        """The daemon and all that it started, known by the home folder that they inherit."""
        home = self.machine.env["HOME"]
        return [
            process
            for process in psutil.process_iter(["environ"])
            if (process.info["environ"] or {}).get("HOME") == home
            and process.pid != self._forker.pid
        ]

    # The invariants

    def check(self, excusing=()):
        stored = self.memories()
        assert not self.acknowledged.items() - stored.items(), "an acknowledged write is lost"
        assert stored == self.acknowledged, "a write was applied twice, or despite its failure"
        checks = self.ask("health.check")["checks"]
        assert {"stores", "index of memories"} <= {check["name"] for check in checks}, checks
        faults = [c for c in checks if c["state"] == "fault" and c["name"] not in excusing]
        assert not faults, faults

    def check_no_file_holds(self, text, folder):
        """While the daemon runs: its exit would tidy the logs."""
        files = (file for file in folder.rglob("*") if file.is_file())
        assert not (holders := [f for f in files if text.encode() in f.read_bytes()]), holders

    def check_nothing_is_left(self):
        with contextlib.suppress(AssertionError):
            eventually(lambda: not self.processes(), _ORPHAN_SECONDS)
        eventually(lambda: lock_holder(str(self.machine.data)) is None)  # it goes last
        assert not (left := [process.cmdline() for process in self.processes()]), left

    def check_guard(self, command="rm -rf ~"):
        """The hook is only told of the command. On a busy machine it may give up at first."""
        eventually(lambda: self.shop.bash(command).decision == "deny")

    def hooks(self):
        """Those of one turn. Each must exit 0 and refuse nothing."""
        edit = {"file_path": str(self.shop.path / "pay.py"), "old_string": "a", "new_string": "b"}
        session = self.words(1)
        for event, fields in {
            "SessionStart": {"source": "startup"},
            "UserPromptSubmit": {"prompt": self.words(8)},
            "PreToolUse": {"tool_name": "Edit", "tool_input": edit},
            "Stop": {},
        }.items():
            began = time.monotonic()
            assert self.shop.hook(event, session, **fields).decision == ""
            self.longest_hook = max(self.longest_hook, time.monotonic() - began)
