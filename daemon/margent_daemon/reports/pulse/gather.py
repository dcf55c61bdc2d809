"""Asking the sources side by side. One that is slow or fails costs only its own part."""

import dataclasses
import functools
import logging
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import NamedTuple

from margent_daemon.reports.pulse.source import AnySource, Item, Topic
from margent_daemon.runtime.cache import Cache
from margent_daemon.runtime.call import Call
from margent_daemon.runtime.log import describe
from margent_daemon.store.records import new_id
from margent_daemon.store.stores import GLOBAL
from margent_protocol.errors import MargentError
from margent_protocol.operations.pulse import LeftOut

_log = logging.getLogger(__name__)

_CACHE_ROOM = 10**9


@dataclass
class Gathered:
    items: dict[str, list[Item]] = field(default_factory=dict)  # by source
    cached: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)


class Entry(NamedTuple):
    version: Hashable  # of the source, read before it was searched
    at: float
    found: Sequence[object]


class _Topics(Cache[dict[str, Entry]]):
    """What each source found for recent topics. An entry holds until its source is written to."""


class _Retrieval(NamedTuple):
    found: Sequence[object]
    is_cached: bool


def gather(call: Call, sources: Sequence[AnySource], topic: Topic, limit: int) -> Gathered:
    question = _question(call, topic, limit)
    entries = _cached_entries(call, question)
    gathered, started = Gathered(), time.monotonic()
    futures = [
        _start(call, functools.partial(_retrieve, source, topic, limit, entries))
        for source in sources
    ]
    for source, future in zip(sources, futures, strict=True):
        try:
            found, is_cached = future.result(started + source.seconds - time.monotonic())
            call.commit()  # the search may have seen a later snapshot
            shown = (source.show(call, topic, each) for each in found)
            gathered.items[source.name] = [item for item in shown if item]
            gathered.cached += [source.name] if is_cached else []
        except Exception as error:  # noqa: BLE001 - a source's boundary
            gathered.left_out.append(LeftOut(source.name, _why(source, error)))
    call.end_if_cancelled()
    return gathered


def _cached_entries(call: Call, question: Hashable) -> dict[str, Entry]:
    """Returns a question's entries by source, for the caller to read and to fill."""
    if not (most := call.settings.cache_max_size):
        return {}
    # The setting may change, so a topic takes its share of a fixed room.
    return call.core.state(_Topics, _CACHE_ROOM).get(
        question, most, lambda: ({}, _CACHE_ROOM // most)
    )


def _start(call: Call, work: Callable[[Call], _Retrieval]) -> Future[_Retrieval]:
    """Starts one source's search as a job, since it may outlast the pulse."""
    future, caller = Future[_Retrieval](), dataclasses.replace(call.caller, on_progress=None)
    can_write, patience = call.can_write, call.patience

    def job() -> None:
        try:
            with Call(call.core, caller).transaction() as own:
                own.can_write, own.patience = can_write, patience
                retrieval = work(own)
            future.set_result(retrieval)
        except Exception as error:  # noqa: BLE001 - raised again where the pulse waits
            future.set_exception(error)

    call.core.jobs.start(f"pulse {new_id()}", job)
    return future


def _retrieve(
    source: AnySource, topic: Topic, limit: int, entries: dict[str, Entry], call: Call
) -> _Retrieval:
    if source.refresh:
        source.refresh(call)
    version, now, kept = _version(call, source), call.core.clock(), entries.get(source.name)
    if kept and kept.version == version and 0 <= now - kept.at < call.settings.cache_ttl_seconds:
        return _Retrieval(kept.found, is_cached=True)
    call.commit()  # so that what is searched is no older than the version
    entries[source.name] = entry = Entry(version, now, source.search(call, topic, limit))
    return _Retrieval(entry.found, is_cached=False)


def _question(call: Call, topic: Topic, limit: int) -> Hashable:
    """Returns the cache key of a search: all that it depends on but the stores."""
    forms = tuple(frozenset(word.forms) for word in topic.words)
    asked = topic.text, topic.project, forms, limit
    return call.instance, call.checkout.root, call.settings.model, asked


def _version(call: Call, source: AnySource) -> Hashable:
    scope = source.scope(call) if source.scope else None
    if source.tables is None:
        return scope
    stores = (call.core.stores.find(name) for name in (call.instance, GLOBAL))
    return scope, *(store and store.versions.of(source.tables.fullmatch) for store in stores)


def _why(source: AnySource, error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return f"no answer within {source.seconds:g} s"
    _log.error("pulse source %s failed: %s", source.name, describe(error))
    return f"failed: {error if isinstance(error, MargentError) else type(error).__name__}"
