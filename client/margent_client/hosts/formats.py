"""The kinds of file that hosts keep. Each is read as a document, and changed to say another."""

import codecs
import functools
import importlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from margent_client.hosts import json_file
from margent_client.hosts.json_file import Document

SOURCE = "source"  # the one key of a script's document

# Imported on first use, since most commands need neither.
_EDITORS = {".toml": "toml_file", ".yaml": "yaml_file"}


class Format(NamedTuple):
    """Both raise ValueError with the cause. `rewrite` keeps comments and layout."""

    parse: Callable[[bytes], Document]
    rewrite: Callable[[bytes, Document], bytes]


def of(file: Path, *, comments: bool) -> Format:
    """Returns a file's format. `comments` says whether the host accepts them in JSON."""
    if file.suffix == ".js":
        return _of_text(lambda text: {SOURCE: text} if text else {}, _source_of)
    if file.suffix in _EDITORS:
        editor = importlib.import_module(f"{__package__}.{_EDITORS[file.suffix]}")
        return _of_text(editor.parse, editor.rewrite)
    return Format(functools.partial(json_file.parse, comments=comments), json_file.rewrite)


def _source_of(_: str, document: Document) -> str:
    return str(document.get(SOURCE, ""))


def _of_text(parse: Callable[[str], Document], rewrite: Callable[[str, Document], str]) -> Format:
    def rewrite_bytes(content: bytes, document: Document) -> bytes:
        text = _text_of(content)
        if parse(text) == document:
            return content
        text = rewrite(text, document)
        if _filled(parse(text)) != _filled(document):
            raise ValueError("its layout cannot be changed safely")
        mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        return mark + text.replace("\n", "\r\n" if b"\r\n" in content else "\n").encode()

    return Format(lambda content: parse(_text_of(content)), rewrite_bytes)


def _text_of(content: bytes) -> str:
    return json_file.text_of(content).replace("\r\n", "\n")


def _filled(document: Document) -> Document:
    return {key: value for key, value in document.items() if value != {}}
