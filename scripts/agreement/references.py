"""The truth from a compiler that prints what it resolved, as lines of tab-separated fields.

    file    FILE
    define  FILE LINE NAME
    use     FILE LINE NAME DEFINING_FILE
    import  FILE LINE NAME DEFINING_FILE     an edge between the files, and no use
    neutral FILE LINE NAME DEFINING_FILE     counts neither way
    unresolved FILE LINE WORD                for want of a library: neutral for all of that name

A name is qualified within its file, so overloads are one symbol.
"""

import os
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from truth import Place, Symbol, Truth

PROGRAMS = Path(__file__).parent / "programs"


def printed_by(command: Sequence[str | Path], checkout: Path) -> Truth:
    output = subprocess.run(command, cwd=checkout, check=True, stdout=subprocess.PIPE, text=True)
    rows = [line.split("\t") for line in output.stdout.splitlines()]
    truth = Truth({row[1] for row in rows if row[0] == "file"}, set(), [])
    symbols: dict[tuple[str, str], Symbol] = {}
    for _, file, line, name in (row for row in rows if row[0] == "define"):
        place = Place(file, int(line))
        symbols.setdefault((file, name), Symbol(name, place, "." in name)).neutral.add(place)
    for role, file, line, name, home in (row for row in rows if len(row) == 5):
        if role == "import":
            truth.imports.add((file, home))
        if symbol := symbols.get((home, name)):
            (symbol.uses if role == "use" else symbol.neutral).add(Place(file, int(line)))
    unresolved = defaultdict[str, set[Place]](set)
    for _, file, line, word in (row for row in rows if row[0] == "unresolved"):
        unresolved[word].add(Place(file, int(line)))
    for symbol in symbols.values():
        symbol.neutral |= unresolved[symbol.name.rpartition(".")[2]]
    truth.symbols = list(symbols.values())
    return truth


def sources(checkout: Path, *suffixes: str) -> list[str]:
    found = (file for suffix in suffixes for file in checkout.rglob(f"*{suffix}"))
    return sorted(os.path.relpath(file, checkout) for file in found)
