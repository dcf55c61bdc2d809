"""The section that each line of a file stands in, and what the line sets, as checksums.

One reading serves every format, and files that no parser would accept: a section is opened by a
heading, a `[title]`, a YAML document, or a line with more deeply indented ones under it.
"""

import re
import zlib
from array import array
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

TOP = 0  # the section of a line that stands under nothing

_PROSE = ("md", "mdx", "mdc", "markdown", "rst", "adoc", "txt", "")
_TITLED = ("ini", "toml", "cfg", "conf", "cnf", "config", "service", "properties", "txt", "")
_LABEL_LINES = 40  # of an unnamed section, among which its name is looked for
_SENTENCE_WORDS = 5

_HEADING = re.compile(r"(#{1,6}|={1,6}) ").match
_IS_UNDERLINE = re.compile(r"([=~^-])\1{2,}\s*$").match
_TITLE = re.compile(r"\[\[?[^\[\]]+\]\]?(?=\s*(?:[#;].*)?$)").match
_LABEL = re.compile(r"""[-\s{"']*(?:name|id|key|title|label|env|environment)["']?\s*[:=]""", re.I)
_KEY = re.compile(r"[-*|\s]*([^=:|>(]{1,80})[=:|>(]").match
_REMARKS = ("#", "//", "/*", ";", "<!--")


class Outline(NamedTuple):
    """Checksums of a file's sections and keys, with an item for each line."""

    sections: "array[int]"
    keys: "array[int]"  # equal for lines that set the same thing, to whatever value
    sentences: bytes  # 1 for a line that makes sense without its section
    parents: dict[int, int]  # for each section that has a line
    openers: "array[int]"  # the sections that lines would open, with or without a line under them

    def encloses(self, outer: int, inner: int) -> bool:
        for _ in self.parents:  # bounded, since checksums could collide into a circle
            if inner in (outer, TOP):
                break
            inner = self.parents.get(inner, TOP)
        return inner == outer


def outline_of(lines: Sequence[str], file_name: str) -> Outline:
    """Reads lines that are not blank."""
    suffix = PurePath(file_name).suffix[1:].lower()
    outline = Outline(array("I"), array("I"), b"", {TOP: TOP}, array("I"))
    sentences = bytearray()
    opened: list[tuple[int, int]] = []  # each open section's depth and checksum, outermost first
    for line, (depth, header) in zip(lines, _headers(lines, suffix), strict=True):
        while depth is not None and opened and opened[-1][0] >= depth:
            opened.pop()
        section = opened[-1][1] if opened else TOP
        if section not in outline.parents:
            outline.parents[section] = opened[-2][1] if len(opened) > 1 else TOP
        if depth is not None and header:
            opened.append((depth, _checksum(header, section)))
            outline.openers.append(opened[-1][1])
        words, key = line.split(None, _SENTENCE_WORDS), _KEY(line)
        is_sentence = suffix in _PROSE and len(words) >= _SENTENCE_WORDS and "=" not in line
        opening = words[:2] if is_sentence or words[:1] in (["-"], ["*"]) else words[:1]
        outline.sections.append(section)
        outline.keys.append(_checksum(key[1] if key else "".join(opening)))
        sentences.append(is_sentence)
    return outline._replace(sentences=bytes(sentences))


def _headers(lines: Sequence[str], suffix: str) -> Iterator[tuple[int | None, str]]:
    """Each line's depth, and the name of the section that it would open.

    Headings and titles are below zero. A line without a depth neither opens nor closes one.
    """
    is_prose, is_yaml, is_fenced = suffix in _PROSE, suffix in ("yml", "yaml"), False
    for at, line in enumerate(lines):
        text = line.strip()
        indent = 2 * (len(line) - len(line.lstrip()))
        is_fenced ^= is_prose and text.startswith(("```", "~~~"))
        if is_prose and not is_fenced and (level := _heading_level(lines, at)):
            yield level - 10, text
        elif suffix in _TITLED and (title := _TITLE(text)):
            yield -1, title[0] + (_label(lines, at) if text.startswith("[[") else "")
        elif is_yaml and text == "---":
            yield -1, _label(lines, at)
        elif text.startswith(_REMARKS) or (text.startswith(")") and text.endswith((":", "{"))):
            yield None, ""
        elif text == "{":
            is_item = not at or lines[at - 1].rstrip().endswith((",", "[", "}"))
            yield (indent, text + _label(lines, at)) if is_item else (None, "")
        elif text.startswith(("- ", "* ")):  # a list may stand as deep as its key
            label = _label(lines, at) if is_yaml and not _LABEL.match(text) else ""
            yield indent + 1, label or text
        else:
            yield indent, text if text.endswith((":", "{")) or not is_prose else ""


def _heading_level(lines: Sequence[str], at: int) -> int:
    if heading := _HEADING(lines[at]):
        return len(heading[1])
    underline = _IS_UNDERLINE(lines[at + 1]) if at + 1 < len(lines) else None
    if underline and len(underline[0]) >= len(lines[at].rstrip()):
        return 1 + "=-~^".index(underline[1])
    return 0


def _label(lines: Sequence[str], at: int) -> str:
    """The line that names an item of a list, a repeated table or a document."""
    is_indented = not lines[at].lstrip().startswith(("[", "---"))
    depth = len(lines[at]) - len(lines[at].lstrip())
    for line in lines[at + 1 : at + _LABEL_LINES]:
        text = line.lstrip()
        if len(line) - len(text) <= depth if is_indented else line.startswith(("[", "---")):
            break
        if _LABEL.match(text):
            return text.rstrip(", ")
    return ""


def _checksum(text: str, start: int = 0) -> int:
    return zlib.crc32("".join(text.split()).encode(errors="replace"), start)
