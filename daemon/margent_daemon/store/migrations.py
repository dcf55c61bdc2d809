"""A store's format is one number, `PRAGMA user_version`: the last migration applied to it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import apsw

from margent_protocol.errors import StoreError


class Migration(NamedTuple):
    """The step to format `number`. The first in a list creates the whole schema."""

    number: int
    sql: str
    then: Sequence[Callable[[apsw.Connection], None]] = ()  # changes that SQL cannot make


def refuse_if_unknown(path: Path, migrations: Sequence[Migration]) -> None:
    """Raises StoreError for a format that these migrations do not cover. It writes nothing."""
    if not path.exists():
        return
    probe = apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)
    try:
        probe.set_busy_timeout(1_000)
        found = probe.pragma("user_version")
    finally:
        probe.close()
    if found > (known := migrations[-1].number):
        raise StoreError(
            f"{path} was written by a newer Margent (format {found}; this one reads up to "
            f"{known}). It is untouched. Upgrade Margent to open it."
        )
    if 0 < found < migrations[0].number:
        raise StoreError(f"{path} has format {found}, which no release wrote. It is untouched.")


def migrate(
    db: apsw.Connection, migrations: Sequence[Migration], back_up: Callable[[str], object] | None
) -> None:
    """Applies the pending migrations in one transaction, after a backup."""
    found = db.pragma("user_version")
    pending = [migration for migration in migrations if migration.number > found]
    if not pending:
        return
    if found and back_up:
        back_up(f"format-{found}")
    with db:
        for migration in pending:
            db.execute(migration.sql).fetchall()
        # These run today's code, which expects today's tables.
        for then in (then for migration in pending for then in migration.then):
            then(db)
        db.pragma("user_version", pending[-1].number)
