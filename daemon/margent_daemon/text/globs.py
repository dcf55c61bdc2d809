"""Gitignore-style globs with braces, matched against paths relative to a project's root."""

import fnmatch
import functools
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from margent_daemon.text.patterns import compiled
from margent_protocol.errors import InputError
from margent_protocol.system.paths import folded

_MOST_EXPANSIONS = 256
_SPECIAL = re.compile(r"[*?\[\]\\]")
_WILDCARDS = re.compile(r"\*+|\?|\[[^\]]*\]|/")


class Glob(NamedTuple):
    """A glob without braces, and what narrows the search for it."""

    pattern: str
    folder: str  # every match lies below this; ends in a slash, or is empty
    ending: str  # every match has this at the end of its name, or of a folder's
    specificity: int


def expand(glob: str) -> list[str]:
    return list(_expanded(glob)) if "{" in glob else [glob]


@functools.lru_cache(maxsize=1_024)
def _expanded(glob: str) -> tuple[str, ...]:
    import bracex

    try:
        return tuple(bracex.expand(glob, keep_escapes=True, limit=_MOST_EXPANSIONS))
    except (bracex.ExpansionLimitException, RecursionError):
        raise InputError(f"the glob {glob!r} has over {_MOST_EXPANSIONS} alternatives") from None


def check(glob: str) -> None:
    for pattern in expand(glob):
        _regex(pattern.removeprefix("!"))


def selecting(globs: Iterable[str]) -> list[Glob]:
    """The patterns that take files in, as opposed to the `!` ones that leave some out again."""
    patterns = {p: None for glob in globs for p in expand(glob) if p and not p.startswith("!")}
    return [_described(pattern) for pattern in patterns]


def matches(globs: Sequence[str], path: str) -> bool:
    """Whether globs take in a path. As in .gitignore, the last that matches decides."""
    for glob in reversed(globs):
        for pattern in expand(glob):
            if pattern_matches(pattern.removeprefix("!"), path):
                return not pattern.startswith("!")
    return False


def pattern_matches(pattern: str, path: str) -> bool:
    return bool(_regex(folded(pattern)).search(folded(path).encode(errors="replace")))


def names_command(glob: str, commands: Iterable[str]) -> bool:
    """Whether a glob names a command. `*` is any text, and more arguments may follow."""
    return any(fnmatch.fnmatchcase(c, g) for c in commands for g in (glob, f"{glob} *"))


def overlap(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether the globs of one take in a typical file of a glob of the other.

    So `web/**` overlaps with `web/*.ts`, but not with `*.py`, which is about something else.
    """
    samples = (_sample(glob.pattern) for glob in (*selecting(ours), *selecting(theirs)))
    is_shared = (matches(ours, path) and matches(theirs, path) for path in samples)
    return set(ours) == set(theirs) or any(is_shared)


def commands_overlap(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether a command's glob of one names a typical command of a glob of the other."""
    samples = [_filled(glob) for glob in (*ours, *theirs)]
    return not set(ours).isdisjoint(theirs) or any(
        all(any(names_command(glob, [sample]) for glob in side) for side in (ours, theirs))
        for sample in samples
    )


def _sample(pattern: str) -> str:
    """A path that the pattern matches."""
    pattern = f"{pattern}*" if pattern.endswith("/") else pattern
    return _filled(pattern.lstrip("/").replace("**/", ""))


def _filled(pattern: str) -> str:
    """The pattern with a character that no glob spells out in place of each wildcard."""
    return re.sub(r"\\(.)|\*+|\?", lambda found: found[1] or "\x7f", pattern)


def literal(path: str) -> str:
    """The glob of this one file or folder, whatever characters its name has."""
    return "/" + re.sub(r"([*?\[\]\\{}])", r"\\\1", path)


def exactly(path: str) -> Glob:
    return _described(literal(path))


def _described(pattern: str) -> Glob:
    pieces = _SPECIAL.split(pattern.strip("/"))
    is_anchored = "/" in pattern.rstrip("/")
    folder = pieces[0][: pieces[0].rfind("/") + 1] if is_anchored else ""
    # A named folder or file narrows more than an extension of any length does.
    named = sum(1 for part in pattern.split("/") if part and not {"*", "?"} & set(part))
    specificity = 100 * named + len(_WILDCARDS.sub("", pattern))
    return Glob(pattern, folded(folder), folded(pieces[-1].rpartition("/")[2]), specificity)


@functools.lru_cache(maxsize=4_096)
def _regex(pattern: str) -> Any:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    # `app/[id]/page.tsx` is more often a real folder than a character class, so both match.
    readings = {pattern, re.sub(r"(?<!\\)([\[\]])", r"\\\1", pattern)}
    try:
        escaped = (f"\\{r}" if r.startswith(("#", "!")) else r for r in readings)
        regexes = [GitIgnoreSpecPattern.pattern_to_regex(reading)[0] for reading in escaped]
        return compiled("|".join(f"(?:{r})" for r in regexes if r).replace("?P<ps_d>", "") or "^$")
    except (ValueError, re.error, InputError):
        raise InputError(f"{pattern!r} is not a valid glob") from None
