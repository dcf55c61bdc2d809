"""From one rule file to the memory that it stands for."""

import os
import re
from pathlib import PurePath
from typing import NamedTuple

from margent_daemon.projects.registry import Checkout
from margent_daemon.sources.memory.anchors import freshness, passages
from margent_daemon.sources.memory.body import Anchor, Imported, MemoryBody
from margent_daemon.sources.memory.rule_files import scopes
from margent_daemon.sources.memory.rule_files.formats import AUTO_MEMORY, RuleFile
from margent_daemon.text import frontmatter
from margent_daemon.text.frontmatter import Document
from margent_daemon.text.layout import gist, printable
from margent_protocol.errors import InputError

MOST_CHARS = 100_000

_GLOB_KEYS = ("globs", "applyto", "paths", "glob")
_TRUE = ("true", "yes", "on")
_TERM_CHARS = 120
_SUMMARY_CHARS = 1_000
_QUOTED_CHARS = 200
_TITLE = re.compile(r"# +(\S.*)\n")
# Lines that only lead to other files: `@AGENTS.md`, and the entries of the auto-memory's index.
_INCLUSION = re.compile(r"@\S+")
_INDEX_LINE = re.compile(r"#.*|[-*] +\[[^\]]*\]\([^)]*\.md\).*")
_KINDS_OF_AUTO_MEMORY = {"user": "preference", "project": "fact", "reference": "fact"}


class Draft(NamedTuple):
    body: MemoryBody
    warning: str = ""


def draft_of(file: RuleFile, checkout: Checkout) -> Draft:
    """Reads a rule file into a memory. Raises InputError with the reason to skip it."""
    text = _text(file, checkout)
    document = frontmatter.split(text)
    title, value = _titled(file, document)
    summary = gist(document.text("description"), _SUMMARY_CHARS)
    written = next(filter(None, (document.written.get(key, "").strip() for key in _GLOB_KEYS)), "")
    paths, unusable = scopes.scope_of(written, file.folder)
    always = file.format.always or document.text("alwaysapply").lower() in _TRUE
    always = always and not (paths or unusable)
    if always and file.folder:
        paths = (scopes.everything_in(file.folder),)
    is_agents = file.format is AUTO_MEMORY
    body = MemoryBody(
        kind=_KINDS_OF_AUTO_MEMORY.get(_type(document), "rule") if is_agents else "rule",
        term=gist(title, _TERM_CHARS),
        value=value,
        origin="agent" if is_agents else "person",
        source=file.name,
        source_project=None if is_agents else checkout.project.id,
        anchor=Anchor(file.name, (passages.Passage(passages.fingerprint(text)),)),
        paths=paths,
        cues=(summary,) if summary else (),
        imported=Imported(file.format.name, always, summary or None),
    )
    if not unusable:
        return Draft(body)
    fate = "" if paths else ", so only hints bring it"
    return Draft(body, f"cannot use the glob {gist(', '.join(unusable), _QUOTED_CHARS)}{fate}")


def _text(file: RuleFile, checkout: Checkout) -> str:
    if not file.name.isprintable():
        raise InputError("its name is not printable UTF-8")
    # A cloned repository must not be able to put any file of this machine before the agent.
    if file.format is not AUTO_MEMORY and checkout.relative(os.path.realpath(file.path)) is None:
        raise InputError("it is a link to a file outside the project")
    try:
        text = freshness.read(file.path)
    except freshness.Unreadable as why:
        raise InputError(f"it {why}") from None
    if len(text) > MOST_CHARS:
        raise InputError(f"it is over the limit of {MOST_CHARS:,} characters")
    return text


def _titled(file: RuleFile, document: Document) -> tuple[str, str]:
    """Splits a rule file's text into its term and its value."""
    body = printable(document.body).strip()
    if not body:
        raise InputError(f"it has no text{' below its frontmatter' if document.written else ''}")
    pointer = _INDEX_LINE if file.format is AUTO_MEMORY else _INCLUSION
    if all(map(pointer.fullmatch, filter(None, map(str.strip, body.split("\n"))))):
        raise InputError("it only points to other files")
    if name := document.text("name") or document.text("title"):
        return name, body
    if heading := _TITLE.match(body):
        return heading[1], body[heading.end() :].strip()
    return _named_after(file), body


def _named_after(file: RuleFile) -> str:
    path = PurePath(file.name)
    if file.format is AUTO_MEMORY or ".+" in file.format.place:
        stem = path.parent.name if path.stem == "RULE" else path.stem
        return stem.removesuffix(".instructions")
    return file.name  # every folder's AGENTS.md has the same stem


def _type(document: Document) -> str:
    nested = document.value("metadata")
    given = nested.get("type") if isinstance(nested, dict) else None
    return given if isinstance(given, str) else document.text("type")
