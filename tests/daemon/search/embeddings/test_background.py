from harness import MODEL
from margent_daemon.sources.memory.index import VECTORS


def stored(lab, query):
    with lab.machine.core.stores.open("lab").writing() as db:
        return db.execute(query).fetchall()


def test_a_worker_makes_many_vectors_with_nobody_asking(lab):
    lab.write("docs/a.md", "".join(f"# Part {n}\n\nAbout part {n}.\n\n" for n in range(80)))
    lab.text("index-docs", "docs")
    assert stored(lab, "SELECT count(*) FROM docs_vectors WHERE length(vector) = 384") == [(80,)]


def test_a_session_replaces_the_vectors_of_an_earlier_default(lab):
    lab.add("access token lifetime", "15 minutes")
    stored(lab, "UPDATE memory_vectors SET vector = zeroblob(256)")
    stored(lab, "UPDATE memory_vectors_model SET name = ''")
    lab.hook("SessionStart")
    query = "SELECT name, length(vector) FROM memory_vectors, memory_vectors_model"
    assert stored(lab, query) == [(MODEL.name, 384)]


def test_the_newest_come_first_and_an_erased_text_gets_no_vector(lab):
    lab.add("older", "one")
    newer = lab.add("newer", "two")
    store = lab.machine.core.stores.open("lab")
    VECTORS.adopt(store, MODEL.name)
    queued = VECTORS.newest(store, 2)
    assert VECTORS.texts(store, queued) == ["newer two", "older one"]
    lab.text("forget", newer)
    lab.text("purge", newer, "--yes")
    VECTORS.keep(store, MODEL.name, queued, [b"newer", b"older"])
    assert stored(lab, "SELECT vector FROM memory_vectors WHERE length(vector)") == [(b"older",)]
