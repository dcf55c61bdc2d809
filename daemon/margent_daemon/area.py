"""How an area offers its handlers, tables and checks to the rest of the daemon."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from margent_daemon.places.registry import Checkout
from margent_daemon.store.database import Db
from margent_daemon.store.migrations import Migration
from margent_daemon.store.portable import Portable
from margent_daemon.store.records import RecordType, Stamp
from margent_protocol.declaration import AnyOperation
from margent_protocol.operations.admin import Section
from margent_protocol.operations.operating import Check

if TYPE_CHECKING:
    from margent_daemon.call import Call, Handler


class Symbols(NamedTuple):
    """How an area that knows code finds a definition for one that does not."""

    # The first and last line of each that a name may mean, given (file, its text, name).
    spans: Callable[[str, str, str], Sequence[tuple[int, int]]]
    # The files that may define a name, given (call, a checkout's root, name). Hooks ask this.
    files: Callable[["Call", str, str], Sequence[str]]


class Index(NamedTuple):
    """Tables that can be made anew. `doctor` checks them and `repair` rebuilds them."""

    name: str
    is_whole: Callable[[Db], bool]
    rebuild: Callable[["Call", str], None]  # given an instance
    files_behind: Callable[["Call", Db], int] | None = None


class Tables(NamedTuple):
    """Every table that an area's migrations make, in a store or in the registry."""

    kept: Sequence[str] = ()
    rebuilt: Sequence[str] = ()  # backups leave these empty


class Erased(NamedTuple):
    """What goes for privacy's sake: these records or, if there is none, messages."""

    instances: Sequence[str]
    records: Sequence[str] = ()


@dataclass(frozen=True)
class Area:
    """All that the rest of the daemon knows of one area."""

    handlers: Mapping[type[AnyOperation], "Handler"]
    migrations: Sequence[Migration] = ()
    registry_migrations: Sequence[Migration] = ()
    records: Sequence[RecordType[Any]] = ()
    portables: Sequence[Portable[Any]] = ()  # what else cannot be rebuilt
    tables: Tables = field(default_factory=Tables)
    # A line for each place outside the stores that keeps erased text, with the way to delete it.
    copies: Callable[["Call", Erased], Iterable[str]] | None = None
    # For `stats`.
    count: Callable[["Call"], Mapping[str, int]] | None = None
    sections: Sequence[Callable[["Call"], Section]] = ()
    # For a project's rows that are not records: (source, target, project id) and (store, id).
    copy_project: Callable[[Db, Db, str], None] | None = None
    erase_project: Callable[[Db, str], None] | None = None
    # For what was derived from records that are about to be purged: (store, their ids, stamp).
    erase_derived: Callable[[Db, Sequence[str], Stamp], None] | None = None
    # For the registry's rows that name an instance: (registry, its name, its successor if any).
    move_instance: Callable[[Db, str, str | None], None] | None = None
    symbols: Symbols | None = None
    # The name of the store that holds what a checkout's files share, brought up to date.
    shared_store: Callable[["Call", Checkout], str | None] | None = None
    # For `doctor` and `repair`. A check changes nothing and resolves no place.
    checks: Sequence[Callable[["Call"], Iterable[Check]]] = ()
    indexes: Sequence[Index] = ()
