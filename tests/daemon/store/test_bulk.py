import apsw
import numpy as np
import pytest

from margent_daemon.search.embeddings.vector_table import VectorTable
from margent_daemon.store import bulk


@pytest.mark.parametrize("count", [0, 1, 300, 1_001])
def test_rows_come_back_as_they_went_in(count):
    db = apsw.Connection(":memory:")
    db.execute("CREATE TABLE t (n INTEGER PRIMARY KEY, text, absent)")
    rows = [[2**40 + n, f'["{n}"] {{}} ? \\ \n ключ 😀', None] for n in range(count)]
    bulk.insert(db, "INSERT INTO t VALUES {}", rows)
    assert bulk.select(db, "n, text, absent", "t WHERE n > ?", 0) == rows


def test_vectors_with_zero_bytes_are_read_whole():
    db = apsw.Connection(":memory:")
    db.execute("CREATE TABLE vectors (n, vector)")
    rows = [(1, b"\0\x7f"), (2, None), (3, b"\x81\0"), (4, b""), (5, b"\x7f\0")]
    bulk.insert(db, "INSERT INTO vectors VALUES {}", rows)
    table, east = VectorTable("vectors", dict), np.array([1, 0], np.float32)
    assert table.similarities(db, east, range(9)) == {1: 0, 3: -1, 5: 1}
    assert table.similarities(db, east, [2, 4]) == {}
