"""From a definition to the lines that use it, under any name and in any project.

The index of names picks the files, and resolving each name there decides.
"""

import functools
from collections.abc import Iterator
from typing import NamedTuple

from margent_daemon.sources.code.facts import (
    AUTOUSE,
    CONSTRUCTOR,
    DEFAULT,
    FIXTURE,
    FREE,
    UNKNOWN,
    UNNAMED,
    Name,
    Use,
    UseKind,
)
from margent_daemon.sources.code.graph.aliases import Aliases
from margent_daemon.sources.code.graph.extensions import Extension
from margent_daemon.sources.code.graph.linked_uses import LinkedUses
from margent_daemon.sources.code.graph.namesakes import with_types_for_namesakes
from margent_daemon.sources.code.graph.reach import Reach
from margent_daemon.sources.code.graph.resolution import Meaning, Resolution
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
    resolution = resolution or Resolution()
    found = sorted(
        _usages(symbol, resolution),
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


def _usages(symbol: Symbol, resolution: Resolution) -> list[Usage]:
    if symbol.codebase.facts(symbol.file).linkage is None:
        return [*_Search(symbol, resolution).usages(), *_constructions(symbol, resolution)]
    return [
        Usage(symbol.codebase, file, line, use.kind, certain)
        for file, use, certain in LinkedUses(symbol)
        for line in use.lines
    ]


def _constructions(symbol: Symbol, resolution: Resolution) -> Iterator[Usage]:
    """Where a constructor's class, or one that inherits the constructor, is called."""
    definition = resolution.definition(symbol)
    if definition is None or definition.kind != CONSTRUCTOR:
        return
    owner, _, name = definition.name.rpartition(".")
    runs = functools.cache(lambda made: resolution.runs(made, symbol))
    # One that is named after its class is run by a subclass's, whether that says so or not.
    kinds = ("call", "inherit") if name == last_part(owner) else ("call",)
    reach = Reach(symbol._replace(name=owner), resolution, runs, has_heirs=True)
    for module in reach.modules:
        roots = reach.roots(module)
        for use in module.codebase.facts(module.file).uses:
            if use.kind in kinds and reach.is_meant(module, use.name, roots):
                for line in use.lines:
                    yield Usage(module.codebase, module.file, line, use.kind, use.kind == "call")


class _Search:
    def __init__(self, symbol: Symbol, resolution: Resolution) -> None:
        self._symbol = symbol
        self._resolution = resolution
        self._name = last_part(symbol.name or "")
        self._is_member = self._name != symbol.name
        definition = resolution.definition(symbol)
        is_constructor = definition is not None and definition.kind == CONSTRUCTOR
        # In `Order.Order`, the name is the class's.
        self._is_nameless = (
            is_constructor and (symbol.name or "").split(".")[-2:] == [self._name] * 2
        )
        self._overridden = set(() if is_constructor else resolution.overridden(symbol))
        self._provides = definition.provides if definition else ()
        is_method = definition is not None and definition.kind == "method"
        self._fits_by_shape = is_method and bool(symbol.codebase.facts(symbol.file).package)
        self._reach = Reach(symbol, resolution, symbol.__eq__)
        self._names = self._reach.names
        self._extension = Extension(symbol, resolution)
        self._aliases = Aliases(symbol)
        for alias in self._aliases.generated:
            self._overridden.update(resolution.overridden(alias))

    def usages(self) -> Iterator[Usage]:
        if self._is_nameless:
            return
        for module in self._reach.modules:
            roots = self._reach.roots(module)
            for use in module.codebase.facts(module.file).uses:
                if use.name.root in roots or not self._names.isdisjoint(use.name.path):
                    certain = self._judge(module, use)
                    if certain is not None:
                        kind = use.kind if self._ends_at_it(use.name) else "other"
                        for line in use.lines:
                            yield Usage(module.codebase, module.file, line, kind, certain)

    def _ends_at_it(self, name: Name) -> bool:
        """Whether a name ends at the symbol: `Order.load()` only mentions `Order`."""
        return not name.path or name.path[-1] in self._names

    def _judge(self, module: Symbol, use: Use) -> bool | None:
        """True if it is a use, False if it only may be, and None if it is not."""
        steps = self._resolution.steps(module, use.name)
        if module.file.endswith(".cs"):
            steps = with_types_for_namesakes(steps, self._resolution)
        first = use.implied + 1 if use.implied or use.is_root_implied else 0
        named = zip(steps[first:], ("", *use.name.path)[first:], strict=False)
        written = [meaning for meaning, step in named if step not in UNNAMED]
        same = self._aliases.seen_from(module.file)
        if not all(map(same.isdisjoint, written)):
            return not use.is_string
        if DEFAULT in self._names and self._uses_default(use, steps):
            return True
        if use.name.root == FIXTURE and use.implied == 1 and use.name.path[1] in self._provides:
            asker = module._replace(name=use.name.path[0])
            if self._resolution.fixtures.stands_in(self._symbol, asker):
                return not self._symbol.codebase.is_test(self._symbol.file)
            return False if len(steps) == 2 and use.name.path[1] != AUTOUSE else None
        if self._overridden and any(self._overridden.intersection(meaning) for meaning in written):
            return False  # the receiver may be of the subclass
        if self._fits_by_shape and any(self._is_of_interface(m) for one in written for m in one):
            return False
        unknown = use.name.path[len(steps) - 1 :]
        unwritten = max(use.implied - len(steps) + 1, 0)
        if self._extension.extended and self._name in unknown[unwritten:]:
            return self._extension.is_meant(module, use.name, steps)
        if not self._is_member:
            is_unbound = use.name.root == FREE and len(steps) == 1
            return False if is_unbound and unknown[:1] == (self._name,) else None
        is_of_a_value = use.name.root == UNKNOWN or any(owner.name for owner in steps[-1])
        is_of_a_value = is_of_a_value or not UNNAMED.isdisjoint(use.name.path)
        # What lies outside the code may hold a value of the project's: `request.user.save()`.
        is_of_a_value = is_of_a_value or (use.name.root >= 0 and self._name in unknown[1:])
        names = (last_part(one.name or "") for one in same)
        return False if is_of_a_value and any(n in unknown[unwritten:] for n in names) else None

    def _is_of_interface(self, member: Symbol) -> bool:
        """Whether it is an interface's method of the symbol's name."""
        owner, _, name = (member.name or "").rpartition(".")
        holder = name == self._name and self._resolution.definition(member._replace(name=owner))
        return bool(holder and holder.kind == "interface")

    def _uses_default(self, use: Use, steps: list[Meaning]) -> bool:
        """Whether a module in the name stands for the symbol, as after `module.exports = x`."""
        for position, meaning in enumerate(steps):
            for module in meaning:
                if module.name is None and self._symbol in self._resolution.as_value(module):
                    exports = module.codebase.facts(module.file).exports
                    if position < len(use.name.path):
                        step = use.name.path[position]
                        return step not in exports and not (step in UNNAMED and use.implied)
                    return use.kind in ("call", "inherit") or len(exports) == 1
        return False
