"""The files, searches and commands that keep coming back, from hooks and from transcripts."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from margent_daemon.sources.conversations import command_runs, uses
from margent_daemon.sources.conversations.command_runs import Run
from margent_daemon.sources.conversations.error_lines import complaint_in
from margent_daemon.store.database import Db
from margent_protocol.operations.continuity import UseKind

_MOST_SESSIONS = 200  # of a project's history
_PROJECTS = """
SELECT project FROM (
    SELECT project FROM chat_sessions UNION SELECT project FROM chat_commands
    UNION SELECT project FROM chat_uses
) WHERE ?1 IS NULL OR project = ?1
"""
_START = "SELECT ended FROM chat_sessions WHERE project = ? ORDER BY ended DESC LIMIT 1 OFFSET ?"
_HEARD = "SELECT kind, text, session_id, at FROM chat_uses WHERE project = ?1 AND at >= ?2"
_FILES = """
SELECT file, s.id, at FROM chat_files f
JOIN chat_messages m ON m.n = f.message JOIN chat_sessions s ON s.n = f.session
WHERE f.project = ?1 AND at >= ?2 AND kind != 'tool_result_doc'
"""
_SEARCHES = """
SELECT tool, text, s.id, at FROM chat_sessions s JOIN chat_messages m ON m.session = s.n
WHERE project = ?1 AND ended >= ?2 AND at >= ?2 AND tool IN ('Grep', 'Glob')
"""


@dataclass
class Tally:
    """The uses of one thing in a project. Both counters are by session."""

    heard: Counter[str] = field(default_factory=Counter)  # by hooks
    read: Counter[str] = field(default_factory=Counter)  # in transcripts, which overlap with that
    last: str = ""
    successes: int = 0
    failures: int = 0
    is_misused: bool = False  # since it last worked

    @property
    def by_session(self) -> Counter[str]:
        return self.heard | self.read

    @property
    def works(self) -> bool | None:
        """Whether a command works as it is written, or None if no outcome is known."""
        return (
            self.successes > 0 and not self.is_misused if self.successes + self.failures else None
        )

    def add_outcome(self, run: Run, is_alone: bool) -> None:
        if run.has_worked:
            self.successes, self.is_misused = self.successes + 1, False
        else:
            self.failures += 1
            self.is_misused |= is_alone and complaint_in(run.error or "") is not None


def tallies(db: Db, only: str | None) -> Iterator[tuple[str, uses.Use, Tally]]:
    """Yields what was used in each project's latest conversations, or in one project's."""
    for (project,) in list(db.execute(_PROJECTS, (only,))):
        since = db.execute(_START, (project, _MOST_SESSIONS)).get or ""
        for use, tally in _of_project(db, project, since).items():
            yield project, use, tally


def _of_project(db: Db, project: str, since: str) -> dict[uses.Use, Tally]:
    found = defaultdict[uses.Use, Tally](Tally)

    def tally_of(kind: UseKind, text: str, at: str) -> Tally:
        tally = found[uses.Use(kind, text)]
        tally.last = max(tally.last, at)
        return tally

    for kind, text, session, at in db.execute(_HEARD, (project, since)):
        tally_of(kind, text, at).heard[session] += 1
    for file, session, at in db.execute(_FILES, (project, since)):
        tally_of("file", file, at).read[session] += 1
    for tool, pattern, session, at in db.execute(_SEARCHES, (project, since)):
        for use in uses.of_call(tool, {"pattern": pattern}):
            tally_of(*use, at).read[session] += 1
    runs = command_runs.of_project(db, project, since)
    parsed = {line: uses.of_call("Bash", {"command": line}) for line in {r.command for r in runs}}
    for run in runs:
        # Only a hook can tell which of a command's words were files.
        for use in (use for use in parsed[run.command] if use.kind != "file"):
            (tally := tally_of(*use, run.at)).read[run.session] += 1
            if use.kind == "command":
                tally.add_outcome(run, is_alone=len(parsed[run.command]) == 1)
    return found
