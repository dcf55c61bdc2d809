"""Looks up a file's references, once all its scopes are known."""

from msgspec.structs import replace

from margent_daemon.sources.code.facts import FREE, HERE, UNKNOWN, Definition, Name, Use
from margent_daemon.sources.code.languages.javascript.collector import Collector
from margent_daemon.sources.code.languages.javascript.scopes import Reference, binding_of, name_of
from margent_daemon.sources.code.syntax import Uses

_FURTHEST = 8  # locals, each made from the one before
_STANDARD_NAMES = """Array ArrayLike AsyncIterable Awaited BigInt Boolean Date Error Exclude Extract
    Function Iterable Iterator JSON Map Math NonNullable Number Object Omit Parameters Partial Pick
    Promise PromiseLike Readonly ReadonlyArray Record Reflect RegExp Required ReturnType Set String
    Symbol TypeError URL Uint8Array WeakMap arguments console document exports globalThis module
    process require super this window"""
_STANDARD = frozenset(_STANDARD_NAMES.split())


def definitions_in(reading: Collector) -> list[Definition]:
    """The definitions, each with its bases or type and with its result."""
    found = []
    for name, definition in reading.definitions.items():
        references = (*reading.bases.get(name, ()), *reading.types.get(name, ()))
        bases = tuple(filter(None, (_meant(reading, one) for one in references)))
        results = {one and _meant(reading, one) for one in reading.results.get(name, ())}
        returns = results.pop() if len(results) == 1 else None
        found.append(replace(definition, bases=bases, returns=returns))
    return sorted(found, key=lambda definition: definition.line)


def uses_in(reading: Collector) -> list[Use]:
    whole, partial = Uses(), Uses()  # by whether the name's root is written on the line
    for reference, kind, line in reading.uses:
        name, path = name_of(reference) or _unbound(reading, reference), reference.path
        written = 1 if reference.is_continued else len(path)
        if name and reference.is_continued:
            partial.add(name, kind, line, implied=len(name.path) - 1)
        elif name:
            # Within a namespace, its members are named without it.
            enclosing = len(name.path) - written - 1 if name.root == HERE else 0
            whole.add(name, kind, line, implied=max(0, enclosing))
        is_through_type = not name and (path or reference.head == "super")
        member = _meant(reading, reference) if is_through_type else None
        if member:
            partial.add(member, kind, line, implied=len(member.path) - written)
        if path and not member and (not name or name.root == FREE):
            whole.add(Name(UNKNOWN, path[-written:]), kind, line)
        elif kind == "call" and len(path) > 1 and name and name.root >= 0:
            whole.add(Name(UNKNOWN, path[-1:]), kind, line)
    is_module = bool(reading.imports or reading.exports)
    uses = whole.collected() + [replace(use, is_root_implied=True) for use in partial.collected()]
    # In a module, a name that nothing binds is a global, or is imported by a build tool.
    return [replace(u, is_string=True) if is_module and u.name.root == FREE else u for u in uses]


def _unbound(reading: Collector, reference: Reference) -> Name | None:
    """A CommonJS file's own export, or a name that may be any file's."""
    head, path = reference.head, reference.path
    if not isinstance(head, str) or reference.scope.find(head, reference.space):
        return None
    if head == "exports" and path and (exported := reading.exports.get(path[0])):
        return name_of(exported.member(*path[1:]))
    return None if head in _STANDARD else Name(FREE, (head, *path))


def _meant(reading: Collector, reference: Reference) -> Name | None:
    """Follows `this`, and locals to their types, until the reference starts at a name."""
    path: tuple[str, ...] = ()
    for _ in range(_FURTHEST):
        path, this = reference.path + path, reference.scope.this
        start, further = binding_of(reference)
        if reference.head == "this":
            start = this
        elif reference.head == "super" and this:
            further = next(iter(reading.bases.get(".".join(this.path), ())), None)
        if start:
            return Name(start.root, start.path + path)
        if further is None:
            break
        reference = further
    return None
