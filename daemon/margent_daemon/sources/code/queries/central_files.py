"""`code map`: the files on which a project's other files most depend."""

from collections import Counter
from collections.abc import Mapping, Sequence

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.sources.code.queries.projects import Projects, Scanned
from margent_daemon.sources.code.queries.reply import STILL_SCANNING, answered
from margent_daemon.text.budget import Budget
from margent_daemon.text.layout import CHARS_PER_TOKEN, cost, counted
from margent_protocol.operations.code import Central, CodeMap, Map

# Lower than the web's 0.85, or rank pools in the small helpers that central files import.
_DAMPING = 0.5
_ROUNDS = 12
_NAMES_A_FILE = 5
_IMPORTERS_READ = 40  # for each file shown


def map_(op: CodeMap, call: Call) -> Reply[Map]:
    projects = Projects(call)
    scanned = projects.one(op.project)
    imported: dict[str, list[str]] = {file: [] for file in scanned.view.files}
    importers: dict[str, list[str]] = {file: [] for file in imported}
    for file, target in scanned.view.edges():
        if file in imported and target in imported:
            imported[file].append(target)
            importers[target].append(file)
    rank = page_rank(imported)
    heading = f"The most central of {counted(len(rank), 'file')} (importers): main names"
    budget = Budget(op.budget * CHARS_PER_TOKEN - cost(heading))
    if projects.are_scanning:
        budget.spend(STILL_SCANNING)
    files, lines = [], [heading]
    for file in sorted(rank, key=lambda file: (-rank[file], scanned.is_test(file), file)):
        central = Central(file, len(importers[file]), _main_names(scanned, file, importers[file]))
        line = f"{file} ({central.importers}): {', '.join(central.names)}".rstrip(": ")
        if not budget.take(line):
            break
        files.append(central)
        lines.append(line)
    return answered(Map(len(rank), files), lines, scanning=projects.are_scanning)


def page_rank(imported: Mapping[str, Sequence[str]]) -> dict[str, float]:
    """Each file shares its rank among those that it imports. Only the order means anything."""
    rank = dict.fromkeys(imported, 1.0)
    for _ in range(_ROUNDS):
        following = dict.fromkeys(imported, 1 - _DAMPING)
        for file, targets in imported.items():
            for target in targets:
                following[target] += _DAMPING * rank[file] / len(targets)
        rank = following
    return rank


def _main_names(scanned: Scanned, file: str, importers: Sequence[str]) -> list[str]:
    """Picks a file's names that importers mention most, and then the longest definitions."""
    facts = scanned.facts(file)
    length = {d.name: d.last_line - d.line for d in facts.definitions if "." not in d.name}
    mentions: Counter[str] = Counter()
    for importer in importers[:: len(importers) // _IMPORTERS_READ + 1]:
        theirs = scanned.facts(importer)
        roots = {
            index: one.name
            for index, one in enumerate(theirs.imports)
            if any(target.file == file for target in scanned.locate(importer, one))
        }
        mentions.update(
            {
                name
                for use in theirs.uses
                if use.name.root in roots
                for name in (roots[use.name.root], *use.name.path[:1])
                if name
            }
        )
    names = [n for n in length | facts.exports if mentions[n] or (n in length and n[0] != "_")]
    return sorted(names, key=lambda n: (-mentions[n], -length.get(n, 0), n))[:_NAMES_A_FILE]
