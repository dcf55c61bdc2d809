"""An export for reading: what is in force now, without history or bookkeeping."""

import contextlib
import functools
import itertools
import re
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

from margent_daemon.sources.conversations.portable import CONVERSATIONS, Conversation
from margent_daemon.store.records import State
from margent_daemon.text.clock import day_of, for_reading
from margent_daemon.text.layout import code_block, code_span, gist, one_line, printable
from margent_daemon.transfer.export import file_format
from margent_daemon.transfer.export.file_format import Line
from margent_daemon.transfer.export.records import RecordLine

TITLE = "# Margent export"

_SECTIONS = {  # by a memory's kind or a record's type, in this order
    "rule": "Rules",
    "decision": "Decisions",
    "lesson": "Lessons",
    "preference": "Preferences",
    "fact": "Facts",
    "todo": "Todos",
    "finding": "Findings",
    "alias": "Aliases",
    "node": "Notes on documents",
    "concept": "Concepts",
}
_TITLES = ("term", "title", "name", "word")
_TEXTS = ("value", "text", "meaning", "description")
_DETAILS = ("category", "source", "paths", "commands", "cues", "forbid", "polarity", "tags")
_MARKS = ("hold", "muted", "done")
_TITLE_CHARS = 80
_CHARS_IN_MEMORY = 2**20  # of each section
# Whatever a renderer might take for markup or a link.
_MARKUP = re.compile(r"[\\`*<>\[\]&|~#$]|://|\b_|_\b|^\W|^\d+[.)]")


def pieces(content: Iterable[Line], folder: str | None = None) -> Iterator[str]:
    """Yields the Markdown in order. A long section waits in a nameless file in `folder`."""
    names: dict[str, str] = {}
    for (item, instance), group in itertools.groupby(content, lambda line: line[1:3]):
        items = (line.content for line in group)
        if item == file_format.HEADER:
            when = for_reading(next(items).exported)
            yield f"{TITLE}\n\nMade on {when}. This is for reading, and cannot be imported.\n"
        elif item == file_format.PROJECT:
            names |= {project.id: project.name for project in items}
        elif item == file_format.RECORD:
            yield from _records(instance, items, names, folder)
        elif item == CONVERSATIONS.name:
            yield f"\n## Conversations in {_inline(instance)}\n"
            yield from (_conversation(one) for one in items if one.messages)


def _records(
    instance: str, records: Iterable[RecordLine], names: dict[str, str], folder: str | None
) -> Iterator[str]:
    with contextlib.ExitStack() as stack:
        sections: dict[str, IO[str]] = {
            kind: stack.enter_context(
                tempfile.SpooledTemporaryFile(
                    _CHARS_IN_MEMORY, "w+", encoding="utf-8", newline="", dir=folder
                )
            )
            for kind in _SECTIONS
        }
        for record in filter(_is_shown, records):
            kind = record.body["kind"] if record.type == "memory" else record.type
            if kind in sections:
                sections[kind].write(_record(record, names.get(record.project or "")))
        for kind, section in sections.items():
            if section.tell():
                yield f"\n## {_SECTIONS[kind]} in {_inline(instance)}\n"
                section.seek(0)
                yield from iter(functools.partial(section.read, _CHARS_IN_MEMORY), "")


def _is_shown(record: RecordLine) -> bool:
    """Whether a record is for reading. Learnt concepts would drown what people wrote."""
    is_learnt = record.type == "concept" and record.body.keys() <= {"name", "context"}
    return record.state == State.LIVE and not is_learnt


def _record(record: RecordLine, project: str | None) -> str:
    body = record.body
    texts = [*(body[name] for name in _TEXTS if body.get(name)), *body.get("chunks", ())]
    title = next((body[name] for name in _TITLES if name in body), "".join(texts[:1]))
    title = gist(title, _TITLE_CHARS) if title in texts else title
    facts = [f"`{record.id}`", day_of(max(revision.at for revision in record.revisions))]
    facts += [_inline(project)] if project else []
    facts += [name for name in _MARKS if body.get(name)]
    facts += [f"{name}: {_listed(body[name])}" for name in _DETAILS if body.get(name)]
    blocks = [_block(text) for text in texts if text != title]
    return "\n" + "\n\n".join([f"### {_inline(title)}", *blocks, " · ".join(facts)]) + "\n"


def _conversation(conversation: Conversation) -> str:
    began = for_reading(conversation.messages[0].at)
    parts = [f"### {_inline(conversation.title or conversation.id)}", began]
    for said in conversation.messages:
        parts += [f"**{_inline(said.kind)}**", _block(said.text)]
    return "\n" + "\n\n".join(parts) + "\n"


def _listed(value: Any) -> str:
    return ", ".join(map(_inline, value if isinstance(value, list) else [value]))


def _inline(text: str) -> str:
    line = one_line(text)
    return code_span(line) if _MARKUP.search(line) else line


def _block(text: str) -> str:
    """Returns a text verbatim, and fenced if it could be taken for markup."""
    if "\n" not in (text := printable(text)) and not _MARKUP.search(text):
        return text
    return code_block(text)
