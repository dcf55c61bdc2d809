"""A file's definitions, with their signatures."""

import ast
import re

from msgspec.structs import replace

from margent_daemon.sources.code.facts import CONSTRUCTOR, Definition
from margent_daemon.sources.code.languages.python.fixtures import Function
from margent_daemon.sources.code.languages.python.lexer import outside_brackets, without_comments
from margent_daemon.sources.code.languages.python.literals import last_name
from margent_daemon.sources.code.languages.python.scopes import Chain, Instance, Scope

_LONGEST_SIGNATURE = 400
_PADDING = re.compile(r"(?<=[(\[]) |,? (?=[)\]])")
_ACCESSORS = ("setter", "getter", "deleter")
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")


class Outline:
    def __init__(self, text: str) -> None:
        self.definitions: list[Definition] = []
        self.classes: dict[int, Scope] = {}  # by their place in `definitions`
        self.results: dict[str, list[Instance | None]] = {}  # of each overload of a function
        self._lines = text.split("\n")
        self._names: set[str] = set()
        self._overloaded = ""

    def add_variable(self, path: Chain, line: int, statement: ast.stmt) -> None:
        if (name := ".".join(path)) in self._names:
            return
        annotation = getattr(statement, "annotation", None)
        is_type = "TypeAlias" in (last_name(annotation), type(statement).__name__)
        signature = f"{path[-1]}: {ast.unparse(annotation)}" if annotation else path[-1]
        kind, last = "type" if is_type else "variable", statement.end_lineno or line
        self._add(Definition(name, kind, line, statement.lineno, last, signature))

    def add_function(self, path: Chain, node: Function, provides: Chain) -> None:
        """Adds a function. Overloads and accessors are one definition with it."""
        kind = CONSTRUCTOR if node.name in _CONSTRUCTORS else "method"
        definition = self._definition(path, node, kind if len(path) > 1 else "function")
        if provides:
            definition = replace(definition, provides=provides)
        marks = [last_name(decorator) for decorator in node.decorator_list]
        last = self.definitions[-1] if self.definitions else None
        if last and last.name == definition.name == self._overloaded:
            self.definitions[-1] = replace(definition, first_line=last.first_line)
        elif last and last.name == definition.name and any(m in _ACCESSORS for m in marks):
            self.definitions[-1] = replace(last, last_line=definition.last_line)
        else:
            self._add(definition)
        self._overloaded = definition.name if "overload" in marks else ""

    def add_class(self, path: Chain, node: ast.ClassDef, scope: Scope) -> None:
        self.classes[len(self.definitions)] = scope
        self._add(self._definition(path, node, "class"))

    def _add(self, definition: Definition) -> None:
        self._names.add(definition.name)
        self.definitions.append(definition)

    def _definition(self, path: Chain, node: Function | ast.ClassDef, kind: str) -> Definition:
        line = node.lineno
        first = node.decorator_list[0].lineno if node.decorator_list else line
        header = self._lines[line - 1].strip()
        if header.endswith("):") and "#" not in header:
            header = header[:-1]
        else:
            header = without_comments("\n".join(self._lines[line - 1 : node.body[0].lineno]))
            end = next(outside_brackets(header, ":"), header.find("\n") % (len(header) + 1))
            header = _PADDING.sub("", " ".join(header[:end].split()))
        last = node.end_lineno or line
        return Definition(".".join(path), kind, line, first, last, header[:_LONGEST_SIGNATURE])
