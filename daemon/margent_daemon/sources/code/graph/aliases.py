"""The generated members whose uses are uses of a definition."""

from margent_daemon.sources.code.discovery import language_of
from margent_daemon.sources.code.graph.symbols import Symbol


class Aliases:
    def __init__(self, symbol: Symbol) -> None:
        aliases = symbol.codebase.facts(symbol.file).aliases
        own = [alias for alias in aliases if alias.means == symbol.name]
        self.generated = {symbol._replace(name=alias.name) for alias in own}
        self._language = language_of(symbol.file)
        self._at_home = {symbol, *(symbol._replace(name=a.name) for a in own if not a.is_foreign)}
        # To Kotlin, `total` is Java's `getTotal()` rather than the private field behind it.
        is_hidden = any(alias.is_foreign and alias.name == symbol.name for alias in aliases)
        self._abroad = self.generated if is_hidden else self.generated | {symbol}

    def seen_from(self, file: str) -> set[Symbol]:
        """What stands for the definition in a file, itself included."""
        return self._at_home if language_of(file) is self._language else self._abroad
