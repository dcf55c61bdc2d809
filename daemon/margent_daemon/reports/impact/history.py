"""What git knows of a change: the files that usually go with it, and its lines' last commits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from margent_daemon.indexing.file_filters import LARGEST_BYTES
from margent_daemon.projects import git
from margent_daemon.projects.git import Repository
from margent_daemon.reports.impact import commits
from margent_daemon.reports.impact.subjects import Subject
from margent_daemon.runtime.cache import Cache
from margent_daemon.runtime.call import Call
from margent_daemon.sources.code import parser
from margent_daemon.text.layout import gist
from margent_daemon.text.redaction import redact
from margent_protocol.operations.alerts import Commit
from margent_protocol.operations.impact import CoChange

_COMMITS_READ = 3_000
_CHANGES_COUNTED = 20  # of each file, since habits change
_LEAST_TOGETHER = 2
_LEAST_FOR_USUAL = 3  # twice is mostly chance
_MOST_USUAL = 5
_COMMITS_SHOWN = 3
_SUBJECT_CHARS = 100
_CHECKOUTS_KEPT = 8

_Changes = dict[str, list[tuple[str, ...]]]  # for each file, the files of its last commits


class _KeptChanges(Cache[_Changes]):
    """The changes up to a checkout's HEAD, by root."""


def co_changes(call: Call, subjects: Sequence[Subject]) -> list[CoChange]:
    """Lists the other readable files that changed with a subject repeatedly, likeliest first."""
    scanned = subjects[0].scanned
    repository = git.at(scanned.view.checkout.root)
    if not repository or not (head := commits.head(repository)):
        return []
    try:
        kept = call.core.state(_KeptChanges, _CHECKOUTS_KEPT)
        version = head, git.is_shallow(repository)
        changes = kept.get(repository.root, version, lambda: (_read(repository, head), 1))
    except git.Unanswered:
        return []
    then = commits.staged_renames(repository)
    now = {old: new for new, old in then.items()}
    found = []
    for subject in subjects:
        own = changes.get(then.get(subject.file, subject.file), [])
        found += [
            CoChange(now.get(file, file), scanned.name, together, len(own), subject.file)
            for file, together in Counter(file for files in own for file in files).items()
            if together >= _LEAST_TOGETHER
        ]
    best: dict[str, CoChange] = {}
    for one in sorted(found, key=lambda one: (-likelihood(one), one.file)):
        best.setdefault(one.file, one)
    for subject in subjects:
        best.pop(subject.file, None)
    return [one for one in best.values() if not scanned.view.on_disk.why_excluded(one.file)]


def likelihood(one: CoChange) -> float:
    """The chance that it changes next time too. Two of two count for less than nine of ten."""
    return one.together / (one.changes + 2)


def usual(found: Sequence[CoChange]) -> list[CoChange]:
    """Keeps those that were in at least half of a subject's changes."""
    often = [one for one in found if one.together >= max(_LEAST_FOR_USUAL, one.changes / 2)]
    return often[:_MOST_USUAL]


def last_commits(subject: Subject) -> list[Commit]:
    """Lists the last commits to change a symbol, wherever uncommitted edits have moved it."""
    repository = git.at(subject.scanned.view.checkout.root)
    if subject.is_whole or not repository:
        return []
    file = commits.staged_renames(repository).get(subject.file, subject.file)
    spans = _committed_spans(repository, file, subject)
    return [
        Commit(commit.id, commit.date, gist(redact(commit.subject), _SUBJECT_CHARS))
        for commit in (commits.of_lines(repository, file, spans) if spans else [])[:_COMMITS_SHOWN]
    ]


def _committed_spans(repository: Repository, file: str, subject: Subject) -> list[tuple[int, int]]:
    """Finds the symbol at HEAD by parsing, since `git diff` would run the repository's filters."""
    text = git.run(repository.root, "cat-file", "blob", f"HEAD:{file}")
    if not text or len(text) > LARGEST_BYTES:
        return []
    facts = parser.facts_in(subject.file, text.removeprefix("\ufeff"))
    return [(d.first_line, d.last_line) for d in facts.definitions if d.name in subject.symbols]


def _read(repository: Repository, head: str) -> _Changes:
    if not (latest := commits.latest(repository, head, _COMMITS_READ)):
        raise git.Unanswered("git gave no commits")  # so that the next question tries again
    return _by_file(latest)


def _by_file(newest_first: Iterable[commits.Entry]) -> _Changes:
    """Files each commit under its files, by the names that they have at the newest."""
    changes: _Changes = defaultdict(list)
    today: dict[str, str | None] = {}  # None where another file has taken the name since
    for commit in newest_first:
        files = tuple(filter(None, (today.get(file, file) for file in commit.files)))
        for file in files:
            if len(changes[file]) < _CHANGES_COUNTED:
                changes[file].append(files)
        moved = {old: today.get(new, new) for new, old in commit.renames.items()}
        today |= dict.fromkeys(commit.renames) | moved
    return dict(changes)
