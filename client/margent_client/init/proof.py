"""One real answer, got without leaving a memory or a gap behind."""

import shlex
import textwrap

import msgspec

from margent_client import demo, programs
from margent_client.requests import Daemon
from margent_protocol.operations import local, memory, search

_TRIED_A_FOLDER = 10  # `query` rightly refuses a term that two memories share
_SAMPLE = ["add", "--term", "staging database port", "--value", "5433", "--source", "deploy notes"]
_SAMPLE_QUESTION = "which port does the staging database use?"
_SHOWN_LINES = 4
_SHOWN_WIDTH = 100


def prove(daemon: Daemon, folders: list[str]) -> tuple[local.Proof, str]:
    """Shows that Margent works, by asking about one of the user's memories if there is one."""
    for folder in folders:
        listed, _ = daemon.call(memory.List(limit=_TRIED_A_FOLDER), folder)
        # A rule file's memory is named after its title, so asking for it proves little.
        own = [each for each in listed.memories if not (each.kind == "rule" and each.source)]
        for stored in sorted(own, key=lambda each: each.project is None):
            found, text = daemon.call(search.Query(stored.term), folder, "trial")
            if found.answer:
                shown = _transcript(["query", stored.term], text)
                return local.Proof(stored.term, found.answer, False), f"It answers:\n\n{shown}"
    return _prove_in_scratch()


def _prove_in_scratch() -> tuple[local.Proof, str]:
    asking = ["query", _SAMPLE_QUESTION]
    with demo.scratch_project() as scratch:
        scratch.run(programs.COMMAND, _SAMPLE)
        text = scratch.run(programs.COMMAND, asking).decode()
        data = scratch.run(programs.COMMAND, [*asking, "--json"])
    answer = msgspec.json.decode(data, type=search.Answer).answer
    assert answer, "a refusal exits 1, which `run` raises"
    heading = "It answers. With nothing of yours to ask about yet, this ran in a scratch folder:"
    shown = f"{_transcript(_SAMPLE, '')}\n{_transcript(asking, text)}"
    return local.Proof(_SAMPLE_QUESTION, answer, True), f"{heading}\n\n{shown}"


def _transcript(words: list[str], output: str) -> str:
    """Shortens a long answer, and keeps its last line, which names the source."""
    lines = [textwrap.shorten(line, _SHOWN_WIDTH) for line in output.splitlines() if line.strip()]
    if len(lines) > _SHOWN_LINES + 1:
        lines[_SHOWN_LINES - 1 : -1] = ["[...]"]
    command = f"$ {shlex.join([programs.COMMAND, *words])}"
    return textwrap.indent("\n".join([command, *lines]), "    ")
