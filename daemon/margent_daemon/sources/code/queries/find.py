"""Definitions by a part of their name, or by topic."""

import heapq
from collections.abc import Sequence

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.code.facts import DEFAULT
from margent_daemon.sources.code.graph.symbols import last_part
from margent_daemon.sources.code.queries.names import Found, default_name
from margent_daemon.sources.code.queries.projects import Projects, Scanned
from margent_daemon.sources.code.queries.reply import answered
from margent_daemon.text.layout import counted
from margent_daemon.text.page import Page
from margent_daemon.text.words import stems_of, telling_terms, terms_of
from margent_protocol.errors import InputError
from margent_protocol.operations.code import CodeFind, Definitions

_MOST_TERMS = 8
_NAMES_READ = 60  # for a topic, of the shortest that hold its words


def find(op: CodeFind, call: Call) -> Reply[Definitions]:
    if not op.name.strip():
        raise InputError("give a name, or a part of one")
    projects = Projects(call)
    found = [
        one
        for one in matching(projects.all(op.project, anywhere=op.all), op.name)
        if op.kind in (None, one.definition.kind)
    ]
    page = Page(len(found), op.page, op.limit).of(found)
    lines = [
        f"{counted(len(found), 'definition')}:" if found else f"No definition matches {op.name}.",
        *(one.entry() for one in page),
        *Page(len(found), op.page, op.limit).footer(),
    ]
    result = Definitions(len(found), [one.shown() for one in page])
    return answered(result, lines, scanning=projects.are_scanning, found=bool(found))


def matching(everywhere: Sequence[Scanned], typed: str) -> list[Found]:
    """Finds the definitions whose name holds each typed word, the closest first."""
    owner, _, name = typed.replace("::", ".").strip().rpartition(".")
    found = [
        Found(scanned, file, definition)
        for scanned in everywhere
        for file, names in _files_by_name(scanned, name).items()
        for definition in {d.name: d for d in reversed(scanned.facts(file).definitions)}.values()
        if last_part(definition.name) in names
        and owner.casefold() in definition.name.rpartition(".")[0].casefold()
    ]

    def closeness(one: Found) -> tuple[object, ...]:
        own = last_part(one.definition.name)
        own = default_name(one.file) if own == DEFAULT else own
        is_start = own.casefold().startswith(name.casefold())
        sameness = own != name and not name.islower(), _plain(own) != _plain(name), not is_start
        return *sameness, *_standing(one), len(own), one.file, one.definition.line

    return sorted(found, key=closeness)


def about(everywhere: Sequence[Scanned], topic: str, limit: int) -> list[Found]:
    """The definitions whose names share the most words with a topic. Few files are read."""
    terms = telling_terms(topic)[:_MOST_TERMS]
    # A stem is not always the start of its word: `query` gives `queri`.
    starts = {term.stem if term.word.startswith(term.stem) else term.stem[:-1] for term in terms}
    ranked = []
    for scanned in everywhere:
        for file, name in scanned.view.catalogue().holding_most(starts, _NAMES_READ):
            stems = set(stems_of(name))
            if shared := sum(1 for term in terms if term.forms & stems):
                place = not scanned.is_own, scanned.is_test(file), len(stems), name, file
                ranked.append(((-shared, *place), scanned, file, name))
    return [
        Found(scanned, file, definition)
        for _, scanned, file, name in heapq.nsmallest(limit, ranked, key=lambda row: row[0])
        # None, for one line of a computed name that is written over several.
        if (
            definition := next((d for d in scanned.facts(file).definitions if d.name == name), None)
        )
    ]


def _files_by_name(scanned: Scanned, typed: str) -> dict[str, set[str]]:
    words = [_plain(word) or word for word in typed.split()]
    pieces = [term.word for term in terms_of(typed) if term.word in typed.lower()]
    files: dict[str, set[str]] = {}
    for file, name in scanned.view.defined_names(max(pieces, key=len, default=typed)):
        own = last_part(name)
        if own == typed or all(word in _plain(own) for word in words):
            files.setdefault(file, set()).add(own)
    for file in scanned.defining(DEFAULT):
        if words and all(word in _plain(default_name(file)) for word in words):
            files.setdefault(file, set()).add(DEFAULT)
    return files


def _plain(name: str) -> str:
    """Drops case and underscores, so that `order_total` finds `OrderTotal`."""
    return name.lower().replace("_", "")


def _standing(one: Found) -> tuple[bool, ...]:
    is_member, is_variable = "." in one.definition.name, one.definition.kind == "variable"
    return not one.scanned.is_own, one.scanned.is_test(one.file), is_variable, is_member
