"""Which fixture a test gets when it asks for one by name, by pytest's rules."""

import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from margent_daemon.sources.code.facts import AUTOUSE, FIXTURES
from margent_daemon.sources.code.graph.symbols import Codebase, Symbol, last_part

if TYPE_CHECKING:
    from margent_daemon.sources.code.graph.resolution import Resolution


class Fixtures:
    def __init__(self, resolution: "Resolution") -> None:
        self._resolution = resolution
        self._named = functools.cache(_named)
        self._modules = functools.cache(self._providers)

    def given(self, asker: Symbol, name: str) -> Sequence[Symbol]:
        """The nearest fixture of this name other than the asker, or all the automatic ones."""
        if not (self._is_fixture(asker) or asker.codebase.is_test(asker.file)):
            return ()
        seen = (one for one in self._seen(asker, name) if one != asker)
        if name != AUTOUSE:
            return [nearest] if (nearest := next(seen, None)) else []
        return list({last_part(one.name or ""): one for one in reversed([*seen])}.values())

    def stands_in(self, fixture: Symbol, asker: Symbol) -> bool:
        """Whether a fixture further out gets this one, when it serves the tests near this one."""
        if asker == fixture or not self._is_fixture(asker):
            return False
        if last_part(asker.name or "") == last_part(fixture.name or ""):
            return False
        further = self._modules(fixture._replace(name=None))[0 if "." in str(fixture.name) else 1 :]
        return "." not in str(asker.name) and asker._replace(name=None) in further

    def _is_fixture(self, symbol: Symbol) -> bool:
        definition = self._resolution.definition(symbol)
        return bool(definition and definition.provides)

    def _seen(self, asker: Symbol, name: str) -> Iterator[Symbol]:
        """The fixtures of this name in the asker's class, its module and beyond, nearest first."""
        if not (fixtures := self._named(asker.codebase, name)):
            return
        resolution = self._resolution
        owner = asker.name or ""
        while owner:
            for ancestor in resolution.ancestry(asker._replace(name=owner)):
                for one in fixtures:
                    if one._replace(name=str(one.name).rpartition(".")[0]) == ancestor:
                        yield one
            owner = owner.rpartition(".")[0]
        for module in self._modules(asker._replace(name=None)):
            yield from (one for one in fixtures if one in resolution.member(module, str(one.name)))

    def _providers(self, module: Symbol) -> list[Symbol]:
        modules = [
            module,
            *(module._replace(file=f) for f in module.codebase.providers(module.file)),
        ]
        for one in modules:  # it grows, as a plugin may name others
            for index in one.codebase.facts(one.file).plugins:
                modules += [m for m in self._resolution.imported(one, index) if m not in modules]
        return modules


def _named(codebase: Codebase, name: str) -> list[Symbol]:
    return [
        Symbol(codebase, file, definition.name)
        for file in sorted(set(codebase.mentioning(name)) & set(codebase.mentioning(FIXTURES)))
        for definition in codebase.facts(file).definitions
        if name in definition.provides
    ]
