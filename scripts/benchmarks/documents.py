"""How often `docs search` and plain BM25 put the right section of Django's docs in the top five.

The questions are model-labelled, for Django 5.2.7. A subsection of the right section counts.
"""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

import apsw

from benchmarks.run import Figure, Figures
from scratch import REPOSITORY, Scratch

TOP = 5
CASES = {"tuned on": "django.json", "held out": "django_held_out.json"}
Found = tuple[str, list[str]]  # a file and a heading trail


def is_right(case: dict[str, str], found: list[Found]) -> bool:
    def letters(heading: str) -> str:
        return re.sub(r"\W", "", heading).casefold()

    return any(
        file == f"docs/{case['file']}" and letters(case["section"]) in map(letters, trail)
        for file, trail in found
    )


def by_bm25(store: Path, questions: list[str]) -> Iterator[list[Found]]:
    """FTS5's BM25 with stemming, over the same chunks with their headings; one hit a section."""
    with contextlib.closing(apsw.Connection(str(store), flags=apsw.SQLITE_OPEN_READONLY)) as db:
        chunks = db.execute(
            "SELECT f.path, d.trail, c.text FROM docs_chunks c"
            " JOIN docs_nodes d ON d.n = c.node JOIN docs_files f ON f.n = d.file"
        ).fetchall()
    index = apsw.Connection(":memory:")
    index.execute(
        "CREATE VIRTUAL TABLE t USING fts5 (path UNINDEXED, trail, text, tokenize=porter)"
    )
    with index:
        index.executemany("INSERT INTO t VALUES (?, ?, ?)", chunks)
    for question in questions:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        rows = index.execute("SELECT path, trail FROM t(?) ORDER BY rank LIMIT 100", (words,))
        yield [(path, json.loads(trail)) for path, trail in list(dict.fromkeys(rows))[:TOP]]


def quality(machine: Scratch) -> Figures:
    for title, file in CASES.items():
        cases = json.loads((REPOSITORY / "scripts/cases/docs" / file).read_text())
        questions = [case["question"] for case in cases]
        requests = [{"op": "docs.search", "text": text, "limit": TOP} for text in questions]
        ours = [[(h["file"], h["trail"]) for h in r["hits"]] for r in machine.batch(requests)]
        theirs = by_bm25(machine.home / ".margent/project/margent.db", questions)
        right, plain = (sum(map(is_right, cases, found)) for found in (ours, theirs))
        yield Figure(f"`docs search`, {title}", f"{right} of {len(cases)}", f"Plain BM25: {plain}")
