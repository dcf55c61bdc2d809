"""What a file's text is for, which tells how much a name in it means."""

import re

from margent_daemon.indexing import file_filters
from margent_daemon.sources.code.discovery import language_of, suffix_of
from margent_protocol.operations.code import TextKind

_PROGRAMS = """.rb .php .swift .scala .groovy .gradle .clj .cljs .ex .exs .erl .hs .ml .fs .vb .dart
    .lua .pl .pm .r .jl .zig .nim .m .mm .sh .bash .zsh .ps1 .pyx .coffee .elm .res .cu .s .asm
    .ipynb .mdx .razor .cshtml .jsp .erb .templ"""
_PROSE = ".md .markdown .rst .adoc .txt .org .tex .1"
_RECORDS = ".csv .tsv .jsonl .ndjson .log .snap .map .har .svg .cache .dump .sarif .po .pot"
_DATA = ".json .xml .yaml .yml .sql .html"  # configuration and templates, unless they are large
_PROGRAM_SUFFIXES, _PROSE_SUFFIXES, _RECORD_SUFFIXES, _DATA_SUFFIXES = (
    frozenset(suffixes.split()) for suffixes in (_PROGRAMS, _PROSE, _RECORDS, _DATA)
)
_LARGEST_WRITTEN_BYTES = 100_000
_LONGEST_WRITTEN_LINE = 500  # on average
_KEPT_BY_A_TOOL = re.compile(
    r"(?:^|[/._-])(?:caches?|dumps?|snapshots?|coverage|generated|baseline)[/._-]", re.IGNORECASE
)
_TESTS = re.compile(r"(?:^|/)(?:tests?|__tests__|spec|testdata|fixtures)/")
_COMMENT = re.compile(r"\s*(?:#(?:\s|$)|//(?!go:|export )|/\*|\*\s|<!--)")
_READ_BY_A_PROGRAM = re.compile(r"^(?!docs?/).*templates/|(?:CMakeLists|entry_points)\.txt$")


def is_program(file: str) -> bool:
    """Whether a file is in a programming language, of those that Margent has no reader for."""
    return suffix_of(file) in _PROGRAM_SUFFIXES


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def kind_of(file: str, data: bytes) -> TextKind:
    suffix, language = suffix_of(file), language_of(file)
    if suffix in _RECORD_SUFFIXES or ".egg-info/" in file or file_filters.is_generated(file, data):
        return "bulk"
    if suffix in _DATA_SUFFIXES and (
        len(data) > min(_LARGEST_WRITTEN_BYTES, _LONGEST_WRITTEN_LINE * (data.count(b"\n") + 1))
        or (suffix == ".json" and _KEPT_BY_A_TOOL.search(file))
    ):
        return "bulk"
    if suffix in _PROSE_SUFFIXES and not _READ_BY_A_PROGRAM.search(file):
        return "prose"
    return "test" if (language.is_test(file) if language else _TESTS.search(file)) else "program"
