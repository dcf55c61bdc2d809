"""What one spec or plan claims, spelled so that claims can be compared."""

import os
import posixpath
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from margent_daemon.indexing.file_filters import against_size
from margent_daemon.text import globs, lazy_regex
from margent_daemon.text.decoder import text_of
from margent_daemon.text.frontmatter import Document
from margent_daemon.workflow.specs.fields import lists_in
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.system.paths import slashed

_FINISHED = lazy_regex.regex(
    r"\W*(done|completed?|finished|implemented|shipped|merged|released|closed|archived"
    r"|super[sc]eded|replaced|obsolete|deprecated|abandoned|cancell?ed|rejected|withdrawn)\b",
    re.IGNORECASE,
)
_PARAMETER = lazy_regex.regex(r"\$?\{[^}]*\}|<[^>]*>|\[[^\]]*\]+|(?<=/):\w+")
_LINES = lazy_regex.regex(r"(:|#L)\d+(-L?\d+)?$")
ANY_METHOD = "ANY"

# Opens each file that `spec dispatch` writes. Such a file is no spec, and may be replaced.
DISPATCHED = "<!-- Written by `margent spec dispatch` from "


class Symbol(NamedTuple):
    name: str
    file: str  # empty when none was given

    def __str__(self) -> str:
        return f"{self.file}::{self.name}" if self.file else self.name


class Route(NamedTuple):
    shape: str  # its path, without the names of parameters
    method: str
    typed: str


@dataclass(frozen=True, eq=False)
class Spec:
    file: str  # relative to the folder that is checked
    id: str
    title: str
    is_finished: bool
    files: list[str]  # paths and globs that it changes, relative to the project's root
    creates: list[str]
    references: list[str]
    symbols: list[Symbol]
    routes: list[Route]
    tables: list[str]
    depends_on: list[str]
    implements: list[str]
    supersedes: list[str]


def parse(document: Document, file: str, folder: Path, root: Path) -> Spec:
    lists = lists_in(document)
    beside = (folder / file).parent

    def paths(field: str) -> list[str]:
        return [_path(one, beside, root) for typed in lists[field] for one in globs.expand(typed)]

    status = document.text("status") or document.text("state")
    spec = Spec(
        file=file,
        id=document.text("id"),
        title=document.text("name") or document.text("title"),
        is_finished=bool(_FINISHED.match(status) or lists["superseded_by"]),
        files=paths("files"),
        creates=paths("creates"),
        references=[
            _path(typed.partition("#")[0], beside, root)
            for typed in lists["references"]
            if re.fullmatch(r"(?!\w+://)[^\s#]*(/|\.[a-z])\S*", typed)  # not a link or a ticket
        ],
        symbols=[_symbol(typed, beside, root) for typed in lists["symbols"]],
        routes=[route for typed in lists["routes"] for route in _routes(typed)],
        tables=[re.sub(r'^(public|dbo|main)\.|["`\[\]]', "", t.lower()) for t in lists["tables"]],
        depends_on=lists["depends_on"],
        implements=lists["implements"],
        supersedes=lists["supersedes"],
    )
    for path in filter(is_glob, spec.files + spec.creates + spec.references):
        globs.check(path)
    return spec


def is_glob(path: str) -> bool:
    """Whether a path is a glob. Brackets alone make none: `app/[id]/page.tsx` is a file."""
    return "*" in path or "?" in path


def _path(typed: str, beside: Path, root: Path) -> str:
    """Reads a path from the root, unless it only makes sense from the spec's own folder."""
    path = posixpath.normpath(_LINES.sub("", typed))
    if path.startswith(f"{root.as_posix()}/"):
        return slashed(os.path.relpath(path, root))
    is_local = not os.path.exists(root / path) and os.path.exists(beside / path)
    if is_local or path.startswith("../"):
        return slashed(os.path.relpath(beside / path, root))
    return path.lstrip("/")


def _symbol(typed: str, beside: Path, root: Path) -> Symbol:
    placed = re.fullmatch(r"([^:#]+\.[a-z]+)(?:::?|#)(.+)", typed)
    name = re.sub(r"::|#", ".", placed[2] if placed else typed).partition("(")[0].strip()
    return Symbol(name, _path(placed[1], beside, root) if placed else "")


def _routes(typed: str) -> list[Route]:
    parts = re.fullmatch(r"((?:[A-Za-z*]+(?:[|/][A-Z]+)*\s+)*)(.*)", typed)
    assert parts
    shape = _PARAMETER.sub("{}", "/" + parts[2].lstrip("/")).partition("?")[0].rstrip("/")
    methods = re.findall(r"\w+", parts[1].upper().replace("ALL", ANY_METHOD)) or [ANY_METHOD]
    return [Route(shape, method, typed) for method in methods]


def read(path: Path) -> str:
    try:
        if not path.is_file():
            raise NotFoundError(f"there is no file {path}")
        if reason := against_size(path.stat().st_size):
            raise InputError(f"{path.name} cannot be read: {reason}")
        return text_of(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}") from None
