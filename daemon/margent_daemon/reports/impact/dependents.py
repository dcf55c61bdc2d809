"""Following a change outwards, nearest first.

A file's change reaches whatever imports it. A symbol's reaches its uses, and then the uses of the
definitions that hold those.
"""

import functools
import posixpath
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from margent_daemon.reports.impact.subjects import Subject
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code.discovery import language_of
from margent_daemon.sources.code.facts import FIXTURES, FREE, NAMESPACE, Import
from margent_daemon.sources.code.graph.linked_uses import linking_to
from margent_daemon.sources.code.graph.resolution import Resolution
from margent_daemon.sources.code.graph.symbols import Symbol
from margent_daemon.sources.code.graph.usages import usages_of
from margent_daemon.sources.code.lexical.layout import prefixes
from margent_daemon.sources.code.queries import imports, names
from margent_daemon.sources.code.queries.projects import Projects, Scanned

# Past so many, a symbol is taken as its whole file, which is quicker and errs towards too much.
_MOST_SYMBOLS = 60
_FOLDER_MODULES = {"__init__", "index", "mod"}

Place = tuple[Scanned, str]
_ByWord = dict[str | None, list[tuple[str, Import]]]  # imports, each with its file


@dataclass
class Reached:
    depth: int
    via: Place
    lines: set[int] = field(default_factory=set)


class Spread:
    def __init__(self, call: Call, projects: Projects, subjects: Sequence[Subject]) -> None:
        self.certain: dict[Place, Reached] = {}
        self.possible: dict[Place, Reached] = {}
        self._projects = projects
        self._resolution = Resolution()
        self._whole = {(one.scanned, one.file) for one in subjects if one.is_whole}
        self._pending: deque[tuple[Place, str | None, int]] = deque()
        self._seen: set[tuple[Place, str | None]] = set()
        self._imports_by_word = functools.cache(_imports_by_word)
        self._symbols_left = _MOST_SYMBOLS
        for subject in subjects:
            self._start(subject)
        while self._pending:
            call.end_if_cancelled()
            place, name, depth = self._pending.popleft()
            if name is None:
                self._from_file(place, depth)
            elif self._symbols_left:
                self._symbols_left -= 1
                self._from_symbol(place, name, depth)
            else:
                self._follow(place, None, depth)
        self.possible = {at: one for at, one in self.possible.items() if at not in self.certain}

    def _start(self, subject: Subject) -> None:
        place = subject.scanned, subject.file
        if subject.is_deleted:
            imports = self._imports_by_word(subject.scanned) if language_of(subject.file) else {}
            for importer, line in _left_dangling(subject.scanned, subject.file, imports):
                self._reach(self.certain, (subject.scanned, importer), line, place, 1)
                self._follow((subject.scanned, importer), None, 2)
            return
        for name in [*([None] if subject.is_whole else []), *subject.symbols]:
            self._follow(place, name, 1)

    def _follow(self, place: Place, name: str | None, depth: int) -> None:
        if (place, name) not in self._seen:
            self._seen.add((place, name))
            self._pending.append((place, name, depth))

    def _from_file(self, place: Place, depth: int) -> None:
        for scanned, file, line in imports.importing(self._projects, *place):
            self._reach(self.certain, (scanned, file), line, place, depth)
            self._follow((scanned, file), None, depth + 1)
        for file, line in _used_without_import(*place) if depth == 1 else ():
            self._reach(self.certain, (place[0], file), line, place, depth)
            self._follow((place[0], file), None, depth + 1)
        for fixture in _fixtures(*place):  # their users import nothing
            for usage in usages_of(fixture, self._resolution):
                user = self._projects.of(usage.codebase), usage.file
                if usage.certain and user != place:
                    self._reach(self.certain, user, usage.line, place, depth)
                    self._follow(user, None, depth + 1)

    def _from_symbol(self, place: Place, name: str, depth: int) -> None:
        for usage in usages_of(Symbol(*place, name), self._resolution):
            user = self._projects.of(usage.codebase), usage.file
            if usage.certain or depth == 1:
                found = self.certain if usage.certain else self.possible
                self._reach(found, user, usage.line, place, depth)
            if usage.certain and usage.kind not in ("import", "export"):
                for holder in [None] if place in self._whole else _holders(user, usage.line):
                    self._follow(user, holder, depth + 1)

    def _reach(
        self, found: dict[Place, Reached], place: Place, line: int, via: Place, depth: int
    ) -> None:
        if place in self._whole and not (depth == 1 and place != via):
            return
        if place not in found or depth < found[place].depth:
            found[place] = Reached(depth, via)
        if depth == found[place].depth:
            found[place].lines.add(line)


def _used_without_import(scanned: Scanned, file: str) -> Iterator[tuple[str, int]]:
    """The lines that use a file's definitions from its own package, or through the linker."""
    if scanned.facts(file).linkage:
        yield from linking_to(scanned, file)
        return
    defined = {one.name for one in scanned.facts(file).definitions if "." not in one.name}
    for user in sorted({user for name in defined for user in scanned.mentioning(name)} - {file}):
        if file in scanned.siblings(user):
            for use in scanned.facts(user).uses:
                if use.name.root == FREE and not defined.isdisjoint(use.name.path[:1]):
                    yield from ((user, line) for line in use.lines)


def _fixtures(scanned: Scanned, file: str) -> list[Symbol]:
    if file not in scanned.mentioning(FIXTURES):
        return []
    return [Symbol(scanned, file, d.name) for d in scanned.facts(file).definitions if d.provides]


def _holders(place: Place, line: int) -> Iterable[str | None]:
    """Returns a name with its class, whose users may call it in ways that do not show."""
    facts = place[0].facts(place[1])
    name = names.name_around(facts, line)
    namespaces = {one.name for one in facts.definitions if one.kind == NAMESPACE and facts.linkage}
    if not name or name in namespaces:
        return [None]
    return dict.fromkeys([name, next(o for o in prefixes(name, ".")[::-1] if o not in namespaces)])


def _imports_by_word(scanned: Scanned) -> _ByWord:
    """Indexes imports by the name that each imports, and by its module's last step."""
    found: _ByWord = defaultdict(list)
    for file in scanned.view.files:
        for one in scanned.view.written_imports(file):
            for word in {one.name, _last_step(one.module)}:
                found[word].append((file, one))
    return found


def _last_step(module: str) -> str | None:
    steps = re.split(r"[./:<]", re.sub(r"\.(?:[cm]?[jt]sx?|h[hpx]*>?)$", "", module))
    return next(filter(None, reversed(steps)), None)


def _left_dangling(scanned: Scanned, deleted: str, imports: _ByWord) -> Iterator[tuple[str, int]]:
    """The imports that name a deleted file, and now lead nowhere or only to its package."""
    *folders, stem = posixpath.splitext(deleted)[0].split("/")
    if stem in _FOLDER_MODULES and folders:
        stem = folders.pop()
    package, family = "/".join(folders), scanned.family(deleted)
    for file, one in imports.get(stem, ()):
        if scanned.family(file) != family:
            continue
        homes = [posixpath.dirname(target.file) for target in scanned.locate(file, one)]
        if (one.name == stem and package in homes) or (
            not homes and _last_step(one.module) == stem
        ):
            yield file, one.line
