"""How long `recall` and `query` take over many messages, written straight into the store."""

import itertools
import random
import re
import statistics
import time
import uuid
from pathlib import Path
from pydoc_data.topics import topics

import apsw

from margent_daemon.search.embeddings import model_files
from margent_daemon.search.embeddings.models import Model
from margent_daemon.search.embeddings.quantised import packed
from margent_daemon.text.clock import DAY, timestamp
from margent_daemon.text.words import stems_of
from scratch import Scratch, arguments, report, scratch, words

SESSION_MESSAGES = 100
# A kind, and the fewest and most words that such a message has.
TURN = [("human", 5, 30), ("tool_call", 3, 8), ("tool_call", 3, 8), ("assistant", 15, 90)]
PROSE = re.findall(r"[a-z]+", " ".join(topics.values()).lower())


def seed(machine: Scratch, count: int, pick: random.Random) -> None:
    """Stretches of real prose, over the past year. Its vocabulary is small, so words are common."""
    machine.run("margent", "todo", "Make the store")
    machine.run("margent", "embed")
    machine.run("margent", "service", "stop")
    db = apsw.Connection(str(machine.home / ".margent/project/margent.db"))
    db.execute("PRAGMA synchronous = off; PRAGMA cache_size = -200000")
    stems, now = [stems_of(word)[0] for word in PROSE], time.time()
    with db:
        for n, (kind, fewest, most) in zip(range(count), itertools.cycle(TURN)):
            at, session = timestamp(now - 365 * DAY * (1 - n / count)), n // SESSION_MESSAGES
            if n % SESSION_MESSAGES == 0:
                db.execute(
                    "INSERT INTO chat_sessions (n, id, host, project, is_scripted, started, ended,"
                    " messages) VALUES (?, ?, 'claude-code', 'project', 0, ?3, ?3, ?4)",
                    (session, str(uuid.uuid4()), at, SESSION_MESSAGES),
                )
            start = pick.randrange(len(PROSE) - most)
            stretch = slice(start, start + pick.randint(fewest, most))
            db.execute(
                "INSERT INTO chat_messages (n, uuid, part, session, at, kind, text)"
                " VALUES (?1, ?2, 0, ?3, ?4, ?5, ?6)",
                (n + 1, f"{n:036}", session, at, kind, " ".join(PROSE[stretch])),
            )
            body = " ".join(stems[stretch])
            db.execute("INSERT INTO chat_words (rowid, body) VALUES (?, ?)", (n + 1, body))
        add_vectors(db, Path(machine.env["MARGENT_MODELS_DIR"]))
    db.close()


def add_vectors(db: apsw.Connection, folder: Path) -> None:
    """Gives each spoken message the static table's vector, which takes a thousandth of the time."""
    name = model_files.DEFAULT
    encoder = Model(name, model_files.folder_of(name, folder, "."), is_static=True).read()
    db.execute("UPDATE chat_vectors_model SET name = ?", (name,))
    spoken = db.execute("SELECT n, text FROM chat_messages WHERE kind != 'tool_call'").fetchall()
    for start in range(0, len(spoken), 1_000):
        batch = spoken[start : start + 1_000]
        vectors = packed(encoder.encode([str(text) for _, text in batch]))
        for (n, _), vector in zip(batch, vectors, strict=True):
            db.execute("INSERT INTO chat_passages VALUES (?1, ?1, 0)", (n,))
            db.execute("REPLACE INTO chat_vectors (n, vector) VALUES (?, ?)", (n, vector))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--messages", type=int, default=100_000)
    given, pick = parser.parse_args(), random.Random(0)
    with scratch(given.bin) as machine:
        seed(machine, given.messages, pick)
        machine.batch([{"op": "recall", "text": "load the model"}])
        for name, count, ending, flags in [
            ("3 words", 3, "", {}),
            ("12 words", 12, "", {}),
            ("5 words and a date", 5, " in March", {}),
            ("5 words, --from 90d", 5, "", {"from": "90d"}),
            ("query, 5 words", 5, "", {"op": "query"}),
        ]:
            texts = [words(pick, count) + ending for _ in range(40)]
            times = machine.times_ms({"op": "recall", "text": text, **flags} for text in texts)
            report(f"{name}: median", statistics.median(times), "ms")
            report(f"{name}: p95", statistics.quantiles(times, n=20)[-1], "ms", 250)
        report("Daemon, resident", machine.daemon_mb(), "MB")


if __name__ == "__main__":
    main()
