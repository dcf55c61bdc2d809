"""The answers to recent writes. Each is stored with its write, so a retry cannot repeat one."""

from margent_daemon.store.database import Db

_KEPT = 2_000  # a retry follows its request within moments


def find(db: Db, request: bytes) -> bytes | None:
    answer: bytes | None = db.execute(
        "SELECT answer FROM receipts WHERE request = ?", (request,)
    ).get
    return answer


def keep(db: Db, request: bytes, answer: bytes) -> None:
    db.execute("INSERT INTO receipts (request, answer) VALUES (?, ?)", (request, answer))
    db.execute("DELETE FROM receipts WHERE n <= ?", (db.last_insert_rowid() - _KEPT,))


def erase_all(db: Db) -> None:
    """Erases every kept answer, as any erasure must, since answers quote stored text."""
    db.execute("DELETE FROM receipts")
