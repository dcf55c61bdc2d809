"""`.gitignore` and `.margentignore` files."""

import functools
import os
import re
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from margent_daemon.indexing.file_filters import LARGEST_BYTES
from margent_daemon.text.decoder import text_of
from margent_daemon.text.patterns import compiled
from margent_protocol.errors import InputError

GIT, MARGENT = NAMES = (".gitignore", ".margentignore")
LONGEST_LINE = 1_000

_CHARS_AT_ONCE = 10_000  # RE2 refuses a larger set of patterns than fits its memory
_WILDCARD_CHARS = 8  # what one takes of it
# Git knows these, and pathspec does not.
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": " \t",
    "digit": "0-9",
    "lower": "a-z",
    "punct": ":-@!-.{-~[-`",
    "space": " \t",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_NAMED_CLASS = re.compile(rf"\[:({'|'.join(_CLASSES)}):\]")


class IgnoreList(NamedTuple):
    file: str  # as it is shown
    folder: str  # that it governs; ends in a slash, or is empty
    spec: Any


def read(path: str, file: str, folder: str) -> tuple[IgnoreList, ...]:
    """Reads an ignore file, if there is one."""
    try:
        if not os.path.isfile(path):
            return ()
        with open(path, "rb") as opened:
            specs = _specs(opened.read(LARGEST_BYTES))
        return tuple(IgnoreList(file, folder, spec) for spec in specs)
    except OSError:
        return ()


def against(lists: Sequence[IgnoreList], path: str) -> str | None:
    """Says why a path is ignored. The last list that speaks decides; folders end in `/`."""
    for file, folder, spec in reversed(lists):
        found = spec.check_file(path[len(folder) :])
        if found.include is not None:
            pattern = spec.patterns[found.index].pattern.strip()
            return f"{file} lists `{pattern}`" if found.include else None
    return None


@functools.lru_cache(maxsize=256)
def _specs(data: bytes) -> list[Any]:
    from pathspec import GitIgnoreSpec

    text = _NAMED_CLASS.sub(lambda found: _CLASSES[found[1]], text_of(data))
    parts: dict[int, list[str]] = {}
    chars = 0
    for line in filter(is_pattern, text.split("\n")):
        chars += len(line) + _WILDCARD_CHARS * sum(map(line.count, "?*["))
        parts.setdefault(chars // _CHARS_AT_ONCE, []).append(line)
    return [*map(GitIgnoreSpec.from_lines, parts.values())]


def is_pattern(line: str) -> bool:
    """Whether a line is a valid pattern. Git passes over the others."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    if len(line) > LONGEST_LINE:
        return False
    if "[" in line:  # `re` warns that it may one day read `[[` otherwise; git will not
        warnings.filterwarnings("ignore", "Possible (nested )?set", FutureWarning, "pathspec")
    try:
        regex = GitIgnoreSpecPattern(line).regex
        if regex and "[" in line:
            compiled(str(regex.pattern))  # RE2, which will match it, is stricter about classes
    except (ValueError, re.error, InputError):
        return False
    return regex is not None
