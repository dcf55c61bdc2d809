"""How specs name each other: dependencies, the spec that a plan implements, and successors."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from margent_daemon.workflow.specs.spec import Spec
from margent_protocol.operations.specs import Finding


class Relations:
    def __init__(self, specs: Sequence[Spec], folder: Path, root: Path) -> None:
        self._folder, self._root = folder, root
        self._by_file = {spec.file: spec for spec in specs}
        self._by_id = defaultdict[str, list[Spec]](list)
        self._by_name = defaultdict[str, list[Spec]](list)
        for spec in specs:
            self._by_id[_plain(spec.id)].append(spec)
            for name in {*_tails(spec.file), _plain(spec.title)}:
                self._by_name[name].append(spec)
        replaced = {old for spec in specs for old in self._all(spec, spec.supersedes) - {spec}}
        self.open = [spec for spec in specs if not (spec.is_finished or spec in replaced)]
        self._needs = {spec: self._all(spec, spec.depends_on) for spec in self.open}
        self._implements = {spec: self._all(spec, spec.implements) for spec in self.open}

    def are_one_work(self, one: Spec, other: Spec) -> bool:
        """Whether one is the other's plan, which repeats its claims."""
        return other in self._implements[one] or one in self._implements[other]

    def are_ordered(self, one: Spec, other: Spec) -> bool:
        return other in self._needs[one] or one in self._needs[other]

    def findings(self) -> Iterator[Finding]:
        still_open = set(self.open)
        for id_, specs in self._by_id.items():
            sharing = [spec for spec in specs if spec in still_open]
            if id_ and len(sharing) > 1 and not self.are_one_work(*sharing[:2]):
                yield Finding("duplicate_id", sharing[0].id, [spec.file for spec in sharing])
        for spec in self.open:
            for name in dict.fromkeys(spec.depends_on + spec.implements):
                if not (self._named(spec, name) or self._is_elsewhere(spec, name)):
                    yield Finding("missing_dependency", name, [spec.file])
        yield from self._cycles()

    def _cycles(self) -> Iterator[Finding]:
        needs = {s.file: sorted(o.file for o in others) for s, others in self._needs.items()}
        while True:
            try:
                TopologicalSorter(needs).prepare()
                return
            except CycleError as error:
                cycle = error.args[1][::-1]
            yield Finding("circular_dependency", " -> ".join(cycle), sorted(set(cycle)))
            needs[cycle[0]].remove(cycle[1])

    def _all(self, spec: Spec, names: Sequence[str]) -> set[Spec]:
        return {found for name in names for found in self._named(spec, name)}

    def _named(self, spec: Spec, name: str) -> list[Spec]:
        """Finds a spec by path, id, file name or title. A namesake goes before the spec itself."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(spec.file), name))
        if beside in self._by_file:
            return [self._by_file[beside]]
        plain = _plain(posixpath.normpath(name))
        found = self._by_id.get(plain) or self._by_name.get(plain)
        if not found and (path := self._root / name).is_relative_to(self._folder):
            found = self._by_name.get(_plain(path.relative_to(self._folder).as_posix()))
        return [one for one in found or () if one is not spec] or found or []

    def _is_elsewhere(self, spec: Spec, name: str) -> bool:
        """Whether a name means a document that was not checked, as in another folder."""
        folders = (self._root, (self._folder / spec.file).parent)
        names = (name, f"{name}.md")
        return "://" in name or any(posixpath.isfile(f / n) for f in folders for n in names)


def _plain(name: str) -> str:
    return re.sub(r"[\s_]+", "-", re.sub(r"\.(md|markdown|mdx)$", "", name.casefold()))


def _tails(file: str) -> list[str]:
    parts = _plain(file).split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
