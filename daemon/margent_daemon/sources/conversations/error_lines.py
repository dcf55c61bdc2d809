"""The line of a command's output that tells its error, and what that line complains of."""

import re
from typing import Literal

from margent_daemon.text.layout import one_line
from margent_daemon.text.lazy_regex import regex

Complaint = Literal["usage", "glob", "syntax", "missing", "path", "refusal"]

_END_CHARS = 4_000  # read at each end of an output
_END_LINES = 15
_PIPED_END_LINES = 3
_LINE_CHARS = 400

_WRONG = r"(?:unknown|unrecogni[sz]ed|unexpected|invalid|illegal|unsupported|bad|no such|missing)"
_PART = (
    r"(?:option|flag|switch|argument|(?:sub-?)?command|choice|operand|parameter|primary|predicate"
    r"|(?:json )?field|column|table)s?\b"
)
_RUNNABLE = r"(?:command|script|task|recipe|target|module|package|executable|dependency)"
_COMPLAINTS: dict[Complaint, re.Pattern[str]] = {
    "glob": regex(r"no matches found|: no match\b|no matches for wildcard"),
    "usage": regex(
        rf"{_WRONG} (?:\w+ )?{_PART}|{_PART}.{{0,40}} (?:not (?:defined|recogni[sz]ed|supported)"
        r"|doesn't exist|is unknown|(?:is|are) required|cannot be used)|requires an? (?:arg|value)"
        r"|(?:too many|too few|not enough) arg|(?:accepts|requires|takes) .{0,20}\d arg"
        r"|is not an? [\w-]+ command|^usage:"
    ),
    "syntax": regex(
        r"bad substitution|(?:syntax|parse) error near|unexpected eof while|event not found"
        r"|unmatched [\"'`]|unrecognized token|unterminated .{0,12}(?:command|quote)|bad pattern"
    ),
    "missing": regex(
        rf"{_RUNNABLE}\b.{{0,60}} not found|: not found$|no module named|is not installed"
        rf"|(?:cannot|can't|could not|couldn't) (?:find|load) (?:\w+ )?{_RUNNABLE}"
        rf"|(?:missing|unknown|no such|no) {_RUNNABLE}s?\b|no rule to make|not recognized as"
    ),
    "path": regex(
        r"no such file or directory|did not match any file|not in the working tree|enoent"
        r"|(?:file|directory|path) (?:or directory )?(?:not found|does not exist)"
        r"|not a git repository|no [\w. ]{1,30} (?:found|files in)"
        r"|(?:could not|couldn't|cannot|can't) (?:find|open|locate) "
    ),
    "refusal": regex(
        r"permission denied|not (?:permitted|allowed)|refus(?:ing|es) to|(?:is|are) ignored"
        r"|must be (?:run|set)|is not set|externally.managed"
        r"|\b(?:use|run) .{1,60} (?:instead|first)"
    ),
}
_COLOURS = regex(r"\x1b\[[0-9;?]*[A-Za-z]")
_PREAMBLE = regex(r"Exit code:? -?\d+$|(?:\[[\w:-]+\] )?[$>+] |(?i:warning|hint|note|tip)\b")
_ERROR_WORD = regex(
    r"(?i)(?<![\w-])(?:\w*error|\w+exception|fatal|panic|fail(?:ed)?|err!)(?![\w-])"
)
_ERROR_START = regex(r"(?i)(?:[\w.-]+:? )?(?:\w*error|fatal|err!)[: ]|" + f"{_WRONG} {_PART}")
_SPEAKER = regex(r"(?:\S*/)?([\w.()+-]+):(?! *\d+[:-] ?$)")
_SHELLS = frozenset({"sh", "bash", "-bash", "zsh", "dash", "fish", "(eval)"})
_HIDES_STATUS = regex(r"[|;\n]")
_PROGRAM = regex(r"(?:^|[|;&\n(])[ \t]*(?:\w+=\S* +)*(?:[^\s|;&(]*/)?([\w.+-]+)")
_WORD = regex(r"[\w./*@-]+")
_QUOTED = regex(r"['\"`]([^\s'\"`]+)['\"`]")
_SHOWS_TEXT = regex(
    r"(?:^|[;&\n(]) *(?:cat|bat|head|tail|less|sed|awk|[ef]?grep|rg|ag|jq|echo|printf|curl"
    r"|journalctl|git (?:show|log|diff|grep|blame)|\w+ logs?)\b"
)


def error_line(command: str, output: str, has_failed: bool) -> str | None:
    """Returns the line that tells a command's error, even if a pipe hid its exit status."""
    if not (has_failed or _HIDES_STATUS.search(command)):
        return None
    lines = _ends_of(output, _END_LINES if has_failed else _PIPED_END_LINES)
    if has_failed:
        told = [line for line in lines if complaint_in(line) and not line.startswith((" ", "\t"))]
        told.sort(key=lambda line: line.lower().startswith("usage:"))
        told = told or [line for line in lines if _ERROR_WORD.search(line)] or lines
    else:
        told = [line for line in lines if _is_own_error(command[:_END_CHARS], line, lines)]
    if not told:
        return None
    is_heading = told[0].endswith(":")  # of a list, whose first item says what it is about
    at = lines.index(told[0])
    return one_line(" ".join(lines[at : at + 2]) if is_heading else told[0])


def complaint_in(line: str) -> Complaint | None:
    """Tells which kind of wrong invocation an error line speaks of, if any."""
    lowered = line[:_LINE_CHARS].lower()
    return next((kind for kind, signs in _COMPLAINTS.items() if signs.search(lowered)), None)


def _ends_of(output: str, count: int) -> list[str]:
    """Returns an output's first and last lines, without echoed commands and advice."""
    if len(output) > 2 * _END_CHARS:
        start, end = output[:_END_CHARS], output[-_END_CHARS:]
        output = start.rpartition("\n")[0] + "\n" + end.partition("\n")[2]
    lines = [_whole_words(line) for line in _COLOURS.sub("", output).splitlines()]
    lines = [line for line in lines if line and not _PREAMBLE.match(line)]
    return lines if len(lines) <= 2 * count else lines[:count] + lines[-count:]


def _whole_words(line: str) -> str:
    """Shortens a line between words, since redaction would not know half of a secret."""
    return (line if len(line) <= _LINE_CHARS else line[:_LINE_CHARS].rpartition(" ")[0]).rstrip()


def _is_own_error(command: str, line: str, lines: list[str]) -> bool:
    """Whether a line comes from the command itself, and not from text that it displays."""
    speaker = _SPEAKER.match(line)
    if speaker and speaker[1] in _SHELLS.union(_PROGRAM.findall(command)) and complaint_in(line):
        if speaker[1] not in _SHELLS or not _SHOWS_TEXT.search(command):
            return True
        return not {*_WORD.findall(line[speaker.end() :])}.isdisjoint(_WORD.findall(command))
    if speaker and speaker[1] in command.split() and line == lines[0]:  # behind a wrapper
        return complaint_in(line) == "usage" and not _SHOWS_TEXT.match(command)
    if not _ERROR_START.match(line):
        return False
    if not _SHOWS_TEXT.search(command):
        return True
    is_about_it = any(quoted in command.split() for quoted in _QUOTED.findall(line))
    return is_about_it and line == lines[0] and complaint_in(line) is not None
