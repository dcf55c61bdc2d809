"""`embed`: fetches the model, and makes the vectors that are outstanding."""

import contextlib
from collections.abc import Iterator

from margent_daemon.projects.resolver import Ignored
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.search.embeddings import background, models
from margent_daemon.sources.conversations import vectors as conversations
from margent_daemon.sources.docs import vectors as docs
from margent_daemon.sources.memory import index as memory
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.text.layout import counted
from margent_protocol.errors import InputError, MargentError
from margent_protocol.operations import admin as ops
from margent_protocol.operations.health import Check

TABLES = (memory.VECTORS, docs.VECTORS, conversations.VECTORS)
_EMBED = "margent embed"


def embed(op: ops.Embed, call: Call) -> Reply[ops.Embedded]:
    try:
        _fetch_missing(call)
    except InputError as error:
        raise MargentError(str(error)) from error
    model = models.chosen(call).name
    if op.no_wait:
        with contextlib.suppress(Ignored):
            resume(call)
        return Reply(ops.Embedded(model, 0), f"The model {model} is ready.")
    names = [name for name, _ in memory_stores(call)]
    for name in names:
        conversations.queue(call, name)
    made = sum(background.finish(call, table, name) for table in TABLES for name in names)
    told = f"Made {counted(made, 'vector')}" if made else "No vector is outstanding"
    return Reply(ops.Embedded(model, made), f"{told}. The model is {model}.")


def check(instances: list[str], call: Call) -> Iterator[Check]:
    model = models.chosen(call)
    if not model.is_present:
        yield Check("model", "note", "not fetched, so searches go by words alone", fix=_EMBED)
    elif not models.is_intact(model) or models.of(call.core).has_failed(model):
        yield Check("model", "fault", "cannot be used", str(model.folder), _EMBED)
    else:
        stores = [db for name in instances if (db := call.read(name))]
        lacking = sum(table.lacking(db, model.name) for table in TABLES for db in stores)
        left = f"; {counted(lacking, 'vector')} still to be made" if lacking else ""
        yield Check("model", "ok", f"ready{left}")


def _fetch_missing(call: Call) -> None:
    """Fetches the chosen model, and the default if it is chosen or can be had."""
    chosen, default = models.chosen(call), models.default(call)
    if chosen != default and not chosen.is_present:
        models.fetch(call, chosen)
    if not (models.is_intact(default) and models.static(call)):
        try:
            models.fetch(call, default)
        except MargentError:
            if chosen == default:
                raise
    models.of(call.core).load(chosen)  # which tells why it cannot be used


def resume(call: Call) -> None:
    """Starts jobs for the vectors that an earlier daemon left."""
    for name, _ in call.stores():
        conversations.start(call, name)
        for table in TABLES:
            background.start(call, table, name)
