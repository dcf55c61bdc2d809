"""The ways in which text names a file, a definition or a value."""

import functools
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any

from margent_daemon.sources.code.graph.symbols import last_part
from margent_daemon.sources.code.queries.lines import numbers_matching

_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]*")
_WORDS = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_ACCESSOR = re.compile(r"(?:get|set|is)([A-Z])(\w*)")
_FOLDER_MODULES = {"__init__", "index", "mod"}
_CLUES_AT_ONCE, _CLUE_CHARS = 500, 100  # RE2 refuses a pattern that does not fit its memory

# In each of these, NAME stands for the name.
_WHOLE = r"(?<![\w-])NAME(?![\w-])"
_TOKEN = r"(?<!\w)NAME(?!\w)"
_SET_AS_CODE = r"(?<=[`:])NAME(?![\w-])|(?<![\w-])NAME(?=[`(])"
_QUOTED = r"""["'`]NAME["'`]"""
_VALUE = r"(?:^\s*-|[:=])\s*NAME\s*$|^\s*NAME\s*[:=]|>NAME<"
_IN_TEMPLATE = r"(?:\{\{|\{%|<%|\$\{)[^{}%]{0,200}?(?<!\w)NAME(?!\w)|</?NAME[\s/>]"
_MEMBER = r"(?:[\w)\]][.#|]|::|->)NAME(?![\w-])"
_KEYWORD = r"(?:^|[(,{])\s*NAME(?:=(?!=)|: )"
_CALLED = r"(?<![\w.])NAME\("
_PATH_END = r"""/NAME(?:\.\w+)?["'`]|["']\.NAME["'.]|(?:import|from|-m) \.*NAME(?![\w-])"""
_LOADED = r"\{% load [\w ]*\bNAME\b"
_COMPLETED = r"""["'`]NAME(?:(?:%s|\$?\{[\w.]*\})["'`]|["'] ?\+)"""  # getattr(x, "visit_" + kind)


def is_plain(name: str) -> bool:
    """Whether a name is also an everyday word, which alone proves nothing."""
    return bool(_PLAIN_WORD.fullmatch(name))


class Spellings:
    """Add what is looked for, and then search. A plain word counts only when set as code."""

    def __init__(self) -> None:
        self.names: list[str] = []  # of files and definitions, without their folders and owners
        self.files: list[str] = []  # where they are
        self.is_common = True  # all that is looked for is a plain word
        self._clues: set[str] = set()  # every mention holds one
        self._exact: list[str] = []  # what can mean nothing else
        self._anywhere: list[str] = []  # what means it in other projects too
        self._near: list[str] = []
        self._loose: list[str] = []  # what may mean it to a program, and not in prose
        self._bare: list[str] = []  # the same, where keys and values need no quotes

    def add_file(
        self, file: str, *, is_unique: bool, is_loose: bool, is_used: bool = False
    ) -> None:
        """Adds a file. `is_unique`: no other has its name. `is_used`: code imports it."""
        *folders, base = file.split("/")
        self.names.append(base)
        self.files.append(file)
        self.is_common = False
        self._add([file], _WHOLE, self._anywhere if folders else self._near, self._exact)
        self._add([base] if is_unique and "." in base else [], _WHOLE, self._near)
        if "." in (module := _module(file)):
            self._add([module], _WHOLE, self._anywhere, self._exact)
        if not is_loose:
            return
        stem = posixpath.splitext(base)[0]
        if stem in _FOLDER_MODULES and folders:
            stem = folders.pop()
        if folders:
            ends = [f"{folders[-1]}/{base}", f"{folders[-1]}/{stem}", f"{folders[-1]}.{stem}"]
            self._add(ends, _WHOLE, self._loose, self._exact)
        self._add([base], _QUOTED, self._loose, self._exact)
        if is_unique:
            self._add([stem], f"{_PATH_END}|{_LOADED}", self._loose)
            self._add([] if is_used and is_plain(stem) else [stem], _QUOTED, self._loose)
            self._add([stem] if stem[:1].isupper() else [], _TOKEN, self._loose)
            self._add_tag(stem)

    def add_symbol(self, file: str, symbol: str, *, is_loose: bool) -> None:
        self.names.append(name := last_part(symbol))
        self.files.append(file)
        self.is_common &= is_plain(name)
        self._add([symbol] if "." in symbol else [], _WHOLE, self._anywhere, self._exact)
        if is_plain(name):
            self._add([name], _SET_AS_CODE, self._near)
        else:
            self._add([name], _WHOLE, self._anywhere)
        module = last_part(_module(file)) or posixpath.splitext(posixpath.basename(file))[0]
        self._add([f"{module}.{symbol}", f"{module}:{symbol}"], _WHOLE, self._near, self._exact)
        if not is_loose:
            return
        ways = (_QUOTED, _IN_TEMPLATE, _MEMBER, _CALLED) if is_plain(name) else (_TOKEN,)
        self._add([name], "|".join(ways), self._loose)
        self._add([name], _VALUE, self._bare)
        self._add([name] if symbol != name else [], _KEYWORD, self._loose)
        self._add_tag(name)
        starts = [name[: at + 1] for at in range(2, len(name) - 1) if name[at] == "_"]
        self._loose += [_COMPLETED.replace("NAME", re.escape(start)) for start in starts]
        self._clues.update(start + mark for start in starts for mark in "%${\"'")
        if symbol != name and (accessor := _ACCESSOR.fullmatch(name)):
            self._add([accessor[1].lower() + accessor[2]], _IN_TEMPLATE, self._loose)

    def add_text(self, text: str, *, is_value: bool = False) -> None:
        """Adds a key or a string, in each of the cases that programs write it in."""
        if is_value and (is_plain(text) or len(text) < 4):
            self._add([text], _QUOTED, self._loose)
            self._add([text], _VALUE, self._bare)
            return
        self.names.append(text)
        self.is_common = False
        self._add([text], _edged(text), self._near, self._exact)
        if not re.fullmatch(r"[A-Za-z][\w-]*(?<![_-])", text, re.ASCII):
            return
        if len(_WORDS.findall(text)) > 1:
            self._add(_cases(text), _TOKEN, self._loose)
        else:
            self._add([text.upper()], _TOKEN, self._loose)
            self._add([text.lower()], _QUOTED, self._loose)
            self._add([text.lower()], _VALUE, self._bare)
            self._add([text.capitalize()], _MEMBER, self._loose)

    @functools.cached_property
    def exact(self) -> re.Pattern[str]:
        return _either(self._exact)

    @functools.cached_property
    def abroad(self) -> re.Pattern[str]:
        return _either(self._anywhere)

    @functools.cached_property
    def at_home(self) -> re.Pattern[str]:
        return _either([*self._anywhere, *self._near])

    @functools.cached_property
    def in_source(self) -> re.Pattern[str]:
        return _either([*self._anywhere, *self._near, *self._loose])

    @functools.cached_property
    def in_configuration(self) -> re.Pattern[str]:
        return _either([*self._anywhere, *self._near, *self._loose, *self._bare])

    def may_be_in(self, data: bytes) -> bool:
        return any(sieve.search(data) for sieve in self._sieves)

    def suspect_lines(self, lines: list[str]) -> list[int]:
        """Finds the lines with a clue, in a time that does not grow with the clues."""
        return sorted({n for sieve in self._sieves for n in numbers_matching(lines, sieve)})

    @functools.cached_property
    def _sieves(self) -> list[Any]:
        import re2

        def whole(clue: str) -> bytes:
            start = rb"\b" if re.match(r"\w", clue, re.ASCII) else b""
            end = rb"\b" if re.search(r"[^\W_]$", clue, re.ASCII) else b""
            escaped: bytes = re2.escape(clue[:_CLUE_CHARS].encode(errors="ignore"))
            return start + escaped + (end if len(clue) <= _CLUE_CHARS else b"")

        clues = [*map(whole, self._clues)]
        starts = range(0, len(clues), _CLUES_AT_ONCE)
        return [re2.compile(b"|".join(clues[at : at + _CLUES_AT_ONCE])) for at in starts]

    def _add(self, names: Iterable[str], way: str, *lists: list[str]) -> None:
        for name in filter(None, names):
            self._clues.add(name)
            for patterns in lists:
                patterns.append(way.replace("NAME", re.escape(name)))

    def _add_tag(self, name: str) -> None:
        """Adds `<date-picker>` for DatePicker."""
        if name[:1].isupper() and len(words := _WORDS.findall(name)) > 1:
            self._add(["-".join(words).lower()], r"<NAME(?![\w-])", self._loose)


def _module(file: str) -> str:
    """Returns the dotted name of a Python file, and nothing for any other."""
    module = file.removesuffix(".py").removesuffix("/__init__").removeprefix("src/")
    return module.replace("/", ".") if file.endswith(".py") else ""


def _edged(text: str) -> str:
    start = r"(?<!\w)" if re.match(r"\w", text) else ""
    return start + "NAME" + (r"(?!\w)" if re.search(r"\w$", text) else "")


def _cases(text: str) -> Iterator[str]:
    if words := [word.lower() for word in _WORDS.findall(text)]:
        capitals = "".join(word.capitalize() for word in words)
        yield from ("_".join(words), "_".join(words).upper(), "-".join(words))
        yield from (capitals, capitals[0].lower() + capitals[1:])


def _either(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(dict.fromkeys(patterns)) or "(?!)")
