"""Many agents at once: the hooks' times beside a scan and an ingest, and leaks over a long run."""

import contextlib
import functools
import itertools
import json
import os
import random
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from unittest import mock

from benchmarks.filler import add_vectors, write_modules, write_transcripts
from benchmarks.meters import settle
from benchmarks.run import Figure, Figures, Run, figure, shown
from margent_client.connection import Connection, asking
from margent_protocol import frames, wire
from margent_protocol.address import LOG
from scratch import Scratch, percentile, scratch, words

_AGENTS, _PROJECTS = 32, 8
_RATE = 100  # hooks a second, in all
_FILES = 20  # in each project, each with a rule
_MEMORIES = 500  # in each project
_SESSION_TURNS = 20


class Agent:
    """Sends what `margent-hook` would, without the cost of starting it."""

    def __init__(self, machine: Scratch, number: int) -> None:
        self._machine = machine
        self._pick = random.Random(number)
        self._events = self._sessions()

    def next_hook(self) -> tuple[bytes, bytes]:
        """A frame, and what its reply must hold."""
        payload, expected = next(self._events)
        return wire.pack_flat(wire.HOOK, *self._asking(), json.dumps(payload).encode()), expected

    def next_command(self) -> tuple[bytes, bytes]:
        """A write replaces a memory's value, so that only the history grows."""
        n, pick = self._pick.randrange(_MEMORIES), self._pick
        line, expected = pick.choice(
            [
                (["query", f"setting {n}"], f"setting {n}"),
                (["list", "--limit", "5"], "setting"),
                (["add", "--term", f"setting {n}", "--value", words(pick, 12)], f"setting {n}"),
            ]
        )
        frame = wire.pack_flat(wire.ARGV, *self._asking(), "\0".join(line).encode())
        return frame, expected.encode()

    def _asking(self) -> tuple[bytes, bytes, bytes]:
        request_id, _, variables = asking()
        return request_id, bytes(self._machine.project), variables

    def _sessions(self) -> Iterator[tuple[dict[str, Any], bytes]]:
        while True:
            place = {"session_id": os.urandom(8).hex(), "cwd": str(self._machine.project)}
            for event, fields, expected in self._session():
                yield place | {"hook_event_name": event} | fields, expected

    def _session(self) -> Iterator[tuple[str, dict[str, Any], bytes]]:
        pick = self._pick
        yield "SessionStart", {"source": "startup"}, b"Be brief"
        for n in pick.sample(range(_FILES), _SESSION_TURNS):
            file = {"file_path": f"{self._machine.project}/src/m{n}.py"}
            edit = {
                "tool_name": "Edit",
                "tool_input": file | {"old_string": "1", "new_string": "2"},
            }
            bash = {"tool_name": "Bash", "tool_input": {"command": f"pytest -k {words(pick, 1)}"}}
            yield "UserPromptSubmit", {"prompt": words(pick, 12)}, b""
            yield "PostToolUse", {"tool_name": "Read", "tool_input": file}, b"tariff%d" % n
            for tool in (edit, bash):
                call = tool | {"tool_use_id": os.urandom(8).hex()}
                yield "PreToolUse", call, b""
                yield "PostToolBatch", {"tool_calls": [call]}, b""
            yield "Stop", {}, b""
        yield "SessionEnd", {}, b""


def is_answered(frame: bytes, expected: bytes) -> bool:
    """Over a new connection, as for each hook."""
    connection = Connection()
    try:
        reply = connection.exchange(frame)
    finally:
        connection.close()
    printed = frames.decode_to_caller(reply)
    if isinstance(printed, frames.Printed) and expected in printed.stdout and not printed.stderr:
        return True
    print(f"Expected {expected!r}, and got {printed}", file=sys.stderr)
    return False


def project(machine: Scratch, number: int) -> Scratch:
    own, pick = Scratch(machine.home, machine.bin, f"project{number}"), random.Random(number)
    (own.project / "src").mkdir()
    memories = [{"kind": "rule", "term": "style", "value": "Be brief"}]
    for n in range(_FILES):
        (own.project / f"src/m{n}.py").write_text(f"def f{n}():\n    return 1\n")
        # No prompt has these words, so it is first shown when its file is read.
        rule = {"term": f"tariff{n}", "value": "Invoices need VAT", "paths": [f"src/m{n}.py"]}
        memories.append(rule | {"kind": "rule"})
    memories += [{"term": f"setting {n}", "value": words(pick, 12)} for n in range(_MEMORIES)]
    own.use_model(False)
    own.import_memories(memories)
    own.use_model(True)
    return own


def logged_errors(machine: Scratch) -> list[str]:
    lines = (machine.home / ".margent" / LOG).read_text().splitlines()
    return [line for line in lines if " failed" in line or "crashed" in line]


def open_loop(agents: list[Agent], rate: float, seconds: float) -> tuple[list[float], int]:
    """Times in ms, and the count of wrong replies.

    Hooks arrive at random, whether or not earlier ones were answered. A time runs from when its
    hook was due. Only an agent's own hooks wait for each other, as they do in a host.
    """

    def send(agent: Agent, due: float) -> tuple[float, bool]:
        is_right = is_answered(*agent.next_hook())
        return 1_000 * (time.perf_counter() - due), is_right

    pick, due, sent = random.Random(0), time.perf_counter(), []
    turns = itertools.cycle([(agent, ThreadPoolExecutor(1)) for agent in agents])
    for agent, thread in itertools.islice(turns, round(rate * seconds)):
        due += pick.expovariate(rate)
        time.sleep(max(due - time.perf_counter(), 0))
        sent.append(thread.submit(send, agent, due))
    times, verdicts = zip(*(each.result() for each in sent), strict=True)
    return list(times), verdicts.count(False)


@contextlib.contextmanager
def crowd(run: Run) -> Iterator[tuple[Scratch, list[Agent]]]:
    with scratch(run.bin) as machine, mock.patch.dict(os.environ, machine.env, clear=True):
        projects = [project(machine, n) for n in range(_PROJECTS)]
        add_vectors(machine)
        for own in projects:
            own.batch([{"op": "scan"}, {"op": "query", "text": "setting 1"}])
        yield machine, [Agent(projects[n % _PROJECTS], n) for n in range(_AGENTS)]
        assert not (errors := logged_errors(machine)), errors[:10]


def measure(run: Run) -> Figures:
    seconds = run.sized(20)

    def p99(name: str) -> Figure:
        times, wrong = open_loop(agents, _RATE, seconds)
        assert not wrong, f"{wrong} replies were wrong or missing"
        median = f"Median: {shown(statistics.median(times), 'ms')}"
        return figure(name, percentile(times, 99), "ms", median, 50)

    with crowd(run) as (machine, agents):
        write_modules(machine, 1_000 * seconds)
        write_transcripts(machine, 20_000_000 * seconds)
        os.sync()
        settle(machine.daemon())
        yield p99("32 agents, p99")
        with (
            machine.start("margent", "scan") as scan,
            machine.start("margent", "index-chat") as chat,
        ):
            busy = p99("32 agents during a scan and an ingest, p99")
            if scan.poll() is not None or chat.poll() is not None:
                busy = busy._replace(beside=f"{busy.beside}; an indexer ended before the hooks")
            yield busy
            scan.terminate()
            chat.terminate()


def soak(run: Run) -> Figures:
    """As fast as four callers are answered. One request in ten is a command."""

    def send(own: list[Agent], count: int) -> int:
        turns = zip(range(count), itertools.cycle(own))
        made = (agent.next_hook() if n % 10 else agent.next_command() for n, agent in turns)
        return sum(not is_answered(*request) for request in made)

    with crowd(run) as (machine, agents), ThreadPoolExecutor(4) as callers:
        daemon, shares, held = machine.daemon(), [agents[n::4] for n in range(4)], []
        quarter = functools.partial(send, count=run.sized(1_000_000) // 4 // len(shares))
        for _ in range(4):
            assert not sum(callers.map(quarter, shares)), "replies were wrong or missing"
            held.append(f"{shown(machine.daemon_mb(), 'MB')}, {daemon.num_fds()} descriptors")
        yield Figure("Daemon after a million requests", held[-1], f"After a quarter: {held[0]}")
