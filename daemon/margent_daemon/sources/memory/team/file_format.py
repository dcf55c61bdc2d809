"""A memory as a Markdown file, and back.

A file sets only what is named here. So it cannot choose an instance or a project, become global,
or touch a setting.
"""

import base64
import json
import re
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from margent_daemon.sources.memory import fields
from margent_daemon.sources.memory.anchors.passages import Passage
from margent_daemon.sources.memory.body import Anchor, MemoryBody, split_source
from margent_daemon.sources.memory.rule_files import scopes
from margent_daemon.text import frontmatter, lazy_regex
from margent_daemon.text.frontmatter import Document
from margent_daemon.text.layout import gist, printable
from margent_protocol.errors import InputError
from margent_protocol.messages import suggesting
from margent_protocol.operations.memory import Add

_TEXTS = ("kind", "term", "category", "source", "forbid", "polarity")
_LISTS = ("paths", "commands", "cues")
_KEYS = ("id", *_TEXTS, *_LISTS, "hold", "weight", "anchor")
_SWITCH = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)
_ID = lazy_regex.regex(r"[0-9a-hjkmnp-tv-z]{12}")
_CONFLICT = lazy_regex.regex(r"^(?:<{7}|>{7})(?: .*)?$", re.MULTILINE)
_TITLE = lazy_regex.regex(r"# +(\S.*)\n\s*(?=\S)")
_PLAIN = lazy_regex.regex(r"\w[\w ./*()-]*(?<! )")  # YAML reads it back as it is
_NO_CHARACTER = lazy_regex.regex(r"[\0\ud800-\udfff]")
_LIST_MARK = lazy_regex.regex(r"^\s*- +")
_QUOTED_CHARS = 60


class Parsed(NamedTuple):
    id: str | None
    body: MemoryBody


def written(id_: str, body: MemoryBody) -> str:
    lines = [f"id: {id_}"]
    texts = {key: getattr(body, key) for key in _TEXTS}
    lines += [f"{key}: {_scalar(text)}" for key, text in texts.items() if text]
    for key in _LISTS:
        if items := getattr(body, key):
            lines += [f"{key}:", *(f"  - {_scalar(item)}" for item in items)]
    if body.hold:
        lines.append("hold: true")
    if body.weight != 1:
        lines.append(f"weight: {body.weight:g}")
    if body.anchor:
        packed = msgspec.msgpack.encode([*map(msgspec.structs.astuple, body.anchor.passages)])
        lines.append(f"anchor: {base64.b64encode(packed).decode()}")
    return "\n".join(["---", *lines, "---", "", body.value, ""])


def parsed(text: str, stem: str, project: str) -> Parsed:
    """Reads a team file into a memory. Raises InputError with the reason to skip it."""
    from margent_protocol import catalogue

    if marker := _CONFLICT.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        raise InputError(f"it has conflict markers, from line {line}")
    document = frontmatter.split(text)
    _refuse_misspelt_keys(document)
    given: dict[str, Any] = {key: _text(document, key) for key in _TEXTS}
    given = {key: value for key, value in given.items() if value}
    given |= {key: given[key].lower() for key in given.keys() & {"kind", "polarity"}}
    given |= {key: _items(document, key) for key in _LISTS}
    value = re.sub(r"(?m)(?<![ \t])[ \t]+$", "", printable(document.body)).strip()
    if "term" not in given and (heading := _TITLE.match(value)):
        given["term"], value = heading[1], value[heading.end() :]
    given = {"kind": "fact", "term": re.sub("[-_]", " ", stem)} | given | _traits(document)
    given["value"] = fields.required("text", value)
    try:
        catalogue.build(Add, given)  # the same limits as for what is typed
    except InputError as error:
        raise InputError(str(error).removeprefix("add: ")) from None
    if given["kind"] == "preference":
        raise InputError("a preference is personal; make its kind `rule`")
    given["forbid"] = fields.ban(given.get("forbid", ""))
    body = fields.coherent(msgspec.convert(given, MemoryBody))
    id_ = document.text("id").lower()
    return Parsed(id_ if _ID.fullmatch(id_) else None, _sourced(body, document, project))


def _scalar(text: str) -> str:
    return text if _PLAIN.fullmatch(text) else json.dumps(text, ensure_ascii=False)


def _value(document: Document, key: str) -> Any:
    value = document.value(key)
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, str) and _NO_CHARACTER.search(item) for item in items):
        raise InputError(f"its `{key}` has an escape that is no character")
    return value


def _text(document: Document, key: str) -> str:
    if key not in document.written:
        return ""
    value = _value(document, key)
    return (value if isinstance(value, str) else document.written[key]).strip()


def _items(document: Document, key: str) -> list[str]:
    if key not in document.written:
        return []
    value = _value(document, key)
    is_yaml = isinstance(value, list) and all(isinstance(item, str) for item in value)
    if key == "paths":
        scope = scopes.listed(value) if is_yaml else scopes.scope_of(document.written[key], "")
        if scope.unusable:
            raise InputError(f"the glob {gist(scope.unusable[0], _QUOTED_CHARS)} cannot be used")
        return list(scope.paths)
    if not is_yaml:
        lines = (value if isinstance(value, str) else document.written[key]).split("\n")
        value = [_LIST_MARK.sub("", line) for line in lines]
    return [item.strip() for item in value if item.strip()]


def _traits(document: Document) -> dict[str, Any]:
    hold, weight = _text(document, "hold").lower(), _text(document, "weight")
    if hold and hold not in _SWITCH:
        raise InputError("`hold` takes true or false")
    try:
        return {"hold": _SWITCH.get(hold, False), "weight": float(weight or 1)}
    except ValueError:
        raise InputError("`weight` takes a number, such as 1.5") from None


def _refuse_misspelt_keys(document: Document) -> None:
    """Refuses a key such as `path:`, without which a rule would apply everywhere."""
    for key in document.written:
        meant = "paths" if key in ("globs", "applyto") else f"{key}s"
        if meant in _LISTS:
            raise InputError(suggesting(f"it has the key `{key}`", meant, _KEYS))


def _sourced(body: MemoryBody, document: Document, project: str) -> MemoryBody:
    """Gives a memory its source, which is checked only if it is a file of this project."""
    file = split_source(body.source or "").file
    is_outside = file.startswith(("/", "~")) or ".." in file.split("/") or "://" in file
    anchor = _text(document, "anchor")
    if is_outside or not (anchor or (" " not in file and ("/" in file or "." in file))):
        return body
    if not (anchor and file):
        return replace(body, source_project=project)
    try:
        shape = list[tuple[bytes, bytes, bytes, int, int]]
        rows = msgspec.msgpack.decode(base64.b64decode(anchor), type=shape)
    except ValueError:
        raise InputError("its `anchor` is damaged; delete that line") from None
    passages = tuple(Passage(*row) for row in rows)
    return replace(body, source_project=project, anchor=Anchor(file, passages))
