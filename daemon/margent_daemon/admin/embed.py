"""`embed`: fetches the model, and makes the vectors that are outstanding."""

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.search.embeddings import background, models
from margent_daemon.sources.conversations import vectors as conversations
from margent_daemon.sources.docs import vectors as docs
from margent_daemon.sources.memory import index as memory
from margent_daemon.sources.memory.team.mirror import memory_stores
from margent_daemon.text.layout import counted
from margent_protocol.errors import InputError, MargentError
from margent_protocol.operations import admin as ops

TABLES = (memory.VECTORS, docs.VECTORS, conversations.VECTORS)


def embed(op: ops.Embed, call: Call) -> Reply[ops.Embedded]:
    try:
        fetch_missing(call)
        names = [name for name, _ in memory_stores(call)]
        for name in names:
            conversations.queue(call, name)
        made = sum(background.finish(call, table, name) for table in TABLES for name in names)
    except InputError as error:
        raise MargentError(str(error)) from error
    name = models.chosen(call).name
    told = f"Made {counted(made, 'vector')}" if made else "No vector is outstanding"
    return Reply(ops.Embedded(name, made), f"{told}. The model is {name}.")


def fetch_missing(call: Call) -> None:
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
    models.of(call.core).load(chosen)


def resume(call: Call) -> None:
    """Starts jobs for the vectors that an earlier daemon left."""
    for name, _ in call.stores():
        conversations.start(call, name)
        for table in TABLES:
            background.start(call, table, name)
