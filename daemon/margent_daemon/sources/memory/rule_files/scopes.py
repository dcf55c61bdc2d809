"""From globs as people write them in frontmatter to Margent's, which are those of .gitignore.

YAML is no help here: to it `*.ts` is an alias, `!a` a tag and `{a,b}` a mapping.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from margent_daemon.text import globs, lazy_regex
from margent_protocol.errors import InputError

MOST_GLOBS = 200

_NOTHING = frozenset({"", "~", "null", "none", "false"})
_COMMENT = lazy_regex.regex(r"(?:^|[ \t])#.*", re.MULTILINE)
_LIST_MARKS = lazy_regex.regex(r"\A[|>][+-]?$|^[ \t]*-(?:[ \t]|$)", re.MULTILINE)
_BRACKETED = lazy_regex.regex(
    r"\[(?!\.*\w+\]/|[\w-]+\]\S)(.*)\]", re.DOTALL
)  # but not `[id]/[slug]`
_ITEM = lazy_regex.regex(r"(?:\{(?:[^{}\n]|\{[^{}\n]*\})*\}|[^,;\n])+")  # braces keep their commas
_QUOTES = "\"'`“”‘’ \t"
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\+(?![\\\[\](){}])", "/"),  # src\**\*.cs
        (r"(?<=[{,]) +| (?=[,}])", ""),  # *.{ts, tsx}
        (r"@?\(([\w.-]+(?:\|[\w.-]+)+)\)", lambda found: "{" + found[1].replace("|", ",") + "}"),
        (r"\{([\w.-]+)\}", r"\1"),  # *.{ts}
        (r"(?<![^/!])\*\*(?=[^/*])", "**/*"),  # src/**.ts
        (r"^(!?)\./", r"\1/"),
    )
]


class Scope(NamedTuple):
    paths: tuple[str, ...]
    unusable: list[str]  # as they were written


def scope_of(written: str, folder: str) -> Scope:
    """The globs in a frontmatter value, for a file that is about `folder`."""
    return _scope(list(dict.fromkeys(_items(written))), folder, _respelt)


def listed(items: list[str]) -> Scope:
    """Reads globs that are already apart, and written as Margent's."""
    return _scope([item.strip() for item in items if item.strip()], "", str)


def _scope(items: list[str], folder: str, respelt: Callable[[str], str]) -> Scope:
    if len(items) > MOST_GLOBS:
        raise InputError(f"it has over {MOST_GLOBS} globs")
    paths = {item: _below(folder, respelt(item)) for item in items}
    unusable = [item for item, glob in paths.items() if not _is_usable(glob)]
    usable = tuple(dict.fromkeys(glob for item, glob in paths.items() if item not in unusable))
    if usable and not globs.selecting(usable):
        usable = (everything_in(folder), *usable)  # it names only what to leave out
    return Scope(usable, unusable)


def everything_in(folder: str) -> str:
    return f"{globs.literal(folder)}/**" if folder else "**"


def _items(written: str) -> Iterator[str]:
    text = _LIST_MARKS.sub("", _COMMENT.sub("", written)).strip(_QUOTES + "\n")
    if listed := _BRACKETED.fullmatch(text):
        text = listed[1]
    for item in _ITEM.findall(text):
        words = item.split()
        are_several = "{" not in item and all("*" in word for word in words)
        for glob in words if are_several else [item]:
            if glob.strip(_QUOTES).lower() not in _NOTHING:
                yield glob.strip(_QUOTES)


def _respelt(glob: str) -> str:
    for pattern, replacement in _SPELLINGS:
        glob = pattern.sub(replacement, glob)
    return glob


def _below(folder: str, glob: str) -> str:
    """Puts a nested file's folder before its glob, unless the glob names it already."""
    if glob.startswith("!"):
        return "!" + _below(folder, glob.lstrip("!"))
    if not folder or glob.lstrip("/").startswith(f"{folder}/"):
        return glob
    is_anchored = "/" in glob.rstrip("/")
    return f"{globs.literal(folder)}/{glob.lstrip('/') if is_anchored else f'**/{glob}'}"


def _is_usable(glob: str) -> bool:
    """Whether a glob can match. An editor's variable, such as `${input:file}`, cannot."""
    try:
        globs.check(glob)
    except InputError:
        return False
    return "${" not in glob and "../" not in glob and glob.count("{") == glob.count("}")
