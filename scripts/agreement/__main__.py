"""Scores the code graph of a checkout against the language's own tool.

    python scripts/agreement go ~/src/cobra --bin .venv/bin

Each language is a module here with `truth(checkout: Path) -> Truth`. Only certain uses count as
found, and a use is a line. Top-level symbols and members are sampled and scored apart.
"""

import importlib
import random
import shutil
import sys
from pathlib import Path

import msgspec
from truth import Place, Symbol, Truth

sys.path.append(str(Path(__file__).resolve().parent.parent))
from scratch import Scratch, arguments, scratch

Pairs = set[tuple[str, str]]


def imports(machine: Scratch, truth: Truth) -> tuple[Pairs, Pairs]:
    files = sorted(truth.files)
    results = machine.batch({"op": "code.imports", "file": file} for file in files)
    found = {(a, b) for a, result in zip(files, results, strict=True) for b in result["files"]}

    def judged(edges: Pairs) -> Pairs:
        return {(a, b) for a, b in edges if a != b and {a, b} <= truth.files}

    return judged(found), judged(truth.imports)


def uses(machine: Scratch, symbols: list[Symbol], truth: Truth) -> tuple[Pairs, Pairs]:
    def pairs(symbol: Symbol, places: set[Place]) -> Pairs:
        label = f"{symbol.name} ({symbol.defined.file})"
        return {(label, f"{file}:{line}") for file, line in places if file in truth.files}

    ask = {"op": "code.uses", "limit": 1000}
    found, expected = set(), set()
    results = machine.batch(ask | {"name": s.name, "file": s.defined.file} for s in symbols)
    for symbol, result in zip(symbols, results, strict=True):
        listed = result["uses"]
        for page in range(2, 2 + (result["total"] - 1) // ask["limit"]):
            more = ask | {"name": symbol.name, "file": symbol.defined.file, "page": page}
            listed += machine.batch([more])[0]["uses"]
        certain = {Place(use["file"], use["line"]) for use in listed if use["certain"]}
        neutral = (symbol.neutral | {symbol.defined}) - symbol.uses
        found |= pairs(symbol, certain - neutral - truth.unread)
        expected |= pairs(symbol, symbol.uses)
    return found, expected


def report(measure: str, found: Pairs, expected: Pairs, show: bool) -> None:
    def share(whole: Pairs) -> str:
        return f"{100 * len(found & expected) / len(whole):.1f}" if whole else "none"

    print(f"{measure}: precision {share(found)}, recall {share(expected)}, of {len(expected):,}")
    if show:
        for verdict, pairs in (("wrong", found - expected), ("missed", expected - found)):
            for subject, place in sorted(pairs):
                print(f"  {verdict} {measure}: {subject} {place}")


def truth_of(language: str, checkout: Path, kept: Path | None) -> Truth:
    if kept and kept.exists():
        return msgspec.json.decode(kept.read_bytes(), type=Truth)
    truth = importlib.import_module(language).truth(checkout)
    if kept:
        kept.write_bytes(msgspec.json.encode(truth))
    return truth


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("language", help="the name of a module in this folder")
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--symbols", type=int, default=300, help="the size of each sample")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--truth", type=Path, help="a file that keeps the truth between runs")
    parser.add_argument("--show", action="store_true", help="list each disagreement")
    options = parser.parse_args()
    checkout = options.checkout.resolve()
    truth = truth_of(options.language, checkout, options.truth)
    with scratch(options.bin) as machine:
        without_git = shutil.ignore_patterns(".git")
        shutil.copytree(checkout, machine.project, True, without_git, dirs_exist_ok=True)
        machine.run("margent", "scan")
        report("imports", *imports(machine, truth), options.show)
        for measure, is_member in (("top-level uses", False), ("member uses", True)):
            symbols = [symbol for symbol in truth.symbols if symbol.is_member == is_member]
            symbols.sort(key=lambda symbol: (symbol.defined, symbol.name))
            sample = random.Random(options.seed).sample(symbols, min(options.symbols, len(symbols)))
            report(measure, *uses(machine, sample, truth), options.show)


if __name__ == "__main__":
    main()
