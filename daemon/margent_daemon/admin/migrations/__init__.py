"""Every migration, in order. A released one never changes, so a new format gets a new file."""

from pathlib import Path

from margent_daemon.admin.migrations import new_stems
from margent_daemon.sources.memory.index import mask_secrets
from margent_daemon.store.migrations import Migration


def _sql(name: str) -> str:
    return Path(__file__).with_name(f"{name}.sql").read_text("utf-8")


STORE = (
    Migration(12, _sql("store_12")),
    Migration(13, _sql("store_13"), (mask_secrets, new_stems.index_again)),
)
REGISTRY = (Migration(8, _sql("registry_8")), Migration(9, _sql("registry_9")))
