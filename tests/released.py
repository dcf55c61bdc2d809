"""Stores as the last release left them, made from what a test has stored."""

import contextlib

import apsw

from margent_daemon.store import snapshots
from margent_daemon.text.words import stems_of

FORMAT = 12


def downgrade(folder, *statements, instance="lab"):
    """Puts a store back in the released format, after SQL that undoes today's behaviour."""
    stores = folder.machine.core.stores
    path = stores.path_of(instance)
    stores.close(instance)
    newer = path.rename(path.with_name("newer.db"))
    with contextlib.closing(apsw.Connection(str(path))) as db:
        db.pragma("journal_mode", "wal")
        for migration in stores.format_of(instance).migrations:
            if migration.number <= FORMAT:
                db.execute(migration.sql).fetchall()
        db.pragma("user_version", FORMAT)
        tables = snapshots.tables(db)
        db.execute("ATTACH ? AS newer", (str(newer),))
        for table in (t for t in tables if t.startswith(("chat_", "rec", "rev", "concept"))):
            if table != "chat_words":
                columns = db.execute("SELECT group_concat(name) FROM pragma_table_info(?)", [table])
                names = columns.get
                db.execute(f"REPLACE INTO main.{table} ({names}) SELECT {names} FROM newer.{table}")
        db.execute("DETACH newer")
        for statement in statements:
            db.execute(statement)
        for n, text in db.execute("SELECT n, text FROM chat_messages").fetchall():
            words = " ".join(stems_of(text))
            db.execute("INSERT INTO chat_words (rowid, body) VALUES (?, ?)", (n, words))
    newer.unlink()
