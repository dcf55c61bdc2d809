"""From what a person typed, or a line of a file, to a definition."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from margent_daemon.sources.code.facts import CONSTRUCTOR, DECLARATION, DEFAULT, Definition, Facts
from margent_daemon.sources.code.graph.resolution import Resolution
from margent_daemon.sources.code.graph.symbols import Symbol, last_part
from margent_daemon.sources.code.graph.visibility import Visibility
from margent_daemon.sources.code.queries.projects import Projects, Scanned
from margent_daemon.text.page import paged
from margent_protocol.errors import InputError
from margent_protocol.operations.code import Defined


class Found(NamedTuple):
    scanned: Scanned
    file: str
    definition: Definition

    @property
    def symbol(self) -> Symbol:
        return Symbol(self.scanned, self.file, self.definition.name)

    def shown(self) -> Defined:
        name, kind = self.definition.name, self.definition.kind
        lines = self.definition.line, self.definition.last_line
        return Defined(name, kind, self.file, *lines, self.definition.signature, self.scanned.name)

    def entry(self) -> str:
        """Writes a definition on one line, with its name unless the signature has that."""
        definition = self.definition
        text = definition.signature or f"{definition.kind} {definition.name}"
        whole_name = "" if definition.name in text else f"  ({definition.name})"
        return f"{self.scanned.label(self.file)}:{definition.line}  {text}{whole_name}"


def definitions_named(
    projects: Projects, typed: str, file: str | None = None, project: str | None = None
) -> list[Found]:
    """What `save`, `Order.save` or `shop/order.py::Order.save` may mean. Several: ambiguous.

    The caller's project is tried first, then its instance, then the projects that it imports.
    """
    path, separator, name = typed.strip().removesuffix("()").partition("::")
    if not separator:
        name = path
    elif "." in path or "/" in path:
        file = path
    else:
        name = f"{path}.{name}"  # as Rust writes a member
    if not (name := name.replace("::", ".")):
        raise InputError("give the name of a definition, such as Order.save")
    if file is not None:
        scanned, file = projects.file(file, project)
        found = _ending_in(name, scanned, [file])
        whole = [one for one in found if one.definition.name == name]
        return whole or found or _reached(projects, name, Symbol(scanned, file, None))
    found = []
    searched = projects.all(project)
    for scanned in searched:
        found += _in_project(projects, name, scanned)
        if found and scanned.is_own:
            break
    if not found and project is None and searched[0].is_own:
        imported = (one for one in searched[0].dependencies() if one not in searched)
        return [one for scanned in imported for one in _in_project(projects, name, scanned)]
    return found


def default_name(file: str) -> str:
    """What people call a default export that has no name: `Row.svelte` and `Row/index.js`."""
    *folders, stem = file.rpartition(".")[0].split("/")
    return folders[-1] if folders and stem == "index" else stem


def enclosing(facts: Facts, line: int) -> Definition | None:
    """The innermost definition that holds the line."""
    around = (one for one in facts.definitions if one.first_line <= line <= one.last_line)
    return min(around, key=lambda d: (d.last_line - d.first_line, -len(d.name)), default=None)


def name_around(facts: Facts, line: int) -> str | None:
    definition = enclosing(facts, line)
    return definition.name if definition else None


def instead(typed: str, candidates: Sequence[Found]) -> str:
    """The first line of the answer when a name does not mean exactly one definition."""
    if not candidates:
        return f"Nothing named {typed} is defined in the scanned code. Try `margent code find`."
    return f"{typed} is ambiguous: {len(candidates):,} definitions. Ask again with one of these."


def undecided(typed: str, candidates: Sequence[Found], page: int) -> list[str]:
    return [instead(typed, candidates), *paged(choices(candidates), page)]


def choices(candidates: Iterable[Found]) -> list[str]:
    return [
        f"{one.file}::{one.definition.name}"
        + ("" if one.scanned.is_own else f" --project {one.scanned.name}")
        + f"  ({one.definition.kind}, line {one.definition.line})"
        for one in candidates
    ]


def _in_project(projects: Projects, name: str, scanned: Scanned) -> list[Found]:
    if found := _defined_as(name, scanned):
        return found
    owner, _, member = name.rpartition(".")
    if not owner:
        return []
    # An inherited member, or a name given with its module.
    owners = _defined_as(owner, scanned)
    inherited = (f for one in owners for f in _reached(projects, member, one.symbol))
    return list(dict.fromkeys(inherited)) or [
        one
        for one in _ending_in(member, scanned, scanned.defining(member))
        if f".{_dotted(one.file)}.{one.definition.name}".endswith(f".{name}")
    ]


def _defined_as(name: str, scanned: Scanned) -> list[Found]:
    namesakes = (file for file in scanned.defining(DEFAULT) if default_name(file) == name)
    return _ending_in(name, scanned, {*scanned.defining(last_part(name)), *namesakes})


def _dotted(file: str) -> str:
    return file.rpartition(".")[0].replace("/", ".")


def _ending_in(name: str, scanned: Scanned, files: Iterable[str]) -> list[Found]:
    """Finds the definitions whose name ends as typed. Overloads count as one."""
    found: dict[tuple[str, str], Found] = {}
    for file in sorted(files):
        definitions = scanned.facts(file).definitions
        is_default = default_name(file) == name and all(one.name != name for one in definitions)
        linkage = scanned.facts(file).linkage
        opened = ["", *(".".join(one.path) for one in (linkage.opened if linkage else ()))]
        whole = DEFAULT if is_default else name
        for definition in sorted(definitions, key=lambda one: one.kind == DECLARATION):
            if definition.kind in (CONSTRUCTOR, DECLARATION) and f".{definition.name}".endswith(
                f".{name}.{name}"
            ):
                continue  # the class is meant
            spellings = (f".{start}.{definition.name}" for start in opened)
            if definition.name == whole or any(one.endswith(f".{name}") for one in spellings):
                found.setdefault((file, definition.name), Found(scanned, file, definition))
    linked = [one.symbol for one in found.values() if scanned.facts(one.file).linkage]
    repeated = set(linked).difference(Visibility(scanned).distinct(linked))
    return [one for one in found.values() if one.symbol not in repeated]


def _reached(projects: Projects, name: str, start: Symbol) -> list[Found]:
    """Finds the definitions that a name reaches through exports and inheritance."""
    resolution, symbols = Resolution(), [start]
    for step in name.split("."):
        symbols = [member for owner in symbols for member in resolution.member(owner, step)]
    return [
        Found(projects.of(symbol.codebase), symbol.file, definition)
        for symbol in symbols
        if (definition := resolution.definition(symbol))
    ]
