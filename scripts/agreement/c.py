"""C and C++, from libclang (`pip install libclang`) and `build/compile_commands.json`.

Overloads are one symbol. Clang gives no place for a name in a macro's body, in a branch that is
not compiled, or in a template that it cannot yet resolve, so those lines count neither way.
"""

import contextlib
import ctypes
import functools
import json
import os
import re
import shlex
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

from clang import cindex  # type: ignore[import-not-found, import-untyped, unused-ignore]
from truth import Place, Symbol, Truth

Cursor = Any
_TYPES = {"STRUCT_DECL", "CLASS_DECL", "UNION_DECL", "CLASS_TEMPLATE"}
_DEFINITIONS = _TYPES | {
    *("FUNCTION_DECL", "FUNCTION_TEMPLATE", "CXX_METHOD", "CONSTRUCTOR", "VAR_DECL", "FIELD_DECL"),
    *("ENUM_DECL", "ENUM_CONSTANT_DECL", "TYPEDEF_DECL", "TYPE_ALIAS_DECL", "MACRO_DEFINITION"),
}
_REFERENCES = {
    *("DECL_REF_EXPR", "MEMBER_REF_EXPR", "MEMBER_REF", "TYPE_REF", "TEMPLATE_REF", "CALL_EXPR"),
    *("MACRO_INSTANTIATION", "OVERLOADED_DECL_REF"),
}
_SCOPES = _TYPES | {"NAMESPACE", "ENUM_DECL", "LINKAGE_SPEC", "UNEXPOSED_DECL"}
_UNPLACED = re.compile(r"\s*#\s*(if|elif|undef)")  # of macros that are not, or no longer, defined
_WORD = re.compile(r"\w+")


class _Ranges(ctypes.Structure):
    _fields_ = (("count", ctypes.c_uint), ("ranges", ctypes.POINTER(cindex.SourceRange)))


class _Reader:
    def __init__(self, checkout: Path) -> None:
        self.truth = Truth(set(), set(), [])
        self._checkout = checkout
        self._symbols: dict[tuple[str, str], Symbol] = {}
        self._unjudged: set[Place] = set()
        self._imports: set[Place] = set()
        self._inside = functools.cache(self._relative)
        self._lines = functools.cache(
            lambda file: (checkout / file).read_text(errors="replace").split("\n")
        )

    def read(self, command: dict[str, Any], builtins: str) -> None:
        os.chdir(command["directory"])
        arguments = (command.get("arguments") or shlex.split(command["command"]))[1:]
        detailed = cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
        flags = [*arguments, "-w", "-idirafter", builtins]
        unit = cindex.Index.create().parse(None, flags, options=detailed)
        names = [unit.spelling, *(one.include.name for one in unit.get_includes())]
        new = {file: name for name in names if (file := self._inside(name))}
        new = {file: name for file, name in new.items() if file not in self.truth.files}
        self.truth.files |= set(new)
        for file, name in new.items():
            self._note_skipped(unit, file, name)
            lines = enumerate(self._lines(file), 1)
            self._unjudged |= {Place(file, n) for n, line in lines if _UNPLACED.match(line)}
        pending = list(unit.cursor.get_children())
        while pending:
            cursor = pending.pop()
            if (place := self._place(cursor)) and place.file in new:
                self._note(cursor, place)
                pending += cursor.get_children()

    def finished(self) -> Truth:
        unjudged = defaultdict[str, set[Place]](set)
        for place in self._unjudged | self._imports:
            for word in self._words(place):
                unjudged[word].add(place)
        for symbol in self._symbols.values():
            symbol.uses -= self._imports
            symbol.neutral |= unjudged[symbol.name.rpartition(".")[2]]
        self.truth.symbols = list(self._symbols.values())
        return self.truth

    def _relative(self, name: str) -> str | None:
        path = Path(name).resolve()
        is_own = path.is_relative_to(self._checkout)
        is_built = path.is_relative_to(self._checkout / "build")
        return path.relative_to(self._checkout).as_posix() if is_own and not is_built else None

    def _place(self, cursor: Cursor) -> Place | None:
        """Where a cursor is written, which for a macro's argument is not where the macro is."""
        file, line = cindex.c_object_p(), ctypes.c_uint()
        locate = cindex.conf.lib.clang_getFileLocation
        locate(cursor.location, ctypes.byref(file), ctypes.byref(line), None, None)
        inside = self._inside(cindex.File(file).name) if file else None
        return Place(inside, line.value) if inside else None

    def _words(self, place: Place) -> list[str]:
        return _WORD.findall(self._lines(place.file)[place.line - 1])

    def _note_skipped(self, unit: Any, file: str, name: str) -> None:
        skipped = cindex.conf.lib.clang_getSkippedRanges
        skipped.restype = ctypes.POINTER(_Ranges)
        found = skipped(unit, unit.get_file(name)).contents
        for extent in found.ranges[: found.count]:
            self._leave_unjudged(file, extent)

    def _leave_unjudged(self, file: str, extent: Any) -> None:
        self._unjudged |= {Place(file, n) for n in range(extent.start.line, extent.end.line + 1)}

    def _note(self, cursor: Cursor, place: Place) -> None:
        kind = _kind(cursor)
        if kind == "INCLUSION_DIRECTIVE":
            with contextlib.suppress(AssertionError):  # the bindings' word for "not found"
                if included := self._inside(cursor.get_included_file().name):
                    self.truth.imports.add((place.file, included))
        elif kind == "MACRO_DEFINITION":
            self._leave_unjudged(place.file, cursor.extent)
        if kind == "USING_DECLARATION":
            self._imports.add(place)
        if kind in _DEFINITIONS and (symbol := self._symbol(cursor)):
            symbol.neutral.add(place)
        elif kind in _REFERENCES:
            target = cursor.referenced
            if target is None or _kind(target) == "OVERLOADED_DECL_REF":
                if kind != "CALL_EXPR":
                    self._unjudged.add(place)
            elif kind == "CALL_EXPR" and _kind(target) != "CONSTRUCTOR":
                return
            elif symbol := self._symbol(target):
                is_written = symbol.name.rpartition(".")[2] in self._words(place)
                (symbol.uses if is_written else symbol.neutral).add(place)

    def _symbol(self, cursor: Cursor) -> Symbol | None:
        """The symbol of a declaration, unless it is local or its name is not written."""
        is_macro = _kind(cursor) == "MACRO_DEFINITION"
        first = cursor if is_macro else cursor.canonical
        place = self._place(first) if _kind(first) in _DEFINITIONS else None
        if place is None or first.spelling not in self._words(place):
            return None
        if _kind(first) == "CONSTRUCTOR" and first.location == first.semantic_parent.location:
            return None  # the compiler's own
        path, is_member, parent = [first.spelling], False, first.semantic_parent
        while not is_macro and parent is not None and _kind(parent) != "TRANSLATION_UNIT":
            if _kind(parent) not in _SCOPES:
                return None
            is_member = is_member or _kind(parent) in _TYPES
            is_open = _kind(parent) == "ENUM_DECL" and not parent.is_scoped_enum()
            if parent.spelling.isidentifier() and not is_open:
                path.insert(0, parent.spelling)
            elif _kind(parent) in _TYPES:
                path[:0] = _declared_with(parent)
            parent = parent.semantic_parent
        name = ".".join(path)
        symbol = Symbol(name, place, is_member, set(), set())
        # Which declaration is the first depends on the source that is being compiled.
        is_type = _kind(first) in _TYPES or _kind(first) == "TYPEDEF_DECL"
        is_shared = not is_macro and (is_type or first.linkage.name == "EXTERNAL")
        is_in_header = Path(place.file).suffix.startswith(".h")
        is_shared = is_shared and (is_in_header or not (is_type or is_member or name == "main"))
        symbol = self._symbols.setdefault((name, "" if is_shared else place.file), symbol)
        if is_type and cursor.is_definition():
            symbol.defined = self._place(cursor) or place
        return symbol


def _declared_with(unnamed: Cursor) -> list[str]:
    """The field or variable that is declared with a type that has no name."""
    siblings = unnamed.semantic_parent.get_children()
    values = (one for one in siblings if _kind(one) in ("FIELD_DECL", "VAR_DECL"))
    return [one.spelling for one in values if any(unnamed == c for c in one.get_children())][:1]


def _kind(cursor: Cursor) -> str:
    try:
        return str(cursor.kind.name)
    except ValueError:  # newer than the bindings
        return ""


def truth(checkout: Path) -> Truth:
    ask = ["cc", "-print-file-name=include"]
    builtins = subprocess.run(ask, capture_output=True, text=True, check=True).stdout.strip()
    commands = json.loads((checkout / "build/compile_commands.json").read_text())
    reader = _Reader(checkout)
    for command in {command["file"]: command for command in commands}.values():
        reader.read(command, builtins)
    return reader.finished()
