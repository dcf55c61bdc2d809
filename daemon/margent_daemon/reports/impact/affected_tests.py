"""The tests to run, those that exercise a change most directly first.

Behind a barrel file or a shared helper, every test is equally near. What tells them apart is the
names and words that they share with the change and its direct users, and past commits.
"""

import math
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from margent_daemon.indexing.project_files import Excluded
from margent_daemon.reports.impact.dependents import Place, Reached, Spread
from margent_daemon.reports.impact.history import likelihood, usual
from margent_daemon.reports.impact.subjects import Subject
from margent_daemon.reports.impact.suites import holds_tests
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code.discovery import language_of
from margent_daemon.sources.code.graph.symbols import last_part
from margent_daemon.sources.code.queries.names import name_around
from margent_daemon.sources.code.queries.projects import Scanned
from margent_daemon.text.layout import counted
from margent_daemon.text.words import STOP_WORDS, stems_of
from margent_protocol.operations.impact import AffectedTest, CoChange

# What each sign adds to a test's score, at most.
_CHANGED, _NAMED_AFTER = 100.0, 10.0
_USES, _FURTHER, _NAMED_AFTER_USER, _MAY_USE = 1.0, 0.5, 0.5, 0.3
_CO_CHANGE, _NAMES, _TITLE = 2.0, 1.0, 1.0
_OF_A_USER = 0.5  # the weight of a direct user's name, beside one of the change's own
_MOST_USERS = 40
_MOST_SEARCHED = 400  # tests, for names
_IDENTIFIER = re.compile(r"[\w$]{3,}")
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]*")
_UNTELLING = {*STOP_WORDS, "test", "spec", "index", "init", "mod", "main", "util"}


@dataclass
class _Test:
    reason: str
    score: float = 0.0
    remarks: list[str] = field(default_factory=list)


def ranked(
    call: Call, subjects: Sequence[Subject], spread: Spread, co_changes: Sequence[CoChange]
) -> list[AffectedTest]:
    tests: dict[Place, _Test] = {}
    for place, reason, score in _signs(subjects, spread, usual(co_changes)):
        tests.setdefault(place, _Test(reason)).score += score
    for one in co_changes:
        if test := tests.get((subjects[0].scanned, one.file)):
            test.score += _CO_CHANGE * likelihood(one)
    reached = [row for row in spread.certain.items() if row[1].depth == 1]
    users = dict([row for row in reached if not row[0][0].is_test(row[0][1])][:_MOST_USERS])
    names = _names(subjects, users)
    titles = {name: weight / 2 for name, weight in names.items()}
    titles |= {_title(file): _OF_A_USER for _, file in users}
    titles |= {name: 1.0 for one in subjects for name in (_title(one.file), *one.symbols)}
    _score_titles(tests, titles)
    named: dict[Place, Counter[str]] = {}
    for place in _best_first(tests):
        call.end_if_cancelled()
        if not holds_tests(*place, text := _text(*place)):
            del tests[place]
        elif len(named) < _MOST_SEARCHED:
            named[place] = Counter(filter(names.__contains__, _IDENTIFIER.findall(text)))
    _score_names(tests, named, names)
    return [
        AffectedTest(file, scanned.name, ", ".join([test.reason, *test.remarks]))
        for scanned, file in _best_first(tests)
        for test in [tests[scanned, file]]
    ]


def _signs(
    subjects: Sequence[Subject], spread: Spread, usual_files: Sequence[CoChange]
) -> Iterator[tuple[Place, str, float]]:
    """Yields each sign that a test is affected. A test's first one is given as the reason."""
    home = subjects[0].scanned
    present = [one.file for one in subjects if not one.is_deleted]
    yield from (((home, file), "changed", _CHANGED) for file in present if home.is_test(file))
    for test in {test for one in subjects for test in _named_after(home, one.file)}:
        yield (home, test), "named after it", _NAMED_AFTER
    direct = sorted((at for at, one in spread.certain.items() if one.depth == 1), key=_order)
    yield from ((at, "uses it", _USES) for at in direct if at[0].is_test(at[1]))
    for one in usual_files:
        if home.is_test(one.file):
            what = "it" if len(subjects) == 1 else one.changed
            reason = f"changed with {what} {one.together} times"
            yield (home, one.file), reason, 0.0
    for at, reached in spread.certain.items():
        if reached.depth > 1 and at[0].is_test(at[1]):
            yield at, f"{counted(reached.depth, 'step')} away", _FURTHER / reached.depth
    for scanned, file in direct:
        is_barrel = not scanned.facts(file).definitions
        for test in () if is_barrel or scanned.is_test(file) else _named_after(scanned, file):
            yield (scanned, test), f"named after {file}", _NAMED_AFTER_USER
    yield from ((at, "may use it", _MAY_USE) for at in spread.possible if at[0].is_test(at[1]))


def _names(subjects: Sequence[Subject], users: Mapping[Place, Reached]) -> dict[str, float]:
    """Weighs the names that the change defines, and those of the definitions that use it."""
    names = {name: _OF_A_USER for at, one in users.items() for name in _holders(at, one)}
    for one in subjects:
        defined = (d.name for d in one.scanned.facts(one.file).definitions if "." not in d.name)
        public = (name for name in defined if not name.startswith("_"))
        names |= dict.fromkeys(map(last_part, one.symbols or public), 1.0)
    return names


def _holders(place: Place, reached: Reached) -> set[str]:
    """The top-level definitions of a direct user that use the change, or what it imports of it."""
    facts = place[0].facts(place[1])
    roots = {at for at, one in enumerate(facts.imports) if one.line in reached.lines}
    firsts = (use.lines[0] for use in facts.uses if use.name.root in roots and use.lines)
    around = (name_around(facts, line) for line in {*reached.lines, *firsts})
    return {name.partition(".")[0] for name in around if name}


def _score_titles(tests: Mapping[Place, _Test], names: Mapping[str, float]) -> None:
    """Scores the words of a test's file name: `batching` is a word of `httpBatchLink`."""
    by_weight = sorted(names, key=names.__getitem__)
    weights = {stem: names[name] for name in by_weight for stem in stems_of(name)}
    words = {at: set(stems_of(_title(at[1]))) - _UNTELLING for at in tests}
    spread = Counter(word for own in words.values() for word in own)
    for at, own in words.items():
        shared = sum(weights.get(word, 0) * _rarity(spread[word], len(tests)) for word in own)
        tests[at].score += _TITLE * shared / max(len(own), 1)


def _score_names(
    tests: Mapping[Place, _Test], named: Mapping[Place, Counter[str]], weights: Mapping[str, float]
) -> None:
    """Scores the names in a test's text, strings included. Rare and repeated ones count most."""
    spread = Counter(name for counts in named.values() for name in counts)
    for at, counts in named.items():
        worth = {
            name: weights[name] * _rarity(spread[name], len(named)) * count / (count + 1)
            for name, count in counts.items()
            if at[1] not in at[0].defining(name)  # the test's own namesake
        }
        worth |= {name: worth[name] / 4 for name in worth if _PLAIN_WORD.fullmatch(name)}
        total = sum(worth.values())
        tests[at].score += _NAMES * 2 * total / (total + 1)
        telling = [name for name in worth if not _PLAIN_WORD.fullmatch(name)]
        if telling and tests[at].reason.endswith(" away"):
            tests[at].remarks.append(f"names {max(telling, key=worth.__getitem__)}")


def _rarity(having: int, total: int) -> float:
    """From 1, for what one test has, to nearly 0 for what all have."""
    return math.log((total + 1) / having) / math.log(total + 1)


def _named_after(scanned: Scanned, file: str) -> Sequence[str]:
    language = language_of(file)
    return language.tests_for(file, scanned.view.tree) if language else ()


def _title(file: str) -> str:
    return posixpath.splitext(posixpath.basename(file))[0]


def _text(scanned: Scanned, file: str) -> str:
    try:
        return scanned.view.on_disk.text(file)
    except Excluded:
        return ""


def _order(place: Place) -> tuple[str, str]:
    return place[1], place[0].name


def _best_first(tests: Mapping[Place, _Test]) -> list[Place]:
    return sorted(tests, key=lambda at: (-round(tests[at].score, 9), _order(at)))
