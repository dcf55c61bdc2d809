"""A failed command line, narrowed to the simple command and the word that its error is about."""

import functools
import posixpath
from typing import NamedTuple

from margent_daemon.sources.conversations.error_lines import Complaint, complaint_in
from margent_daemon.text.lazy_regex import regex
from margent_daemon.text.shell import commands_in

Words = tuple[str, ...]

_LINE_CHARS = 2_000
_REMEMBERED = 4_096
_HEAD_WORDS = 3
_INCIDENTAL = frozenset({"echo", "printf", "pwd", "true", "export", "set", "sleep", "which"})
# What compilers, linters and test runners say of the code, which is mended by editing it.
_ABOUT_CODE = regex(
    r"^\S+\.\w+(?::\d+|\(\d+,\d+\))|\bFAIL|[Aa]ssert|\bexpect\(|error(?:\[E| TS)\d|^(?://|#|E  )"
    r"|\b\d+ (?:errors?|fail\w*|problems?|issues?)\b|\b(?:Type|Name|Reference|Attribute)Error"
    r"|exit(?:ed with)? (?:code|status)|(?:task|command|tests?|build) failed|\*\*\* \["
)
_NAME = regex(r"[a-z][a-z:_-]*")
_TOKEN = regex(r"[^\s'\"`‘’,;()]+")
_BARE_OPTION = regex(r"option -- '?(\w)\b")
_VARYING = regex(r"(?<![\w.])/[^\s'\"]+|\d+")


class Failure(NamedTuple):
    words: Words  # of the simple command at fault
    subject: str  # the word that the error names, or ""
    complaint: Complaint | None
    key: str  # the same whenever this mistake is made

    @property
    def is_about_relative_path(self) -> bool:
        return self.complaint == "path" and self.subject[:1] not in ("", "/", "~", "$")


@functools.lru_cache(_REMEMBERED)
def failure_of(line: str, error: str) -> Failure | None:
    """Reads a failure, unless it is ordinary work such as a failing test."""
    if _ABOUT_CODE.search(error) or not (steps := steps_of(line)):
        return None
    complaint = complaint_in(error)
    tokens = [token.rstrip(":.") or token for token in _TOKEN.findall(error)]
    tokens += [f"-{letter}" for letter in _BARE_OPTION.findall(error)]
    speaker = posixpath.basename(tokens[0]) if tokens else ""
    named = [(words, _subject(words, tokens, complaint)) for words in steps]

    def blame(each: tuple[Words, str]) -> tuple[bool, ...]:
        program = program_of(each[0])
        is_absent = complaint == "missing" and program in tokens
        return program == speaker or is_absent, bool(each[1]), program != "cd"

    words, subject = max(named, key=blame)
    if complaint == "usage" and speaker in words[1:_HEAD_WORDS] and speaker != subject:
        words = words[words.index(speaker) :]  # its wrapper only passed the mistake on
    return Failure(words, subject, complaint, _key(words, subject, complaint, error))


@functools.lru_cache(_REMEMBERED)
def steps_of(line: str) -> tuple[Words, ...]:
    """Lists the simple commands that do a line's work."""
    found = commands_in(line[:_LINE_CHARS])
    return tuple(command.words for command in found if command.program not in _INCIDENTAL)


def program_of(words: Words) -> str:
    return posixpath.basename(words[0])


def head_of(words: Words) -> Words:
    """Returns a command's program and subcommands."""
    head = [program_of(words)]
    for word in words[1:_HEAD_WORDS]:
        if not _NAME.fullmatch(word):
            break
        head.append(word)
    return tuple(head)


def verb_of(words: Words) -> Words:
    """Returns the first plain word after the program, which may follow a global option."""
    return tuple(word for word in words[1 : _HEAD_WORDS + 1] if word.isalpha())[:1]


def holds(word: str, subject: str) -> bool:
    """Whether a word is the subject, a path below it, or a list or an option that includes it."""
    if word == subject or word.startswith((f"{subject}/", f"{subject}=")):
        return True
    return subject in word.split(",")


def folder_of(line: str, start: str, root: str) -> str:
    """Returns where a line's work is done after a leading `cd`, from the checkout's root."""
    steps = steps_of(line)
    if len(steps) < 2 or steps[0][0] != "cd" or len(steps[0]) != 2:
        return start
    if f"/{start}".endswith(f"/{steps[0][1].rstrip('/')}"):  # a hook reports where it ended
        return start
    return resolved(start, steps[0][1], root)


def resolved(folder: str, path: str, root: str) -> str:
    """Returns a path from the checkout's root, which is "", or else as an absolute one."""
    if path.startswith(("~", "$")):
        return path
    whole = posixpath.normpath(posixpath.join(root, folder, path))
    return "" if whole == root else whole.removeprefix(f"{root}/")


def _subject(words: Words, tokens: list[str], complaint: Complaint | None) -> str:
    if complaint is None:
        return ""
    operands = words[len(head_of(words)) :] if complaint in ("path", "refusal") else words[1:]
    operands = words[1:] if words[0] == "cd" else operands
    named = [token for token in tokens if any(holds(word, token) for word in operands)]
    if complaint == "usage" and tokens[:1] in (["usage"], ["Usage"]):
        return ""  # a synopsis names what is right
    if complaint == "usage":
        named = [token for token in named if token.startswith("-")] or named
    elif words[0] in tokens[1:] and "/" in words[0]:
        named.append(words[0])
    return named[-1] if named else ""


def _key(words: Words, subject: str, complaint: Complaint | None, error: str) -> str:
    head = head_of(words)
    if complaint == "usage" and subject:
        before = head[: head.index(subject)] if subject in head else head
        return " ".join([*before, subject])
    if complaint == "glob" and subject in words:
        option = subject if subject.startswith("-") else words[words.index(subject) - 1]
        return f"{head[0]} {option.partition('=')[0]} *"
    return f"{' '.join(head[:1] if complaint else head)}: {_VARYING.sub('#', error)}"
