"""Name lookup as C and C++ do it: classes, their bases, and then each namespace outwards."""

from collections.abc import Callable, Iterable, Iterator

from margent_daemon.sources.code.facts import (
    ALIAS,
    CALL,
    FREE,
    ITEM,
    MANY,
    NAMESPACE,
    POINTED,
    POINTER,
    Name,
)
from margent_daemon.sources.code.graph.symbols import Codebase, Symbol, last_part
from margent_daemon.sources.code.graph.visibility import Meaning, Visibility

CLASSES = ("class", "struct", "union")

_DEEPEST = 40
_OPERATORS = {POINTED: "operator->", ITEM: "operator[]", CALL: "operator()"}
_ITERATORS = ("begin", "cbegin", "rbegin", "find", "iterator", "const_iterator", "reverse_iterator")
# What each step makes of the ending of a standard container's type, or a smart pointer's.
_HELD = {
    MANY: {
        **dict.fromkeys((ITEM, "at", "front", "back", "top", "data"), ""),
        **dict.fromkeys(_ITERATORS, POINTER),
        **dict.fromkeys((POINTED, CALL), MANY),
    },
    POINTER: {**dict.fromkeys((POINTED, ITEM, "get", "value", "release"), ""), CALL: POINTER},
}


class Lookup:
    """Resolves names in one checkout for one question, and remembers what it has followed."""

    def __init__(self, codebase: Codebase) -> None:
        self.visibility = Visibility(codebase)
        self._codebase = codebase
        self._known: dict[tuple[object, ...], Meaning] = {}
        self._depth = 0

    def meaning(self, file: str, name: Name) -> Meaning:
        """What a name's last step means. Empty if any step is not known."""

        def follow() -> Meaning:
            *earlier, step = name.path
            if not earlier:
                return self._unqualified(file, name.within or ("",), step)
            owners = self.meaning(file, Name(FREE, tuple(earlier), name.within))
            return self._member(file, owners, step)

        return self._once((file, name), follow) if name.root == FREE else ()

    def ancestry(self, owners: Meaning) -> Meaning:
        """These, then their types or bases, and so on, nearest first."""

        def line_up() -> Meaning:
            found = dict.fromkeys(owners)
            level = owners
            while level := tuple(one for one in self._bases(level) if one not in found):
                found |= dict.fromkeys(level)
            return tuple(found)

        return self._once(("ancestry", owners), line_up)

    def declared(self, owner: Symbol, word: str) -> Meaning:
        """A member that a type declares itself, with its bodies."""
        member = owner._replace(name=f"{owner.name}.{word}")
        if self.visibility.definitions(member):
            return self.visibility.seen(owner.file, member.name or "")
        if self.visibility.is_a(owner, "enum"):  # whose constants are named like its neighbours
            outer = (owner.name or "").rpartition(".")[0]
            return self.visibility.seen(owner.file, _joined(outer, word))
        return ()

    def _once(self, key: tuple[object, ...], find: Callable[[], Iterable[Symbol]]) -> Meaning:
        """Runs a lookup once. One that comes round to itself finds nothing on that path."""
        if key not in self._known and self._depth < _DEEPEST:
            self._known[key] = ()
            self._depth += 1
            self._known[key] = tuple(dict.fromkeys(find()))
            self._depth -= 1
        return self._known.get(key, ())

    def _unqualified(self, file: str, within: tuple[str, ...], word: str) -> Meaning:
        namespace, *classes = within
        for count in range(len(classes), 0, -1):
            owners = self.meaning(file, Name(FREE, tuple(classes[:count]), (namespace,)))
            if found := self._member(file, owners, word, is_qualified=False):
                return found
        outwards = _outwards(namespace)
        for is_lent in (False, True):
            for outer in outwards:
                if found := self._in_namespace(file, outer, word, is_lent):
                    return found
            for opened in self._opened(file):
                if found := self._in_namespace(file, opened, word, is_lent):
                    return found
        return ()

    def _opened(self, file: str) -> Iterator[str]:
        """The namespaces that `using namespace` may open, here or in a file included here."""
        codebase = self._codebase
        included = (
            t.file for one in codebase.facts(file).imports for t in codebase.locate(file, one)
        )
        for source in (file, *included):
            for name in self.visibility.linkage(source).opened:
                around = _outwards(name.within[0] if name.within else "")
                yield from (_joined(outer, *name.path) for outer in around)

    def _in_namespace(self, file: str, namespace: str, word: str, is_lent: bool = False) -> Meaning:
        seen = self.visibility.seen(file, _joined(namespace, word), is_lent)
        aliases = tuple(one for one in seen if self.visibility.is_a(one, ALIAS))
        return (*seen, *self._bases(aliases))

    def _member(self, file: str, owners: Meaning, step: str, is_qualified: bool = True) -> Meaning:
        if step in _HELD:
            return tuple(one._replace(name=f"{one.name}{step}") for one in owners)
        if namespace := next((o for o in owners if self.visibility.is_a(o, NAMESPACE)), None):
            name = namespace.name or ""
            return self._in_namespace(file, name, step) or self._in_namespace(
                file, name, step, True
            )
        if step == CALL and (results := self._results(owners)):
            return results
        ancestry = self.ancestry(owners)
        for ending, steps in _HELD.items():
            held = [(one, one.name) for one in ancestry if one.name and one.name.endswith(ending)]
            if held and step in steps:
                return tuple(o._replace(name=n.removesuffix(ending) + steps[step]) for o, n in held)
        if step in _OPERATORS:
            is_made = step == CALL and any(
                self.visibility.is_a(o, *CLASSES, "type") for o in owners
            )
            operator = () if is_made else self._inherited(ancestry, _OPERATORS[step])
            return self._results(operator) if operator or (step == CALL and not is_made) else owners
        if not is_qualified and (own := [o for o in ancestry if last_part(o.name or "") == step]):
            return tuple(own)  # within a class, its name is not its constructor's
        # An entry of a map goes by its value.
        return self._inherited(ancestry, step) or (
            owners if step == "second" and is_qualified else ()
        )

    def _inherited(self, ancestry: Meaning, word: str) -> Meaning:
        return next(filter(None, (self.declared(owner, word) for owner in ancestry)), ())

    def _bases(self, owners: Meaning) -> Meaning:
        return tuple(
            base
            for owner in owners
            for definition in self.visibility.definitions(owner)
            for name in definition.bases
            for base in self.meaning(owner.file, name)
        )

    def _results(self, functions: Meaning) -> Meaning:
        """What functions return. Which overload is meant is not known, so they must agree."""
        results = [
            self.meaning(function.file, definition.returns)
            for function in functions
            for definition in self.visibility.definitions(function)
            if definition.returns
        ]
        agree = len({result[0].name for result in results if result}) == 1
        return tuple(one for result in results for one in result) if agree else ()


def _outwards(namespace: str) -> list[str]:
    parts = namespace.split(".") if namespace else []
    return [".".join(parts[:count]) for count in range(len(parts), -1, -1)]


def _joined(*parts: str) -> str:
    return ".".join(filter(None, parts))
