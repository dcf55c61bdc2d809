"""Generated modules, commits, transcripts and vectors."""

import json
import random
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from margent_daemon.admin.embed import TABLES
from margent_daemon.runtime.call import Call, Caller
from margent_daemon.runtime.core import Core
from margent_daemon.search.embeddings import models
from margent_daemon.search.embeddings.quantised import packed
from margent_daemon.service.areas import SCHEMA
from margent_daemon.sources.conversations import vectors
from scratch import Scratch, words

_COMMITS_PER_MODULE, _FUNCTIONS = 10, 40
_TURNS = 40  # in a session
_TURN_MESSAGES = 6  # that are kept
_OUTPUT_LINES = 170  # which makes a turn some 24 kB


def write_modules(machine: Scratch, count: int) -> None:
    for n in range(count):
        (folder := machine.project / f"p{n // 100}").mkdir(exist_ok=True)
        source = f"from p{n // 200}.m{n // 2} import f{n // 2}\ndef f{n}(x):\n    f{n // 2}(x)\n"
        (folder / f"m{n}.py").write_text(source)


def _commits(pick: random.Random, commits: int) -> Iterator[str]:
    """Each commit edits a module. A third of the tests never change, so no walk ends early."""

    def function(n: int) -> str:
        body = f'    """{words(pick, 8)}."""\n    # {words(pick, 6)}\n'
        return f"def f{n}(x):\n{body}    return x * {pick.randrange(10**6)}, '{words(pick, 4)}'\n"

    def file(path: str, text: str) -> str:
        return f"M 644 inline {path}\ndata {len(text)}\n{text}\n"

    count = commits // _COMMITS_PER_MODULE
    modules = [[function(n) for n in range(_FUNCTIONS)] for _ in range(count)]
    for at in range(commits):
        yield f"commit refs/heads/main\ncommitter a <a@example.com> {1_700_000_000 + at} +0000\n"
        yield "data 6\nChange\n"
        m, n = at if at < count else pick.randrange(count), pick.randrange(_FUNCTIONS)
        is_comment = pick.random() < 0.1
        modules[m][n] = f"# {at}\n{modules[m][n]}" if is_comment else function(n)
        yield file(f"app/p{m % 20}/m{m}.py", "\n".join(modules[m]))
        if m % 10 and (at < count or (m % 3 and pick.random() < 0.5)):
            test = f"from app.p{m % 20} import m{m}\n\ndef test_it():\n    assert m{m}.f{n}({at})\n"
            yield file(f"tests/test_m{m}.py", test)


def write_commits(machine: Scratch, count: int) -> None:
    machine.git("fast-import", stdin="".join(_commits(random.Random(0), count)))
    machine.git("switch", "main")


def _call(name: str, given: dict[str, str], output: str, is_error: bool = False) -> Iterator[Any]:
    call = uuid.uuid4().hex
    yield "assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}]
    result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": is_error}
    yield "user", [result]


def _turn(pick: random.Random, folder: Path, output: str) -> Iterator[tuple[str, Any]]:
    """One in 20 gives a lasting instruction, and one in 10 mends a failed command."""
    is_lasting, has_failure = pick.random() < 0.05, pick.random() < 0.1
    yield "user", f"Never use {words(pick, 2)}." if is_lasting else words(pick, pick.randint(5, 50))
    if has_failure:
        tool, flag = f"tool {words(pick, 1)}", f"--{words(pick, 1)}"
        error = f"Exit code 1\nunknown flag: {flag}"
        yield from _call("Bash", {"command": f"{tool} {flag}"}, error, is_error=True)
        yield from _call("Bash", {"command": tool}, "done")
    for _ in range(2 if has_failure else 4):
        path = f"{folder}/src/module_{pick.randrange(300)}.py"
        name, given = pick.choice(
            [
                ("Read", {"file_path": path}),
                ("Edit", {"file_path": path, "new_string": output[:800]}),
                ("Bash", {"command": f"pytest -k {words(pick, 1)} {path}"}),
            ]
        )
        yield from _call(name, given, output[: pick.randrange(len(output))])
    yield "assistant", [{"type": "text", "text": words(pick, pick.randint(20, 200))}]


def _write_sessions(machine: Scratch, output_lines: int) -> Iterator[int]:
    """Writes Claude Code transcripts from the past year, and yields the size of each."""
    pick, folder = random.Random(1), machine.home / ".claude/projects/project"
    folder.mkdir(parents=True)
    output = "\n".join(f"{n}\t{words(pick, 7)}" for n in range(output_lines))
    while True:
        session, at = str(uuid.uuid4()), time.time() - pick.randrange(86_400, 365 * 86_400)
        common = {"sessionId": session, "cwd": str(machine.project), "gitBranch": "main"}
        lines = []
        for _ in range(_TURNS):
            for role, content in _turn(pick, machine.project, output):
                own = {"type": role, "uuid": str(uuid.uuid4()), "message": {"content": content}}
                stamp = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(at + len(lines)))
                lines.append(json.dumps(common | own | {"timestamp": stamp}) + "\n")
        yield (folder / f"{session}.jsonl").write_text("".join(lines))


def write_transcripts(machine: Scratch, size: int) -> None:
    sessions = _write_sessions(machine, _OUTPUT_LINES)
    while size > 0:
        size -= next(sessions)


def write_messages(machine: Scratch, count: int) -> None:
    """As transcripts with hardly any tool output, which are quick to read."""
    sessions = _write_sessions(machine, 1)
    for _ in range(0, count, _TURNS * _TURN_MESSAGES):
        next(sessions)


def add_vectors(machine: Scratch) -> None:
    """Gives every text the static table's vector, which takes a thousandth of the model's time.

    It stops the daemon, and the next one has the model.
    """
    machine.run("margent", "service", "stop")
    machine.use_model(True)
    core = Core(machine.home / ".margent", time.time, SCHEMA)
    with Call(core, Caller(str(machine.project), machine.env)).transaction() as call:
        model = models.default(call)
        encoder = model._replace(is_static=True).read()
        for name in core.stores.names():
            vectors.queue(call, name)
            call.commit()
            store = core.stores.open(name)
            for table in TABLES:
                table.adopt(store, model.name)
                while queued := table.newest(store, 10_000):
                    for at in range(0, len(queued), 500):
                        made = packed(encoder.encode(table.texts(store, queued[at : at + 500])))
                        table.keep(store, model.name, queued[at : at + 500], made)
    core.close(10)
