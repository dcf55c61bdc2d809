"""Kills by a name that unrelated programs share."""

from collections.abc import Iterator

from margent_daemon.guard.shell.collector import Report
from margent_daemon.guard.shell.invocation import SOMETHING, Arguments, Invocation
from margent_daemon.text import lazy_regex

_SHARED = lazy_regex.regex(
    r"(?i)(?:node(?:js)?|npm|npx|pnpm|yarn|bun|deno|python[\d.]*w?|py|javaw?|ruby|perl|php|dotnet"
    r"|beam(?:\.smp)?|go|(?:ba|z|da|fi)?sh|pwsh|powershell|cmd|tmux|screen|sshd?|terminal|iterm2?"
    r"|(?:google[ -])?chrom(?:e|ium)|firefox|msedge|safari|electron|code|cursor|claude|codex"
    r"|docker(?:d| desktop)?|containerd|postgres(?:ql)?|mysqld?|mongod|)(?:\.exe)?"
)
_DECORATION = lazy_regex.regex(r"^(?:/\S*/|[\^(.*\s]+)|[$).*+\s]+$|[\[\]]|\\b")
_SIGNAL = lazy_regex.regex(r"-(?:\d+|[A-Z]{3,}\d?)")
_VALUED = "-u -U -g -G -P -s -t -F --signal --parent --pidfile --euid --uid --user"
_NARROWING = "-P --parent -F --pidfile -g -t -n --newest --help -l --list -V --version"


def is_shared(pattern: str) -> bool:
    """Whether a pattern of process names takes in a runtime, a shell, a browser or everything."""
    return any(_SHARED.fullmatch(_DECORATION.sub("", each)) for each in pattern.split("|"))


def _selects_broadly(words: tuple[str, ...]) -> bool:
    given = Arguments([word for word in words[1:] if not _SIGNAL.fullmatch(word)], _VALUED)
    return not given.has(_NARROWING) and any(map(is_shared, given.operands))


def _kill_by_name(run: Invocation, report: Report) -> None:
    if "-0" not in run.words and _selects_broadly(run.words):
        report.flag("broad-kill", run)


def _kill(run: Invocation, report: Report) -> None:
    is_looked_up = any(word.startswith(SOMETHING) for word in run.words)
    if is_looked_up and "-0" not in run.words and any(_searches(report)):
        report.flag("broad-kill", run)


def _searches(report: Report) -> Iterator[bool]:
    """Says of each search for processes so far in the line whether it was broad."""
    filters: list[bool] | None = None
    for words in report.commands:
        if words[0] in ("pgrep", "pidof"):
            yield _selects_broadly(words)
        elif words[0] == "ps":
            filters = list(map(is_shared, Arguments(words[1:], "-C").values("-C")))
        elif filters is not None and words[0] in ("grep", "egrep", "rg"):
            given = Arguments(words[1:])
            filters += [] if given.has("-v") else map(is_shared, given.operands[:1])
        elif filters is not None and words[0] == "awk" and words[-1].startswith("/"):
            filters.append(is_shared(words[-1].split("/")[1]))
    yield bool(filters and all(filters))


PROGRAMS = {"pkill": _kill_by_name, "killall": _kill_by_name, "kill": _kill}
