"""Lists in frontmatter, under the keys and in the shapes that people type."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from margent_daemon.text import lazy_regex
from margent_daemon.text.frontmatter import Document

# Keys are compared by their letters alone, and without a word from `_CLAIMING` at either end.
_SPELLINGS = {
    "files": "files file paths path",
    "creates": "creates create created new adds add newfiles filescreated filestocreate",
    "symbols": "symbols symbol functions classes",
    "routes": "routes route endpoints endpoint apiroutes apiendpoints",
    "tables": "tables table dbtables databasetables",
    "references": "references reference refs reads relatedfiles",
    "depends_on": "dependson depends dependencies dependency deps requires needs after blockedby",
    "implements": "implements spec parent",
    "supersedes": "supersedes replaces",
    "superseded_by": "supersededby replacedby",
}
_FIELDS = {key: field for field, keys in _SPELLINGS.items() for key in keys.split()}
_CLAIMING = lazy_regex.regex(
    r"(to)?(touch(es|ed)?|modif(y|ies|ied)|change[sd]?|affect(s|ed)|claim(s|ed)|own(s|ed)|edits?"
    r"|delete[sd]?|targets?)"
)
_NOTHING = {"", "none", "null", "~", "n/a", "-", "tbd"}
_NEW = lazy_regex.regex(r"new|creat|add", re.IGNORECASE)
_REMARK = lazy_regex.regex(r"\s(?:\(|[-\u2013\u2014]+\s)|:\s")
_ITEM = lazy_regex.regex(r"(?:\{[^{}]*\}|\([^()]*\)|[^,;\n])+")


def lists_in(document: Document) -> dict[str, list[str]]:
    # Between double quotes, YAML would take a Windows path's backslashes for escapes.
    slashed = {key: re.sub(r"\\+", "/", text) for key, text in document.written.items()}
    document = Document(slashed, "")
    lists = defaultdict(list)
    for key in slashed:
        if field := _field(key):
            for own, item in _items(field, document.value(key)):
                lists[own].append(item)
    return lists


def _field(key: str) -> str | None:
    letters = re.sub(r"[\W_]", "", key).lower()
    return _FIELDS.get(letters) or _FIELDS.get(_CLAIMING.sub("", letters) or "files")


def _items(field: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, list):
        for one in value:
            yield from _items(field, one)
    elif isinstance(value, dict):
        yield from _mapped(field, value)
    else:
        for typed in _split(value):
            item, *remark = _REMARK.split(typed, maxsplit=1)
            if (item := item.strip("`'\" ")).lower() not in _NOTHING:
                yield _marked(field, "".join(remark)), item


def _mapped(field: str, value: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Reads a mapping: one described item, lists by kind, or items with a remark each."""
    named = next((value[key] for key in ("path", "file", "id", "name") if key in value), None)
    if isinstance(named, str):
        if field == "routes":
            named = " ".join([*re.findall(r"\w+", str(value.get("method", ""))), named])
        elif field == "symbols" and value.get("name", named) != named:
            named = f"{named}::{value['name']}"
        yield from _items(_marked(field, str(value.get("action", ""))), named)
        return
    for key, inner in value.items():
        own = _field(key)
        if own and field == "files":
            yield from _items(own, inner)
        elif own in ("files", "creates") or isinstance(inner, list):
            yield from _items(
                own if own and field == "creates" and own != "files" else field, inner
            )
        elif field == "routes" and key.isalpha():
            yield from _items(field, f"{key} {inner}")
        else:
            yield from _items(_marked(field, str(inner)), key)


def _marked(field: str, remark: str) -> str:
    return "creates" if field == "files" and _NEW.match(remark) else field


def _split(text: str) -> list[str]:
    """Splits a scalar, or a list that YAML refused, as it does `[*.py]`."""
    text = re.sub(r"(?m)(?<!\S)#\s.*", "", text).strip()
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    return [re.sub(r"^[-*]\s+", "", item.strip()) for item in _ITEM.findall(text)]
