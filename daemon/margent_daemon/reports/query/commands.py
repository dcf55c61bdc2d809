"""The command that worked, for a question about how something is done."""

import re
import shlex
from collections import defaultdict

from margent_daemon.reports.query.question import Question
from margent_daemon.runtime.call import Call
from margent_daemon.sources.conversations import command_runs, uses
from margent_daemon.sources.conversations.command_runs import Run
from margent_daemon.text.layout import counted, one_line
from margent_daemon.text.words import stems_of
from margent_protocol.operations.search import Quotation

_ASKS_HOW = re.compile(
    r"\bhow (?:to|(?:do|can|should|did) (?:i|we|you))\b|\bcommands?\b|^run\b", re.I
)
_IMPLIED = frozenset(stems_of("run command project repo"))
_LATEST = 300  # of the runs that have a word of the question
_LONGEST_LINE = 200
_ENOUGH = 0.75  # of the question's words


def best(call: Call, question: Question) -> list[Quotation]:
    """Quotes the command with most of the question's words, and then the most sessions."""
    question = question._replace(words=[w for w in question.sought if w.stem not in _IMPLIED])
    if not (_ASKS_HOW.search(question.text) and question.words):
        return []
    # A stem may end in an "i" where its word has a "y".
    starts = [word.stem.removesuffix("i") for word in question.words]
    project = question.project or call.checkout.project.id
    by_line = defaultdict(list)
    for _, db in call.stores():
        for run in command_runs.latest_that_worked(db, project, starts, _LONGEST_LINE, _LATEST):
            by_line[run.command].append(run)
    by_command = defaultdict[str, list[Run]](list)
    for line, runs in by_line.items():
        for use in uses.of_call("Bash", {"command": line}):
            if use.kind == "command":
                by_command[use.text] += runs
    scored = [
        (share, len({run.session for run in runs}), -len(command), command)
        for command, runs in by_command.items()
        if (share := _share_in(question, command)) >= _ENOUGH
    ]
    if not scored:
        return []
    _, sessions, _, command = max(scored)
    # The shortest line has the least beside this command, and keeps what it needs.
    runs = by_command[command]
    run = min(runs, key=lambda run: len(run.command))
    folder = f", in {one_line(run.folder)}/" if run.folder else ""
    source = f"worked in {counted(sessions, 'session')}{folder}"
    return [Quotation("command", run.command, source, max(run.at for run in runs), None)]


def _share_in(question: Question, command: str) -> float:
    """Weighs a command without its prose, such as a commit's message. Flags alone do not count."""
    words = [word for word in shlex.split(command) if " " not in word]
    is_named = question.share_in(" ".join(word for word in words if not word.startswith("-")))
    return question.share_in(" ".join(words)) if is_named else 0
