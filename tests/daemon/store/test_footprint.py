"""Many stores hold few descriptors, and a small one takes little disk."""

import subprocess
import sys
import threading
import time

import psutil
import pytest

from margent_daemon.runtime.call import Call, Caller, Core
from margent_daemon.service.areas import SCHEMA
from margent_daemon.store import pages, stores
from margent_daemon.store.lease import LeaseEndedError

NAMES = [f"shop-{n}" for n in range(32)]
ADD = "INSERT INTO sync_marks VALUES (?, ?)"
COUNT = "SELECT count(*) FROM sync_marks"


@pytest.fixture
def core(tmp_path):
    core = Core(tmp_path, time.time, SCHEMA)
    yield core
    core.close(0)


def add(core, name, key, value=""):
    with core.stores.open(name).writing(durable=False) as db:
        db.execute(ADD, (key, value))


def open_files(core):
    return [file.path for file in psutil.Process().open_files() if str(core.data) in file.path]


def page_size(core, name):
    with core.stores.open(name).reading() as db:
        db.execute(COUNT).fetchall()
        return db.pragma("page_size")


def test_a_call_reads_every_store_within_the_bound_and_keeps_its_cursors(core):
    for name in NAMES:
        add(core, name, "a", name)
        add(core, name, "b", name)
    with Call(core, Caller(str(core.data), {})).transaction() as call:
        every = call.stores(*NAMES)
        rows = every[20].db.execute("SELECT name FROM sync_marks")
        assert next(rows) == ("a",)
        for name, db in every * 2:
            assert db.execute("SELECT max(value) FROM sync_marks").get == name
            assert len(open_files(core)) <= stores.MOST_DESCRIPTORS + 3
        assert list(rows) == [("b",)]
    with pytest.raises(LeaseEndedError):
        every[-1].db.execute(COUNT)
    assert [path.name for path in (core.data / NAMES[10]).iterdir()] == ["margent.db"]


def test_stores_rest_and_grow_under_their_readers_and_writers(core, monkeypatch):
    monkeypatch.setattr(stores, "MOST_DESCRIPTORS", 1)
    failures = []

    def work(worker):
        try:
            for n, name in enumerate(NAMES[:3] * 8):
                add(core, name, f"{worker} {n}", "x" * 30_000)
                with core.stores.open(name).reading() as db:
                    assert db.execute(f"{COUNT} WHERE name = ?", (f"{worker} {n}",)).get == 1
        except Exception as error:  # noqa: BLE001
            failures.append(error)

    threads = [threading.Thread(target=work, args=(n,)) for n in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not failures
    for name in NAMES[:3]:
        add(core, name, "last")
        assert page_size(core, name) == pages.USUAL
        with core.stores.open(name).reading() as db:
            found = db.execute(COUNT).get, db.pragma("integrity_check"), db.pragma("journal_mode")
        assert found == (33, "ok", "wal")


def test_a_resting_store_keeps_its_versions_unless_its_file_is_changed(core):
    add(core, "shop", "a")
    (store := core.stores.open("shop")).rest()
    assert not open_files(core) and core.stores.open("shop") is store
    assert store.path.stat().st_size < 120_000
    store.path.write_bytes(pages.empty_store(tuple(SCHEMA.formats[0].migrations)) + bytes(512))
    assert core.stores.open("shop") is not store


def test_a_store_that_was_killed_while_its_pages_grew_opens_whole(core):
    add(core, "shop", "a", "x" * 400_000)
    core.close(0)
    killed = """import apsw, os, sys
db = apsw.Connection(sys.argv[1])
db.execute("PRAGMA journal_mode = delete; PRAGMA cache_size = 1; BEGIN").fetchall()
db.execute("UPDATE sync_marks SET value = zeroblob(900000)")
os._exit(0)"""
    subprocess.run([sys.executable, "-c", killed, core.stores.path_of("shop")], check=True)
    assert (core.data / "shop/margent.db-journal").exists()
    again = Core(core.data, time.time, SCHEMA)
    with again.stores.open("shop").reading() as db:
        assert db.execute("SELECT value FROM sync_marks").get == "x" * 400_000
    again.close(0)


def test_text_that_a_small_page_cuts_is_found_in_the_bytes(core):
    words = [f"<{n:020}>".encode() for n in range(100)]
    add(core, "shop", "a", b"".join(words).decode())
    path = core.stores.path_of("shop")
    for _ in ("in the log", "in the file"):
        log = path.with_name("margent.db-wal")
        content = path.read_bytes() + (log.read_bytes() if log.exists() else b"")
        assert not all(word in content for word in words)
        assert all(word in content + b"".join(pages.seams(path)) for word in words)
        core.stores.close_all()
