"""What a tool call looked at, searched for or ran. Pure functions."""

import itertools
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from margent_daemon.text import shell
from margent_protocol.operations.continuity import UseKind


class Use(NamedTuple):
    kind: UseKind
    text: str  # a file is named as the call named it


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_LONGEST_LINE = 4_000  # the grammar takes quadratic time to recover from some errors
_LONGEST_USE = 200  # anything longer is a script or a message, and will not come back
_MOST_USES = 50

_TOOLS: Mapping[str, tuple[UseKind, str]] = {
    **dict.fromkeys(("Read", "Edit", "MultiEdit", "Write"), ("file", "file_path")),
    "NotebookEdit": ("file", "notebook_path"),
    "Grep": ("search", "pattern"),
    "Glob": ("search", "pattern"),
}
COUNTED_TOOLS = frozenset({*_TOOLS, *shell.SHELLS})
# Each searcher's options that take a value, which is then not the pattern.
_CONTEXT = "-A -B -C -m --after-context --before-context --context --max-count "
_GREP = _set(_CONTEXT + "-d -D --include --exclude --exclude-dir --max-depth")
_RIPGREP = _set(
    _CONTEXT + "-g -t -T -j -M -r -E -d --glob --iglob --type --type-not --type-add --threads"
    " --max-columns --max-depth --max-filesize --replace --encoding --sort --color"
)
_FD = _set("-e -t -d -E -S --extension --type --max-depth --exclude --size")
_SEARCHERS = {
    **dict.fromkeys(("grep", "egrep", "fgrep", "ugrep"), _GREP),
    **dict.fromkeys(("ag", "ack"), _set(_CONTEXT + "-G --ignore --ignore-dir")),
    **dict.fromkeys(("fd", "fdfind"), _FD),
    "rg": _RIPGREP,
}
_FIND_TESTS = _set("-name -iname -path -ipath -regex -iregex")
_VIEWERS = _set("cat head tail less more bat nl sed Get-Content gc")
_WRAPPERS = _set("sudo env time timeout nice nohup command xargs")
_INTERPRETERS = _set("python node ruby perl php bash sh zsh bun")
_INLINE_CODE = _set("-c -e -pe -ne -p -r --eval")
# These tell nothing about a project.
_COMMONPLACE = _set(
    "ls pwd echo printf true false test sleep wc sort uniq cut tr awk tee which mkdir touch rm cp"
    " mv chmod set exit date read margent"
    " Get-ChildItem gci dir Get-Location Test-Path Write-Host Write-Output New-Item Remove-Item"
    " Copy-Item Move-Item Set-Content Add-Content Start-Sleep"
)


def of_call(tool: str, given: Mapping[str, Any]) -> list[Use]:
    kind, field = _TOOLS.get(tool, ("command", "command"))
    value = given.get(field)
    if not isinstance(value, str) or len(value) > _LONGEST_LINE:
        return []
    if tool == "PowerShell":
        value = _as_bash(value)
    plain = [Use(kind, value)] if tool in _TOOLS else []
    found = _of_line(value) if tool in shell.SHELLS else plain
    return list(dict.fromkeys(filter(_could_recur, found)))[:_MOST_USES]


def _as_bash(line: str) -> str:
    """A line of plain PowerShell commands as Bash would have it. Nothing for one with more."""
    return "" if re.search(r"[`$@(){}]", line) else line.replace("\\", "/")


def _could_recur(use: Use) -> bool:
    is_short = use.kind == "file" or len(use.text) <= _LONGEST_USE
    return is_short and bool(use.text.strip()) and use.text.isprintable()


def _of_line(line: str) -> Iterator[Use]:
    folder = ""
    for written in shell.commands_in(line):
        command = _unwrapped(written)
        program, arguments = command.program, command.words[1:]
        if program == "git" and "grep" in (
            arguments[:1] + (arguments[1:3] if "-C" in arguments else ())
        ):
            program, arguments = "grep", arguments[arguments.index("grep") + 1 :]
        if program in ("cd", "Set-Location"):
            folder = os.path.join(folder, *arguments[:1])
        elif command.is_piped_into:
            continue  # it only filters another command's output
        elif program in _SEARCHERS:
            yield from (Use("search", text) for text in _patterns(arguments, _SEARCHERS[program]))
        elif program == "find":
            pairs = itertools.pairwise(arguments)
            yield from (Use("search", text) for test, text in pairs if test in _FIND_TESTS)
        elif program in _VIEWERS:
            names = (word for word in arguments if not word.startswith("-"))
            yield from (Use("file", os.path.join(folder, name)) for name in names)
        elif program not in _COMMONPLACE and not _holds_code(command):
            yield Use("command", shlex.join(command.words))


def _unwrapped(command: shell.Command) -> shell.Command:
    """Drops the wrappers around a command: `timeout 60 pytest` is `pytest`."""
    if command.program not in _WRAPPERS:
        return command

    def is_wrapping(word: str) -> bool:
        return word in _WRAPPERS or "=" in word or word[:1] in "-{0123456789"

    words = tuple(itertools.dropwhile(is_wrapping, command.words[1:])) or ("true",)
    is_filter = command.is_piped_into and command.program != "xargs"
    return command._replace(words=words, is_piped_into=is_filter)


def _holds_code(command: shell.Command) -> bool:
    if any(each.operator.startswith("<<") for each in command.redirections):
        return True
    return any(
        os.path.basename(word).rstrip("0123456789.") in _INTERPRETERS and after in _INLINE_CODE
        for word, after in itertools.pairwise(command.words)
    )


def _patterns(arguments: Sequence[str], valued: frozenset[str]) -> list[str]:
    """Returns a search's patterns: those given with `-e`, or else the first operand."""
    named: list[str] = []
    operands: list[str] = []
    words = iter(arguments)
    for word in words:
        # The last of a bundle of short options may take the next word.
        option = f"-{word[-1]}" if word[:1] == "-" and word[1:].isalpha() else word
        if word == "--":
            operands += words
        elif word in ("-f", "--file", "--files"):
            return []
        elif word[:2] in valued and len(word) > 2:
            continue  # with its value attached, as in `-tpy`
        elif option in valued:
            next(words, None)
        elif option in ("-e", "--regexp"):
            named.append(next(words, ""))
        elif word.startswith("--regexp="):
            named.append(word.partition("=")[2])
        elif not word.startswith("-"):
            operands.append(word)
    return named or operands[:1]
