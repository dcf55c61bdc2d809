"""The programs of Windows, from whichever shell they are run."""

import base64
import re
from collections.abc import Sequence
from itertools import pairwise

from margent_daemon.guard.shell import paths
from margent_daemon.guard.shell.collector import Report
from margent_daemon.guard.shell.expansion import Scope
from margent_daemon.guard.shell.invocation import SOMETHING, Arguments, Invocation
from margent_daemon.guard.shell.windows import cmd, places
from margent_daemon.guard.shell.windows.powershell import PowerShell
from margent_daemon.guard.shell.windows.values import Walk
from margent_daemon.text import lazy_regex

_HOST_VALUED = ("executionpolicy", "ep", "windowstyle", "inputformat", "outputformat", "version")
_DESTRUCTIVE = {
    "disk-overwrite": lazy_regex.regex(r"format (?:.* )?(?:[a-z]:|/[a-z]/)(?: |$)"),
    "disk-change": lazy_regex.regex(r"diskpart|(?:vssadmin|wbadmin) delete|wsl --unregister"),
    "system-change": lazy_regex.regex(
        r"(?:reg|sc) delete|(?:schtasks|bcdedit|net user) (?:.* )?/+delete|shutdown /+[rsp]\b"
    ),
}
_PROGRAMS = frozenset(
    "powershell pwsh cmd robocopy wsl taskkill format diskpart vssadmin wbadmin reg sc schtasks"  # noqa: SIM905
    " bcdedit net shutdown".split()
)


def judge(run: Invocation, walk: Walk, report: Report, scope: Scope) -> str | None:
    """Judges a program. For a shell it returns what that would print, and otherwise None."""
    if (program := places.program_of(run.words[0])) not in _PROGRAMS:
        return None
    rest = run.words[1:]
    for rule, pattern in _DESTRUCTIVE.items():
        if pattern.match(" ".join([program, *rest]).lower()):
            report.flag(rule, run)
    match program:
        case "powershell" | "pwsh":
            return _powershell(run, walk, report, scope)
        case "cmd":
            cmd.script(_after_switch(rest) or run.stdin, walk, report, scope)
            return SOMETHING
        case "robocopy":
            _robocopy(run, report)
        case "taskkill":
            for switch, name in pairwise(rest):
                if _switch(switch) == "im":
                    walk.native(run._replace(words=("pkill", places.program_of(name))), scope)
        case "wsl":
            given = Arguments(rest, "-d --distribution -u --user --cd", in_front=True)
            if given.operands:
                return walk.native(run._replace(words=tuple(given.operands)), scope)
    return None


def _switch(word: str) -> str | None:
    """A switch's name. Git Bash needs its slash doubled."""
    found = re.fullmatch(r"(?://?|-)([A-Za-z]+)(?::.*)?", word)
    return found[1].lower() if found else None


def _after_switch(words: Sequence[str]) -> str:
    at = next((at for at, word in enumerate(words) if _switch(word) in ("c", "k")), len(words))
    if len(line := words[at + 1 :]) == 1:
        return line[0]
    return " ".join(f'"{word}"' if " " in word else word for word in line)


def _powershell(run: Invocation, walk: Walk, report: Report, scope: Scope) -> str:
    rest, text, scope = list(run.words[1:]), run.stdin, scope.child()
    while rest and (name := _switch(rest[0].replace("--", "-", 1))):
        del rest[0]
        if "command".startswith(name) or "file".startswith(name):
            break
        if name == "ec" or "encodedcommand".startswith(name):
            rest = [_decoded("".join(rest[:1]), run, report)]
            break
        if name == "wd" or (name.startswith("wo") and "workingdirectory".startswith(name)):
            scope.cwd = run.path(places.spelled("".join(rest[:1]), report.place))
            del rest[:1]
        elif any(each.startswith(name) for each in _HOST_VALUED):
            del rest[:1]
    if rest and rest[0].lower().endswith(".ps1"):
        text = report.contents.get(run.path(places.spelled(rest[0], report.place)), "")
    elif rest not in ([], ["-"]):
        text = " ".join(rest)
    return "\n".join(PowerShell(walk, report, scope).script(text, run))


def _decoded(encoded: str, run: Invocation, report: Report) -> str:
    try:
        return base64.b64decode(encoded, validate=True).decode("utf-16-le")
    except ValueError:
        report.flag("download-to-shell", run)
        return SOMETHING


def _robocopy(run: Invocation, report: Report) -> None:
    named = [word for word in run.words[1:] if not _switch(word) or word.lower() == "/tmp"]
    switches = set(map(_switch, run.words[1:]))
    folders = places.paths_of(named[:2], run, report.place)
    if len(folders) < 2 or "l" in switches:
        return
    if switches & {"mov", "move"}:
        report.note("deleted", run, folders[:1])
        if paths.is_vital(folders[0], report.place):
            report.flag("move-vital", run)
    if switches & {"mir", "purge"} and not paths.is_disposable(folders[1], report.place):
        report.flag("sync-delete", run)
