"""Keeping the chunks' vectors up with their text."""

from margent_daemon.call import Call
from margent_daemon.docs.schema import VECTORS
from margent_daemon.pacing import paced_progress
from margent_daemon.search import reading


def catch_up(call: Call, instance: str) -> None:
    """Commits the call's writes, and waits for the model. An indexer calls this last."""
    call.settle()
    if call.can_write and (store := call.core.stores.find(instance)):
        VECTORS.catch_up(
            store,
            call.settings.model,
            reading.encoder(call),
            paced_progress(call, "Reading for meaning"),
            call.patience,
        )
