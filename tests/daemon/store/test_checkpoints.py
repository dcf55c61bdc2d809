import threading
import time
from pathlib import Path

import apsw
import pytest

from margent_daemon.indexing.throttle import paced
from margent_daemon.runtime.call import Call, Caller, Core
from margent_daemon.service.areas import SCHEMA

ROWS = str([0] * 1_500)
MB = 2**20
WRITE = f"REPLACE INTO filler VALUES (1, randomblob({MB}))"


@pytest.fixture
def core(tmp_path):
    core = Core(tmp_path, time.time, SCHEMA)
    with core.stores.open("shop").writing() as db:
        db.execute("CREATE TABLE filler (n INTEGER PRIMARY KEY, content BLOB)")
    yield core
    core.close(0)


def log_mb(core):
    return Path(f"{core.stores.path_of('shop')}-wal").stat().st_size / MB


def write(core, times):
    for _ in range(times):
        with core.stores.open("shop").writing(durable=False) as db:
            db.execute(WRITE)


def test_an_indexer_that_reads_before_each_write_keeps_the_log_short(core):
    call = Call(core, Caller("/", {}))
    for _ in paced(call, range(20)):
        call.read("shop").execute("SELECT count(*) FROM filler").fetchall()
        call.write("shop", durable=False).execute(WRITE)
    assert log_mb(core) < 8


def test_the_log_shrinks_once_a_long_read_has_ended(core):
    is_reading, is_written = threading.Event(), threading.Event()

    def read():
        with core.stores.open("shop").reading() as db:
            db.execute("SELECT count(*) FROM filler").fetchall()
            is_reading.set()
            is_written.wait()

    reader = threading.Thread(target=read)
    reader.start()
    is_reading.wait()
    write(core, 20)  # none of which the reader may hold up for long
    assert log_mb(core) > 20
    is_written.set()
    reader.join()
    write(core, 8)
    assert log_mb(core) <= 8


def test_shrinking_empties_the_caches_of_idle_readers(core):
    with core.stores.open("shop").writing() as db:
        db.execute("CREATE TABLE rows AS SELECT zeroblob(1000) AS x FROM json_each(?)", (ROWS,))
    with core.stores.open("shop").reading() as db:
        db.execute("SELECT hex(x) FROM rows").fetchall()
    assert db.status(apsw.SQLITE_DBSTATUS_CACHE_USED)[0] > MB
    core.shrink()
    assert db.status(apsw.SQLITE_DBSTATUS_CACHE_USED)[0] < MB / 10
