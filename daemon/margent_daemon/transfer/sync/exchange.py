"""One sync: fetch, merge, commit on top, push. The stores alone hold what has yet to be sent."""

import contextlib
import random
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec

from margent_daemon.indexing import throttle
from margent_daemon.projects import sync_state
from margent_daemon.runtime.call import Call
from margent_daemon.store.records import new_id
from margent_daemon.store.stores import GLOBAL, REGISTRY
from margent_daemon.transfer.sync import cursors, remote_format
from margent_daemon.transfer.sync.cursors import Mark, Progress
from margent_daemon.transfer.sync.git_remote import Files, GitRemote, OtherHashError, SyncError
from margent_daemon.transfer.sync.inbox import Inbox
from margent_daemon.transfer.sync.outbox import Outbox
from margent_daemon.transfer.sync.projects import Projects
from margent_daemon.transfer.sync.remote_format import Index, too_large
from margent_protocol import VERSION
from margent_protocol.errors import CancelledError, InputError, MargentError

_ATTEMPTS = 8  # while other machines keep pushing first
_BACKOFF_SECONDS = 0.1


@dataclass
class Outcome:
    received: int = 0
    sent: int = 0
    skipped: list[str] = field(default_factory=list)


@contextlib.contextmanager
def locked(call: Call) -> Iterator[None]:
    """Holds the lock that lets one sync run at a time."""
    with throttle.held(call, call.core.lock("sync")):
        yield


def required_remote(call: Call) -> sync_state.Remote:
    if found := sync_state.find(call.registry()):
        return found
    raise InputError("there is no remote yet. Name one with `margent sync remote URL`.")


def run(call: Call) -> Outcome:
    with locked(call):
        chosen = required_remote(call)
        call.commit()
        try:
            return _Exchange(call, chosen).run()
        except CancelledError:
            raise
        except MargentError as error:
            with call.core.stores.open(REGISTRY).writing() as db:
                sync_state.note_failure(db, chosen.url, str(error))
            name = sync_state.without_credentials(chosen.url)
            raise SyncError(
                f"cannot sync with {name}. Your changes are kept for the next sync. {error}"
            ) from None


class _Exchange:
    def __init__(self, call: Call, chosen: sync_state.Remote) -> None:
        self._call = call
        self._url = chosen.url
        self._before = cursors.progress_in(chosen.progress)
        self._basis = f"{VERSION} {call.settings.sync_conversations}"
        self._mirror = GitRemote(call, chosen.url)
        self._outcome = Outcome()
        self._changed: set[str] = set()

    def run(self) -> Outcome:
        tip = self._mirror.fetch()
        for attempt in range(1, _ATTEMPTS + 1):
            tip, files, known = self._survey(tip)
            commit, outbox, before = self._merge_and_commit(tip, files, known)
            try:
                if commit:
                    self._mirror.push(commit)
            except OtherHashError:
                if attempt == _ATTEMPTS:
                    raise
                tip = self._mirror.fetch()
            except SyncError:
                self._call.caller.cancelled.wait(random.random() * attempt * _BACKOFF_SECONDS)
                if attempt == _ATTEMPTS or tip == (tip := self._mirror.fetch()):
                    raise
            else:
                self._note(commit or tip, outbox, before)
                break
        self._mirror.tidy()
        return self._outcome

    def _survey(self, tip: str | None) -> tuple[str | None, Files, Files | None]:
        """The remote's files, and those that were merged before, if it still has them all."""
        mirror, last = self._mirror, self._before.commit
        files = mirror.files(tip)
        if not (last and mirror.has(last)):
            return tip, files, None
        known = remote_format.parcels_in(files if last == tip else mirror.files(last))
        if known.items() <= files.items():
            return tip, files, known
        mirror.discard()  # a remote is reset to be rid of erased text, which the copy holds too
        tip = mirror.fetch()
        return tip, mirror.files(tip), None

    def _merge_and_commit(
        self, tip: str | None, files: Files, known: Files | None
    ) -> tuple[str | None, Outbox, dict[str, Mark]]:
        call, mirror = self._call, self._mirror
        index = self._index(files)
        projects = Projects(call, index)
        before = None if known is None or projects.has_returned else self._marks(projects)
        parcels, inbox = remote_format.parcels_in(files), Inbox(call, projects)
        merged = known if known and before is not None else {}
        new = sorted(parcels.keys() - merged.keys(), reverse=True)
        contents = mirror.contents([parcels[path] for path in new], remote_format.LARGEST_PARCEL)
        for path, parcel in zip(new, contents, strict=True):
            if parcel is None:
                inbox.skip(f"{path}: it is {too_large(remote_format.LARGEST_PARCEL)}")
            else:
                inbox.take(path, parcel)
        inbox.close()
        self._changed |= inbox.changed
        self._outcome.received += inbox.received
        self._outcome.skipped = inbox.skipped
        outbox = Outbox(call, projects, inbox.seen)

        def leave_out(entry: remote_format.Entry) -> None:
            outbox.sent -= 1
            inbox.skip(f"sending {entry.name}: it is {too_large(remote_format.LARGEST_SENT)}")

        def outgoing() -> Iterator[tuple[str, bytes]]:
            yield from remote_format.packed(outbox.entries(before or {}), parcels, leave_out)
            for id_ in list(index.projects):
                projects.describe(id_)
            if index.has_changed:
                yield remote_format.INDEX, index.content()

        return mirror.commit(tip, outgoing()), outbox, before or {}

    def _index(self, files: Files) -> Index:
        if remote_format.INDEX not in files:
            return Index(None)
        (content,) = self._mirror.contents(
            [files[remote_format.INDEX]], remote_format.LARGEST_INDEX
        )
        if content is None:
            cause = remote_format.too_large(remote_format.LARGEST_INDEX)
            raise SyncError(f"the remote's {remote_format.INDEX} is {cause}")
        return Index(content)

    def _marks(self, projects: Projects) -> dict[str, Mark] | None:
        """Returns how far each store was sent, or None if everything has to be compared."""
        found = {}
        for instance, token in self._before.tokens.items():
            db = self._call.read(instance)
            if db or instance in {GLOBAL, *projects.instances()}:  # or else it was removed
                found[instance] = cursors.of(db)
                if found[instance].token != token:
                    return None
        self._call.commit()
        return found if self._before.basis == self._basis else None

    def _note(self, commit: str | None, outbox: Outbox, before: dict[str, Mark]) -> None:
        call = self._call
        for instance, mark in outbox.marks.items():
            if instance in self._changed or mark != before.get(instance):
                mark.token = new_id()
                cursors.save(call.write(instance), mark)
                call.commit()
        tokens = {instance: mark.token for instance, mark in outbox.marks.items()}
        progress = msgspec.json.encode(Progress(self._basis, commit, tokens)).decode()
        sync_state.note_success(call.write(REGISTRY), self._url, call.now(), progress)
        call.commit()
        self._outcome.sent = outbox.sent
