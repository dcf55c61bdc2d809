"""One simple command with its words expanded, and the reading of its options."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from margent_protocol.system.paths import for_shell

# Private-use characters stand for what is only known at run time. They survive being piped,
# assigned and parsed again, as in `bash -c "$(curl ...)"`.
UNKNOWN = "\ue000"
FETCHED = UNKNOWN + "\ue001"  # downloaded or decoded
SOMETHING = UNKNOWN + "…"
FROM_GIT = SOMETHING + "\ue002"  # followed by what git printed


def shown(word: str) -> str:
    word = re.sub(rf"{FROM_GIT}\S*", SOMETHING, word) if FROM_GIT in word else word
    return word.replace(FETCHED, SOMETHING).replace(UNKNOWN, "$")


def resolved(cwd: str, word: str) -> str:
    """Makes a path absolute, unless it starts with an unknown part."""
    word = for_shell(word)
    path = posixpath.normpath(word if word.startswith(UNKNOWN) else posixpath.join(cwd, word))
    if path.startswith("/"):
        return "/" + path.lstrip("/")
    return path if path.startswith(UNKNOWN) else SOMETHING


class Arguments:
    """Options in any order, bundled or not. `valued` names those that take a value."""

    def __init__(self, words: Sequence[str], valued: str = "", *, in_front: bool = False) -> None:
        """With `in_front`, options end at the first operand, as a wrapper's do."""
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        takes_value, rest = valued.split(), iter(words)
        for word in rest:
            if word == "--":
                self.operands += rest
            elif word.startswith("--") or word in takes_value:
                name, equals, value = word.partition("=")
                is_next = name in takes_value and not equals
                self.options.append((name, next(rest, "") if is_next else value))
            elif word.startswith("-") and word != "-":
                for at, letter in enumerate(word[1:], 2):
                    if f"-{letter}" in takes_value:
                        self.options.append((f"-{letter}", word[at:] or next(rest, "")))
                        break
                    self.options.append((f"-{letter}", ""))
            else:
                self.operands += [word, *rest] if in_front else [word]

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self.options if name in wanted]

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    @property
    def is_rehearsal(self) -> bool:
        values = self.values("--dry-run --dryrun --help --what-if --pretend")
        return bool(values) and values[-1].lower() not in ("none", "false", "0")


class Invocation(NamedTuple):
    words: tuple[str, ...]
    cwd: str
    stdin: str = ""
    is_remote: bool = False  # on another machine or in a container

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""

    def arguments(self, valued: str = "", *, in_front: bool = False) -> Arguments:
        return Arguments(self.words[1:], valued, in_front=in_front)

    def path(self, word: str) -> str:
        return resolved(self.cwd, word)

    def paths(self, words: Sequence[str]) -> list[str]:
        return [self.path(word) for word in words if word not in ("", "-")]
