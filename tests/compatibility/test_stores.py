import lzma
import re

import pytest

from compatibility import stores
from margent_daemon.store import snapshots
from margent_daemon.store.stores import REGISTRY

FORMATS = [(kind, number) for kind in stores.FILES for number in stores.formats(kind)]


def test_every_format_has_a_fixture_that_names_no_machine():
    for kind, number in FORMATS:
        path = stores.path_of(kind, number)
        assert path.exists(), "run `scripts/check_compatibility.py store`"
        sql = lzma.decompress(path.read_bytes())
        blobs = [bytes.fromhex(blob.decode()) for blob in re.findall(rb"X'([0-9A-F]+)'", sql)]
        assert not re.search(rb"/(tmp|work|root|Users|var)/", b" ".join([sql, *blobs]))


@pytest.mark.parametrize(("kind", "number"), FORMATS)
def test_each_format_opens_whole(clocked, kind, number):
    path = stores.restore(kind, number, clocked.data)
    with snapshots.connect(path) as db:
        assert db.pragma("user_version") == number
        kept = {table.name for table in clocked.core.schema.tables if not table.is_rebuilt}
        columns = {table: _columns(db, table) for table in kept & set(snapshots.tables(db))}
        before = _rows(db, columns)
    assert any(before.values())

    name = "shop" if kind == "store" else REGISTRY
    with clocked.core.stores.open(name).reading() as db:
        snapshots.verify(db)
        assert _rows(db, columns) == before
        with stores.empty(kind) as new:
            assert _schema(db) == _schema(new)

    home = clocked.folder(".")
    if kind == "store":
        memories = home.json("list", "--instance", "shop")["memories"]
        (port,) = (memory for memory in memories if memory["term"] == "staging port")
        assert port["value"] == "5433"
        assert "5432" in home.text("history", port["id"], "--instance", "shop")
        assert "Send receipts" in home.text("todos", "--instance", "shop")
        assert "Use cents." in home.text("query", "--match", "cents", "--instance", "shop")
        assert "rounded twice" in home.text("chat", "list", "--instance", "shop")
    else:
        assert "/home/shop" in home.text("projects", "--instance", "shop")


def _columns(db, table):
    return [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))]


def _rows(db, columns):
    return {
        table: db.execute(f"SELECT {', '.join(names)} FROM {table}").fetchall()
        for table, names in columns.items()
    }


def _schema(db):
    """A released migration that was edited shows here."""
    rows = db.execute("SELECT name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%'")
    return {name: re.sub(r"--.*|\s", "", sql) for name, sql in rows}
