import apsw

from margent_daemon.store import page_cache


def test_random_ids_are_read_from_the_file_only_once(tmp_path):
    db = apsw.Connection(str(tmp_path / "store.db"))
    db.execute(
        "CREATE TABLE records (id UNIQUE, body); INSERT INTO records"
        " WITH RECURSIVE c(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM c WHERE n < 10000)"
        " SELECT hex(randomblob(6)), zeroblob(500) FROM c"
    )
    db.pragma("cache_size", -50)

    def reads_of_each_page():
        db.status(apsw.SQLITE_DBSTATUS_CACHE_MISS, reset=True)
        db.pragma("integrity_check")
        return db.status(apsw.SQLITE_DBSTATUS_CACHE_MISS)[0] / db.pragma("page_count")

    with page_cache.enlarged(db):
        assert reads_of_each_page() < 2.5  # for the file's structure, and then for its rows
    assert reads_of_each_page() > 5
