"""Turning what a walk saw into names, once every scope is complete."""

import builtins
from collections import defaultdict
from collections.abc import Iterator, Sequence

from margent_daemon.sources.code.facts import (
    FIXTURE,
    FREE,
    HERE,
    STAR,
    SUPER,
    UNKNOWN,
    Import,
    Name,
    Use,
    UseKind,
)
from margent_daemon.sources.code.languages.python.scopes import (
    Chain,
    Instance,
    Meaning,
    Mention,
    Package,
    Receiver,
    Scope,
)
from margent_daemon.sources.code.languages.python.statements import Statements

_BUILTINS = frozenset(dir(builtins))
_NO_BASES = {"object", "ABC", "Generic", "Protocol"}  # they bring no members and call none
_DEEPEST = 5  # variables that are made from variables
_WRITTEN = None  # in place of a count of implied steps, where the root itself is written


class Names:
    def __init__(self, walk: Statements) -> None:
        self._walk = walk
        self._lines: defaultdict[tuple[Name, UseKind, int | None], set[int]] = defaultdict(set)
        self._has_stars = any(imported.name == STAR for imported in walk.imports)
        self._modules = {each.module: at for at, each in enumerate(walk.imports) if not each.name}
        self._kinds = {each.name: each.kind for each in walk.outline.definitions}

    def note(self, name: Name, kind: UseKind, line: int, implied: int | None = _WRITTEN) -> None:
        self._lines[name, kind, implied].add(line)

    def uses(self) -> list[Use]:
        walk = self._walk
        for at, imported in enumerate(walk.imports):
            if imported.name not in (None, STAR):
                self.note(Name(at), "import", imported.line)
        for mention, kind, lines in walk.mentions:
            for meaning in mention.known or self._meanings(mention):
                self._mentioned(meaning, mention, kind, lines)
        for owner, member, kind, line in walk.inherited:
            if len(bases := self.bases(owner)) == 1:
                self._members(bases[0], (member,), kind, (line,))
            elif bases and owner.path:
                self._members(Name(HERE, (*owner.path, SUPER)), (member,), kind, (line,))
            else:
                self._unknown((member,), kind, (line,))
        for asker, fixture, line in walk.requests:
            self.note(Name(FIXTURE, (asker, fixture)), "other", line, 1)
        for member, kind, line in walk.loose:
            self.note(Name(UNKNOWN, (member,)), kind, line)
        return [
            Use(name, kind, sorted(lines), implied or 0, implied is not _WRITTEN)
            for (name, kind, implied), lines in self._lines.items()
        ]

    def bases(self, owner: Scope) -> tuple[Name, ...]:
        return tuple(
            name
            for base in owner.bases
            if base.chain[-1] not in _NO_BASES
            for name in (self.names(base) if base.meanings() else [Name(FREE, base.chain)])
        )

    def exports(self) -> dict[str, Name]:
        """Returns what each name exports. Of alternatives, a definition here or the first."""
        module, exports = self._walk.scope, {}
        for name in module.bindings:
            names = [*self.names(Mention((name,), module, None))][::-1]
            defined = (n for n in names if n.root == HERE and self._kinds[n.path[0]] != "variable")
            if names and not any(isinstance(m, Package) for m in module.so_far(name) or ()):
                exports[name] = next(defined, names[0])
        return exports

    def _meanings(self, mention: Mention) -> Sequence[Meaning]:
        if meanings := mention.meanings():
            return meanings
        first = mention.chain[0]
        return [Name(FREE, (first,)) if self._has_stars or first not in _BUILTINS else None]

    def names(self, mention: Mention) -> Iterator[Name]:
        for meaning in self._meanings(mention):
            if isinstance(meaning, Name):
                yield Name(meaning.root, meaning.path + mention.chain[1:])
            elif isinstance(meaning, Package) and len(mention.chain) > 1:
                yield self._in_package(meaning, mention.chain)

    def _in_package(self, package: Package, chain: Chain) -> Name:
        """Resolves a name from the longest imported module. `import a.b` also brings `a`."""
        for length in range(len(chain), 0, -1):
            if (at := self._modules.get(".".join(chain[:length]))) is not None:
                return Name(at, chain[length:])
        self._modules[chain[0]] = len(self._walk.imports)
        self._walk.imports.append(Import(chain[0], None, package.line))
        return Name(self._modules[chain[0]], chain[1:])

    def type_of(self, given: Sequence[Instance | None]) -> tuple[Name, ...]:
        """The type of a variable or a result, if all that it is given agree."""
        declared = [one for one in given if one and one.is_declared]
        types = {tuple(self._values(one.of)) if one else () for one in declared or given}
        return types.pop() if len(types) == 1 else ()

    def _values(self, mention: Mention, depth: int = 0) -> list[Name]:
        """The names that a chain comes to, through the variables that it starts at."""
        names: list[Name] = []
        meanings, steps = self._meanings(mention), mention.chain[1:]
        if depth > _DEEPEST or (depth and len(meanings) > 1):
            return names
        for meaning in meanings:
            if type(meaning) is Name:
                if meaning.root < 0 or not self._is_standard(meaning):
                    names.append(Name(meaning.root, meaning.path + steps))
            elif type(meaning) is Instance:
                starts = self._values(meaning.of, depth + 1)
                names += [Name(one.root, one.path + steps) for one in starts]
            elif type(meaning) is Receiver and meaning.owner.path:
                names.append(Name(HERE, meaning.owner.path + steps))
            elif type(meaning) is Package and steps:
                names.append(self._in_package(meaning, mention.chain))
            else:
                return []
        return names

    def _mentioned(
        self, meaning: Meaning, mention: Mention, kind: UseKind, lines: Sequence[int]
    ) -> None:
        steps = mention.chain[1:]
        if type(meaning) is Name and not steps and len(meaning.path) < 2:
            self._lines[meaning, kind, _WRITTEN].add(lines[0])  # the commonest by far
        elif type(meaning) is Name:
            self._written(meaning, steps, kind, lines)
        elif type(meaning) is Receiver and meaning.owner.path:
            if steps or (kind == "call" and mention.chain[0] == "cls"):
                self._members(Name(HERE, meaning.owner.path), steps, kind, lines[-len(steps) :])
        elif not steps:
            return
        elif type(meaning) is Instance and (values := self._values(meaning.of)):
            for name in values:
                self._members(name, steps, kind, lines[1:])
        elif type(meaning) is Package:
            self.note(self._in_package(meaning, mention.chain), kind, lines[-1])
        else:
            self._unknown(steps, kind, lines[1:])

    def _written(self, name: Name, steps: Chain, kind: UseKind, lines: Sequence[int]) -> None:
        together = lines.count(lines[0]) - 1  # a chain may go on over further lines
        start = Name(name.root, name.path + steps[:together]) if together else name
        # A class's body names its own members bare.
        implied = len(name.path) - 1 if len(name.path) > 1 else _WRITTEN
        self.note(start, kind if together == len(steps) else "other", lines[0], implied)
        if together < len(steps):
            self._members(start, steps[together:], kind, lines[together + 1 :])

    def _is_standard(self, name: Name) -> bool:
        """Whether a type is `Any` or its like, which say nothing of a value's members."""
        return self._walk.imports[name.root].module.startswith("typing")

    def _members(self, owner: Name, steps: Chain, kind: UseKind, lines: Sequence[int]) -> None:
        while lines[0] != lines[-1]:
            step = Name(owner.root, owner.path + steps[:1])
            self.note(step, "other", lines[0], len(owner.path))
            owner, steps, lines = step, steps[1:], lines[1:]
        self.note(Name(owner.root, owner.path + steps), kind, lines[0], len(owner.path))

    def _unknown(self, steps: Chain, kind: UseKind, lines: Sequence[int]) -> None:
        for at, step in enumerate(steps, 1):
            self.note(Name(UNKNOWN, (step,)), kind if at == len(steps) else "other", lines[at - 1])
