"""What a name means at a point in a file, by Python's rules."""

from typing import Literal

from msgspec import Struct

from margent_daemon.sources.code.facts import Name

_MOST_ALTERNATIVES = 8

Chain = tuple[str, ...]  # `a.b.c`


class Package(Struct, frozen=True):
    """What `import a.b` binds `a` to."""

    line: int


class Instance(Struct, frozen=True):
    """A value that has the members of what a name means: a type, a field, or a call's result."""

    of: "Mention"
    is_declared: bool = False  # by an annotation, which outweighs what is assigned


class Receiver(Struct, frozen=True):
    """`self` or `cls`."""

    owner: "Scope"


Meaning = Name | Package | Instance | Receiver | None  # None is any other local value


class Branch:
    """A branch whose bindings hide the earlier ones while the walk is inside it."""

    __slots__ = ("is_open",)

    def __init__(self, is_open: bool = True) -> None:
        self.is_open = is_open


class Scope:
    def __init__(
        self,
        kind: Literal["module", "class", "function", "comprehension"],
        parent: "Scope | None" = None,
        path: Chain | None = None,
    ) -> None:
        self.kind = kind
        self.parent = parent
        self.module: Scope = parent.module if parent else self
        self.path = path  # None where other files cannot reach what it defines
        self.branch = Branch()
        self.bindings: dict[str, list[tuple[Meaning, Branch]]] = {}
        self.declared: dict[str, Literal["global", "nonlocal"]] = {}
        self.bases: list[Mention] = []
        self.attributes: dict[str, list[Instance]] = {}  # what its variables and fields are given

    def bind(self, name: str, meaning: Meaning) -> None:
        if name not in self.declared:
            self.bindings.setdefault(name, []).append((meaning, self.branch))
        elif meaning and self.declared[name] == "global":
            self.module.bindings.setdefault(name, []).append((meaning, Branch(is_open=False)))

    def so_far(self, name: str) -> list[Meaning] | None:
        """Returns a name's bindings so far, latest first: several after `if` or `try`."""
        if (bindings := self.bindings.get(name)) is None:
            return None
        if len(bindings) == 1:
            return [bindings[0][0]]
        meanings = []
        for meaning, branch in bindings[: -_MOST_ALTERNATIVES - 1 : -1]:
            meanings.append(meaning)
            if branch.is_open:
                break
        return meanings

    def on_running(self, name: str) -> list[Meaning] | None:
        """Looks a name up as the code runs: a class's body sees the module as it is now."""
        if name in self.bindings:
            return self.so_far(name)
        return (
            self.module.so_far(name)
            if self.kind == "class" and self.parent is self.module
            else None
        )

    def in_the_end(self, name: str) -> list[Meaning] | None:
        """Looks a name up once the whole file is read. No scope sees a class around it."""
        scope: Scope | None = self
        while scope:
            if scope.kind != "class":
                if scope.declared.get(name) == "global":
                    return self.module.so_far(name)
                if name in scope.bindings:
                    return scope.so_far(name)
            scope = scope.parent
        return None


class Mention(Struct, frozen=True):
    chain: Chain
    scope: Scope
    known: list[Meaning] | None  # what its first name meant, if that was bound by then

    def meanings(self) -> list[Meaning] | None:
        return self.known or self.scope.in_the_end(self.chain[0])
