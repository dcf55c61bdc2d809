"""A command line as the guard and the rules for commands need it."""

import functools
import os
import re
from collections.abc import Iterator, Sequence

from margent_daemon.guard import shell
from margent_daemon.guard.shell import Analysis, Folders
from margent_daemon.guard.shell.invocation import UNKNOWN
from margent_daemon.guard.shell.windows import places
from margent_daemon.text.shell import Shell

_LONGEST_PATH = 4_096  # the system opens none that is longer
_MOST_LEADING_WORDS = 8  # options between a program and its subcommand
_VARIABLE_FOLDER = re.compile(r'\$\{?(?!(?:HOME|PWD|TMPDIR)\b)([A-Za-z_]\w*)\}?"?/', re.ASCII)
_POWERSHELL_FOLDER = re.compile(r"(?i)(\$(?!pwd\b)(?:env:)?(\w+))[\\/]")
_SOME_FOLDER = "/…"


@functools.lru_cache(maxsize=2)  # one hook asks twice
def analysed(line: str, place: Folders, language: Shell = "Bash") -> Analysis:
    whole = shell.analyse(line, place, language)
    written, deleted, read = map(_possible, (whole.written, whole.deleted, whole.read))
    inserted = tuple(each for each in whole.inserted if _possible([each.path]))
    return whole._replace(written=written, deleted=deleted, read=read, inserted=inserted)


def written_in_unknown_folders(line: str, place: Folders, language: Shell = "Bash") -> list[str]:
    """Lists writes of which only the end is known: `> $APP/.env` gives `/…/.env`."""
    if language == "Bash":
        names = _VARIABLE_FOLDER.findall(line)
    else:
        found = _POWERSHELL_FOLDER.findall(line)
        names = [whole for whole, name in found if UNKNOWN in places.variable(name, place)]
    if not names:
        return []
    assumed = "".join(f"{name}='{_SOME_FOLDER}'\n" for name in dict.fromkeys(names))
    written = _possible(shell.analyse(assumed + line, place, language).written)
    return [path for path in written if path.startswith(f"{_SOME_FOLDER}/")]


def moved(analysis: Analysis) -> set[str]:
    """Returns the deleted paths that are kept under another name."""

    def named_by(program: str) -> set[str]:
        runs = (words for words in analysis.commands if os.path.basename(words[0]) == program)
        return {os.path.basename(word.rstrip("/")) for words in runs for word in words[1:]}

    names = named_by("mv") - named_by("rm")
    return {path for path in analysis.deleted if os.path.basename(path) in names}


def simple_commands(analysis: Analysis) -> list[str]:
    """Spells each command as written, and as a glob would: `/bin/git -C x push`, `git push`."""
    return [*dict.fromkeys(text for words in analysis.commands for text in _spellings(words))]


def _spellings(words: Sequence[str]) -> Iterator[str]:
    yield " ".join(words)
    for at in range(1, min(len(words), _MOST_LEADING_WORDS) + 1):
        yield " ".join([os.path.basename(words[0]), *words[at:]])
        if not any(word.startswith("-") for word in words[at - 1 : at + 1]):
            return  # neither an option nor its value


def _possible(paths: Sequence[str]) -> tuple[str, ...]:
    return tuple(path for path in paths if len(path) <= _LONGEST_PATH and "\0" not in path)
