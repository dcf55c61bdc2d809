"""Looks up a file's references, once all its scopes are known."""

from msgspec.structs import replace

from margent_daemon.sources.code.facts import FREE, HERE, UNKNOWN, Name, Use
from margent_daemon.sources.code.languages.javascript.collector import Collector
from margent_daemon.sources.code.languages.javascript.scopes import Reference, binding_of, name_of
from margent_daemon.sources.code.syntax import Uses


def uses_in(reading: Collector) -> list[Use]:
    whole, partial = Uses(), Uses()  # by whether the name's root is written on the line
    for reference, kind, line in reading.uses:
        name, path = name_of(reference) or _unbound(reading, reference), reference.path
        owner = _class_of(reading, reference) if path else None
        written = 1 if reference.is_continued else len(path)
        if name and reference.is_continued:
            partial.add(name, kind, line, implied=len(name.path) - 1)
        elif name:
            # Within a namespace, its members are named without it.
            enclosing = len(name.path) - written - 1 if name.root == HERE else 0
            whole.add(name, kind, line, implied=max(0, enclosing))
        if owner:
            member = Name(owner.root, owner.path + path)
            partial.add(member, kind, line, implied=len(member.path) - written)
        is_imported = name is not None and name.root >= 0
        if kind == "call" and path and (len(path) > 1 or not (owner or is_imported)):
            whole.add(Name(UNKNOWN, path[-1:]), kind, line)
    return whole.collected() + [replace(use, is_root_implied=True) for use in partial.collected()]


def _unbound(reading: Collector, reference: Reference) -> Name | None:
    """A CommonJS file's own export, or what another plain script may have made global."""
    head, path = reference.head, reference.path
    if not isinstance(head, str) or head in ("this", "super"):
        return None
    if reference.scope.find(head, reference.space):
        return None
    if head == "exports" and path and (exported := reading.exports.get(path[0])):
        return name_of(exported.member(*path[1:]))
    return None if reading.imports or reading.exports else Name(FREE, (head, *path))


def _class_of(reading: Collector, reference: Reference) -> Name | None:
    this = reference.scope.this
    if reference.head == "this":
        return this
    if reference.head == "super":
        bases = reading.bases.get(".".join(this.path)) if this else None
        return name_of(bases[0]) if bases else None
    declared = binding_of(reference).instance_of
    return declared and name_of(declared)
