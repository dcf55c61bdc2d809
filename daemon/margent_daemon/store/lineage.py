"""What a record's revisions add up to: a pure function of their graph, in which no clock counts.

- A field has the value that the last revisions to change it gave it. If several did so without
  knowing of each other, the one with the longest history wins, and the others are a clash.
- A life starts with a record's first revision, or the first after a purge. A purge erases the
  lives that it knew of, with whatever was done to them elsewhere in the meantime.
- A merge is derived from its parents, so every machine makes the same one and none needs to send
  it. It changes no field, so a clash lasts until somebody changes the field or settles it.
"""

import graphlib
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any

import msgspec

from margent_daemon.store.records import DROPPED, State, id_for

Id = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-z]{1,64}\Z")]

DERIVED = ""  # in place of a merge's machine
SETTLED = "settled"  # the change that ends the clashes which it knows of
STATE = ""  # the record's state, as one more field
_ABSENT = msgspec.UNSET

_Writers = dict[str, frozenset[str]]  # for each field, the last revisions that changed it


class Version(msgspec.Struct, frozen=True):
    """A revision, whole."""

    id: Id
    parents: list[Id]
    machine: str
    at: str
    change: str
    state: State
    body: dict[str, Any]

    def value_of(self, field: str) -> Any:
        return self.state if field == STATE else self.body.get(field, _ABSENT)


class Lineage:
    """A record's revisions as a graph. Raises ValueError for a missing parent or a cycle."""

    def __init__(self, versions: Iterable[Version]) -> None:
        given = {version.id: version for version in versions}
        graph = {id_: version.parents for id_, version in given.items()}
        if missing := {parent for parents in graph.values() for parent in parents} - set(graph):
            raise ValueError(f"the revision {min(missing)} is missing")
        self._depth: dict[str, int] = {}
        self._bit: dict[str, int] = {}
        self._past: dict[str, int] = {}  # the bits of a revision and its ancestors
        self._lives: dict[str, int] = {}  # the bits of the revisions that started them
        ended = dropped = 0
        for id_ in graphlib.TopologicalSorter(graph).static_order():
            past = self._bit[id_] = 1 << len(self._bit)
            lives = depth = 0
            for parent in graph[id_]:
                past |= self._past[parent]
                depth = max(depth, self._depth[parent] + 1)
                lives |= 0 if given[parent].state == State.PURGED else self._lives[parent]
            self._past[id_], self._depth[id_] = past, depth
            self._lives[id_] = lives or self._bit[id_]
            if given[id_].state == State.PURGED:
                dropped |= past
                ended |= 0 if given[id_].change == DROPPED else self._lives[id_]
        self.erased = {i for i in given if self._lives[i] & ended or self._bit[i] & dropped}
        self.versions = {  # parents first, and in the same order on every machine
            id_: msgspec.structs.replace(given[id_], body={}) if id_ in self.erased else given[id_]
            for id_ in sorted(given, key=self._rank)
        }
        self._standing = [v for id_, v in self.versions.items() if id_ not in self.erased]
        followed = {parent for version in self._standing for parent in version.parents}
        self._heads = [version for version in self._standing if version.id not in followed]

    def created(self) -> str:
        return (self._standing or list(self.versions.values()))[0].at

    def current(self) -> Version:
        """Returns the version in force: one of the revisions, or else a new merge."""
        if not self._heads:
            return [v for v in self.versions.values() if v.state == State.PURGED][-1]
        if len(self._heads) == 1:
            return self._heads[0]
        values = {field: self._value(field, ids) for field, ids in sorted(self._writers().items())}
        state = values.pop(STATE)
        body = {field: value for field, value in values.items() if value is not _ABSENT}
        parents, at = [head.id for head in self._heads], max(head.at for head in self._heads)
        return Version(id_for("merge", *parents), parents, DERIVED, at, "merged", state, body)

    def conflicts(self, minor: Collection[str] = ()) -> dict[str, list[Version]]:
        """For each field, the revisions that disagree; the one in force is first. Under STATE,
        a deletion and then the changes that it did not know of."""
        found = self._clashes({f: ids for f, ids in self._writers().items() if f not in minor})
        return found if STATE in found or self.current().state == State.LIVE else {}

    def _rank(self, id_: str) -> tuple[int, str]:
        return self._depth[id_], id_

    def _ranked(self, ids: Iterable[str]) -> list[Version]:
        return [self.versions[id_] for id_ in sorted(ids, key=self._rank, reverse=True)]

    def _follows(self, later: str, earlier: str) -> bool:
        return later != earlier and bool(self._past[later] & self._bit[earlier])

    def _writers(self) -> _Writers:
        at: dict[str, _Writers] = {}
        for version in self._standing:
            parents = [self.versions[id_] for id_ in version.parents if id_ in at]
            writers = at[version.id] = self._joined([at[parent.id] for parent in parents])
            if version.machine == DERIVED and parents:
                continue
            changed = {
                field
                for field in {STATE, *version.body, *writers}
                if all(parent.value_of(field) != version.value_of(field) for parent in parents)
            }
            if version.change == SETTLED:
                changed |= set(self._clashes(writers))
            writers |= dict.fromkeys(changed, frozenset([version.id]))
        return self._joined([at[head.id] for head in self._heads])

    def _joined(self, branches: list[_Writers]) -> _Writers:
        if len(branches) == 1:
            return dict(branches[0])
        joined = {}
        for field in {field for branch in branches for field in branch}:
            ids = {id_ for branch in branches for id_ in branch.get(field, ())}
            joined[field] = frozenset(a for a in ids if not any(self._follows(b, a) for b in ids))
        return joined

    def _value(self, field: str, ids: frozenset[str]) -> Any:
        values = [version.value_of(field) for version in self._ranked(ids)]
        if field == STATE:
            return State.FORGOTTEN if State.FORGOTTEN in values else State.LIVE
        if not _are_sets(values) or all(value == values[0] for value in values):
            return values[0]
        shared = (v for v in reversed(self._standing) if all(self._follows(i, v.id) for i in ids))
        before = next((version.value_of(field) for version in shared), _ABSENT)
        lists = [value or [] for value in values]
        had = before if isinstance(before, list) else []
        dropped = {
            word for word in had if isinstance(word, str) and any(word not in v for v in lists)
        }
        words = dict.fromkeys(word for value in lists for word in value)
        return [word for word in words if word not in dropped] or _ABSENT

    def _clashes(self, writers: Mapping[str, frozenset[str]]) -> dict[str, list[Version]]:
        found = {}
        for field, ids in writers.items():
            versions = self._ranked(ids)
            values = [version.value_of(field) for version in versions]
            if field != STATE and not _are_sets(values) and any(v != values[0] for v in values):
                found[field] = [v for i, v in enumerate(versions) if values.index(values[i]) == i]
        deletions = [v for v in self._ranked(writers.get(STATE, ())) if v.state == State.FORGOTTEN]
        unseen = {
            id_
            for field, ids in writers.items()
            for id_ in ids
            if self.versions[id_].state == State.LIVE
            and (field != STATE or self.versions[id_].parents)
            and not any(self._follows(deletion.id, id_) for deletion in deletions)
        }
        if deletions and unseen:
            found[STATE] = [deletions[0], *self._ranked(unseen)]
        return found


def _are_sets(values: list[Any]) -> bool:
    """Whether values are lists of words, such as cues, which merge word by word."""
    return all(
        value is _ABSENT or (isinstance(value, list) and all(isinstance(v, str) for v in value))
        for value in values
    )
