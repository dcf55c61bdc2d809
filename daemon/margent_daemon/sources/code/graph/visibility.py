"""Which definitions of a qualified name a C or C++ file sees, through includes and the linker."""

import functools
from collections.abc import Sequence

from margent_daemon.sources.code.facts import ALIAS, DECLARATION, NAMESPACE, Definition, Linkage
from margent_daemon.sources.code.graph.symbols import Codebase, Symbol, last_part

Meaning = tuple[Symbol, ...]


class Visibility:
    """A declaration and the bodies that it stands for are always found together."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._by_name = functools.cache(self._index)
        self._importers = functools.cache(codebase.importers)
        self._includers = functools.cache(self._closure)
        self._everywhere = functools.cache(self._named)
        self.seen = functools.cache(self._seen)

    def definitions(self, symbol: Symbol) -> list[Definition]:
        """The definitions that share a symbol's name in its file, such as overloads."""
        return self._by_name(symbol.file).get(symbol.name or "", [])

    def is_a(self, symbol: Symbol, *kinds: str) -> bool:
        return any(one.kind in kinds for one in self.definitions(symbol))

    def has_body(self, symbol: Symbol) -> bool:
        return any(one.kind != DECLARATION for one in self.definitions(symbol))

    def linkage(self, file: str) -> Linkage:
        return self._codebase.facts(file).linkage or Linkage()

    def distinct(self, symbols: Sequence[Symbol]) -> list[Symbol]:
        """Leaves out the declarations that stand for another of these, and repeated namespaces."""
        kept: dict[object, Symbol] = {}
        for symbol in [one for one in symbols if not self.is_a(one, ALIAS)] or symbols:
            is_shared = self.is_a(symbol, NAMESPACE) or not self.has_body(symbol)
            if not (self.is_a(symbol, DECLARATION) and self._defers(symbol, symbols)):
                kept.setdefault(symbol.name if is_shared else symbol, symbol)
        return list(kept.values())

    def _defers(self, declared: Symbol, others: Sequence[Symbol]) -> bool:
        return any(
            self.has_body(one) and not (self.has_body(declared) and self.is_a(one, DECLARATION))
            for one in self.seen(declared.file, declared.name or "")
            if one in others
        )

    def _seen(self, file: str, name: str, is_lent: bool = False) -> Meaning:
        """What a file sees, or with `is_lent`, what the files that include it see."""
        everywhere = self._everywhere(name)
        viewers = self._includers(file) if is_lent else {file}
        seen = [one for one in everywhere if not viewers.isdisjoint(self._includers(one.file))]
        declared = [one for one in seen if self.is_a(one, DECLARATION) and self._is_external(one)]
        if not declared:
            return tuple(seen)
        external = [one for one in everywhere if self._is_external(one)]
        # Two programs may each have a function of this name: a body includes its own header.
        near = [
            one
            for one in external
            if self.has_body(one) and any(one.file in self._includers(d.file) for d in declared)
        ]
        is_complete = near or any(self.has_body(one) and self._is_external(one) for one in seen)
        return tuple(dict.fromkeys([*seen, *(near if is_complete else external)]))

    def _is_external(self, symbol: Symbol) -> bool:
        return symbol.name in self.linkage(symbol.file).external

    def _named(self, name: str) -> list[Symbol]:
        found = []
        for file in self._codebase.defining(last_part(name)):
            if (linkage := self._codebase.facts(file).linkage) is None:
                continue
            # After `using namespace db`, a body may be written `Table::get` for `db::Table::get`.
            shorter = (name.removeprefix(f"{'.'.join(one.path)}.") for one in linkage.opened)
            for written in dict.fromkeys([name, *(one for one in shorter if "." in one)]):
                if written in self._by_name(file):
                    found.append(Symbol(self._codebase, file, written))
        return found

    def _index(self, file: str) -> dict[str, list[Definition]]:
        definitions: dict[str, list[Definition]] = {}
        for definition in self._codebase.facts(file).definitions:
            definitions.setdefault(definition.name, []).append(definition)
        return definitions

    def _closure(self, file: str) -> set[str]:
        """A file, and all that include it at any remove."""
        found, pending = {file}, [file]
        while pending:
            new = set(self._importers(pending.pop())) - found
            found |= new
            pending += new
        return found
