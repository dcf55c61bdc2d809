import contextlib
import shutil
import time

import apsw
import pytest

from margent_daemon.service.areas import SCHEMA
from margent_daemon.store.database import Database
from margent_daemon.store.migrations import Migration
from margent_daemon.store.snapshots import Format
from margent_daemon.store.stores import Stores
from margent_protocol.errors import StoreError

FIRST = Migration(1, "CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept')")
SECOND = Migration(2, "ALTER TABLE notes ADD COLUMN author")


def contents(path):
    with contextlib.closing(apsw.Connection(str(path))) as db:
        return db.pragma("user_version"), db.execute("SELECT * FROM notes").fetchall()


@pytest.fixture
def old_store(tmp_path):
    Database(tmp_path / "margent.db", [FIRST]).close()
    return tmp_path / "margent.db"


@pytest.mark.parametrize("format_", SCHEMA.formats)
def test_the_numbers_follow_each_other(format_):
    numbers = [migration.number for migration in format_.migrations]
    assert numbers == list(range(numbers[0], numbers[-1] + 1))


def test_a_format_from_before_the_first_release_is_refused_untouched(old_store):
    with pytest.raises(StoreError, match="format 1, which no release wrote"):
        Database(old_store, SCHEMA.formats[0].migrations)
    assert contents(old_store) == (1, [("kept",)])


def test_a_backup_comes_first(tmp_path):
    for migrations in ([FIRST], [FIRST, SECOND]):
        stores = Stores(tmp_path, time.time, Format(migrations), Format([]))
        stores.open("notes")
        stores.close_all()
    assert contents(stores.path_of("notes")) == (2, [("kept", None)])
    found = [(backup.reason, contents(backup.path)) for backup in stores.backups.sound()]
    assert found == [("format-1", (1, [("kept",)]))]


@pytest.mark.parametrize(
    "failing",
    [
        Migration(3, "DELETE FROM notes; nonsense"),
        Migration(3, "", [lambda db: db.execute("oops")]),
    ],
)
def test_a_failure_undoes_all_that_was_pending(old_store, failing):
    with pytest.raises(StoreError, match="cannot be opened"):
        Database(old_store, [FIRST, SECOND, failing])
    assert contents(old_store) == (1, [("kept",)])


def test_a_newer_store_is_refused_untouched_even_with_a_log_to_replay(lab, clocked, tmp_path):
    with contextlib.closing(apsw.Connection(str(tmp_path / "margent.db"))) as db:
        db.pragma("journal_mode", "wal")
        db.pragma("user_version", 100_000)
        (folder := clocked.data / "future").mkdir()
        files = [shutil.copy(tmp_path / n, folder / n) for n in ("margent.db", "margent.db-wal")]
    before = [file.read_bytes() for file in files]
    for words in (["list"], ["todo", "anything"]):
        assert "newer Margent" in lab.error(*words, "--instance", "future", status=3)
    assert [file.read_bytes() for file in files] == before
    assert lab.add("other instances", "still work")


def test_a_damaged_store_is_named_and_set_aside(lab, clocked):
    file = clocked.folder(".margent/broken").write("margent.db", "not a database " * 100)
    assert str(file) in lab.error("todo", "anything", "--instance", "broken", status=3)
    assert file.with_suffix(".db.damaged").read_text() == "not a database " * 100
