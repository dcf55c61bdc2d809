"""Finding the concepts that a text names, and the links that it states.

Stop words and punctuation cut a sentence into runs, and a run that reads like a noun phrase is a
mention. Whether a mention becomes a concept depends on how many sources make it: see `evidence`.
"""

import functools
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from margent_daemon.sources.concepts.vocabulary import (
    BEFORE_NOUNS,
    BEFORE_VERBS,
    DETERMINERS,
    VAGUE,
    is_generic,
    is_junk,
)
from margent_daemon.text import lazy_regex

_MOST_WORDS = 3
_LONGEST_ACRONYM = 4
_FOLDERS = lazy_regex.regex(r"(?<![^\s`(])[\w@.~/-]{0,200}/(?=[\w.-]{1,60}\.[a-z]{1,4}\b)")
# Code, markup, addresses and what is left of paths.
_NOT_PROSE = lazy_regex.regex(
    r"```.*?(?:```|\Z)|<[^<>\n]{1,200}>|\[REDACTED[^\]\n]{0,80}\]|(?<!\S)\S*?[/\\=@]\S*",
    re.DOTALL | re.IGNORECASE,
)
_LINES = lazy_regex.regex(r"\n\s*\n|\n(?=\s*(?:[-*#|>]|\d+\.))")
_SENTENCES = lazy_regex.regex(r"(?<=[.!?:;])\s+")
_TOKENS = lazy_regex.regex(r"\w+(?:[-.']\w+)*(?:\+\+|#)?|[^\w\s`*]")
_IDENTIFIER = lazy_regex.regex(r".[A-Z]|\w[_.]\w")
_UNSPACED = lazy_regex.regex("[\u0e00-\u0e7f\u3041-\u30ff\u3400-\u9fff]")

# The words between two mentions, the link's type, and whether it points backwards.
_CUES = (
    ("depends? (?:on|upon)|rel(?:y|ies) on|requires?|needs?|built on", "depends_on", False),
    ("(?:required|needed) by", "depends_on", True),
    ("replace[sd]?|supersede[sd]?", "replaces", False),
    ("(?:replaced|superseded) (?:by|with)|deprecated in favou?r of", "replaces", True),
    ("(?:a )?(?:part|component) of|belongs? to", "part_of", False),
    ("consists? of|contains?|includes?", "part_of", True),
    ("cause[sd]?|leads? to|led to|results? in", "causes", False),
    ("caused by|due to", "causes", True),
    ("uses?", "uses", False),
    ("used by", "uses", True),
    ("an? (?:kind|type) of", "is_a", False),
)
_HELPERS = "(?:(?:is|are|was|were|has|have|been|now|also|still|often|always|which|,) )*"
_ARTICLE = f"(?: (?:{'|'.join(sorted(DETERMINERS))}))?(?: (?:old|new|stale|slow))?"
_DOUBTS = frozenset(["if", "whether", "unless", "no", "neither", "maybe", "?"])


class Link(NamedTuple):
    source: str
    type: str
    target: str


class Found(NamedTuple):
    names: Counter[str]
    links: list[Link]
    lines: list[list[str]]  # the names in each paragraph or item of a list


class _Mention(NamedTuple):
    start: int
    end: int
    name: str
    is_sure: bool  # otherwise a lone word, which only a link shows to be a noun


def extract(text: str) -> Found:
    found = Found(Counter(), [], [])
    prose = _NOT_PROSE.sub(" | ", _FOLDERS.sub("", text.replace("’", "'")))
    for line in _LINES.split(prose):
        names: list[str] = []
        for tokens in map(_tokens, _SENTENCES.split(line)):
            mentions = [*_mentions(tokens)]
            links = [*_links(tokens, mentions)]
            linked = {name for link in links for name in (link.source, link.target)}
            names += [m.name for m in mentions if m.is_sure or m.name in linked]
            found.links.extend(links)
        found.names.update(names)
        found.lines.append(names)
    return found._replace(links=[*dict.fromkeys(found.links)])


def titled(title: str) -> list[str]:
    """The concepts in a memory's term, which is a name rather than a sentence."""
    tokens = _tokens(title)
    runs = (tokens[start:end] for start, end in _runs(tokens))
    return [" ".join(run) for run in runs if len(run) <= _MOST_WORDS + 1 and _is_telling(run)]


def is_distinctive(name: str) -> bool:
    """Whether it could be a project's own name: neither a plain word nor a generic phrase."""
    is_shouted = name.isupper() and len(name) > _LONGEST_ACRONYM
    return not (name.isalpha() and (name.islower() or is_shouted)) and not is_generic(name)


def _tokens(sentence: str) -> list[str]:
    return _TOKENS.findall(re.sub(r"(?<=\w)'s\b(?<![Ii]t's)(?<![Ll]et's)", " |", sentence))


def _is_content(token: str) -> bool:
    is_word = token[0].isalpha() and not _UNSPACED.search(token)
    return is_word and not is_junk(token.lower()) and token.lower() not in ("e.g", "i.e")


def _is_telling(words: list[str]) -> bool:
    if len(words) == 1:
        return words[0].lower() not in VAGUE and (len(words[0]) > 2 or not words[0].islower())
    return bool(words) and len({word.lower() for word in words}) == len(words)


def _runs(tokens: list[str]) -> Iterator[tuple[int, int]]:
    start = 0
    for at, token in enumerate([*tokens, "."]):
        if not _is_content(token):
            if at > start:
                yield start, at
            start = at + 1


def _is_name(tokens: list[str], at: int) -> bool:
    """Whether it is an identifier, or has a capital that no opening or heading explains."""
    is_inside = at > 0 and tokens[at - 1][0].islower()
    return bool(_IDENTIFIER.search(tokens[at])) or (tokens[at][0].isupper() and is_inside)


def _mentions(tokens: list[str]) -> Iterator[_Mention]:
    for start, end in _runs(tokens):
        before = tokens[start - 1].lower() if start else ""
        if before in BEFORE_VERBS and not _is_name(tokens, start):
            start += 1
        elif end < len(tokens) and tokens[end].lower() in DETERMINERS:
            end -= not _is_name(tokens, end - 1)  # "validates the ..."
        # Inside a run, a word in -s is a verb or the head: "the worker drains payment queues".
        cuts = [at for at in range(start + 1, end - 1) if _ends_in_s(tokens[at])]
        for first, last in zip([start, *(at + 1 for at in cuts)], [*cuts, end], strict=True):
            if last - first > 1 and _is_name(tokens, last - 2) and _ends_in_s(tokens[last - 1]):
                last -= last < len(tokens) and tokens[last] in ("to", "that", "it", "all")
            if last - first <= _MOST_WORDS and _is_telling(tokens[first:last]):
                yield _mention(tokens, first, last)


def _ends_in_s(token: str) -> bool:
    return token.islower() and token.endswith("s") and not token.endswith(("ss", "us", "is"))


def _mention(tokens: list[str], start: int, end: int) -> _Mention:
    words = tokens[start:end]
    is_name = _is_name(tokens, start)
    if not is_name and len(words) > 1 and words[1].islower():
        words[0] = words[0].lower()
    is_noun = start > 0 and tokens[start - 1].lower() in BEFORE_NOUNS
    is_heading = end == len(tokens) and not any(token.isalpha() for token in tokens[:start])
    is_phrase = len(words) > 1 and (is_heading or not words[0].endswith("ing"))  # not an activity
    return _Mention(start, end, " ".join(words), is_phrase or is_name or is_noun)


def _links(tokens: list[str], mentions: list[_Mention]) -> Iterator[Link]:
    lowered = [token.lower() for token in tokens]
    if not _DOUBTS.isdisjoint(lowered):
        return
    for left, right in pairwise(mentions):
        between = " ".join(lowered[left.end : right.start])
        for cue, type_, is_backwards in _linking():
            if cue.fullmatch(between):
                source, target = (right, left) if is_backwards else (left, right)
                yield Link(source.name, type_, target.name)
        opening = lowered[max(left.start - 3, 0) : left.start]
        if "replaced" in opening and between in ("with", "by", "with the", "with a"):
            yield Link(right.name, "replaces", left.name)


@functools.cache  # compiling them would slow every start
def _linking() -> list[tuple[re.Pattern[str], str, bool]]:
    return [
        (re.compile(f"{_HELPERS}(?:{cue}){_ARTICLE}"), type_, back) for cue, type_, back in _CUES
    ]
