"""`margent help`: the verbs of daily use, a topic's verbs, all of them, or one verb's own help."""

from collections.abc import Iterable

import typer

from margent_client.usage import no_verb
from margent_protocol.catalogue import SECTIONS, TOPICS
from margent_protocol.command_line import parse
from margent_protocol.declaration import description_of
from margent_protocol.errors import InputError
from margent_protocol.operations.local import Help, Nothing

_OPENING = "Margent is a local long-term memory for coding agents.\n\nUsage: margent VERB [OPTIONS]"
_DAILY = {
    "init": "Set up this project, and read what it already has",
    "add": "Remember a fact, rule or decision",
    "query": "Ask one question, and get a sourced answer or none",
    "pulse": "See what every source knows about a topic",
    "recall": "Search past conversations",
    "impact": "See what a change to a file or symbol reaches",
    "list": "List the memories",
    "forget": "Drop a memory",
    "review": "See what has gone stale or needs a decision",
    "why": "See what an agent was told, and why",
    "gui": "Open all of it as a web page",
    "doctor": "Check that everything works",
}
_CLOSING = """\
`margent help TOPIC` lists a topic's verbs, `help VERB` explains one, and `help --all` lists all.
Every verb takes --instance NAME and --json. Also: --version, --install-completion."""


def explain(op: Help) -> tuple[Nothing, str]:
    words = " ".join(op.verb).replace(".", " ").split()
    if not words:
        summaries = {name: topic.summary for name, topic in TOPICS.items()}
        front = [_table("Daily use", _DAILY), _table("Topics", summaries)]
        return Nothing(), "\n\n".join(
            [_OPENING, *(_sections(SECTIONS) if op.all else front), _CLOSING]
        )
    if topic := TOPICS.get(" ".join(words).lower()):
        return Nothing(), "\n\n".join(_sections(topic.sections))
    try:
        parse([*words, "--help"])
    except typer.TyperException:
        raise InputError(no_verb(" ".join(words))) from None
    return Nothing(), ""


def _sections(titles: Iterable[str]) -> list[str]:
    return [
        _table(title, {op.declared.verb: description_of(op)[0] for op in SECTIONS[title]})
        for title in titles
    ]


def _table(title: str, rows: dict[str, str]) -> str:
    width = max(map(len, rows))
    return "\n".join([title, *(f"  {name:{width}}  {text}" for name, text in rows.items())])
