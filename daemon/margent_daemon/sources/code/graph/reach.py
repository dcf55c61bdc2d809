"""The names under which a definition is known, and the modules that may use it."""

from collections.abc import Callable, Iterable

from margent_daemon.sources.code.facts import DEFAULT, Name
from margent_daemon.sources.code.graph.aliases import Aliases
from margent_daemon.sources.code.graph.resolution import Resolution, module_of
from margent_daemon.sources.code.graph.symbols import Codebase, Symbol, last_part


class Reach:
    """Follows each export of a symbol and, with `has_heirs`, each subclass that is sought too."""

    def __init__(
        self,
        symbol: Symbol,
        resolution: Resolution,
        is_sought: Callable[[Symbol], bool],
        *,
        has_heirs: bool = False,
    ) -> None:
        self._resolution = resolution
        self._is_sought = is_sought
        self._has_heirs = has_heirs
        self.names = {last_part(symbol.name or "")}
        if definition := resolution.definition(symbol):
            self.names.update(definition.provides)
        self.names |= {last_part(one.name or "") for one in Aliases(symbol).generated}
        self.modules = self._spread(module_of(symbol))

    def roots(self, module: Symbol) -> set[int]:
        """The imports that may be the symbol itself."""
        names = self.names
        return {
            index
            for index, one in enumerate(module.codebase.facts(module.file).imports)
            if last_part(one.name or one.module) in names or (one.name is None and DEFAULT in names)
        }

    def is_meant(self, module: Symbol, name: Name, roots: set[int]) -> bool:
        """Whether a whole name means the symbol."""
        return (name.path[-1] in self.names if name.path else name.root in roots) and any(
            self._is_sought(value)
            for meant in self._resolution.meaning(module, name)
            for value in self._resolution.as_value(meant)
        )

    def _spread(self, home: Symbol) -> list[Symbol]:
        family = home.codebase.family(home.file)
        modules: dict[Symbol, None] = {}
        codebases = {home.codebase: None}
        asked: set[tuple[Codebase, str]] = set()
        found = [home]
        while found:
            new = [m for m in found if m not in modules and m.codebase.family(m.file) == family]
            modules |= dict.fromkeys(new)
            before, found = len(self.names), []
            for module in dict.fromkeys(new):
                if names := self._passed_on(module):
                    self.names |= names
                    codebases[module.codebase] = None
                    if DEFAULT in names:
                        found += _modules(module.codebase, module.codebase.importers(module.file))
            for codebase in codebases if new else ():
                found += codebase.importers_elsewhere()
                for name in self.names - {DEFAULT}:
                    if (codebase, name) not in asked:
                        asked.add((codebase, name))
                        found += _modules(codebase, codebase.mentioning(name))
            if len(self.names) > before:  # those already seen may pass the new name on
                found, modules = [*modules, *found], {}
        return list(modules)

    def _passed_on(self, module: Symbol) -> set[str]:
        facts, roots = module.codebase.facts(module.file), self.roots(module)
        names = {as_ for as_, name in facts.exports.items() if self.is_meant(module, name, roots)}
        for definition in facts.definitions if self._has_heirs else ():
            is_heir = any(self.is_meant(module, base, roots) for base in definition.bases)
            if is_heir and self._is_sought(module._replace(name=definition.name)):
                names.add(last_part(definition.name))
        return names


def _modules(codebase: Codebase, files: Iterable[str]) -> list[Symbol]:
    return [Symbol(codebase, file, None) for file in files]
