"""Checking the memories' index against their records, and making it anew."""

from margent_daemon.indexing import rebuild
from margent_daemon.indexing.rebuild import Index
from margent_daemon.runtime.call import Call
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.store.database import Db

_TABLES = rebuild.of_records(
    "memories",
    {"memories": MEMORIES},
    "memory_stems",
    "memory_paths",
    "memory_commands",
    "memory_secrets",
)


def _is_whole(db: Db) -> bool:
    has_words = rebuild.have_equal_rows(db, "memories", "memory_text_docsize")
    return has_words and _TABLES.is_whole(db)


def _rebuild(call: Call, instance: str) -> None:
    """Rebuilds the index in one transaction, so that no hook finds a rule missing."""
    rebuild.empty_words(call.write(instance), "memory_text")
    _TABLES.rebuild(call, instance)


INDEX = Index(_TABLES.name, _is_whole, _rebuild)
