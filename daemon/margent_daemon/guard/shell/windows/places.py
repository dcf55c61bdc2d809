"""Windows' paths and variables, and what deleting or writing there means."""

import re
from collections.abc import Iterable

from margent_daemon.guard.shell import files
from margent_daemon.guard.shell.analysis import Folders
from margent_daemon.guard.shell.collector import Report
from margent_daemon.guard.shell.invocation import UNKNOWN, Invocation
from margent_daemon.text import lazy_regex

_DRIVE = lazy_regex.regex(r"(?://\?/)?([A-Za-z]):(?:/|$)")
_SYSTEM_FOLDER = r"Windows|Program Files(?: \(x86\))?"
_VITAL = lazy_regex.regex(
    rf"/[a-z](?:/(?:{_SYSTEM_FOLDER}|Windows/System32|ProgramData|Users(?:/[^/]+)?))?(?:/[*.]+)?",
    re.IGNORECASE,
)
_SYSTEM = lazy_regex.regex(rf"/[a-z]/(?:{_SYSTEM_FOLDER})/(?!Temp/)", re.IGNORECASE)


def variable(name: str, place: Folders) -> str:
    """The usual value of an environment variable."""
    temp = place.temp[0] if place.temp else UNKNOWN + name
    known = {
        **dict.fromkeys(("HOME", "USERPROFILE", "HOMEPATH"), place.home),
        **dict.fromkeys(("TEMP", "TMP", "TMPDIR"), temp),
        **dict.fromkeys(("SYSTEMROOT", "WINDIR"), "C:/Windows"),
        "HOMEDRIVE": "",
        "APPDATA": f"{place.home}/AppData/Roaming",
        "LOCALAPPDATA": f"{place.home}/AppData/Local",
        "SYSTEMDRIVE": "C:",
        "PROGRAMFILES": "C:/Program Files",
        "PROGRAMDATA": "C:/ProgramData",
        "CLAUDE_PROJECT_DIR": place.root or UNKNOWN + name,
    }
    return known.get(name.upper(), UNKNOWN + name)


def spelled(word: str, place: Folders) -> str:
    """A path as Git Bash spells it: `C:\\shop` is `/c/shop`."""
    word = word.replace("\\", "/")
    if word == "~" or word.startswith("~/"):
        return place.home + word[1:]
    return f"/{drive[1].lower()}/{word[drive.end() :]}" if (drive := _DRIVE.match(word)) else word


def paths_of(words: Iterable[str], run: Invocation, place: Folders) -> list[str]:
    return run.paths([spelled(word, place) for word in words])


def program_of(word: str) -> str:
    """A program's name as the rules know it: `C:\\bin\\Git.exe` is `git`."""
    return re.sub(r"\.(?:exe|cmd|com)$", "", re.split(r"[\\/]", word)[-1].lower())


def delete(run: Invocation, report: Report, words: Iterable[str], *, is_recursive: bool) -> None:
    for path in paths_of(words, run, report.place):
        if is_recursive and _VITAL.fullmatch(path):
            report.flag("delete-vital", run)
            continue
        if _SYSTEM.match(path):
            report.flag("system-file", run)
        files.delete(run, report, [path], is_recursive=is_recursive)


def write(
    run: Invocation, report: Report, words: Iterable[str], text: str, *, is_appended: bool = False
) -> list[str]:
    """Judges putting text into files, and returns their paths."""
    targets = paths_of((w for w in words if w.lower() != "nul"), run, report.place)
    if any(map(_SYSTEM.match, targets)):
        report.flag("system-file", run)
    files.write(run, report, targets)
    report.insert(run, targets, text, "" if is_appended else None)
    report.contents.update(dict.fromkeys(targets, text))
    return targets
