"""An import into an empty home gives the same rows, however an editor saved the file."""

import json
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from harness import ClockedMachine
from margent_daemon.sources.conversations import writer
from margent_daemon.sources.conversations.readers.model import Message
from margent_daemon.sources.memory.body import MemoryBody
from margent_daemon.sources.memory.index import MEMORIES
from margent_daemon.store.records import Stamp, State
from margent_daemon.text.redaction import redact
from margent_daemon.text.redaction import redact_within as clean

AWKWARD = st.sampled_from('\u2028\u2029\x85\ufeff\r\n\t\0\x0b\x1a\x1e"\\ é\u0301😀')
TEXT = st.text(AWKWARD | st.characters(codec="utf-8"), max_size=12)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)
FATES = st.sampled_from(["live", "forgotten", "purged", "of a newer version"])
MEMORY = st.tuples(st.booleans(), TEXT, st.lists(TEXT, min_size=1, max_size=3), JSON, FATES)
SAVING = st.tuples(
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n", " \t\n", "\n\n"]),
    st.sampled_from(["", "\n", "\r\n\r\n \n"]),
)
TABLES = {
    "records": "id, type, project, state, revision, created, updated, body",
    "revisions": "id, record, parents, machine, at, change, state, body",
    "chat_sessions": "*",
    "chat_messages": "*",
    "chat_files": "*",
    "memories": "kind, term_key, title, body",
}


def fill(machine, project, memories, messages):
    for is_global, term, (first, *later), unknown, fate in memories:
        with machine.core.stores.open("global" if is_global else "lab").writing() as db:
            stamp = Stamp("machine", "2026-01-02T03:04:05.000Z")
            body = MemoryBody("fact", term, first, cues=tuple(later))
            record = MEMORIES.create(db, None if is_global else project, body, stamp)
            stored = json.loads(db.execute("SELECT body FROM records ORDER BY n DESC LIMIT 1").get)
            row = json.dumps(stored | {"unknown": clean(unknown)}), record.id
            db.execute("UPDATE records SET body = ? WHERE id = ?", row)
            db.execute("UPDATE revisions SET body = ? WHERE record = ?", row)
            for value in later:
                record = MEMORIES.revise(db, record, "edited", stamp, replace(body, value=value))
            if fate == "purged":
                MEMORIES.purge(db, record, stamp)
            elif fate != "live":
                MEMORIES.revise(db, record, "forgotten", stamp, state=State.FORGOTTEN)
            if fate == "of a newer version":
                db.execute("UPDATE records SET type = 'sketch' WHERE id = ?", (record.id,))
    said = [
        Message("human", redact(text), uuid=f"u{n}", at=f"2026-01-02T03:04:0{second}.000Z")
        for n, (text, second) in enumerate(messages)
    ]
    with machine.core.stores.open("lab").writing() as db:
        files = [writer.File(project, "a.py", True)]
        writer.store(db, writer.Session("s", "claude-code", project), [(m, files) for m in said])


def rows_of(machine):
    found = {}
    for name in ("lab", "global"):
        with machine.core.stores.open(name).reading() as db:
            for table, columns in TABLES.items():
                rows = db.execute(f"SELECT {columns} FROM {table}").fetchall()
                has_json = table.startswith("re")
                found[name, table] = [(*r[:-1], json.loads(r[-1])) if has_json else r for r in rows]
    return found


@settings(max_examples=25, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(MEMORY, max_size=6), st.lists(st.tuples(TEXT, st.integers(0, 9)), max_size=4), SAVING
)
def test_the_round_trip_is_exact(memories, messages, saving):
    with tempfile.TemporaryDirectory() as scratch:
        one, two = ClockedMachine(Path(scratch, "one")), ClockedMachine(Path(scratch, "two"))
        try:
            lab, file = one.folder("lab"), one.home / "out.jsonl"
            fill(one, lab.json("projects")["projects"][0]["id"], memories, messages)
            lab.json("export", file, "--conversations")
            encoding, line_end, file_end = saving
            # As the editors do that end a line at any of Unicode's separators.
            text = line_end.join(file.read_text().splitlines()) + file_end
            file.write_bytes(text.encode(encoding))
            for _ in range(2):
                two.folder("").json("import", file, "--instance", "lab")
                assert rows_of(two) == rows_of(one)
        finally:
            one.shut_down()
            two.shut_down()
