"""The `key: value` block at the top of a Markdown file.

People write it by hand, and it is often not valid YAML. So each key is read by itself, and one
that YAML refuses is taken as it was written.
"""

import re
from typing import Any, NamedTuple

from margent_daemon.text import plain_yaml
from margent_protocol.errors import InputError

_OPENING = re.compile(r"\s*---+[ \t]*\n")
_CLOSING = re.compile(r"^[ \t]*---+[ \t]*$|^\.\.\.$", re.MULTILINE)
_KEY = re.compile(r"([ \t]*)[\"']?(\w[\w-]*)[\"']?[ \t]*:(?!//)(.*)")


class Document(NamedTuple):
    written: dict[str, str]  # by key in lower case: all that follows its colon
    body: str

    def value(self, key: str) -> Any:
        """Returns a key's text, or lists and mappings of text, but no number or date."""
        if not (written := self.written.get(key)):
            return ""
        try:
            return plain_yaml.loads(f"key: {written}")["key"]
        except ValueError:
            return written.strip()

    def text(self, key: str) -> str:
        """Returns a key's value on one line, or "" if the key is missing."""
        value = self.value(key)
        return " ".join((value if isinstance(value, str) else self.written[key]).split())


def split(text: str) -> Document:
    """Splits off the frontmatter. A ruled line followed by prose is none."""
    if not (opening := _OPENING.match(text)):
        return Document({}, text)
    closing = _CLOSING.search(text, opening.end())
    lines = text[opening.end() : closing.start() if closing else None].split("\n")
    first = next((line for line in lines if line.strip()[:1] not in ("", "#")), None)
    if not _KEY.match(first or "") and "".join(lines).strip():
        return Document({}, text)
    if not closing:
        raise InputError("its frontmatter has no closing `---`")
    return Document(_by_key(lines), text[closing.end() :])


def _by_key(lines: list[str]) -> dict[str, str]:
    """Groups lines by key. One indented further than the first key continues the last."""
    parts: dict[str, list[str]] = {}
    current: list[str] = []
    margin = None
    for line in lines:
        key = _KEY.match(line)
        if key and (margin is None or len(key[1]) <= margin):
            margin = len(key[1])
            current = parts[key[2].lower()] = [key[3]]
        elif not line.startswith("#"):
            current.append(f" {line.expandtabs(2)}")  # YAML wants it indented, and without tabs
    return {key: "\n".join(own).strip(" \t") for key, own in parts.items()}
