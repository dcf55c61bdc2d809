"""Binding a command's arguments to its parameters, which may be shortened or left unnamed."""

from collections.abc import Sequence
from typing import NamedTuple

from margent_daemon.guard.shell.windows.values import Values

_COMMON_VALUED = """erroraction ea warningaction wa informationaction errorvariable ev outvariable
    progressaction encoding credential stream"""
_COMMON_SWITCHES = "force whatif confirm verbose debug passthru nonewline"
_SYNONYMS = {"literalpath": "path", "lp": "path", "pspath": "path", "filepath": "path"}
_SYNONYMS |= {"wi": "whatif", "cf": "confirm", "args": "argumentlist", "type": "itemtype"}


class Argument(NamedTuple):
    name: str | None  # in lower case and without its dash; None for a plain value
    values: Values | None  # None for a name that stands alone
    words: Values  # as a native program gets it


class Parameters:
    """`positional`, `valued` and `switches` list a command's parameters by name."""

    def __init__(
        self, arguments: Sequence[Argument], positional: str, valued: str = "", switches: str = ""
    ) -> None:
        self.has_unknown = False
        self._bound: dict[str, Values] = {}
        takes_value = f"{positional} {valued} {_COMMON_VALUED}".split()
        names = [*f"{switches} {positional} {valued} {_COMMON_SWITCHES}".split(), *takes_value]
        unnamed, rest = [], iter(arguments)
        for typed, values, _ in rest:
            if typed is None:
                unnamed.append(values or [])
                continue
            name = _completed(typed, names)
            self.has_unknown |= name not in names
            if values is None and name in takes_value:
                self._bound[name] = next(rest, Argument(None, [], [])).words
            else:
                self._bound[name] = ["True"] if values is None else values
        free = [name for name in positional.split() if name not in self._bound]
        for at, values in enumerate(unnamed if free else ()):
            self._bound.setdefault(free[min(at, len(free) - 1)], []).extend(values)

    def __getitem__(self, name: str) -> Values:
        return self._bound.get(name, [])

    def is_on(self, name: str) -> bool:
        return self[name] not in ([], ["False"], ["0"])


def _completed(typed: str, names: Sequence[str]) -> str:
    if typed in names:
        return typed
    known = (name for name in (*names, *_SYNONYMS) if name.startswith(typed))
    name = typed if typed in _SYNONYMS else next(known, typed)
    return _SYNONYMS.get(name, name)
