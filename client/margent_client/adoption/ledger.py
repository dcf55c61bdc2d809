"""Where an adoption's record is: in a journal while files change, and in the gateway after."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from margent_client.adoption.changes import Adoption
from margent_client.requests import ask
from margent_protocol.address import data_folder
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.files import replace_file
from margent_protocol.operations import gateway
from margent_protocol.system import locks


class Journal:
    """Holds the one adoption that is half made or half released, if there is one."""

    def __init__(self, data: Path) -> None:
        self._file = data / gateway.FOLDER / "adoption.journal"
        self._lock = self._file.with_suffix(".lock")

    def was_used(self) -> bool:
        return self._lock.exists()

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Locks the ledger, so that work in hand is not taken for what a crash left."""
        for folder in (self._file.parent.parent, self._file.parent):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        with open(self._lock, "wb") as lock:
            locks.take(lock.fileno(), wait=True)
            yield

    def pending(self) -> Adoption | None:
        return _decode(self._file.read_bytes()) if self._file.exists() else None

    def begin(self, adoption: Adoption) -> None:
        replace_file(self._file, msgspec.json.encode(adoption))

    def end(self) -> None:
        self._file.unlink()


def servers() -> list[gateway.Server]:
    return ask(gateway.GatewayList()).servers


def add(fields: dict[str, Any], adoption: Adoption) -> gateway.Server:
    return ask(gateway.GatewayAdd(**fields, origin=msgspec.json.encode(adoption).decode()))


def remove(adoption: Adoption) -> None:
    """Removes the adopted server, and never another of the same name."""
    entry = adoption.entry
    if (kept := adoption_of(entry.name, entry.project)) and kept.entry == entry:
        ask(gateway.GatewayRemove(entry.name, project=entry.project, force=True))


def offers(name: str) -> bool:
    try:
        return bool(ask(gateway.GatewayOrigin(name)))
    except NotFoundError:
        return False


def adoption_of(name: str, project: str | None = None) -> Adoption | None:
    try:
        origin = ask(gateway.GatewayOrigin(name, project=project)).origin
    except NotFoundError:
        return None
    return _decode(origin.encode()) if origin else None


def adoptions() -> list[Adoption]:
    kept = [adoption_of(server.name, server.project) for server in servers() if server.adopted]
    return [adoption for adoption in kept if adoption]


def _decode(record: bytes) -> Adoption | None:
    try:
        return msgspec.json.decode(record, type=Adoption)
    except msgspec.DecodeError:
        return None  # someone's own use of `gateway add --origin`


def adopted_names() -> list[str]:
    """Lists the adopted servers, and starts no daemon if there are none."""
    if not Journal(Path(data_folder())).was_used():
        return []
    return sorted({server.name for server in servers() if server.adopted})


def refuse_while_adopted(harm: str) -> None:
    if names := adopted_names():
        raise InputError(
            f"that would {harm}: {', '.join(names)}. Run `margent gateway release NAME` first."
        )
