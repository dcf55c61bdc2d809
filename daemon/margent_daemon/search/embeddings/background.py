"""Makes queued vectors, newest first: a few at once, and many in low-priority processes."""

import contextlib
import functools
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from margent_daemon.indexing import workers
from margent_daemon.indexing.throttle import held, paced_progress
from margent_daemon.runtime.call import Call
from margent_daemon.search.embeddings import models
from margent_daemon.search.embeddings.models import Model
from margent_daemon.search.embeddings.vector_table import Queued, VectorTable
from margent_daemon.store.database import Database
from margent_daemon.store.write_lock import BusyError
from margent_protocol.errors import InputError

if TYPE_CHECKING:
    from margent_daemon.search.embeddings.encoders import Encoder

_FEW = 64  # about as long as a worker takes to start
_BATCH = 32
_ROUND = 4_096  # after which newer texts get their turn
_MOST_WORKERS = 4  # each holds the model


def start(call: Call, table: VectorTable, instance: str) -> None:
    """Starts a job for the queued vectors once the call has committed, if there is a model."""

    def work(job: Call) -> None:
        model, failed = models.chosen(job), models.of(job.core).failed
        if model.is_present and model not in failed:
            with held(job, job.core.lock(table.name)):  # one worker for all instances
                try:
                    _make(job, table, instance, model, 1)
                except InputError:
                    failed.add(model)
                    raise

    if call.can_write and (db := call.read(instance)):
        model = models.chosen(call)
        if not table.is_current(db, model.name) and model.is_present:
            call.after_commit(lambda: call.in_background(f"{table.name} {instance}", work))


def top_up(call: Call, table: VectorTable, instance: str, most: int = _FEW) -> None:
    """Makes a few queued vectors now, which commits the call. It leaves many to a job."""
    db, encoder = call.read(instance), models.encoder(call)
    if not (db and encoder and call.can_write) or table.is_current(db, encoder.name):
        return
    if table.lacking(db, encoder.name, most + 1) <= most:
        call.commit()
        store = call.core.stores.open(instance)
        with contextlib.suppress(BusyError):
            table.adopt(store, encoder.name, call.patience)
            queued = table.newest(store, most)
            vectors = _packed(encoder, table.texts(store, queued))
            table.keep(store, encoder.name, queued, vectors, call.patience)
    start(call, table, instance)


def finish(call: Call, table: VectorTable, instance: str) -> int:
    """Makes all queued vectors in place of any job, and returns how many."""
    with held(call, call.core.lock(f"finish {table.name} {instance}")):
        count = min(os.cpu_count() or 1, _MOST_WORKERS)
        return _make(call, table, instance, models.chosen(call), count)


def _make(call: Call, table: VectorTable, instance: str, model: Model, processes: int) -> int:
    if not (store := call.core.stores.find(instance)):
        return 0
    is_job, finishing = call.caller.channel == "job", f"finish {table.name} {instance}"
    progress, done = paced_progress(call, f"Making vectors of {table.subject}"), 0
    table.adopt(store, model.name)
    while queued := table.newest(store, _ROUND):
        with store.reading() as db:
            total = done + table.lacking(db, model.name)
        for batch, vectors in _encoded(call, table, store, model, queued, processes):
            if not table.keep(store, model.name, batch, vectors):
                return done  # another model has taken over
            progress(done := done + len(batch), total)
            if is_job and call.core.lock(finishing).locked():
                return done
    return done


def _encoded(
    call: Call,
    table: VectorTable,
    store: Database,
    model: Model,
    queued: list[Queued],
    processes: int,
) -> Iterator[tuple[list[Queued], list[bytes]]]:
    """Yields batches with their vectors. Loading the model here would hold up the hooks."""
    if len(queued) <= _FEW and (encoder := models.of(call.core).loaded(model)):
        yield queued, _packed(encoder, table.texts(store, queued))
        return
    batches = [queued[at : at + _BATCH] for at in range(0, len(queued), _BATCH)]
    texts = (table.texts(store, batch) for batch in batches)
    made = workers.mapped(functools.partial(_in_worker, model), texts, most=processes)
    with contextlib.closing(made):
        yield from zip(batches, made, strict=True)


def _in_worker(model: Model, texts: list[str]) -> list[bytes]:
    return _packed(_read_once(model), texts)


_read_once = functools.cache(Model.read)


def _packed(encoder: "Encoder", texts: list[str]) -> list[bytes]:
    from margent_daemon.search.embeddings.quantised import packed

    return packed(encoder.encode(texts)) if texts else []
