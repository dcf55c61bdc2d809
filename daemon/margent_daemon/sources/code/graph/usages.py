"""From a definition to the lines that use it, under any name and in any project.

The index of names picks the files, and resolving each name there decides.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from margent_daemon.sources.code.facts import DEFAULT, FREE, UNKNOWN, Name, Use, UseKind
from margent_daemon.sources.code.graph.resolution import Meaning, Resolution, module_of
from margent_daemon.sources.code.graph.symbols import Codebase, Symbol, last_part

# Of several uses on one line, the first of these names it.
_TELLING: tuple[UseKind, ...] = ("inherit", "call", "import", "export", "other")


class Usage(NamedTuple):
    codebase: Codebase
    file: str
    line: int
    kind: UseKind
    certain: bool


def usages_of(symbol: Symbol, resolution: Resolution | None = None) -> list[Usage]:
    """Finds a symbol's uses, one to a line: certain ones first, and its own project's."""
    found = sorted(
        _Search(symbol, resolution or Resolution()).usages(),
        key=lambda u: (
            not u.certain,
            u.codebase is not symbol.codebase,
            u.file,
            u.line,
            _TELLING.index(u.kind),
        ),
    )
    lines: dict[tuple[Codebase, str, int], Usage] = {}
    for usage in found:
        lines.setdefault((usage.codebase, usage.file, usage.line), usage)
    return list(lines.values())


class _Search:
    def __init__(self, symbol: Symbol, resolution: Resolution) -> None:
        self._symbol = symbol
        self._resolution = resolution
        self._name = last_part(symbol.name or "")
        self._is_member = self._name != symbol.name
        self._overridden = set(resolution.overridden(symbol))
        self._names = {self._name}  # and those under which it is exported

    def usages(self) -> Iterator[Usage]:
        for module in self._modules():
            roots = self._roots(module)
            for use in module.codebase.facts(module.file).uses:
                if use.name.root in roots or not self._names.isdisjoint(use.name.path):
                    certain = self._judge(module, use)
                    if certain is not None:
                        kind = use.kind if self._ends_at_it(use.name) else "other"
                        for line in use.lines:
                            yield Usage(module.codebase, module.file, line, kind, certain)

    def _modules(self) -> list[Symbol]:
        """Yields every module that may use the symbol, following each export of it."""
        family = self._symbol.codebase.family(self._symbol.file)
        modules: dict[Symbol, None] = {}
        codebases = {self._symbol.codebase: None}
        found = [module_of(self._symbol)]
        while found:
            new = [m for m in found if m not in modules and m.codebase.family(m.file) == family]
            modules |= dict.fromkeys(new)
            before, found = len(self._names), []
            for module in new:
                if names := self._exported_as(module):
                    self._names |= names
                    codebases[module.codebase] = None
                    if DEFAULT in names:
                        found += _as_modules(
                            module.codebase, module.codebase.importers(module.file)
                        )
            for codebase in codebases if new else ():
                found += codebase.importers_elsewhere()
                for name in self._names - {DEFAULT}:
                    found += _as_modules(codebase, codebase.mentioning(name))
            if len(self._names) > before:  # those already seen may pass the new name on
                found, modules = [*modules, *found], {}
        return list(modules)

    def _roots(self, module: Symbol) -> set[int]:
        """The imports that may be the symbol itself."""
        names = self._names
        return {
            index
            for index, one in enumerate(module.codebase.facts(module.file).imports)
            if (one.name or one.module).rpartition(".")[2] in names
            or (one.name is None and DEFAULT in names)
        }

    def _exported_as(self, module: Symbol) -> set[str]:
        roots = self._roots(module)
        return {
            exported
            for exported, name in module.codebase.facts(module.file).exports.items()
            if (name.path[-1] in self._names if name.path else name.root in roots)
            and any(
                self._symbol in self._resolution.as_value(meant)
                for meant in self._resolution.meaning(module, name)
            )
        }

    def _ends_at_it(self, name: Name) -> bool:
        """Whether a name ends at the symbol: `Order.load()` only mentions `Order`."""
        return not name.path or name.path[-1] in self._names

    def _judge(self, module: Symbol, use: Use) -> bool | None:
        """True if it is a use, False if it only may be, and None if it is not."""
        steps = self._resolution.steps(module, use.name)
        written = steps[use.implied + 1 :] if use.implied or use.is_root_implied else steps
        if any(self._symbol in meaning for meaning in written):
            return not use.is_string
        if DEFAULT in self._names and self._uses_default(use, steps):
            return True
        if any(self._overridden.intersection(meaning) for meaning in written):
            return False  # the receiver may be of the subclass
        unknown = use.name.path[len(steps) - 1 :]
        if not self._is_member:
            is_unbound = use.name.root == FREE and len(steps) == 1
            return False if is_unbound and unknown[:1] == (self._name,) else None
        is_of_a_value = use.name.root == UNKNOWN or any(owner.name for owner in steps[-1])
        return False if is_of_a_value and self._name in unknown else None

    def _uses_default(self, use: Use, steps: list[Meaning]) -> bool:
        """Whether a module in the name stands for the symbol, as after `module.exports = x`."""
        for position, meaning in enumerate(steps):
            for module in meaning:
                if module.name is None and self._symbol in self._resolution.as_value(module):
                    exports = module.codebase.facts(module.file).exports
                    if position < len(use.name.path):
                        return use.name.path[position] not in exports
                    return use.kind in ("call", "inherit") or len(exports) == 1
        return False


def _as_modules(codebase: Codebase, files: Iterable[str]) -> list[Symbol]:
    return [Symbol(codebase, file, None) for file in files]
