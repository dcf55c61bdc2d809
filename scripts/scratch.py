"""What the benchmarks share: an installed Margent in an empty home, and filler text."""

import argparse
import contextlib
import functools
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

import psutil

REPOSITORY = Path(__file__).resolve().parent.parent
# English with its natural word frequencies, which every Python has.
WORDS = re.findall(r"[a-z]{4,}", " ".join(topics.values()))


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--bin", type=Path, help="an install's bin folder; default: pip installs")
    return parser


def words(pick: random.Random, count: int) -> str:
    return " ".join(pick.choices(WORDS, k=count))


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def median_ms(action: Callable[[], object], rounds: int) -> float:
    return 1_000 * statistics.median(seconds(action) for _ in range(rounds))


def percentile(values: list[float], percent: int) -> float:
    return statistics.quantiles(values, n=100, method="inclusive")[percent - 1]


def resident_mb(pid: int) -> float:
    return float(psutil.Process(pid).memory_info().rss / 1e6)


class Scratch:
    def __init__(self, home: Path, bin_folder: Path, project: str = "project") -> None:
        self.home = home
        self.bin = bin_folder
        self.hook_program = "margent-hook"
        self.project = home / project
        self.env = {"HOME": str(home), "PATH": os.defpath, "LANG": "C.UTF-8"}
        self.env |= {k: v for k, v in os.environ.items() if k.startswith(("HF_", "SSL_CERT_"))}
        self.use_model(True)
        subprocess.run(["git", "init", "-q", self.project], env=self.env, check=True)

    def use_model(self, is_used: bool) -> None:
        """Without it, no vector is made in the background."""
        folder = os.getenv("MARGENT_MODELS_DIR", f"{REPOSITORY}/.models")
        self.env["MARGENT_MODELS_DIR"] = folder if is_used else str(self.home / "no-models")

    def git(self, *words: str | Path, stdin: str = "") -> str:
        place = {"cwd": self.project, "env": self.env, "text": True, "errors": "replace"}
        done = subprocess.run(["git", *words], input=stdin, capture_output=True, **place)
        return sys.exit(done.stderr) if done.returncode else done.stdout

    def run(self, program: str, *words: str, stdin: str = "") -> str:
        done = subprocess.run(
            [self.bin / program, *words],
            cwd=self.project,
            env=self.env,
            input=stdin,
            capture_output=True,
            text=True,
        )
        if done.returncode > 1:
            sys.exit(done.stderr)
        return done.stdout

    def start(self, program: str, *words: str) -> "subprocess.Popen[bytes]":
        pipe = subprocess.PIPE
        command = [self.bin / program, *words]
        return subprocess.Popen(command, cwd=self.project, env=self.env, stdin=pipe, stdout=pipe)

    def batch(self, requests: Iterable[dict[str, Any]]) -> list[Any]:
        lines = self.run("margent", "batch", stdin="\n".join(map(json.dumps, requests)))
        replies = [json.loads(line) for line in lines.splitlines()]
        return [r["result"] if r["ok"] else sys.exit(r["error"]["message"]) for r in replies]

    def import_memories(self, bodies: Iterable[dict[str, Any]]) -> None:
        """Many times quicker than adding them. They are facts unless they name a kind."""
        lines = [
            {"item": "margent export", "instance": self.project.name, "format": 1},
            *({"item": "record", "type": "memory", "body": {"kind": "fact"} | b} for b in bodies),
            {"item": "end"},
        ]
        (file := self.home / "memories.jsonl").write_text("\n".join(map(json.dumps, lines)))
        self.run("margent", "import", str(file))

    def times_ms(self, requests: Iterable[dict[str, Any]]) -> list[float]:
        """Of each request, from sending it over an open connection to its reply."""
        with self.start("margent", "batch") as batch:

            def exchange(request: dict[str, Any]) -> None:
                batch.stdin.write(json.dumps(request).encode() + b"\n")
                batch.stdin.flush()
                assert json.loads(reply := batch.stdout.readline())["ok"], reply

            exchange({"op": "todos"})
            return [1_000 * seconds(functools.partial(exchange, r)) for r in requests]

    def hook(self, event: str, **fields: Any) -> str:
        """In a new session, to which nothing has been shown."""
        place = {"hook_event_name": event, "session_id": os.urandom(8).hex()}
        return self.run(self.hook_program, stdin=json.dumps(place | fields))

    def add_facts(self, count: int, pick: random.Random) -> None:
        terms = (f"{words(pick, 3)} {n}" for n in range(count))
        self.import_memories({"term": term, "value": words(pick, 20)} for term in terms)

    def daemon(self) -> psutil.Process:
        """It is started unless it runs."""
        self.run("margent", "service", "start")
        return psutil.Process(json.loads(self.run("margent", "service", "status", "--json"))["pid"])

    def daemon_mb(self) -> float:
        return resident_mb(self.daemon().pid)


@contextlib.contextmanager
def scratch(bin_folder: Path | None) -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        if bin_folder is None:
            bin_folder = home / "venv/bin"
            subprocess.run([sys.executable, "-m", "venv", home / "venv"], check=True)
            subprocess.run([bin_folder / "pip", "install", "-q", REPOSITORY], check=True)
        machine = Scratch(home, bin_folder.absolute())
        try:
            yield machine
        finally:
            machine.run("margent", "service", "stop")
