"""Kotlin's and C#'s extensions: defined outside a type, and used as its members."""

from margent_daemon.sources.code.facts import FREE, MANY, UNKNOWN, Name
from margent_daemon.sources.code.graph.resolution import Meaning, Resolution, module_of
from margent_daemon.sources.code.graph.symbols import Symbol, last_part


class Extension:
    def __init__(self, symbol: Symbol, resolution: Resolution) -> None:
        self._symbol = symbol
        self._resolution = resolution
        self.extended = [one.extends for one in resolution.namesakes(symbol) if one.extends]

    def is_meant(self, module: Symbol, name: Name, steps: list[Meaning]) -> bool:
        """Whether a member that its receiver does not declare is surely this extension."""
        word, known = last_part(self._symbol.name or ""), len(steps) - 1
        receiver = Name(name.root, name.path[: name.path.index(word, known)])
        if not self._is_in_scope(module):
            return False
        if len(receiver.path) == known and steps[-1]:
            return any(self._fits(steps[-1], one) for one in self.extended)
        # The type is not in the scanned code, or not known. An import of the very name tells.
        home, written = module_of(self._symbol), _written(module, receiver)
        is_same = written and any(written == _written(home, one) for one in self.extended)
        return bool(is_same) or (self._is_imported(module, self._symbol) and self._is_unique(word))

    def _fits(self, receivers: Meaning, extended: Name) -> bool:
        if extended.root == UNKNOWN:  # a type parameter
            return True
        resolution = self._resolution
        ancestors = [ancestor for one in receivers for ancestor in resolution.ancestry(one)]
        if meant := resolution.meaning(module_of(self._symbol), extended):
            return not set(meant).isdisjoint(ancestors)
        if extended.path[-1:] == (MANY,):
            return any((one.name or "").endswith(MANY) for one in ancestors)
        wanted = _written(module_of(self._symbol), extended)
        return any(
            _written(module_of(one), base) == wanted
            for one in ancestors
            for definition in resolution.namesakes(one)
            for base in definition.bases
        )

    def _is_in_scope(self, module: Symbol) -> bool:
        word = (self._symbol.name or "").partition(".")[0]
        top = self._symbol._replace(name=word)
        is_seen = module == module_of(top) or self._is_imported(module, top)
        return is_seen or top in self._resolution.meaning(module, Name(FREE, (word,)))

    def _is_imported(self, module: Symbol, symbol: Symbol) -> bool:
        imports = enumerate(module.codebase.facts(module.file).imports)
        named = (index for index, one in imports if one.name == symbol.name)
        return any(symbol in self._resolution.imported(module, index) for index in named)

    def _is_unique(self, word: str) -> bool:
        return list(self._symbol.codebase.defining(word)) == [self._symbol.file]


def _written(module: Symbol, name: Name) -> tuple[str, ...]:
    """A type's name as any file would write it."""
    if name.root >= 0:
        return (module.codebase.facts(module.file).imports[name.root].name or "", *name.path)
    return name.path if name.root == FREE else ()
