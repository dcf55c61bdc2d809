"""What a package offers the daemon: its handlers, and what it keeps in the stores."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.store.portable import Portable
from margent_daemon.store.records import RecordType
from margent_daemon.store.schema import Table
from margent_protocol.declaration import AnyOperation

Handler = Callable[[Any, Call], Reply[Any]]
Handlers = Mapping[type[AnyOperation], Handler]


class Area(NamedTuple):
    handlers: Callable[[], Handlers]  # it imports them, which a cold hook does not wait for
    tables: Sequence[Table] = ()  # in a store or in the registry
    records: Sequence[RecordType[Any]] = ()
    portables: Sequence[Portable[Any]] = ()  # what else export and sync carry


def after(refresh: Callable[[Call], object], handler: Handler) -> Handler:
    """Returns a handler that first brings up to date what `handler` reads."""

    def handle(op: Any, call: Call) -> Reply[Any]:
        refresh(call)
        return handler(op, call)

    return handle
