"""The rules that a shell command gets: those that name it, and those of the files it touches."""

import functools
import glob
import itertools
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence

from margent_daemon.guard import command_line, judge
from margent_daemon.guard.known_site import KnownSite
from margent_daemon.guard.shell.analysis import Insertion
from margent_daemon.hook_events import edits, file_rules
from margent_daemon.hook_events.entries import LABEL
from margent_daemon.hook_events.ledger import Ledger
from margent_daemon.hook_events.payload import Event, Response
from margent_daemon.runtime.call import Call
from margent_daemon.sources.memory import by_command
from margent_daemon.text.layout import gist
from margent_protocol.system.paths import from_shell

_MOST_FILES = 30  # of those changed, and again of those read
_MOST_INSERTIONS = 100
_QUOTED_CHARS = 80


def give(call: Call, event: Event, ledger: Ledger, response: Response) -> None:
    if not event.command:
        return
    analysis = judge.analysis_of(KnownSite(call), event.command, event.shell)
    named = by_command.matching(call, command_line.simple_commands(analysis))
    changed = file_rules.touching(
        call, _files([*analysis.written, *analysis.deleted]), is_unseen=True
    )
    read = file_rules.touching(call, _files(analysis.read))

    acting = {m.revision: (m, f"`{m.pattern}` matches a command") for m in named}
    acting |= file_rules.reasons_of(changed)
    may_hold = event.name == "PreToolUse"
    if may_hold and (refusal := _refusal(call, changed, analysis.inserted)):
        ledger.record(refusal.entries)
        response.denials.append(refusal.text)
        return
    held = {
        revision: (match, "denied a command")
        for revision, (match, _) in acting.items()
        if may_hold and match.holds and not ledger.was_read(revision)
    }
    others = [
        reason
        for revision, reason in (file_rules.reasons_of(read) | acting).items()
        if not (revision in held or ledger.has_shown(revision))
    ]
    if not (held or others):
        return
    ranked = [*held.values(), *sorted(others, key=lambda reason: reason[0].rank)]
    subject = "this command" if named else file_rules.names_of([*changed, *read])
    if held:
        header = f"Not run yet: read these {LABEL} for {subject}, then run the command again."
    else:
        header = f"{LABEL} for {subject}:"
    block = file_rules.fitted(call, header, ranked, must_fit=len(held))
    ledger.record(block.entries)
    if held:
        call.commit()  # a hold that cannot be recorded would deny every retry too
        response.denials.append(block.text)
    else:
        response.context.append(block.text)


def _refusal(
    call: Call, changed: list[file_rules.Touch], inserted: Sequence[Insertion]
) -> file_rules.Block | None:
    """Words the denial of a command that writes what a file's ban forbids."""
    guarded = [touch for touch in changed if any(match.forbids for match in touch.matches)]
    by_file = defaultdict(list)
    for insertion in inserted[:_MOST_INSERTIONS] if guarded else ():
        for file in _files([insertion.path]):
            by_file[call.path(file)].append(insertion)
    for touch in (touch for touch in guarded if touch.file.path in by_file):
        texts = functools.partial(_before_and_after, touch.file.path, by_file[touch.file.path])
        banned, added = file_rules.broken_bans(touch, texts)
        if banned:
            quoted, name = gist(added, _QUOTED_CHARS), file_rules.names_of([touch])
            header = f"Not run: this command adds `{quoted}` to {name}, which is forbidden."
            reasons = [(match, "denied a command") for match in banned]
            return file_rules.fitted(call, f"{header} {LABEL}:", reasons, must_fit=len(banned))
    return None


def _before_and_after(path: str, insertions: Sequence[Insertion]) -> tuple[str, str]:
    is_overwritten = any(each.replaced is None for each in insertions)
    gone = [edits.current_text(path)] if is_overwritten else [e.replaced or "" for e in insertions]
    return "\n".join(gone), "\n".join(each.text for each in insertions)


def _files(paths: Sequence[str]) -> list[str]:
    found = (file for path in dict.fromkeys(paths) for file in _meant_by(path))
    return [*dict.fromkeys(itertools.islice(found, _MOST_FILES))]


def _meant_by(path: str) -> Iterator[str]:
    """Returns the files that a word means. Only a name's glob is expanded, in one folder."""
    folder, name = os.path.split(from_shell(path))
    matches = glob.iglob(os.path.join(glob.escape(folder), name))
    yield next(matches, path)
    yield from matches
