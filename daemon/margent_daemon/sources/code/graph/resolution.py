"""From a name as a file writes it to the definitions that it means, in any language.

A name may mean several symbols, since a module may be many files, or none: then it lies outside
the known code, or only a running program could tell.
"""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from margent_daemon.sources.code.facts import (
    CALL,
    CONSTRUCTOR,
    DEFAULT,
    FIXTURE,
    FREE,
    HERE,
    ITEM,
    MANY,
    STAR,
    SUPER,
    UNKNOWN,
    Definition,
    Name,
)
from margent_daemon.sources.code.graph.fixtures import Fixtures
from margent_daemon.sources.code.graph.symbols import Symbol, last_part

Meaning = Sequence[Symbol]

_DEEPEST = 60  # re-exports of re-exports, well inside Python's own limit
_VALUES = {"variable", "constant", "field", "property", "function", "method", CONSTRUCTOR}


def module_of(symbol: Symbol) -> Symbol:
    return Symbol(symbol.codebase, symbol.file, None)


class Resolution:
    """Resolves names for one question, and remembers what it has followed."""

    def __init__(self) -> None:
        self._known: dict[tuple[object, ...], Meaning] = {}
        self._open: set[tuple[object, ...]] = set()
        self._unsettled: list[tuple[object, ...]] = []
        self._came_round = False
        self._definitions = functools.cache(_by_name)
        self.fixtures = Fixtures(self)

    def definition(self, symbol: Symbol) -> Definition | None:
        """The first definition of its name. Overloads and a field may share one."""
        return next(iter(self.namesakes(symbol)), None)

    def is_type(self, symbol: Symbol) -> bool:
        return any(one.kind not in _VALUES for one in self.namesakes(symbol))

    def namesakes(self, symbol: Symbol) -> Sequence[Definition]:
        return self._definitions(module_of(symbol)).get(symbol.name or "", ())

    def steps(self, module: Symbol, name: Name) -> list[Meaning]:
        """What the root means, and then each step of the path, up to the first that is unknown.

        Only an import's root means anything by itself.
        """
        if name.root == UNKNOWN:
            return [()]
        steps = [self.imported(module, name.root) if name.root >= 0 else ()]
        for position, step in enumerate(name.path):
            if name.root == FIXTURE and position < 2:
                asker = module._replace(name=name.path[0])
                meaning = self.fixtures.given(asker, step) if position else [asker]
            elif position or name.root >= 0:
                meaning = self._members(steps[-1], step)
            elif name.root == HERE and step in self._definitions(module):
                meaning = [module._replace(name=step)]
            else:
                meaning = self._free(module, step)
            if not meaning:
                break
            steps.append(meaning)
        return steps

    def meaning(self, module: Symbol, name: Name) -> Meaning:
        steps = self.steps(module, name)
        return steps[-1] if len(steps) > len(name.path) else ()

    def imported(self, module: Symbol, index: int) -> Meaning:
        def follow() -> Iterator[Symbol]:
            imported = module.codebase.facts(module.file).imports[index]
            for target in module.codebase.locate(module.file, imported):
                meaning: Meaning = [module_of(target)]
                for step in target.name.split(".") if target.name and target.name != STAR else ():
                    meaning = self._members(meaning, step)
                # The default import of a module that has no default export is the module.
                yield from meaning or ([module_of(target)] if target.name == DEFAULT else ())
                if target.name is None and imported.name not in (None, STAR, DEFAULT):
                    # A package may bind its submodule's name anew: `from .render import render`.
                    for package in module.codebase.locate(
                        module.file, replace(imported, name=None)
                    ):
                        if package.name is None and package != target:
                            yield from self._own_export(package, imported.name or "")

        return self._once(("import", module, index), follow)

    def as_value(self, symbol: Symbol) -> Meaning:
        """What is called when a module is: the one thing that it exports itself as."""
        return [symbol] if symbol.name else self._own_export(symbol, DEFAULT)

    def member(self, owner: Symbol, name: str) -> Meaning:
        if name == CALL:
            return self._once(("result", owner), lambda: self._result(owner))
        if name == MANY:
            return [one._replace(name=f"{one.name}{MANY}") for one in self.as_value(owner)]
        if name == ITEM:
            many = (one for one in self.ancestry(owner) if (one.name or "").endswith(MANY))
            return [one._replace(name=(one.name or "").removesuffix(MANY)) for one in many][:1]
        find = self._exported if owner.name is None else self._inherited
        return self._once(("member", owner, name), lambda: find(owner, name))

    def overridden(self, member: Symbol) -> Meaning:
        """The members of the same name further up its class's ancestry."""
        owner, _, name = (member.name or "").rpartition(".")
        ancestors = self.ancestry(member._replace(name=owner))[1:] if owner else ()
        above = [
            found
            for ancestor in ancestors
            for found in self._declared(ancestor, name) or _field(ancestor, name)
        ]
        is_method = any(one.kind == "method" and one.bases for one in self.namesakes(member))
        stated = self._bases(member) if is_method else ()  # as by `impl Trait for`
        return above or [one for one in stated if last_part(one.name or "") == name]

    def runs(self, made: Symbol, constructor: Symbol) -> bool:
        """Whether making an instance of a class starts at this constructor."""
        owner, _, name = (constructor.name or "").rpartition(".")
        if not self.is_type(made):  # it may be another name for a class
            others = (one for one in self.ancestry(made) if not self._is_second_name(one))
            if not self.is_type(made := next(others, made)):
                return False
        if name != last_part(owner):
            return constructor in self.member(made, name)
        own = (self._declared(one, last_part(one.name or "")) for one in self.ancestry(made))
        return constructor in next(filter(None, own), ())

    def _is_second_name(self, symbol: Symbol) -> bool:
        return any(one.kind == "variable" and one.returns for one in self.namesakes(symbol))

    def _once(self, key: tuple[object, ...], find: Callable[[], Iterable[Symbol]]) -> Meaning:
        """Runs a lookup once. One that comes round to itself finds nothing on that path."""
        if key in self._known:
            return self._known[key]
        if key in self._open or len(self._open) >= _DEEPEST:
            self._came_round = True
            return ()
        self._open.add(key)
        found = tuple(dict.fromkeys(find()))
        self._open.remove(key)
        if not self._open:
            # What was found within a cycle depends on where the cycle was entered.
            while self._unsettled:
                del self._known[self._unsettled.pop()]
            self._came_round = False
        elif self._came_round:
            self._unsettled.append(key)
        self._known[key] = found
        return found

    def _members(self, owners: Meaning, name: str) -> Meaning:
        return [found for owner in owners for found in self.member(owner, name)]

    # Modules

    def _exported(self, module: Symbol, name: str) -> Meaning:
        if found := self._own_export(module, name):
            return found
        if name == DEFAULT:
            return ()
        passed_on = module.codebase.facts(module.file).reexported
        return (
            self._starred(module, passed_on, name)
            or [module._replace(file=f) for f in module.codebase.submodule(module.file, name)]
            or self._members(self.as_value(module), name)
        )

    def _own_export(self, module: Symbol, name: str) -> Meaning:
        exported = module.codebase.facts(module.file).exports.get(name)
        return () if exported is None else self.meaning(module, exported)

    def _starred(self, module: Symbol, stars: Iterable[int], name: str) -> Meaning:
        """Looks a name up through star imports, and those that they pass on. The last wins."""
        pending = [source for index in stars for source in self.imported(module, index)]
        seen = {module}
        while pending:
            if (source := pending.pop()) in seen:
                continue
            seen.add(source)
            facts = source.codebase.facts(source.file)
            if source.name:  # a class or an enum
                found = self.member(source, name)
            elif facts.star_names is None:
                found = self._own_export(source, name)
                pending += [s for index in facts.reexported for s in self.imported(source, index)]
            else:
                found = self.member(source, name) if name in facts.star_names else ()
            if found:
                return found
        return ()

    def _free(self, module: Symbol, name: str) -> Meaning:
        def find() -> Meaning:
            siblings = (module._replace(file=f) for f in module.codebase.siblings(module.file))
            imports = module.codebase.facts(module.file).imports
            stars = [index for index, imported in enumerate(imports) if imported.name == STAR]
            near = [found for sibling in siblings for found in self._own_export(sibling, name)]
            return near or self._starred(module, stars, name) or self._package(module, name)

        return self._once(("free", module, name), find)

    def _package(self, module: Symbol, name: str) -> Meaning:
        """The imported package that calls itself so, whatever its folder is called."""
        facts = module.codebase.facts(module.file)
        for index in range(len(facts.imports)) if facts.package else ():
            files = self.imported(module, index)
            if files and files[0].codebase.facts(files[0].file).package == name:
                return files
        return ()

    # Classes and values

    def _result(self, called: Symbol) -> Meaning:
        if called.name is None:
            return self._members(self.as_value(called), CALL)
        written = {one.returns for one in self.namesakes(called) if one.returns}
        if not written and self.is_type(called):
            return [called]
        if not written:  # a variable whose type is that of a function
            return self._members([one for one in self._bases(called) if self._returns(one)], CALL)
        # Which overload is meant is not known, so they must agree.
        types = {tuple(self._types(called, name)) for name in written}
        return types.pop() if len(types) == 1 else ()

    def _returns(self, symbol: Symbol) -> bool:
        return any(one.returns for one in self.namesakes(symbol))

    def _types(self, of: Symbol, name: Name) -> Meaning:
        return [one for meant in self.meaning(module_of(of), name) for one in self.as_value(meant)]

    def _bases(self, owner: Symbol) -> Meaning:
        names = [name for one in self.namesakes(owner) for name in one.bases]
        names += owner.codebase.facts(owner.file).fields.get(owner.name or "", ())
        each: Iterable[Meaning] = (self._types(owner, name) for name in names)
        if last_part(owner.name or "") == SUPER:  # a base outside the code may have any member
            each = itertools.takewhile(bool, each)
        return [base for bases in each for base in bases]

    def _inherited(self, owner: Symbol, name: str) -> Meaning:
        if found := self._declared(owner, name):
            return found
        ancestry = self.ancestry(owner)
        declared = (self._declared(ancestor, name) for ancestor in ancestry[1:])
        fields = (_field(ancestor, name) for ancestor in ancestry)
        return next(filter(None, itertools.chain(declared, fields)), ())

    def _declared(self, owner: Symbol, name: str) -> Meaning:
        """Finds a member with its owner, or in a file that adds to it, as an `impl` does."""
        qualified = f"{owner.name}.{name}"
        if self.definition(member := owner._replace(name=qualified)):
            return [member]
        if self.definition(owner) is None:
            return ()
        kind = last_part(owner.name or "")
        home = owner.codebase
        files = sorted(set(home.defining(name)).intersection(home.mentioning(kind)))
        added = (Symbol(home, file, f"{kind}.{name}") for file in files)
        return [one for one in added if self.definition(one) and self._adds_to(one, owner, kind)]

    def _adds_to(self, member: Symbol, owner: Symbol, kind: str) -> bool:
        module = module_of(member)
        if kind in self._definitions(module):  # a partial class, or another of the same name
            return member.file in owner.codebase.siblings(owner.file) and owner.name == kind
        imports = module.codebase.facts(module.file).imports
        roots = [Name(index) for index, one in enumerate(imports) if one.name == kind]
        return any(owner in self.meaning(module, name) for name in [*roots, Name(FREE, (kind,))])

    def ancestry(self, owner: Symbol) -> Meaning:
        """Lists a class's ancestry: itself first, and each class before its bases."""

        def line_up() -> Iterable[Symbol]:
            ancestors = [
                ancestor for base in self._bases(owner) for ancestor in self.ancestry(base)
            ]
            return [owner, *reversed(dict.fromkeys(reversed(ancestors)))]

        return self._once(("ancestry", owner), line_up)


def _field(owner: Symbol, name: str) -> Meaning:
    field = owner._replace(name=f"{owner.name}.{name}")
    return [field] if field.name in owner.codebase.facts(owner.file).fields else ()


def _by_name(module: Symbol) -> dict[str, list[Definition]]:
    definitions: dict[str, list[Definition]] = {}
    facts = module.codebase.facts(module.file)
    for definition in facts.definitions:
        definitions.setdefault(definition.name, []).append(definition)
    for alias in facts.aliases:  # each stands where its definition does, or else its class
        for model in definitions.get(alias.means or alias.name.rpartition(".")[0], [])[:1]:
            returns = alias.type if alias.is_method else None
            bases = (alias.type,) if alias.type and not returns else ()
            generated = replace(model, name=alias.name, bases=bases, returns=returns)
            definitions.setdefault(alias.name, []).append(generated)
    return definitions
