"""What the remote's branch holds: `margent.json`, and numbered parcels that never change.

A sync adds its parcels on top of the remote's latest commit, so git has nothing to merge. A record
is sent with all its revisions, so a later entry for it includes the earlier ones.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any

import msgspec

from margent_daemon.store.merge import History
from margent_daemon.transfer.sync.git_remote import Files, SyncError

INDEX = "margent.json"
FORMAT = 1  # rises only if an older version could do harm by going on
LARGEST_PARCEL = 256 * 2**20  # bytes, of one that is read
LARGEST_SENT = 100 * 2**20  # GitHub's limit; a conversation is one entry, and is never split
LARGEST_INDEX = 4 * 2**20

_PARCELS = "parcels/"
_PARCEL_BYTES = 4 * 2**20
_PER_FOLDER = 1_000

ProjectId = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-z]{12}\Z")]


class About(msgspec.Struct, frozen=True):
    """What another machine recognises a project by."""

    name: str
    machine: str  # that described it
    instance: str  # on that machine
    remote: str | None = None
    root_commit: str | None = None
    folder: str | None = None  # only for want of those two; `~` is the home folder


class Entry(msgspec.Struct, omit_defaults=True):
    """A line of a parcel. It holds a record, or else an item of the portable that `kind` names."""

    instance: str | None = None  # unless it is in its project's own
    record: History | None = None
    kind: str | None = None
    item: dict[str, Any] = {}

    @property
    def name(self) -> str:
        if self.record:
            return f"the {self.record.type} {self.record.id}"
        return f"the {self.kind} {self.item.get('id', '')}".rstrip()


class Index:
    """The remote's `margent.json`, with whatever a newer version has written in it."""

    def __init__(self, content: bytes | None) -> None:
        try:
            self._fields = msgspec.json.decode(content or b"{}", type=dict[str, Any])
            if msgspec.convert(self._fields.setdefault("format", FORMAT), int) > FORMAT:
                raise SyncError("a newer Margent has changed the remote's format; upgrade this one")
            listed = self._fields.setdefault("projects", {})
            self.projects = msgspec.convert(listed, dict[ProjectId, About])
        except (ValueError, RecursionError) as error:
            raise SyncError(f"the remote's {INDEX} is damaged: {error}") from None
        self.has_changed = False

    def describe(self, id_: str, about: About) -> None:
        if self.projects.get(id_) != about:
            listed = self._fields["projects"]
            listed[id_] = listed.get(id_, {}) | msgspec.to_builtins(about)
            self.projects[id_], self.has_changed = about, True

    def content(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self._fields)) + b"\n"


def parcels_in(files: Files) -> Files:
    return {path: blob for path, blob in files.items() if path.startswith(_PARCELS)}


def too_large(largest: int) -> str:
    return f"over the limit of {largest // 2**20} MB"


def packed(
    entries: Iterable[Entry], existing: Files, leave_out: Callable[[Entry], None] | None = None
) -> Iterator[tuple[str, bytes]]:
    """Packs entries into parcels, and tells `leave_out` of each that none can hold."""
    paths = _free_paths(existing)
    parcel = bytearray()
    for entry in entries:
        line = msgspec.json.encode(entry) + b"\n"
        if len(line) > LARGEST_SENT:
            if leave_out:
                leave_out(entry)
            continue
        if len(parcel) + len(line) > LARGEST_SENT:
            yield next(paths), bytes(parcel)
            parcel.clear()
        parcel += line
        if len(parcel) >= _PARCEL_BYTES:
            yield next(paths), bytes(parcel)
            parcel.clear()
    if parcel:
        yield next(paths), bytes(parcel)


def _free_paths(existing: Files) -> Iterator[str]:
    number = len(existing)
    while True:
        path = f"{_PARCELS}{number // _PER_FOLDER:04}/{number % _PER_FOLDER:03}.jsonl"
        if path not in existing:
            yield path
        number += 1
