#!/usr/bin/env python3
"""How often `docs search` and plain BM25 put the right section of Django's docs in the top five.

The questions are model-labelled, for Django 5.2.7. A subsection of the right section counts.
"""

import contextlib
import json
import re
import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

import apsw

from scratch import REPOSITORY, arguments, report, scratch, seconds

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


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("docs", type=Path, help="the docs folder of Django's source package")
    options = parser.parse_args()
    with scratch(options.bin) as machine:
        shutil.copytree(options.docs, machine.project / "docs")
        report("index-docs", seconds(lambda: machine.run("margent", "index-docs", "docs")), "s")
        report("embed", seconds(lambda: machine.run("margent", "embed")), "s")
        for title, file in CASES.items():
            cases = json.loads((REPOSITORY / "scripts/cases/docs" / file).read_text())
            questions = [case["question"] for case in cases]
            requests = [{"op": "docs.search", "text": text, "limit": TOP} for text in questions]
            ours = [[(h["file"], h["trail"]) for h in r["hits"]] for r in machine.batch(requests)]
            theirs = list(by_bm25(machine.home / ".margent/project/margent.db", questions))
            for name, found in (("docs search", ours), ("plain BM25", theirs)):
                report(f"{name}: of {len(cases)} {title}", sum(map(is_right, cases, found)), "")
        report("docs search, median", statistics.median(machine.times_ms(requests)), "ms")


if __name__ == "__main__":
    main()
