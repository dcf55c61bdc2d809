"""The arguments of Java's and Kotlin's annotations and C#'s attributes, which are written alike."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|\$?"(?:\\.|[^"\\])*"|[\w.]+|::|\S', re.DOTALL)
_TEMPLATE = re.compile(r"(?<!\\)\$(?:(\w+)|\{([\w.]+)\})")
_INTERPOLATION = re.compile(r"\{([\w.]+)\}|([{}])\2")  # in C#'s $"..."
_LONGEST = 500  # characters of a text that is pieced together from constants

Value = list[str]  # the quoted strings and the names that `+` joins


class Annotation(NamedTuple):
    name: str  # without its package
    arguments: Mapping[str, list[Value]]  # unnamed ones under "", and an array as its elements
    line: int = 0

    def values(self, *keys: str) -> list[Value]:
        return [value for key in keys for value in self.arguments.get(key, ())]

    def words(self, *keys: str) -> list[str]:
        """The values' last names or strings: `GET` for `RequestMethod.GET`."""
        return [value[-1].rpartition(".")[2].strip('"') for value in self.values(*keys)]


class Annotated(NamedTuple):
    name: str  # of a definition
    line: int
    own: Sequence[Annotation]
    around: Sequence[Annotation]  # of its class


def annotation_in(text: str, line: int = 0) -> Annotation:
    head, _, listed = text.partition("(")
    tokens = [token for token in _TOKEN.findall(listed) if not token.startswith(("//", "/*"))]
    arguments: dict[str, list[Value]] = {}
    key, depth, is_joined = "", 0, False
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        depth += (token in "([{") - (token in ")]}")
        is_value = token[-1] == '"' or token[0] == "_" or token[0].isalnum()
        if token == "," and not depth:
            key = ""
        elif is_value and following in ("=", ":") and not depth:
            key = token
        elif is_value and following != "(" and token != "new":
            values = arguments.setdefault(key, [])
            if not (is_joined and values):
                values.append([])
            values[-1].append(token)
        is_joined = token == "+" or (is_joined and token == "@")
    return Annotation(re.split(r"[@.:]", head)[-1].strip(), arguments, line)


def named(annotations: Iterable[Annotation], *names: str) -> list[Annotation]:
    return [annotation for annotation in annotations if annotation.name in names]


class Constants:
    """A file's string constants, by their last names."""

    def __init__(self, *, has_templates: bool = False) -> None:
        self._written: dict[str, str] = {}
        self._texts: dict[str, str | None] = {}
        self._has_templates = has_templates

    def add(self, name: str, expression: str) -> None:
        """Notes a constant. Two of one name that differ cancel out."""
        if self._written.setdefault(name, expression) != expression:
            self._written[name] = ""

    def text(self, value: Value) -> str:
        """What a value spells. A constant of another file stands as `<NAME>`."""
        return "".join(map(self._piece, value))[:_LONGEST]

    def _piece(self, token: str) -> str:
        if token.startswith('$"'):
            return _INTERPOLATION.sub(lambda found: found[2] or self._piece(found[1]), token[2:-1])
        if token[0] == '"' and self._has_templates:
            text = _TEMPLATE.sub(lambda found: self._piece(found[1] or found[2]), token[1:-1])
            return text.replace("\\$", "$").replace("\\\\", "\\")
        if token[0] == '"':
            return token[1:-1].replace("\\\\", "\\")
        name = token.rpartition(".")[2]
        if name not in self._texts:
            self._texts[name] = None  # in case it names itself
            values = annotation_in(f"({self._written.get(name, '')})").values("")
            self._texts[name] = self.text(values[0]) if len(values) == 1 else None
        known = self._texts[name]
        return f"<{token}>" if known is None else known


def joined_path(*parts: str) -> str:
    return "/" + "/".join(filter(None, (part.strip("/") for part in parts)))
